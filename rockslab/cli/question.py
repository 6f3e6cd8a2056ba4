"""What `compare`, `report` and `history` share: their arguments, their page and their gate."""

import re
import shlex
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn

import click

from rockslab.analysis.comparison.compare import compare
from rockslab.analysis.comparison.gate import Gate
from rockslab.analysis.comparison.model import Comparison, Question
from rockslab.cli import options
from rockslab.errors import LabError
from rockslab.phrases import listed
from rockslab.report.table import printable
from rockslab.results.digest import Digest, read_digest
from rockslab.results.folders import results_root, stored_label
from rockslab.results.store import RunFolder, find_run
from rockslab.text import user_path
from rockslab.values import names, share

_FEWEST_RUNS_OF_A_HISTORY = 4
_OPTIONS = (
    options.runs,
    click.option("--by", multiple=True, metavar="FACT", help="Group by a fact, host, run, build, setting or work."),
    click.option("--metric", multiple=True, metavar="NAME", help="Any metric.  [default: each benchmark's main one]"),
    click.option("--baseline", default="", metavar="GROUP", help="[default: the largest group, else the first]"),
    click.option("--only", multiple=True, metavar="FACT=VALUE", help="Keep only these; takes * and commas."),
    click.option("--weight", multiple=True, metavar="SCENARIO=N", help="Its weight in the answer.  [default: 1]"),
    click.option("--precision", metavar="SHARE", help="Call sides equal if they surely differ by less: 2%."),
)


def arguments(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def question_of(
    by: Sequence[str],
    metric: Sequence[str],
    baseline: str,
    only: Sequence[str],
    weight: Sequence[str] = (),
    precision: str | None = None,
) -> Question:
    margin = None if precision is None else share(precision)
    if margin == 0:
        raise LabError("No measurement can show that two sides are exactly equal. Give a --precision such as 2%.")
    weights = tuple(part for text in weight for part in re.split(r",(?=[^,=]+=)", text))
    return Question(names(",".join(by)), names(",".join(metric)), baseline.strip(), tuple(only), weights, margin)


def folders_of(runs: Sequence[str], results_dir: str) -> list[RunFolder]:
    root = results_root(results_dir)
    return [find_run(run, root) for run in runs or ["latest"]]


def page_path(output: str | None, directory: Path, name: str) -> Path:
    path = user_path(output).resolve() if output else directory.resolve() / name
    if path.is_dir():
        path /= name
    if path.exists() and path.suffix.lower() not in (".html", ".htm"):
        raise LabError(f"{path} exists, and is not an HTML file. Nothing was changed. Name a file that ends in .html.")
    return path


def end_with(gate: Gate) -> NoReturn:
    lines = [f"Doubt: {text}" for text in gate.doubts] + [f"Regression: {text}" for text in gate.regressions]
    lines += [] if gate.regressions else [f"No regression of over {100 * gate.threshold:g}% was shown."]
    click.echo("\n".join(["", *map(printable, lines)]), err=True)
    sys.exit(bool(gate.regressions))


def history_advice(folders: Sequence[RunFolder]) -> str:
    """Many runs with one label are probably a nightly job's, and a comparison knows nothing of their order."""
    ((label, count),) = Counter(stored_label(folder.path) for folder in set(folders)).most_common(1)
    if count < _FEWEST_RUNS_OF_A_HISTORY:
        return ""
    return (
        f"{count:,} of these runs have the same label, and a comparison ignores their dates. "
        f"`rockslab history {shlex.quote(label)}` says when a figure changed, and whether it is still worse."
    )


def _digests(folders: Sequence[RunFolder]) -> list[Digest]:
    """Two copies of a run count once. Two runs that only share their name are told apart by their folders."""
    names: dict[tuple[str, str], str] = {}
    digests = []
    for folder in folders:
        uuid, digest = folder.run().uuid, read_digest(folder)
        is_first = digest.run not in names.values()
        name = names.setdefault((digest.run, uuid), digest.run if is_first else f"{digest.run} ({folder.path})")
        digests.append(digest._replace(run=name))
    return digests


def answer(folders: Sequence[RunFolder], question: Question, for_programs: bool = False) -> Comparison:
    """A program gets the same answer with and without raw files, so its note on them goes to stderr."""
    digests = _digests(folders)
    comparison = compare(digests, question)
    notes = [f"{digest.run}: {note}" for digest in digests for note in digest.notes]
    if comparison.answer and (advice := history_advice(folders)):
        caveats = [advice, *comparison.answer.caveats]
        comparison = comparison._replace(answer=comparison.answer._replace(caveats=caveats))
    if not for_programs:
        comparison = comparison._replace(notes=[*notes, *comparison.notes])
    elif notes:
        click.echo(printable("\n".join(notes)), err=True)
    if not comparison.rankings:
        reasons = listed(
            (f"{name}: {text}" for name, host in comparison.hosts.items() for text in host.troubles), 3, "\n"
        )
        raise LabError(f"There is no valid measurement to compare. `rockslab show RUN` tells more.\n{reasons}".strip())
    return comparison
