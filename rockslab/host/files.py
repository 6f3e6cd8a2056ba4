"""Reading and writing small files, so that a crash never leaves half of one."""

import contextlib
import fcntl
import functools
import json
import os
import weakref
from typing import Any, Dict, Iterator, Union

AnyPath = Union[str, "os.PathLike[str]"]
_BLOCK_BYTES = 8192


def read(path: str, default: str = "") -> str:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.readall().decode(errors="replace").strip()
    except OSError:
        return default


class OpenFiles:
    """Files of /proc that are read again and again. A file that stays open costs a third as much to read."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._descriptors: Dict[str, int] = {}
        weakref.finalize(self, _close_all, self._descriptors)

    def line(self, path: str) -> str:
        """A file of one short line, in one system call. Empty if its process or thread has ended."""
        return self._read(path, 0).decode(errors="replace")

    def text(self, path: str) -> str:
        content = b""
        while True:
            block = self._read(path, len(content))
            if not block:
                return content.decode(errors="replace")
            content += block

    def close(self) -> None:
        _close_all(self._descriptors)

    def _read(self, path: str, offset: int) -> bytes:
        try:
            if path not in self._descriptors:
                self._descriptors[path] = os.open(path, os.O_RDONLY)
            try:
                return os.pread(self._descriptors[path], _BLOCK_BYTES, offset)
            finally:
                if len(self._descriptors) > self._most:
                    os.close(self._descriptors.pop(path))
        except OSError:
            return b""


def _close_all(descriptors: Dict[str, int]) -> None:
    while descriptors:
        os.close(descriptors.popitem()[1])


def read_json(path: str) -> Any:
    """None for a file that is missing or damaged."""
    try:
        return json.loads(read(path))
    except ValueError:
        return None


def write_json(path: str, value: Any, mode: int = 0o666) -> None:
    try:
        with open(path + ".part", "w", encoding="utf-8", opener=functools.partial(os.open, mode=mode)) as file:
            file.write(json.dumps(value, indent=1))
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        error.filename = path  # An error of `flush` names no file.
        raise
    os.replace(path + ".part", path)


def write_durably(path: str, value: Any) -> None:
    """For a record of what is on the drives: it must outlive a power cut that their contents outlive."""
    folder = os.path.dirname(path)
    os.makedirs(folder, exist_ok=True)
    write_json(path, value)
    descriptor = os.open(folder, os.O_RDONLY)
    os.fsync(descriptor)
    os.close(descriptor)


@contextlib.contextmanager
def in_turn(folder: AnyPath) -> Iterator[None]:
    """One process at a time works in the folder."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with contextlib.suppress(OSError):  # NFS locks no folder.
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def sha256(path: AnyPath) -> str:
    import hashlib  # It loads OpenSSL, which would add to the runner's memory.

    digest = hashlib.sha256()
    with open(path, "rb") as file:
        for block in iter(lambda: file.read(1 << 20), b""):
            digest.update(block)
    return digest.hexdigest()
