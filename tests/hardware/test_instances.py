"""Several instances under the real runner: their total, their limiter, and the death of one."""

import os
import signal
import threading
import time
from pathlib import Path

import pytest

from rockslab.diagnosis.diagnose import diagnose
from rockslab.diagnosis.experiments import Rerun
from rockslab.diagnosis.observation import Capacity
from rockslab.engines import engine_named
from rockslab.errors import LabError
from rockslab.host.runner import instances
from tests.planning import planned
from tests.real_steps import judged_series
from tests.said import codes

PACED = {"keys": 2000, "threads": 2, "rate": 500, "memory_share": "no", "rocksdb": "system"}
WRITE_THEN_READ = """
flags: {num: 20k}
steps:
  write: {flags: {benchmarks: fillrandom}}
  read: {flags: {benchmarks: readrandom, use_existing_db: 1, duration: 1, benchmark_read_rate_limit: 20000}}
"""


def test_three_paced_instances_give_three_times_the_rate_and_keep_their_limiter(tmp_path, paced_binary):
    one, three = (
        steps["workload"]
        for steps in judged_series(tmp_path, paced_binary, "ycsb-a", instances="1,3", duration=2, **PACED)
    )
    (alone,), (total,) = one.readings, three.readings
    assert (alone.problems, total.problems) == ((), ())
    assert total.metrics["ops_per_sec"] == pytest.approx(3 * alone.metrics["ops_per_sec"], rel=0.03)
    assert total.metrics["slowest_instance_ops_per_sec"] == pytest.approx(500, rel=0.03)
    assert (
        0
        < total.metrics["slowest_instance_p99_us"]
        <= max(total.metrics[f"{op}_response_p99_us"] for op in ("read", "update"))
    )
    assert len({instance.command.flags["db"] for instance in three.raw.instances}) == 3
    demand = engine_named("paced").demand(three.raw.command.flags)
    diagnosis, costs = diagnose(three.raw, total, demand, Capacity(2, 2**33), Rerun({}, "", ""))
    assert (diagnosis.limited_by, costs["measured_threads"]) == ("rate-limit", 6)


def test_db_bench_instances_add_up_their_writes_and_each_drains(tmp_path, db_bench):
    (tmp_path / "own.yml").write_text(WRITE_THEN_READ)
    (steps,) = judged_series(tmp_path, db_bench, tmp_path / "own.yml", instances=2, rocksdb="system")
    (written,), (read,) = steps["write"].readings, steps["read"].readings
    assert (written.problems, read.problems) == ((), ())
    assert written.metrics["writes_stored"] == 40_000
    assert written.metrics["drained_ops_per_sec"] <= written.metrics["ops_per_sec"]
    assert read.metrics["ops_per_sec"] == pytest.approx(2 * read.metrics["slowest_instance_ops_per_sec"], rel=0.25)
    assert read.metrics["slowest_instance_p99_us"] > 0


def drivers_in(folder):
    """Their ids, by the name of their instance."""
    running = {}
    for link in Path("/proc").glob("[0-9]*/cwd"):
        try:
            if (directory := link.readlink()).is_relative_to(folder):
                running[directory.name] = int(link.parent.name)
        except OSError:
            continue
    return running


def test_a_killed_instance_makes_the_result_invalid_and_ends_the_others(tmp_path, paced_binary):
    def kill_the_second():
        while not any('"second"' in path.read_text() for path in tmp_path.glob("raw/*/instance-2/stdout")):
            time.sleep(0.05)
        os.kill(drivers_in(tmp_path)["instance-2"], signal.SIGKILL)

    threading.Thread(target=kill_the_second, daemon=True).start()
    (steps,) = judged_series(tmp_path, paced_binary, "ycsb-a", instances=3, duration=60, **PACED)
    (reading,) = steps["workload"].readings
    assert {"killed", "instance-failed"} <= set(codes(reading.problems))
    assert "Instance 2 of 3" in " ".join(map(str, reading.problems))
    assert (reading.host_fault, "ops_per_sec" in reading.metrics) == (True, False)
    assert steps["workload"].raw.outcome["seconds"] < 30
    assert drivers_in(tmp_path) == {}


@pytest.mark.parametrize(
    ("count", "allowed", "shares"),
    [
        (4, range(8), [{0, 1}, {2, 3}, {4, 5}, {6, 7}]),
        (2, range(8), [{0, 1, 4, 5}, {2, 3, 6, 7}]),
        (3, [1, 2, 3], [{1}, {2, 3}, {1}]),
        (3, [0, 1], []),
    ],
)
def test_instances_are_spread_over_the_nodes_that_they_may_use(count, allowed, shares):
    assert instances.spread(count, [{0, 1}, {2, 3}, {4, 5}, {6, 7}], set(allowed)) == shares


def test_each_instance_really_runs_on_its_own_node(tmp_path, monkeypatch):
    cpus = sorted(os.sched_getaffinity(0))
    nodes = [set(cpus[:1]), set(cpus[1:])]
    monkeypatch.setattr(instances, "_cpus_by_node", lambda: nodes)
    (program := tmp_path / "where").write_text(
        "#!/usr/bin/env python3\nimport os; print(sorted(os.sched_getaffinity(0)))\n"
    )
    program.chmod(0o755)
    (steps,) = judged_series(tmp_path, program, "ycsb-c", instances=2, **PACED)
    said = ["".join(instance.lines("stdout")).strip() for instance in steps["workload"].raw.instances]
    assert said == [str(sorted(node or cpus)) for node in nodes]


def test_keys_are_for_each_instance_and_space_and_the_memory_limit_are_for_all():
    one, four = planned("ycsb-c", instances="1,4", keys="20M", baseline=False)
    (alone,), (together,) = one.steps.values(), four.steps.values()
    assert {instance.flags["keys"] for instance in together.instances.values()} == {"20000000"}
    assert four.places["data"].space_bytes == 4 * one.places["data"].space_bytes
    limits = [command.conditions["memory_limit"]["bytes"] for command in (alone, together)]
    assert limits[1] == pytest.approx(4 * limits[0])


@pytest.mark.parametrize(
    ("scenario", "variables", "said"),
    [
        ("ycsb-c", {"instances": 0}, "from 1 to 256"),
        ("ycsb-c", {"instances": "many"}, "instances"),
        ("ycsb-c", {"instances": 2, "profile": "cpu"}, "follows one process"),
        ("qualify", {"instances": 2}, "No scenario of this run applies `instances`"),
    ],
)
def test_what_cannot_run_in_instances_is_refused(scenario, variables, said):
    with pytest.raises(LabError, match=said):
        planned(scenario, **variables)
