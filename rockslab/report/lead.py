"""What stands directly under the answer."""

from collections.abc import Sequence

from rockslab.analysis.comparison.model import Comparison
from rockslab.engines.metrics import metric_named
from rockslab.metrics import OPS_PER_SEC
from rockslab.report import bars, grids, purchases
from rockslab.report.charts import BarChart, Chart
from rockslab.report.figures import STAR_NOTE
from rockslab.report.overview import Headline, figure_in_words
from rockslab.report.table import ABSENT, Row, Table
from rockslab.results.model import Measurement

_RATES_NOTE = "A result counts the drain of a write and the load before a compaction, and leaves a warm-up out."


def lead_tables(comparison: Comparison) -> list[Table]:
    """Those of the hardware suite or of a grid. Any other answer has the tables of its rankings."""
    if comparison.purchases:
        return [purchases.table(comparison.purchases)]
    grid = comparison.answer and comparison.answer.grid
    return [grids.effects_table(grid), grids.points_table(grid)] if grid else []


def headline_table(headlines: Sequence[Headline]) -> Table:
    """The main figure of each result, whichever engine gave it."""
    rows, star_note = [], ""
    for headline in headlines:
        ours = theirs = ABSENT
        if beside := headline.published:
            theirs = _cell(beside.metric, beside.theirs)
            if beside.metric != headline.metric:
                ours = _cell(beside.metric, beside.ours)
            if not beside.is_comparable:
                theirs, star_note = f"{theirs} *", STAR_NOTE
        rows.append(Row([headline.name, _cell(headline.metric, headline.value), ours, theirs]))
    table = Table("Results", ["scenario", "result", "ours, as published", "published"], rows).without_empty_columns()
    has_other_rates = any(headline.metric != OPS_PER_SEC.name for headline in headlines)
    return table.with_notes(_RATES_NOTE if has_other_rates else "", star_note)


def _cell(name: str, value: float) -> str:
    """A rate has only its unit, and the table's note says the rest."""
    metric = metric_named(name)
    if metric.unit.symbol.endswith("/s") and not metric.main_with:
        return f"{metric.show_alone(value)} {metric.unit.symbol}"
    return figure_in_words(name, value)


def lead_parts(
    headlines: Sequence[Headline],
    comparison: Comparison | None,
    is_pooled: bool,
    measurements: Sequence[Measurement] = (),
) -> list[Table | Chart | BarChart]:
    """For a page. A comparison of stored runs has no `measurements`, and so no load curves."""
    if comparison and comparison.purchases:
        return [*lead_tables(comparison), *purchases.charts(comparison.purchases, measurements)]
    if comparison and comparison.answer and comparison.answer.grid:
        return [*lead_tables(comparison), *grids.charts(comparison.answer.grid)]
    return list(bars.lead_charts(headlines, comparison, is_pooled))
