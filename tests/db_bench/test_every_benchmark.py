"""Each benchmark of a real db_bench, on a loaded database and on an empty one.

DB_BENCH names another binary than the distribution's, and DB_BENCH_RELEASE its release.
"""

import os
import re
import subprocess

import pytest

from rockslab.build.pin import resolve
from rockslab.build.recipe import Build
from rockslab.engines.db_bench.program import program_of
from tests.real_steps import judged_steps
from tests.said import codes

pytestmark = pytest.mark.nightly

RELEASE = os.environ.get("DB_BENCH_RELEASE", "7.8.3")
SHARED = "num: 3000, threads: 2, write_buffer_size: 128K, stats_interval: 100, compression_type: snappy"
LOAD = "timed: no, flags: {benchmarks: 'fillseq,compact', threads: 1, %s}"
# Written from db_bench's source, apart from the lab's table.
READS = [
    "approximatesizerandom",
    "compact",
    "deleterandom",
    "deleteseq",
    "mixgraph",
    "multireadrandom",
    "newiterator",
    "readmissing",
    "readrandom",
    "readrandomfast",
    "readrandomoperands",
    "readrandomsmall",
    "readreverse",
    "readseq",
    "readtocache",
    "readwhilescanning",
    "seekrandom",
    "verifychecksum",
    "verifyfilechecksums",
    "readtorowcache",
]
FILL_AS_THEY_GO = [
    "appendrandom",
    "multireadwhilewriting",
    "newiteratorwhilewriting",
    "overwrite",
    "readrandommergerandom",
    "readrandomwriterandom",
    "readwhilemerging",
    "readwhilewriting",
    "seekrandomwhilemerging",
    "seekrandomwhilewriting",
    "updaterandom",
    "xorupdaterandom",
]
ERASE = [
    "fill100K",
    "fillanddeleteuniquerandom",
    "fillbatch",
    "fillrandom",
    "fillseq",
    "fillsync",
    "filluniquerandom",
    "randomreplacekeys",
    "timeseries",
    "fillseqdeterministic",
    "filluniquerandomdeterministic",
]
NEED_NOTHING = ["fillseekseq", "mergerandom", "randomtransaction", "randomwithverify"]
CPU_BOUND = ["acquireload", "crc32c", "xxh3", "xxhash", "xxhash64", "compress", "uncompress"]
SILENT = [
    "block_cache_entry_stats",
    "cache_report_problems",
    "compact0",
    "compact1",
    "compactall",
    "flush",
    "levelstats",
    "memstats",
    "resetstats",
    "sstables",
    "stats",
    "stats_history",
]
# These have a test of their own below, or need a path that the lab refuses.
OTHERS = ["backup", "restore", "replay", "verify", "waitforcompaction", "getmergeoperands", "approximatememtablestats"]
FLAGS = {
    "readtorowcache": "use_existing_keys: 1, row_cache_size: 1M",
    "verifyfilechecksums": "file_checksum: 1",
    "fill100K": "writes: 20",
    "fillsync": "writes: 20",
    "timeseries": "duration: 1, key_id_range: 100",
    "readwhilescanning": "duration: 1",
    **dict.fromkeys(ERASE[-2:], "disable_auto_compactions: 1, num_levels: 2, num: 20000"),
    **dict.fromkeys(CPU_BOUND, "threads: 1, stats_interval: 10000"),
}
HAS = program_of(resolve(RELEASE), Build(title="")).benchmarks


def present(names):
    return [
        pytest.param(name, marks=[pytest.mark.nightly] if name in CPU_BOUND[1:] else [])
        for name in names
        if name in HAS
    ]


@pytest.fixture
def run(tmp_path, db_bench):
    def judged(**steps):
        return judged_steps(tmp_path, os.environ.get("DB_BENCH", db_bench), steps, RELEASE, SHARED)

    return judged


def step(benchmarks, existing=1, more=""):
    merging = "merge_operator: put" if "merg" in benchmarks and "merge_operator" not in more else ""
    flags = ", ".join(filter(None, [FLAGS.get(benchmarks), merging, more]))
    return f"flags: {{benchmarks: '{benchmarks}', use_existing_db: {existing}, {flags}}}"


