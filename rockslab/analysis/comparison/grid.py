"""A sweep of several factors: what each factor does, and the points that no other beats."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import hypot, log
from statistics import geometric_mean
from typing import NamedTuple

from rockslab.analysis.comparison import statistics
from rockslab.analysis.comparison.groups import Members, Trial
from rockslab.analysis.comparison.model import Basis, Contrast, Effect, Grid, GridPoint
from rockslab.analysis.comparison.overall import Rules
from rockslab.analysis.comparison.sample_sets import SampleSet
from rockslab.analysis.comparison.samples import Sample
from rockslab.analysis.comparison.statistics import LogRatio
from rockslab.engines.metrics import metric_named, worst_p99_us
from rockslab.metrics import COST, DATABASE_BYTES, LATENCIES, TIME, Direction
from rockslab.results.repeats import grouped

NEGLIGIBLE = 0.05
"""Without the run's own `precision`, a smaller effect counts as none."""
_RANKING = "scenario"
"""It stands among a cell's factors, so that an effect which differs between scenarios is given for each."""
_P99 = LATENCIES["p99"].name


class _Cell(NamedTuple):
    """One point of one ranking."""

    setting: dict[str, str]
    result: Members
    p99: Members | None
    space: Members | None


_Pair = tuple[_Cell, _Cell]
"""Two cells that differ in one factor. The second has the reference value."""


def grid_of(sample_sets: Sequence[SampleSet], factors: Sequence[str], rules: Rules) -> Grid | None:
    """None if the points have no ratios, or if fewer than two factors vary."""
    direction = metric_named(sample_sets[0].metric).direction
    alike = [sample_set for sample_set in sample_sets if metric_named(sample_set.metric).direction == direction]
    cells = [cell for sample_set in alike for cell in _cells(sample_set, factors)]
    pairs = {change: of_change for factor in factors for change, of_change in _pairs(cells, factor)}
    if len({factor for factor, _, _ in pairs}) < 2 or min(cell.result.estimate for cell in cells) <= 0:
        return None
    judge = _Judge(rules.correction(len(pairs)), rules.precision or NEGLIGIBLE)
    effects = [judge.effect(*change, of_change, direction) for change, of_change in pairs.items()]
    return Grid(alike[0].metric, effects, list(_points(cells, direction)))


def _cells(sample_set: SampleSet, factors: Sequence[str]) -> Iterator[_Cell]:
    def setting_of(sample: Sample) -> tuple[tuple[str, str], ...]:
        return tuple(pair for pair in sample.case.parameters if pair[0] in factors)

    samples = [sample for group in sample_set.groups for sample in group.all_samples]
    for setting, of_point in grouped(samples, setting_of).items():
        name = f"{sample_set.title} {setting}"
        latencies = [worst_p99_us(sample.entry.metrics) for sample in of_point]
        sizes = [sample.entry.metrics.get(DATABASE_BYTES.name) for sample in of_point]
        yield _Cell(
            setting={_RANKING: sample_set.title, **dict(setting)},
            result=Members(name, of_point, sample_set.metric),
            p99=_members(name, of_point, _P99, latencies),
            space=_members(name, of_point, DATABASE_BYTES.name, sizes),
        )


def _members(name: str, samples: list[Sample], metric: str, values: Sequence[float | None]) -> Members | None:
    changed = []
    for sample, value in zip(samples, values, strict=True):
        if not value:
            return None
        changed.append(sample._replace(entry=sample.entry._replace(metrics={metric: value})))
    return Members(name, changed, metric)


def _pairs(cells: Sequence[_Cell], factor: str) -> Iterator[tuple[tuple[str, str, str], list[_Pair]]]:
    """By the factor, a value of it, and its first value."""
    by_value: dict[str, dict[str, _Cell]] = {}
    for cell in cells:
        if factor in cell.setting:
            rest = repr([pair for pair in cell.setting.items() if pair[0] != factor])
            by_value.setdefault(cell.setting[factor], {})[rest] = cell
    reference = next(iter(by_value), "")
    for value, by_rest in by_value.items():
        pairs = [(cell, by_value[reference][rest]) for rest, cell in by_rest.items() if rest in by_value[reference]]
        if value != reference and pairs:
            yield (factor, value, reference), pairs


