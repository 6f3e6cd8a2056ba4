"""What stands directly under the answer."""

from collections.abc import Sequence

from rockslab.analysis.comparison.model import Comparison
from rockslab.report import bars, grids, purchases
from rockslab.report.charts import BarChart, Chart
from rockslab.report.figures import STAR_NOTE
from rockslab.report.overview import Headline
from rockslab.report.table import ABSENT, Row, Table
from rockslab.results.model import Measurement


def lead_tables(comparison: Comparison) -> list[Table]:
    """Those of the hardware suite or of a grid. Any other answer has the tables of its rankings."""
    if comparison.purchases:
        return [purchases.table(comparison.purchases)]
    grid = comparison.answer and comparison.answer.grid
    return [grids.effects_table(grid), grids.points_table(grid)] if grid else []


def headline_table(headlines: Sequence[Headline]) -> Table:
    """The main figure of each result, whichever engine gave it."""
    rows = [Row([headline.name, headline.figure, headline.published_figure or ABSENT]) for headline in headlines]
    is_starred = any(headline.published and not headline.is_comparable for headline in headlines)
    table = Table("Results", ["scenario", "result", "published"], rows, STAR_NOTE if is_starred else "")
    return table.without_empty_columns()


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
