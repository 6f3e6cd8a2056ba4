"""The real playbooks with a real fio, in folders."""

import json
import shutil
import tempfile

import pytest

from rockslab.engines import engine_named
from rockslab.engines.raw import Command, RawStep
from tests.said import words

SMALL = {"duration": 1, "flags": "size=16M"}
STEPS = ["randread", "seqread", "randwrite", "seqwrite", "fsync"]


@pytest.fixture(scope="module")
def qualified(module_lab, fio, disk):
    (folder := disk / "a: $ncpus 'b'").mkdir()
    with tempfile.TemporaryDirectory(dir="/dev/shm") as memory:
        storage = {"scratch": str(folder), "ram": {"kind": "tmpfs", "path": memory}}
        thresholds = {"randread_iops": 1, "scratch": {"fsync_p99_us": "1ns"}}
        played = module_lab.play("playbooks/qualify.yml", storage=storage, thresholds=thresholds, **SMALL)
    assert [path for path in disk.rglob("*") if path != folder] == []
    return played


def test_every_volume_gets_every_step_with_percentiles(qualified):
    found = qualified.measurements
    assert [one["step"] for one in found] == [f"{name} {step}" for name in ("scratch", "ram") for step in STEPS]
    for one in found:
        assert one["valid"], one["problems"]
        assert 0 < one["metrics"]["p50_us"] <= one["metrics"]["p99_us"] <= one["metrics"]["p99_9_us"]
    assert found[0]["published"] == {"ops_per_sec": 200_000}
    assert all("A tmpfs is memory" in one["warnings"][0] for one in found[5:])


def test_a_missed_threshold_fails_the_playbook_and_only_for_its_volume(qualified):
    assert qualified.code != 0
    assert [one["step"] for one in qualified.measurements if one["details"]["missed"]] == ["scratch fsync"]
    assert "scratch fsync fails: It gave" in qualified.output
    assert "Thresholds: FAIL, 2 of 3 met" in qualified.output
    assert "Thresholds: FAIL, 2 of 3 met" in (qualified.folder / "report.html").read_text()


def test_the_latency_of_fsync_is_that_of_the_sync_and_not_of_the_write(qualified):
    one = qualified.measurements[4]
    (job,) = json.loads((qualified.folder / one["raw"] / "stdout").read_text())["jobs"]
    assert one["metrics"]["p50_us"] == job["sync"]["lat_ns"]["percentile"]["50.000000"] / 1000


def reread(qualified, tmp_path, name, change, step="randread"):
    """A step, after a change to one of its raw files."""
    raw = qualified.folder / qualified.measurements[STEPS.index(step)]["raw"]
    plan = json.loads(next(qualified.folder.glob("*/plan.json")).read_text())
    folder = shutil.copytree(raw, tmp_path / "raw")
    (folder / name).write_text(change((folder / name).read_text()))
    command = Command.model_validate(plan["series"][0]["steps"][raw.name])
    return engine_named("fio").measure(RawStep(command, folder), [])[0]


def test_reads_that_never_reached_the_device_are_invalid(qualified, tmp_path):
    reading = reread(qualified, tmp_path, "samples.jsonl", lambda text: text.splitlines(keepends=True)[0] * 3)
    assert "a cache answered" in reading.problems[0].text


def test_syncs_without_percentiles_do_not_borrow_the_writes_and_miss_their_threshold(qualified, tmp_path):
    def as_fio_3_16(text):
        report = json.loads(text)
        del report["jobs"][0]["sync"]["lat_ns"]["percentile"]
        return json.dumps(report)

    assert "--lat_percentiles" not in qualified.measurements[4]["commands"][-1]
    reading = reread(qualified, tmp_path, "stdout", as_fio_3_16, "fsync")
    assert not {"p50_us", "p99_us", "p99_9_us"} & set(reading.metrics)
    assert reading.details["missed"][0].startswith("It gave no µs p99")
    assert "no percentiles for the syncs" in words(reading.warnings)


def test_an_io_error_is_invalid_whatever_the_exit_status(qualified, tmp_path):
    reading = reread(qualified, tmp_path, "stdout", lambda text: text.replace('"error" : 0', '"error" : 5'))
    assert "Input/output error" in reading.problems[0].text


@pytest.mark.parametrize(
    ("change", "warning"), [({"iodepth_level": {"1": 100}}, "one request in flight"), ({"sys_cpu": 95}, "their CPU")]
)
def test_a_figure_that_fio_itself_limited_has_a_warning(qualified, tmp_path, change, warning):
    def edit(text):
        report = json.loads(text)
        return json.dumps(report | {"jobs": [report["jobs"][0] | change]})

    assert warning in words(reread(qualified, tmp_path, "stdout", edit).warnings)


@pytest.mark.slow
def test_a_disk_benchmark_has_a_baseline_that_is_not_one_of_its_results(lab, fio, disk, db_bench):
    scenario = lab.path / "load.yml"
    scenario.write_text("steps: {load: {flags: {benchmarks: 'fillseq,flush', num: 20000}}}")
    played = lab.play("playbooks/bench.yml", scenarios=scenario, rocksdb="system", baseline=None)
    assert played.code == 0, played.output
    assert [one["benchmark"] for one in played.results["baselines"]] == [
        "randread",
        "seqread",
        "seqwrite",
        "oneread",
        "fsync",
    ]
    assert {one["engine"] for one in played.measurements} == {"db_bench"}
    assert f"{len(played.measurements)} of {len(played.measurements)} valid" in played.output
    metrics, peak = played.measurements[0]["metrics"], played.results["baselines"][2]["metrics"]["io_mb_per_sec"]
    written = metrics["data_device_written_bytes"] / metrics["sampled_seconds"] / 1e6
    row = next(
        line for line in played.in_full.partition("Use of the device")[2].splitlines() if line.startswith("load")
    )
    assert row.split()[-2:] == [f"{written:,.1f}", f"{written / peak:.1%}"]
