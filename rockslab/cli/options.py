"""Options that several commands share."""

import json

import click

as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
results_dir = click.option(
    "--results-dir", default="", metavar="DIR", help="Where runs are stored.  [default: results]"
)
run = click.argument("run", default="latest")
size = click.option("--size", default="quick", show_default=True, help="quick, fit or published.")


def echo_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2, ensure_ascii=False))
