"""A comparison as parts of a page: its answer, a chart for each ranking, and a table with a row for each host."""

from typing import Any, NamedTuple

from rockslab.analysis.comparison.facts import show_fact
from rockslab.analysis.comparison.model import Comparison, Ranking
from rockslab.engines.metrics import metric_named
from rockslab.findings import texts
from rockslab.phrases import show_bytes
from rockslab.report import bars, comparison_tables, overview
from rockslab.report.charts import Chart
from rockslab.report.lead import lead_parts
from rockslab.report.remarks import comparison_remarks
from rockslab.report.table import number
from rockslab.templates import render_html

_MOST_COLUMNS = 6
_MOST_CHARTS = 24
_MOST_DOTS = 6000


class HostRow(NamedTuple):
    name: str
    kind: str
    state: str
    figures: list[float | None]
    remarks: list[str]
    facts: dict[str, str]


def comparison_html(comparison: Comparison) -> str:
    lead = lead_parts([], comparison, is_pooled=True)
    return render_html(
        "report/comparison.html.j2",
        comparison=page_parts(comparison),
        opening=overview.of_comparison(comparison),
        lead=lead,
        scripts=["report/chart.js"] if any(isinstance(part, Chart) for part in lead) else [],
        remarks=comparison_remarks(comparison),
    )


def page_parts(comparison: Comparison) -> dict[str, Any]:
    # The chart under the answer already shows a single ranking, and rankings that have a single group.
    several = comparison.rankings if comparison.answer and len(comparison.rankings) > 1 else []
    drawn = several[: min(_MOST_CHARTS, max(1, _MOST_DOTS // max(1, len(comparison.hosts))))]
    outliers = comparison_tables.outliers_by_host(comparison)
    lines = {host: comparison_tables.outlier_lines(of_host) for host, of_host in outliers.items()}
    columns = _columns(comparison, comparison.rankings[:_MOST_COLUMNS])
    shared, distinctive = _facts(comparison)
    rows = [
        HostRow(
            name=name,
            kind=show_fact(host.facts.get(_kind_fact(comparison))),
            state="outlier" if name in outliers else "partial" if host.troubles else "warning" if host.warnings else "",
            figures=[values.get(name) for values in columns.values()],
            remarks=[*lines.get(name, []), *texts(host.troubles), *texts(host.warnings)[:10]],
            facts=distinctive[name],
        )
        for name, host in comparison.hosts.items()
    ]
    return {
        "heading": comparison_tables.heading(comparison),
        "runs": comparison.runs,
        "rankings": comparison_tables.ranking_tables(comparison),
        "details": [*comparison_tables.options_tables(comparison), comparison_tables.spread_table(comparison)],
        "charts": list(map(bars.of_ranking, drawn)),
        "not_drawn": len(several) - len(drawn),
        "outliers": lines,
        "kind": _kind_fact(comparison),
        "columns": list(columns),
        "hosts": sorted(rows, key=lambda row: row.state not in ("outlier", "partial")),
        "shared_facts": shared,
        "number": number,
    }


def _kind_fact(comparison: Comparison) -> str:
    return next((fact for fact in comparison.by if fact not in ("host", "run", "build", "work")), "cpu_model")


def _columns(comparison: Comparison, rankings: list[Ranking]) -> dict[str, dict[str, float | None]]:
    """By heading and then by host. A host that is in several groups, as with two builds, has a figure in each."""
    fields = {"": "estimate"}
    if len(comparison.rankings) == 1:
        fields |= {" per core": "per_core", " per price": "per_price"}
    columns: dict[str, dict[str, float | None]] = {}
    for ranking in rankings:
        hosts = [name for group in ranking.groups for name in group.hosts]
        is_on_several_sides = len(hosts) > len(set(hosts))
        for group in ranking.groups:
            words = [ranking.title] if len(rankings) > 1 else []
            if is_on_several_sides:
                words.append(group.name)
            heading = " · ".join([*words, metric_named(ranking.metric).caption])
            for suffix, field in fields.items():
                values = {name: getattr(figures, field) for name, figures in group.hosts.items()}
                columns.setdefault(heading + suffix, {}).update(values)
    return {heading: values for heading, values in columns.items() if set(values.values()) != {None}}


def _facts(comparison: Comparison) -> tuple[dict[str, str], dict[str, dict[str, str]]]:
    """The facts that all hosts share, and the other facts of each host."""
    tables = {
        name: {
            fact: show_bytes(value) if fact.endswith("_bytes") and isinstance(value, int) else show_fact(value)
            for fact, value in host.facts.items()
        }
        for name, host in comparison.hosts.items()
    }
    known = [table for table in tables.values() if table] or [{}]
    shared = {fact: value for fact, value in known[0].items() if all(table.get(fact) == value for table in known)}
    return shared, {name: {fact: table[fact] for fact in table if fact not in shared} for name, table in tables.items()}
