"""The rules in real runs of db_bench. A rate limit gives the true rate, whatever else the machine does."""

import json
import os
import signal
import sys
import time

import pytest

from tests.lab import read_until

RATE = 5000
SCENARIO = f"""
storage: {{data: tmpfs}}
flags: {{num: 5000}}
steps:
  load: {{timed: false, flags: {{benchmarks: fillseq}}}}
  run: {{flags: {{benchmarks: readrandom, use_existing_db: 1, duration: 60, benchmark_read_rate_limit: {RATE}}}}}
"""
# Below about 2,600 reads a second, a db_bench with assertions aborts in its rate limiter.
SLOWER = f"""#!/bin/bash
exec {{}} "${{{{@/read_rate_limit={RATE}/read_rate_limit={RATE * 3 // 5}}}}}"
"""
# For its first 6 seconds, the timed step is stopped for three quarters of the time.
SLOW_START = f"""#!{sys.executable}
import signal, subprocess, sys, time
child = subprocess.Popen(sys.argv[1:])
for _ in range(6 if "--benchmarks=readrandom" in sys.argv else 0):
    time.sleep(0.25)
    child.send_signal(signal.SIGSTOP)
    time.sleep(0.75)
    child.send_signal(signal.SIGCONT)
sys.exit(child.wait())
"""


@pytest.fixture
def paced(lab, db_bench):
    (lab.path / "paced.yml").write_text(SCENARIO)
    lab.variables |= {"scenarios": lab.path / "paced.yml", "rocksdb": "system"}
    return lab


def program(lab, name, text):
    (lab.path / name).write_text(text)
    (lab.path / name).chmod(0o755)
    return lab.path / name


def reasons(played):
    assert played.code == 0, played.output
    return [decision["reason"] for decision in played.results["decisions"]]


@pytest.mark.slow
def test_an_ab_run_stops_at_the_verdict_that_the_comparison_gives(paced, db_bench):
    slower = program(paced, "db_bench", SLOWER.format(db_bench))
    played = paced.play("playbooks/bench.yml", rocksdb=f"system,{slower}", precision="2%", duration=1)
    repeats = len(played.measurements) // 2
    assert (reasons(played), repeats < 40) == ([f"The builds had a verdict after {repeats} repeats."], True)
    (ranking,) = json.loads(paced.cli("compare", played.folder, "--json").stdout)["rankings"]
    assert ranking["groups"][1]["contrast"]["verdict"] == "slower"


def test_the_runner_stops_at_the_precision_and_the_run_is_complete(paced):
    played = paced.play("playbooks/bench.yml", precision="30%", flags="duration=0,reads=1000")
    (reason,) = reasons(played)
    assert reason.startswith(f"precision=30% was reached after {len(played.measurements)} repeats")
    assert (played.results["state"], len(played.measurements) < 40) == ("complete", True)


@pytest.mark.slow
def test_rules_hold_across_a_stop_a_detached_resume_and_a_rerun(paced):
    process = paced.start("playbooks/bench.yml", precision="20%", threads="best", duration=2)
    read_until(process, "[repeat 2]")
    os.killpg(process.pid, signal.SIGINT)
    stopped = paced.finish(process)
    assert stopped.results["state"] != "complete"

    collected = paced.play("playbooks/bench.yml", resume="latest", detach="yes")
    while collected.results["state"] == "running":
        collected = paced.play("playbooks/collect.yml")
    again = paced.play("playbooks/bench.yml", rerun=collected.folder, scenarios=None)
    assert again.folder != collected.folder
    for played in (collected, again):
        chosen, reached = reasons(played)
        repeats = [measurement["repeat"] for measurement in played.measurements]
        assert reached.startswith(f"precision=20% was reached after {len(repeats)} repeats")
        assert (repeats, played.results["state"]) == (list(range(1, len(repeats) + 1)), "complete")
        (threads,) = {word for found in played.measurements for word in found["commands"][-1] if "--threads" in word}
        assert chosen.startswith(f"threads=best is {threads.partition('=')[2]},")
        assert "Trials for threads=best" in (played.folder / "report.html").read_text()
    assert paced.cli("verify", collected.folder).returncode == 0


@pytest.mark.slow
def test_duration_auto_leaves_a_planted_warm_up_out_of_the_rate(paced):
    played = paced.play("playbooks/bench.yml", duration="auto", command_prefix=str(program(paced, "slow", SLOW_START)))
    assert reasons(played) == ["duration=auto is 20 s."]
    metrics = played.measurements[0]["metrics"]
    assert 5 <= metrics["warm_up_seconds"] <= 10
    assert metrics["ops_per_sec"] == pytest.approx(RATE, rel=0.05)
    assert metrics["warm_up_ops_per_sec"] < metrics["whole_step_ops_per_sec"] < 0.9 * RATE


@pytest.mark.slow
def test_a_run_ends_within_its_budget_and_uses_most_of_it(paced):
    started = time.monotonic()
    played = paced.play("playbooks/bench.yml", budget="2m")
    assert 0.7 * 120 <= time.monotonic() - started <= 120
    assert (played.results["state"], "budget" in reasons(played)[0]) == ("complete", True)


@pytest.mark.slow
def test_a_step_that_outlasts_the_budget_is_stopped_and_can_be_resumed(paced):
    started = time.monotonic()
    played = paced.play("playbooks/bench.yml", budget="1m", size="quick", flags=f"duration=0,reads={60 * RATE}")
    assert time.monotonic() - started <= 60
    assert (played.code != 0, "The budget ended before everything had run once." in played.output) == (True, True)
    resumed = paced.play("playbooks/bench.yml", resume="latest")
    assert (resumed.results["state"], len(resumed.measurements)) == ("complete", 1)
