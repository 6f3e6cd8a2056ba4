"""Before a step, copies the user's database at `path` into the step's own folder. The original is only read."""

import contextlib
import fcntl
import os
import re
import shutil
import struct
from typing import Iterator

from rockslab.host import Json, Refusal
from rockslab.host.conditions import Scope

_DATABASE_FILE = re.compile(r"CURRENT|IDENTITY|(MANIFEST|OPTIONS)-\d+|\d+\.(sst|ldb|blob|log)")
_FLOCK = struct.Struct("hhqqi")


def _is_open(folder: str) -> bool:
    """RocksDB holds a lock on this file while the database is open. Asking about the lock does not take it."""
    with contextlib.suppress(FileNotFoundError), open(os.path.join(folder, "LOCK"), "rb") as file:
        holder = fcntl.fcntl(file, fcntl.F_GETLK, _FLOCK.pack(fcntl.F_WRLCK, os.SEEK_SET, 0, 0, 0))
        return bool(_FLOCK.unpack(holder)[0] != fcntl.F_UNLCK)
    return False


@contextlib.contextmanager
def around_step(arguments: Json, step: Scope) -> Iterator[None]:
    source, target = arguments["path"], step.places["data"]
    if not os.path.isfile(os.path.join(source, "CURRENT")):
        raise Refusal(f"{source} holds no RocksDB database on this host. Set trace_db to a database's directory.")
    if _is_open(source):
        raise Refusal(f"A program has {source} open, so a copy would not be consistent. Give a checkpoint of it.")
    paths = [os.path.join(source, name) for name in os.listdir(source) if _DATABASE_FILE.fullmatch(name)]
    size = sum(map(os.path.getsize, paths))
    if size > shutil.disk_usage(target).free:
        raise Refusal(f"A copy of {source} needs {size:,} bytes, and {target} has fewer free. Set data_dir.")
    for path in paths:
        with open(path, "rb") as original, open(os.path.join(target, os.path.basename(path)), "wb") as copy:
            shutil.copyfileobj(original, copy, 1 << 20)
            copy.flush()
            os.fsync(copy.fileno())  # Otherwise the copy would still be written out while the step is timed.
    step.records["copied_database"] = {"path": source, "files": len(paths), "size_bytes": size}
    yield
