"""Real databases, written by db_bench, whose LOGs the tests read."""

import os
import shutil
import subprocess

import pytest

from rockslab.engines.rocksdb.log_summary.files import options_beside, read_log

MIB = 1 << 20
# A sound configuration, a sixty-fourth of the usual size.
SOUND = {
    "benchmarks": "fillrandom",
    "num": 200_000,
    "value_size": 400,
    "write_buffer_size": MIB,
    "max_write_buffer_number": 8,
    "target_file_size_base": MIB,
    "max_bytes_for_level_base": 4 * MIB,
    "level_compaction_dynamic_level_bytes": 1,
    "max_background_jobs": 4,
    "compression_type": "lz4",
    "bloom_bits": 10,
    "cache_size": 64 * MIB,
    "seed": 1,
}


def db_bench():
    """The distribution's. DB_BENCH names another, such as one of the lab's builds."""
    return os.environ.get("DB_BENCH") or shutil.which("db_bench") or pytest.skip("needs db_bench")


def written(folder, before=(), may_fail=False, **flags):
    arguments = [f"--{name}={value}" for name, value in (SOUND | flags).items()]
    subprocess.run([*before, db_bench(), f"--db={folder}", *arguments], check=not may_fail, capture_output=True)
    return folder


def summary_of(place):
    return read_log(place, str(place), options_beside(place))
