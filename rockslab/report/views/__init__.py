"""Views: how a kind of measurement is shown. Each module here has `tables` and `charts`, and may have `panels`."""

import pkgutil
from collections.abc import Iterator
from importlib import import_module
from typing import NamedTuple, Protocol, cast

from rockslab.phrases import show_pairs
from rockslab.report.figures import Chart, Panel
from rockslab.report.table import Table
from rockslab.request.model import DEFAULT_ENGINE
from rockslab.results.model import Measurement, Results
from rockslab.results.repeats import grouped


class View(Protocol):
    def tables(self, measurements: list[Measurement], results: Results) -> list[Table]: ...

    def charts(self, measurements: list[Measurement], results: Results) -> list[Chart]: ...


class Section(NamedTuple):
    name: str
    """The name of the view's module."""
    measurements: list[Measurement]
    results: Results
    point: str = ""

    @property
    def _view(self) -> View:
        return cast(View, import_module(f"{__name__}.{self.name}"))

    def _titled(self, title: str) -> str:
        return f"{title} · {self.point}" if self.point else title

    def tables(self) -> list[Table]:
        return [
            table._replace(title=self._titled(table.title))
            for table in self._view.tables(self.measurements, self.results)
        ]

    def charts(self) -> list[Chart]:
        return [
            chart._replace(title=self._titled(chart.title))
            for chart in self._view.charts(self.measurements, self.results)
        ]

    def panels(self) -> list[Panel]:
        found = self._view.panels(self.measurements, self.results) if hasattr(self._view, "panels") else []
        return [panel._replace(title=self._titled(panel.title)) for panel in found]


def sections(results: Results) -> Iterator[Section]:
    known = {module.name for module in pkgutil.iter_modules(__path__)}

    def view_and_point(measurement: Measurement) -> tuple[str, str]:
        """Only the default view tells the points of a sweep apart. Every other view gets each point separately."""
        scenario = results.run.request.scenarios[measurement.scenario]
        view = next((name for name in (scenario.view, scenario.engine) if name in known), DEFAULT_ENGINE)
        return view, "" if view == DEFAULT_ENGINE else show_pairs(measurement.point)

    yield Section("sweep", results.measurements, results)
    for (view, point), measurements in grouped(results.measurements, view_and_point).items():
        yield Section(
            view, [measurement.but(point={}) for measurement in measurements] if point else measurements, results, point
        )
    yield Section("decisions", results.measurements, results)
    yield Section("tree", results.measurements, results)
    yield Section("published", results.measurements, results)
    yield Section("drive_logs", results.measurements, results)
    if results.baselines:
        yield Section("baseline", results.baselines, results)
