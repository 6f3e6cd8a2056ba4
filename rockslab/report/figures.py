"""What views share: charts, the grouping of repeats, and names for them."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from statistics import median
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from rockslab.report.table import ABSENT
from rockslab.results.model import Measurement
from rockslab.values import show_pairs

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Key = TypeVar("Key", bound=Hashable)
Item = TypeVar("Item")


class Chart(NamedTuple):
    title: str
    draw: Callable[["Axes"], None]
    """Whatever it gives a label appears in the legend."""
    note: str = ""
    height_inches: float = 3.2


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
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
    valid = [one for one in measurements if one.valid]
    steps = {(one.scenario, one.step) for one in valid}
    step_counts = Counter(scenario for scenario, _ in steps)
    values = Counter(name for name, _ in {pair for one in measurements for pair in one.point.items()})
    fields += ["benchmark"] * (len({(one.scenario, one.step, one.benchmark) for one in valid}) > len(steps))

    def name(one: Measurement) -> str:
        # A load that failed must not pass for the step that it was to prepare.
        own = ["step"] * (not one.valid or step_counts[one.scenario] > 1)
        words = [getattr(one, field) for field in dict.fromkeys([*always, *fields, *own])]
        point = {name: value for name, value in one.point.items() if values[name] > 1}
        return " · ".join(filter(None, [*words, show_pairs(point)]))

    return name
