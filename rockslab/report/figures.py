"""What views share: charts, panels, names for measurements, and the notes that go with their rows."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from rockslab.phrases import show_pairs
from rockslab.report.table import STARRED_LABEL
from rockslab.results.model import Measurement

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Chart(NamedTuple):
    title: str
    draw: Callable[["Axes"], None]
    """Each line that the function labels appears in the legend."""
    note: str = ""
    height_inches: float = 3.2


class Panel(NamedTuple):
    """A part of the page that a view renders itself, such as a flame graph."""

    title: str
    html: str
    """It goes into the page unchanged, so the view must escape all text in it. `render_html` does that."""
    note: str = ""
    folded: bool = False


def namer(measurements: Sequence[Measurement], *always: str) -> Callable[[Measurement], str]:
    """Names a measurement by the fields in `always`, and by its host, build and step where the measurements differ."""
    fields = [
        name for name in ("host", "build") if len({getattr(measurement, name) for measurement in measurements}) > 1
    ]
    valid = [measurement for measurement in measurements if measurement.valid]
    steps = {(measurement.scenario, measurement.step) for measurement in valid}
    step_counts = Counter(scenario for scenario, _ in steps)
    values = Counter(name for name, _ in {pair for measurement in measurements for pair in measurement.point.items()})
    fields += (
        ["benchmark"]
        if len({(measurement.scenario, measurement.step, measurement.benchmark) for measurement in valid}) > len(steps)
        else []
    )

    def name(measurement: Measurement) -> str:
        # A load that failed must not be shown under the name of the step that needed its data.
        own = ["step"] if not measurement.valid or step_counts[measurement.scenario] > 1 else []
        words = [getattr(measurement, field) for field in dict.fromkeys([*always, *fields, *own])]
        point = {name: value for name, value in measurement.point.items() if values[name] > 1}
        return " · ".join(filter(None, [*words, show_pairs(point)]))

    return name


def published_label(comparable: Iterable[bool]) -> str:
    """`Table.with_notes` explains the star."""
    return "published" if all(comparable) else STARRED_LABEL


def valid_share(group: Sequence[Measurement]) -> str:
    valid = sum(measurement.valid for measurement in group)
    return f" ({valid} of {len(group)} valid)" if 0 < valid < len(group) else ""


def median_note(measurements: Iterable[Measurement]) -> str:
    return (
        "Each figure is the median of the valid repeats."
        if any(measurement.repeat > 1 for measurement in measurements)
        else ""
    )
