from typing import Any

import click

from rockslab.analysis.comparison.model import Question
from rockslab.cli import options, question
from rockslab.report.comparison_page import comparison_html
from rockslab.report.publish import publish
from rockslab.results.store import write_text


@click.command("report")
@question.arguments
@click.option("-o", "--output", metavar="FILE", help="The page.  [default: comparison.html beside the first run]")
@options.results_dir
def command(runs: tuple[str, ...], output: str | None, results_dir: str, **asked: Any) -> None:
    """With one RUN and no option, write that run's results and report again. Otherwise write a comparison."""
    folders, wanted = question.folders_of(runs, results_dir), question.question_of(**asked)
    if len(set(folders)) == 1 and wanted == Question() and not output:
        publish(folders[0])
        click.echo(folders[0].path / "report.html")
        return
    path = question.page_path(output, folders[0].path.parent, "comparison.html")
    write_text(path, comparison_html(question.answer(folders, wanted)))
    click.echo(path)
