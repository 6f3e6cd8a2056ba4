"""Where the ranking of the sides changes along a sweep."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from rockslab.analysis.comparison.overall import Part, Rules, Scoreboard
from rockslab.analysis.comparison.sample_sets import SampleSet
from rockslab.phrases import at_most, show_pairs
from rockslab.results.repeats import grouped

_MOST_SENTENCES = 4


def changes_of_lead(sample_sets: Sequence[SampleSet], axes: Sequence[str], rules: Rules) -> list[str]:
    """Only a sure lead counts, so noise between equal sides is no change."""
    said: list[str] = []
    for axis in axes:
        said += _along(axis, sample_sets, rules)
    return at_most(said, _MOST_SENTENCES)


def _along(axis: str, sample_sets: Sequence[SampleSet], rules: Rules) -> Iterator[str]:
    def rest(sample_set: SampleSet) -> object:
        case = sample_set.case
        return case._replace(parameters=tuple(pair for pair in case.parameters if pair[0] != axis))

    swept = [sample_set for sample_set in sample_sets if axis in dict(sample_set.case.parameters)]
    sweeps = list(grouped(swept, rest).values())
    for points in sweeps:
        winners = {dict(point.case.parameters)[axis]: _winner(point, rules) for point in points}
        values = sorted(winners, key=int) if all(map(str.isdigit, winners)) else list(winners)
        leads = [(side, list(of_side)) for side, of_side in groupby(filter(winners.get, values), winners.__getitem__)]
        if len(leads) < 2:
            continue
        case = points[0].case
        others = show_pairs({name: value for name, value in case.parameters if name != axis})
        where = " ".join(filter(None, [" in", case.scenario, others])) if len(sweeps) > 1 else ""
        clauses = [f"{side} leads at {axis}={', '.join(of_side)}" for side, of_side in leads]
        yield f"The ranking changes{where}: {'; '.join(clauses)}."


def _winner(sample_set: SampleSet, rules: Rules) -> str:
    sides = {group.name: group for group in sample_set.groups}
    if len(sides) < 2:
        return ""
    return Scoreboard([Part(sample_set.title, sample_set.metric, 1, sides)], next(iter(sides)), rules).winner
