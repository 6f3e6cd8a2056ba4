import click

from rockslab.cli import options
from rockslab.report.publish import publish
from rockslab.results.store import find_run, results_root


@click.command("report")
@options.run
@options.results_dir
def command(run: str, results_dir: str) -> None:
    folder = find_run(run, results_root(results_dir))
    publish(folder)
    click.echo(folder.path / "report.html")
