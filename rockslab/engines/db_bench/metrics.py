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

declare("lookups_per_thread", "lookups of a thread", COUNT_OF_EACH)
_WRITES_ASKED = declare("writes_asked_per_sec", "asked", WRITES_PER_SEC.unit, heading="asked")

# A benchmark with several kinds of operation has a histogram for each.
_TABULATED_KINDS = ("read", "write", "seek", "merge", "delete")
for _kind in (*_TABULATED_KINDS, "update", "compress", "uncompress", "crc", "hash", "op", "multiscan"):
    for _latency in LATENCIES.values():
        declare(f"{_kind}_{_latency.name}", f"{_kind} {_latency.label}", _latency.unit, TIME)

for _moment in ("before", "after"):
    declare(f"level0_files_{_moment}", f"files in level 0 {_moment}", COUNT_OF_EACH)
    declare(f"levels_{_moment}", f"levels {_moment}", COUNT_OF_EACH)

TOTALS = {
    part: declare(f"total_{part.name}", f"{part.label} with the load".strip(), part.unit, part.direction)
    for part in (OPS_PER_SEC, MB_PER_SEC, STEP_SECONDS, WRITE_AMP, DEVICE_WRITE_AMP)
}
"""A compaction and the load before it as one job, by the metric that either has alone."""

# RocksDB's own statistics.
ROCKSDB_WRITE_AMP = declare(
    "rocksdb_write_amp", "bytes of tables for each byte flushed", AMOUNT, COST, topic=Topic.STATISTICS
)
for _rate in ("block_cache_hit_rate", "memtable_hit_rate", "bloom_filter_useful_rate"):
    declare(f"rocksdb_{_rate}", _rate, SHARE, topic=Topic.STATISTICS)
for _task in ("get", "seek", "write", "table_read", "wal_sync", "flush", "compaction"):
    declare(f"rocksdb_{_task}_us", f"{_task}_us", AMOUNT, TIME, topic=Topic.STATISTICS)

COLUMNS = (*(DECLARED[f"{kind}_p99_us"] for kind in _TABULATED_KINDS), HIT_RATE, WRITES_PER_SEC, _WRITES_ASKED)
