"""The hardware suite's table, and its chart of p99 against rate."""

from collections.abc import Sequence

from rockslab.analysis.comparison.model import Purchase
from rockslab.analysis.comparison.purchases import COLUMNS, MIX
from rockslab.metrics import DRIVE_LIFE, OPS_PER_SEC
from rockslab.phrases import show_pairs
from rockslab.report.charts import MOST_COLOURS, Axis, Band, Chart, ChartTrace, colour
from rockslab.report.paced_charts import latency_axis, middle
from rockslab.report.paced_searches import is_on_the_curve
from rockslab.report.table import ABSENT, Row, Table
from rockslab.results.model import Measurement


def table(purchases: Sequence[Purchase]) -> Table:
    rows = []
    for purchase in purchases:
        rates = [f"{purchase.rates[scenario]:,.0f}" if scenario in purchase.rates else ABSENT for scenario in COLUMNS]
        life = DRIVE_LIFE.show(purchase.life_years) if purchase.life_years else ABSENT
        price = f"{purchase.price:,.2f}".removesuffix(".00") if purchase.price else ABSENT
        rows.append(Row([purchase.name, *rates, life, price]))
    limits_us = {purchase.p99_limit_us for purchase in purchases if purchase.p99_limit_us}
    headings = COLUMNS | ({MIX: f"mix, p99 ≤ {limits_us.pop() / 1000:g} ms"} if len(limits_us) == 1 else {})
    notes = ["Rates are in ops/s."]
    if any(purchase.life_years for purchase in purchases):
        notes.append("Life is that of a drive which takes its sustained writes all day.")
    else:
        notes.append("Life needs `endurance` in the inventory.")
    if not any(purchase.price for purchase in purchases):
        notes.append("Price needs `price` in the inventory.")
    return Table("What each machine gives", ["machine", *headings.values(), "life", "price"], rows, " ".join(notes))


def charts(purchases: Sequence[Purchase], measurements: Sequence[Measurement]) -> list[Chart]:
    searched = [each for each in measurements if each.valid and each.scenario == MIX and "curve" in each.details]
    traces = []
    for index, purchase in enumerate(purchases[:MOST_COLOURS]):
        if own := [measurement for measurement in searched if _belongs_to(measurement, purchase, searched)]:
            points = middle(own).details["curve"]["points"]
            lasting = [(point["ops_per_sec"], point["response_p99_us"]) for point in points if is_on_the_curve(point)]
            others = [
                (point["ops_per_sec"], point["response_p99_us"]) for point in points if not is_on_the_curve(point)
            ]
            traces.append(ChartTrace(sorted(lasting), colour(index), purchase.name, marker="dot"))
            traces.append(ChartTrace(others, colour(index), line="", marker="cross"))
    if not (traces and (limit_us := searched[0].details["curve"]["p99_limit_us"])):
        return []
    limit = Band("bad", f"p99 limit, {limit_us / 1000:g} ms", y=(limit_us, limit_us))
    note = "The p99 of the slower operation, in each machine's middle repeat. A cross is a rate that could not last."
    x = Axis(OPS_PER_SEC.caption, from_zero=True)
    return [Chart("The mix: p99 against rate", x, latency_axis(traces, limit_us), traces, [limit], note)]


def _belongs_to(measurement: Measurement, purchase: Purchase, every: Sequence[Measurement]) -> bool:
    words = purchase.name.replace(" · ", " ").split()
    has_one_build = len({other.build for other in every}) == 1
    is_of_point = set(show_pairs(measurement.point).split()) <= set(words)
    return measurement.host in purchase.hosts and is_of_point and (has_one_build or measurement.build in purchase.name)
