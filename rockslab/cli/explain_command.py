"""The command `explain`, for a stored run and for a database's LOG."""

import tempfile
from pathlib import Path

import click

from rockslab.cli import options
from rockslab.errors import LabError
from rockslab.report.table import printable
from rockslab.results.folders import results_root
from rockslab.text import user_path


@click.command("explain")
@options.run
@click.option("-o", "--output", default="", metavar="FILE", help="The page for a LOG.  [default: among the results]")
@options.results_dir
@options.as_json
def command(run: str, output: str, results_dir: str, as_json: bool) -> None:
    """RUN is a path, a folder's name, a label, or `latest`.

    It may also be a RocksDB LOG, a database's directory, or - for a LOG on standard input.
    """
    from rockslab.engines.rocksdb.log_summary.files import logs_in

    path = Path(run)
    is_a_database = path.is_dir() and not (path / "run.json").exists() and logs_in(path)
    if run == "-" or path.is_file() or path.is_fifo() or is_a_database:
        _explain_log(run, output, results_dir, as_json)
    elif output:
        raise LabError(f"-o is for the page of a LOG, and {run} is none. `rockslab report` writes the page of a run.")
    else:
        _explain_run(run, results_dir, as_json)


def _explain_run(run: str, results_dir: str, as_json: bool) -> None:
    from rockslab.report.explanation import explanation_as_json, show_explanation
    from rockslab.results.derive import derive
    from rockslab.results.store import find_run

    try:
        folder = find_run(run, results_root(results_dir))
    except LabError:
        if user_path(run).is_dir():
            raise LabError(
                f"{run} holds neither a run nor a LOG. If the database has a db_log_dir, give that."
            ) from None
        if "/" in run or run.lower().startswith("log"):
            raise LabError(f"There is no file or run {run}. Check the path.") from None
        raise
    results = derive(folder)
    if as_json:
        options.echo_json(explanation_as_json(results))
    else:
        click.echo(show_explanation(results))


def _explain_log(given: str, output: str, results_dir: str, as_json: bool) -> None:
    from rockslab.engines.rocksdb.log_summary.files import options_beside, read_log
    from rockslab.report.log_explanation import LogExplanation
    from rockslab.results.store import write_text
    from rockslab.results.work import fingerprint

    place = Path(given).resolve()
    folder = place if place.is_dir() else place.parent
    if output and user_path(output).exists() and user_path(output).suffix != ".html":
        raise LabError(f"{output} exists, and is no page. Give -o a new name that ends in .html.")
    with options.as_path(given, or_folder=True) as path:
        beside = options_beside(path) if path == Path(given) else None
        explanation = LogExplanation(read_log(path, "The input" if given == "-" else given, beside))
    plain = explanation.plain()
    page = (
        user_path(output) if output else _home_of_pages(results_dir, folder) / f"log-{fingerprint(plain)}/report.html"
    )
    write_text(page, explanation.html())
    if as_json:
        options.echo_json(plain | {"report": str(page)})
    else:
        click.echo(printable(f"{explanation.text()}\n\nReport: {page}"))


def _home_of_pages(results_dir: str, folder_of_log: Path) -> Path:
    """Unless the user says so, nothing new is made in the directory of a database."""
    root = results_root(results_dir)
    is_in_a_database = (root.parent / "CURRENT").is_file()
    is_new_beside_the_log = not root.exists() and root.is_relative_to(folder_of_log)
    if not results_dir and (is_in_a_database or is_new_beside_the_log):
        return Path(tempfile.mkdtemp(prefix="rockslab-"))
    return root
