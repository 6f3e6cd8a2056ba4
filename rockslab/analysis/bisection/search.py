"""The search itself, which knows nothing of git or Ansible.

A commit is always measured alternately with the commits that it is compared with, so drift cannot decide a step.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from math import ceil, sqrt
from typing import NamedTuple

from rockslab.analysis.comparison import statistics
from rockslab.analysis.comparison.statistics import Interval
from rockslab.errors import LabError

Measure = Callable[[Sequence[str], int], list[list[float]]]
"""Takes commits and a batch number, and returns each commit's values in the order of the repeats."""

# A change must pass two tests at this level on separate measurements, so noise names a culprit once in 10,000 times.
_CONFIRMING_LEVEL = 0.01


class UnusableError(LabError):
    """A commit does not build, or gives no valid result."""

    def __init__(self, commit: str, reason: str) -> None:
        super().__init__(f"{commit[:10]} {reason}")
        self.commit, self.reason = commit, reason


class Probe(NamedTuple):
    commit: str
    against: str
    verdict: str
    """`good`, `bad`, `undecided` or `skipped`; in a confirmation `differs` or `same`."""
    ratio: float | None = None
    """The result of `commit` divided by the result of `against`."""
    interval: Interval | None = None
    values: tuple[float, ...] = ()
    reason: str = ""


class Outcome(NamedTuple):
    verdict: str
    """`commit`, `range` or `no difference`."""
    last_good: int
    first_bad: int
    """Indexes into the sequence of commits."""
    ends: Probe
    probes: list[Probe]
    confirmation: Probe | None = None


class Search:
    def __init__(
        self, commits: Sequence[str], measure: Measure, batches: int, tell: Callable[[Probe], None] = lambda _: None
    ) -> None:
        """`commits` run from good to bad. Each step of the search takes at most `batches` batches of measurements."""
        self._commits, self._measure, self._batches, self._tell = commits, measure, batches, tell
        self._used: dict[tuple[str, ...], int] = {}

    def run(self) -> Outcome:
        low, high = 0, len(self._commits) - 1
        ends = self._confirm(low, high, direction=0)
        if ends.verdict == "same":
            return Outcome("no difference", low, high, ends, [])
        direction = 1 if ends.ratio and ends.ratio > 1 else -1
        probes: dict[int, Probe] = {}
        while (place := _next(low, high, probes)) is not None:
            probes[place] = self._classify(place, direction)
            self._tell(probes[place])
            low, high = {"good": (place, high), "bad": (low, place)}.get(probes[place].verdict, (low, high))
        confirmation = self._confirm(low, high, direction)
        if confirmation.verdict == "same":
            # The change is spread over several commits, or a step went wrong. Only the two ends are certain.
            return Outcome("range", 0, len(self._commits) - 1, ends, list(probes.values()), confirmation)
        return Outcome("commit" if high - low == 1 else "range", low, high, ends, list(probes.values()), confirmation)

    def _gather(self, places: Sequence[int], measured: list[list[float]]) -> None:
        commits = tuple(self._commits[place] for place in places)
        self._used[commits] = self._used.get(commits, 0) + 1
        for values, more in zip(measured, self._measure(commits, self._used[commits]), strict=True):
            values += more

    def _confirm(self, low: int, high: int, direction: int) -> Probe:
        before, after = measured = [list[float](), list[float]()]
        for _ in range(self._batches):
            self._gather((low, high), measured)
            estimate = statistics.paired(after, before)
            # Each look at the data is a test of its own.
            side = statistics.side_of_one(estimate.interval(ceil(self._batches * statistics.ALPHA / _CONFIRMING_LEVEL)))
            if side:
                break
        verdict = "differs" if side and side != -direction else "same"
        probe = Probe(
            self._commits[high], self._commits[low], verdict, estimate.ratio, estimate.interval(1), tuple(after)
        )
        self._tell(probe)
        return probe

    def _classify(self, place: int, direction: int) -> Probe:
        """A commit is good or bad according to its side of the midpoint between the results of the two ends."""
        commit, against = self._commits[place], self._commits[0]
        good, ours, bad = measured = [list[float](), list[float](), list[float]()]
        for _ in range(self._batches):
            try:
                self._gather((0, place, -1), measured)
            except UnusableError as error:
                if error.commit != commit:
                    raise
                return Probe(commit, against, "skipped", reason=error.reason)
            middles = [sqrt(value * other) for value, other in zip(good, bad, strict=True)]
            if side := statistics.side_of_one(statistics.paired(ours, middles).interval(1)):
                break
        estimate = statistics.paired(ours, good)
        verdict = {direction: "bad", 0: "undecided", -direction: "good"}[side]
        return Probe(commit, against, verdict, estimate.ratio, estimate.interval(1), tuple(ours))


def _next(low: int, high: int, tried: dict[int, Probe]) -> int | None:
    """The middle of the longest gap between tried commits, so that the search soon leaves a range of broken commits.

    Gaps between two commits that gave no answer are searched last. After ten such commits, the search skips these gaps.
    """
    marks = [low, *sorted(place for place in tried if low < place < high), high]
    gaps = [(start, end) for start, end in pairwise(marks) if end - start > 1]
    outer = [gap for gap in gaps if low in gap or high in gap]
    if not (choices := outer or (gaps if len(marks) < 12 else [])):
        return None
    start, end = max(choices, key=lambda gap: gap[1] - gap[0])
    return (start + end) // 2
