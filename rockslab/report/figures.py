"""The table builder of every view: a row for the repeats of each measurement, and a column for each metric."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from rockslab.metrics import Metric, Unit
from rockslab.phrases import show_pairs
from rockslab.report.table import ABSENT, Row, Table
from rockslab.results.model import Measurement
from rockslab.results.repeats import grouped, summaries
from rockslab.results.residence import DATA_SEEN

SUMMARY_NOTE = "Each figure is the geometric mean of the valid repeats."
DRAIN_NOTE = "Drained is the rate with the wait for the compactions that the writes left."
STAR_NOTE = "*\xa0Not comparable with ours."


class Line(NamedTuple):
    """A row before its figures are printed."""

    labels: Sequence[str]
    figures: Mapping[str, float | str]
    """By the name of the column. Text is printed as it is."""
    style: str = ""
    """As in `Row`."""
    repeats: int = 1
    is_comparable: bool = True


def column(name: str, heading: str, unit: Unit) -> Metric:
    """For a figure that a view works out from metrics, and that is not stored."""
    return Metric(name, heading, unit, own_heading=heading)


def measured_line(
    labels: Sequence[str],
    repeats: Sequence[Measurement],
    read: Callable[[Measurement], Mapping[str, float]] = lambda measurement: measurement.metrics,
) -> Line:
    """`read` gives the figures of one repeat."""
    valid = [measurement for measurement in repeats if measurement.valid]
    return Line(labels, summaries(map(read, valid)), "" if valid else "invalid", len(repeats))


def agreed(repeats: Sequence[Measurement], detail: str, word: Callable[[object], str]) -> str:
    """The word for a detail that all valid repeats share."""
    values = {measurement.details.get(detail) for measurement in repeats if measurement.valid}
    if len(values) > 1:
        return "varies"
    return ABSENT if values <= {None} else word(values.pop())


def where_data_was(repeats: Sequence[Measurement]) -> str:
    return agreed(repeats, DATA_SEEN, lambda seen: str(seen).replace("-", " "))


def published_line(labels: Sequence[str], figures: Mapping[str, float], ours: Iterable[Measurement]) -> Line:
    """`labels` are those after the first, which says whether the figures are comparable with `ours`."""
    is_comparable = all(measurement.comparable for measurement in ours)
    return Line([published_label(is_comparable), *labels], figures, "published", is_comparable=is_comparable)


def published_label(is_comparable: bool) -> str:
    return "published" if is_comparable else "published *"


def figures_table(
    title: str, headings: Sequence[str], columns: Sequence[Metric], lines: Sequence[Line], *notes: str
) -> Table:
    """`headings` are those of the lines' labels. A column that no line fills is left out."""
    filled = [metric for metric in columns if any(metric.name in line.figures for line in lines)] or columns[:1]
    rows = []
    for line in lines:
        cells = [_cell(metric, line.figures.get(metric.name)) for metric in filled]
        if line.style == "invalid" and not line.figures:
            cells[0] = "invalid"
        rows.append(Row([*line.labels, *cells], line.style))
    table = Table(title, [*headings, *(metric.heading for metric in filled)], rows, text_columns=len(headings))
    summary_note = SUMMARY_NOTE if any(line.repeats > 1 for line in lines) else ""
    star_note = "" if all(line.is_comparable for line in lines) else STAR_NOTE
    return table.with_notes(*notes, summary_note, star_note).without_empty_columns()


def _cell(metric: Metric, figure: float | str | None) -> str:
    if figure is None:
        return ABSENT
    return figure if isinstance(figure, str) else metric.show(figure)


def by_step(measurements: Iterable[Measurement]) -> list[list[Measurement]]:
    """Each list holds the measurements that share their published figures."""
    return list(grouped(measurements, lambda each: (each.scenario, each.step, each.benchmark)).values())


def valid_share(repeats: Sequence[Measurement]) -> str:
    valid = sum(measurement.valid for measurement in repeats)
    return f" ({valid} of {len(repeats)} valid)" if 0 < valid < len(repeats) else ""


def namer(measurements: Sequence[Measurement], *always: str) -> Callable[[Measurement], str]:
    """Names a measurement by the fields in `always`, and by its host, build and step where the measurements differ."""
    fields = list(always)
    for field in ("host", "build"):
        if len({getattr(measurement, field) for measurement in measurements}) > 1:
            fields.append(field)
    benchmarks = {(each.scenario, each.step, each.benchmark) for each in measurements if each.valid}
    steps = {(scenario, step) for scenario, step, _ in benchmarks}
    if len(benchmarks) > len(steps):
        fields.append("benchmark")
    # Each engine has a build of its own, which already tells its steps from those of another engine.
    of_engines = {(each.scenario, each.engine, each.step) for each in measurements if each.valid}
    step_counts = Counter((scenario, engine) for scenario, engine, _ in of_engines)
    settings = {setting for measurement in measurements for setting in measurement.point.items()}
    value_counts = Counter(axis for axis, _ in settings)

    def name(measurement: Measurement) -> str:
        # A load that failed must not be shown under the name of the step that needed its data.
        step = ["step"] if not measurement.valid or step_counts[measurement.scenario, measurement.engine] > 1 else []
        words = [getattr(measurement, field) for field in dict.fromkeys([*fields, *step])]
        point = {axis: value for axis, value in measurement.point.items() if value_counts[axis] > 1}
        return " · ".join(filter(None, [*words, show_pairs(point)]))

    return name
