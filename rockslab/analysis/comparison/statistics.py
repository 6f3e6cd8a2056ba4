"""The statistics. Speeds vary by factors, so all tests work on logarithms, and all differences are ratios."""

from bisect import bisect_left
from collections.abc import Hashable, Mapping, Sequence
from math import exp, fsum, log, sqrt
from statistics import fmean, median
from typing import NamedTuple

from rockslab.host.statistics import RESOLUTION, sum_of_squares, t_quantile, trimmed_mean, welch_freedom
from rockslab.results.repeats import summary

ALPHA = 0.05
Interval = tuple[float, float]

_LARGEST_EXPONENT = 700
# Further units settle a question four times in five if the gap to the limit is this many standard errors larger.
_POWER_MARGIN = 0.84


def _around(centre: float, margin: float) -> Interval:
    return exp(centre - margin), exp(min(centre + margin, _LARGEST_EXPONENT))


class LogRatio(NamedTuple):
    """An estimate, with its standard error and degrees of freedom."""

    centre: float
    error: float
    freedom: float

    @property
    def ratio(self) -> float:
        return exp(self.centre)

    def interval(self, comparisons: float) -> Interval:
        """With Bonferroni's correction: this many intervals all contain their true ratios, 95% of the time."""
        return _around(self.centre, t_quantile(self.freedom, ALPHA / 2 / comparisons) * self.error)


class Gap(NamedTuple):
    """A plain difference, for sides of which one has a zero, and so no logarithm."""

    centre: float
    error: float
    freedom: float = 1

    def side_of_zero(self, comparisons: float) -> int:
        margin = t_quantile(self.freedom, ALPHA / 2 / comparisons) * self.error
        return 1 if self.centre > margin else -1 if self.centre < -margin else 0


def gap_between(ours: Sequence[float], theirs: Sequence[float]) -> Gap:
    """Welch's test. Each side needs two values."""
    our_variance, their_variance = (sum_of_squares(side) / (len(side) - 1) / len(side) for side in (ours, theirs))
    if not (variance := our_variance + their_variance):
        return Gap(fmean(ours) - fmean(theirs), 0)
    freedom = welch_freedom(our_variance, len(ours) - 1, their_variance, len(theirs) - 1)
    return Gap(fmean(ours) - fmean(theirs), sqrt(variance), freedom)


def side_of_one(interval: Interval) -> int:
    return 1 if interval[0] > RESOLUTION else -1 if interval[1] < 1 / RESOLUTION else 0


def is_within(interval: Interval, precision: float) -> bool:
    return 1 / (1 + precision) < interval[0] and interval[1] < 1 + precision


def more_units(estimate: LogRatio, units: int, comparisons: float, precision: float | None, most: int) -> int | None:
    """How many more units on each side would give a verdict, if the gap and the noise stay as they were measured."""
    gap = abs(estimate.centre)
    room = max(gap - log(RESOLUTION), log(1 + precision) - gap if precision else 0)

    def is_enough(more: int) -> bool:
        freedom = estimate.freedom * (units + more - 1) / (units - 1)
        error = estimate.error * sqrt(units / (units + more))
        return (t_quantile(freedom, ALPHA / 2 / comparisons) + _POWER_MARGIN) * error <= room

    more = bisect_left(range(most + 1), True, lo=1, key=is_enough)
    return more if more <= most else None


class Level(NamedTuple):
    """The logarithm of one side's figure, and what is needed for the error of any sum or difference of such figures."""

    centre: float
    parts: dict[Hashable, float]
    """What each unit adds to the error. Their squares add up to the variance."""
    least_variance: float
    """What the noise within the units alone would cause. A few units can agree more closely than that by chance."""
    freedom: float

    @property
    def variance(self) -> float:
        return max(fsum(part**2 for part in self.parts.values()), self.least_variance)

    def interval(self, alpha: float = ALPHA) -> Interval | None:
        if not self.freedom:
            return None
        return _around(self.centre, t_quantile(self.freedom, alpha / 2) * sqrt(self.variance))

    def varying_like(self, hosts: "Level") -> "Level":
        """A single host shows nothing of how its kind varies, so it is given the spread of the other side's hosts."""
        scale = sqrt(len(hosts.parts))
        parts: dict[Hashable, float] = {("like", host): part * scale for host, part in hosts.parts.items()}
        # The shared key tells `difference` that both errors were estimated from the same hosts.
        parts[next(iter(hosts.parts))] = 0.0
        return Level(self.centre, parts, max(self.variance, hosts.least_variance * scale**2), hosts.freedom)


