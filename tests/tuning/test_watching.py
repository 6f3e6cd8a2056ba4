"""What the runner notices while a step runs."""

import json
import os
import subprocess
import sys
import threading

import pytest

from rockslab.engines.raw import Command, RawStep
from rockslab.findings import texts
from rockslab.host.runner import step
from rockslab.results.usage import Usage, state_warnings
from tests.said import codes

COMMAND = Command(step="step", argv=("true",))
BURN = "import time\nwhile time.process_time() < {}: sum(range(10**5))"


def run_step(folder, *argv, **conditions):
    step.run({"id": "step", "argv": list(argv), "conditions": conditions}, str(folder), {}, threading.Event())
    return RawStep(COMMAND, folder)


def test_pinned_step_and_its_children_stay_on_their_cpus_and_the_runner_is_not_pinned(tmp_path):
    allowed = os.sched_getaffinity(0)
    pinning = {"cpus": [max(allowed)], "memory_policy": ""}
    raw = run_step(tmp_path, "sh", "-c", "grep Cpus_allowed_list /proc/self/status; true", pinning=pinning)
    assert list(raw.lines("stdout")) == [f"Cpus_allowed_list:\t{max(allowed)}\n"]
    assert os.sched_getaffinity(0) == allowed


def test_step_does_not_run_on_fewer_cpus_than_it_was_pinned_to(tmp_path):
    raw = run_step(tmp_path, "true", pinning={"cpus": [*os.sched_getaffinity(0), 8000], "memory_policy": ""})
    assert "gone offline" in Usage(raw, None).problems()[0].text


def test_grandchild_in_a_session_of_its_own_counts_as_the_step_while_it_runs(tmp_path):
    burn = BURN.format(0.3) + "\ntime.sleep(1.2)"
    raw = run_step(tmp_path, "sh", "-c", 'setsid --fork --wait "$0" -c "$1"; true', sys.executable, burn)
    assert raw.samples[-2]["user_seconds"] + raw.samples[-2]["kernel_seconds"] > 0.25


def test_other_program_on_the_cpus_is_flagged(tmp_path):
    with subprocess.Popen([sys.executable, "-c", BURN.format(20)]) as other:
        raw = run_step(tmp_path, "sleep", "2.2")
        other.kill()
    assert "host-busy" in codes(Usage(raw, None).warnings())


@pytest.mark.parametrize(
    ("growth", "said"),
    [
        ({}, []),
        ({"swapped_bytes": 3 << 20}, ["The host swapped 3.0 MiB"]),
        ({"host_user_seconds": 20}, ["The host was busy: other programs used 1.0 CPUs"]),
        ({"host_stolen_seconds": 5}, ["The hypervisor withheld 0.5 CPUs"]),
    ],
)
def test_only_what_the_step_did_not_cause_is_flagged(tmp_path, growth, said):
    quiet = {"seconds": 10, "user_seconds": 10, "host_user_seconds": 10, "host_idle_seconds": 10, "disks": {}}
    last = quiet | growth
    (tmp_path / "outcome.json").write_text('{"status": "finished"}')
    (tmp_path / "samples.jsonl").write_text(f"{json.dumps(dict.fromkeys(last, 0))}\n{json.dumps(last)}\n")
    assert [warning.text.partition(". ")[0] for warning in Usage(RawStep(COMMAND, tmp_path), None).warnings()] == said


@pytest.mark.parametrize(
    ("script", "expected", "said"),
    [
        ("true", "60", []),
        ("echo 9 > /sys/devices/system/cpu/cpu1/thermal_throttle/core_throttle_count", "60", ["because of heat"]),
        ("echo 10 > /proc/sys/vm/swappiness", "60", ["changed swappiness from 60 to 10 during the step"]),
        ("true", "1", ["ran with swappiness 60, not the recorded 1"]),
    ],
)
def test_heat_and_knobs_that_move_are_flagged(host, script, expected, said):
    job, runner = host.start_job(script, {"host_state": {"expected": {"swappiness": expected}}})
    runner.communicate()
    warnings = [
        text for text in texts(Usage(RawStep(COMMAND, job / "raw/step"), None).warnings()) if "quota" not in text
    ]
    assert len(warnings) == len(said)
    assert all(part in text for part, text in zip(said, warnings, strict=True))


@pytest.mark.parametrize(("held_seconds", "flagged"), [(0.05, False), (2, True)])
def test_cpu_quota_is_flagged_when_it_held_the_step_for_a_noticeable_time(held_seconds, flagged):
    def state(seconds):
        return {"knobs": {}, "thermal_events": 0, "quota_seconds": {"cpu.stat": seconds}}

    record = {"expected": {}, "before": state(500), "after": state(500 + held_seconds)}
    assert ("cpu-quota" in codes(state_warnings(record, seconds=10))) == flagged
