"""The answer in words: which side wins, by how much, and why."""

from collections.abc import Callable, Sequence
from math import floor, log

from rockslab.analysis.comparison.groups import Members, usual_limiter
from rockslab.analysis.comparison.model import AnswerKind
from rockslab.analysis.comparison.overall import Part, Scoreboard
from rockslab.analysis.comparison.sample_sets import SampleSet
from rockslab.diagnosis.differences import why_they_differ
from rockslab.diagnosis.model import PHRASES
from rockslab.engines.metrics import metric_named
from rockslab.metrics import SPEED, Direction
from rockslab.phrases import counted, is_factor, joined, show_change_interval, show_factor
from rockslab.results.repeats import grouped, summaries

_WIDEST_EQUALITY_PERCENT = 5
_MOST_SAMPLES = 50
_MOST_SIDES = 4
_MOST_COSTS = 2
_PHRASES = {str(limiter): phrase for limiter, phrase in PHRASES.items()}


def scope(sample_sets: Sequence[SampleSet]) -> str:
    if len(sample_sets) == 1:
        return f"in {sample_sets[0].title}"
    scenarios = {sample_set.case.scenario for sample_set in sample_sets}
    noun = "scenario" if len(scenarios) == len(sample_sets) else "benchmark"
    return f"over {counted(len(sample_sets), noun)}"


def thread_counts(counts: Sequence[int]) -> str:
    return f"{counts[0]} to {counts[-1]}" if len(counts) > 1 else "".join(map(str, counts))


class Speaker:
    def __init__(self, label: str) -> None:
        self._label = label
        self.asides: list[str] = []
        """Each interval that it has said so far, with its brackets."""

    def name(self, side: str) -> str:
        return f"{self._label} {side}".strip() if side[:1].isdigit() or side in ("yes", "no") else side

    def result(self, board: Scoreboard, scope: str) -> str:
        best, second, last = board.ranked[0], board.rival, board.far_side
        pair = f"{self.name(best)} and {self.name(second)}"
        openings = {
            AnswerKind.WINNER: f"{self.name(best)} wins {scope}:",
            AnswerKind.DIFFERENCE: f"{scope[0].upper()}{scope[1:]},",
            AnswerKind.EQUAL: f"{pair} are {board.lead.standing.verdict} {scope}:",
            AnswerKind.ONE_SAMPLE: f"One sample gives no verdict {scope}:",
            AnswerKind.CANNOT_TELL: f"The lab cannot tell {pair} apart {scope}:",
        }
        subject = "it" if board.kind is AnswerKind.WINNER else ""
        text = f"{openings[board.kind]} {self._claim(board, best, second, subject)}"
        if last and board.margin(best, last).differs:
            text += f". {self._claim(board, best, last, subject.capitalize())}"
        return f"{text}. {_way_to_a_verdict(board)}".strip()

    def price(self, priced: Scoreboard, board: Scoreboard) -> str:
        best, second = priced.ranked[0], priced.rival
        opening = "For each unit of price" + (" (rates only)" if len(priced.parts) < len(board.parts) else "")
        if priced.kind is AnswerKind.WINNER:
            return f"{opening}, {self.name(best)} wins: {self._claim(priced, best, second, 'it', for_price=True)}."
        claim = self._claim(priced, best, second, "", for_price=True)
        if priced.kind is AnswerKind.EQUAL:
            return f"{opening}, {self.name(best)} and {self.name(second)} are {priced.lead.standing.verdict}: {claim}."
        return f"{opening}, there is no clear winner: {claim}."

    def _claim(self, board: Scoreboard, best: str, other: str, subject: str, for_price: bool = False) -> str:
        """`a is 12.0% faster than b (95% interval: +9.1% to +15.0%)`"""
        if _reads_better_reversed(board, best, other):
            best, other, subject = other, best, ""
        standing = board.margin(best, other).standing
        ours, theirs = subject or self.name(best), self.name(other)
        if not standing.ratio:
            return _claim_with_zero(board, best, other, ours, theirs)
        if for_price:
            present, past = "gives", "gave"
        elif board.direction == SPEED:
            present, past = "is", "was"
        else:
            present, past = "has", "had"
        verb = present if standing.kind.differs else past
        claim = f"{ours} {verb} {show_gap(standing.ratio, board.direction, board.metric, for_price)} {theirs}"
        if not standing.interval:
            return claim
        details = f"95% interval: {show_change_interval(standing.interval, standing.ratio)}"
        counts = {"better": standing.wins, "worse": standing.losses}
        parts = len(board.parts)
        if parts > 1 and any(counts.values()):
            shares = [f"{word} in {count:,} of {parts:,}" for word, count in counts.items() if count]
            details += "; surely " + " and ".join(shares)
        self.asides.append(f"({details})")
        return f"{claim} ({details})"


