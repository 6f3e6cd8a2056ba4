"""Each fault ends in a clear message and no false result, loses nothing, and lets the next run work."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from rockslab.host.runner import cgroups
from tests.fleet.bed import wait_until

pytestmark = pytest.mark.slow


def fill(folder):
    subprocess.run(["dd", "if=/dev/zero", f"of={folder}/filler", "bs=1M"], capture_output=True)


@pytest.mark.parametrize(("sent", "message"), [(signal.SIGKILL, "killed by signal 9"), (signal.SIGSTOP, "It hung")])
def test_db_bench_is_killed_or_hangs(victim, sent, message):
    process = victim.start(hang_limit=3)
    os.kill(victim.db_bench_pid(), sent)
    victim.assert_spoilt(victim.lab.finish(process), message)
    victim.assert_works()


def test_db_bench_runs_out_of_memory(victim, root):
    group = next(cgroups.candidates(), None) or pytest.skip("needs a memory cgroup")
    process = victim.start(flags="benchmark_write_rate_limit=0,write_buffer_size=256M", keys="20k", duration=30)
    group.create(8 << 20)
    try:
        Path(group.path, "cgroup.procs").write_text(str(victim.db_bench_pid()))
        played = victim.lab.finish(process)
    finally:
        cgroups.remove(group.path)
    victim.assert_spoilt(played, "for lack of memory")
    victim.assert_works()


def test_the_filesystem_fills_up(victim, mount):
    disk = mount("disk", "size=200m")
    process = victim.start(data_dir=disk)
    with victim.held():
        fill(disk)
        wait_until(victim.has_seen_a_full_disk)
    # db_bench may free a file of its own and go on. Then only the samples tell.
    victim.assert_spoilt(victim.lab.finish(process), "No space left|filesystem filled up")
    (disk / "filler").unlink()
    victim.assert_works(data_dir=disk)


@pytest.mark.parametrize("own_data_dir", [pytest.param(True, marks=pytest.mark.nightly), False])
def test_a_full_state_dir_is_named_and_collected_from(victim, mount, own_data_dir):
    state = mount("state", "size=200m")
    variables = {"data_dir": mount("disk", "size=200m")} if own_data_dir else {}
    process = victim.start(**variables)
    with victim.held():
        fill(state)
        wait_until(lambda: own_data_dir or victim.has_seen_a_full_disk())
    played = victim.lab.finish(process)
    assert played.code == 2, played.output
    assert ("state_dir" if own_data_dir else "filled up") in played.output, played.output
    assert [measurement["step"] for measurement in played.measurements if measurement["valid"]] == ["load"]
    if own_data_dir:
        refused = victim.lab.play("playbooks/bench.yml", resume="latest", **variables)
        assert (refused.code, f"state_dir ({state})" in " ".join(refused.output.split())) == (2, True), refused.output
    (state / "filler").unlink()
    victim.assert_works(**variables | {"resume": "latest"} if own_data_dir else {})


def test_a_finished_run_is_collected_from_a_full_state_dir(victim, mount):
    state = mount("state", "size=200m")
    assert victim.lab.play("playbooks/bench.yml", detach=True).code == 0
    (status,) = state.glob("jobs/*/status.json")
    wait_until(lambda: json.loads(status.read_text())["state"] == "finished")
    fill(state)
    victim.assert_works("playbooks/collect.yml")


def test_the_mount_goes_away(victim, mount):
    disk = mount("disk", "size=200m")
    process = victim.start(data_dir=disk)
    subprocess.run(["umount", "--lazy", disk], check=True)
    played = victim.lab.finish(process)
    victim.assert_spoilt(played, "Mount it again")
    assert not list(disk.iterdir())
    victim.assert_works(data_dir=mount("disk", "size=200m"))


def test_the_clock_jumps(victim):
    clock, library, python = (victim.lab.path / name for name in ("clock", "clock.so", "python"))
    options = ["-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", f'-DCLOCK_FILE="{clock}"']
    subprocess.run(["gcc", *options, Path(__file__).with_name("clock.c"), "-o", library], check=True)
    python.write_text(f'#!/bin/sh\nLD_PRELOAD={library} exec {sys.executable} "$@"\n')
    python.chmod(0o755)
    process = victim.start(ansible_python_interpreter=python, keys=2000)
    clock.touch()
    victim.assert_spoilt(victim.lab.finish(process), "clock jumped by 2.00 s")
    victim.assert_works()


def test_the_runner_is_killed_and_its_process_id_passes_to_another(victim):
    process = victim.start()
    (status,) = victim.lab.path.glob("state/jobs/*/status.json")
    stale = json.loads(status.read_text())
    os.killpg(process.pid, signal.SIGKILL)
    os.kill(stale["pid"], signal.SIGKILL)
    victim.lab.finish(process)
    with subprocess.Popen(["sleep", "600"]) as bystander:
        status.write_text(json.dumps(stale | {"pid": bystander.pid}))
        stopped = victim.lab.play("playbooks/stop.yml")
        assert bystander.poll() is None
        bystander.kill()
    assert "The runner was killed" in stopped.output
    assert [(one["step"], one["valid"]) for one in stopped.measurements] == [("load", True)]
    assert victim.assert_works(resume="latest").measurements[0] == stopped.measurements[0]


@pytest.mark.nightly
def test_the_runner_is_killed_between_the_points_of_a_shared_load(victim):
    (victim.lab.path / "three.yml").write_text(
        (victim.lab.path / "three.yml").read_text().replace("load: {", "load: {timed: no, ")
    )
    process = victim.start(threads="1,2,3")
    (status,) = victim.lab.path.glob("state/jobs/*/status.json")
    os.kill(json.loads(status.read_text())["pid"], signal.SIGKILL)
    assert "The runner was killed" in victim.lab.finish(process).output
    resumed = victim.lab.play("playbooks/bench.yml", resume="latest")
    assert (resumed.code, [one["valid"] for one in resumed.measurements]) == (0, [True] * 6), resumed.output
    assert resumed.output.count("three load  shares an earlier load") == 2
