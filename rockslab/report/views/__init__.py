"""Views: how a kind of measurement is shown. Each module here has `tables` and `charts`."""

import pkgutil
from collections.abc import Iterator
from importlib import import_module
from typing import NamedTuple, Protocol, cast

from rockslab.report.figures import Chart, Table, grouped
from rockslab.results.model import Measurement, Results


class View(Protocol):
    def tables(self, measurements: list[Measurement], results: Results) -> list[Table]: ...

    def charts(self, measurements: list[Measurement], results: Results) -> list[Chart]: ...


class Section(NamedTuple):
    view: View
    measurements: list[Measurement]


def sections(results: Results) -> Iterator[Section]:
    known = {module.name for module in pkgutil.iter_modules(__path__)}

    def view_of(one: Measurement) -> str:
        scenario = results.run.request.scenarios[one.scenario]
        return next((name for name in (scenario.view, scenario.engine) if name in known), "db_bench")

    for name, measurements in grouped(results.measurements, view_of).items():
        yield Section(cast(View, import_module(f"{__name__}.{name}")), measurements)
