"""Putting a database into the page cache, and taking it out."""

import os
from typing import IO, Iterator


def _opened_files(folder: str) -> Iterator[IO[bytes]]:
    for parent, _, names in os.walk(folder):
        for name in names:
            with open(os.path.join(parent, name), "rb", buffering=0) as file:
                yield file


def evict(folder: str) -> None:
    for file in _opened_files(folder):
        os.fdatasync(file.fileno())  # Dirty pages would stay.
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def fill(folder: str) -> None:
    for file in _opened_files(folder):
        while file.read(1 << 20):
            pass
