"""The sides' results over several rankings: the weighted geometric mean of their ratios."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from math import exp, fsum, log
from operator import mul
from typing import NamedTuple

from rockslab.analysis.comparison import statistics
from rockslab.analysis.comparison.groups import CANNOT_TELL, Members, Trial, trial
from rockslab.analysis.comparison.metrics import SPEED, sense_of
from rockslab.analysis.comparison.model import Contrast, Standing
from rockslab.analysis.comparison.statistics import ALPHA


class Rules(NamedTuple):
    """How strict the verdicts are."""

    comparisons: int
    """The number of tests in all the rankings."""
    alpha: float
    """The error rate of each look at the data. It is below 5% for a run that could stop early."""
    precision: float | None

    def correction(self, comparisons: int = 0) -> float:
        return max(1, comparisons or self.comparisons) * ALPHA / self.alpha


class Part(NamedTuple):
    """A ranking that counts."""

    title: str
    metric: str
    share: float
    sides: Mapping[str, Members]

    @property
    def direction(self) -> int:
        return -1 if sense_of(self.metric).better == "lower" else 1


class Margin(NamedTuple):
    """One side against another side."""

    standing: Standing
    to_settle: str
    basis: str


def differs(found: Standing | Contrast) -> bool:
    return bool(found.interval and statistics.side_of_one(found.interval))


class Scoreboard:
    """Each side against the baseline, and on request against any other side."""

    def __init__(self, parts: Sequence[Part], baseline: str, rules: Rules) -> None:
        self.parts, self.baseline, self.rules = parts, baseline, rules
        senses = {sense_of(part.metric) for part in parts}
        # Where some metrics are better when high and others when low, every ratio is turned so that above 1 is better.
        self.sense = next(iter(senses)) if len(senses) == 1 else SPEED
        self.metric = parts[0].metric if len({part.metric for part in parts}) == 1 else ""
        margins = {name: self.margin(name, baseline) for name in parts[0].sides if name != baseline}
        self.standings = {baseline: Standing(1.0, None, "baseline")}
        self.standings |= {name: margin.standing for name, margin in margins.items()}
        self.bases = {margin.basis for margin in margins.values()}
        self.ranked = sorted(self.standings, key=self._merit, reverse=self.sense.better != "lower")

    @cached_property
    def rival(self) -> str:
        """The highest side that the best side does not surely beat, or else the second. A noisy side may rank low."""
        others = self.ranked[1:]
        return next((side for side in others if not differs(self._against_best(side).standing)), others[0])

    @cached_property
    def lead(self) -> Margin:
        return self._against_best(self.rival)

    def _against_best(self, side: str) -> Margin:
        """Where one of the two is the baseline, the margin has the same verdict as the tables."""
        best = self.ranked[0]
        return self.margin(side, best) if best == self.baseline else self.margin(best, side)

    @property
    def winner(self) -> str:
        return self.ranked[0] if self.sense.better and differs(self.lead.standing) else ""

    @property
    def far_side(self) -> str:
        """The side that the best is compared with besides its rival: the baseline, or else the last. May be empty."""
        others = [side for side in self.ranked[1:] if side != self.rival]
        return self.baseline if self.baseline in others else "".join(others[-1:])

    def _merit(self, name: str) -> float:
        if len(self.parts) == 1:
            return self.parts[0].sides[name].estimate
        return self.standings[name].ratio or 0.0

    def margin(self, ours: str, theirs: str) -> Margin:
        """A pair without the baseline was chosen by its result, so it is corrected for all the possible pairs."""
        trials = [trial(part.sides[ours], part.sides[theirs]) for part in self.parts]
        sides = len(self.parts[0].sides)
        tests = sides - 1 if self.baseline in (ours, theirs) else sides * (sides - 1) // 2
        if len(trials) == 1:
            whole, tests = trials[0], max(tests, self.rules.comparisons)
        else:
            whole = self._combined(trials)
        correction, precision = self.rules.correction(tests), self.rules.precision
        contrast = whole.contrast(correction, self.sense, precision)
        outcomes = [part.direction * self._side(found) for found, part in zip(trials, self.parts, strict=True)]
        return Margin(
            Standing(contrast.ratio, contrast.interval, contrast.verdict, outcomes.count(1), outcomes.count(-1)),
            whole.to_settle(correction, precision) if contrast.verdict == CANNOT_TELL else "",
            whole.basis,
        )

    def _side(self, found: Trial) -> int:
        return statistics.side_of_one(found.estimate.interval(self.rules.correction())) if found.estimate else 0

    def _combined(self, trials: Sequence[Trial]) -> Trial:
        direction = -1 if self.sense.better == "lower" else 1
        weights = [part.share * part.direction * direction for part in self.parts]
        logs = [log(found.ratio) for found in trials if found.ratio and found.ratio > 0]
        ratio = exp(fsum(map(mul, weights, logs))) if len(logs) == len(trials) else None
        levels = [found.levels for found in trials if found.levels]
        if len(levels) < len(trials):
            return Trial(ratio, None, next(found.basis for found in trials if not found.levels))
        ours, theirs = (statistics.weighted_sum(side, weights) for side in zip(*levels, strict=True))
        return Trial(ratio, statistics.difference(ours, theirs), trials[0].basis, (ours, theirs))

    def per_price(self) -> "Scoreboard | None":
        """Over the rankings of rates, for the sides that have a price. None where price cannot change the order."""
        rates = [part for part in self.parts if sense_of(part.metric).is_rate]
        priced = [{name: members.per_price() for name, members in part.sides.items()} for part in rates]
        names = [name for name in self.standings if rates and all(sides[name] for sides in priced)]
        if len(names) < 2 or len({frozenset(rates[0].sides[name].hosts) for name in names}) == 1:
            return None
        total = sum(part.share for part in rates)
        parts = [
            Part(part.title, part.metric, part.share / total, {name: found for name in names if (found := sides[name])})
            for part, sides in zip(rates, priced, strict=True)
        ]
        return Scoreboard(parts, names[0], self.rules)
