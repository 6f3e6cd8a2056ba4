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


def _view(name: str) -> View:
    return cast(View, import_module(f"{__name__}.{name}"))


def sections(results: Results) -> Iterator[Section]:
    known = {module.name for module in pkgutil.iter_modules(__path__)}

    def view_of(one: Measurement) -> str:
        scenario = results.run.request.scenarios[one.scenario]
        return next((name for name in (scenario.view, scenario.engine) if name in known), "db_bench")

    for name, measurements in grouped(results.measurements, view_of).items():
        yield Section(_view(name), measurements)
    yield Section(_view("drive_logs"), results.measurements)
    if results.baselines:
        yield Section(_view("baseline"), results.baselines)
