"""Reads start from a settled tree, and writes pay their debt."""

import subprocess
import sys

import pytest

from rockslab.engines.metrics import main_metric
from rockslab.engines.rocksdb import log
from rockslab.host.runner.idle import HeldOutput
from rockslab.report.bars import lead_charts
from rockslab.report.overview import Headline
from tests.planning import flags_of, host, planned
from tests.real_steps import judged_series, judged_steps
from tests.said import codes

SMALL_TREE = "num: 40000, write_buffer_size: 512K, compression_type: none"
LOAD_AND_READ = {
    "load": "timed: no, flags: {benchmarks: fillrandom, disable_auto_compactions: 1}",
    "read": "flags: {benchmarks: readrandom, use_existing_db: 1, reads: 1000}",
}
TREE_SIZES = ("target_file_size_base", "max_bytes_for_level_base")
HUGE = host(free=1 << 50)


def test_a_load_leaves_a_debt_that_a_compaction_pays(tmp_path, db_bench):
    steps = {
        "load": "flags: {benchmarks: fillrandom, disable_auto_compactions: 1}",
        "compact": "flags: {benchmarks: compact, use_existing_db: 1}",
        "read": LOAD_AND_READ["read"],
    }
    judged = judged_steps(tmp_path, db_bench, steps, "7.8.3", SMALL_TREE)
    load, compact, read = (judged[name].readings[0] for name in steps)
    assert load.metrics["debt_bytes"] == pytest.approx(load.metrics["database_bytes"], rel=0.25)
    assert compact.metrics["level0_files_before"] == load.metrics["level0_files_after"] > 4
    assert (load.metrics["levels_before"], read.metrics["level0_files_before"]) == (0, 0)


@pytest.mark.parametrize(
    ("variables", "is_settled"), [({}, True), ({"settle": "10%"}, True), ({"settle": "no"}, False)]
)
def test_a_read_starts_with_no_compaction_due(tmp_path, db_bench, variables, is_settled):
    read = judged_steps(tmp_path, db_bench, LOAD_AND_READ, "7.8.3", SMALL_TREE, **variables)["read"]
    assert read.readings[0].problems == ()
    assert (read.readings[0].metrics["level0_files_before"] == 0) == is_settled
    assert ("compaction_started" not in (read.raw.folder / "LOG").read_text()) == is_settled


def test_settling_is_shared_with_the_load_and_left_alone_by_the_variables():
    variables = {"threads": 4, "duration": 9, "flags": "benchmark_write_rate_limit=2M", "value_size": 999}
    first, second = planned(
        "standard-readrandom,standard-fwdrange", settle="10%", baseline="no", keys="1M", **variables
    )
    load, overwrite, settle, run = flags_of(first).values()
    assert (overwrite["benchmarks"], overwrite["writes"], overwrite["threads"]) == ("overwrite", "100000", "1")
    for flag in ("value_size", "compression_type", "bloom_bits"):
        assert overwrite[flag] == settle[flag] == load[flag]
    assert [flags.get("benchmark_write_rate_limit", "0") for flags in (load, overwrite, run)] == ["0", "0", "2097152"]
    assert first.shared_load.steps == second.shared_load.steps == 3


@pytest.mark.parametrize("scenario", ["flash-readrandom", "inmem-point-10k", "standard-readrandom", "wiki-2022"])
def test_a_published_procedure_at_its_published_size_gets_no_further_step(scenario):
    def steps(**variables):
        return list(flags_of(planned(scenario, size="published", baseline=False, hosts=[HUGE], **variables)[0]))

    assert steps() == steps(settle="no")
    assert "settle" in steps(keys="1M")


@pytest.mark.parametrize("keys", ["200k", "5M"])
def test_one_database_has_one_scale_factor(keys):
    def sizes(series, step):
        return [int(flags_of(series)[step][flag]) for flag in TREE_SIZES]

    scaled, published = (
        planned("flash-readwhilewriting", hosts=[HUGE], baseline=False, **variables)[0]
        for variables in ({"keys": keys}, {"size": "published"})
    )
    factors = [
        ours / theirs
        for step in flags_of(published)
        for ours, theirs in zip(sizes(scaled, step), sizes(published, step), strict=True)
    ]
    assert factors == pytest.approx([factors[0]] * len(factors), rel=0.01)
    assert factors[0] < 1