def _by_repeats(sides: Sequence[tuple[Members, Members]]) -> LogRatio | None:
    """The mean log ratio, with the error that the repeats show. None if a point has a single sample."""
    sums = []
    for side in zip(*sides, strict=True):
        levels = [members.level for members in side if members.level and members.level.freedom]
        if len(levels) < len(sides):
            return None
        sums.append(statistics.weighted_sum(levels, [1 / len(sides)] * len(sides)))
    return statistics.difference(*sums)


class _Judge(NamedTuple):
    correction: float
    precision: float

    def effect(self, factor: str, value: str, reference: str, pairs: list[_Pair], direction: Direction) -> Effect:
        p99s = [(ours.p99, theirs.p99) for ours, theirs in pairs if ours.p99 and theirs.p99]
        sizes = [(ours.space, theirs.space) for ours, theirs in pairs if ours.space and theirs.space]
        return Effect(
            factor,
            value,
            reference,
            result=self._contrast(_results(pairs), direction),
            p99=self._contrast(p99s, TIME) if p99s else None,
            space=self._contrast(sizes, COST) if sizes else None,
            by_setting=self._interaction(factor, pairs, direction),
        )

    def _contrast(self, sides: Sequence[tuple[Members, Members]], direction: Direction) -> Contrast:
        """Without repeats, the spread of the effect over the other settings stands in for the noise."""
        ours, theirs = ([members.estimate for members in side] for side in zip(*sides, strict=True))
        estimate = _by_repeats(sides) or (statistics.paired(ours, theirs) if len(sides) > 1 else None)
        ratio = geometric_mean(ours) / geometric_mean(theirs)
        tried = Trial(ratio, estimate, Basis.REPEATS if estimate else Basis.ONE_SAMPLE)
        return tried.contrast(self.correction, direction, self.precision)

    def _interaction(self, factor: str, pairs: list[_Pair], direction: Direction) -> dict[str, Contrast]:
        """For the other factor that changes the effect most, if one surely does."""
        others = [name for name in pairs[0][0].setting if name != factor]
        splits = []
        for other in others:
            by_value = _split(pairs, other)
            estimates = [_by_repeats(_results(of_value)) for of_value in by_value.values()]
            gap = self._sure_gap([estimate for estimate in estimates if estimate], len(others))
            if gap > log(1 + self.precision):
                splits.append((gap, other, by_value))
        if not splits:
            return {}
        _, other, by_value = max(splits, key=lambda split: split[0])
        return {
            value if other == _RANKING else f"{other}={value}": self._contrast(_results(of_value), direction)
            for value, of_value in by_value.items()
        }

    def _sure_gap(self, estimates: Sequence[LogRatio], factors: int) -> float:
        """The least by which two of these log ratios differ, at the most."""
        twos = list(combinations(estimates, 2))
        gaps = [0.0]
        for one, other in twos:
            gap = LogRatio(
                abs(one.centre - other.centre), hypot(one.error, other.error), min(one.freedom, other.freedom)
            )
            gaps.append(log(max(1, gap.interval(self.correction * factors * len(twos))[0])))
        return max(gaps)


def _split(pairs: Sequence[_Pair], factor: str) -> dict[str, list[_Pair]]:
    return grouped(pairs, lambda pair: pair[0].setting.get(factor, ""))


def _results(pairs: Sequence[_Pair]) -> list[tuple[Members, Members]]:
    return [(ours.result, theirs.result) for ours, theirs in pairs]


def _points(cells: Sequence[_Cell], direction: Direction) -> Iterator[GridPoint]:
    """Those of each ranking, best first."""

    def costs(cell: _Cell) -> tuple[float, ...]:
        result = cell.result.estimate if direction.better == "lower" else -cell.result.estimate
        return result, *(members.estimate if members else 0 for members in (cell.p99, cell.space))

    def beats(one: _Cell, other: _Cell) -> bool:
        is_as_good = all(ours <= theirs for ours, theirs in zip(costs(one), costs(other), strict=True))
        return is_as_good and costs(one) != costs(other)

    for ranking, rivals in grouped(cells, lambda cell: cell.setting[_RANKING]).items():
        for cell in sorted(rivals, key=costs):
            yield GridPoint(
                ranking=ranking,
                values={name: value for name, value in cell.setting.items() if name != _RANKING},
                estimate=cell.result.estimate,
                p99_us=cell.p99.estimate if cell.p99 else None,
                size_bytes=cell.space.estimate if cell.space else None,
                is_unbeaten=not any(beats(rival, cell) for rival in rivals),
            )
