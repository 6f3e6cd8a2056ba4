"""The commands that read what someone else ran: `parse` and `import`."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rockslab.cli import options
from rockslab.engines import engine_named, engine_names
from rockslab.engines.abilities import Parses
from rockslab.engines.pasted import holds_any
from rockslab.errors import LabError
from rockslab.report.table import ABSENT, Row, Table, printable, show_table, wrapped

if TYPE_CHECKING:
    from rockslab.importer.scenario import Imported

_COMMAND = re.compile(r"db_bench\S*[ \\\n]+--?[a-z]|--benchmarks=|benchmark\.sh ")
"""A paste of commands may quote some lines of a LOG."""
_MOST_COLUMNS = 16
_ROWS_A_TABLE = 1000
_RESULTS_A_WRITE = 10
_OF_A_TABLE = ("benchmark", "ops_per_sec", "micros_per_op", "mb_per_sec", "p50_us", "p99_us", "p99_9_us", "version")


def _results(path: Path, name: str) -> Iterator[dict[str, Any]]:
    for engine in map(engine_named, engine_names()):
        results = iter(engine.parse(path) if isinstance(engine, Parses) and holds_any(path, engine.signs) else ())
        if first := next(results, None):
            return chain([first], results)
    from rockslab.engines.rocksdb.log_summary.files import is_log

    if is_log(path):
        raise LabError(
            f"{name} is the LOG of a RocksDB database, and no benchmark's output. `rockslab explain` reads it."
        )
    raise LabError(
        f"{name} holds no benchmark result. Give the whole output, with a line such as "
        "`readrandom : 4.2 micros/op 238000 ops/sec;`. If the benchmark failed, the file may say why."
    )


def _as_json(results: list[dict[str, Any]]) -> bytes:
    """The standard library indents JSON in Python, which takes longer than reading the log."""
    import orjson

    try:
        return orjson.dumps(results, option=orjson.OPT_INDENT_2)
    except TypeError:  # A damaged log may hold a number of over 64 bits.
        return json.dumps(results, indent=2).encode()


def _text(value: object) -> str:
    if isinstance(value, list):
        return " ".join(map(str, value)) or ABSENT
    return ABSENT if value is None else f"{value:,}" if isinstance(value, int | float) else str(value)


def _with_parameters(result: dict[str, Any]) -> dict[str, Any]:
    """JMH's parameters tell the rows of one benchmark apart, so each gets a column."""
    flat: dict[str, Any] = {}
    for name, value in result.items():
        flat |= value if name == "params" else {name: value}
    return flat


def _show(results: list[dict[str, Any]]) -> str:
    results = list(map(_with_parameters, results))
    columns: list[str] = []
    for result in results:
        columns += [name for name, value in result.items() if name not in columns and not isinstance(value, dict)]
    if len(columns) > _MOST_COLUMNS and "uptime" in columns:
        columns = [name for name in _OF_A_TABLE if name in columns]
    rows = [[_text(result.get(name)) for name in columns] for result in results]
    if len(columns) <= _MOST_COLUMNS:
        return show_table(Table("", columns, [Row(row) for row in rows]))
    return printable("\n\n".join("\n".join(map("{}: {}".format, columns, row)) for row in rows))


@click.command("parse")
@options.file
@options.as_json
def parse(file: str, as_json: bool) -> None:
    """FILE may be - for standard input. It may have come through a mail, a web page or a CI log."""
    with options.as_path(file) as path:
        results = _results(path, "The input" if file == "-" else file)
        if as_json:
            for index, batch in enumerate(iter(lambda: list(islice(results, _RESULTS_A_WRITE)), [])):
                click.echo((b"," if index else b"[") + _as_json(batch)[1:-2], nl=False)
            click.echo("\n]")
        while some := list(islice(results, _ROWS_A_TABLE)):
            click.echo(_show(some))


@click.command("import")
@options.file
@click.option("--name", help="The scenario's.  [default: the file's]")
@click.option("--engine", type=click.Choice(engine_names()), help="[default: told from the text]")
@click.option("--set", "settings", multiple=True, metavar="NAME=VALUE", help="A shell variable of the text.")
@click.option("--column-family", "family", default="", help="The one of a LOG to copy.  [default: the busiest]")
def import_commands(file: str, name: str | None, engine: str | None, settings: tuple[str, ...], family: str) -> None:
    """FILE holds commands, none of which is run, or is a RocksDB LOG or a database's directory.

    It may be - for standard input. The scenario goes to stdout, and notes to stderr.
    """
    from rockslab.engines.rocksdb.log_summary.files import is_log, options_beside, read_log
    from rockslab.importer.from_log import import_log

    with options.as_path(file, or_folder=True) as path:
        shown_name = "The input" if file == "-" else file
        if path.is_dir() or is_log(path, unless=_COMMAND):
            if engine or settings:
                raise LabError(f"{shown_name} is a LOG, and --engine and --set are for commands. Leave them out.")
            beside = options_beside(path) if path == Path(file) else None
            imported = import_log(read_log(path, shown_name, beside), family, name or "", beside)
        elif family:
            raise LabError(f"--column-family is for a LOG, and {shown_name} is none. Leave it out.")
        else:
            imported = _import_paste(path, file, name or "", engine or "", settings)
    click.echo(imported.text, nl=False)
    for note in imported.notes:
        click.echo(wrapped(f"note: {note}"), err=True)


def _import_paste(path: Path, file: str, name: str, engine: str, settings: tuple[str, ...]) -> "Imported":
    from rockslab.importer.scenario import import_text

    if wrong := [setting for setting in settings if "=" not in setting]:
        raise LabError(f"--set needs NAME=VALUE, and got {wrong[0]!r}.")
    variables = dict(setting.removeprefix("$").split("=", 1) for setting in settings)
    file_name = Path(file).stem if path == Path(file) else "imported"
    folder = path.parent if path == Path(file) else Path()
    try:
        return import_text(path, name or file_name, folder, engine, variables)
    except LabError as error:
        raise LabError(printable(f"{'The input' if file == '-' else file}: {error}")) from None
