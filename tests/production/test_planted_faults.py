"""Faults that are planted in real databases, and found from the LOG alone. DB_BENCH names another release."""

import shutil
import tempfile
from pathlib import Path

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
# The writer waits for each compaction, so that the tree has the same history on a busy machine as on an idle one.
IN_STEP = {"level0_file_num_compaction_trigger": 2, "max_write_buffer_number": 2, "max_background_jobs": 2}
IN_STEP |= {"level0_slowdown_writes_trigger": 3, "level0_stop_writes_trigger": 3}
# By name: the flags, the finding, and a remedy that undoes the fault.
PLANTED = {
    "slow flushes": (
        {"compression_type": "bzip2", "max_write_buffer_number": 2, "num": 40_000},
        "stalls-for-memtables",
        Remedy.FASTER_COMPRESSION,
    ),
    "slow compactions": (
        {"compression_type": "bzip2", "min_level_to_compress": 1, "max_background_jobs": 2, "num": 30_000}
        | {"level_compaction_dynamic_level_bytes": 0, "level0_slowdown_writes_trigger": 10, "value_size": 1000},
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
        IN_STEP | {"write_buffer_size": MIB // 4, "max_bytes_for_level_base": 256 * MIB, "num": 100_000},
        "level1-too-large",
        Remedy.LARGER_MEMTABLES,
    ),
    "universal compaction that always merges all": (
        IN_STEP | {"compaction_style": 1, "universal_max_size_amplification_percent": 1}
        | {"num": 80_000, "write_buffer_size": MIB // 4},
        "high-write-amp",
        Remedy.MORE_SPACE_AMP,
    ),
    "levels that hardly grow": (
        IN_STEP | {"benchmarks": "filluniquerandom" + ",overwrite" * 12, "num": 50_000}
        | {"level_compaction_dynamic_level_bytes": 0, "max_bytes_for_level_base": 3 * MIB // 2}
        | {"max_bytes_for_level_multiplier": 1.4},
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


@pytest.fixture
def in_memory():
    """A drive that other programs keep busy would add faults of its own."""
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        yield Path(folder) / "db"


@pytest.mark.parametrize("fault", PLANTED)
def test_a_planted_fault_is_named_with_its_cure(fault, in_memory):
    flags, code, remedy = PLANTED[fault]
    advice = advice_from_the_log_alone(written(in_memory, **flags))
    print(fault, [advised.evidence.code for advised in advice])
    assert remedy in {advised.evidence.code: advised.remedies[:3] for advised in advice}[code]


def test_the_estimate_of_space_amplification_is_near_the_true_one(in_memory):
    flags = PLANTED["levels that hardly grow"][0]
    family = summary_of(written(in_memory, **flags)).busiest
    assert family.space_amp == pytest.approx(family.stored.entries / flags["num"], rel=0.2)


@pytest.mark.parametrize("workload", HEALTHY)
def test_a_healthy_database_gets_no_advice(workload, in_memory):
    advice = advice_from_the_log_alone(written(in_memory, **HEALTHY[workload]))
    assert [advised.evidence.text for advised in advice] == []


def test_a_failing_compaction_is_named_without_its_path_and_nothing_is_tuned(tmp_path):
    # A file may have 6,000 blocks of 512 bytes, which only a compaction's output exceeds.
    limited = ["sh", "-c", 'trap "" XFSZ; ulimit -f 6000; exec "$@"', "sh"]
    folder = written(tmp_path / "secret", limited, may_fail=True, target_file_size_base=64 * MIB, bloom_bits=0)
    assert "secret" in next(line for line in (folder / "LOG").read_text().splitlines() if "Waiting after" in line)
    (advised,) = advice_from_the_log_alone(folder)
    assert advised.evidence.values["cause"] == "a file outgrew its limit"
