"""The real playbook on a host whose knobs are the test's own."""

import json
import os

import pytest

CPU = max(os.sched_getaffinity(0))
TUNING = {
    "governor": "performance",
    "transparent_hugepages": "never",
    "swappiness": 0,
    "scheduler": "mq-deadline",
    "read_ahead": "16K",
    "cpus": CPU,
    "drop_caches": True,
    "trim": True,
}


def play(host, lab, *arguments, **variables):
    small = {"rocksdb": "system", "scenarios": "inmem-point-10k", "keys": "10k", "duration": 1}
    return host.play(lab, *arguments, wal_dir=str(host.volume), **small | variables)


@pytest.fixture(scope="module")
def untuned(module_host):
    return module_host.knobs()


@pytest.fixture(scope="module")
def played(module_host, module_lab, db_bench, untuned):
    old = module_host.volume / "old"
    module_host.run("sh", "-ec", f"dd if=/dev/urandom of={old} bs=1M count=40 conv=fsync; rm {old}")
    assert (module_host.folder / "drive.img").stat().st_blocks * 512 > 40 << 20
    played = play(module_host, module_lab, tuning=TUNING)
    assert played.code == 0, played.output
    return played


def records(played):
    return [json.loads(path.read_text())["conditions"] for path in sorted(played.folder.glob("*/raw/*/outcome.json"))]


def test_each_step_ran_tuned_and_the_host_is_as_it_was(module_host, played, untuned):
    in_force = {"governor": "performance", "transparent_hugepages": "never", "swappiness": "0"}
    in_force |= {"wal scheduler": "mq-deadline", "wal read_ahead_kib": "16"}
    assert [record["host_state"]["after"]["knobs"] for record in records(played)] == [in_force] * 3
    assert module_host.knobs() == untuned


def test_each_setting_is_a_deviation_with_the_value_before(played):
    found = {one["what"]: one for one in played.measurements[0]["deviations"] if one["what"].startswith("tuning.")}
    assert {what.removeprefix("tuning.").removesuffix("_kib") for what in found} == set(TUNING)
    assert found["tuning.swappiness"]["ours"] == "0"
    assert "the host had 60" in found["tuning.swappiness"]["reason"]


def test_caches_are_dropped_before_each_step_and_the_volume_is_trimmed_before_the_first(module_host, played):
    assert [("cold_caches" in record, "trim" in record) for record in records(played)] == [
        (True, True),
        (True, False),
        (True, False),
    ]
    assert (module_host.folder / "drop_caches").read_text() == "3"
    assert (module_host.folder / "drive.img").stat().st_blocks * 512 < 20 << 20


def test_report_shows_the_values_in_force_and_the_drive_without_a_log(module_host, played):
    page = (played.folder / "report.html").read_text()
    assert "<th>governor</th><td>performance</td>" in page
    assert "<th>swappiness</th><td>0</td>" in page
    assert f"No log from {module_host.drive}: this kind of drive keeps no log." in page


def test_check_mode_shows_the_tuning_and_changes_nothing(host, lab, db_bench):
    before = {file: file.stat().st_mtime_ns for file in host.folder.rglob("*") if file.is_file() and not file.suffix}
    played = play(host, lab, "--check", tuning=TUNING)
    assert "tuning.governor: not stated → performance (asked for; the host had powersave, schedutil)" in played.output
    assert f"tuning.trim: not stated → {host.volume} before each new database" in played.output
    assert {file: file.stat().st_mtime_ns for file in before} == before


@pytest.mark.slow
def test_setting_given_outside_tuning_is_refused_and_not_ignored(host, lab, db_bench):
    played = play(host, lab, "-e", "tuning.governor=performance")
    assert played.code != 0
    assert "-e '{tuning: {governor: performance}}'" in " ".join(played.output.split())
    assert played.folder is None
