"""How a step on YCSB's keys differs from YCSB 0.17 with its RocksDB binding. docs/ycsb.md explains each."""

from rockslab.engines.paced.flags import Flags
from rockslab.findings.deviations import Deviation

_CLIENT = Deviation(
    what="client",
    published="YCSB, in Java",
    ours="the paced driver, in C++",
    reason="it times only RocksDB, without JNI and the coding of fields",
)
_LOAD = Deviation(
    what="load",
    published="ordinary inserts",
    ours="bulk load, then a full compaction",
    reason="every run starts from the same tree",
    effect="minor",
)
_VALUES = Deviation(
    what="values",
    published="ten fields of random text",
    ours="random bytes with a checksum",
    reason="each read is verified; zstd or zlib would shrink YCSB's values, but not these",
    effect="minor",
)
_ZIPFIAN = Deviation(
    what="Zipfian ranks",
    published="Gray's approximation",
    ours="exact",
    reason="the driver's generator follows Zipf's law for any exponent",
    effect="minor",
)
_NEW_KEYS = Deviation(
    what="scrambled keys",
    published="loaded and inserted keys",
    ours="loaded keys",
    reason="a timed run does not know its number of inserts beforehand",
    effect="minor",
)


def deviations(flags: Flags) -> list[Deviation]:
    if flags.key_format != "ycsb":
        return []
    applies = {
        _CLIENT: True,
        _LOAD: True,
        _VALUES: True,
        _ZIPFIAN: flags.distribution in ("scrambled", "latest"),
        _NEW_KEYS: flags.distribution == "scrambled" and flags.inserted_share > 0,
    }
    return [deviation for deviation, holds in applies.items() if holds]
