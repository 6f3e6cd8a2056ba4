"""A comparison as parts of a page: a chart for each ranking, and a table with a row for each host."""

import textwrap
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from markupsafe import Markup

from rockslab.comparison.facts import show_fact
from rockslab.comparison.model import Comparison, Group, Ranking
from rockslab.phrases import show_bytes
from rockslab.report import comparison_tables, svg
from rockslab.report.cells import number
from rockslab.report.figures import Chart
from rockslab.report.remarks import comparison_remarks
from rockslab.templates import render_html

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_RANKINGS = 6
_MOST_LABELS = 3
_INK, _HOST, _OUTLIER = "#1c2430", "#0072b2", "#b3261e"
_GOLDEN = 0.618034


class HostRow(NamedTuple):
    name: str
    kind: str
    state: str
    figures: list[float | None]
    remarks: list[str]
    facts: dict[str, str]


def comparison_html(comparison: Comparison) -> str:
    return render_html(
        "report/comparison.html.j2", comparison=page_parts(comparison), remarks=comparison_remarks(comparison)
    )


def page_parts(comparison: Comparison) -> dict[str, Any]:
    drawn = comparison.rankings[:_MOST_RANKINGS]
    charts = [_chart(ranking) for ranking in drawn if len(comparison.hosts) > 1 or len(ranking.groups) > 1]
    outliers = comparison_tables.outliers_by_host(comparison)
    lines = {host: comparison_tables.outlier_lines(found) for host, found in outliers.items()}
    columns = _columns(comparison, drawn)
    shared, own = _facts(comparison)
    rows = [
        HostRow(
            name=name,
            kind=show_fact(host.facts.get(_kind_fact(comparison))),
            state="outlier" if name in outliers else "partial" if host.troubles else "warning" if host.warnings else "",
            figures=[values.get(name) for values in columns.values()],
            remarks=[*lines.get(name, []), *host.troubles, *list(host.warnings)[:10]],
            facts=own[name],
        )
        for name, host in comparison.hosts.items()
    ]
    return {
        "heading": comparison_tables.heading(comparison),
        "runs": comparison.runs,
        "notes": comparison.notes,
        "rankings": comparison_tables.ranking_tables(comparison) + comparison_tables.options_tables(comparison),
        "spread": comparison_tables.spread_table(comparison),
        "charts": [(chart, Markup(svg.draw(chart))) for chart in charts],
        "not_drawn": len(comparison.rankings) - len(drawn),
        "outliers": lines,
        "kind": _kind_fact(comparison),
        "columns": list(columns),
        "hosts": rows,
        "shared_facts": shared,
        "number": number,
    }


def _kind_fact(comparison: Comparison) -> str:
    return next((fact for fact in comparison.by if fact not in ("host", "run", "build", "work")), "cpu_model")


def _columns(comparison: Comparison, rankings: list[Ranking]) -> dict[str, dict[str, float | None]]:
    """A host that is in several groups, as with two builds, has a figure in each."""
    columns: dict[str, dict[str, float | None]] = {}
    for ranking in rankings:
        hosts = [name for group in ranking.groups for name in group.hosts]
        for group in ranking.groups:
            words = ([ranking.title] if len(rankings) > 1 else []) + (
                [group.name] if len(hosts) > len(set(hosts)) else []
            )
            title = " · ".join([*words, ranking.metric])
            for suffix, field in (("", "median"), (" per core", "per_core"), (" per price", "per_price")):
                if not suffix or len(comparison.rankings) == 1:
                    values = {name: getattr(figures, field) for name, figures in group.hosts.items()}
                    columns.setdefault(title + suffix, {}).update(values)
    return {title: values for title, values in columns.items() if set(values.values()) != {None}}


def _facts(comparison: Comparison) -> tuple[dict[str, str], dict[str, dict[str, str]]]:
    """Those that all hosts share, and the others of each host."""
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


def _chart(ranking: Ranking) -> Chart:
    groups = comparison_tables.shown_groups(ranking)
    crowded = max(len(group.hosts) for group in groups) > 20
    dots = "repeat" if all(len(group.hosts) == 1 for group in groups) else "host"
    note = f"A dot for each {dots}; the black mark is the median, with its 95% interval."
    note += " Red hosts are outliers." if ranking.outliers else ""
    note += f" {len(groups)} of {len(ranking.groups):,} groups: both ends." if len(groups) < len(ranking.groups) else ""
    height = 0.8 + len(groups) * (0.7 if crowded else 0.4 if len(groups) < 10 else 0.25)
    return Chart(ranking.title, partial(_draw, ranking, groups, dots == "repeat"), note, height)


def _draw(ranking: Ranking, groups: list[Group], repeats: bool, axes: "Axes") -> None:
    odd = [outlier.host for outlier in ranking.outliers]
    dots = [
        (name, value, row + (0.6 * ((0.5 + index * _GOLDEN) % 1) - 0.3) * min(1, len(group.hosts) / 10))
        for row, group in enumerate(groups)
        for index, (name, figures) in enumerate(group.hosts.items())
        for value in (figures.values if repeats else [figures.median])
    ]
    for is_odd, colour in ((False, _HOST), (True, _OUTLIER)):
        if chosen := [dot[1:] for dot in dots if (dot[0] in odd) == is_odd]:
            size, alpha = (6, 0.9) if is_odd else (3.5, 0.3) if len(dots) > 100 else (6, 0.5)
            xs, ys = zip(*chosen, strict=True)
            axes.plot(xs, ys, "o", color=colour, markersize=size, alpha=alpha, markeredgewidth=0, gid=f"dots{colour}")
    axes.set_xlim(0, max(dot[1] for dot in dots) * 1.08 or 1)
    for row, group in enumerate(groups):
        if group.interval:
            axes.plot(group.interval, (row, row), "|-", color=_INK, linewidth=1.5, markersize=7)
        axes.plot(group.median, row, "|", color=_INK, markersize=18, markeredgewidth=2)
    _name_outliers(axes, [dot for name in odd for dot in dots if dot[0] == name and not repeats])
    labels = ["\n".join(textwrap.wrap(group.name, 36, max_lines=2, placeholder="…")) for group in groups]
    axes.set_yticks(
        range(len(groups)), ["".join(c if c.isprintable() or c == "\n" else " " for c in text) for text in labels]
    )
    axes.set(ylim=(len(groups) - 0.5, -0.5), xlabel=comparison_tables.metric_title(ranking))
    axes.xaxis.set_major_formatter("{x:,.10g}")
    axes.grid(False, axis="y")


def _name_outliers(axes: "Axes", dots: list[tuple[str, float, float]]) -> None:
    """As many as there is room for; the list below the charts has all."""
    width, named = axes.get_xlim()[1], list[tuple[float, float]]()
    for name, x, y in dots:
        if len(named) < _MOST_LABELS and all(abs(x - a) > width / 6 or abs(y - b) > 0.3 for a, b in named):
            named.append((x, y))
            text, left = "".join(filter(str.isprintable, name))[:24], x > width / 5
            place = {"xytext": (-6 if left else 6, 0), "ha": "right" if left else "left", "va": "center"}
            axes.annotate(text, (x, y), textcoords="offset points", color=_OUTLIER, annotation_clip=False, **place)  # type: ignore[arg-type]
