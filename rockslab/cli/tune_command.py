"""The command `tune`."""

import os
from pathlib import Path
from typing import Any

import click

from rockslab import values
from rockslab.analysis.batches import Batches
from rockslab.analysis.tuner.goal import GOAL_WORDS, SUSTAINED, THROUGHPUT
from rockslab.analysis.tuner.search import OptionSearch
from rockslab.analysis.tuner.trials import OptionTrials
from rockslab.cli import options, searches
from rockslab.engines import engine_named
from rockslab.engines.abilities import SearchesForRates
from rockslab.engines.metrics import metric_named
from rockslab.engines.rocksdb.options_file import text_of_file
from rockslab.engines.rocksdb.user_options import OptionsVariables
from rockslab.errors import LabError, unknown
from rockslab.metrics import DECLARED
from rockslab.report.table import printable
from rockslab.report.tuned_options import TunedOptions
from rockslab.request.extra_variables import read_extra_variables
from rockslab.request.model import Scenario
from rockslab.results.folders import results_root
from rockslab.results.store import write_json, write_text
from rockslab.results.work import fingerprint
from rockslab.text import user_path

_USUAL_BUDGET = "1h"
_OF_THE_SEARCH = ("repeats", "precision", "settle", "option_sets")
_OF_THE_USER = ("rocksdb", "rocksdb_repo")
_RATES = {THROUGHPUT: 0, SUSTAINED: SUSTAINED}


@click.command("tune")
@options.scenario
@click.option("-o", "--output", default="tuned.ini", show_default=True, metavar="FILE", help="The new OPTIONS file.")
@click.option(
    "--metric",
    default="",
    shell_complete=options.among(GOAL_WORDS),
    help=f"{', '.join(GOAL_WORDS)}, or a metric's name.  [default: the step's main metric]",
)
@click.option("--budget", default="", metavar="TIME", help=f"For the whole search.  [default: {_USUAL_BUDGET}]")
@click.option("--more-space", default="30%", show_default=True, help="The most that a faster compression may add.")
@searches.playbook_options
def command(
    scenario: str,
    output: str,
    metric: str,
    budget: str,
    more_space: str,
    step: str,
    inventory: tuple[str, ...],
    limit: tuple[str, ...],
    extra_vars: tuple[str, ...],
    results_dir: str,
    as_json: bool,
) -> None:
    """It writes no file if no change is worth making. To resume, run the same command again."""
    arguments = searches.PlaybookArguments(inventory, limit, extra_vars)
    arguments.refuse_own_variables("The tuner", also=_OF_THE_SEARCH, allowed=_OF_THE_USER)
    chosen, step = searches.scenario_and_step(scenario, step, "tune")
    given = read_extra_variables(extra_vars)
    if budget and "budget" in given:
        raise LabError("--budget and -e budget both set the budget. Give only one of them.")
    budget_seconds = values.seconds(given.pop("budget", None) or budget or _USUAL_BUDGET)
    most_added_space = _share(more_space)
    metric = metric.strip().lower()
    variables = {"scenarios": searches.scenario_for_a_playbook(scenario)} | _variables(chosen, metric, given)
    # Whatever changes the work gives another folder, so that old measurements never answer a new question.
    hosts = [inventory, limit, arguments._replace(extra_vars=()).contents]
    work = [chosen.plain(), variables, given, hosts, _options_given(chosen, given)]
    folder = results_root(results_dir) / f"tune-{fingerprint([*work, step, metric])}"
    target = _checked_output(output, folder)

    searches.say(f"The runs and their logs go to {folder}")
    trials = OptionTrials(Batches(folder, variables, arguments.words), step, metric, most_added_space, searches.say)
    tuned = OptionSearch(trials, budget_seconds).run()
    answer = TunedOptions(tuned, trials, is_a_copy=bool(chosen.original))
    if tuned.changes:
        text = trials.configuration.text_with(tuned.changes)
        write_text(folder / f"tuned-{fingerprint(text)}.ini", text)
        write_text(_checked_output(output, folder), text)
    plain = answer.plain() | {"output": str(target) if tuned.changes else None, "folder": str(folder)}
    write_json(folder / "tuning.json", plain)
    if as_json:
        options.echo_json(plain)
    else:
        click.echo(printable(f"\n{answer.text(output)}\nThe last run: {trials.runs[-1].path}"))


def _share(text: str) -> float:
    number = text.strip().removesuffix("%").strip()
    if not (text.strip().endswith("%") and number.replace(".", "", 1).isdecimal()):
        raise LabError(f"--more-space is {text!r}. Give a percentage, such as 10%.")
    return float(number) / 100


def _variables(scenario: Scenario, metric: str, given: dict[str, Any]) -> dict[str, object]:
    """Every trial waits for its compactions. A size keeps a scenario's own budget from sizing each run."""
    engine = engine_named(scenario.engine)
    if not issubclass(engine.variables, OptionsVariables):
        raise LabError(f"{scenario.name} takes no RocksDB options, so it cannot be tuned. Choose another scenario.")
    if metric and metric not in GOAL_WORDS and metric_named(metric).name not in DECLARED:
        raise unknown("metric", metric, [*GOAL_WORDS, *DECLARED])
    variables: dict[str, object] = {"baseline": False, "budget": ""}
    if scenario.budget and "size" not in given:
        variables["size"] = "quick"
    if scenario.settle == "no":
        variables["settle"] = "yes"
    if isinstance(engine, SearchesForRates) and metric in _RATES and "rate" not in given:
        variables["rate"] = _RATES[metric]
    elif metric == SUSTAINED and given.get("rate") != SUSTAINED:
        raise LabError(f"{scenario.name} cannot search for a sustained rate like this. Use --metric {THROUGHPUT}.")
    return variables


def _options_given(scenario: Scenario, given: dict[str, Any]) -> list[str]:
    """The texts of the user's OPTIONS files."""
    paths = OptionsVariables.among(given).options_file
    if len(paths) > 1 or "," in str(given.get("rocksdb", "")):
        raise LabError("The tuner starts from one options_file, on one RocksDB. Give only one of each.")
    flags = [step.flags.get("options_file") for step in scenario.steps_of(scenario.engine).values()]
    return [text_of_file(path) for path in (*paths, *flags) if path]


def _checked_output(output: str, folder: Path) -> Path:
    """Only a file that this search has written may be replaced."""
    target = user_path(output).resolve()
    if target.is_dir() or not os.access(target.parent, os.W_OK):
        raise LabError(f"{output} cannot be written. Give -o a new file in a directory that exists.")
    if target.exists() and not any(target.read_bytes() == own.read_bytes() for own in folder.glob("tuned-*.ini")):
        raise LabError(f"{output} exists, and is not this search's own. Remove it, or give -o another name.")
    return target
