"""Reading each engine's own account of its work, and showing it."""

import json
import re
import subprocess

import pytest

from rockslab.engines.db_bench import stats
from rockslab.engines.leveldb import measure, output
from rockslab.engines.raw import Command, RawStep
from rockslab.engines.rocksdb import amplification, log
from rockslab.report.views import flash
from rockslab.results.model import Measurement

LEVELDB_LOG = """\
2026/01/01-00:00:00.000001 1 Recovering log #7
2026/01/01-00:00:00.000002 1 Level-0 table #9: 900000 bytes OK
2026/01/01-00:00:00.000003 1 Delete type=3 #2
2026/01/01-00:00:00.000004 2 Level-0 table #11: started
2026/01/01-00:00:00.000005 3 Current memtable full; waiting...
2026/01/01-00:00:00.000006 2 Level-0 table #11: 4000 bytes OK
2026/01/01-00:00:00.000007 2 Moved #11 to level-1 4000 bytes OK: files[ 0 1 0 0 0 0 0 ]
2026/01/01-00:00:00.000008 3 Too many L0 files; waiting...
2026/01/01-00:00:00.000009 2 Generated table #12@0: 25 keys, 300 bytes
2026/01/01-00:00:00.000010 2 Compacted 4@0 + 1@1 files => 300 bytes
"""


def finished(*counts):
    return "".join(f"... finished {count} ops{' ' * 30}\r" for count in counts)


def leveldb_step(folder, status="finished", stored_bytes=82_000_000, threads=1, **files):
    flags = {"benchmarks": "fillseq", "num": "100000", "value_size": "800", "compression_ratio": "50"}
    command = Command(step="load", argv=(), flags=flags | {"threads": str(threads)}, expect={"distinct_keys": 100_000})
    outcome = {"status": status, "seconds": 86400, "stored": {"data": {"ldb": {"size_bytes": stored_bytes}}}}
    files = {"stdout": "fillseq      :      10.000 micros/op;   77.8 MB/s\n", "stderr": "", "LOG": LEVELDB_LOG} | files
    for name, text in (files | {"outcome.json": json.dumps(outcome)}).items():
        (folder / name).write_text(text)
    return RawStep(command, folder)


def test_rocksdbs_log_agrees_with_its_statistics(db_bench, tmp_path):
    flags = (
        "--benchmarks=fillrandom,compact,stats --num=8000 --value_size=800 --statistics=1 --seed=1 "
        "--write_buffer_size=200000 --compression_type=none --level0_file_num_compaction_trigger=2 "
        "--level0_slowdown_writes_trigger=2 --level0_stop_writes_trigger=3"
    )
    said = subprocess.run(
        [db_bench, f"--db={tmp_path}", *flags.split()], capture_output=True, text=True, check=True
    ).stdout
    tickers = {name: int(count) for name, count in re.findall(r"^rocksdb\.(\S+) COUNT : (\d+)", said, re.M)}
    logged, printed = (
        log.counters((tmp_path / "LOG").read_text().splitlines()),
        stats.of_output(said.splitlines()),
    )
    flushed = tickers["flush.write.bytes"]
    assert logged["table_written_bytes"] == pytest.approx(flushed + tickers["compact.write.bytes"], rel=0.01)
    assert printed["rocksdb_write_amp"] == pytest.approx(logged["table_written_bytes"] / flushed, abs=0.1)
    assert printed["stall_seconds"] == round(tickers["stall.micros"] / 1e6, 3)
    assert logged["write_slowdowns"] > 0


def test_a_compaction_table_is_read_by_its_header():
    table = [
        "Level Files Size Score Read(GB) Write(GB) WPreComp(GB) W-Amp Rd(MB/s)",
        "  L0   5/0  21.85 MB  22.9  0.0  0.1  0.2  1.6   7.5",
        " Sum  16/9  38.39 MB   0.0  3.0  4.0  5.0  2.4   8.4",
        " Int   0/0   0.00 KB   0.0  0.0  0.0  0.0  3.7  10.4",
    ]
    assert stats.of_output(table) == {"rocksdb_write_amp": 2.4}
    assert stats.of_output([table[0], table[2][:-6]]) == {}


def test_stall_time_comes_from_whatever_the_release_prints():
    assert stats.of_output(["Cumulative stall: 01:02:3.500 H:M:S, 45.9 percent"]) == {"stall_seconds": 3723.5}
    old = ["rocksdb.l0.slowdown.micros COUNT : 1000000", "rocksdb.memtable.compaction.micros COUNT : 500000"]
    assert stats.of_output(old) == {"stall_seconds": 1.5}
    assert stats.of_output([*old, "rocksdb.stall.micros COUNT : 2000000"]) == {"stall_seconds": 2}


def test_a_log_too_old_to_list_its_tables_gives_no_zeros():
    assert log.counters(["2013/11/07-10:00:00.000000 1 Level-0 flush table #5: 100 bytes OK"]) == {}


