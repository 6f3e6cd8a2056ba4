"""The statistics. Speeds vary by factors, so all tests work on logarithms, and all differences are ratios."""

from collections.abc import Sequence
from functools import cache
from math import exp, fsum, log, sqrt
from statistics import fmean
from typing import NamedTuple

ALPHA = 0.05
Interval = tuple[float, float]

_FEWEST_FOR_RANKS = 6
_FEWEST_TO_TRIM = 15
_TRIMMED_SHARE = 0.2
_FEWEST_FOR_WELCH = 5
# Repeats that agree to the last digit must not turn a rounding error into a verdict.
_RESOLUTION = 1.001
_LARGEST_EXPONENT = 700


@cache
def t_quantile(freedom: float, tail: float) -> float:
    """The value that Student's t exceeds with this probability."""
    from scipy.special import stdtrit  # A run with nothing to compare never pays for the import.

    return -float(stdtrit(freedom, tail))


def _squares(values: Sequence[float]) -> float:
    mean = fmean(values)
    return fsum((value - mean) ** 2 for value in values)


def _around(centre: float, margin: float) -> Interval:
    return exp(centre - margin), exp(min(centre + margin, _LARGEST_EXPONENT))


def median_interval(values: Sequence[float]) -> Interval | None:
    """From ranks, which assume no distribution. Under six values give no 95% that way, and are taken as log-normal."""
    count = len(values)
    if count >= _FEWEST_FOR_RANKS:
        from scipy.special import bdtr

        outside = int((bdtr(range(count // 2), count, 0.5) <= ALPHA / 2).sum()) - 1
        ordered = sorted(values)
        return ordered[outside], ordered[-1 - outside]
    if count < 2 or min(values) <= 0:
        return None
    logs = [log(value) for value in values]
    return _around(fmean(logs), t_quantile(count - 1, ALPHA / 2) * sqrt(_squares(logs) / (count - 1) / count))


class LogRatio(NamedTuple):
    """An estimate, with its standard error and degrees of freedom."""

    centre: float
    error: float
    freedom: float

    @property
    def ratio(self) -> float:
        return exp(self.centre)

    def interval(self, comparisons: int) -> Interval:
        """Bonferroni's: so many of these all hold their true ratios at once, 95% of the time."""
        return _around(self.centre, t_quantile(self.freedom, ALPHA / 2 / comparisons) * self.error)


def side_of_one(interval: Interval) -> int:
    return 1 if interval[0] > _RESOLUTION else -1 if interval[1] < 1 / _RESOLUTION else 0


def _location(logs: Sequence[float]) -> LogRatio:
    """The mean; of many values the trimmed mean, with Yuen's error, so that sick hosts do not speak for a kind."""
    count, ordered = len(logs), sorted(logs)
    cut = int(count * _TRIMMED_SHARE) if count >= _FEWEST_TO_TRIM else 0
    kept = ordered[cut : count - cut]
    winsorised = [kept[0]] * cut + kept + [kept[-1]] * cut
    return LogRatio(fmean(kept), sqrt(_squares(winsorised) / len(kept) / (len(kept) - 1)), len(kept) - 1)


def independent(ours: Sequence[float], theirs: Sequence[float]) -> LogRatio:
    """Welch's. Each side needs two values, all above zero."""
    sides = [_location([log(value) for value in side]) for side in (ours, theirs)]
    variance = sum(side.error**2 for side in sides)
    # Welch's degrees of freedom are too generous to a few values set against many. The smaller side's never are.
    if not variance or (abs(len(ours) - len(theirs)) > 1 and min(len(ours), len(theirs)) < _FEWEST_FOR_WELCH):
        freedom = min(side.freedom for side in sides)
    else:
        freedom = variance**2 / sum(side.error**4 / side.freedom for side in sides)
    return LogRatio(sides[0].centre - sides[1].centre, sqrt(variance), freedom)


def paired(ours: Sequence[float], theirs: Sequence[float]) -> LogRatio:
    return _location([log(our / other) for our, other in zip(ours, theirs, strict=True)])


def variation(hosts: Sequence[Sequence[float]]) -> tuple[float | None, float | None]:
    """Standard deviations within a host and between hosts, as shares, by a one-way random-effects analysis.

    Without repeats the two cannot be told apart, and the second holds both.
    """
    if min(map(min, hosts)) <= 0:
        return None, None
    logs = [[log(value) for value in host] for host in hosts]
    total, count = sum(map(len, logs)), len(logs)
    within = fsum(map(_squares, logs)) / (total - count) if total > count else None
    between = None
    if count > 1:
        mean = fsum(map(fsum, logs)) / total
        among = fsum(len(host) * (fmean(host) - mean) ** 2 for host in logs) / (count - 1)
        usual_repeats = (total - sum(len(host) ** 2 for host in logs) / total) / (count - 1)
        between = sqrt(max(0.0, among - (within or 0.0)) / usual_repeats)
    return None if within is None else sqrt(within), between


def extremes(logs: Sequence[float], alpha: float) -> list[int]:
    """The places of the values that Rosner's generalised ESD test rejects: at most a third of them."""
    order = sorted(range(len(logs)), key=logs.__getitem__)
    centred = [value - logs[order[len(order) // 2]] for value in logs]
    total, squares = fsum(centred), fsum(value**2 for value in centred)
    removed: list[int] = []
    rejected = 0
    for count in range(len(logs), len(logs) - len(logs) // 3, -1):
        mean = total / count
        deviation = sqrt(max(0.0, squares - total * mean) / (count - 1))
        removed.append(order.pop(0 if mean - centred[order[0]] > centred[order[-1]] - mean else -1))
        value, t = centred[removed[-1]], t_quantile(count - 2, alpha / 2 / count)
        if abs(value - mean) > deviation * (count - 1) * t / sqrt((count - 2 + t**2) * count) > 0:
            rejected = len(removed)
        total, squares = total - value, squares - value**2
    return removed[:rejected]
