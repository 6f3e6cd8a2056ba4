"""The commands that set runs or hosts beside each other: `compare`, `report` and `history`."""

import re
import shlex
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import click

from rockslab.analysis.comparison.compare import compare
from rockslab.analysis.comparison.gate import Gate, judge
from rockslab.analysis.comparison.model import Comparison, Question
from rockslab.cli import options
from rockslab.errors import LabError
from rockslab.findings import Finding, texts
from rockslab.findings.analysis import Caveat, Compared
from rockslab.phrases import listed
from rockslab.report.table import printable, show_table
from rockslab.results.digest import Digest, read_digest
from rockslab.results.folders import results_root, run_path, stored_label
from rockslab.results.store import RunFolder, find_run, write_text
from rockslab.text import user_path
from rockslab.values import names, share

if TYPE_CHECKING:
    from rockslab.analysis.history.runs import DatedRun

_FORMS = ("table", "markdown", "md", "csv", "hosts-csv", "json")
_FEWEST_RUNS_OF_A_HISTORY = 4
_OPTIONS = (
    options.runs,
    click.option("--by", multiple=True, metavar="FACT", help="Group by a fact, host, run, build, setting or work."),
    click.option("--metric", multiple=True, metavar="NAME", help="Any metric.  [default: each benchmark's main one]"),
    click.option("--baseline", default="", metavar="GROUP", help="[default: the largest group, else the first]"),
    click.option("--only", multiple=True, metavar="FACT=VALUE", help="Keep only these; takes * and commas."),
    click.option("--weight", multiple=True, metavar="SCENARIO=N", help="Its weight in the answer.  [default: 1]"),
    click.option("--precision", metavar="SHARE", help="Call sides equal if they surely differ by less: 2%."),
)


def _question_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def _question_of(
    by: Sequence[str],
    metric: Sequence[str],
    baseline: str,
    only: Sequence[str],
    weight: Sequence[str] = (),
    precision: str | None = None,
) -> Question:
    margin = None if precision is None else share(precision)
    if margin == 0:
        raise LabError("No measurement can show that two sides are exactly equal. Give a --precision such as 2%.")
    weights = tuple(part for text in weight for part in re.split(r",(?=[^,=]+=)", text))
    return Question(names(",".join(by)), names(",".join(metric)), baseline.strip(), tuple(only), weights, margin)


def _folders_of(runs: Sequence[str], results_dir: str) -> list[RunFolder]:
    root = results_root(results_dir)
    return [find_run(run, root) for run in runs or ["latest"]]


def _page_path(output: str | None, directory: Path, name: str) -> Path:
    path = user_path(output).resolve() if output else directory.resolve() / name
    if path.is_dir():
        path /= name
    if path.exists() and path.suffix.lower() not in (".html", ".htm"):
        raise LabError(f"{path} exists, and is not an HTML file. Nothing was changed. Name a file that ends in .html.")
    return path


def _end_with(gate: Gate) -> NoReturn:
    lines = [f"Note: {text}" for text in gate.notes] + [f"Doubt: {text}" for text in gate.doubts]
    lines += [f"Regression: {text}" for text in gate.regressions]
    if not gate.regressions:
        regression = f"regression of over {100 * gate.threshold:g}%"
        lines.append(
            f"The gate cannot tell whether there is a {regression}." if gate.doubts else f"There is no {regression}."
        )
    click.echo("\n".join(["", *map(printable, lines)]), err=True)
    sys.exit(gate.exit_status)


def _history_advice(folders: Sequence[RunFolder]) -> Finding | None:
    """Many runs with one label are probably a nightly job's, and a comparison knows nothing of their order."""
    ((label, count),) = Counter(stored_label(folder.path) for folder in set(folders)).most_common(1)
    if count < _FEWEST_RUNS_OF_A_HISTORY:
        return None
    return Caveat.DATES_IGNORED(count=count, label=shlex.quote(label))


