"""Why one side differs from another: their limiters, and what an operation costs on each."""

from collections.abc import Callable
from math import log
from statistics import median

from rockslab.analysis.comparison.groups import Members, usual_limiter
from rockslab.analysis.comparison.overall import Part, Scoreboard, differs
from rockslab.diagnosis.differences import why_they_differ
from rockslab.diagnosis.model import PHRASES
from rockslab.results.repeats import grouped

_MOST_SAMPLES = 50
_MOST_SIDES = 4
_MOST_COSTS = 2
_PHRASES = {str(limiter): phrase for limiter, phrase in PHRASES.items()}


def cost_differences(ours: Members, theirs: Members) -> tuple[str, ...]:
    """Sentences on how an operation's costs on our side differ from those on theirs, the largest first."""
    return tuple(why_they_differ(_usual_metrics(theirs), _usual_metrics(ours)))


def _usual_metrics(group: Members) -> dict[str, float]:
    """The medians of samples from all over the group. More samples would take time, and change little."""
    samples = group.all_samples
    tables = [sample.entry.metrics for sample in samples[:: 1 + len(samples) // _MOST_SAMPLES]]
    shared = set(tables[0]).intersection(*tables)
    return {metric: median(table[metric] for table in tables) for metric in shared}


def reason(board: Scoreboard, name: Callable[[str], str]) -> str:
    """It explains the best side's lead over the first side that is surely behind, where that lead is largest."""
    best, rivals = board.ranked[0], list(filter(None, [board.rival, board.far_side]))
    rival = next((side for side in rivals if differs(board.margin(best, side).standing)), "")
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
    return part.share * part.direction * log(ours / theirs) if min(ours, theirs) > 0 else 0


def _limiters(by_side: dict[str, str]) -> str:
    """`a is limited by CPU; b and c are limited by syncs.`"""
    known = grouped((side for side, limiter in by_side.items() if limiter), by_side.__getitem__)
    if len(by_side) > 2 and list(known.values()) == [list(by_side)]:
        return f"All {len(by_side)} are limited by {_PHRASES.get(next(iter(known)))}."
    clauses = [
        f"{_joined(sides)} {'is' if len(sides) == 1 else 'are'} limited by {_PHRASES.get(limiter, limiter)}"
        for limiter, sides in known.items()
    ]
    return f"{'; '.join(clauses)}." if clauses else ""


def _joined(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
