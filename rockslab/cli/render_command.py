import click
from click.core import ParameterSource

from rockslab.cli import options
from rockslab.phrases import show_pairs
from rockslab.plan.budget import sized
from rockslab.plan.estimates import first_repeat
from rockslab.plan.offline import offline_facts
from rockslab.plan.planner import make_plan
from rockslab.plan.request import make_request
from rockslab.plan.rules import rules_in_words
from rockslab.request.model import DEFAULT_ENGINE
from rockslab.request.settings import Settings


@click.command("render")
@options.scenario
@options.size
@click.option("--rocksdb", help="A release, a commit or `published`.  [default: the scenario's]")
@click.option("--keys", help="As the variable: 500M.")
@click.option("--duration", help="As the variable: 2h, or auto.")
@click.option("--threads", help="As the variable: 8, cores or best.")
@click.option("--precision", help="As the variable: 2%.")
@click.option("--budget", help="As the variable: 2h.")
@click.option("--flags", help="As the variable: 'value_size=400,bloom_bits=10'.")
@click.option("--variant", help="As the variable: universal,direct.")
@options.as_json
def command(scenario: str, as_json: bool, **variables: str | None) -> None:
    """One command a line; deviations go to stderr. It needs no host or build, and sizes the work for this machine."""
    given = {name: value for name, value in variables.items() if value is not None}
    if click.get_current_context().get_parameter_source("size") is ParameterSource.DEFAULT:
        given.pop("size", None)  # A budget may then choose it.
    request, facts = make_request(Settings.read(given | {"scenarios": [scenario]}, "Options")), offline_facts()
    request, works = sized(request, [facts], paces={})
    plan = make_plan("run", request, works, facts, builds={})
    if as_json:
        options.echo_json(plan.plain())
        return
    shown = first_repeat(plan) if plan.rules else plan.series
    for series in shown:
        for step in series.steps.values():
            click.echo(step.shell_line)
    for caution in (*plan.cautions, *(f"rule: {text}" for text in rules_in_words(plan))):
        click.echo(caution, err=True)
    if plan.rules:
        choice = next((f", with {show_pairs(series.choice)}" for series in shown if series.choice), "")
        click.echo(f"These are the commands of the first repeat{choice}. --json lists all that may run.", err=True)
    for deviation in dict.fromkeys(found for series in shown for found in series.deviations):
        click.echo(f"deviation: {deviation}", err=True)
    guessed = {pin.label for pins in request.pins.values() for pin in pins if not pin.release}
    if any(series.engine == DEFAULT_ENGINE and series.rocksdb in guessed for series in plan.series):
        click.echo("These are the newest release's flags, unchecked. A run asks the binary itself.", err=True)
