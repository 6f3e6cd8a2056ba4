"""How a table fits a terminal: long text wraps, and the columns that are left over go into another table below."""

from collections.abc import Sequence
from typing import NamedTuple

GAP = 2
_MOST_LABELS = 2
_LONGEST_FIGURE = 22
"""A longer cell holds words, such as a verdict, even in a column of numbers."""


class _Need(NamedTuple):
    least: int
    of_cells: int
    """No cell wraps, but the heading may."""
    whole: int


def _need(heading: str, cells: Sequence[str], is_text: bool, wrap_at: int, line_width: int) -> _Need:
    longest_cell = max(map(len, cells), default=0)
    longest_word = max((len(word) for text in (heading, *cells) for word in text.split(" ")), default=0)
    of_cells = max(longest_cell, longest_word)
    least = of_cells
    if is_text or longest_cell > _LONGEST_FIGURE:
        least = min(of_cells, max(longest_word, wrap_at), line_width // 2 - GAP)
    return _Need(max(1, least), of_cells, max(of_cells, len(heading)))


def _total(widths: Sequence[int]) -> int:
    return sum(widths) + GAP * (len(widths) - 1)


def _widened(needs: dict[int, _Need], line_width: int) -> dict[int, int]:
    """Spare room goes to cells before headings, and first to the column that lacks least."""
    widths = {column: need.least for column, need in needs.items()}
    for wanted in ({at: need.of_cells for at, need in needs.items()}, {at: need.whole for at, need in needs.items()}):
        for _, column in sorted((wanted[at] - widths[at], at) for at in widths):
            spare = line_width - _total(list(widths.values()))
            widths[column] = max(widths[column], min(wanted[column], widths[column] + spare))
    return widths


def fitted(
    headings: Sequence[str], rows: Sequence[Sequence[str]], text_columns: int, line_width: int
) -> list[dict[int, int]]:
    """For each part of the table, the width of each of its columns. Every part begins with the rows' names."""
    # Text is wrapped tightly only if that keeps the table in one part.
    for wrap_at in (line_width // 4, 2 * line_width // 5):
        needs = []
        for column, heading in enumerate(headings):
            needs.append(_need(heading, [row[column] for row in rows], column < text_columns, wrap_at, line_width))
        if _total([need.least for need in needs]) <= line_width:
            break
    labels = list(range(min(text_columns, _MOST_LABELS, len(needs) - 1)))
    widest = max(need.least for need in needs[len(labels) :])
    while labels and _total([*(needs[label].least for label in labels), widest]) > line_width:
        labels.pop()
    parts = [list(labels)]
    for column in range(len(labels), len(needs)):
        if _total([needs[other].least for other in (*parts[-1], column)]) > line_width:
            parts.append(list(labels))
        parts[-1].append(column)
    return [_widened({column: needs[column] for column in part}, line_width) for part in parts if part != labels]