def test_a_write_that_puts_its_compactions_off_pays_for_them(tmp_path, db_bench):
    """The compactions are limited to 8 MiB/s, so the planted debt has a known price in seconds."""
    flags = f"{SMALL_TREE}, value_size: 200, disable_auto_compactions: 1, rate_limiter_bytes_per_sec: 8M"
    step = judged_steps(tmp_path, db_bench, {"write": "flags: {benchmarks: fillrandom}"}, "7.8.3", flags)["write"]
    (reading,) = step.readings
    metrics, compacted_bytes = reading.metrics, log.counters(step.raw.drain.lines("LOG"))["table_written_bytes"]
    assert reading.problems == ()
    assert compacted_bytes > 4 << 20
    assert metrics["drain_seconds"] > 0.7 * compacted_bytes / (8 << 20)
    paid_seconds = metrics["seconds"] + metrics["drain_seconds"]
    assert metrics["drained_ops_per_sec"] == pytest.approx(40000 / paid_seconds, rel=0.02)
    assert main_metric("db_bench", metrics).name == "drained_ops_per_sec"
    assert metrics["write_amp"] > 1.5


def test_the_paced_driver_drains_after_its_writes(tmp_path, paced_binary):
    options = "write_buffer_size=256K;disable_auto_compactions=true"
    (steps,) = judged_series(tmp_path, paced_binary, "ycsb-a", keys=2000, duration=1, rocksdb_options=options)
    (reading,) = steps["workload"].readings
    assert codes(reading.problems) == []
    assert reading.metrics["drained_ops_per_sec"] < reading.metrics["ops_per_sec"]
    assert '"compaction_reason": "LevelL0FilesNum"' in (steps["workload"].raw.folder / "LOG").read_text()


def test_a_program_is_kept_from_ending_until_its_background_work_is_done(tmp_path):
    program = f"""
import os, threading, time
def work():
    for _ in range(20):
        time.sleep(0.05)
    open({str(tmp_path / "done")!r}, "w").close()
threading.Thread(target=work).start()
os.write(1, b"result")
os._exit(0)
"""
    held = HeldOutput()
    process = subprocess.Popen([sys.executable, "-c", program], stdout=held.writer)
    with (tmp_path / "stdout").open("wb") as output, held.released_when_idle(process.pid, output):
        process.wait()
    assert (tmp_path / "done").exists()
    assert (tmp_path / "stdout").read_bytes() == b"result"


@pytest.mark.parametrize("wrapper", ["transaction_db", "use_blob_db"])
def test_a_wrapped_database_settles_and_drains(tmp_path, db_bench, wrapper):
    steps = {
        "load": "timed: no, flags: {benchmarks: fillseq}",
        "write": "flags: {benchmarks: overwrite, use_existing_db: 1}",
    }
    judged = judged_steps(tmp_path, db_bench, steps, "7.8.3", f"num: 5000, {wrapper}: 1")
    assert list(judged) == ["load", "settle", "write"]
    assert [codes(step.readings[0].problems) for step in judged.values()] == [[], [], []]
    assert "drained_ops_per_sec" in judged["write"].readings[0].metrics


def test_the_pages_first_chart_has_reads_and_drained_writes_together():
    headlines = [Headline("read", "ops_per_sec", 9), Headline("write", "drained_ops_per_sec", 5)]
    (chart,) = lead_charts(headlines, None, is_pooled=False)
    assert (len(chart.bars), chart.title) == (2, "ops/s, higher is better")


@pytest.mark.parametrize("threads", ["cores", "2xcores", "best"])
def test_a_mix_is_drained_whoever_chooses_its_threads(threads):
    def is_drained(**variables):
        series = planned("ycsb-a", threads=threads, baseline="no", **variables)[0]
        return "--drain=0" not in list(series.steps.values())[-1].argv

    assert is_drained()
    assert not is_drained(settle="no")
