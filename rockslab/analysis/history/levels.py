"""Dividing a sequence of positive values into levels. It knows nothing of runs.

Single values far from their neighbours are set aside. Seeded binary segmentation, from the changeforest library, then
proposes edges between levels, and the weakest edge is removed until each remaining edge is significant.
All work is on logarithms, so a change is a ratio.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from changeforest import Control, changeforest
from numpy.typing import NDArray
from scipy.special import gammaincc, stdtr

from rockslab.results.repeats import summary

Logs = NDArray[np.float64]

FEWEST_VALUES = 4
FALSE_ALARM_RATE = 0.02
"""For a whole sequence. It is divided among all the places at which a change could be."""
_SMALLEST_CHANGE = 0.01
_LEAST_NOISE = 0.002
"""Values that are nearly all equal, such as a rate that is held to a target, would make every ripple an outlier."""
_OUTLIER_SIGMAS = 4
_LONG_SEQUENCE = 20
"""From this length, two outliers in a row are likely, so a level between two others needs three values."""
_CANDIDATE_GAIN = 4.0
"""A gain in log-likelihood. It is low, because the test of each edge comes later."""
_NEARBY = 30
"""The values on each side that place an edge. A level that drifts is not the same further away."""
_TAIL_FREEDOM = 12
"""An edge is placed under Student's t distribution, so that a single odd value cannot pull it far."""
_WORTH_OF_A_PLACE = (0.85, 1, 0.85)
"""A place that is wrong by one value is nearly as useful as the right place."""
_PLACE_RISK = 0.01
# A straight line competes with each step. The prices are squared errors, in units of the noise's variance.
_PRICE_OF_A_STEP, _HIGHEST_PRICE_OF_A_LINE = 11, 14
_USUAL_DRIFT = 0.02
"""In standard deviations of the noise, from one value to the next. A line's price is its slope in these, squared."""


class Segment(NamedTuple):
    first: int
    last: int
    """The indexes of its first and its last value, outliers aside."""
    level: float
    surely_before: int = 0
    surely_within: int = 0
    """The noise may hide exactly where the level begins. That place is between these two indexes."""
    is_gradual: bool = False
    """A straight line explains the way from the previous level better than a step does."""


class Segmentation(NamedTuple):
    segments: list[Segment]
    outliers: list[int]
    noise: float | None
    """The standard deviation within the levels, as a share. None if there are too few values to look for levels."""


def find_levels(values: Sequence[float], false_alarm_rate: float = FALSE_ALARM_RATE) -> Segmentation:
    logs = np.log(np.asarray(values, dtype=float))
    if len(logs) < FEWEST_VALUES:
        return Segmentation([Segment(0, len(logs) - 1, summary(values))], [], None)
    shortest = 3 if len(logs) >= _LONG_SEQUENCE else 2
    # Differences between neighbours are hardly affected by changes of level. 1.048 turns their median into sigma.
    rough_noise = max(_LEAST_NOISE, 1.048 * float(np.median(np.abs(np.diff(logs)))))
    is_outlier = _outliers(logs, rough_noise, shortest)
    indexes = np.flatnonzero(~is_outlier).tolist()
    fit = _Fit(logs[indexes], _candidates(logs[indexes] / rough_noise), shortest)
    fit.prune(false_alarm_rate / max(1, len(indexes) - 3))
    segments, gradual = [], fit.gradual_edges()
    for edge, (start, end) in enumerate(pairwise(fit.edges)):
        earliest, latest = fit.span(edge) if edge else (1, 0)
        level, span = float(np.exp(fit.means[edge])), (indexes[earliest - 1], indexes[latest])
        segments.append(Segment(indexes[start], indexes[end - 1], level, *span, edge in gradual))
    return Segmentation(segments, np.flatnonzero(is_outlier).tolist(), float(np.sqrt(fit.variance)))


def _outliers(logs: Logs, rough_noise: float, shortest: int) -> NDArray[np.bool_]:
    """The values far from the running median. Few values say little about their noise, so the limit is wider."""
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(logs, shortest - 1, mode="reflect"), 2 * shortest - 1)
    medians = np.median(windows, axis=1)
    # At an end, the mirror makes the neighbour a majority even if the neighbour is the odd value.
    medians[[0, -1]] = [_nearest(logs[0], medians[0], logs[2]), _nearest(logs[-1], medians[-1], logs[-3])]
    is_far = np.abs(logs - medians) > _OUTLIER_SIGMAS * (1 + 6 / len(logs)) * rough_noise
    return np.asarray(is_far & (3 * is_far.sum() <= len(logs)))


def _nearest(value: float, *others: float) -> float:
    return min(others, key=lambda other: abs(other - value))


def _candidates(scaled: Logs) -> list[int]:
    control = Control(minimal_relative_segment_length=0.5 / len(scaled), minimal_gain_to_split=_CANDIDATE_GAIN)
    return list(changeforest((scaled - scaled.mean()).reshape(-1, 1), "change_in_mean", "sbs", control).split_points())


