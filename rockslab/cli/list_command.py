import json
from pathlib import Path
from typing import Any

import click

from rockslab.cli import options
from rockslab.report.table import Row, Table, show_table
from rockslab.results.folders import FORMAT_VERSION, results_root, run_paths, stored_label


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
def command(results_dir: str, as_json: bool) -> None:
    root = results_root(results_dir)
    entries = list(map(_entry, run_paths(root)))
    if as_json:
        options.echo_json(entries)
    elif entries:
        rows = [Row([str(value) for value in entry.values()]) for entry in entries]
        click.echo(show_table(Table("", list(entries[0]), rows, text_columns=4)))
    else:
        click.echo(f"{root} holds no run yet. `ansible-playbook bench_inmem.yml` makes one.")
