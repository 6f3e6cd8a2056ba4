import shutil
import tempfile
from pathlib import Path
from typing import Any

import click

from rockslab.cli import options
from rockslab.engines import engine_named, engine_names
from rockslab.errors import LabError
from rockslab.report.figures import ABSENT, Row, Table
from rockslab.report.terminal import show_table

_MOST_COLUMNS = 16


def _results(path: Path, name: str) -> list[dict[str, Any]]:
    for engine in engine_names():
        if found := engine_named(engine).parse(path):
            return found
    raise LabError(
        f"{name} holds no benchmark result. Give the whole output, with a line such as "
        "`readrandom : 4.2 micros/op 238000 ops/sec;`. If the benchmark failed, the file may say why."
    )


def _text(value: object) -> str:
    if isinstance(value, list):
        return " ".join(map(str, value)) or ABSENT
    return ABSENT if value is None else f"{value:,}" if isinstance(value, int | float) else str(value)


@click.command("parse")
@click.argument("file")
@options.as_json
def command(file: str, as_json: bool) -> None:
    """FILE may be - for standard input. It may have come through a mail, a web page or a CI log."""
    if Path(file).is_file():
        results = _results(Path(file), file)
    else:
        # A pipe can be read only once, and each engine needs its turn.
        with click.open_file(file, "rb") as pipe, tempfile.NamedTemporaryFile() as copy:
            shutil.copyfileobj(pipe, copy)
            copy.flush()
            results = _results(Path(copy.name), "The input")
    if as_json:
        options.echo_json(results)
        return
    columns = list(dict.fromkeys(name for one in results for name, value in one.items() if not isinstance(value, dict)))
    rows = [[_text(one.get(name)) for name in columns] for one in results]
    if len(columns) <= _MOST_COLUMNS:
        click.echo(show_table(Table("", columns, [Row(row) for row in rows])))
    else:
        click.echo("\n\n".join("\n".join(map("{}: {}".format, columns, row)) for row in rows))