class _Fit:
    """A constant level between each two edges. The first edge is 0, and the last is the number of values."""

    def __init__(self, logs: Logs, inner_edges: list[int], shortest: int) -> None:
        self._logs, self._shortest, self.edges = logs, shortest, [0, *inner_edges, len(logs)]
        self._measure()

    def prune(self, highest_p_value: float) -> None:
        """Remove the weakest edge until all edges are significant. Its neighbours may then find better places."""
        self._move(range(1, len(self.edges) - 1))
        while len(self.edges) > 2:
            p_values = self._p_values()
            weakest = int(np.argmax(p_values)) + 1
            if p_values[weakest - 1] <= highest_p_value:
                return
            del self.edges[weakest]
            self._measure()
            self._move(range(max(1, weakest - 1), min(len(self.edges) - 1, weakest + 1)))

    def _move(self, edges: range) -> None:
        for edge in edges:
            first, chances = self._chances(edge)
            self.edges[edge] = first + int(np.argmax(np.convolve(chances, _WORTH_OF_A_PLACE)[1:-1]))
        self._measure()

    def _measure(self) -> None:
        count, self._sizes = len(self._logs), np.diff(self.edges)
        self.means = np.add.reduceat(self._logs, self.edges[:-1]) / self._sizes
        self._errors = errors = self._logs - np.repeat(self.means, self._sizes)
        self._freedom = max(1, count - len(self._sizes))
        self.variance = max(_LEAST_NOISE**2, float(errors @ errors) / self._freedom)
        # Where slow nights follow slow nights, a mean varies more than that of independent values would.
        correlation = float(np.clip(errors[1:] @ errors[:-1] / (self.variance * self._freedom), 0, 0.9))
        self._inflation = (1 + correlation) / (1 - correlation)

    def _p_values(self) -> Logs:
        """For each inner edge. The p-value is above 1 if the change is too small, or a level beside it too short."""
        steps = np.abs(np.diff(self.means))
        sigmas, weights = steps / np.sqrt(self.variance), 1 / (1 / self._sizes[1:] + 1 / self._sizes[:-1])
        if_normal = 2 * stdtr(self._freedom, -sigmas * np.sqrt(np.maximum(0.5, weights / self._inflation)))
        # A benchmark is far more often slow than fast. The mean of exponential noise has a gamma distribution.
        if_skewed = gammaincc(weights, weights * (1 + sigmas))
        is_short = self._sizes < [2, *[self._shortest] * (len(self._sizes) - 2), 2]
        return np.asarray(
            np.maximum(if_normal, if_skewed) + (is_short[1:] | is_short[:-1] | (steps < _SMALLEST_CHANGE))
        )

    def _chances(self, edge: int) -> tuple[int, Logs]:
        """The first place that the edge could have, and the probability of that place and of each later place."""
        start, now, end = self.edges[edge - 1 : edge + 2]
        start, end = max(start, now - _NEARBY), min(end, now + _NEARBY)
        before, after = (
            np.log1p((self._logs[start : end - 1] - side.mean()) ** 2 / (_TAIL_FREEDOM * self.variance))
            for side in (self._logs[start:now], self._logs[now:end])
        )
        log_likelihoods = np.cumsum(after - before) * (_TAIL_FREEDOM + 1) / 2
        likelihoods = np.exp(log_likelihoods - log_likelihoods.max())
        return start + 1, likelihoods / likelihoods.sum()

    def span(self, edge: int) -> tuple[int, int]:
        """The earliest and the latest place that the edge may really have."""
        first, chances = self._chances(edge)
        earliest, latest = first + np.searchsorted(np.cumsum(chances), [_PLACE_RISK, 1 - _PLACE_RISK])
        return min(int(earliest), self.edges[edge]), max(int(latest), self.edges[edge])

    def gradual_edges(self) -> set[int]:
        """A steep line is unlikely, unless it continues a line that explains a neighbouring edge."""
        lines = {edge: self._line(edge) for edge in range(1, len(self.edges) - 1)}
        gradual: set[int] = set()
        for edge in (*lines, *reversed(lines)):
            slope, gain_of_the_step = lines[edge]
            continues = any(slope * lines[other][0] > 0 for other in gradual & {edge - 1, edge + 1})
            price_of_the_line = 0 if continues else min(_HIGHEST_PRICE_OF_A_LINE, (slope / _USUAL_DRIFT) ** 2)
            if gain_of_the_step < _PRICE_OF_A_STEP - price_of_the_line:
                gradual.add(edge)
        return gradual

    def _line(self, edge: int) -> tuple[float, float]:
        """The slope of a line through both levels, and how much better the step fits, both in units of the noise."""
        both, noise = slice(self.edges[edge - 1], self.edges[edge + 1]), np.sqrt(self.variance)
        values, errors = self._logs[both] / noise, self._errors[both] / noise
        indexes = np.arange(len(values))
        line = np.polyfit(indexes, values, 1)
        off_the_line = values - np.polyval(line, indexes)
        return float(line[0]), float(off_the_line @ off_the_line - errors @ errors)
