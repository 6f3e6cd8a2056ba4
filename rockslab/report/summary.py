"""What a summary says, in the terminal and in Markdown: the answer, one table, and what needs attention.

The full summary has every table and every remark.
"""

from collections.abc import Sequence
from typing import NamedTuple

from rockslab.analysis.comparison.model import Comparison
from rockslab.analysis.profiles.recorded import recorded_in
from rockslab.command_lines import command_line
from rockslab.phrases import counted, joined, listed
from rockslab.report import comparison_tables, limiters, overview, profiles
from rockslab.report.lead import headline_table, lead_tables
from rockslab.report.overview import Opening, is_fleet, own_comparison
from rockslab.report.remarks import Remark, changes_in_brief, comparison_remarks, remarks
from rockslab.report.table import Table
from rockslab.report.views import main_table, sections
from rockslab.results.model import Results
from rockslab.results.repeats import grouped

_MOST_ROWS = 20
_MOST_SERIOUS = 5
_MOST_OF_A_KIND = 3
_MOST_OUTLIERS = 5
_MOST_DETAILS = 2
_FOR_INFORMATION = {"profile": 1, "decided": 2, "changed": 1, "not comparable": 1, "method": 0}
"""The kinds of remark that need no attention, and how many of each a short summary has."""
_MOST_IN_FULL = 60
"""Of remarks. A fleet can have thousands."""


class Summary(NamedTuple):
    heading: str
    answer: Sequence[str]
    tables: Sequence[Table]
    remarks: Sequence[Remark]
    ending: str = ""
    """It says what was left out."""


def of_run(results: Results, in_full: bool = False) -> Summary:
    comparison = own_comparison(results)
    opening, recorded = overview.of_run(results, comparison), recorded_in(results)
    heading = _heading(results)
    said = [*_outliers(comparison), *remarks(results, comparison), *profiles.warnings(recorded)]
    if in_full:
        said += limiters.remarks(limiters.explained(results, comparison), said=opening.sentences)
        return _full(heading, opening, [*_all_tables(results, comparison), *profiles.tables(recorded)], said)
    if sum(remark.kind == "changed" for remark in said) > 1:
        said.insert(0, changes_in_brief(results))
    said += [*profiles.in_brief(recorded), *_decisions(results)]
    command = command_line(["rockslab", "show", results.run.id, "--all"]) or "--all"
    return _brief(heading, opening, _one_table(results, comparison, opening), said, f"`{command}`")


def of_comparison(comparison: Comparison, in_full: bool = False) -> Summary:
    heading = f"{comparison_tables.heading(comparison)}: {listed(comparison.runs)}"
    opening = overview.of_comparison(comparison)
    said = [*_outliers(comparison), *comparison_remarks(comparison)]
    if in_full:
        return _full(heading, opening, [*lead_tables(comparison), *comparison_tables.tables(comparison)], said)
    return _brief(heading, opening, _table_of(comparison), said, "With `--all`, `rockslab compare`")


def _heading(results: Results) -> str:
    measurements, settings = results.measurements, results.run.request.settings
    valid = sum(measurement.valid for measurement in measurements)
    state = f"{results.state}, {valid} of {len(measurements)} valid"
    if results.skipped:
        state += f", {len(results.skipped)} skipped"
    work = f"size={settings.size}" + (f" variant={','.join(settings.variant)}" if settings.variant else "")
    builds = listed(measurement.build for measurement in measurements) or "nothing measured"
    return f"{results.run.id}: {state} · {work} · {builds}"


def _all_tables(results: Results, comparison: Comparison | None) -> list[Table]:
    views = () if is_fleet(results) else sections(results)
    figures = [table for section in views for table in section.tables() if table.rows]
    if not comparison:
        return figures
    compared = lead_tables(comparison) or comparison_tables.ranking_tables(comparison)
    compared += comparison_tables.options_tables(comparison)
    return [*compared, *figures] if comparison.answer or comparison.purchases else [*figures, *compared]


def _one_table(results: Results, comparison: Comparison | None, opening: Opening) -> Table | None:
    if not any(measurement.valid for measurement in results.measurements):
        return None
    if comparison and (comparison.purchases or is_fleet(results)):
        return _table_of(comparison)
    if comparison and comparison.answer and not overview.repeats_a_published_change(results):
        return _table_of(comparison)
    return main_table(results) or headline_table(opening.headlines)


def _table_of(comparison: Comparison) -> Table | None:
    return next(iter(lead_tables(comparison)), None) or comparison_tables.verdict_table(comparison, _MOST_ROWS)


def _outliers(comparison: Comparison | None) -> list[Remark]:
    outliers = []
    for host, of_host in comparison_tables.outliers_by_host(comparison).items() if comparison else ():
        gap, *causes = comparison_tables.outlier_lines(of_host)
        outliers.append(Remark("outlier", host, f"It is {gap}.", causes))
    return outliers


def _decisions(results: Results) -> list[Remark]:
    """A decision that falls short is among the warnings."""
    decisions = []
    for host in results.hosts if len(results.hosts) == 1 else ():
        for decision in host.decisions:
            if not decision.falls_short:
                decisions.append(Remark("decided", decision.subject, decision.reason))
    return decisions


def _lines(opening: Opening) -> list[str]:
    return [*opening.sentences, *opening.failures, *opening.caveats]


def _full(heading: str, opening: Opening, tables: list[Table], said: list[Remark]) -> Summary:
    more = len(said) - _MOST_IN_FULL
    ending = f"The report has {counted(more, 'more remark')}." if more > 0 else ""
    return Summary(heading, _lines(opening), tables, said[:_MOST_IN_FULL], ending)


def _brief(heading: str, opening: Opening, table: Table | None, said: list[Remark], command: str) -> Summary:
    by_kind = grouped(said, lambda remark: remark.kind)
    serious = [remark for remark in said if remark.kind not in _FOR_INFORMATION]
    outliers = by_kind.pop("outlier", [])[:_MOST_OUTLIERS]
    firsts = [remark for remark in serious if remark in by_kind.get(remark.kind, [])[:_MOST_OF_A_KIND]]
    shown = [*outliers, *firsts[:_MOST_SERIOUS]]
    left_out = []
    if more := len(serious) - len(shown):
        left_out.append(f"{counted(more, 'more remark')} to attend to")
    if table and len(table.rows) > _MOST_ROWS:
        left_out.append(counted(len(table.rows) - _MOST_ROWS, "more row"))
        table = table._replace(rows=table.rows[:_MOST_ROWS])
    for kind, most in _FOR_INFORMATION.items():
        shown += by_kind.get(kind, [])[:most]
    shown = [remark._replace(details=remark.details[:_MOST_DETAILS]) for remark in shown]
    ending = f"{command} has {joined([*left_out, 'every table'])}."
    return Summary(heading, _lines(opening), [table] if table and table.rows else [], shown, ending)
