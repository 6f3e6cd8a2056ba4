from typing import Any

import click

from rockslab.cli import options
from rockslab.errors import LabError
from rockslab.report.figures import Row, Table
from rockslab.report.terminal import show_table
from rockslab.results.store import RunFolder, read_json, results_root, stored_runs


def _entry(folder: RunFolder) -> dict[str, Any]:
    """From results.json, since deriving every run again would be slow."""
    entry = {"run": folder.path.name, "state": "running", "size": "", "hosts": 0, "valid": 0, "invalid": 0}
    try:
        if not (folder.path / "results.json").exists():
            return entry | {"state": "not collected", "hosts": len(folder.run().hosts)}
        results = read_json(folder.path / "results.json")
        valid = [one["valid"] for one in results["measurements"]]
        counts = {"hosts": len(results["hosts"]), "valid": valid.count(True), "invalid": valid.count(False)}
        return entry | {"state": results["state"], "size": results["size"]} | counts
    except (LabError, KeyError, TypeError):
        return entry | {"state": "unreadable"}


@click.command("list")
@options.results_dir
@options.as_json
def command(results_dir: str, as_json: bool) -> None:
    root = results_root(results_dir)
    entries = [_entry(folder) for folder in stored_runs(root)]
    if as_json:
        options.echo_json(entries)
    elif entries:
        rows = [Row([str(value) for value in entry.values()]) for entry in entries]
        click.echo(show_table(Table("", list(entries[0]), rows, text_columns=3)))
    else:
        click.echo(f"{root} holds no run yet. `make bench` makes one; `rockslab show example` shows a stored one.")
