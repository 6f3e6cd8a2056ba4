"""Text that has been through a terminal, a mail, a web page or a CI log."""

import html
import io
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from rockslab.text import open_text

_MAX_LINE = 65536
_BLOCK = 1 << 18
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_TAG = re.compile(r"</?(?:pre|code|span|div|p|br|b|tt)(?: [^<>\n]{0,200})?/?>")
_ENTITY = re.compile(r"&(?:nbsp|gt|lt|amp|quot|#\d{2,4}|#x[0-9a-fA-F]{2,4});")
_TIME = r"(?:\d{4}-\d\d-\d\d[T ]|[A-Z][a-z]{2} [ \d]\d )?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?"
# A pattern that starts with a fixed character is searched far faster than one that starts with `^`.
_MARGIN = re.compile(rf"\n(?![a-z(.\n-])(?>(?:[ \t>|]+|\[?{_TIME}\]?)+)")
_PLAIN = dict.fromkeys("\xa0\u202f\u2007\u2009", " ") | dict.fromkeys("\u200b\ufeff", "")


def clean_blocks(path: Path, keep_tabs: bool = False) -> Iterator[str]:
    """Many lines at a time, without colours, markup, quote marks, time stamps and odd spaces."""
    with open_text(path) as file:
        while block := file.read(_BLOCK) + file.readline(_MAX_LINE):
            # Each test is far quicker than the pattern that it spares, which matters in a log of gigabytes.
            if "\x1b" in block:
                block = _COLOUR.sub("", block)
            if "<" in block:
                block = _TAG.sub("", block)
            if "&" in block:
                block = _ENTITY.sub(lambda entity: html.unescape(entity[0]), block)
            for odd, plain in _PLAIN.items():
                block = block.replace(odd, plain)
            block = _MARGIN.sub("\n", "\n" + block)[1:]
            yield block if keep_tabs else block.replace("\t", " ")


def clean_lines(path: Path, keep_tabs: bool = False) -> Iterator[str]:
    """The lines of `clean_blocks`. A line that was cut off lacks its `\\n`."""
    for block in clean_blocks(path, keep_tabs):
        yield from iter(partial(io.StringIO(block).readline, _MAX_LINE), "")


def holds_any(path: Path, signs: tuple[str, ...]) -> bool:
    with open_text(path) as file:
        tail = ""
        while block := file.read(1 << 20).lower():
            if any(sign in tail + block[:100] or sign in block for sign in signs):
                return True
            tail = block[-100:]
    return False
