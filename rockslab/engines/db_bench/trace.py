"""A trace that RocksDB's `StartTrace` recorded: what it holds, and how it reaches a host."""

import json
import os
import struct
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from rockslab.build.recipe import Recipe
from rockslab.build.source import default_cache
from rockslab.engines.db_bench.variables import DbBenchVariables
from rockslab.errors import LabError
from rockslab.host.files import sha256
from rockslab.request.settings import Settings
from rockslab.text import user_path

_RECORD = struct.Struct("<QBI")  # Its time in µs, its type, and the length of what follows.
_MAGIC = b"feedcafedeadbeef"
_END, _WRITE, _GET, _SEEK, _SEEK_FOR_PREV, _MULTIGET = 2, 3, 4, 5, 6, 13
_MOST_FAMILIES = 1000
_LONGEST_KEY_BYTES = 4096
_NUMBER_BYTES = 8
_FORM = "2.json"
"""It changes with the fields of `Trace`."""
_LONGEST_HEADER_BYTES = 4096


class Trace(NamedTuple):
    sha256: str
    requests: int
    """A batch of writes and a MultiGet are one request each."""
    seconds: float
    column_families: int
    """One more than the highest number that a Get or a seek names."""
    gets: int
    seeks: int
    lowest_keys: dict[str, int]
    """By the size of a key: the lowest number among the Gets' keys that have the form of db_bench's keys."""

    def reads_keys_of(self, key_bytes: int, keys: int) -> bool:
        """Whether a Get asks for one of the keys that db_bench loads."""
        return self.lowest_keys.get(str(key_bytes), keys) < keys


def path_in(settings: Settings) -> Path | None:
    given = settings.of(DbBenchVariables).trace
    return user_path(given).absolute() if given else None


def summary(path: Path) -> Trace:
    """Reading a large trace takes long and every plan needs this, so the answer is kept until the file changes."""
    try:
        status = path.stat()
        note = default_cache().with_name("traces") / f"{status.st_dev}-{status.st_ino}-{status.st_ctime_ns}-{_FORM}"
        if note.exists():
            return Trace(*json.loads(note.read_text()))
        trace = _read(path)
    except OSError as error:
        raise LabError(f"The trace {path} cannot be read: {error.strerror}. Check the path.") from None
    note.parent.mkdir(parents=True, exist_ok=True)
    (part := note.with_suffix(f".{id(trace)}")).write_text(json.dumps(trace))
    part.replace(note)
    return trace


def _read(path: Path) -> Trace:
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(_RECORD.size + len(_MAGIC))
        if not head.endswith(_MAGIC):
            raise LabError(f"{path} is not a RocksDB trace. Give a file that DB::StartTrace or --trace_file wrote.")
        first, _, length = _RECORD.unpack_from(head)
        if not len(_MAGIC) <= length <= _LONGEST_HEADER_BYTES:
            raise LabError(f"The trace {path} is damaged: its header claims {length:,} bytes. Record or copy it again.")
        # From trace version 0.2, a map of 8 bytes comes before the column family.
        family_at = 0 if b"Trace Version: 0.1" in file.read(length - len(_MAGIC)) else 8
        last, families, kind = first, 1, 0
        kinds, lowest_keys = Counter[int](), dict[str, int]()
        while kind != _END and len(head := file.read(_RECORD.size)) == _RECORD.size:
            last, kind, length = _RECORD.unpack(head)
            if length > size - file.tell():
                raise LabError(
                    f"The trace {path} is cut off or damaged: after {kinds.total():,} records, a record claims "
                    f"{length:,} bytes. Record or copy it again."
                )
            payload = file.read(min(length, family_at + 4 + _LONGEST_KEY_BYTES))
            file.seek(length - len(payload), os.SEEK_CUR)
            kinds[kind] += 1
            if kind in (_GET, _SEEK, _SEEK_FOR_PREV):
                families = max(families, 1 + int.from_bytes(payload[family_at : family_at + 4], "little"))
            if kind == _GET:
                _note_key(payload[family_at + 4 :], lowest_keys)
    seeks = kinds[_SEEK] + kinds[_SEEK_FOR_PREV]
    requests = kinds[_WRITE] + kinds[_GET] + kinds[_MULTIGET] + seeks
    if not requests or families > _MOST_FAMILIES:
        raise LabError(f"{path} holds no reads or writes that can be replayed. Is it a block cache or an I/O trace?")
    return Trace(sha256(path), requests, (last - first) / 1e6, families, kinds[_GET], seeks, lowest_keys)


def _note_key(field: bytes, lowest_keys: dict[str, int]) -> None:
    """The field has the key's length in front, as a varint. A key of db_bench is a number, padded with zeros."""
    key = field[1 if field[:1] < b"\x80" else 2 :]
    if not key[_NUMBER_BYTES:].strip(b"0"):
        number = int.from_bytes(key[:_NUMBER_BYTES], "big")
        lowest_keys[str(len(key))] = min(number, lowest_keys.get(str(len(key)), number))


def recipe(path: Path) -> Recipe:
    return Recipe(name="upload", title=f"the trace {path.name}", upload=str(path), env={"SHA256": summary(path).sha256})
