"""Means and ratios with 95% intervals.

The sample is the fork. Iterations of one JVM share its compiled code and its memory layout, so JMH's own interval,
which takes them as independent, is too narrow for a comparison.
"""

from collections.abc import Sequence
from math import exp, sqrt
from statistics import fmean, variance
from typing import NamedTuple

from rockslab.engines.jmh.published import Row


class Estimate(NamedTuple):
    value: float
    interval: tuple[float, float] | None = None
    """None where there are too few forks."""


def _estimate(value: float, samples: Sequence[Sequence[float]]) -> Estimate:
    """Welch's interval for the logarithm of a mean, or of a quotient of two, so that no bound is below zero."""
    from scipy.special import stdtrit

    if min(map(len, samples)) < 2:
        return Estimate(value)
    shares = [variance(sample) / fmean(sample) ** 2 / len(sample) for sample in samples]
    if not any(shares):
        return Estimate(value, (value, value))
    freedom = sum(shares) ** 2 / sum(
        share**2 / (len(sample) - 1) for share, sample in zip(shares, samples, strict=True)
    )
    spread = exp(stdtrit(freedom, 0.975) * sqrt(sum(shares)))
    return Estimate(value, (value / spread, value * spread))


def mean(forks: Sequence[float]) -> Estimate:
    return _estimate(fmean(forks), [forks])


def ratio(before: Sequence[float], after: Sequence[float]) -> Estimate:
    return _estimate(fmean(after) / fmean(before), [before, after])


def published_ratio(before: Row, after: Row) -> Estimate:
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
