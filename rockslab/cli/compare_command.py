from typing import Any

import click

from rockslab.analysis.comparison.gate import judge
from rockslab.cli import options, question
from rockslab.report import comparison_export, comparison_tables
from rockslab.report.remarks import comparison_remarks
from rockslab.report.table import printable, show_table
from rockslab.report.terminal import show_comparison
from rockslab.values import share

_FORMS = ("table", "markdown", "md", "csv", "hosts-csv", "json")


@click.command("compare")
@question.arguments
@click.option("--format", "form", type=click.Choice(_FORMS, case_sensitive=False), default="table", show_default=True)
@click.option("--facts", is_flag=True, help="List the facts that the runs recorded.")
@click.option("--threshold", metavar="SHARE", help="Exit 1 if a group is worse than the baseline by more: 5%.")
@options.results_dir
@options.as_json
def command(
    runs: tuple[str, ...], form: str, facts: bool, threshold: str | None, results_dir: str, as_json: bool, **asked: Any
) -> None:
    """RUN is a path, a folder's name, a label, or `latest`. `rockslab report` writes the same as a page."""
    as_json = as_json or form == "json"
    folders = question.folders_of(runs, results_dir)
    comparison = question.answer(folders, question.question_of(**asked), as_json)
    gate = None if threshold is None else judge(comparison, share(threshold))
    if as_json:
        options.echo_json(comparison_export.as_json(comparison) | ({"gate": gate._asdict()} if gate else {}))
    elif facts:
        click.echo(show_table(comparison_tables.facts_table(comparison)))
    elif form in ("markdown", "md"):
        click.echo(comparison_export.as_markdown(comparison), nl=False)
    elif form.endswith("csv"):
        click.echo(
            (comparison_export.groups_csv if form == "csv" else comparison_export.hosts_csv)(comparison), nl=False
        )
        remarks = [f"{remark.kind} ({remark.subject}): {remark.text}" for remark in comparison_remarks(comparison)]
        caveats = comparison.answer.caveats if comparison.answer else []
        for line in (*caveats, *comparison.notes, *remarks):
            click.echo(printable(line), err=True)
    else:
        click.echo(show_comparison(comparison))
    if gate:
        if advice := question.history_advice(folders):
            gate = gate._replace(doubts=[*gate.doubts, f"This gate also fails on a fault that was fixed. {advice}"])
        question.end_with(gate)