def level(units: Mapping[Hashable, Sequence[float]]) -> Level | None:
    """Each unit counts with the summary of its values. None if a summary is not above zero."""
    figures = {unit: summary(values) for unit, values in units.items()}
    if min(figures.values()) <= 0:
        return None
    noises = []
    for values in units.values():
        if len(values) > 1 and min(values) > 0:
            noises.append(sum_of_squares([log(value) for value in values]) / (len(values) - 1) / len(values))
    of_units = _level_of({unit: log(figure) for unit, figure in figures.items()})
    return of_units._replace(least_variance=median(noises) / len(units)) if noises else of_units


def _level_of(logs: Mapping[Hashable, float]) -> Level:
    mean = trimmed_mean(list(logs.values()))
    return Level(mean.centre, dict(zip(logs, mean.parts, strict=True)), 0, mean.freedom)


def weighted_sum(levels: Sequence[Level], weights: Sequence[float]) -> Level:
    """A unit's parts are added before they are squared, because a slow host is slow in every scenario."""
    terms = list(zip(levels, weights, strict=True))
    parts: dict[Hashable, float] = {}
    for term, weight in terms:
        for unit, part in term.parts.items():
            parts[unit] = parts.get(unit, 0) + weight * part
    variances = [weight**2 * term.variance for term, weight in terms]
    # The degrees of freedom are mostly those of the terms that cause the error.
    inverse = fsum(variance / term.freedom for variance, term in zip(variances, levels, strict=True))
    return Level(
        centre=fsum(weight * term.centre for term, weight in terms),
        parts=parts,
        least_variance=fsum(weight**2 * term.least_variance for term, weight in terms),
        freedom=round(fsum(variances) / inverse, 6) if inverse else min(term.freedom for term in levels),
    )


def difference(ours: Level, theirs: Level) -> LogRatio:
    """Welch's test. A unit that is on both sides is paired with itself."""
    centre = ours.centre - theirs.centre
    if ours.parts.keys().isdisjoint(theirs.parts):
        freedom = welch_freedom(ours.variance, ours.freedom, theirs.variance, theirs.freedom)
        return LogRatio(centre, sqrt(ours.variance + theirs.variance), freedom)
    gaps = (ours.parts.get(unit, 0) - theirs.parts.get(unit, 0) for unit in ours.parts | theirs.parts)
    variance = max(fsum(gap**2 for gap in gaps), ours.least_variance + theirs.least_variance)
    return LogRatio(centre, sqrt(variance), min(ours.freedom, theirs.freedom))


def independent(ours: Sequence[float], theirs: Sequence[float]) -> LogRatio:
    """Each side needs two values, all above zero."""
    sides = (
        _level_of({(side, place): log(value) for place, value in enumerate(values)})
        for side, values in enumerate((ours, theirs))
    )
    return difference(*sides)


def paired(ours: Sequence[float], theirs: Sequence[float]) -> LogRatio:
    pairs = enumerate(zip(ours, theirs, strict=True))
    ratios = _level_of({place: log(our / their) for place, (our, their) in pairs})
    return LogRatio(ratios.centre, sqrt(ratios.variance), ratios.freedom)


def variation(hosts: Sequence[Sequence[float]]) -> tuple[float | None, float | None]:
    """Standard deviations within a host and between hosts, as shares, by a one-way random-effects analysis.

    With one repeat, the variation between hosts includes the noise between runs.
    """
    if min(map(min, hosts)) <= 0:
        return None, None
    logs = [[log(value) for value in host] for host in hosts]
    total, count = sum(map(len, logs)), len(logs)
    within = fsum(map(sum_of_squares, logs)) / (total - count) if total > count else None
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
