"""The commands that look at stored runs: `list`, `show` and `export`."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rockslab.cli import options
from rockslab.report.table import Row, Table, printable, show_table
from rockslab.results.folders import FORMAT_VERSION, results_root, run_paths, stored_label

if TYPE_CHECKING:
    from rockslab.results.model import Results

_SUMMARIES = ("table", "markdown", "md", "json")
_EXPORTS = ("csv", "json", "tsv")


def _entry(folder: Path) -> dict[str, Any]:
    """From results.json, since deriving every run again would be slow."""
    entry: dict[str, Any] = {"run": folder.name, "label": stored_label(folder), "state": "not collected", "size": ""}
    entry |= {"hosts": 0, "valid": 0, "invalid": 0}
    try:
        if not (folder / "results.json").exists():
            return entry | {"hosts": len(json.loads((folder / "run.json").read_bytes())["hosts"])}
        results = json.loads((folder / "results.json").read_bytes())
        if results["format_version"] != FORMAT_VERSION:
            return entry | {"state": "needs a newer rockslab"}
        valid = [result["valid"] for result in results["measurements"]]
        counts = {"hosts": len(results["hosts"]), "valid": valid.count(True), "invalid": valid.count(False)}
        return entry | {"state": results["state"], "size": results["size"]} | counts
    except (OSError, ValueError, KeyError, TypeError):
        return entry | {"state": "unreadable"}


@click.command("list")
@options.results_dir
@options.as_json
def list_runs(results_dir: str, as_json: bool) -> None:
    root = results_root(results_dir)
    entries = list(map(_entry, run_paths(root)))
    if as_json:
        options.echo_json(entries)
    elif entries:
        rows = [Row([str(value) for value in entry.values()]) for entry in entries]
        click.echo(show_table(Table("", list(entries[0]), rows, text_columns=4)))
    else:
        click.echo(f"{root} holds no run yet. `ansible-playbook rockslab.lab.bench_inmem` makes one.")


def _results_of(runs: Sequence[str], results_dir: str) -> list["Results"]:
    """A run that is named twice counts once."""
    from rockslab.results.derive import derive
    from rockslab.results.store import find_run

    folders = [find_run(run, results_root(results_dir)) for run in runs]
    return list(map(derive, {folder.path.resolve(): folder for folder in folders}.values()))


@click.command("show")
@options.run
@options.in_full
@click.option(
    "--format", "form", type=click.Choice(_SUMMARIES, case_sensitive=False), default="table", show_default=True
)
@options.results_dir
@options.as_json
def show(run: str, in_full: bool, form: str, results_dir: str, as_json: bool) -> None:
    """RUN is a path, a folder's name, a label, or `latest`."""
    from rockslab.report import summary
    from rockslab.report.markdown import as_markdown
    from rockslab.report.terminal import show_results
    from rockslab.results import export

    (results,) = _results_of([run], results_dir)
    if as_json or form == "json":
        options.echo_json(export.as_json(results))
    elif form == "table":
        click.echo(show_results(results, in_full))
    else:
        click.echo(as_markdown(summary.of_run(results, in_full)), nl=False)


@click.command("export")
@options.runs
@click.option("--format", "form", type=click.Choice(_EXPORTS, case_sensitive=False), default="csv", show_default=True)
@options.results_dir
@options.as_json
def export_runs(runs: tuple[str, ...], form: str, results_dir: str, as_json: bool) -> None:
    """`tsv` has the columns of the report.tsv that RocksDB's benchmark.sh writes. Several runs give a JSON list."""
    from rockslab.results import export
    from rockslab.results.report_tsv import as_tsv

    every = _results_of(runs or ["latest"], results_dir)
    if as_json or form == "json":
        documents = list(map(export.as_json, every))
        options.echo_json(documents if len(runs) > 1 else documents[0])
    else:
        click.echo((as_tsv if form == "tsv" else export.as_csv)(*every), nl=False)
    for results in every:
        for note in results.damage_notes:
            click.echo(printable(f"{results.run.id}: {note}" if len(every) > 1 else note), err=True)
