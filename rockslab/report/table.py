"""A table, the text of its cells, and plain text for the terminal."""

import io
import re
import shutil
import textwrap
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from rockslab.phrases import show_change, show_change_interval, show_number
from rockslab.report.column_widths import fitted

ABSENT = "–"
_WIDTH = 110
"""Of text, and of a table where there is no terminal."""
_NARROWEST = 40
_COMMAND = re.compile(r"`(ansible-playbook|rockslab) [^`]+`")


class Row(NamedTuple):
    cells: Sequence[str]
    style: str = ""
    """`published`, `invalid`, `first` of a group, or nothing."""


class Table(NamedTuple):
    title: str
    columns: Sequence[str]
    rows: Sequence[Row]
    note: str = ""
    text_columns: int = 1
    """The number of columns at the left that hold text. The other columns hold numbers."""
    is_folded: bool = False
    """The page shows only its title at first."""

    def with_notes(self, *notes: str) -> "Table":
        return self._replace(note=" ".join(filter(None, [self.note, *notes])))

    def without_empty_columns(self) -> "Table":
        kept = [at for at in range(len(self.columns)) if any(row.cells[at] not in (ABSENT, "") for row in self.rows)]
        return self._replace(
            columns=[self.columns[at] for at in kept],
            rows=[Row([row.cells[at] for at in kept], row.style) for row in self.rows],
            text_columns=sum(at < self.text_columns for at in kept),
        )


def printable(text: str) -> str:
    """Removes control characters, so that text from a host cannot control the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", " ", text)


def _terminal_width() -> int:
    return max(_NARROWEST, shutil.get_terminal_size((_WIDTH, 24)).columns)


def wrapped(text: str, indent: str = "  ") -> str:
    """A command in backticks stays on one line, so that it can be pasted."""
    joined = _COMMAND.sub(lambda command: command[0].replace(" ", "\0"), printable(text))
    width = min(_WIDTH, _terminal_width())
    lines = textwrap.fill(joined, width, subsequent_indent=indent, break_on_hyphens=False, break_long_words=False)
    return lines.replace("\0", " ")


def show_table(table: Table, every_column: bool = True) -> str:
    """A number is never cut. Columns that the terminal has no room for follow below, or else are left out."""
    headings = list(map(printable, table.columns))
    rows = []
    for row in table.rows:
        cells = [("  " if row.style == "published" else "") + row.cells[0], *row.cells[1:]]
        rows.append([printable(text).replace("\n", " ") for text in cells])
    parts = fitted(headings, rows, table.text_columns, _terminal_width()) if headings else []
    grids = [_grid(headings, rows, table.text_columns, widths) for widths in (parts if every_column else parts[:1])]
    return "\n".join(filter(None, [wrapped(table.title), "\n\n".join(grids), wrapped(table.note, "")]))


def _grid(headings: list[str], rows: list[list[str]], text_columns: int, widths: dict[int, int]) -> str:
    from rich import box
    from rich.console import Console
    from rich.table import Table as Grid
    from rich.text import Text

    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1, 0, 0))
    for column, width in widths.items():
        justify: Literal["left", "right"] = "left" if column < text_columns else "right"
        grid.add_column(Text(headings[column]), justify=justify, width=width, overflow="fold")
    for row in rows:
        grid.add_row(*(Text(row[column]) for column in widths))
    text = io.StringIO()
    Console(file=text, width=10_000, color_system=None).print(grid)
    lines = [line.rstrip() for line in text.getvalue().splitlines()]
    return "\n".join(line.removesuffix("─") for line in lines if line)


def number(value: float | None) -> str:
    """For a figure under the name of its metric, in the unit that the name gives."""
    return ABSENT if value is None else show_number(value)


def change(ratio: float | None) -> str:
    return ABSENT if ratio is None else show_change(ratio)


def change_span(interval: tuple[float, float] | None, ratio: float | None) -> str:
    return show_change_interval(interval, ratio or 0) if interval else ABSENT


def span(interval: tuple[float, float] | None, show: Callable[[float], str]) -> str:
    if not interval:
        return ABSENT
    if interval[1] > 1000 * interval[0] > 0:
        return "very wide"
    return " to ".join(map(show, interval))
