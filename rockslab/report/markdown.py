"""A summary as Markdown, for a pull request or a ticket."""

import re

from rockslab.report.summary import Summary
from rockslab.report.table import Table

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_MARKUP = re.compile(r"[\\`*\[\]<>|&~#@$!]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
"""An underscore inside a word means nothing."""
_CODE = re.compile(r"(`[^`]+`)(?!`)")


def _text(text: str) -> str:
    """It stays text: no markup, link, mention or new cell."""
    return _MARKUP.sub(r"\\\g<0>", _CONTROLS.sub(" ", text))


def _prose(text: str) -> str:
    """The lab's sentences have commands and variables between backticks, where Markdown takes nothing as markup."""
    parts = _CODE.split(_CONTROLS.sub(" ", text))
    if any("`" in part for part in parts[::2]):
        return _text(text)
    return "".join(part if place % 2 else _text(part) for place, part in enumerate(parts))


def _table(table: Table) -> str:
    rules = [":--" if index < table.text_columns else "--:" for index in range(len(table.columns))]
    rows = [map(_text, table.columns), rules, *(map(_text, row.cells) for row in table.rows)]
    grid = "\n".join(f"| {' | '.join(cells)} |" for cells in rows)
    return "\n\n".join(filter(None, [f"#### {_text(table.title)}", grid, _prose(table.note)]))


def as_markdown(summary: Summary) -> str:
    remarks = []
    for remark in summary.remarks:
        remarks.append(f"- {_text(remark.heading)}: {_prose(remark.text)}")
        remarks += [f"  - {_prose(detail)}" for detail in remark.details]
    parts = [f"### {_text(summary.heading)}", *map(_prose, summary.answer), *map(_table, summary.tables)]
    return "\n\n".join(filter(None, [*parts, "\n".join(remarks), _prose(summary.ending)])) + "\n"
