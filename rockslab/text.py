"""Text files as people save them, and their paths as people type them."""

import os
import re
from pathlib import Path
from typing import TextIO

from rockslab.errors import LabError

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_SAMPLE_BYTES = 1 << 20


def user_path(text: str) -> Path:
    """Unlike with `Path.expanduser`, `~nobody` is a path that does not exist, and no crash."""
    return Path(os.path.expanduser(text.replace("\0", " ")))


def open_text(path: Path) -> TextIO:
    """UTF-8 or UTF-16, with or without a BOM, or Windows-1252. Every kind of line end reads as `\\n`."""
    import chardet  # `rockslab list` and completion import this module, and must start quickly.

    try:
        with path.open("rb") as file:
            # In bytes, the colour codes of a log would look like binary data.
            sample = file.read(_SAMPLE_BYTES).replace(b"\x1b", b" ")
        encoding = chardet.detect(sample, max_bytes=_SAMPLE_BYTES, include_encodings=_ENCODINGS)["encoding"]
        return path.open(encoding=encoding, errors="replace")
    except OSError as error:
        raise LabError(f"{path} cannot be read: {error.strerror}. Check the path.") from None


def read_text(path: Path, most_characters: int) -> str:
    """All of a small file, without the unseen characters that a copy from a page brings."""
    with open_text(path) as file:
        text = file.read(most_characters + 1)
    if len(text) > most_characters:
        raise LabError(f"{path} has over {most_characters:,} characters, the limit. Is it the right file?")
    return re.sub("[\u200b\ufeff\x1a]", "", text.replace("\xa0", " "))
