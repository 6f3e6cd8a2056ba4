"""The command `bisect`."""

import re
import sys
from math import ceil
from pathlib import Path

import click

from rockslab.analysis.bisection import history
from rockslab.analysis.bisection.search import Search, UnusableError
from rockslab.analysis.bisection.trials import Trials
from rockslab.build import git
from rockslab.build.pin import UPSTREAM
from rockslab.build.source import default_cache
from rockslab.cli import options
from rockslab.engines import engine_named
from rockslab.errors import LabError, unknown
from rockslab.report.bisection import Bisection, probe_line
from rockslab.report.profiles import recorded_text
from rockslab.report.table import printable
from rockslab.request.catalog import select
from rockslab.request.model import Scenario
from rockslab.request.settings import Settings
from rockslab.request.variables import Aspect
from rockslab.results.folders import results_root
from rockslab.results.store import write_json, write_text
from rockslab.results.work import fingerprint
from rockslab.text import user_path


def _refuse_own_variables(extra_vars: tuple[str, ...]) -> None:
    """The search decides what each run is. Only the disk baseline is left to the user."""
    of_run = {name for name, variable in Settings.declared().items() if variable.aspect is Aspect.RUN}
    for name in re.findall(r"\b(\w+)\W? ?[=:]", " ".join(extra_vars)):
        if name in of_run - {"baseline"} or name == "repeats":
            raise LabError(f"A bisection sets `{name}` itself. Leave it out of -e; --help lists the options.")


def _scenario_and_step(name: str, step: str) -> tuple[Scenario, str]:
    scenario, *others = select([name])
    if others:
        raise LabError(
            f"{name} is {len(others) + 1} scenarios, but bisect takes a single scenario, such as {scenario.name}."
        )
    timed = [name for name, step in scenario.steps_of(scenario.engine).items() if step.timed]
    if not timed or not engine_named(scenario.engine).measures_rocksdb:
        raise LabError(f"{scenario.name} has no timed step that runs RocksDB. Choose another scenario.")
    if step and step not in timed:
        raise unknown("timed step", step, timed)
    return scenario, step or timed[-1]


def _say(line: str) -> None:
    click.echo(printable(line), err=True)


def _store(bisection: Bisection, folder: Path) -> None:
    write_json(folder / "bisection.json", bisection.plain())
    write_text(folder / "report.html", bisection.html())


@click.command("bisect")
@options.scenario
@click.option("--good", required=True, help="A release, a commit, a tag or a branch.")
@click.option("--bad", required=True, help="A release, a commit, a tag or a branch.")
@click.option("--repo", default=UPSTREAM, help="A clone's path, or a URL to clone.  [default: upstream]")
@click.option("--metric", default="", help="[default: the benchmark's main metric]")
@click.option("--step", default="", help="[default: the last timed step]")
@click.option("--repeats", default=4, type=click.IntRange(3, 1000), show_default=True, help="Repeats in each batch.")
@click.option("--max-repeats", default=24, type=click.IntRange(3, 10_000), show_default=True, help="For each commit.")
@click.option("--profile/--no-profile", default=True, help="End with a CPU profile of the change.  [default: yes]")
@click.option("-i", "--inventory", multiple=True, help="For ansible-playbook.")
@click.option("-l", "--limit", multiple=True, help="For ansible-playbook.")
@options.extra_variables
@options.results_dir
@options.as_json
def command(
    scenario: str,
    good: str,
    bad: str,
    repo: str,
    metric: str,
    step: str,
    repeats: int,
    max_repeats: int,
    profile: bool,
    inventory: tuple[str, ...],
    limit: tuple[str, ...],
    extra_vars: tuple[str, ...],
    results_dir: str,
    as_json: bool,
) -> None:
    """The exit status is 0 if a single commit is found, and otherwise 1. To resume, run the same command again."""
    _refuse_own_variables(extra_vars)
    chosen, step = _scenario_and_step(scenario, step)
    clone = git.clone_of(repo, default_cache().with_name("clones"))
    line = history.between(clone, good, bad)
    given = {"-i": inventory, "-l": limit, "-e": extra_vars}
    arguments = [word for option, values in given.items() for value in values for word in (option, value)]
    files = [Path(word.removeprefix("@")) for word in (*inventory, *extra_vars) if len(word) < 256]
    contents = [path.read_text(errors="replace") for path in files if path.is_file()]
    # Whatever changes the work gives another folder, so that old measurements never answer a new question.
    key = fingerprint([chosen.plain(), line.commits[0], line.commits[-1], arguments, contents, repeats])
    folder = results_root(results_dir) / f"bisect-{key}"
    path = user_path(scenario)
    wanted = str(path.resolve()) if path.is_file() else scenario
    variables = {"scenarios": wanted, "rocksdb_repo": str(clone), "repeats": repeats, "baseline": False}
    trials = Trials(folder, variables, arguments, step, metric)
    _say(f"{len(line.commits) - 1:,} commits to search. The runs and their logs go to {folder}")
    try:
        outcome = Search(line.commits, trials, ceil(max_repeats / repeats), lambda probe: _say(probe_line(probe))).run()
    except UnusableError as error:
        raise LabError(f"{error}. Both ends must build and run, so choose another commit.") from None
    bisection = Bisection(chosen.name, trials.metric, line, outcome)
    _store(bisection, folder)
    if profile and outcome.confirmation and outcome.confirmation.verdict == "differs":
        sides = [line.commits[outcome.last_good], line.commits[outcome.first_bad]]
        _say(f"Profiling {sides[0][:10]} and {sides[1][:10]}, to see which functions changed.")
        bisection = bisection._replace(recorded=trials.profiles(sides))
        _store(bisection, folder)
    if as_json:
        options.echo_json(bisection.plain())
        for subject, text in bisection.recorded.warnings:
            _say(f"Warning ({subject}): {text}")
    else:
        parts = ["\n  ".join(bisection.conclusion()), recorded_text(bisection.recorded)]
        click.echo(printable("\n\n".join(filter(None, [*parts, f"Report: {folder / 'report.html'}"]))))
    sys.exit(outcome.verdict != "commit")