def test_a_device_that_took_more_than_the_engine_wrote_is_flagged():
    metrics = {"put_bytes": 1e9, "table_written_bytes": 2e9, "device_write_amp": 3.1}
    assert amplification.warnings(metrics, with_wal=False)
    assert not amplification.warnings(metrics, with_wal=True)


def test_leveldbs_log_counts_new_tables_once_and_leaves_out_recovery():
    assert output.log_figures(LEVELDB_LOG.splitlines()) == {"table_written_bytes": 4300, "write_stops": 2}


def test_progress_lines_of_several_threads_add_up():
    marks = output.marks(finished(100, 200, 100, 300, 200).encode())
    assert [mark.operations for mark in marks] == [100, 200, 300, 400, 500]


def test_percentiles_lie_on_a_line_within_their_bucket_and_under_the_maximum():
    histogram = [
        "Min: 1.0000  Median: 1.6250  Max: 150.0000",
        "[       1,       2 )     800  80.000%  80.000% ################",
        "[     100,     200 )     200  20.000% 100.000% ####",
    ]
    found = output.percentiles(histogram)
    assert (found["p50_us"], found["p99_us"]) == (pytest.approx(1.625, abs=0.01), 150)


def test_leveldbs_rate_follows_the_slowest_thread(tmp_path):
    line = "fillseq      :      10.000 micros/op;  100.0 MB/s\n"
    (reading,) = measure.readings(leveldb_step(tmp_path, threads=2, stdout=line))
    assert reading.metrics["ops_per_sec"] == pytest.approx(100 * 2**20 / 816, rel=0.001)


@pytest.mark.parametrize(
    ("fault", "problem"),
    [
        ({}, None),
        ({"stored_bytes": 1_000_000}, "Data was lost"),
        ({"LOG": "1 Compaction error: IO error: 000012.ldb: No space left on device\n"}, "No space left"),
        (
            {"LOG": "1 Compaction error: IO error: 000012.ldb: No space left on device\n", "status": "time-limit"},
            "No space",
        ),
    ],
)
def test_a_leveldb_step_that_lost_data_is_invalid(tmp_path, fault, problem):
    (reading,) = measure.readings(leveldb_step(tmp_path, **fault))
    assert [problem in found.text for found in reading.problems] == [True] * bool(problem)


@pytest.mark.parametrize(("last", "has_ratio"), [(200_000, False), (2_000_000, True)])
def test_a_step_cut_short_has_an_amplification_only_if_its_count_is_exact_enough(tmp_path, last, has_ratio):
    stderr = finished(*range(100_000, last + 1, 100_000))
    (reading,) = measure.readings(leveldb_step(tmp_path, status="time-limit", stderr=stderr))
    assert ("write_amp" in reading.metrics) == has_ratio
    assert f"{last:,} keys in 24 h" in reading.warnings[0].text


def measured(engine, repeat=1, valid=True, **metrics):
    names = {"host": "a", "scenario": "flash-seq", "step": f"{engine}-load", "rocksdb": "", "benchmark": "fillseq"}
    return Measurement(**names, engine=engine, build=engine, repeat=repeat, valid=valid, metrics=metrics)


def speed(*measurements):
    table = flash.tables(list(measurements), None)[0]
    return [dict(zip(table.columns, row.cells, strict=True)) for row in table.rows]


def test_engines_are_set_against_each_other_only_for_the_same_work():
    rocksdb = measured("db_bench", seconds=1, ops_per_sec=300, put_bytes=1000)
    assert speed(rocksdb, measured("leveldb", seconds=3, ops_per_sec=100, put_bytes=1000))[0]["× LevelDB"] == "3.00"
    for leveldb in (
        measured("leveldb", seconds=3, ops_per_sec=100, put_bytes=500),
        measured("leveldb", valid=False, seconds=3, ops_per_sec=100, put_bytes=1000),
        measured("leveldb", operations_done=10, seconds_to_limit=60, put_bytes=1000),
    ):
        assert "× LevelDB" not in speed(rocksdb, leveldb)[0]


def test_a_repeat_that_was_cut_short_is_not_mixed_with_finished_ones_or_hidden():
    cut = measured("leveldb", 3, operations_done=10, seconds_to_limit=60)
    rows = speed(measured("leveldb", 1, seconds=50), measured("leveldb", 2, seconds=58), cut)
    assert [(row["engine"], row["time"]) for row in rows] == [
        ("leveldb (2 of 3)", "53.9 s"),
        ("leveldb (1 of 3)", "10 keys in 1 min"),
    ]


def test_writes_that_are_still_in_the_page_cache_give_no_amplification_of_the_device():
    assert amplification.ratios(put_bytes=160e6, table_bytes=150e6, device_bytes=40_960) == {"write_amp": 0.938}
