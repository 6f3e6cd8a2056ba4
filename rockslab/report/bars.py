"""Horizontal bars with intervals, for sides, rankings and headline figures. The page's style sheet draws them."""

from collections.abc import Sequence
from typing import NamedTuple

from rockslab.analysis.comparison.metrics import sense_of
from rockslab.analysis.comparison.model import RELATIVE, Answer, Comparison, Group, Ranking
from rockslab.analysis.comparison.statistics import Interval
from rockslab.report.comparison_tables import MOST_GROUPS, shown_groups
from rockslab.report.overview import Headline, limiter_phrase, unit_of
from rockslab.report.table import change, number
from rockslab.results.repeats import grouped

_GOLDEN_RATIO = 0.618034
_WIDEST_INTERVAL = 1.5
"""An interval is cut off at this multiple of the largest figure, so that the bars stay readable."""


class Dot(NamedTuple):
    value: float
    height: float
    """From 0 to 1. It only keeps dots apart."""
    host: str
    is_outlier: bool


class Bar(NamedTuple):
    name: str
    value: float
    figure: str
    verdict: str = ""
    limited_by: str = ""
    interval: Interval | None = None
    dots: Sequence[Dot] = ()
    is_muted: bool = False


class BarChart(NamedTuple):
    title: str
    bars: list[Bar]
    note: str = ""

    @property
    def end(self) -> float:
        """The value at the right edge."""
        largest = max(max([bar.value, *(dot.value for dot in bar.dots)]) for bar in self.bars)
        upper = max((bar.interval[1] for bar in self.bars if bar.interval), default=0)
        return 1.02 * max(largest, min(upper, _WIDEST_INTERVAL * largest)) or 1


def lead_charts(headlines: Sequence[Headline], comparison: Comparison | None, is_pooled: bool) -> list[BarChart]:
    """What stands directly under the answer. `is_pooled` says that the headlines come from the rankings."""
    if comparison and comparison.answer:
        return [_of_answer(comparison.answer, comparison)]
    if comparison and is_pooled:
        by_metric = grouped(comparison.rankings[:MOST_GROUPS], lambda ranking: ranking.metric)
        return [_of_single_groups(rankings) for rankings in by_metric.values()]
    alike = max(grouped(headlines, lambda found: found.metric).values(), key=len, default=[])
    if len(alike) < 2:
        return []
    bars = [_of_headline(found) for found in alike]
    note = f"The first {MOST_GROUPS} of {len(bars):,} results." if len(bars) > MOST_GROUPS else ""
    return [BarChart(_title(alike[0].metric), bars[:MOST_GROUPS], note)]


def of_ranking(ranking: Ranking) -> BarChart:
    groups = shown_groups(ranking)
    bars = [_of_group(group.name, group, ranking) for group in groups]
    return BarChart(f"{ranking.title}: {_title(ranking.metric)}", bars, _note(bars, groups, len(ranking.groups)))


def _title(metric: str) -> str:
    better = sense_of(metric).better
    return unit_of(metric) + (f", {better} is better" if better else "")


def _verdict(ratio: float | None, verdict: str) -> str:
    return verdict if verdict == "baseline" or ratio is None else f"{change(ratio)} · {verdict}"


def _of_headline(found: Headline) -> Bar:
    verdict = f"{found.of_published:.2f}× published" if found.of_published else ""
    return Bar(found.name, found.value, number(found.value), verdict, found.limited_by)


def _of_answer(answer: Answer, comparison: Comparison) -> BarChart:
    last = len(answer.sides) - 1
    sides = [
        side
        for place, side in enumerate(answer.sides)
        if min(place, last - place) < MOST_GROUPS / 2 or side.name == answer.baseline
    ]
    is_relative = answer.unit == RELATIVE
    only = None if is_relative else next(found for found in comparison.rankings if found.title in answer.weights)
    groups = {group.name: group for group in only.groups} if only else {}
    bars = [
        Bar(
            name=side.name,
            value=side.estimate,
            figure=f"{side.estimate:,.{2 if side.estimate >= 0.1 else 4}f}×" if is_relative else number(side.estimate),
            verdict=side.standing.verdict if is_relative else _verdict(side.standing.ratio, side.standing.verdict),
            limited_by=limiter_phrase(side.limited_by),
            interval=side.interval,
            dots=_dots(groups[side.name], only) if only else (),
            is_muted=bool(answer.winner) and side.name != answer.winner,
        )
        for side in sides
    ]
    title = f"Relative to {answer.baseline}" + (f", {answer.better} is better" if answer.better else "")
    return BarChart(
        title if is_relative else _title(answer.unit), bars, _note(bars, list(groups.values()), len(answer.sides))
    )


def _of_single_groups(rankings: Sequence[Ranking]) -> BarChart:
    bars = [_of_group(ranking.title, ranking.groups[0], ranking) for ranking in rankings]
    groups = [ranking.groups[0] for ranking in rankings]
    return BarChart(_title(rankings[0].metric), bars, _note(bars, groups, len(bars)))


def _of_group(name: str, group: Group, ranking: Ranking) -> Bar:
    value, verdict = group.estimate or group.median, "baseline" if len(ranking.groups) > 1 else ""
    if group.contrast:
        verdict = _verdict(group.contrast.ratio, group.contrast.verdict)
    limiter = limiter_phrase(group.limited_by)
    return Bar(name, value, number(value), verdict, limiter, group.interval, _dots(group, ranking))


def _dots(group: Group, ranking: Ranking) -> list[Dot]:
    odd = {outlier.host for outlier in ranking.outliers}
    points = [
        (host, value)
        for host, figures in group.hosts.items()
        for value in (figures.values if len(group.hosts) == 1 else [figures.median])
    ]
    dots = [
        Dot(value, (0.5 + index * _GOLDEN_RATIO) % 1, host, host in odd) for index, (host, value) in enumerate(points)
    ]
    return sorted(dots, key=lambda dot: dot.is_outlier) if len(dots) > 1 else []


def _note(bars: Sequence[Bar], groups: Sequence[Group], total: int) -> str:
    dots = [dot for bar in bars for dot in bar.dots]
    several = {len(group.hosts) > 1 for group in groups}
    unit = " or ".join(name for name, is_host in (("a host", True), ("a repeat", False)) if is_host in several)
    notes = [
        "The black line is the 95% interval." if any(bar.interval for bar in bars) else "",
        f"Each dot is {unit}." if dots else "",
        "Red dots are outliers." if any(dot.is_outlier for dot in dots) else "",
        f"Of {total:,} sides, only the best and the worst are shown." if len(bars) < total else "",
    ]
    return " ".join(filter(None, notes))
