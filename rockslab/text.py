"""Text files as people save them, and their paths as people type them."""

import codecs
import os
import re
from pathlib import Path
from typing import TextIO

from rockslab.errors import LabError


def _windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", errors="replace"), error.end


codecs.register_error("rockslab-1252", _windows_1252)


def user_path(text: str) -> Path:
    """Unlike with `Path.expanduser`, `~nobody` is a path that does not exist, and no crash."""
    return Path(os.path.expanduser(text.replace("\0", " ")))


def open_text(path: Path) -> TextIO:
    """UTF-8 or UTF-16, with or without a BOM, or Windows-1252. Every kind of line end reads as `\\n`."""
    try:
        with path.open("rb") as file:
            start = file.read(4)
        if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return path.open(encoding="utf-16", errors="replace")
        for encoding, high_bytes in (("utf-16-le", start[1::2]), ("utf-16-be", start[::2])):
            if high_bytes == b"\0\0":
                return path.open(encoding=encoding, errors="replace")
        return path.open(encoding="utf-8-sig", errors="rockslab-1252")
    except OSError as error:
        raise LabError(f"{path} cannot be read: {error.strerror}. Check the path.") from None


def read_text(path: Path, most_characters: int) -> str:
    """All of a small file, without the unseen characters that a copy from a page brings."""
    with open_text(path) as file:
        text = file.read(most_characters + 1)
    if len(text) > most_characters:
        raise LabError(f"{path} has over {most_characters:,} characters, the limit. Is it the right file?")
    return re.sub("[\u200b\ufeff\x1a]", "", text.replace("\xa0", " "))