def assert_right(judged):
    """Valid, and at the rate that the threads' own progress lines add up to."""
    (reading,) = judged.readings
    assert reading.problems == ()
    # Releases before 7.3 print no time, and a rate cannot be checked against a time that was only estimated.
    if "ops_per_sec" not in reading.metrics or "seconds_are_estimated" in reading.details:
        assert reading.metrics["seconds"] >= 0
        return
    lines = re.findall(r"thread (\d+): \(\d+,(\d+)\) ops", (judged.raw.folder / "stderr").read_text())
    counts = {int(thread): int(count) for thread, count in lines}
    if re.search("while|timeseries", reading.benchmark):
        counts.pop(0, None)
    counted, seconds = sum(counts.values()), reading.metrics["seconds"]
    # A thread does up to one interval after its last line, and the time is printed to a millisecond.
    interval = max(1000 * (reading.benchmark == "fillbatch"), int(judged.raw.command.flags["stats_interval"]))
    least, most = (reading.metrics["ops_per_sec"] * (seconds + error) for error in (-0.0005, 0.0005))
    assert least <= 1.05 * (counted + 2 * interval)
    assert most >= 0.95 * counted


def test_every_benchmark_of_the_binary_is_tried(db_bench):
    said = subprocess.run([db_bench, "--version"], capture_output=True, text=True).stdout
    if "DB_BENCH" not in os.environ and RELEASE.rpartition(".")[0] not in said:
        pytest.skip(f"this db_bench is not {RELEASE}")
    assert {*READS, *FILL_AS_THEY_GO, *ERASE, *NEED_NOTHING, *CPU_BOUND, *SILENT, *OTHERS} >= HAS


@pytest.mark.parametrize("name", present(READS))
def test_a_read_is_valid_on_a_loaded_database_and_invalid_on_an_empty_one(run, name):
    steps = run(
        load=LOAD % FLAGS.get(name, "").replace("duration: 1", "").replace("use_existing_keys: 1, ", ""),
        loaded=step(name),
        empty=step(name, existing=0),
    )
    assert_right(steps["loaded"])
    assert all(reading.problems for reading in steps["empty"].readings)


@pytest.mark.parametrize("name", present(FILL_AS_THEY_GO))
def test_one_that_fills_an_empty_database_as_it_goes_gets_a_warning(run, name):
    # On a busy machine, a short read would end before its writer had stored a key.
    long_enough = "duration: 1" if "while" in name else ""
    steps = run(empty=step(name, 0, long_enough), load=LOAD % "", loaded=step(name, 1, long_enough))
    for judged, warned in ((steps["loaded"], False), (steps["empty"], True)):
        assert_right(judged)
        assert ("started-empty" in codes(judged.readings[0].warnings)) == warned


@pytest.mark.parametrize("name", present(ERASE + NEED_NOTHING + CPU_BOUND))
def test_one_that_needs_no_data_is_valid_with_or_without_any(run, name):
    steps = run(empty=step(name, 0), load=LOAD % "", loaded=step(name, int(name not in ERASE)))
    for judged in (steps["empty"], steps["loaded"]):
        assert_right(judged)
        assert "started-empty" not in codes(judged.readings[0].warnings)


def test_those_that_print_no_result_change_no_verdict(run):
    names = ",".join(name for name in SILENT if name in HAS)
    assert_right(run(load=LOAD % "", read=step(f"{names},readrandom"))["read"])


@pytest.mark.parametrize("name", present(["backup", "restore"]))
def test_one_that_lacks_its_folder_is_invalid(run, name):
    assert run(load=LOAD % "", tried=step(name))["tried"].readings[0].problems


def test_one_that_reads_the_memtable_needs_writes_in_its_own_step(run):
    if (name := "approximatememtablestats") not in HAS:
        pytest.skip(f"this db_bench has no {name}")
    steps = run(load=LOAD % "", alone=step(name), written=step(f"fillseq,{name}", 0, "write_buffer_size: 64M"))
    assert steps["alone"].readings[0].problems
    assert [reading.problems for reading in steps["written"].readings] == [(), ()]


@pytest.mark.parametrize("name", present(["getmergeoperands"]))
def test_a_demonstration_has_a_time_and_no_rate(run, name):
    (reading,) = run(shown=step(name, 0, "merge_operator: sortlist, threads: 1, write_buffer_size: 64M"))[
        "shown"
    ].readings
    assert (reading.problems, "ops_per_sec" in reading.metrics) == ((), False)


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("duration", [0, 1])
def test_the_background_scanner_is_no_part_of_the_rate(run, threads, duration):
    flags = f"benchmarks: readwhilescanning, use_existing_db: 1, histogram: 1, threads: {threads}, duration: {duration}"
    judged = run(load=LOAD % "", read=f"flags: {{{flags}}}")["read"]
    reads = int(re.search(r"per read:\nCount: (\d+)", (judged.raw.folder / "stdout").read_text())[1])
    metrics = judged.readings[0].metrics
    assert metrics["ops_per_sec"] * metrics["seconds"] == pytest.approx(reads, rel=0.2)
    assert list(judged.readings[0].details["histograms"]) == ["read"]


