"""The rules in real runs of db_bench. A rate limit gives the true rate, whatever else the machine does."""

import json
import os
import re
import shutil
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


@pytest.mark.nightly
def test_an_ab_run_stops_at_the_verdict_that_the_comparison_gives(paced, db_bench):
    slower = program(paced, "db_bench", SLOWER.format(db_bench))
    played = paced.play("playbooks/bench.yml", rocksdb=f"system,{slower}", precision="2%", duration=1)
    repeats = len(played.measurements) // 2
    assert (reasons(played), repeats < 40) == ([f"The builds had a verdict after {repeats} repeats."], True)
    (ranking,) = json.loads(paced.cli("compare", played.folder, "--json").stdout)["rankings"]
    assert ranking["groups"][1]["contrast"]["verdict"] == "slower"


@pytest.mark.slow
def test_the_runner_stops_at_the_precision_and_the_run_is_complete(paced):
    played = paced.play("playbooks/bench.yml", precision="30%", flags="duration=0,reads=1000")
    (reason,) = reasons(played)
    assert reason.startswith(f"precision=30% was reached after {len(played.measurements)} repeats")
    assert (played.results["state"], len(played.measurements) < 40) == ("complete", True)


@pytest.mark.nightly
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


@pytest.mark.nightly
def test_duration_auto_leaves_a_planted_warm_up_out_of_the_rate(paced):
    played = paced.play("playbooks/bench.yml", duration="auto", command_prefix=str(program(paced, "slow", SLOW_START)))
    assert reasons(played) == ["duration=auto is 20 s."]
    metrics = played.measurements[0]["metrics"]
    assert 5 <= metrics["warm_up_seconds"] <= 10
    assert metrics["ops_per_sec"] == pytest.approx(RATE, rel=0.05)
    assert metrics["warm_up_ops_per_sec"] < metrics["whole_step_ops_per_sec"] < 0.9 * RATE


@pytest.mark.nightly
def test_a_run_ends_within_its_budget_and_uses_most_of_it(paced):
    started = time.monotonic()
    played = paced.play("playbooks/bench.yml", budget="2m")
    assert 0.7 * 120 <= time.monotonic() - started <= 120
    assert (played.results["state"], "budget" in reasons(played)[0]) == ("complete", True)


@pytest.mark.nightly
def test_a_step_that_outlasts_the_budget_is_stopped_and_can_be_resumed(paced):
    started = time.monotonic()
    played = paced.play("playbooks/bench.yml", budget="1m", size="quick", flags=f"duration=0,reads={60 * RATE}")
    assert time.monotonic() - started <= 60
    assert (played.code != 0, "The budget ended before everything had run once." in played.output) == (True, True)
    resumed = paced.play("playbooks/bench.yml", resume="latest")
    assert (resumed.results["state"], len(resumed.measurements)) == ("complete", 1)


@pytest.mark.slow
def test_resume_repeats_a_killed_trial_and_every_repeat_and_the_profile_get_the_choice(paced):
    fault = paced.path / "fault"
    killer = program(
        paced, "killer", f'#!/bin/sh\ncase "$*" in *--threads=2\\ *) rm {fault} && kill -9 $$; esac\nexec "$@"'
    )
    fault.touch()
    paced.variables |= {"threads": "best", "repeats": 2, "flags": "duration=0,reads=500", "command_prefix": str(killer)}
    killed = paced.play("playbooks/bench.yml", profile="cpu" if shutil.which("perf") and not os.geteuid() else None)
    assert (killed.code != 0, killed.measurements, "-e resume=" in killed.output) == (True, [], True), killed.output

    resumed = paced.play("playbooks/bench.yml", resume="latest")
    assert "after trials with 1, 2, 4" in reasons(resumed)[-1] or "still rising" in reasons(resumed)[-1]
    assert "There is no profile" not in resumed.output
    threads = int(re.search(r"threads=best is (\d+)", reasons(resumed)[-1])[1])
    assert [measurement["threads"] for measurement in resumed.measurements] == [threads, threads]
    assert resumed.measurements[0]["commands"] != resumed.measurements[1]["commands"], "each repeat has its own seed"
    for measurement in resumed.measurements:
        assert "of 500 found" in (resumed.folder / measurement["raw"] / "stdout").read_text()


@pytest.mark.nightly
def test_a_slow_build_is_not_charged_to_the_budget_and_the_printed_plan_is_what_runs(paced, db_bench):
    """The lab asks a binary for its flags when it builds. Charged 2.5 times, this wait would take the whole budget."""
    slow = program(paced, "db_bench", f'#!/bin/sh\n[ "$1" != --help ] || sleep 21\nexec {db_bench} "$@"')
    played = paced.play("playbooks/bench.yml", rocksdb=slow, budget="1m", repeats=2, flags="duration=0,reads=1000")
    assert (played.code, len(played.measurements)) == (0, 2), played.output
    notes = json.loads((played.folder / "localhost/plan.json").read_text())["findings"]
    assert notes[0]["code"] == "budget-shape"
    assert all(note["text"] in played.output.partition("[repeat 1]")[0] for note in notes)


@pytest.mark.nightly
@pytest.mark.parametrize(
    ("scenario", "variables"),
    [
        ("ycsb-c", {"threads": "best", "duration": "auto", "keys": 2000, "memory_share": "no"}),
        ("nvme-read-mem", {"rate": 2000, "duration": 1, "keys": 2000}),
        ("java-get", {"threads": "best", "rocksdb": "7.8.3", "flags": "methods=get,forks=1,warmup=0,duration=1"}),
        ("qualify", {"rocksdb": None, "duration": 1, "flags": "size=8M,ramp_time=0"}),
    ],
)
def test_the_runner_reads_the_results_of_each_engine(lab, db_bench, scenario, variables):
    usual = {"scenarios": scenario, "rocksdb": "system", "cache_dir": None, "precision": "30%", "repeats": 2}
    played = lab.play("playbooks/bench.yml", **usual | variables)
    assert [reason for reason in reasons(played) if "too few" in reason or "failed" in reason] == []
    assert "after 2 repeats" in reasons(played)[-1]
    assert {measurement["repeat"] for measurement in played.measurements} == {1, 2}
