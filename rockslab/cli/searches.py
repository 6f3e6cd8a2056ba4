"""What the commands share that start runs of their own: `bisect` and `tune`."""

import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import click

from rockslab import values
from rockslab.cli import options
from rockslab.engines import engine_named
from rockslab.errors import LabError, unknown
from rockslab.report.table import printable
from rockslab.request.catalog import select
from rockslab.request.model import Scenario
from rockslab.request.settings import Settings
from rockslab.request.variables import Aspect
from rockslab.text import user_path

_Command = TypeVar("_Command", bound=Callable[..., Any])
_LONGEST_PATH = 256


def playbook_options(command: _Command) -> _Command:
    """They give the arguments `step`, `inventory`, `limit`, `extra_vars`, `results_dir` and `as_json`."""
    for option in (
        options.as_json,
        options.results_dir,
        options.extra_variables,
        click.option("-l", "--limit", multiple=True, help="For ansible-playbook."),
        click.option("-i", "--inventory", multiple=True, help="For ansible-playbook."),
        click.option("--step", default="", help="[default: the last timed step]"),
    ):
        command = option(command)
    return command


class PlaybookArguments(NamedTuple):
    inventory: tuple[str, ...]
    limit: tuple[str, ...]
    extra_vars: tuple[str, ...]

    @property
    def words(self) -> list[str]:
        given = {"-i": self.inventory, "-l": self.limit, "-e": self.extra_vars}
        return [word for option, texts in given.items() for value in texts for word in (option, value)]

    @property
    def contents(self) -> list[str]:
        """Of the files that they name."""
        files = [
            Path(word.removeprefix("@")) for word in (*self.inventory, *self.extra_vars) if len(word) < _LONGEST_PATH
        ]
        return [path.read_text(errors="replace") for path in files if path.is_file()]

    def refuse_own_variables(self, search: str, also: Collection[str], allowed: Collection[str] = ()) -> None:
        """The search decides what each run is."""
        of_run = {name for name, variable in Settings.declared().items() if variable.aspect is Aspect.RUN}
        for name, value in re.findall(r"\b(\w+)\W? ?[=:](?= ?\W?(\w*))", " ".join(self.extra_vars)):
            if name == "baseline" and not values.truth(value):
                continue  # That is what the search sets.
            if name in {*of_run, *also} - set(allowed):
                raise LabError(f"{search} sets `{name}` itself. Leave it out of -e; --help lists the options.")


def scenario_and_step(name: str, step: str, command: str) -> tuple[Scenario, str]:
    scenario, *others = select([name])
    if others:
        raise LabError(
            f"{name} is {len(others) + 1} scenarios, but {command} takes a single scenario, such as {scenario.name}."
        )
    timed = [name for name, step in scenario.steps_of(scenario.engine).items() if step.timed]
    if not timed or not engine_named(scenario.engine).measures_rocksdb:
        raise LabError(f"{scenario.name} has no timed step that runs RocksDB. Choose another scenario.")
    if step and step not in timed:
        raise unknown("timed step", step, timed)
    return scenario, step or timed[-1]


def scenario_for_a_playbook(name: str) -> str:
    path = user_path(name)
    return str(path.resolve()) if path.is_file() else name


def say(line: str) -> None:
    click.echo(printable(line), err=True)
