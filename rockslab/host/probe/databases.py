"""A user's own RocksDB database on a host. It is only read."""

import contextlib
import fcntl
import os
import re
import struct
from typing import List

from rockslab.host import Refusal

_DATABASE_FILE = re.compile(r"CURRENT|IDENTITY|(MANIFEST|OPTIONS)-\d+|\d+\.(sst|ldb|blob|log)")
_FLOCK = struct.Struct("hhqqi")


def files(folder: str) -> List[str]:
    """The paths that make a consistent copy. A `Refusal` if there is none."""
    if not os.path.isfile(os.path.join(folder, "CURRENT")):
        raise Refusal(f"{folder} holds no RocksDB database on this host. Set trace_db to a database's directory.")
    if _is_open(folder):
        raise Refusal(f"A program has {folder} open, so a copy would not be consistent. Give a checkpoint of it.")
    return [os.path.join(folder, name) for name in os.listdir(folder) if _DATABASE_FILE.fullmatch(name)]


def size_bytes(folder: str) -> int:
    return sum(map(os.path.getsize, files(folder)))


def _is_open(folder: str) -> bool:
    """RocksDB holds a lock on this file while the database is open. Asking about the lock does not take it."""
    with contextlib.suppress(FileNotFoundError), open(os.path.join(folder, "LOCK"), "rb") as file:
        holder = fcntl.fcntl(file, fcntl.F_GETLK, _FLOCK.pack(fcntl.F_WRLCK, os.SEEK_SET, 0, 0, 0))
        return bool(_FLOCK.unpack(holder)[0] != fcntl.F_UNLCK)
    return False
