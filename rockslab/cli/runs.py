"""The commands that look at stored runs: `list`, `show` and `export`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rockslab.cli import options
from rockslab.report.table import Row, Table, printable, show_table
from rockslab.results.folders import FORMAT_VERSION, results_root, run_paths, stored_label

if TYPE_CHECKING:
    from rockslab.results.model import Results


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


def _results_of(run: str, results_dir: str) -> "Results":
    from rockslab.results.derive import derive
    from rockslab.results.store import find_run

    return derive(find_run(run, results_root(results_dir)))


@click.command("show")
@options.run
@options.results_dir
@options.as_json
def show(run: str, results_dir: str, as_json: bool) -> None:
    """RUN is a path, a folder's name, a label, or `latest`."""
    from rockslab.report.terminal import show_results
    from rockslab.results import export

    results = _results_of(run, results_dir)
    if as_json:
        options.echo_json(export.as_json(results))
    else:
        click.echo(show_results(results))


@click.command("export")
@options.run
@click.option("--format", "form", type=click.Choice(["csv", "json", "tsv"], case_sensitive=False), default="csv")
@options.results_dir
@options.as_json
def export_run(run: str, form: str, results_dir: str, as_json: bool) -> None:
    """`tsv` has the columns of the report.tsv that RocksDB's benchmark.sh writes."""
    from rockslab.results import export
    from rockslab.results.report_tsv import as_tsv

    results = _results_of(run, results_dir)
    if as_json or form == "json":
        options.echo_json(export.as_json(results))
    else:
        click.echo((as_tsv if form == "tsv" else export.as_csv)(results), nl=False)
    for note in results.damage_notes:
        click.echo(printable(note), err=True)
