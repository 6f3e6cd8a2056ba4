"""Text that has been through a terminal, a mail, a web page or a CI log."""

import html
import re
from collections.abc import Iterator
from pathlib import Path

from rockslab.text import open_text

_MAX_LINE = 65536
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_TAG = re.compile(r"</?(?:pre|code|span|div|p|br|b|tt)(?: [^<>]{0,200})?/?>")
_ENTITY = re.compile(r"&(?:nbsp|gt|lt|amp|quot|#\d{2,4}|#x[0-9a-fA-F]{2,4});")
_TIME = r"(?:\d{4}-\d\d-\d\d[T ]|[A-Z][a-z]{2} [ \d]\d )?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?"
_MARGIN = re.compile(rf"(?:[ \t>|]|\[?{_TIME}\]?)*")
_PLAIN = str.maketrans("\xa0\u202f\u2007\u2009", "    ", "\u200b\ufeff")


def clean_lines(path: Path, keep_tabs: bool = False) -> Iterator[str]:
    """Lines without colours, markup, quote marks, time stamps and odd spaces. One that was cut off lacks its `\\n`."""
    with open_text(path) as file:
        while line := file.readline(_MAX_LINE):
            # Each test is far quicker than the pattern that it spares, which tells in a log of gigabytes.
            if "\x1b" in line:
                line = _COLOUR.sub("", line)
            if "<" in line:
                line = _TAG.sub("", line)
            if "&" in line:
                line = _ENTITY.sub(lambda entity: html.unescape(entity[0]), line)
            if not line.isascii():
                line = line.translate(_PLAIN)
            line = _MARGIN.sub("", line, count=1)
            yield line if keep_tabs else line.replace("\t", " ")


def holds_any(path: Path, signs: tuple[str, ...]) -> bool:
    with open_text(path) as file:
        tail = ""
        while block := file.read(1 << 20).lower():
            if any(sign in tail + block[:100] or sign in block for sign in signs):
                return True
            tail = block[-100:]
    return False
