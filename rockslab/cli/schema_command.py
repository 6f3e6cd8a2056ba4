import click

from rockslab.cli import options
from rockslab.engines import engine_names
from rockslab.request.schema import scenario_schema


@click.command("schema")
def command() -> None:
    """Save it, and start a scenario with `# yaml-language-server: $schema=PATH`."""
    options.echo_json(scenario_schema(engine_names()))
