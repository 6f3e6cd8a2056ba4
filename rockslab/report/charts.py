"""Charts as data. templates/report/charts.html.j2 puts them on a page, where uPlot draws those that have two axes."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from rockslab.report.table import Table

MOST_COLOURS = 10
_WIDEST_INTERVAL = 1.5
"""A bar's interval is cut off at this multiple of the largest figure, so that the bars stay readable."""

Span = tuple[float, float]


def colour(index: int) -> str:
    """A colour is the name of a variable in the page's style sheet."""
    return f"series-{index % MOST_COLOURS}"


class Axis(NamedTuple):
    title: str = ""
    ticks: Sequence[tuple[float, str]] = ()
    """Places and their labels, in order. Without any, the axis has round numbers."""
    is_log: bool = False
    from_zero: bool = False
    margin: float = 0.04
    """The room beyond the outermost points, as a share of the distance between them."""


class ChartTrace(NamedTuple):
    points: Sequence[tuple[float, float]]
    colour: str
    label: str = ""
    """For the legend, which has each label once."""
    line: Literal["solid", "dashed", "dotted", ""] = "solid"
    marker: Literal["dot", "ring", "cross", "dash", ""] = ""


class Band(NamedTuple):
    """A shaded area, or a line where its two ends are equal. A direction without a span is covered whole."""

    colour: str
    label: str = ""
    x: Span | None = None
    y: Span | None = None


class Chart(NamedTuple):
    title: str
    x: Axis
    y: Axis
    traces: Sequence[ChartTrace]
    bands: Sequence[Band] = ()
    note: str = ""
    table: Table | None = None
    """The chart's figures, which the page folds under it."""

    @property
    def legend(self) -> list[ChartTrace | Band]:
        parts: list[ChartTrace | Band] = [*self.traces, *self.bands]
        return list({part.label: part for part in parts if part.label}.values())

    def plain(self) -> dict[str, Any]:
        """For chart.js. Six digits are more than a chart can show."""
        traces = []
        for trace in self.traces:
            if points := [(float(f"{x:.6g}"), float(f"{y:.6g}")) for x, y in trace.points]:
                traces.append(trace._replace(points=points)._asdict())
        bands = [band._asdict() for band in self.bands]
        return {"x": self.x._asdict(), "y": self.y._asdict(), "traces": traces, "bands": bands}


class Dot(NamedTuple):
    value: float
    height: float
    """From 0 to 1. It only keeps dots apart."""
    host: str
    is_outlier: bool


class Bar(NamedTuple):
    name: str
    value: float
    figure: str
    verdict: str = ""
    limited_by: str = ""
    interval: Span | None = None
    dots: Sequence[Dot] = ()
    is_muted: bool = False
    published: float | None = None


class BarChart(NamedTuple):
    """Horizontal bars. They are a list in the page's own text, so that long names wrap."""

    title: str
    bars: list[Bar]
    note: str = ""
    reference: float | None = None
    """A value that is marked on every bar."""
    table: Table | None = None

    @property
    def end(self) -> float:
        """The value at the right edge."""
        values = [self.reference or 0]
        for bar in self.bars:
            values += [bar.value, bar.published or 0, *(dot.value for dot in bar.dots)]
        upper = max((bar.interval[1] for bar in self.bars if bar.interval), default=0)
        return 1.02 * max(*values, min(upper, _WIDEST_INTERVAL * max(values))) or 1
