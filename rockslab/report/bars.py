"""Horizontal bars with intervals, for sides, rankings and headline figures."""

from collections.abc import Sequence

from rockslab.analysis.comparison.model import (
    RELATIVE,
    Answer,
    Comparison,
    Contrast,
    Group,
    Ranking,
    Side,
    Standing,
    VerdictKind,
)
from rockslab.engines.metrics import metric_named
from rockslab.metrics import OPS_PER_SEC, RATES, WARM_OPS_PER_SEC
from rockslab.report.charts import Bar, BarChart, Dot
from rockslab.report.comparison_tables import MOST_GROUPS, shown_groups
from rockslab.report.overview import Headline, figure_in_words, limiter_phrase
from rockslab.report.table import change
from rockslab.results.repeats import grouped

_GOLDEN_RATIO = 0.618034


def lead_charts(headlines: Sequence[Headline], comparison: Comparison | None, is_pooled: bool) -> list[BarChart]:
    """What stands directly under the answer. `is_pooled` says that the headlines come from the rankings."""
    if comparison and comparison.answer:
        return [_of_answer(comparison.answer, comparison)]
    if comparison and is_pooled:
        by_metric = grouped(comparison.rankings[:MOST_GROUPS], lambda ranking: ranking.metric)
        return [_of_single_groups(rankings) for rankings in by_metric.values()]
    by_kind = grouped(headlines, lambda headline: metric_named(headline.metric) in RATES or headline.metric)
    alike = max(by_kind.values(), key=len, default=[])
    published = [headline.published for headline in alike if headline.published]
    if len(alike) < 2 and not published:
        return []
    bars = [_of_headline(headline) for headline in alike]
    note = f"The first {MOST_GROUPS} of {len(bars):,} results." if len(bars) > MOST_GROUPS else ""
    if not all(beside.is_comparable for beside in published):
        note = f"The published work was different. {note}".strip()
    if any(bar.published for bar in bars):
        note = f"A ring is the published figure. {note}".strip()
    metrics = {headline.metric for headline in alike}
    if len(metrics) == 1:
        return [BarChart(_title(alike[0].metric), bars[:MOST_GROUPS], note)]
    note = f"Writes count their drain, and a warm-up is left out. {note}".strip()
    return [BarChart(_title(OPS_PER_SEC.name), bars[:MOST_GROUPS], note)]


def of_ranking(ranking: Ranking) -> BarChart:
    groups = shown_groups(ranking)
    bars = [_of_group(group.name, group, ranking) for group in groups]
    return BarChart(f"{ranking.title}: {_title(ranking.metric)}", bars, _note(bars, groups, len(ranking.groups)))


def _title(name: str) -> str:
    metric = metric_named(name)
    return (metric.words or metric.heading) + (
        f", {metric.direction.better} is better" if metric.direction.better else ""
    )


def _verdict(judged: Contrast | Standing) -> str:
    if judged.kind is VerdictKind.BASELINE or judged.ratio is None:
        return judged.verdict
    return f"{change(judged.ratio)} · {judged.verdict}"


def _of_headline(headline: Headline) -> Bar:
    """A published figure is drawn only on a bar of its own kind. The rate with the drain is of another kind."""
    figure = metric_named(headline.metric).show_alone(headline.value)
    bar = Bar(headline.name, headline.value, figure, "", headline.limited_by)
    if not (beside := headline.published):
        return bar
    metric = metric_named(beside.metric)
    theirs = metric.show_alone(beside.theirs)
    verdict = f"{beside.ratio:.2f}× the published {theirs}" if beside.is_comparable else f"published: {theirs}"
    if headline.metric == beside.metric or (headline.metric, metric) == (WARM_OPS_PER_SEC.name, OPS_PER_SEC):
        return bar._replace(verdict=verdict, published=beside.theirs)
    return bar._replace(verdict=f"{figure_in_words(beside.metric, beside.ours)} as published; {verdict}")


def _of_answer(answer: Answer, comparison: Comparison) -> BarChart:
    last = len(answer.sides) - 1
    sides = [
        side
        for place, side in enumerate(answer.sides)
        if min(place, last - place) < MOST_GROUPS / 2 or side.name == answer.baseline
    ]
    if answer.unit == RELATIVE:
        title = f"Relative to {answer.baseline}" + (f", {answer.better} is better" if answer.better else "")
        bars = [_of_side(side, answer, _factor(side.estimate), side.standing.verdict) for side in sides]
        return BarChart(title, bars, _note(bars, [], len(answer.sides)))
    ranking = next(ranking for ranking in comparison.rankings if ranking.title in answer.weights)
    groups = {group.name: group for group in ranking.groups}
    bars = []
    for side in sides:
        bar = _of_side(side, answer, metric_named(answer.unit).show_alone(side.estimate), _verdict(side.standing))
        bars.append(bar._replace(dots=_dots(groups[side.name], ranking)))
    return BarChart(_title(answer.unit), bars, _note(bars, ranking.groups, len(answer.sides)))


def _factor(ratio: float) -> str:
    return f"{ratio:,.{2 if ratio >= 0.1 else 4}f}×"


def _of_side(side: Side, answer: Answer, figure: str, verdict: str) -> Bar:
    is_behind = bool(answer.winner) and side.name != answer.winner
    limiter = limiter_phrase(side.limited_by)
    return Bar(side.name, side.estimate, figure, verdict, limiter, side.interval, is_muted=is_behind)


def _of_single_groups(rankings: Sequence[Ranking]) -> BarChart:
    bars = [_of_group(ranking.title, ranking.groups[0], ranking) for ranking in rankings]
    groups = [ranking.groups[0] for ranking in rankings]
    return BarChart(_title(rankings[0].metric), bars, _note(bars, groups, len(bars)))


def _of_group(name: str, group: Group, ranking: Ranking) -> Bar:
    value, verdict = group.estimate, "baseline" if len(ranking.groups) > 1 else ""
    if group.contrast:
        verdict = _verdict(group.contrast)
    limiter = limiter_phrase(group.limited_by)
    return Bar(
        name,
        value,
        metric_named(ranking.metric).show_alone(value),
        verdict,
        limiter,
        group.interval,
        _dots(group, ranking),
    )


def _dots(group: Group, ranking: Ranking) -> list[Dot]:
    odd = {outlier.host for outlier in ranking.outliers}
    points = [
        (host, value)
        for host, figures in group.hosts.items()
        for value in (figures.values if len(group.hosts) == 1 else [figures.estimate])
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
        "The thin line is the 95% interval." if any(bar.interval for bar in bars) else "",
        f"Each dot is {unit}." if dots else "",
        "Red dots are outliers." if any(dot.is_outlier for dot in dots) else "",
        f"Of {total:,} sides, only the best and the worst are shown." if len(bars) < total else "",
    ]
    return " ".join(filter(None, notes))
