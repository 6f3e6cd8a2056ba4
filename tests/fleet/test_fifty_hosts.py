"""A fleet in bad weather, and fleets of mixed kinds."""

import contextlib
import json
import os
import signal
import threading
import time
from collections import Counter

import pytest

from rockslab.build import source
from rockslab.build.pin import resolve
from rockslab.engines import engine_named
from rockslab.request.settings import Settings
from tests.fleet.bed import Bed, wait_until
from tests.lab import read_until

pytestmark = pytest.mark.nightly

# The reads are paced, so that hosts which share two CPUs still look alike. Below 2,560 a second, db_bench asks
# its limiter for more than one refill holds, and the distribution's build aborts.
SCENARIO = """
storage: {data: tmpfs}
flags: {num: 2000}
steps:
  load: {timed: no, flags: {benchmarks: fillseq}}
  read: {flags: {benchmarks: readrandom, use_existing_db: 1, reads: %d, benchmark_read_rate_limit: 3000}}
"""


def finished_reads(host):
    """The time at which each finished read began, by step."""
    outcomes = [json.loads(path.read_text()) for job in host.jobs() for path in job.glob("raw/*-read*/outcome.json")]
    return {outcome["step"]: outcome["started"] for outcome in outcomes if outcome["status"] == "finished"}


def test_fifty_hosts_lose_and_repeat_no_measurement_through_reboots_cuts_and_a_killed_control_node():
    with Bed(50) as bed:
        for host in bed.hosts:
            host.boot()
        bed.scenario(SCENARIO % 60_000)
        rebooted, cut, dead = bed.hosts[:3], bed.hosts[3:13], bed.hosts[13:15]
        process = bed.start("bench.yml", repeats=3, reconnect_limit=20)
        done_before = {}
        for host in rebooted + dead:
            wait_until(lambda host=host: finished_reads(host) or process.poll() is not None)
            assert process.poll() is None, bed.lab.finish(process).output
            host.power_off()
            done_before[host.name] = finished_reads(host)
            assert 0 < len(done_before[host.name]) < 3
        for host in rebooted:
            host.boot()
        wait_until(lambda: all(host.jobs() and (host.jobs()[0] / "status.json").exists() for host in bed.hosts))
        for host in cut:
            host.cut_connections()
        for pid in bed.processes(bed.namespace):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        run = bed.lab.finish(process).folder.name

        partial = bed.play("bench.yml", resume=run)
        assert (partial.code, partial.results["state"]) == (4, "partial"), partial.output
        assert {name for name, host in partial.results["hosts"].items() if host["steps_left"]} == {"db14", "db15"}

        for host in dead:
            host.boot()
        whole = bed.play("bench.yml", "--limit", "db14,db15", resume=run)
        assert (whole.code, whole.results["state"]) == (0, "complete"), whole.output
        counts = Counter((one["host"], one["repeat"]) for one in whole.measurements if one["valid"])
        assert counts == {(host.name, repeat): 1 for host in bed.hosts for repeat in (1, 2, 3)}
        for name, reads in done_before.items():
            raws = [whole.folder / one["raw"] for one in whole.measurements if one["host"] == name]
            assert set(reads.values()) <= {json.loads((raw / "outcome.json").read_text())["started"] for raw in raws}
            assert not [step for step in reads if (whole.folder / name / "raw" / f"{step}.2").exists()]
        assert not [host.name for host in bed.hosts if host.jobs() or list(host.home.glob(".local/state/*/scratch/*"))]


def hold_back(host, until):
    """Let the host's db_bench run one part in five."""
    while not until.is_set():
        pids = host.processes("db_bench")
        for sent, seconds in ((signal.SIGSTOP, 0.8), (signal.SIGCONT, 0.2)):
            for pid in pids:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, sent)
            time.sleep(seconds)


def test_a_slow_host_is_named_with_the_facts_in_which_it_differs_and_a_full_one_is_refused():
    with Bed(7) as bed:
        *_, slow, full = bed.hosts
        (slow.folder / "os-release").write_text('ID=debian\nPRETTY_NAME="Debian <b>odd</b>"\n')
        for host in bed.hosts:
            host.boot()
        full.variables["data_dir"] = "/run/small"
        full.run("mkdir /run/small && mount -t tmpfs -o size=1m small /run/small")
        bed.groups = {"old": bed.hosts[:3], "new": bed.hosts[3:]}
        bed.scenario(SCENARIO % 15_000)
        over = threading.Event()
        brake = threading.Thread(target=hold_back, args=(slow, over))
        brake.start()
        try:
            played = bed.play("bench.yml")
        finally:
            over.set()
            brake.join()
        assert played.code == 2
        assert "in /run/small, which has 1.0 MiB free" in played.results["hosts"][full.name]["error"]
        (ranking,) = json.loads(bed.lab.cli("compare", played.folder, "--by", "groups", "--json").stdout)["rankings"]
        assert {group["name"] for group in ranking["groups"]} == {"old", "new"}
        assert [group["contrast"]["verdict"] for group in ranking["groups"] if group["contrast"]] == ["cannot tell"]
        (outlier,) = ranking["outliers"]
        assert (outlier["host"], outlier["verdict"]) == (slow.name, "slower")
        assert "Debian <b>odd</b>" in [difference["value"] for difference in outlier["differences"]]


def test_each_kind_of_host_builds_once_with_no_network_and_stop_ends_a_detached_run(monkeypatch, tmp_path):
    recipe = engine_named("leveldb").recipe(resolve("system"), Settings())
    source.fetch(recipe.source, tmp_path / "rockslab/sources")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with Bed(3) as bed:
        (bed.hosts[2].folder / "os-release").write_text('ID=ubuntu\nNAME="Ubuntu"\nVERSION_ID="22.04"\n')
        for host in bed.hosts:
            host.boot()
        bed.scenario("engine: leveldb\nsteps: {load: {flags: {benchmarks: fillrandom, num: 500000000, value_size: 1}}}")
        process = bed.start("bench.yml", keys="100M", detach=True, rocksdb=None)
        output = read_until(process, "PLAY RECAP")
        started = bed.lab.finish(process)
        stopped = bed.play("stop.yml")
        assert (started.code, output.count(": built LevelDB"), output.count(": received LevelDB")) == (0, 2, 1), output
        assert "db3: built LevelDB" in output
        first, second = (json.loads((started.folder / name / "builds.json").read_text()) for name in ("db1", "db2"))
        assert first == second
        assert {host["state"] for host in stopped.results["hosts"].values()} == {"stopped"}
        assert not [host.name for host in bed.hosts if host.processes("db_bench")]
