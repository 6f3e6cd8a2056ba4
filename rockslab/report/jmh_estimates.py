"""Means and ratios of JMH's figures, with 95% intervals.

The sample is the fork. Iterations of one JVM share its compiled code and its memory layout, so JMH's own interval,
which takes them as independent, is too narrow for a comparison.
"""

from collections.abc import Sequence
from typing import NamedTuple

from rockslab.analysis.comparison.statistics import independent, paired
from rockslab.engines.jmh.published import PublishedRow


class Estimate(NamedTuple):
    value: float
    interval: tuple[float, float] | None = None
    """None where there are too few forks."""


def mean(forks: Sequence[float]) -> Estimate:
    """Geometric, so that a ratio is the quotient of the two means shown, and no bound is below zero."""
    if len(forks) < 2:
        return Estimate(forks[0])
    found = paired(forks, [1.0] * len(forks))
    return Estimate(found.ratio, found.interval(comparisons=1))


def ratio(before: Sequence[float], after: Sequence[float]) -> Estimate:
    if min(len(before), len(after)) < 2:
        return Estimate(mean(after).value / mean(before).value)
    found = independent(after, before)
    return Estimate(found.ratio, found.interval(comparisons=1))


def saved_us(before_per_sec: float, change: Estimate) -> Estimate:
    """The time that a call takes less afterwards. Unlike the ratio, it does not depend on the rest of the read."""

    def saved(ratio: float) -> float:
        return 1e6 / before_per_sec * (1 - 1 / ratio)

    return Estimate(saved(change.value), change.interval and (saved(change.interval[0]), saved(change.interval[1])))


def published_ratio(before: PublishedRow, after: PublishedRow) -> Estimate:
    """The report gives no forks, so the bounds are the extremes that its two errors allow."""
    low = (after.ops_per_sec - after.error) / (before.ops_per_sec + before.error)
    high = (after.ops_per_sec + after.error) / (before.ops_per_sec - before.error)
    return Estimate(after.ops_per_sec / before.ops_per_sec, (low, high))


def verdict(ours: Estimate, published: Estimate | None) -> str:
    if not ours.interval:
        return "needs 2 forks"
    low, high = ours.interval
    change = "faster" if low > 1 else "slower" if high < 1 else "no clear change"
    if not published or not published.interval:
        return change
    if high < published.interval[0]:
        return f"{change}; below published"
    if low > published.interval[1]:
        return f"{change}; above published"
    return "too noisy to judge" if low <= 1 <= high else f"{change}; fits published"
