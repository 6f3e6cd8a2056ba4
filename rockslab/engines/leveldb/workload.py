"""The flags of LevelDB's db_bench, and what a set of them makes it do."""

from collections.abc import Callable
from typing import NamedTuple

from rockslab import values
from rockslab.engines.leveldb.variables import LevelDbVariables
from rockslab.engines.rocksdb import value_size
from rockslab.engines.rocksdb.engine import checked_double
from rockslab.errors import LabError, unknown
from rockslab.request.settings import Settings

READS = ("readrandom", "readwhilewriting")
BENCHMARKS = ("fillseq", "fillbatch", "fillrandom", "overwrite", *READS)
BATCH_KEYS = 1000
WAITING = {"benchmarks": "readrandom", "reads": "1", "threads": "1", "use_existing_db": "1"}
"""The flags of a command that opens the database, and that the runner keeps from ending until it is idle."""
_KEY_DIGITS = 16
_MIB, _GIB = 1 << 20, 1 << 30


class Flag(NamedTuple):
    """A value outside the range would overflow, or be clipped silently."""

    read: Callable[[object], int]
    default: int
    least: int = 0
    most: int = 2**31 - 1


_NUMBERS = {
    "num": Flag(values.count, 1_000_000, 1, 2_000_000_000),
    "reads": Flag(values.count, 0, 1, 2_000_000_000),
    "threads": Flag(values.count, 1, 1, 10_000),
    "value_size": Flag(values.size_bytes, 100, 0, _MIB - 1),
    "key_prefix": Flag(values.size_bytes, 0, 0, 1000),
    "write_buffer_size": Flag(values.size_bytes, 4 * _MIB, 64 << 10, _GIB),
    "max_file_size": Flag(values.size_bytes, 2 * _MIB, _MIB, _GIB),
    "block_size": Flag(values.size_bytes, 4096, 1024, 4 * _MIB),
    "cache_size": Flag(values.size_bytes, 8 * _MIB),
    "bloom_bits": Flag(values.count, 0),
    "open_files": Flag(values.count, 1000),
    "histogram": Flag(values.truth, 0),
    "reuse_logs": Flag(values.truth, 0),
    "use_existing_db": Flag(values.truth, 0),
}


def _value(name: str, text: str) -> str:
    if name == "benchmarks":
        if (benchmark := text.strip(", ")) not in BENCHMARKS:
            raise LabError(f"{text!r} is not one of {', '.join(BENCHMARKS)}. Give each step one of these.")
        return benchmark
    if name == "compression_ratio":
        return checked_double(text)
    flag = _NUMBERS[name]
    return str(values.within(flag.read, flag.least, flag.most)(text))


def normalise(flags: dict[str, str]) -> dict[str, str]:
    known, normal = ("benchmarks", "compression_ratio", *_NUMBERS), {}
    for name, text in flags.items():
        if name == "db":
            raise LabError("The lab chooses --db, so that no two databases share it. Set data_dir.")
        if name not in known:
            raise unknown("LevelDB flag", name, known)
        try:
            normal[name] = _value(name, text)
        except LabError as error:
            raise LabError(f"LevelDB's flag {name}: {error}") from None
    return normal


def overrides(settings: Settings) -> dict[str, str]:
    """`leveldb_flags`, and those of `flags` that shape an entry, so that both engines write the same data."""
    shared = {name: value for name, value in settings.flags.items() if name in ("value_size", "compression_ratio")}
    if "key_size" in settings.flags:
        if (prefix := values.size_bytes(settings.flags["key_size"]) - _KEY_DIGITS) < 0:
            raise LabError(f"LevelDB's db_bench cannot write keys of under {_KEY_DIGITS} bytes. Raise key_size.")
        shared["key_prefix"] = str(prefix)
    for_leveldb = settings.of(LevelDbVariables).leveldb_flags
    for name, instead in (("num", "`keys`"), ("benchmarks", "a scenario"), ("use_existing_db", "a scenario")):
        if name in for_leveldb:
            raise LabError(f"leveldb_flags cannot set {name}, which must fit the other steps. Use {instead}.")
    return normalise(shared | value_size.as_flag(settings) | for_leveldb)


class Workload:
    def __init__(self, flags: dict[str, str]) -> None:
        self.flags = flags
        self.benchmark = flags.get("benchmarks", "")

    def number(self, flag: str) -> int:
        return int(self.flags.get(flag, _NUMBERS[flag].default))

    @property
    def entry_bytes(self) -> int:
        return _KEY_DIGITS + self.number("key_prefix") + self.number("value_size")

    @property
    def settles(self) -> bool:
        return WAITING.items() <= self.flags.items()

    @property
    def operations_per_thread(self) -> int:
        """Each one reads or writes `num` keys, in whole batches, unless `reads` is set."""
        keys = self.number("num")
        if self.benchmark in READS:
            return self.number("reads") or keys
        return keys + (-keys % BATCH_KEYS if self.benchmark == "fillbatch" else 0)

    @property
    def operations(self) -> int:
        return self.operations_per_thread * self.number("threads")
