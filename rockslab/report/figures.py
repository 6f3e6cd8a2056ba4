"""The tables and charts that a view is made of, and the grouping of repeats."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from statistics import median
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from rockslab.results.model import Measurement

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Key = TypeVar("Key", bound=Hashable)
ABSENT = "–"


class Row(NamedTuple):
    cells: Sequence[str]
    style: str = ""
    """`published`, `invalid`, or nothing."""


class Table(NamedTuple):
    title: str
    columns: Sequence[str]
    rows: Sequence[Row]
    note: str = ""
    text_columns: int = 1
    """So many columns from the left hold text; the rest hold numbers."""
    in_terminal: bool = True


class Chart(NamedTuple):
    title: str
    draw: Callable[["Axes"], None]
    """Whatever it gives a label appears in the legend."""
    note: str = ""
    height_inches: float = 3.2


def grouped(measurements: Iterable[Measurement], key: Callable[[Measurement], Key]) -> dict[Key, list[Measurement]]:
    groups: dict[Key, list[Measurement]] = {}
    for measurement in measurements:
        groups.setdefault(key(measurement), []).append(measurement)
    return groups


def repeats(measurements: Iterable[Measurement]) -> list[list[Measurement]]:
    """Each list holds the repeats of one measurement."""

    def identity(one: Measurement) -> Hashable:
        return (one.host, one.scenario, one.step, one.build, one.benchmark, tuple(one.parameters.items()))

    return list(grouped(measurements, identity).values())


def typical(measurements: Iterable[Measurement], metric: str) -> float | None:
    """The median of the valid ones."""
    found = [one.metrics[metric] for one in measurements if one.valid and metric in one.metrics]
    return median(found) if found else None


def cell(value: float | None, form: str | Callable[[float], str] = ",.0f") -> str:
    if value is None:
        return ABSENT
    return format(value, form) if isinstance(form, str) else form(value)


def namer(measurements: Sequence[Measurement], *always: str) -> Callable[[Measurement], str]:
    """Names a measurement by the fields in `always`, and by those of host, build and step that tell it from others."""
    fields = [name for name in ("host", "build") if len({getattr(one, name) for one in measurements}) > 1]
    for name, within in (("step", "scenario"), ("benchmark", "step")):
        kinds = grouped(measurements, lambda one, within=within: (one.scenario, getattr(one, within)))  # type: ignore[misc]
        if any(len({getattr(one, name) for one in group if one.valid}) > 1 for group in kinds.values()):
            fields.append(name)
    return lambda one: " · ".join(getattr(one, name) for name in dict.fromkeys([*always, *fields]))
