from datetime import UTC, datetime
from pathlib import Path

import click

from rockslab.analysis.history.follow import follow
from rockslab.analysis.history.gate import judge_history
from rockslab.analysis.history.runs import DatedRun, read_runs, select_runs
from rockslab.cli import options, question
from rockslab.errors import LabError
from rockslab.report import history as shown
from rockslab.report.history_page import history_html
from rockslab.report.table import printable
from rockslab.results.folders import results_root, run_path
from rockslab.results.store import write_text
from rockslab.values import names, share


def _since(runs: list[DatedRun], since: str, root: Path) -> list[DatedRun]:
    path = next((run.folder.path for run in runs if run.name == since), None)
    try:
        start = datetime.fromisoformat(since)
    except ValueError:
        start = None
    if path or not start:
        try:
            start = read_runs([path or run_path(since, root)])[0][0].started
        except (LabError, IndexError):
            raise LabError(f"--since {since!r} is neither a date such as 2026-03-01 nor a stored run.") from None
    if not (kept := [run for run in runs if run.started >= start.replace(tzinfo=start.tzinfo or UTC)]):
        raise LabError(f"No run is as new as {since}. The newest is {runs[-1].name}.")
    return kept


@click.command("history")
@options.runs
@click.option("--metric", multiple=True, metavar="NAME", help="Any metric.  [default: each benchmark's main one]")
@click.option("--only", multiple=True, metavar="FACT=VALUE", help="Keep only these; takes * and commas.")
@click.option("--since", default="", metavar="DATE|RUN", help="Leave out older runs, as to accept a new level.")
@click.option("--threshold", metavar="SHARE", help="Exit 1 while the newest runs are worse by more: 5%.")
@click.option("-o", "--output", metavar="FILE", help="The page.  [default: history.html beside the runs]")
@options.results_dir
@options.as_json
def command(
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
    limit, root = None if threshold is None else share(threshold), results_root(results_dir)
    selection = select_runs(runs, root)
    page = question.page_path(output, selection.paths[0].parent, "history.html")
    stored, notes = read_runs(selection.paths)
    if not stored:
        raise LabError("\n".join(["None of these runs can be read.", *notes]))
    stored = _since(stored, since.strip(), root) if since else stored
    history = follow(stored, names(",".join(metric)), only, selection.followed)
    history = history._replace(notes=[*notes, *history.notes])
    written = ""
    try:
        write_text(page, history_html(history))
        written = str(page)
    except OSError as error:
        if output:
            raise
        history.notes.append(f"The page cannot be written to {page} ({error.strerror}). Name another file with -o.")
    if not as_json:
        click.echo(shown.show_history(history) + printable(f"\n\nCharts: {written}" if written else ""))
    gate = None if limit is None else judge_history(history, limit)
    if as_json:
        options.echo_json(
            shown.as_json(history) | {"page": written or None} | ({"gate": gate._asdict()} if gate else {})
        )
    if gate:
        question.end_with(gate)
