"""A comparison as tables, which the terminal, Markdown and the page all show."""

from collections.abc import Iterator, Sequence
from math import floor, log10

from rockslab.comparison.facts import show_fact
from rockslab.comparison.model import Comparison, Group, Outlier, Ranking
from rockslab.comparison.samples import listed
from rockslab.comparison.statistics import Interval
from rockslab.report.table import ABSENT, Row, Table

MOST_GROUPS = 20
_MOST_OPTION_COLUMNS = 8
_BASES = {
    "hosts": "Each host counts once, with its median.",
    "paired hosts": "Each host is compared with itself.",
    "repeats": "A verdict from repeats holds for these hosts on these days, not for their kind.",
}


def number(value: float | None) -> str:
    """At least four significant digits."""
    if value is None:
        return ABSENT
    return f"{value:,.{min(9, max(0, 3 - floor(log10(abs(value))))) if value else 0}f}"


def change(ratio: float | None) -> str:
    if ratio is None:
        return ABSENT
    return f"{ratio:,.2f}×" if ratio >= 2 else f"{ratio - 1:+.1%}".replace("-", "−")


def span(interval: Interval | None, of_ratio: bool = False) -> str:
    if not interval:
        return ABSENT
    if interval[1] > 1000 * interval[0] > 0:
        return "very wide"
    if not of_ratio and interval[0] >= 1e6:
        return " to ".join(f"{number(end / 1e6)}M" for end in interval)
    return " to ".join(map(change if of_ratio else number, interval))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def heading(comparison: Comparison) -> str:
    by = f", by {' and '.join(comparison.by)}" if comparison.by else ""
    return f"{counted(len(comparison.hosts), 'host')} in {counted(len(comparison.runs), 'run')}{by}"


def metric_title(ranking: Ranking) -> str:
    return ranking.metric + (f", {ranking.better} is better" if ranking.better else "")


def shown_groups(ranking: Ranking, most: int = MOST_GROUPS) -> list[Group]:
    """Of very many: the best, the worst and the baseline."""
    groups = ranking.groups
    return [
        one for place, one in enumerate(groups) if min(place, len(groups) - 1 - place) < most / 2 or not one.contrast
    ]


def tables(comparison: Comparison) -> list[Table]:
    return [*ranking_tables(comparison), *options_tables(comparison), *filter(None, [spread_table(comparison)])]


def ranking_tables(comparison: Comparison) -> list[Table]:
    by_metric: dict[str, list[Ranking]] = {}
    for ranking in comparison.rankings:
        by_metric.setdefault(metric_title(ranking), []).append(ranking)
    return [_ranking_table(title, rankings, comparison) for title, rankings in by_metric.items()]


def _without_empty_columns(table: Table) -> Table:
    kept = [at for at in range(len(table.columns)) if any(row.cells[at] not in (ABSENT, "") for row in table.rows)]
    return table._replace(
        columns=[table.columns[at] for at in kept],
        rows=[Row([row.cells[at] for at in kept], row.style) for row in table.rows],
        text_columns=sum(at < table.text_columns for at in kept),
    )


def _names(comparison: Comparison, ranking: Ranking, group: Group, first: bool) -> list[str]:
    return [ranking.title if first else "", group.name if comparison.by else ""]


def _ranking_rows(ranking: Ranking, comparison: Comparison) -> Iterator[Row]:
    for place, group in enumerate(shown_groups(ranking)):
        contrast, verdict = group.contrast, "baseline" if len(ranking.groups) > 1 else ""
        if contrast:
            verdict = contrast.verdict + ("" if contrast.interval else f" ({contrast.basis})")
        figures = [f"{len(group.hosts):,}" if len(comparison.hosts) > 1 else "", f"{group.samples:,}"]
        figures += [number(group.median), span(group.interval)]
        figures += [change(contrast.ratio), span(contrast.interval, of_ratio=True)] if contrast else ["", ""]
        yield Row([*_names(comparison, ranking, group, not place), *figures, verdict], "" if place else "first")
    if ranking.published is not None:
        label = "published" if ranking.comparable else "published *"
        yield Row([label, "", "", "", number(ranking.published), "", "", "", ""], "published")


