"""Results as plain text, with the answer first."""

from rockslab.analysis.comparison.model import Comparison
from rockslab.phrases import listed
from rockslab.report import comparison_tables, limiters, overview
from rockslab.report.lead import lead_tables
from rockslab.report.overview import is_fleet, own_comparison
from rockslab.report.profiles import profiles_text
from rockslab.report.remarks import Remark, comparison_remarks, remarks
from rockslab.report.table import show_table, wrapped
from rockslab.report.views import sections
from rockslab.results.model import Results

_MOST_OUTLIERS = 20
_MOST_REMARKS = 40


def show_results(results: Results) -> str:
    measurements, run = results.measurements, results.run
    valid = sum(measurement.valid for measurement in measurements)
    builds = ", ".join(dict.fromkeys(measurement.build for measurement in measurements)) or "nothing measured"
    settings = run.request.settings
    work = f"size={settings.size}" + (f" variant={','.join(settings.variant)}" if settings.variant else "")
    skipped = f", {len(results.skipped)} skipped" if results.skipped else ""
    parts = [f"{run.id}: {results.state}, {valid} of {len(measurements)} valid{skipped} · {work} · {builds}"]
    comparison = own_comparison(results)
    first_lines = overview.of_run(results, comparison)
    if comparison and comparison.purchases:
        said = [_outliers(comparison), profiles_text(results), _said(remarks(results, comparison))]
        ending = [_first_lines(first_lines), *map(show_table, lead_tables(comparison))]
        return "\n\n".join(filter(None, [*parts, *said, *ending]))
    views = () if is_fleet(results) else sections(results)
    figures = [show_table(table) for section in views for table in section.tables() if table.in_terminal]
    if comparison:
        tables = lead_tables(comparison) or comparison_tables.ranking_tables(comparison)
        tables += comparison_tables.options_tables(comparison)
        findings = [*map(show_table, tables), _outliers(comparison)]
        figures = [*findings, *figures] if comparison.answer else [*figures, *findings]
    causes = limiters.show_limiters(limiters.explained(results, comparison), said=first_lines.sentences)
    parts += [_first_lines(first_lines), *figures, causes]
    return "\n\n".join(filter(None, [*parts, profiles_text(results), _said(remarks(results, comparison))]))


def show_comparison(comparison: Comparison) -> str:
    title = wrapped(f"{comparison_tables.heading(comparison)}: {listed(comparison.runs)}")
    parts = [title, _first_lines(overview.of_comparison(comparison))]
    parts += [
        *map(show_table, [*lead_tables(comparison), *comparison_tables.tables(comparison)]),
        _outliers(comparison),
    ]
    return "\n\n".join(filter(None, [*parts, _said(comparison_remarks(comparison))]))


def _first_lines(opening: overview.Opening) -> str:
    return "\n".join(map(wrapped, [*opening.sentences, *opening.failures, *opening.caveats]))


def _outliers(comparison: Comparison) -> str:
    outliers, lines = comparison_tables.outliers_by_host(comparison), []
    for host, of_host in list(outliers.items())[:_MOST_OUTLIERS]:
        gap, *causes = comparison_tables.outlier_lines(of_host)
        lines += [wrapped(f"Outlier: {host} is {gap}", "    "), *(wrapped(f"  - {cause}", "    ") for cause in causes)]
    if len(outliers) > _MOST_OUTLIERS:
        lines.append(f"The report names {len(outliers) - _MOST_OUTLIERS} more outliers.")
    return "\n".join(lines)


def _said(gathered: list[Remark]) -> str:
    lines = []
    for remark in gathered[:_MOST_REMARKS]:
        subject = f" ({remark.subject})" if remark.subject else ""
        lines.append(wrapped(f"{remark.kind.capitalize()}{subject}: {remark.text}"))
    more = len(gathered) - _MOST_REMARKS
    return "\n".join(lines + ([f"The report has {more} more remarks."] if more > 0 else []))
