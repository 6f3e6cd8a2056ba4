"""A comparison as tables, which the terminal, Markdown and the page all show."""

from collections.abc import Iterator, Sequence

from rockslab.analysis.comparison.facts import SETTING, show_fact
from rockslab.analysis.comparison.model import Basis, Comparison, Group, Outlier, Ranking, Standing, VerdictKind
from rockslab.analysis.comparison.sentences import thread_counts
from rockslab.analysis.comparison.statistics import ALPHA
from rockslab.engines.metrics import metric_named
from rockslab.phrases import clipped, counted, listed
from rockslab.report.figures import STAR_NOTE, published_label
from rockslab.report.table import ABSENT, Row, Table, change, change_span, number, span
from rockslab.results.repeats import grouped

MOST_GROUPS = 20
_MOST_OPTION_COLUMNS = 8
_MOST_REASONS = 6
_MOST_COSTS = 3
_BASES = {
    Basis.HOSTS: "Each host counts once, with the geometric mean of its repeats.",
    Basis.PAIRED_HOSTS: "Each host is compared with itself.",
}
_FOR_THE_PRICE = {VerdictKind.ABOVE: "more", VerdictKind.BELOW: "less"}
_SPREAD_NOTES = {
    "within a host": '"Within a host" is the standard deviation of its repeats.',
    "between hosts": '"Between hosts" is a standard deviation. With one repeat, it includes the noise between runs.',
    "per core": '"Per core" divides by the cores that the step could use.',
}


def heading(comparison: Comparison) -> str:
    by = f", by {' and '.join(_by(comparison))}" if comparison.by else ""
    return f"{counted(len(comparison.hosts), 'host')} in {counted(len(comparison.runs), 'run')}{by}"


def _by(comparison: Comparison) -> list[str]:
    return [fact.removeprefix(SETTING) for fact in comparison.by]


def _metric_title(ranking: Ranking) -> str:
    return ranking.metric + (f", {ranking.better} is better" if ranking.better else "")


def shown_groups(ranking: Ranking, most: int = MOST_GROUPS) -> list[Group]:
    """Of very many groups, only the best, the worst and the baseline are shown."""
    groups = ranking.groups
    return [
        group
        for place, group in enumerate(groups)
        if min(place, len(groups) - 1 - place) < most / 2 or not group.contrast
    ]


def tables(comparison: Comparison) -> list[Table]:
    return [*ranking_tables(comparison), *options_tables(comparison), *filter(None, [spread_table(comparison)])]


def ranking_tables(comparison: Comparison) -> list[Table]:
    by_metric = grouped(comparison.rankings, _metric_title)
    of_metrics = [_ranking_table(title, rankings, comparison) for title, rankings in by_metric.items()]
    overall, reasons = _overall_table(comparison), _reasons_table(comparison)
    is_overall = comparison.answer and len(comparison.answer.weights) > 1
    return list(filter(None, [overall, *of_metrics, reasons] if is_overall else [*of_metrics, overall, reasons]))