def _ranking_table(title: str, rankings: Sequence[Ranking], comparison: Comparison) -> Table:
    rows = [row for ranking in rankings for row in _ranking_rows(ranking, comparison)]
    groups = [group for ranking in rankings for group in ranking.groups]
    bases = {group.contrast.basis for group in groups if group.contrast} | {f"{group.unit}s" for group in groups}
    if not any(group.contrast and group.contrast.basis == "repeats" for group in groups):
        bases.discard("repeats")
    notes = [text for basis, text in _BASES.items() if basis in bases]
    if comparison.comparisons > 1:
        notes.append(
            f"The changes' intervals and the verdicts are corrected for {comparison.comparisons:,} comparisons."
        )
    if any(len(ranking.groups) > MOST_GROUPS for ranking in rankings):
        notes.append(f"Only the {MOST_GROUPS // 2} groups at each end are shown; CSV and JSON have all.")
    if any(row.cells[0] == "published *" for row in rows):
        notes.append("* Not comparable with ours.")
    columns = ["scenario", " · ".join(comparison.by), "hosts", "samples", "median", "95% interval"]
    columns += ["change", "95% interval", "verdict"]
    return _without_empty_columns(Table(f"Medians of {title}", columns, rows, " ".join(notes), text_columns=2))


def _clipped(value: str | None) -> str:
    return ABSENT if value is None else value[:59] + "…" if len(value) > 60 else value or '""'


def options_tables(comparison: Comparison) -> list[Table]:
    """One row for a difference, however many rankings have it."""
    rankings = [ranking for ranking in comparison.rankings if ranking.options]
    groups = list(dict.fromkeys(name for one in rankings for name in next(iter(one.options.values()))))
    if not groups or len(groups) > _MOST_OPTION_COLUMNS:
        return []
    changed: dict[tuple[str, ...], list[str]] = {}
    lacking: dict[str, dict[str, None]] = {}
    for ranking in rankings:
        for option, values in ranking.options.items():
            if len(set(values.values()) - {None}) > 1:
                cells = (_clipped(values.get(name)) for name in groups)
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
    return [_without_empty_columns(table)]


def spread_table(comparison: Comparison) -> Table | None:
    rows = []
    for ranking in comparison.rankings if len(comparison.hosts) > 1 else ():
        for place, group in enumerate(shown_groups(ranking)):
            metric = ranking.metric if len({one.metric for one in comparison.rankings}) > 1 else ""
            shares = [
                ABSENT if share is None else f"{share:.1%}" for share in (group.within_hosts, group.between_hosts)
            ]
            cells = [*_names(comparison, ranking, group, not place), metric, *shares]
            rows.append(Row([*cells, number(group.per_core), number(group.per_price)], "" if place else "first"))
    if all(cell == ABSENT for row in rows for cell in row.cells[3:]):
        return None
    columns = [
        "scenario",
        " · ".join(comparison.by),
        "metric",
        "within a host",
        "between hosts",
        "per core",
        "per price",
    ]
    note = "Variation is a standard deviation. Without repeats, that between hosts includes that within one."
    return _without_empty_columns(Table("Variation and value", columns, rows, note, text_columns=3))


def outliers_by_host(comparison: Comparison) -> dict[str, list[tuple[Ranking, Outlier]]]:
    """Those that are worse than their peers first, and the worst of them at the top."""

    def merit(found: tuple[Ranking, Outlier]) -> float:
        return 1 / max(found[1].ratio, 1e-9) if found[0].better == "lower" else found[1].ratio

    hosts: dict[str, list[tuple[Ranking, Outlier]]] = {}
    for found in sorted(((one, outlier) for one in comparison.rankings for outlier in one.outliers), key=merit):
        hosts.setdefault(found[1].host, []).append(found)
    return hosts


def outlier_lines(found: Sequence[tuple[Ranking, Outlier]]) -> list[str]:
    """How far one host is from its peers, then each thing that may explain it."""
    gaps: dict[str, list[str]] = {}
    for ranking, one in found:
        metric = "" if ranking.metric == "ops_per_sec" else f"{ranking.metric} "
        gaps.setdefault(one.verdict, []).append(f"{ranking.title} ({metric}{change(one.ratio)})")
    peers = counted(found[0][1].peers, "peer")
    gap = "; ".join(f"{verdict} than its {peers} in {listed(places, 3)}" for verdict, places in gaps.items())
    facts = {odd.fact: f"{odd.fact} is {odd.value} (peers: {odd.peers})" for _, one in found for odd in one.differences}
    causes = [*facts.values(), *next((one.warnings for _, one in found if one.warnings), [])]
    return [gap, *(causes or ["No recorded fact sets it apart."])]


def facts_table(comparison: Comparison) -> Table:
    values: dict[str, list[str]] = {}
    for host in comparison.hosts.values():
        for name, value in host.facts.items():
            values.setdefault(name, []).append(show_fact(value))
    rows = [Row([name, listed(found, 3, " | "), str(len(set(found)))]) for name, found in sorted(values.items())]
    return Table("", ["fact", "values", "distinct"], rows, "Also: host, run, build and work.", text_columns=2)
