"""Views: how measurements are shown. Each module here has `tables`, and may have `charts`.

A scenario is shown by the module that its `view` or its engine names. Without such a module it is shown by
`throughput`, which takes its columns from the engine.
"""

import pkgutil
from collections.abc import Iterator, Sequence
from importlib import import_module
from types import ModuleType
from typing import NamedTuple

from rockslab.phrases import show_pairs
from rockslab.report.charts import BarChart, Chart
from rockslab.report.table import Table
from rockslab.results.model import Measurement, Results
from rockslab.results.repeats import grouped

_DEFAULT_VIEW = "throughput"


class Section(NamedTuple):
    view: str
    measurements: list[Measurement]
    results: Results
    point: str = ""
    """Its place in a sweep, which is added to its titles."""

    @property
    def _module(self) -> ModuleType:
        return import_module(f"{__name__}.{self.view}")

    def _titled(self, title: str) -> str:
        return f"{title} · {self.point}" if self.point else title

    def tables(self) -> list[Table]:
        tables: list[Table] = self._module.tables(self.measurements, self.results)
        return [table._replace(title=self._titled(table.title)) for table in tables]

    def charts(self) -> Sequence[Chart | BarChart]:
        if not hasattr(self._module, "charts"):
            return []
        charts = self._module.charts(self.measurements, self.results)
        return [chart._replace(title=self._titled(chart.title)) for chart in charts]


def sections(results: Results) -> Iterator[Section]:
    for view in ("copy", "sweep"):
        yield Section(view, results.measurements, results)
    yield from _of_the_engines(results)
    for view in ("instances", "wear", "circumstances", "published", "devices"):
        yield Section(view, results.measurements, results)


def main_table(results: Results) -> Table | None:
    """A view's first table is its main one. There is none if the results need several views."""
    of_engines = list(_of_the_engines(results))
    tables = Section("copy", results.measurements, results).tables()
    if not tables and len(of_engines) == 1:
        tables = of_engines[0].tables()
    return tables[0] if tables else None


def _of_the_engines(results: Results) -> Iterator[Section]:
    views = {module.name for module in pkgutil.iter_modules(__path__)}

    def view_and_point(measurement: Measurement) -> tuple[str, str]:
        """Only the default view tells the points of a sweep apart. Every other view gets each point separately."""
        scenario = results.run.request.scenarios[measurement.scenario]
        for view in (scenario.view, scenario.engine):
            if view in views and view != _DEFAULT_VIEW:
                return view, show_pairs(measurement.point)
        return _DEFAULT_VIEW, ""

    for (view, point), measurements in grouped(results.measurements, view_and_point).items():
        shown = [measurement.but(point={}) for measurement in measurements] if point else measurements
        yield Section(view, shown, results, point)
