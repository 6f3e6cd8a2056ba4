"""Results and plans as plain text."""

import io
import re
import shlex
import textwrap

from rich import box
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from rockslab.plan.model import Plan
from rockslab.report.figures import Table
from rockslab.report.remarks import remarks
from rockslab.report.views import sections
from rockslab.results.model import Results
from rockslab.values import show_bytes, show_seconds

_WIDTH = 110


def _printable(text: str) -> str:
    """A host's words must not steer the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)


def _wrapped(text: str, indent: str = "  ") -> str:
    return textwrap.fill(
        _printable(text), _WIDTH, subsequent_indent=indent, break_on_hyphens=False, break_long_words=False
    )


def show_table(table: Table) -> str:
    """As wide as its cells need: a number is never cut or folded."""
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for index, column in enumerate(table.columns):
        grid.add_column(Text(column), justify="left" if index < table.text_columns else "right", no_wrap=True)
    for row in table.rows:
        cells = ["  " * (row.style == "published") + row.cells[0], *row.cells[1:]]
        grid.add_row(*(Text(_printable(text)) for text in cells))
    text = io.StringIO()
    Console(file=text, width=1000, color_system=None).print(grid)
    lines = [table.title, *(line.rstrip() for line in text.getvalue().splitlines()), _wrapped(table.note, "")]
    return "\n".join(filter(None, lines))


def show_results(results: Results) -> str:
    measurements, run = results.measurements, results.run
    valid = sum(one.valid for one in measurements)
    builds = ", ".join(dict.fromkeys(one.build for one in measurements)) or "nothing measured"
    parts = [
        f"{run.id}: {results.state}, {valid} of {len(measurements)} valid · size={run.request.settings.size} · {builds}"
    ]
    for view, shown in sections(results):
        parts += [show_table(table) for table in view.tables(shown, results) if table.in_terminal]
    said = [_wrapped(f"{remark.kind.capitalize()} ({remark.subject}): {remark.text}") for remark in remarks(results)]
    return "\n\n".join(filter(None, [*parts, "\n".join(said)]))


def show_plan(plan: Plan, in_full: bool) -> str:
    steps = sum(len(series.steps) for series in plan.series)
    seconds = sum(series.guessed_seconds for series in plan.series)
    lines = [f"plan: {steps} steps, roughly {show_seconds(max(60, round(seconds, -1) // 60 * 60))}, builds aside"]
    places = {(role, place.path): place for series in plan.series for role, place in series.places.items()}
    for (role, path), place in places.items():
        most = max(series.places[role].space_bytes for series in plan.series if role in series.places)
        where = "a private tmpfs" if place.tmpfs_bytes else f"{path.rpartition('/')[0] or '/'} ({place.fstype})"
        lines.append(f"  {role}: up to {show_bytes(most)} on {where}")
    found = dict.fromkeys(deviation for series in plan.series for deviation in series.deviations)
    if not in_full:
        return "\n".join(lines + [f"  {deviation}" for deviation in found if deviation.what.endswith("storage")])
    for series in plan.series:
        if series.repeat == 1:
            lines.append(f"{series.scenario} on {series.build}")
            lines += [f"  {command.step}: {shlex.join(command.argv)}" for command in series.steps.values()]
    return "\n".join([*lines, "deviations", *(f"  {deviation}" for deviation in found)])