def _digests(folders: Sequence[RunFolder]) -> list[Digest]:
    """Two copies of a run count once. Two runs that only share their name are told apart by their folders."""
    names: dict[tuple[str, str], str] = {}
    digests = []
    for folder in folders:
        uuid, digest = folder.run().uuid, read_digest(folder)
        is_first = digest.run not in names.values()
        name = names.setdefault((digest.run, uuid), digest.run if is_first else f"{digest.run} ({folder.path})")
        digests.append(digest._replace(run=name))
    return digests


def _answer(folders: Sequence[RunFolder], question: Question, for_programs: bool = False) -> Comparison:
    """A program gets the same answer with and without raw files, so its note on them goes to stderr."""
    digests = _digests(folders)
    comparison = compare(digests, question)
    notes = [Compared.ABOUT_RUN(run=digest.run, note=note) for digest in digests for note in digest.notes]
    if advice := _history_advice(folders):
        comparison = comparison.with_caveat(advice)
    if not for_programs:
        comparison = comparison.with_notes(notes)
    elif notes:
        click.echo(printable("\n".join(texts(notes))), err=True)
    if not comparison.rankings:
        reasons = listed(
            (f"{name}: {text}" for name, host in comparison.hosts.items() for text in host.troubles), 3, "\n"
        )
        raise LabError(f"There is no valid measurement to compare. `rockslab show RUN` tells more.\n{reasons}".strip())
    return comparison


@click.command("compare")
@_question_options
@click.option("--format", "form", type=click.Choice(_FORMS, case_sensitive=False), default="table", show_default=True)
@click.option("--facts", is_flag=True, help="List the facts that the runs recorded.")
@click.option("--threshold", metavar="SHARE", help="Exit 1 if a side is worse by more, and 3 if it may be: 5%.")
@options.in_full
@options.results_dir
@options.as_json
def compare_runs(
    runs: tuple[str, ...],
    form: str,
    facts: bool,
    threshold: str | None,
    in_full: bool,
    results_dir: str,
    as_json: bool,
    **asked: Any,
) -> None:
    """RUN is a path, a folder's name, a label, or `latest`. `rockslab report` writes the same as a page."""
    from rockslab.report import comparison_export, comparison_tables, summary
    from rockslab.report.markdown import as_markdown
    from rockslab.report.remarks import comparison_remarks
    from rockslab.report.terminal import show_comparison

    as_json = as_json or form == "json"
    folders = _folders_of(runs, results_dir)
    comparison = _answer(folders, _question_of(**asked), as_json)
    gate = None if threshold is None else judge(comparison, share(threshold))
    if as_json:
        options.echo_json(comparison_export.as_json(comparison) | ({"gate": gate._asdict()} if gate else {}))
    elif facts:
        click.echo(show_table(comparison_tables.facts_table(comparison)))
    elif form in ("markdown", "md"):
        click.echo(as_markdown(summary.of_comparison(comparison, in_full)), nl=False)
    elif form.endswith("csv"):
        click.echo(
            (comparison_export.groups_csv if form == "csv" else comparison_export.hosts_csv)(comparison), nl=False
        )
        remarks = [f"{remark.kind} ({remark.subject}): {remark.text}" for remark in comparison_remarks(comparison)]
        caveats = comparison.answer.caveats if comparison.answer else []
        for line in (*caveats, *comparison.notes, *remarks):
            click.echo(printable(line), err=True)
    else:
        click.echo(show_comparison(comparison, in_full))
    if gate:
        if advice := _history_advice(folders):
            gate = gate._replace(notes=[*gate.notes, f"This gate also fails on a fault that was fixed. {advice}"])
        _end_with(gate)