def verdict_table(comparison: Comparison, most_rows: int) -> Table | None:
    """The one table of a short summary: each ranking if there is room, and otherwise their mean."""
    if not comparison.rankings:
        return None
    rankings = comparison.rankings
    is_crowded = sum(len(ranking.groups) for ranking in rankings) > most_rows
    if is_crowded and (overall := _overall_table(comparison)):
        return overall
    most_groups = max(2, most_rows // len(rankings) - 2) if is_crowded else most_rows
    metrics = list(dict.fromkeys(map(_metric_title, rankings)))
    rows = []
    for ranking in rankings:
        show = metric_named(ranking.metric).show_alone
        title = " · ".join([ranking.title] * (len(rankings) > 1) + [ranking.metric] * (len(metrics) > 1))
        for place, group in enumerate(shown_groups(ranking, most_groups)):
            names = ["" if place else title, group.name if comparison.by else ""]
            rows.append(Row([*names, show(group.estimate), *_verdict_cells(group, ranking)]))
        if ranking.published is not None:
            rows.append(
                Row([published_label(ranking.comparable), "", show(ranking.published), "", "", ""], "published")
            )
    title = listed(metrics, 2, "; ") + (f": {rankings[0].title}" if len(rankings) == 1 else "")
    columns = ["scenario", " · ".join(_by(comparison)), "mean", "change", "verdict", "95% interval"]
    is_cut = any(ranking.groups[most_groups:] for ranking in rankings)
    is_starred = any(ranking.published is not None and not ranking.comparable for ranking in rankings)
    notes = ["Only the best and the worst are shown." if is_cut else "", STAR_NOTE if is_starred else ""]
    return Table(title, columns, rows, text_columns=2).with_notes(*notes).without_empty_columns()


def _verdict_cells(group: Group, ranking: Ranking) -> list[str]:
    """The interval is that of the change. Where nothing is compared, it is that of the mean."""
    if contrast := group.contrast:
        return [change(contrast.ratio), contrast.verdict, change_span(contrast.interval, contrast.ratio)]
    if len(ranking.groups) > 1:
        return ["", "baseline", ""]
    return ["", "", span(group.interval, metric_named(ranking.metric).show_alone)]


def _reasons_table(comparison: Comparison) -> Table | None:
    """For the rankings that have a sure difference: each side's limiter, and its costs against the baseline's."""
    rows: list[Row] = []
    for ranking, *_ in grouped(comparison.rankings, lambda ranking: ranking.title).values():
        groups = shown_groups(ranking, _MOST_REASONS)
        if not any(group.why for group in groups):
            continue
        telling = [group for group in groups if group.why or group.limited_by]
        for place, group in enumerate(telling):
            first, *more = group.why[:_MOST_COSTS] or [""]
            names = _names(comparison, ranking, group, not place)
            rows.append(Row([*names, group.limited_by, first], "" if place else "first"))
            rows += [Row(["", "", "", text]) for text in more]
    columns = ["scenario", " · ".join(_by(comparison)), "limited by", "against the baseline"]
    return Table("Why they differ", columns, rows, text_columns=4).without_empty_columns() if rows else None


def _overall_table(comparison: Comparison) -> Table | None:
    """The answer in figures, where no single ranking has them: over several rankings, or for the price."""
    answer = comparison.answer
    if not answer or not (len(answer.weights) > 1 or any(side.per_price for side in answer.sides)):
        return None
    is_overall = len(answer.weights) > 1

    def cells(standing: Standing | None) -> list[str]:
        if not standing or standing.kind is VerdictKind.BASELINE:
            return ["", "", "", "baseline" if standing else ""]
        score = f"{standing.wins}:{standing.losses}" if is_overall and standing.interval else ""
        return [change(standing.ratio), change_span(standing.interval, standing.ratio), score, standing.verdict]

    last = len(answer.sides) - 1
    sides = [side for place, side in enumerate(answer.sides) if min(place, last - place) < MOST_GROUPS / 2]
    rows = [Row(["result", side.name, *cells(side.standing)]) for side in sides if is_overall]
    for side in sides:
        if side.per_price:
            verdict = _FOR_THE_PRICE.get(side.per_price.kind, side.per_price.verdict)
            figure = "per price" if is_overall else ""
            rows.append(Row([figure, side.name, *cells(side.per_price._replace(verdict=verdict))]))
    note = ""
    if len({round(share, 9) for share in answer.weights.values()}) > 1:
        note = f"Weights: {listed((f'{title} {share:.0%}' for title, share in answer.weights.items()), 12)}."
    title = f"Geometric mean of {len(answer.weights)} benchmarks" if is_overall else "For each unit of price"
    columns = ["figure", " · ".join(_by(comparison)), "change", "95% interval", "wins:losses", "verdict"]
    return Table(title, columns, rows, note, text_columns=2).without_empty_columns()


def _names(comparison: Comparison, ranking: Ranking, group: Group, first: bool) -> list[str]:
    return [ranking.title if first else "", group.name if comparison.by else ""]


def _ranking_rows(ranking: Ranking, comparison: Comparison, with_hosts: bool) -> Iterator[Row]:
    show = metric_named(ranking.metric).show_alone
    for place, group in enumerate(shown_groups(ranking)):
        contrast, verdict = group.contrast, "baseline" if len(ranking.groups) > 1 else ""
        if contrast:
            remark = group.to_settle if contrast.interval else contrast.basis
            verdict = f"{contrast.verdict} ({remark})" if remark else contrast.verdict
        figures = [f"{len(group.hosts):,}" if with_hosts else "", f"{group.samples:,}"]
        figures += [thread_counts(group.threads), show(group.estimate), span(group.interval, show)]
        figures += [change(contrast.ratio), change_span(contrast.interval, contrast.ratio)] if contrast else ["", ""]
        yield Row([*_names(comparison, ranking, group, not place), *figures, verdict], "" if place else "first")
    if ranking.published is not None:
        label = published_label(ranking.comparable)
        yield Row([label, "", "", "", "", show(ranking.published), "", "", "", ""], "published")


def _ranking_table(title: str, rankings: Sequence[Ranking], comparison: Comparison) -> Table:
    groups = [group for ranking in rankings for group in ranking.groups]
    with_hosts = any(len(group.hosts) > 1 for group in groups)
    rows = [row for ranking in rankings for row in _ranking_rows(ranking, comparison, with_hosts)]
    columns = ["scenario", " · ".join(_by(comparison)), "hosts", "samples", "threads", "mean", "95% interval"]
    columns += ["change", "95% interval", "verdict"]
    table = Table(f"Geometric means of {title}", columns, rows, text_columns=2)
    return table.with_notes(*_ranking_notes(rankings, comparison)).without_empty_columns()


def _ranking_notes(rankings: Sequence[Ranking], comparison: Comparison) -> list[str]:
    groups = [group for ranking in rankings for group in ranking.groups]
    bases = {group.contrast.basis for group in groups if group.contrast}
    if any(group.unit == "host" for group in groups):
        bases.add(Basis.HOSTS)
    notes = [text for basis, text in _BASES.items() if basis in bases]
    if comparison.comparisons > 1:
        notes.append(
            f"The changes' intervals and the verdicts are corrected for {comparison.comparisons:,} comparisons."
        )
    if comparison.alpha < ALPHA:
        notes.append("The intervals are wider, to allow for a run that stops as soon as it is precise enough.")
    if any(len(ranking.groups) > MOST_GROUPS for ranking in rankings):
        notes.append(f"Only the {MOST_GROUPS // 2} groups at each end are shown; CSV and JSON have all.")
    if any(ranking.published is not None and not ranking.comparable for ranking in rankings):
        notes.append(STAR_NOTE)
    return notes


def options_tables(comparison: Comparison) -> list[Table]:
    """One row for a difference, however many rankings have it."""
    rankings = [ranking for ranking in comparison.rankings if ranking.options]
    groups = list(dict.fromkeys(name for ranking in rankings for name in next(iter(ranking.options.values()))))
    if not groups or len(groups) > _MOST_OPTION_COLUMNS:
        return []
    changed: dict[tuple[str, ...], list[str]] = {}
    lacking: dict[str, dict[str, None]] = {}
    for ranking in rankings:
        for option, values in ranking.options.items():
            if len(set(values.values()) - {None}) > 1:
                cells = [_option_cell(values.get(name)) for name in groups]
                changed.setdefault((option, *cells), []).append(ranking.title)
            else:
                lacking.setdefault(listed(name for name in values if values[name] is not None), {})[option] = None
    rows = [
        Row([*cells, "" if len(titles) == len(rankings) else listed(titles, 2)]) for cells, titles in changed.items()
    ]
    note = "From RocksDB's OPTIONS files; a name with -- is a default of db_bench."
    note += "".join(f" Only in {name}: {listed(options, 6)}." for name, options in lacking.items())
    columns = ["option", *groups, "only for"]
    table = Table(
        "Options in force that differ", columns, rows or [Row(["none", *[""] * len(groups), ""])], note, len(columns)
    )
    return [table.without_empty_columns()]


def _option_cell(value: str | None) -> str:
    return ABSENT if value is None else clipped(value) or '""'


def spread_table(comparison: Comparison) -> Table | None:
    if len(comparison.hosts) < 2:
        return None
    several_metrics = len({ranking.metric for ranking in comparison.rankings}) > 1
    rows = []
    for ranking in comparison.rankings:
        for place, group in enumerate(shown_groups(ranking)):
            metric = ranking.metric if several_metrics else ""
            shares = [
                ABSENT if share is None else f"{share:.1%}" for share in (group.within_hosts, group.between_hosts)
            ]
            cells = [*_names(comparison, ranking, group, not place), metric, *shares]
            cells += [number(group.per_core), number(group.per_price)]
            rows.append(Row(cells, "" if place else "first"))
    if all(cell == ABSENT for row in rows for cell in row.cells[3:]):
        return None
    columns = [
        "scenario",
        " · ".join(_by(comparison)),
        "metric",
        "within a host",
        "between hosts",
        "per core",
        "per price",
    ]
    table = Table("Variation and value", columns, rows, text_columns=3).without_empty_columns()
    return table.with_notes(*(note for column, note in _SPREAD_NOTES.items() if column in table.columns))


def outliers_by_host(comparison: Comparison) -> dict[str, list[tuple[Ranking, Outlier]]]:
    """The worst host comes first."""

    def merit(pair: tuple[Ranking, Outlier]) -> float:
        ranking, outlier = pair
        return 1 / max(outlier.ratio, 1e-9) if ranking.better == "lower" else outlier.ratio

    everyone = ((ranking, outlier) for ranking in comparison.rankings for outlier in ranking.outliers)
    return grouped(sorted(everyone, key=merit), lambda pair: pair[1].host)


def outlier_lines(of_host: Sequence[tuple[Ranking, Outlier]]) -> list[str]:
    """How far one host is from its peers, then each thing that may explain it."""
    gaps: dict[str, list[str]] = {}
    for ranking, outlier in of_host:
        metric = "" if ranking.metric == "ops_per_sec" else f"{ranking.metric} "
        gaps.setdefault(outlier.verdict, []).append(f"{ranking.title} ({metric}{change(outlier.ratio)})")
    peers = counted(of_host[0][1].peers, "peer")
    gap = "; ".join(f"{verdict} than its {peers} in {listed(places, 3)}" for verdict, places in gaps.items())
    facts = {
        odd.fact: f"{odd.fact} is {odd.value} (peers: {odd.peers})"
        for _, outlier in of_host
        for odd in outlier.differences
    }
    causes = [*facts.values(), *next((outlier.warnings for _, outlier in of_host if outlier.warnings), [])]
    return [gap, *(causes or ["No recorded fact sets it apart."])]


def facts_table(comparison: Comparison) -> Table:
    values: dict[str, list[str]] = {}
    for host in comparison.hosts.values():
        for name, value in host.facts.items():
            values.setdefault(name, []).append(show_fact(value))
    rows = [
        Row([name, listed(of_hosts, 3, " | "), str(len(set(of_hosts)))]) for name, of_hosts in sorted(values.items())
    ]
    return Table("", ["fact", "values", "distinct"], rows, "Also: host, run, build and work.", text_columns=2)
