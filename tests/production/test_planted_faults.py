"""Faults that are planted in real databases, and found from the LOG alone. DB_BENCH names another release."""

import shutil

import pytest

from rockslab.diagnosis.faults import advice_for
from rockslab.diagnosis.faults.remedies import Remedy
from tests.production.databases import MIB, summary_of, written

pytestmark = pytest.mark.slow

PACED = {"benchmark_write_rate_limit": 12 * MIB, "num": 100_000}
READ = {
    "benchmarks": "fillseq,readrandom",
    "duration": 0,
    "reads": 300_000,
    "stats_dump_period_sec": 1,
    "statistics": 1,
}
# By name: the flags, the finding, and a remedy that undoes the fault.
PLANTED = {
    "slow flushes": (
        {"compression_type": "bzip2", "max_write_buffer_number": 2, "num": 40_000},
        "stalls-for-memtables",
        Remedy.FASTER_COMPRESSION,
    ),
    "slow compactions": (
        {"compression_type": "zlib", "min_level_to_compress": 1, "max_background_jobs": 2, "num": 120_000}
        | {"level_compaction_dynamic_level_bytes": 0},
        "stalls-for-level0",
        Remedy.FASTER_COMPRESSION,
    ),
    "a rate limiter": (
        {"rate_limiter_bytes_per_sec": 8 * MIB, "num": 50_000, "max_write_buffer_number": 2},
        "stalls-for-memtables",
        Remedy.HIGHER_RATE_LIMIT,
    ),
    "a low limit on debt": (
        {"soft_pending_compaction_bytes_limit": MIB, "num": 100_000},
        "stalls-for-pending-bytes",
        Remedy.USUAL_PENDING_LIMIT,
    ),
    "stalls before compaction": (
        PACED | {"level0_slowdown_writes_trigger": 4, "level0_stop_writes_trigger": 4},
        "stalls-before-compaction",
        Remedy.USUAL_STALL_LIMITS,
    ),
    "compaction off": ({"disable_auto_compactions": 1}, "level0-piles-up", Remedy.AUTOMATIC_COMPACTION),
    "a level 1 far larger than level 0": (
        {"write_buffer_size": MIB // 4, "max_bytes_for_level_base": 256 * MIB, "num": 60_000}
        | {"level0_file_num_compaction_trigger": 2, "benchmark_write_rate_limit": 2 * MIB},
        "level1-too-large",
        Remedy.LARGER_MEMTABLES,
    ),
    "universal compaction that always merges all": (
        {"compaction_style": 1, "universal_max_size_amplification_percent": 1, "level0_file_num_compaction_trigger": 2}
        | {"num": 80_000, "write_buffer_size": MIB // 2, "benchmark_write_rate_limit": 4 * MIB},
        "high-write-amp",
        Remedy.MORE_SPACE_AMP,
    ),
    "levels that hardly grow": (
        {"benchmarks": "filluniquerandom,overwrite,overwrite,overwrite", "max_bytes_for_level_multiplier": 1.4}
        | {"level_compaction_dynamic_level_bytes": 0, "num": 80_000, "max_bytes_for_level_base": 2 * MIB}
        | {"benchmark_write_rate_limit": 16 * MIB},
        "high-space-amp",
        Remedy.STEEPER_LEVELS,
    ),
    "blobs that are never collected": (
        PACED | {"benchmarks": "fillrandom,overwrite,overwrite,overwrite", "num": 30_000, "enable_blob_files": 1}
        | {"stats_dump_period_sec": 1},
        "blob-garbage",
        Remedy.BLOB_COLLECTION,
    ),
    "tombstones": ({"benchmarks": "fillseq,deleterandom", "num": 300_000}, "many-tombstones", Remedy.COMPACT_DELETIONS),
    "range tombstones": (
        {"benchmarks": "fillseq", "writes_per_range_tombstone": 20, "range_tombstone_width": 2}
        | {"max_num_range_tombstones": 10_000, "disable_auto_compactions": 1, "num": 40_000},
        "many-range-tombstones",
        Remedy.FEWER_RANGE_DELETIONS,
    ),
    "no filter": ({"bloom_bits": 0}, "no-filter", Remedy.BLOOM_FILTER),
    "a tiny cache": (READ | {"cache_size": MIB}, "cache-misses", Remedy.LARGER_CACHE),
    "indexes that crowd the cache": (
        {"cache_size": MIB // 2, "cache_index_and_filter_blocks": 1},
        "index-crowds-the-cache",
        Remedy.LARGER_CACHE,
    ),
    "a small WAL": (
        {"num_column_families": 4, "max_total_wal_size": MIB, "write_buffer_size": 16 * MIB, "num": 40_000},
        "forced-flushes",
        Remedy.LARGER_WAL,
    ),
    "little memory for memtables": (
        {"num_column_families": 4, "db_write_buffer_size": 4 * MIB, "write_buffer_size": 32 * MIB, "num": 100_000},
        "forced-flushes",
        Remedy.MORE_MEMTABLE_MEMORY,
    ),
}  # fmt: skip
HEALTHY = {
    "random writes": PACED,
    "sequential writes": PACED | {"benchmarks": "fillseq"},
    "overwrites": PACED | {"benchmarks": "filluniquerandom,overwrite"},
    "universal compaction": PACED | {"compaction_style": 1},
    "several families": PACED | {"num_column_families": 3},
    "cached reads": READ | {"cache_size": 256 * MIB},
    "a few deletes": PACED | {"benchmarks": "fillseq,deleterandom", "deletes": 10_000},
    "nothing but an opening": {"benchmarks": "fillseq", "num": 1, "bloom_bits": 0, "cache_size": 1024},
}


def advice_from_the_log_alone(folder):
    alone = shutil.copy(folder / "LOG", folder.parent)
    return advice_for(summary_of(folder.parent / alone))


# On a busy machine, compactions come later and take more files at once, so that these faults are not there.
ONLY_ON_AN_IDLE_MACHINE = ("universal compaction that always merges all", "levels that hardly grow")


@pytest.mark.parametrize(
    "fault",
    [pytest.param(fault, marks=[pytest.mark.nightly] * (fault in ONLY_ON_AN_IDLE_MACHINE)) for fault in PLANTED],
)
def test_a_planted_fault_is_named_with_its_cure(fault, tmp_path):
    flags, code, remedy = PLANTED[fault]
    advice = advice_from_the_log_alone(written(tmp_path / "db", **flags))
    print(fault, [advised.evidence.code for advised in advice])
    assert remedy in {advised.evidence.code: advised.remedies[:3] for advised in advice}[code]


@pytest.mark.parametrize("workload", HEALTHY)
def test_a_healthy_database_gets_no_advice(workload, tmp_path):
    advice = advice_from_the_log_alone(written(tmp_path / "db", **HEALTHY[workload]))
    assert [advised.evidence.text for advised in advice] == []


def test_a_failing_compaction_is_named_without_its_path_and_nothing_is_tuned(tmp_path):
    # A file may have 6,000 blocks of 512 bytes, which only a compaction's output exceeds.
    limited = ["sh", "-c", 'trap "" XFSZ; ulimit -f 6000; exec "$@"', "sh"]
    folder = written(tmp_path / "secret", limited, may_fail=True, target_file_size_base=64 * MIB, bloom_bits=0)
    assert "secret" in next(line for line in (folder / "LOG").read_text().splitlines() if "Waiting after" in line)
    (advised,) = advice_from_the_log_alone(folder)
    assert advised.evidence.values["cause"] == "a file outgrew its limit"
