"""A user's own RocksDB database on a host. It is only read."""

import contextlib
import fcntl
import glob
import os
import re
import struct
from typing import List

from rockslab.host import Json, Refusal
from rockslab.host.files import read

_DATABASE_FILE = re.compile(r"CURRENT|IDENTITY|(MANIFEST|OPTIONS)-\d+|\d+\.(sst|ldb|blob|log)")
_FLOCK = struct.Struct("hhqqi")


def files(folder: str) -> List[str]:
    """The paths that make a consistent copy. A `Refusal` if there is none."""
    if not os.path.isfile(os.path.join(folder, "CURRENT")):
        raise Refusal(f"{folder} holds no RocksDB database on this host. Set trace_db to a database's directory.")
    if _is_open(folder):
        raise Refusal(f"A program has {folder} open, so a copy would not be consistent. Give a checkpoint of it.")
    paths = [os.path.join(folder, name) for name in os.listdir(folder) if _DATABASE_FILE.fullmatch(name)]
    return paths if _wal_files(folder) else paths + _wal_elsewhere(folder)


def describe(folder: str) -> Json:
    return {"size_bytes": sum(map(os.path.getsize, files(folder))), "options": _options(folder)}


def _options(folder: str) -> str:
    """The text of the newest OPTIONS file, if there is one."""
    paths = glob.glob(os.path.join(glob.escape(folder), "OPTIONS-*[0-9]"))
    return read(max(paths, key=lambda path: (len(path), path))) + "\n" if paths else ""


def _wal_files(folder: str) -> List[str]:
    return glob.glob(os.path.join(glob.escape(folder), "*[0-9].log"))


def _wal_elsewhere(folder: str) -> List[str]:
    """A checkpoint has never been opened, and its `wal_dir` is that of the database which it was taken from."""
    named = re.search(r"(?m)^\s*wal_dir=(.+)$", _options(folder))
    if not (named and os.path.exists(os.path.join(folder, "LOCK"))):
        return []
    wal_dir = re.sub(r"\\(.)", r"\1", named.group(1).strip())
    if os.path.exists(os.path.join(wal_dir, "CURRENT")):
        return []
    if not _wal_files(wal_dir):
        raise Refusal(
            f"{folder} keeps its WAL in {wal_dir}, which has none on this host, so a copy would lack its newest "
            "writes. Put the WAL's files into the database's directory, or give a checkpoint."
        )
    return _wal_files(wal_dir)


def _is_open(folder: str) -> bool:
    """RocksDB holds a lock on this file while the database is open. Asking about the lock does not take it."""
    with contextlib.suppress(FileNotFoundError), open(os.path.join(folder, "LOCK"), "rb") as file:
        holder = fcntl.fcntl(file, fcntl.F_GETLK, _FLOCK.pack(fcntl.F_WRLCK, os.SEEK_SET, 0, 0, 0))
        return bool(_FLOCK.unpack(holder)[0] != fcntl.F_UNLCK)
    return False