@click.command("report")
@_question_options
@click.option("-o", "--output", metavar="FILE", help="The page.  [default: comparison.html beside the first run]")
@options.results_dir
def report(runs: tuple[str, ...], output: str | None, results_dir: str, **asked: Any) -> None:
    """With one RUN and no option, write that run's results and report again. Otherwise write a comparison."""
    from rockslab.report.comparison_page import comparison_html
    from rockslab.report.publish import publish

    folders, wanted = _folders_of(runs, results_dir), _question_of(**asked)
    if len(set(folders)) == 1 and wanted == Question() and not output:
        publish(folders[0])
        click.echo(folders[0].path / "report.html")
        return
    path = _page_path(output, folders[0].path.parent, "comparison.html")
    write_text(path, comparison_html(_answer(folders, wanted)))
    click.echo(path)


def _since(runs: list["DatedRun"], since: str, root: Path) -> list["DatedRun"]:
    start = _start(runs, since, root)
    if not (kept := [run for run in runs if run.started >= start.replace(tzinfo=start.tzinfo or UTC)]):
        raise LabError(f"No run is as new as {since}. The newest is {runs[-1].name}.")
    return kept


def _start(runs: list["DatedRun"], since: str, root: Path) -> datetime:
    """The name of one of the runs wins over a date."""
    from rockslab.analysis.history.runs import read_runs

    for run in runs:
        if run.name == since:
            return run.started
    with suppress(ValueError):
        return datetime.fromisoformat(since)
    try:
        named, _ = read_runs([run_path(since, root)])
        return named[0].started
    except (LabError, IndexError):
        raise LabError(f"--since {since!r} is neither a date such as 2026-03-01 nor a stored run.") from None


@click.command("history")
@options.runs
@click.option("--metric", multiple=True, metavar="NAME", help="Any metric.  [default: each benchmark's main one]")
@click.option("--only", multiple=True, metavar="FACT=VALUE", help="Keep only these; takes * and commas.")
@click.option("--since", default="", metavar="DATE|RUN", help="Leave out older runs, as to accept a new level.")
@click.option("--threshold", metavar="SHARE", help="Exit 1 while runs are worse by more, 3 if they may be: 5%.")
@click.option("-o", "--output", metavar="FILE", help="The page.  [default: history.html beside the runs]")
@options.results_dir
@options.as_json
def history_of_runs(
    runs: tuple[str, ...],
    metric: tuple[str, ...],
    only: tuple[str, ...],
    since: str,
    threshold: str | None,
    output: str | None,
    results_dir: str,
    as_json: bool,
) -> None:
    """RUN is a label, which means all runs that have it, a directory of runs, or a run. Without RUN, it is all runs.

    A single run, such as `latest`, means all runs of the same work.
    """
    from rockslab.analysis.history.follow import follow
    from rockslab.analysis.history.gate import judge_history
    from rockslab.analysis.history.runs import read_runs, select_runs
    from rockslab.report import history as shown

    limit, root = None if threshold is None else share(threshold), results_root(results_dir)
    selection = select_runs(runs, root)
    page = _page_path(output, selection.paths[0].parent, "history.html")
    stored, notes = read_runs(selection.paths)
    if not stored:
        raise LabError("\n".join(["None of these runs can be read.", *map(str, notes)]))
    stored = _since(stored, since.strip(), root) if since else stored
    history = follow(stored, names(",".join(metric)), only, selection.followed)
    history = history.with_notes(notes)
    written = ""
    try:
        write_text(page, shown.history_html(history))
        written = str(page)
    except OSError as error:
        if output:
            raise
        history = history.with_notes([Compared.PAGE_NOT_WRITTEN(page=str(page), error=str(error.strerror))])
    if not as_json:
        click.echo(shown.show_history(history) + printable(f"\n\nCharts: {written}" if written else ""))
    gate = None if limit is None else judge_history(history, limit)
    if as_json:
        options.echo_json(
            shown.as_json(history) | {"page": written or None} | ({"gate": gate._asdict()} if gate else {})
        )
    if gate:
        _end_with(gate)
