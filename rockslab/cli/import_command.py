from pathlib import Path

import click

from rockslab.cli import options
from rockslab.engines import engine_names
from rockslab.errors import LabError
from rockslab.importer.scenario import import_text
from rockslab.report.table import printable, wrapped


@click.command("import")
@options.file
@click.option("--name", help="The scenario's.  [default: the file's]")
@click.option("--engine", type=click.Choice(engine_names()), help="[default: told from the text]")
@click.option("--set", "settings", multiple=True, metavar="NAME=VALUE", help="A shell variable of the text.")
def command(file: str, name: str | None, engine: str | None, settings: tuple[str, ...]) -> None:
    """FILE may be - for standard input. None of it is run. The scenario goes to stdout, and notes to stderr."""
    if wrong := [setting for setting in settings if "=" not in setting]:
        raise LabError(f"--set needs NAME=VALUE, and got {wrong[0]!r}.")
    variables = dict(setting.removeprefix("$").split("=", 1) for setting in settings)
    with options.as_path(file) as path:
        own_name = Path(file).stem if path == Path(file) else "imported"
        folder = path.parent if path == Path(file) else Path()
        try:
            imported = import_text(path, name or own_name, folder, engine or "", variables)
        except LabError as error:
            raise LabError(printable(f"{'The input' if file == '-' else file}: {error}")) from None
    click.echo(imported.text, nl=False)
    for note in imported.notes:
        click.echo(wrapped(f"note: {note}"), err=True)
