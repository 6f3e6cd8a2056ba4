import click

from rockslab.cli import options
from rockslab.results import export
from rockslab.results.derive import derive
from rockslab.results.store import find_run, results_root


@click.command("export")
@options.run
@click.option("--format", "form", type=click.Choice(["csv", "json"], case_sensitive=False), default="csv")
@options.results_dir
@options.as_json
def command(run: str, form: str, results_dir: str, as_json: bool) -> None:
    results = derive(find_run(run, results_root(results_dir)))
    if as_json or form == "json":
        options.echo_json(export.as_json(results))
    else:
        click.echo(export.as_csv(results), nl=False)
