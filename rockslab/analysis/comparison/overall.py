"""The sides' results over several rankings: the weighted geometric mean of their ratios."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from math import exp, fsum, inf, log
from operator import mul
from typing import NamedTuple

from rockslab.analysis.comparison import statistics
from rockslab.analysis.comparison.groups import Members, Trial, trial
from rockslab.analysis.comparison.model import AnswerKind, Basis, Standing, VerdictKind
from rockslab.analysis.comparison.statistics import ALPHA, Gap
from rockslab.engines.metrics import metric_named
from rockslab.metrics import SPEED, Direction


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
    def direction(self) -> Direction:
        return metric_named(self.metric).direction

    @property
    def sign(self) -> int:
        return _sign(self.direction)


class Margin(NamedTuple):
    """One side against another side."""

    standing: Standing
    to_settle: str
    basis: Basis

    @property
    def differs(self) -> bool:
        return self.standing.kind.differs


def _sign(direction: Direction) -> int:
    return -1 if direction.better == "lower" else 1


class Scoreboard:
    """Each side against the baseline, and on request against any other side."""

    def __init__(self, parts: Sequence[Part], baseline: str, rules: Rules) -> None:
        self.parts, self.baseline, self.rules = parts, baseline, rules
        directions = {part.direction for part in parts}
        # Where some metrics are better when high and others when low, every ratio is turned so that above 1 is better.
        self.direction = next(iter(directions)) if len(directions) == 1 else SPEED
        self.metric = parts[0].metric if len({part.metric for part in parts}) == 1 else ""
        margins = {name: self.margin(name, baseline) for name in parts[0].sides if name != baseline}
        self.standings = {baseline: Standing(1.0, None, "baseline", VerdictKind.BASELINE)}
        self.standings |= {name: margin.standing for name, margin in margins.items()}
        self.bases = {margin.basis for margin in margins.values()}
        self.ranked = sorted(self.standings, key=self._merit, reverse=self.direction.better != "lower")

    @cached_property
    def rival(self) -> str:
        """The highest side that the best side does not surely beat, or else the second. A noisy side may rank low."""
        others = self.ranked[1:]
        return next((side for side in others if not self._against_best(side).differs), others[0])

    @cached_property
    def lead(self) -> Margin:
        return self._against_best(self.rival)

    def _against_best(self, side: str) -> Margin:
        """Where one of the two is the baseline, the margin has the same verdict as the tables."""
        best = self.ranked[0]
        return self.margin(side, best) if best == self.baseline else self.margin(best, side)

    @property
    def kind(self) -> AnswerKind:
        if self.lead.differs:
            return AnswerKind.WINNER if self.direction.better else AnswerKind.DIFFERENCE
        if self.lead.standing.kind is VerdictKind.EQUAL:
            return AnswerKind.EQUAL
        return AnswerKind.ONE_SAMPLE if self.lead.basis is Basis.ONE_SAMPLE else AnswerKind.CANNOT_TELL

    @property
    def winner(self) -> str:
        return self.ranked[0] if self.kind is AnswerKind.WINNER else ""

    @property
    def far_side(self) -> str:
        """The side that the best is compared with besides its rival: the baseline, or else the last. May be empty."""
        others = [side for side in self.ranked[1:] if side != self.rival]
        return self.baseline if self.baseline in others else "".join(others[-1:])

    def _merit(self, name: str) -> float:
        if len(self.parts) == 1:
            return self.parts[0].sides[name].estimate
        standing = self.standings[name]
        return standing.ratio or {VerdictKind.ABOVE: inf, VerdictKind.BELOW: 0.0}.get(standing.kind, 1.0)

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
        contrast = whole.contrast(correction, self.direction, precision)
        outcomes = [
            part.sign * of_part.side(self.rules.correction()) for of_part, part in zip(trials, self.parts, strict=True)
        ]
        wins, losses = outcomes.count(1), outcomes.count(-1)
        standing = Standing(contrast.ratio, contrast.interval, contrast.verdict, contrast.kind, wins, losses)
        to_settle = whole.to_settle(correction, precision) if contrast.kind is VerdictKind.CANNOT_TELL else ""
        return Margin(standing, to_settle, whole.basis)

    def _combined(self, trials: Sequence[Trial]) -> Trial:
        """A ranking in which both sides have zero counts as a ratio of 1."""
        weighted = []
        for of_part, part in zip(trials, self.parts, strict=True):
            if not of_part.gap or of_part.gap.centre or of_part.gap.error:
                weighted.append((of_part, part.share * part.sign * _sign(self.direction)))
        if weighted and not any(of_part.gap for of_part, _ in weighted):
            return self._geometric_mean(*zip(*weighted, strict=True))
        # A zero has no ratio to weigh, so the rankings that show a difference must agree.
        sides = {of_part.side(self.rules.correction()) * (1 if weight > 0 else -1) for of_part, weight in weighted}
        sides.discard(0)
        gap = Gap(sum(sides), 0) if len(sides) == 1 or not weighted else Gap(0, 1)
        return Trial(None, None, Basis.ZERO, gap=gap)

    @staticmethod
    def _geometric_mean(trials: Sequence[Trial], weights: Sequence[float]) -> Trial:
        logs = [log(of_part.ratio) for of_part in trials if of_part.ratio and of_part.ratio > 0]
        ratio = exp(fsum(map(mul, weights, logs))) if len(logs) == len(trials) else None
        levels = [of_part.levels for of_part in trials if of_part.levels]
        if len(levels) < len(trials):
            return Trial(ratio, None, next(of_part.basis for of_part in trials if not of_part.levels))
        ours, theirs = (statistics.weighted_sum(side, weights) for side in zip(*levels, strict=True))
        return Trial(ratio, statistics.difference(ours, theirs), trials[0].basis, (ours, theirs))

    def per_price(self) -> "Scoreboard | None":
        """Over the rankings of rates, for the sides that have a price. None where price cannot change the order."""
        rates = [part for part in self.parts if part.direction == SPEED]
        if not rates:
            return None
        priced: dict[str, list[Members]] = {}
        for name in self.standings:
            groups = [group for part in rates if (group := part.sides[name].per_price())]
            if len(groups) == len(rates):
                priced[name] = groups
        if len({frozenset(rates[0].sides[name].hosts) for name in priced}) < 2:
            return None
        total = sum(part.share for part in rates)
        parts = []
        for place, part in enumerate(rates):
            sides = {name: groups[place] for name, groups in priced.items()}
            parts.append(part._replace(share=part.share / total, sides=sides))
        return Scoreboard(parts, next(iter(priced)), self.rules)