def _claim_with_zero(board: Scoreboard, best: str, other: str, ours: str, theirs: str) -> str:
    """`a had a stall_share of 0.0%, against 78.0% for b`"""
    if len(board.parts) > 1:
        standing = board.margin(best, other).standing
        return f"{ours} is better than {theirs} in {standing.wins:,} of them, and worse in {standing.losses:,}"
    metric, (part,) = metric_named(board.metric), board.parts
    our_figure, their_figure = (metric.show_alone(part.sides[side].estimate) for side in (best, other))
    return f"{ours} had a {metric.name} of {our_figure}, against {their_figure} for {theirs}"


def _reads_better_reversed(board: Scoreboard, best: str, other: str) -> bool:
    """The tables give each side against the baseline. So does the answer, unless the gap reads better as a factor."""
    reverse = board.margin(other, best).standing.ratio or 0
    if reverse and not is_factor(max(reverse, 1 / reverse)):
        return best == board.baseline
    return reverse > 1


def _way_to_a_verdict(board: Scoreboard) -> str:
    lead = board.lead
    if board.kind is AnswerKind.ONE_SAMPLE:
        return "Run with `-e repeats=5`."
    if not (lead.to_settle and lead.standing.interval):
        return ""
    need = f"At this gap, a verdict needs {lead.to_settle}"
    percent = floor(100 * (max(1 / lead.standing.interval[0], lead.standing.interval[1]) - 1)) + 1
    if board.rules.precision or percent > _WIDEST_EQUALITY_PERCENT:
        return f"{need}."
    return f"{need}, but `rockslab compare --precision {percent}%` calls them equal."


def show_gap(ratio: float, direction: Direction, metric: str, for_price: bool = False) -> str:
    """The words between two sides, such as `12.0% faster than`."""
    share, is_large = f"{abs(ratio - 1):.1%}", is_factor(ratio)
    if for_price:
        return f"{show_factor(ratio)} as much as" if is_large else f"{share} {'more' if ratio >= 1 else 'less'} than"
    if direction == SPEED:
        return (
            f"{show_factor(ratio)} as fast as" if is_large else f"{share} {'faster' if ratio >= 1 else 'slower'} than"
        )
    metric = metric or "result"
    if is_large:
        return f"{show_factor(ratio)} the {metric} of"
    return f"{share} {'higher' if ratio >= 1 else 'lower'} {metric} than"


def cost_differences(ours: Members, theirs: Members) -> tuple[str, ...]:
    """Sentences on how an operation's costs on our side differ from those on theirs, the largest first."""
    return tuple(why_they_differ(_usual_metrics(theirs), _usual_metrics(ours)))


def _usual_metrics(group: Members) -> dict[str, float]:
    """The summaries of samples from all over the group. More samples would take time, and change little."""
    samples = group.all_samples
    tables = [sample.entry.metrics for sample in samples[:: 1 + len(samples) // _MOST_SAMPLES]]
    shared = set(tables[0]).intersection(*tables)
    return {metric: value for metric, value in summaries(tables).items() if metric in shared}


def reason(board: Scoreboard, name: Callable[[str], str]) -> str:
    """It explains the best side's lead over the first side that is surely behind, where that lead is largest."""
    best, rivals = board.ranked[0], list(filter(None, [board.rival, board.far_side]))
    rival = next((side for side in rivals if board.margin(best, side).differs), "")
    part = max(board.parts, key=lambda part: _lead(part, best, rival or board.rival))
    sides = board.ranked if len(board.ranked) <= _MOST_SIDES else [best, *rivals]
    limiters = _limiters({name(side): usual_limiter([part.sides[side]]) for side in sides})
    # Where the slower side has no known limiter, the costs that were measured may be a small part of the gap.
    is_explained = rival and usual_limiter([part.sides[rival]])
    costs = cost_differences(part.sides[rival], part.sides[best])[:_MOST_COSTS] if is_explained else ()
    clauses = ", and ".join(map(_as_clause, costs))
    said = " ".join(filter(None, [limiters, clauses and f"For {name(rival)} against {name(best)}, {clauses}."]))
    if len(board.parts) == 1 or not said:
        return said
    return f"The gap is largest in {part.title}. {said}" if rival else f"In {part.title}, {said}"


def _as_clause(sentence: str) -> str:
    """The first word keeps its capitals if it is an abbreviation, such as CPU."""
    return (sentence if sentence[1].isupper() else sentence[0].lower() + sentence[1:]).removesuffix(".")


def _lead(part: Part, best: str, rival: str) -> float:
    ours, theirs = part.sides[best].estimate, part.sides[rival].estimate
    return part.share * part.sign * log(ours / theirs) if min(ours, theirs) > 0 else 0


def _limiters(by_side: dict[str, str]) -> str:
    """`a is limited by CPU; b and c are limited by syncs.`"""
    known = grouped((side for side, limiter in by_side.items() if limiter), by_side.__getitem__)
    if len(by_side) > 2 and list(known.values()) == [list(by_side)]:
        return f"All {len(by_side)} are limited by {_PHRASES.get(next(iter(known)))}."
    clauses = [
        f"{joined(sides)} {'is' if len(sides) == 1 else 'are'} limited by {_PHRASES.get(limiter, limiter)}"
        for limiter, sides in known.items()
    ]
    return f"{'; '.join(clauses)}." if clauses else ""
