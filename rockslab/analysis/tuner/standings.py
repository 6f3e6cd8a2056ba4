"""What the trials so far say of each side. A host's speed drifts, so sides are compared only within a run."""

from collections.abc import Hashable, Iterable, Sequence
from math import inf, log, sqrt
from statistics import fmean

from rockslab.host.statistics import sum_of_squares

Changes = Iterable[Hashable]


class Standings:
    def __init__(self) -> None:
        self._runs: list[dict[frozenset[Hashable], list[float]]] = []
        """The logarithms of each side's scores."""
        self._ruled_out: set[frozenset[Hashable]] = set()

    def add(self, sides: Sequence[Changes], scores: Sequence[Sequence[float]]) -> None:
        run = {frozenset(side): list(map(log, of_side)) for side, of_side in zip(sides, scores, strict=True)}
        self._runs.append(run)
        self._ruled_out |= {side for side, logs in run.items() if not logs}

    def has_run(self, side: Changes) -> bool:
        return any(frozenset(side) in run for run in self._runs)

    def is_ruled_out(self, side: Changes) -> bool:
        return frozenset(side) in self._ruled_out

    def pairs(self, side: Changes, other: Changes) -> int:
        """The repeats in which both have run."""
        return len(self._differences(side, other))

    def lead(self, side: Changes, other: Changes) -> float:
        """The logarithm of the ratio of their scores. If they never ran together, it includes the host's drift."""
        if self.is_ruled_out(side) or self.is_ruled_out(other):
            return -inf if self.is_ruled_out(side) else inf
        return fmean(self._differences(side, other) or [self._latest(side) - self._latest(other)])

    def error(self, side: Changes, other: Changes) -> float:
        """The standard error of the lead."""
        return self.noise() * sqrt(2 / max(1, self.pairs(side, other)))

    def noise(self) -> float:
        """Of one trial, pooled over all sides that a run has repeated."""
        repeated = [logs for run in self._runs for logs in run.values() if len(logs) > 1]
        freedom = sum(len(logs) - 1 for logs in repeated)
        return sqrt(sum(map(sum_of_squares, repeated)) / freedom) if freedom else 0

    def _latest(self, side: Changes) -> float:
        return next(fmean(run[frozenset(side)]) for run in reversed(self._runs) if frozenset(side) in run)

    def _differences(self, side: Changes, other: Changes) -> list[float]:
        differences = []
        for run in self._runs:
            ours, theirs = run.get(frozenset(side), []), run.get(frozenset(other), [])
            differences += [our - their for our, their in zip(ours, theirs, strict=False)]
        return differences
