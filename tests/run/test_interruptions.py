import json
import os
import signal
import subprocess
import sys
import time

import pytest

from tests.lab import Lab, Played, read_until

# The last step runs for as long as the test wants: it ends at once when the gate is gone.
GATED = """#!/bin/sh
case "$*" in *readseq*) touch {0}/waiting; for _ in $(seq 1800); do [ -e {0}/gate ] || break; sleep 0.1; done ;; esac
exec {1} "$@"
"""
SCENARIO = """
storage: {data: tmpfs}
settle: no
flags: {num: 5000}
steps:
  load: {flags: {benchmarks: fillseq}}
  read: {flags: {benchmarks: readrandom, use_existing_db: 1}}
  scan: {flags: {benchmarks: readseq, use_existing_db: 1}}
"""
# Ctrl-C comes while a worker holds the lock of the queue.
INTERRUPTED_MESSAGE = """
import os, signal
from ansible.executor.task_queue_manager import FinalQueue
from rockslab.actions import ansible_api
ansible_api.finish_messages_before_ctrl_c()
queue = FinalQueue()
if os.fork() == 0:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    queue._writer.send_bytes = lambda _: signal.raise_signal(signal.SIGINT)
    queue.send_display("display", "a line")
    os._exit(0)
print(os.WTERMSIG(os.wait()[1]) == signal.SIGINT, queue._wlock.acquire(block=False))
"""


@pytest.fixture
def gated(lab, db_bench):
    (lab.path / "gate").touch()
    (lab.path / "three.yml").write_text(SCENARIO)
    (lab.path / "db_bench").write_text(GATED.format(lab.path, db_bench))
    (lab.path / "db_bench").chmod(0o755)
    lab.variables |= {"scenarios": lab.path / "three.yml", "rocksdb": lab.path / "db_bench"}
    yield lab
    (lab.path / "gate").unlink(missing_ok=True)


def wait_for_the_scan(lab):
    deadline = time.monotonic() + 120
    while not (lab.path / "waiting").exists():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def steps(played):
    return [(one["step"], one["valid"], one["raw"].rpartition("-")[2]) for one in played.measurements]


@pytest.mark.slow
def test_a_run_ends_with_its_results_when_nobody_reads_its_output_any_more(gated):
    process = gated.start("playbooks/bench.yml")
    read_until(process, "[3/3] three scan")
    process.stdout.close()
    (gated.path / "gate").unlink()
    try:
        assert process.wait(timeout=60) == 0
    finally:
        process.kill()
    (folder,) = gated.results_dir.glob("2*")
    assert [valid for _, valid, _ in steps(Played(0, "", folder))] == [True] * 3


@pytest.mark.slow
def test_ctrl_c_stops_keeps_what_was_measured_and_says_how_to_go_on(gated):
    process = gated.start("playbooks/bench.yml")
    read_until(process, "[3/3] three scan")
    os.killpg(process.pid, signal.SIGINT)
    stopped = gated.finish(process)
    assert stopped.code != 0
    assert f"-e resume={stopped.folder.name}" in stopped.output
    assert steps(stopped) == [("load", True, "load"), ("read", True, "read")]
    assert not list((gated.path / "state").glob("*/*"))

    (gated.path / "gate").unlink()
    resumed = gated.play("playbooks/bench.yml", resume="latest")
    assert resumed.code == 0, resumed.output
    assert steps(resumed) == [("load", True, "load"), ("read", True, "read"), ("scan", True, "scan.2")]


def test_ctrl_c_ends_a_worker_only_when_it_has_left_the_queue_free():
    assert subprocess.check_output([sys.executable, "-c", INTERRUPTED_MESSAGE], text=True) == "True True\n"


def test_a_detached_run_holds_the_host_and_survives_in_part_when_its_runner_is_killed(gated, tmp_path_factory):
    started = gated.play("playbooks/bench.yml", detach="yes")
    assert (started.code, started.results["state"]) == (0, "running")
    wait_for_the_scan(gated)

    other = Lab(tmp_path_factory.mktemp("other"))
    refused = other.play("bench_inmem.yml", rocksdb="system", lock_name=gated.variables["lock_name"])
    assert f"in use by run {started.folder.name} of " in refused.output

    elsewhere = other.play("playbooks/collect.yml", state_dir=gated.path / "state")
    assert "[3/3] three scan" in elsewhere.output
    assert (elsewhere.code, elsewhere.results["state"], len(elsewhere.measurements)) == (0, "running", 2)

    (status,) = (gated.path / "state").glob("jobs/*/status.json")
    os.kill(json.loads(status.read_text())["pid"], signal.SIGKILL)
    collected = gated.play("playbooks/collect.yml")
    assert (collected.code, collected.results["state"], len(collected.measurements)) == (2, "partial", 2)
    assert "The runner was killed" in collected.output
    assert not list((gated.path / "state").glob("*/*"))
