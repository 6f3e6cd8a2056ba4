"""A table, the text of its cells, and plain text for the terminal."""

import io
import re
import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from rockslab.phrases import show_number

ABSENT = "–"
_WIDTH = 110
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
    in_terminal: bool = True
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


def wrapped(text: str, indent: str = "  ") -> str:
    """A command in backticks stays on one line, so that it can be pasted."""
    joined = _COMMAND.sub(lambda command: command[0].replace(" ", "\0"), printable(text))
    lines = textwrap.fill(joined, _WIDTH, subsequent_indent=indent, break_on_hyphens=False, break_long_words=False)
    return lines.replace("\0", " ")


def show_table(table: Table) -> str:
    """The table is as wide as its cells need, so that a number is never cut or wrapped."""
    from rich import box
    from rich.console import Console
    from rich.table import Table as Grid
    from rich.text import Text

    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for index, column in enumerate(table.columns):
        grid.add_column(
            Text(printable(column)), justify="left" if index < table.text_columns else "right", no_wrap=True
        )
    for row in table.rows:
        cells = [("  " if row.style == "published" else "") + row.cells[0], *row.cells[1:]]
        grid.add_row(*(Text(printable(text).replace("\n", " ")) for text in cells))
    text = io.StringIO()
    Console(file=text, width=1000, color_system=None).print(grid)
    lines = [printable(table.title), *(line.rstrip() for line in text.getvalue().splitlines()), wrapped(table.note, "")]
    return "\n".join(filter(None, lines))


def number(value: float | None) -> str:
    """For a figure under the name of its metric, in the unit that the name gives."""
    return ABSENT if value is None else show_number(value)


def change(ratio: float | None) -> str:
    if ratio is None:
        return ABSENT
    return f"{ratio:,.2f}×" if ratio >= 2 else f"{ratio - 1:+.1%}".replace("-", "−")


def span(interval: tuple[float, float] | None, of_ratio: bool = False) -> str:
    if not interval:
        return ABSENT
    if interval[1] > 1000 * interval[0] > 0:
        return "very wide"
    if not of_ratio and interval[0] >= 1e6:
        return " to ".join(f"{number(end / 1e6)}M" for end in interval)
    if of_ratio and interval[1] >= 2:
        return " to ".join(f"{end:,.2f}×" for end in interval)
    return " to ".join(map(change if of_ratio else number, interval))
