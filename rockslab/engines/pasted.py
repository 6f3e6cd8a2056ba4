"""Benchmark output that has been through a terminal, a mail, a web page or a CI log."""

import re
from collections.abc import Iterator
from pathlib import Path

from rockslab.text import open_text

_MAX_LINE = 65536
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\u200b\ufeff]")
_MARGIN = re.compile(r"(?:[ >|]|\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?\]?)*")
_SPACES = str.maketrans("\xa0\u202f\u2007\t", "    ")


def clean_lines(path: Path) -> Iterator[str]:
    """Lines without colours, quote marks, time stamps and odd spaces. One that was cut off lacks its `\\n`."""
    with open_text(path) as file:
        while line := file.readline(_MAX_LINE):
            line = _COLOUR.sub("", line).translate(_SPACES)
            yield _MARGIN.sub("", line, count=1)
