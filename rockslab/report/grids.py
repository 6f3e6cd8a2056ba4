"""A grid's tables and chart: the effect of each factor, and throughput, p99 and space at each point."""

from rockslab.analysis.comparison.model import Contrast, Grid, GridPoint
from rockslab.engines.metrics import metric_named
from rockslab.metrics import DATABASE_BYTES, LATENCIES
from rockslab.phrases import show_pairs
from rockslab.report.charts import MOST_COLOURS, Axis, Chart, ChartTrace, colour
from rockslab.report.table import ABSENT, Row, Table, change, change_span

_MOST_POINTS = 32
_MIB = 2**20
_P99 = LATENCIES["p99"]


def _cells(contrast: Contrast) -> list[str]:
    return [change(contrast.ratio), change_span(contrast.interval, contrast.ratio), contrast.verdict]


def _if_sure(contrast: Contrast | None) -> str:
    if not contrast:
        return ABSENT
    return change(contrast.ratio) if contrast.kind.differs else f"({change(contrast.ratio)})"


def effects_table(grid: Grid) -> Table:
    rows = []
    for effect in grid.effects:
        labels = [effect.factor, f"{effect.reference} → {effect.value}"]
        rows.append(Row([*labels, *_cells(effect.result), _if_sure(effect.p99), _if_sure(effect.space)]))
        rows += [Row(["", f"with {name}", *_cells(own), "", ""]) for name, own in effect.by_setting.items()]
    columns = ["factor", "change", metric_named(grid.metric).caption, "95% interval", "verdict", "p99", "space"]
    note = "Each effect is the mean over all settings of the other factors. A figure in brackets may be noise."
    return Table("What each factor does", columns, rows, note, text_columns=2).without_empty_columns()


def points_table(grid: Grid) -> Table:
    factors = list(dict.fromkeys(name for point in grid.points for name in point.values))
    has_several_rankings = len({point.ranking for point in grid.points}) > 1
    shown = grid.points if len(grid.points) <= _MOST_POINTS else [point for point in grid.points if point.is_unbeaten]
    rows = []
    for point in shown:
        labels = ["★" if point.is_unbeaten else "", point.ranking if has_several_rankings else ""]
        labels += [point.values.get(factor, ABSENT) for factor in factors]
        p99 = _P99.show(point.p99_us) if point.p99_us else ABSENT
        size = DATABASE_BYTES.show(point.size_bytes) if point.size_bytes else ABSENT
        rows.append(Row([*labels, metric_named(grid.metric).show_alone(point.estimate), p99, size]))
    columns = ["", "scenario", *factors, metric_named(grid.metric).heading, _P99.heading, "space"]
    note = "★ No other point beats it in all of these figures."
    if len(shown) < len(grid.points):
        note += f" The other {len(grid.points) - len(shown):,} points are left out."
    return Table("The points", columns, rows, note, text_columns=2 + len(factors)).without_empty_columns()


def charts(grid: Grid) -> list[Chart]:
    """Of the first ranking."""

    def place(point: GridPoint) -> tuple[float, float]:
        return (point.size_bytes or 0) / _MIB, point.estimate

    points = [point for point in grid.points if point.ranking == grid.points[0].ranking and point.size_bytes]
    unbeaten = [point for point in points if point.is_unbeaten]
    traces = [
        ChartTrace([place(point)], colour(index), f"★ {show_pairs(point.values)}", line="", marker="ring")
        for index, point in enumerate(unbeaten[:MOST_COLOURS])
    ]
    others = [place(point) for point in points if point not in unbeaten[:MOST_COLOURS]]
    traces.append(ChartTrace(others, "faint", "the other points" if others else "", line="", marker="dot"))
    caption = metric_named(grid.metric).caption
    x, y = Axis("MiB on disk"), Axis(caption, from_zero=True)
    return [Chart(f"Space against {caption}: {points[0].ranking}", x, y, traces)] if points else []