def test_a_read_after_everything_was_deleted_is_invalid(run):
    delete, read = run(load=LOAD % "", both=step("deleteseq,readseq"))["both"].readings
    assert (delete.problems, read.problems[0].code) == ((), "empty-database")


@pytest.mark.parametrize(
    ("load", "read", "shared"),
    [
        ("filluniquerandom", "readrandom", "batch_size: 7"),
        ("fillbatch", "readrandom", "num: 2500"),
        ("fillrandom", "readrandom", "read_random_exp_range: 20, threads: 1"),
        ("fillseq", "seekrandom", "num_column_families: 4"),
        ("fillseq", "multireadrandom", "num_column_families: 4"),
        ("fillseq", "readrandom", "num_multi_db: 3"),
        ("fillseq,deleteseq", "readrandom", "deletes: 1000"),
        ("fillseq,deleterandom", "readrandom", "sync: 0"),
        ("fillrandom,overwrite", "readrandom", "sync: 0"),
        ("fillseq", "mixgraph", "key_dist_a: 0.002312, key_dist_b: 0.3467, mix_get_ratio: 0.8, mix_put_ratio: 0.2"),
        ("fillseq", "mixgraph", "mix_get_ratio: 0, mix_put_ratio: 1"),
        ("fillrandom", "fillrandom", "num_column_families: 4, num_hot_column_families: 2, threads: 1"),
        *[("fillseq", "overwrite", "avoid_flush_during_recovery: 1")] * (RELEASE[0] != "6"),
    ],
)
def test_a_right_run_with_unusual_flags_is_valid(run, load, read, shared):
    steps = run(load=step(load, 0, shared), read=step(read, int(read != "fillrandom"), shared))
    assert [reading.problems for judged in steps.values() for reading in judged.readings if reading.problems] == []


def test_warm_ups_are_dropped_and_repeats_are_kept(run):
    steps = run(load=step("fillseq[X2-W1]", 0), read=step("readrandom[W2]"))
    assert [(reading.parameters, reading.problems) for reading in steps["load"].readings] == [
        ({"position": "1"}, ()),
        ({"position": "2"}, ()),
    ]
    *_, last = re.findall(r"(\d+) ops/sec[ ;]", (steps["read"].raw.folder / "stdout").read_text().partition("AVG")[0])
    assert [reading.metrics["ops_per_sec"] for reading in steps["read"].readings] == [int(last)]


def test_a_mixed_benchmark_keeps_the_percentiles_of_each_kind_of_operation(run):
    (reading,) = run(load=LOAD % "", mix=step("readrandomwriterandom", 1, "histogram: 1"))["mix"].readings
    assert 0 < reading.metrics["read_p50_us"] <= reading.metrics["read_p99_us"]
    assert 0 < reading.metrics["write_p50_us"] <= reading.metrics["write_p99_us"]


def test_a_benchmark_that_ignores_the_duration_is_valid_and_says_so(run):
    (reading,) = run(load=LOAD % "", scan=step("readseq", 1, "duration: 30"))["scan"].readings
    assert reading.problems == ()
    assert "readseq ignores `duration`" in reading.warnings[0].text


def test_an_invalid_step_costs_only_the_steps_that_need_its_data(run):
    crash = "memtablerep: prefix_hash, write_buffer_size: 64M"
    steps = run(
        load=LOAD % "",
        wrong_read=step("readrandom", 1, "key_size: 24"),
        crashed_read=step("readrandom", 1, crash),
        read=step("readrandom"),
        crashed_write=step("overwrite", 1, crash),
        dependent=step("readrandom"),
        new_load=step("fillseq", 0),
        new_read=step("readrandom"),
    )
    assert [name for name, judged in steps.items() if not judged.readings[0].problems] == [
        *("load", "settle", "read", "new_load", "settle-2", "new_read")
    ]
    assert steps["dependent"].raw is None
    assert not any(judged.is_spoilt_by_host for judged in steps.values())
