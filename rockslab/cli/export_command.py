import click

from rockslab.cli import options
from rockslab.report.table import printable
from rockslab.results import export
from rockslab.results.derive import derive
from rockslab.results.folders import results_root
from rockslab.results.report_tsv import as_tsv
from rockslab.results.store import find_run


@click.command("export")
@options.run
@click.option("--format", "form", type=click.Choice(["csv", "json", "tsv"], case_sensitive=False), default="csv")
@options.results_dir
@options.as_json
def command(run: str, form: str, results_dir: str, as_json: bool) -> None:
    """`tsv` has the columns of the report.tsv that RocksDB's benchmark.sh writes."""
    results = derive(find_run(run, results_root(results_dir)))
    if as_json or form == "json":
        options.echo_json(export.as_json(results))
    else:
        click.echo((as_tsv if form == "tsv" else export.as_csv)(results), nl=False)
    for note in results.damage_notes:
        click.echo(printable(note), err=True)
