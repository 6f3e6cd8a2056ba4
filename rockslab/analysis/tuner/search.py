"""Racing changes against each other, dropping those that do not matter, and confirming the rest in a fresh A/B run.

The best of many noisy trials looks better than it is. So the trials only choose, and the claim rests on the last run
alone, whose size is fixed before it starts.
"""

from collections.abc import Hashable, Sequence
from math import ceil, exp, inf, log
from typing import Generic, NamedTuple, Protocol, TypeVar

from rockslab.analysis.comparison.statistics import Interval, paired, side_of_one
from rockslab.analysis.tuner.standings import Standings
from rockslab.errors import LabError
from rockslab.phrases import show_seconds

LEAST_GAIN = 0.03
"""A smaller one is not worth a change in production."""
_LEAST_LEAD = log(1 + LEAST_GAIN)
_HARM = log(0.85)
"""A change that loses this much in one trial is not tried again."""
_WORTH_ANOTHER_ROUND = log(1.1)
"""After a smaller gain, the same thing still limits the database."""
_DECISIVE = log(2)
"""Neither noise nor drift gives such a lead."""
_MOST_ROUNDS = 4
_MOST_ENTRANTS = 9
_MOST_FINALISTS = 3
_REPEATS_IN_A_FINAL = 2
_PAIRS_IN_DOUBT = 5
_FEWEST_PAIRS, _MOST_PAIRS, _PAIRS_IF_DECISIVE = 4, 12, 3
_FEWEST_ENTRANTS = 2
# A change that does nothing passes this many standard errors one time in ten.
_ERRORS_TO_MATTER = 1.28
_ERRORS_TO_CONFIRM = 3
_KEPT_FOR_PRUNING = 6
"""Trials."""


class Changing(Hashable, Protocol):
    @property
    def knob(self) -> str:
        """Changes of one knob are alternatives in a round, and are kept or dropped together."""

    @property
    def is_indicated(self) -> bool:
        """The evidence calls for it."""


Change = TypeVar("Change", bound=Changing)


class Bench(Protocol[Change]):
    """A side is a tuple of changes, and the empty one is the original."""

    def proposals(self, side: tuple[Change, ...]) -> list[Change]:
        """The likeliest first. The side has been measured."""

    def is_possible(self, side: tuple[Change, ...]) -> bool: ...

    def measure(self, sides: Sequence[tuple[Change, ...]], repeats: int, stage: str) -> list[list[float]]:
        """The scores of each side in one interleaved run. Higher is better. A side that is ruled out has none."""

    def seconds_spent(self) -> float: ...

    def seconds_for(self, trials: int) -> float:
        """Of one more run."""


class Tuned(NamedTuple, Generic[Change]):
    changes: tuple[Change, ...]
    """Empty if no change is worth making."""
    ratio: float | None = None
    interval: Interval | None = None
    """Of the score, in the last run. Without changes, they are of the winner that was not confirmed."""
    worth: dict[str, float] = {}
    """By knob: the score with its changes over the score without them, in the trials."""
    ran_out_of_time: bool = False


