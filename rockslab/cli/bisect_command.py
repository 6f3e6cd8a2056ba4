"""The command `bisect`."""

import sys
from math import ceil
from pathlib import Path

import click

from rockslab.analysis.batches import Batches
from rockslab.analysis.bisection import history
from rockslab.analysis.bisection.search import Search, UnusableError
from rockslab.analysis.bisection.trials import Trials
from rockslab.build import git
from rockslab.build.pin import UPSTREAM
from rockslab.build.source import default_cache
from rockslab.cli import options, searches
from rockslab.cli.searches import say
from rockslab.errors import LabError
from rockslab.report.bisection import Bisection, probe_line
from rockslab.report.profiles import recorded_text
from rockslab.report.table import printable
from rockslab.results.folders import results_root
from rockslab.results.store import write_json, write_text
from rockslab.results.work import fingerprint


def _store(bisection: Bisection, folder: Path) -> None:
    write_json(folder / "bisection.json", bisection.plain())
    write_text(folder / "report.html", bisection.html())


@click.command("bisect")
@options.scenario
@click.option("--good", required=True, help="A release, a commit, a tag or a branch.")
@click.option("--bad", required=True, help="A release, a commit, a tag or a branch.")
@click.option("--repo", default=UPSTREAM, help="A clone's path, or a URL to clone.  [default: upstream]")
@click.option("--metric", default="", help="[default: the benchmark's main metric]")
@click.option("--repeats", default=4, type=click.IntRange(3, 1000), show_default=True, help="Repeats in each batch.")
@click.option("--max-repeats", default=24, type=click.IntRange(3, 10_000), show_default=True, help="For each commit.")
@click.option("--profile/--no-profile", default=True, help="End with a CPU profile of the change.  [default: yes]")
@searches.playbook_options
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
    arguments = searches.PlaybookArguments(inventory, limit, extra_vars)
    arguments.refuse_own_variables("A bisection", also=["repeats"])
    chosen, step = searches.scenario_and_step(scenario, step, "bisect")
    clone = git.clone_of(repo, default_cache().with_name("clones"))
    line = history.between(clone, good, bad)
    # Whatever changes the work gives another folder, so that old measurements never answer a new question.
    key = fingerprint([chosen.plain(), line.commits[0], line.commits[-1], arguments.words, arguments.contents, repeats])
    folder = results_root(results_dir) / f"bisect-{key}"
    wanted = searches.scenario_for_a_playbook(scenario)
    variables = {"scenarios": wanted, "rocksdb_repo": str(clone), "repeats": repeats, "baseline": False}
    trials = Trials(Batches(folder, variables, arguments.words), step, metric)
    say(f"{len(line.commits) - 1:,} commits to search. The runs and their logs go to {folder}")
    try:
        outcome = Search(line.commits, trials, ceil(max_repeats / repeats), lambda probe: say(probe_line(probe))).run()
    except UnusableError as error:
        raise LabError(f"{error}. Both ends must build and run, so choose another commit.") from None
    bisection = Bisection(chosen.name, trials.metric, line, outcome)
    _store(bisection, folder)
    if profile and outcome.confirmation and outcome.confirmation.verdict == "differs":
        sides = [line.commits[outcome.last_good], line.commits[outcome.first_bad]]
        say(f"Profiling {sides[0][:10]} and {sides[1][:10]}, to see which functions changed.")
        bisection = bisection._replace(recorded=trials.profiles(sides))
        _store(bisection, folder)
    if as_json:
        options.echo_json(bisection.plain())
        for subject, text in bisection.recorded.warnings:
            say(f"Warning ({subject}): {text}")
    else:
        parts = ["\n  ".join(bisection.conclusion()), recorded_text(bisection.recorded)]
        click.echo(printable("\n\n".join(filter(None, [*parts, f"Report: {folder / 'report.html'}"]))))
    sys.exit(outcome.verdict != "commit")
