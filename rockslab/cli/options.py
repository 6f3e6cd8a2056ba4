"""Options that several commands share."""

import json
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click

from rockslab.errors import LabError


def _runs(context: click.Context, _: click.Parameter, start: str) -> list[str]:
    from rockslab.results.folders import results_root, run_paths

    names = [path.name for path in run_paths(results_root(context.params.get("results_dir") or ""))]
    return [name for name in ("latest", *names) if name.startswith(start)]


def _scenarios(_: click.Context, __: click.Parameter, start: str) -> list[str]:
    from rockslab.request.catalog import shipped_names

    return [name for name in shipped_names() if name.startswith(start)]


def _variables(_: click.Context, __: click.Parameter, start: str) -> list[str]:
    """`name=`, and after that the values that the variable's declaration offers."""
    from rockslab.plan.variables import all_variables

    name, equals, _value = start.partition("=")
    if not equals:
        words = [f"{name}=" for name in sorted(all_variables())]
    elif variable := all_variables().get(name):
        choices = ("yes", "no") if variable.type is bool else variable.choices
        words = [f"{name}={choice}" for choice in choices]
    else:
        words = []
    return [word for word in words if word.startswith(start)]


def among(words: Sequence[str]) -> Callable[[click.Context, click.Parameter, str], list[str]]:
    """Completion from a fixed list."""
    return lambda _, __, start: [word for word in words if word.startswith(start)]


as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
in_full = click.option("--all", "in_full", is_flag=True, help="Print every table and every remark.")
results_dir = click.option(
    "--results-dir", default="", metavar="DIR", help="Where runs are stored.  [default: results]"
)
file = click.argument("file", type=click.Path(allow_dash=True))
run = click.argument("run", default="latest", shell_complete=_runs)
runs = click.argument("runs", nargs=-1, metavar="[RUN]...", shell_complete=_runs)
scenario = click.argument("scenario", shell_complete=_scenarios)
extra_variables = click.option(
    "-e",
    "--extra-vars",
    multiple=True,
    metavar="NAME=VALUE",
    help="Any variable, as for ansible-playbook: keys=2M, YAML, or @FILE.",
    shell_complete=_variables,
)


def echo_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2, ensure_ascii=False))


@contextmanager
def as_path(file: str, or_folder: bool = False) -> Iterator[Path]:
    """A pipe is copied to a file, since it can be read only once."""
    if Path(file).is_file() or (or_folder and Path(file).is_dir()):
        yield Path(file)
    elif file != "-" and not Path(file).is_fifo():
        raise LabError(f"There is no file {file}. Check the path, or give - for standard input.")
    else:
        with click.open_file(file, "rb") as pipe, tempfile.NamedTemporaryFile() as copy:
            shutil.copyfileobj(pipe, copy)
            copy.flush()
            yield Path(copy.name)
