"""`precision=2%`: at each look, stop a work whose intervals are narrow enough, or whose builds all have a verdict."""

import math
from typing import Dict, Iterator, List, NamedTuple, Optional, Tuple

from rockslab.host import Json, statistics
from rockslab.host.rules import Decision, because, pending

LogsByBuild = Dict[str, List[float]]
"""The logarithms of one figure of one step, from every repeat. The first build is the baseline."""


class _Interval(NamedTuple):
    is_settled: bool
    margin: float


def decide(rule: Json, rows: List[Json]) -> Optional[Decision]:
    rows = [row for row in rows if row["repeat"] and not row["trial"]]
    waiting = pending(rows)
    repeats = waiting[0]["repeat"] - 1 if waiting else max((row["repeat"] for row in rows), default=0)
    if waiting and repeats not in rule["looks"]:
        return None
    figures = _figures(rows, repeats)
    percent = 100 * rule["precision"]
    if _has_too_few_results(rows, figures, repeats):
        return Decision(waiting, because("precision-lacks-results", percent=percent), falls_short=True)
    intervals = [interval for figure in figures for interval in _intervals(rule, figure)]
    unsettled = [interval for interval in intervals if not interval.is_settled]
    if unsettled and waiting:
        return None
    if unsettled:
        reason = because("precision-not-reached", percent=percent, repeats=repeats, margin=_widest(unsettled))
        return Decision([], reason, falls_short=True)
    if any(len(figure) > 1 for figure in figures):
        return Decision(waiting, because("builds-judged", repeats=repeats))
    return Decision(waiting, because("precision-reached", percent=percent, repeats=repeats, margin=_widest(intervals)))


def _figures(rows: List[Json], repeats: int) -> List[LogsByBuild]:
    """As in a comparison, a step goes by its latency only if every repeat has reached its target."""
    done = [row for row in rows if row["repeat"] <= repeats]
    by_rate = {step for row in done for step, reading in row["readings"].items() if not reading.get("latencies")}
    figures: Dict[Tuple[str, int], LogsByBuild] = {}
    for row in done:
        for step, reading in row["readings"].items():
            for position, value in enumerate(reading["rates" if step in by_rate else "latencies"]):
                figures.setdefault((step, position), {}).setdefault(row["build"], []).append(math.log(value))
    order = [row["build"] for row in rows]
    return [{build: figure[build] for build in sorted(figure, key=order.index)} for figure in figures.values()]


def _has_too_few_results(rows: List[Json], figures: List[LogsByBuild], repeats: int) -> bool:
    builds_without_result = {row["build"] for row in rows}.difference(*figures)
    fewest = min((len(logs) for figure in figures for logs in figure.values()), default=0)
    return bool(builds_without_result) or fewest < max(2, repeats / 2)


def _intervals(rule: Json, figure: LogsByBuild) -> Iterator[_Interval]:
    """That of a single build, or that of each other build's difference from the baseline."""
    baseline, *others = (statistics.trimmed_mean(logs) for logs in figure.values())
    widest_allowed = math.log(1 + rule["precision"])
    if not others:
        margin = _margin(rule, baseline.variance, baseline.freedom)
        yield _Interval(margin <= widest_allowed, margin)
    for other in others:
        freedom = statistics.welch_freedom(other.variance, other.freedom, baseline.variance, baseline.freedom)
        margin = _margin(rule, other.variance + baseline.variance, freedom)
        gap = abs(other.centre - baseline.centre)
        differs = gap - margin > math.log(statistics.RESOLUTION)
        yield _Interval(differs or gap + margin <= widest_allowed, margin)


def _margin(rule: Json, variance: float, freedom: float) -> float:
    """`critical` has Student's t from 1 degree of freedom on. A line between two entries is never too low."""
    whole = max(1, int(freedom))
    below, above = rule["critical"][whole - 1], rule["critical"][whole]
    return float(below + (above - below) * (freedom - whole)) * math.sqrt(variance)


def _widest(intervals: List[_Interval]) -> float:
    """As a share of the figure."""
    margin = max(interval.margin for interval in intervals)
    return math.expm1(min(10, margin))
