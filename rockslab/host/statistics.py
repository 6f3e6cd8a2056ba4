"""The statistics that the runner decides with and the control node reports with, so that the two always agree."""

import math
from functools import lru_cache
from typing import List, NamedTuple, Sequence

RESOLUTION = 1.001
"""A ratio that is closer to 1 is no difference. Repeats that agree to the last digit would give one by rounding."""
FEWEST_TO_TRIM = 15
TRIMMED_SHARE = 0.2

_LEAST_FREEDOM_FOR_WELCH = 4


def mean(values: Sequence[float]) -> float:
    return math.fsum(values) / len(values)


def sum_of_squares(values: Sequence[float]) -> float:
    """Of the distances from the mean."""
    centre = mean(values)
    return math.fsum((value - centre) ** 2 for value in values)


class TrimmedMean(NamedTuple):
    centre: float
    parts: List[float]
    """What each value adds to the standard error, in the order of the values."""
    freedom: int

    @property
    def variance(self) -> float:
        """The square of the standard error."""
        return math.fsum(part**2 for part in self.parts)


def trimmed_mean(values: Sequence[float]) -> TrimmedMean:
    """The mean. Many values are trimmed at both ends, with Yuen's error, so that a few faulty ones do not move it."""
    cut = int(len(values) * TRIMMED_SHARE) if len(values) >= FEWEST_TO_TRIM else 0
    kept = sorted(values)[cut : len(values) - cut]
    winsorised = [min(max(value, kept[0]), kept[-1]) for value in values]
    middle = mean(winsorised)
    scale = math.sqrt(len(kept) * (len(kept) - 1)) or 1
    return TrimmedMean(mean(kept), [(value - middle) / scale for value in winsorised], len(kept) - 1)


def welch_freedom(our_variance: float, our_freedom: float, their_variance: float, their_freedom: float) -> float:
    """The degrees of freedom of the difference between two independent estimates.

    Welch's are too high where a few values are compared with many, so the smaller side gives them there.
    """
    variance = our_variance + their_variance
    fewest = min(our_freedom, their_freedom)
    is_lopsided = abs(our_freedom - their_freedom) > 1 and fewest < _LEAST_FREEDOM_FOR_WELCH
    if is_lopsided or not variance:
        return fewest
    return 1 / ((our_variance / variance) ** 2 / our_freedom + (their_variance / variance) ** 2 / their_freedom)


class Slope(NamedTuple):
    per_step: float
    error: float


def slope(values: Sequence[float]) -> Slope:
    """Of the least-squares line through three or more values at equal distances, with its standard error."""
    places = [index - (len(values) - 1) / 2 for index in range(len(values))]
    spread = sum_of_squares(places)
    per_step = math.fsum(place * value for place, value in zip(places, values)) / spread
    scatter = sum_of_squares([value - per_step * place for place, value in zip(places, values)])
    return Slope(per_step, math.sqrt(scatter / (len(values) - 2) / spread))


@lru_cache(maxsize=4096)
def t_quantile(freedom: float, tail: float) -> float:
    """The value that Student's t exceeds with the probability `tail`, which must be below one half.

    The logarithm of the tail is concave in the logarithm of t, so Newton's method on the two always converges.
    """
    t = math.sqrt(-2 * math.log(2 * tail))
    step = math.inf
    while abs(step) > 1e-7:  # What is left after a step is about the square of that step.
        log_density = _log_density(freedom, t)
        log_tail = _log_tail(freedom, t, log_density)
        step = (log_tail - math.log(tail)) * math.exp(log_tail - log_density) / t
        t *= math.exp(step)
    return t


def _log_density(freedom: float, t: float) -> float:
    at_zero = math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2) - math.log(freedom * math.pi) / 2
    return at_zero - (freedom + 1) / 2 * math.log1p(t * t / freedom)


def _log_tail(freedom: float, t: float, log_density: float) -> float:
    """The tail is half an incomplete beta function. Near 0 the fraction of its complement converges faster."""
    if t > 2:
        return log_density + math.log(t / freedom / _beta_fraction(freedom / 2, 0.5, freedom / (freedom + t * t)))
    return math.log(0.5 - t * math.exp(log_density) / _beta_fraction(0.5, freedom / 2, t * t / (freedom + t * t)))


def _beta_fraction(a: float, b: float, x: float) -> float:
    """The continued fraction 1 + d1 / (1 + d2 / (1 + ...)) of the incomplete beta function, by Lentz's method."""
    value, numerator_ratio, denominator_ratio = 1.0, 1.0, 0.0
    m = 0
    while True:
        odd_term = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        m += 1
        even_term = m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m))
        before = value
        for term in (odd_term, even_term):
            numerator_ratio = 1 + term / numerator_ratio
            denominator_ratio = 1 / (1 + term * denominator_ratio)
            value *= numerator_ratio * denominator_ratio
        if not abs(value / before - 1) > 1e-14:
            return value