class OptionSearch(Generic[Change]):
    def __init__(self, bench: Bench[Change], budget_seconds: float) -> None:
        self._bench, self._budget_seconds = bench, budget_seconds
        self._standings = Standings()
        self._harmful: set[Change] = set()
        self._ran_out_of_time = False

    def run(self) -> Tuned[Change]:
        self._measure([()], 1, "original")
        self._refuse_short_budget()
        winner: tuple[Change, ...] = ()
        lead = 0.0
        for _ in range(_MOST_ROUNDS):
            better = self._round(winner)
            step = self._standings.lead(better, winner)
            winner, lead = better, lead + step
            if step < _WORTH_ANOTHER_ROUND:
                break
        winner, worth = self._pruned(winner)
        return self._confirmed(winner, lead, worth) if winner else Tuned((), ran_out_of_time=self._ran_out_of_time)

    def _refuse_short_budget(self) -> None:
        if self._affordable(kept=0) > _FEWEST_ENTRANTS:
            return
        needed = self._bench.seconds_spent() + self._bench.seconds_for(40)
        raise LabError(
            f"A trial takes {show_seconds(self._bench.seconds_for(1))}, so a budget of "
            f"{show_seconds(self._budget_seconds)} cannot both find a change and confirm it. A usual search needs "
            f"budget={ceil(needed / 600) * 10}m. Or shorten the trials with `keys` and `duration`."
        )

    def _affordable(self, kept: int) -> int:
        """The trials that the next run may have. It leaves time for `kept` more, and for the confirmation."""
        bench = self._bench
        left = self._budget_seconds - bench.seconds_spent() - bench.seconds_for(2 * _FEWEST_PAIRS)
        left -= bench.seconds_for(kept) if kept else 0
        return int((left - bench.seconds_for(0)) / (bench.seconds_for(1) - bench.seconds_for(0)))

    def _measure(self, sides: Sequence[tuple[Change, ...]], repeats: int, stage: str) -> None:
        self._standings.add(sides, self._bench.measure(sides, repeats, stage))

    def _matters(self, side: tuple[Change, ...], other: tuple[Change, ...]) -> bool:
        """Whether the first is clearly better."""
        margin = max(_LEAST_LEAD, _ERRORS_TO_MATTER * self._standings.error(side, other))
        return self._standings.lead(side, other) > margin

    def _is_doubtful(self, side: tuple[Change, ...], other: tuple[Change, ...]) -> bool:
        """Whether the first leads, but by no more than luck could give the best of several."""
        lead = self._standings.lead(side, other)
        return _LEAST_LEAD < lead < _ERRORS_TO_CONFIRM * self._standings.error(side, other)

    def _round(self, best: tuple[Change, ...]) -> tuple[Change, ...]:
        """One fault can hide another, so all the changes that the evidence calls for run together first."""
        proposals = [change for change in self._bench.proposals(best) if change not in self._harmful]
        proposals = [change for change in proposals if self._is_new((*best, change))]
        entrants: list[tuple[Change, ...]] = [(change,) for change in proposals]
        together = self._joined(best, (), [change for change in proposals if change.is_indicated])
        if len(together) > 1 and self._affordable(kept=_KEPT_FOR_PRUNING) > 0:
            self._measure([best + together], 1, "evidence")
            if self._standings.lead(best + together, best) > _DECISIVE:
                return best + together  # Pruning shows which of them matter.
            entrants.insert(0, together)
        return self._race(best, entrants[:_MOST_ENTRANTS])

    def _race(self, best: tuple[Change, ...], entrants: list[tuple[Change, ...]]) -> tuple[Change, ...]:
        """Each entrant runs once. Those that look better are added up, best first, and the sums run again."""
        room = self._affordable(kept=_KEPT_FOR_PRUNING if best else 0) - 1
        self._ran_out_of_time |= room < len(entrants)
        if not (entrants := entrants[: max(0, room)]):
            return best
        self._measure([best, *(best + entrant for entrant in entrants)], 1, "heat")
        leads = {entrant: self._standings.lead(best + entrant, best) for entrant in entrants}
        self._harmful |= {entrant[0] for entrant in entrants if len(entrant) == 1 and leads[entrant] < _HARM}
        promising = [entrant for entrant in entrants if leads[entrant] > _LEAST_LEAD]
        promising.sort(key=leads.__getitem__, reverse=True)
        finalists = self._sums(best, promising)
        if not finalists:
            return best
        if self._affordable(kept=0) >= _REPEATS_IN_A_FINAL * (len(finalists) + 1):
            self._measure([best, *finalists], _REPEATS_IN_A_FINAL, "final")
        else:
            self._ran_out_of_time, finalists = True, finalists[:1]
        leader = max(finalists, key=lambda side: self._standings.lead(side, best))
        winner = next(side for side in finalists if side == leader or not self._matters(leader, side))
        return winner if self._matters(winner, best) else best

    def _is_new(self, side: tuple[Change, ...]) -> bool:
        return not self._standings.has_run(side) and self._bench.is_possible(side)

    def _joined(
        self, best: tuple[Change, ...], taken: tuple[Change, ...], more: Sequence[Change]
    ) -> tuple[Change, ...]:
        for change in more:
            is_free = all(change.knob != other.knob for other in taken)
            if is_free and self._bench.is_possible((*best, *taken, change)):
                taken = (*taken, change)
        return taken

    def _sums(self, best: tuple[Change, ...], promising: list[tuple[Change, ...]]) -> list[tuple[Change, ...]]:
        """From the fewest changes to the most."""
        taken: tuple[Change, ...] = ()
        sums = []
        for entrant in promising:
            if (more := self._joined(best, taken, entrant)) != taken:
                taken = more
                sums.append(best + taken)
        return sums if len(sums) <= _MOST_FINALISTS else [*sums[: _MOST_FINALISTS - 1], sums[-1]]

    def _pruned(self, winner: tuple[Change, ...]) -> tuple[tuple[Change, ...], dict[str, float]]:
        """Each knob is put back in turn. Two may stand in for each other, so several are dropped only after a check."""
        knobs = list(dict.fromkeys(change.knob for change in winner))
        lacking = {knob: side for knob in knobs if self._bench.is_possible(side := _without(winner, [knob]))}
        if len(knobs) < 2 or not self._has_measured(winner, list(lacking.values())):
            return winner, {}
        doubtful = [side for side in lacking.values() if self._is_doubtful(winner, side)]
        self._has_measured(winner, doubtful, pairs=_PAIRS_IN_DOUBT)
        leads = {knob: self._standings.lead(winner, side) for knob, side in lacking.items()}
        idle = [knob for knob, side in lacking.items() if not self._matters(winner, side)]
        lean = _without(winner, idle)
        is_checked = self._bench.is_possible(lean) and self._has_measured(winner, [lean])
        if idle and (not is_checked or self._matters(winner, lean)):
            return self._pruned(lacking[min(idle, key=leads.__getitem__)])
        return lean, {knob: exp(lead) for knob, lead in leads.items() if knob not in idle and lead < inf}

    def _has_measured(
        self, winner: tuple[Change, ...], sides: list[tuple[Change, ...]], pairs: int = _REPEATS_IN_A_FINAL
    ) -> bool:
        """It runs those that lack repeats beside the winner, and is false if the budget does not allow that."""
        standings = self._standings
        missing = [side for side in sides if standings.pairs(winner, side) < pairs and not standings.is_ruled_out(side)]
        if not (missing := [side for side in missing if side != winner]):
            return True
        wanted = pairs - min(standings.pairs(winner, side) for side in missing)
        repeats = min(wanted, self._affordable(kept=0) // (len(missing) + 1))
        if repeats > 0:
            self._measure([winner, *missing], repeats, "pruning")
        self._ran_out_of_time |= repeats < wanted
        return repeats > 0

    def _confirmed(self, winner: tuple[Change, ...], lead: float, worth: dict[str, float]) -> Tuned[Change]:
        """The run is large enough to show half of the lead that the trials gave."""
        wanted = ceil(2 * (_ERRORS_TO_CONFIRM * self._standings.noise() / max(_LEAST_LEAD, lead / 2)) ** 2)
        pairs = max(_FEWEST_PAIRS, min(wanted, _MOST_PAIRS, _FEWEST_PAIRS + self._affordable(kept=0) // 2))
        if lead > _DECISIVE and wanted <= 1:
            pairs = _PAIRS_IF_DECISIVE
        original, changed = self._bench.measure([(), winner], pairs, "confirmation")
        if not changed:
            return Tuned((), ran_out_of_time=self._ran_out_of_time)
        estimate = paired(changed, original)
        interval = estimate.interval(comparisons=1)
        is_proved = side_of_one(interval) > 0 and estimate.ratio >= 1 + LEAST_GAIN
        return Tuned(winner if is_proved else (), estimate.ratio, interval, worth, self._ran_out_of_time)


def _without(side: tuple[Change, ...], knobs: Sequence[str]) -> tuple[Change, ...]:
    return tuple(change for change in side if change.knob not in knobs)
