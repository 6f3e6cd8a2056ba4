"""`precision=2%`: at each look, stop a work whose intervals are narrow enough, or whose builds all have a verdict.

The estimates are those of rockslab/analysis/comparison/statistics.py, and a test holds the two together.
"""

import math
from typing import Dict, Iterator, List, NamedTuple, Optional, Tuple

from rockslab.host import Json
from rockslab.host.rules import Decision, pending

_LEAST_FREEDOM_FOR_WELCH = 4


class _Estimate(NamedTuple):
    """Of a logarithm."""

    centre: float
    variance: float
    freedom: float


class _Finding(NamedTuple):
    is_settled: bool
    margin: float


def _mean(rule: Json, logs: List[float]) -> _Estimate:
    """Of many repeats it is the trimmed mean, with Yuen's variance."""
    cut = int(len(logs) * rule["trimmed_share"]) if len(logs) >= rule["fewest_to_trim"] else 0
    kept = sorted(logs)[cut : len(logs) - cut]
    winsorised = [kept[0]] * cut + kept + [kept[-1]] * cut
    middle = sum(winsorised) / len(winsorised)
    variance = sum((value - middle) ** 2 for value in winsorised) / len(kept) / (len(kept) - 1)
    return _Estimate(sum(kept) / len(kept), variance, len(kept) - 1)


def _difference(ours: _Estimate, theirs: _Estimate) -> _Estimate:
    """Welch's. Where failed repeats have left one side much smaller, that side gives the degrees of freedom."""
    variance, spread = ours.variance + theirs.variance, sum(side.variance**2 / side.freedom for side in (ours, theirs))
    fewest = min(ours.freedom, theirs.freedom)
    is_lopsided = abs(ours.freedom - theirs.freedom) > 1 and fewest < _LEAST_FREEDOM_FOR_WELCH
    return _Estimate(
        ours.centre - theirs.centre, variance, fewest if is_lopsided or not spread else variance**2 / spread
    )


def _margin(rule: Json, estimate: _Estimate) -> float:
    """`critical` has Student's t from 1 degree of freedom on. A line between two entries is never too low."""
    table, whole = rule["critical"], max(1, int(estimate.freedom))
    below, above = table[whole - 1], table[whole]
    return float(below + (above - below) * (estimate.freedom - whole)) * math.sqrt(estimate.variance)


def _findings(rule: Json, logs_by_build: Dict[str, List[float]]) -> Iterator[_Finding]:
    """The first build is the baseline."""
    baseline, *others = (_mean(rule, logs) for logs in logs_by_build.values())
    most = math.log(1 + rule["precision"])
    if not others:
        yield _Finding(_margin(rule, baseline) <= most, _margin(rule, baseline))
    for other in others:
        change = _difference(other, baseline)
        margin = _margin(rule, change)
        differs = abs(change.centre) - margin > math.log(rule["resolution"])
        yield _Finding(differs or abs(change.centre) + margin <= most, margin)


def decide(rule: Json, rows: List[Json]) -> Optional[Decision]:
    rows = [row for row in rows if row["repeat"] and not row["trial"]]
    waiting = pending(rows)
    repeats = waiting[0]["repeat"] - 1 if waiting else max((row["repeat"] for row in rows), default=0)
    if waiting and repeats not in rule["looks"]:
        return None
    figures: Dict[Tuple[str, int], Dict[str, List[float]]] = {}
    for row in rows:
        if row["repeat"] > repeats:
            continue
        for step, reading in row["readings"].items():
            for position, figure in enumerate(reading.get("latencies") or reading["rates"]):
                figures.setdefault((step, position), {}).setdefault(row["build"], []).append(math.log(figure))
    order = [row["build"] for row in rows]
    figures = {key: {build: logs[build] for build in sorted(logs, key=order.index)} for key, logs in figures.items()}
    wanted = f"precision={100 * rule['precision']:g}%"
    counts = [len(logs) for builds in figures.values() for logs in builds.values()]
    without_result = set(order).difference(*figures.values())
    if without_result or min(counts, default=0) < max(2, repeats / 2):
        reason = f"{wanted} was not reached, because too few repeats gave a result."
        return Decision(waiting, reason, falls_short=True)
    findings = [finding for builds in figures.values() for finding in _findings(rule, builds)]
    unsettled = [finding for finding in findings if not finding.is_settled]
    if unsettled and waiting:
        return None
    widest = f"±{math.expm1(min(10, max(finding.margin for finding in unsettled or findings))):.1%}"
    if unsettled:
        reason = f"{wanted} was not reached: after {repeats} repeats the interval is still {widest}."
        return Decision([], f"{reason} Raise `repeats` or `budget`, or use a quieter host.", falls_short=True)
    if any(len(builds) > 1 for builds in figures.values()):
        return Decision(waiting, f"The builds had a verdict after {repeats} repeats.")
    return Decision(waiting, f"{wanted} was reached after {repeats} repeats, with an interval of {widest}.")
