"""The answer in words."""

from collections.abc import Sequence
from math import floor

from rockslab.analysis.comparison.groups import CANNOT_TELL, ONE_SAMPLE
from rockslab.analysis.comparison.overall import Margin, Scoreboard, differs
from rockslab.analysis.comparison.sample_sets import SampleSet
from rockslab.analysis.comparison.statistics import Interval
from rockslab.phrases import counted

_LARGEST_AS_PERCENTAGE = 2
_WIDEST_INTERVAL = 1000
_WIDEST_EQUALITY_PERCENT = 5


def scope(sample_sets: Sequence[SampleSet]) -> str:
    if len(sample_sets) == 1:
        return f"in {sample_sets[0].title}"
    noun = "scenario" if len({found.case.scenario for found in sample_sets}) == len(sample_sets) else "ranking"
    return f"over {counted(len(sample_sets), noun)}"


def thread_counts(counts: Sequence[int]) -> str:
    return f"{counts[0]} to {counts[-1]}" if len(counts) > 1 else "".join(map(str, counts))


def _factor(ratio: float) -> str:
    return f"{ratio:,.0f}×" if ratio >= 100 else f"{ratio:.3g}×" if ratio >= 10 else f"{ratio:.2f}×"


def _span(interval: Interval) -> str:
    if interval[1] > _WIDEST_INTERVAL * interval[0]:
        return "very wide"
    if interval[1] >= _LARGEST_AS_PERCENTAGE:
        return " to ".join(map(_factor, interval))
    return " to ".join(f"{end - 1:+.1%}" for end in interval).replace("-", "−")


class Speaker:
    def __init__(self, label: str) -> None:
        self._label = label

    def name(self, side: str) -> str:
        return f"{self._label} {side}".strip() if side[:1].isdigit() or side in ("yes", "no") else side

    def result(self, board: Scoreboard, scope: str) -> str:
        best, second, last, lead = board.ranked[0], board.rival, board.far_side, board.lead
        if not differs(lead.standing):
            text = self._no_winner(board, lead, scope)
        elif board.sense.better:
            text = f"{self.name(best)} wins {scope}: {self._claim(board, best, second, subject='it')}"
        else:
            text = f"{scope[0].upper()}{scope[1:]}, {self._claim(board, best, second)}"
        if last and differs(board.margin(best, last).standing):
            text += f"; {self._claim(board, best, last, subject='it' if board.winner else '')}"
        return f"{text}. {_way_to_a_verdict(lead, board.rules.precision)}".strip()

    def price(self, priced: Scoreboard, board: Scoreboard) -> str:
        best, second, lead = priced.ranked[0], priced.rival, priced.lead
        opening = "For each unit of price" + (" (rates only)" if len(priced.parts) < len(board.parts) else "")
        claim = self._claim(priced, best, second, for_price=True)
        if differs(lead.standing):
            return f"{opening}, {self.name(best)} wins: {self._claim(priced, best, second, 'it', for_price=True)}."
        if lead.standing.verdict == CANNOT_TELL:
            return f"{opening}, there is no clear winner: {claim}."
        return f"{opening}, {self.name(best)} and {self.name(second)} are {lead.standing.verdict}: {claim}."

    def _no_winner(self, board: Scoreboard, lead: Margin, scope: str) -> str:
        best, second = board.ranked[0], board.rival
        pair, claim = f"{self.name(best)} and {self.name(second)}", self._claim(board, best, second)
        if lead.standing.verdict != CANNOT_TELL:
            return f"{pair} are {lead.standing.verdict} {scope}: {claim}"
        if lead.basis == ONE_SAMPLE:
            return f"One sample gives no verdict {scope}: {claim}"
        return f"The lab cannot tell {pair} apart {scope}: {claim}"

    def _claim(self, board: Scoreboard, best: str, other: str, subject: str = "", for_price: bool = False) -> str:
        """`a is 12.0% faster than b (95% interval: +9.1% to +15.0%)`

        The tables give each side against the baseline. So does this, unless the gap reads better as a factor.
        """
        standing = board.margin(best, other).standing
        reverse = board.margin(other, best).standing
        is_small = bool(reverse.ratio) and 1 / _LARGEST_AS_PERCENTAGE < (reverse.ratio or 0) < _LARGEST_AS_PERCENTAGE
        if (best == board.baseline and is_small) or (not is_small and (reverse.ratio or 0) > 1):
            best, other, standing, subject = other, best, reverse, ""
        ours, theirs = subject or self.name(best), self.name(other)
        if not standing.ratio:
            return f"{ours} has no ratio to {theirs}, because a result is zero"
        details = [f"95% interval: {_span(standing.interval)}"] if standing.interval else []
        if len(board.parts) > 1 and standing.interval:
            losses = "1 loss" if standing.losses == 1 else f"{standing.losses} losses"
            details.append(f"{counted(standing.wins, 'win')}, {losses}")
        gap = _gap(standing.ratio, board, for_price)
        verb = "gives" if for_price else "is" if board.sense.is_rate else "has"
        verb = verb if differs(standing) else {"gives": "gave", "is": "was", "has": "had"}[verb]
        return f"{ours} {verb} {gap} {theirs}" + (f" ({'; '.join(details)})" if details else "")


def _way_to_a_verdict(lead: Margin, precision: float | None) -> str:
    if lead.basis == ONE_SAMPLE:
        return "Run with `-e repeats=5`."
    if not (lead.to_settle and lead.standing.interval):
        return ""
    need = f"At this gap, a verdict needs {lead.to_settle}"
    percent = floor(100 * (max(1 / lead.standing.interval[0], lead.standing.interval[1]) - 1)) + 1
    if precision or percent > _WIDEST_EQUALITY_PERCENT:
        return f"{need}."
    return f"{need}, but `rockslab compare --precision {percent}%` calls them equal."


def _gap(ratio: float, board: Scoreboard, for_price: bool) -> str:
    share, is_large = f"{abs(ratio - 1):.1%}", ratio >= _LARGEST_AS_PERCENTAGE
    if for_price:
        return f"{_factor(ratio)} as much as" if is_large else f"{share} {'more' if ratio >= 1 else 'less'} than"
    if board.sense.is_rate:
        return f"{_factor(ratio)} as fast as" if is_large else f"{share} {'faster' if ratio >= 1 else 'slower'} than"
    metric = board.metric or "result"
    if is_large:
        return f"{_factor(ratio)} the {metric} of"
    return f"{share} {'higher' if ratio >= 1 else 'lower'} {metric} than"
