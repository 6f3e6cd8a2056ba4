"""A workload of db_bench's, copied from its LOG alone and run on the paced driver."""

import json
import re
import shutil

import pytest

from rockslab.importer.from_log import import_log
from tests.production.databases import MIB, summary_of, written
from tests.real_steps import judged_series

pytestmark = pytest.mark.nightly  # Whether writes stall depends on an idle machine.

LARGER = {"write_buffer_size": 4 * MIB, "target_file_size_base": 4 * MIB, "max_bytes_for_level_base": 16 * MIB}
PACED = LARGER | {"benchmark_write_rate_limit": 20 * MIB}
WORKLOADS = {
    "a random fill that stalls": [
        LARGER | {"num": 3_000_000, "value_size": 100, "max_write_buffer_number": 2, "max_background_jobs": 2}
        | {"compression_type": "zlib", "level_compaction_dynamic_level_bytes": 0}
    ],
    "batches of overwrites in an old database": [
        LARGER | {"benchmarks": "filluniquerandom,overwrite", "num": 600_000},
        PACED | {"benchmarks": "overwrite", "num": 600_000, "use_existing_db": 1, "batch_size": 10}
        | {"writes": 900_000, "stats_dump_period_sec": 5},
    ],
    "large values under universal compaction": [
        PACED | {"num": 200_000, "value_size": 2000, "key_size": 40, "compaction_style": 1, "compression_ratio": 0.25}
    ],
    "a sequential fill": [PACED | {"benchmarks": "fillseq", "num": 600_000, "compression_type": "none"}],
    "a fill behind a rate limiter": [LARGER | {"num": 700_000, "rate_limiter_bytes_per_sec": 30 * MIB}],
    "deletes among overwrites": [
        LARGER | {"benchmarks": "filluniquerandom,compact", "num": 1_500_000, "value_size": 200},
        LARGER | {"benchmarks": "overwrite,deleterandom,overwrite,deleterandom,overwrite", "use_existing_db": 1}
        | {"num": 1_500_000, "writes": 400_000, "deletes": 300_000, "value_size": 200, "seed": 77},
    ],
}  # fmt: skip


def counted(log):
    """Write amplification and stall lines, without the lab's reader."""
    lines = log.read_text().splitlines()
    events = [json.loads(line.partition("EVENT_LOG_v1")[2]) for line in lines if "EVENT_LOG_v1" in line]
    events = events[[event["event"] for event in events].index("flush_started") :]
    flushes = {event["job"] for event in events if event["event"] == "flush_started"}
    files = [event for event in events if event["event"] == "table_file_creation"]
    flushed = sum(file["file_size"] for file in files if file["job"] in flushes)
    stalls = sum(bool(re.search("St(all|opp)ing writes", line)) for line in lines)
    return sum(file["file_size"] for file in files) / flushed, stalls


@pytest.mark.parametrize("workload", WORKLOADS)
def test_a_copy_has_the_write_amplification_the_size_and_the_stalls_of_its_original(workload, paced_binary, tmp_path):
    for flags in WORKLOADS[workload]:
        original = written(tmp_path / "original", **flags)
    size = sum(file.stat().st_size for file in original.glob("*.sst"))
    shutil.copy(original / "LOG", tmp_path / "LOG")
    shutil.rmtree(original)
    (tmp_path / "copy.yml").write_text(import_log(summary_of(tmp_path / "LOG"), "", "", None).text)

    (steps,) = judged_series(tmp_path, paced_binary, tmp_path / "copy.yml", rocksdb="system")
    (reading,) = steps["workload"].readings
    write_amp, stalls = counted(tmp_path / "LOG")
    copied_write_amp, copied_stalls = counted(steps["workload"].raw.folder / "LOG")
    copied_size = steps["workload"].raw.outcome["stored"]["data"]["sst"]["size_bytes"]
    print(f"\n{workload}: write amplification {write_amp:.2f} → {copied_write_amp:.2f}", end=", ")
    print(f"{size / MIB:.0f} → {copied_size / MIB:.0f} MiB, stall lines {stalls} → {copied_stalls}")
    assert reading.problems == ()
    assert copied_write_amp == pytest.approx(write_amp, rel=0.2)
    assert copied_size == pytest.approx(size, rel=0.2)
    assert copied_stalls >= 10 or stalls < 10
    assert reading.details["likeness"]["copy"]["size_bytes"] == pytest.approx(copied_size, rel=0.05)
    assert not {"write_amp", "size_bytes", "compression_ratio"} & set(reading.details["likeness"]["unlike"])
