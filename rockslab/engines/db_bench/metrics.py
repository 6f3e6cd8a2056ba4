"""The metrics that only db_bench gives, and its columns."""

from rockslab.metrics import (
    AMOUNT,
    COST,
    COUNT_OF_EACH,
    DECLARED,
    DEVICE_WRITE_AMP,
    HIT_RATE,
    LATENCIES,
    MB_PER_SEC,
    OPS_PER_SEC,
    SHARE,
    STEP_SECONDS,
    TIME,
    WRITE_AMP,
    WRITES_PER_SEC,
    Topic,
    declare,
)

declare("lookups_per_thread", "lookups of a thread", COUNT_OF_EACH, meaning="The lookups of one thread.")
_WRITES_ASKED = declare(
    "writes_asked_per_sec",
    "asked",
    WRITES_PER_SEC.unit,
    heading="asked",
    meaning="The rate that the background writer was asked for.",
)

# A benchmark with several kinds of operation has a histogram for each.
_TABULATED_KINDS = ("read", "write", "seek", "merge", "delete")
for _kind in (*_TABULATED_KINDS, "update", "compress", "uncompress", "crc", "hash", "op", "multiscan"):
    for _latency in LATENCIES.values():
        declare(
            f"{_kind}_{_latency.name}",
            f"{_kind} {_latency.label}",
            _latency.unit,
            TIME,
            meaning="db_bench's latency for one kind of operation, such as `read_p99_us`.",
            family="OP_PERCENTILE_us",
        )

for _moment in ("before", "after"):
    declare(f"level0_files_{_moment}", f"files in level 0 {_moment}", COUNT_OF_EACH, meaning="The files in level 0.")
    declare(f"levels_{_moment}", f"levels {_moment}", COUNT_OF_EACH, meaning="The levels that hold a file.")

TOTALS = {
    part: declare(
        f"total_{part.name}",
        f"{part.label} with the load".strip(),
        part.unit,
        part.direction,
        meaning="The figure of a compaction and its load together.",
    )
    for part in (OPS_PER_SEC, MB_PER_SEC, STEP_SECONDS, WRITE_AMP, DEVICE_WRITE_AMP)
}
"""A compaction and the load before it as one job, by the metric that either has alone."""

# RocksDB's own statistics.
ROCKSDB_WRITE_AMP = declare(
    "rocksdb_write_amp",
    "bytes of tables for each byte flushed",
    AMOUNT,
    COST,
    topic=Topic.STATISTICS,
    meaning="RocksDB's own W-Amp, which divides by the bytes flushed.",
)
for _rate in ("block_cache_hit_rate", "memtable_hit_rate", "bloom_filter_useful_rate"):
    declare(
        f"rocksdb_{_rate}",
        _rate,
        SHARE,
        topic=Topic.STATISTICS,
        meaning="From RocksDB's statistics, with `statistics=1`.",
    )
for _task in ("get", "seek", "write", "table_read", "wal_sync", "flush", "compaction"):
    declare(
        f"rocksdb_{_task}_us",
        f"{_task}_us",
        AMOUNT,
        TIME,
        topic=Topic.STATISTICS,
        meaning="A mean time from RocksDB's statistics.",
    )

COLUMNS = (*(DECLARED[f"{kind}_p99_us"] for kind in _TABULATED_KINDS), HIT_RATE, WRITES_PER_SEC, _WRITES_ASKED)
