import click

from rockslab.cli import options
from rockslab.plan.offline import offline_plan
from rockslab.plan.request import make_request
from rockslab.scenario.model import DEFAULT_ENGINE
from rockslab.scenario.settings import Settings


@click.command("render")
@options.scenario
@options.size
@click.option("--rocksdb", help="A release, a commit or `published`.  [default: the scenario's]")
@click.option("--keys", help="As the variable: 500M.")
@click.option("--duration", help="As the variable: 2h.")
@click.option("--threads", help="As the variable.")
@click.option("--flags", help="As the variable: 'value_size=400,sync=1'.")
@click.option("--variant", help="As the variable: universal,direct.")
@options.as_json
def command(scenario: str, as_json: bool, **variables: str | None) -> None:
    """One command a line; deviations go to stderr. It needs no host or build, and sizes the work for this machine."""
    given = {name: value for name, value in variables.items() if value is not None}
    request = make_request(Settings.read(given | {"scenarios": [scenario]}, "Options"))
    plan = offline_plan(request)
    if as_json:
        options.echo_json(plan.plain())
        return
    for series in plan.series:
        for step in series.steps.values():
            click.echo(step.shell_line)
    for caution in plan.cautions:
        click.echo(caution, err=True)
    for deviation in dict.fromkeys(found for series in plan.series for found in series.deviations):
        click.echo(f"deviation: {deviation}", err=True)
    guessed = {pin.label for pins in request.pins.values() for pin in pins if not pin.release}
    if any(series.engine == DEFAULT_ENGINE and series.rocksdb in guessed for series in plan.series):
        click.echo("These are the newest release's flags, unchecked. A run asks the binary itself.", err=True)
