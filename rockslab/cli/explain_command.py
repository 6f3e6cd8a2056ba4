import click

from rockslab.cli import options
from rockslab.report.explanation import explanation_as_json, show_explanation
from rockslab.results.derive import derive
from rockslab.results.folders import results_root
from rockslab.results.store import find_run


@click.command("explain")
@options.run
@options.results_dir
@options.as_json
def command(run: str, results_dir: str, as_json: bool) -> None:
    """RUN is a path, a folder's name, a label, or `latest`."""
    results = derive(find_run(run, results_root(results_dir)))
    if as_json:
        options.echo_json(explanation_as_json(results))
    else:
        click.echo(show_explanation(results))
