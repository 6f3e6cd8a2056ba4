"""Limiters on hosts that this machine cannot be: with hundreds of threads, or with a kernel that hides steal time."""

from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest

from rockslab.diagnosis.diagnose import diagnose
from rockslab.diagnosis.experiments import Rerun
from rockslab.diagnosis.observation import Capacity, DriveSpeed
from rockslab.engines import engine_named
from rockslab.engines.raw import Command, Reading
from rockslab.results.usage import Usage
from tests.said import codes

SECONDS = 10
READS = {"benchmarks": "readrandom", "use_existing_db": "1", "duration": "10"}
WRITES = {"benchmarks": "overwrite", "duration": "10"}


def step(threads, running, seen, *, queued=0.0, cpus=64, in_kernel=None, **rates):
    """`running` and `queued` are counts of threads. `rates` are those of the samples' other counters."""
    rates = {"user_seconds": running, "kernel_seconds": 0, "host_stolen_seconds": 0} | rates
    rates = {"host_user_seconds": rates["user_seconds"], "host_kernel_seconds": rates["kernel_seconds"]} | rates
    of_threads = {"seconds": threads, "cpu_seconds": running, "queued_seconds": queued, "switches": 0}
    of_threads |= {} if in_kernel is None else {"kernel_seconds": in_kernel}
    samples = []
    for second in (0, SECONDS):
        counts = {name: rate * second for name, rate in of_threads.items()}
        disk = {name: rates.get(name, 0) * second for name in ("reads", "read_bytes", "writes", "written_bytes")}
        samples.append(
            {name: rate * second for name, rate in rates.items()}
            | {"seconds": second, "cpus": cpus, "disks": {"data": disk | {"free_bytes": 1 << 40}}}
            | {"threads": counts | {"generation": 1, "seen": seen if second else {}}}
        )
    without_log = {"command": Command(step="run", argv=()), "lines_with": lambda *_: ()}
    raw = SimpleNamespace(samples=samples, outcome={"seconds": SECONDS}, threads=threads, **without_log)
    raw.instances = [raw]
    return raw


def diagnosed(raw, flags, drive=DriveSpeed(), **metrics):  # noqa: B008
    demand = engine_named("db_bench").demand(flags | {"threads": str(raw.threads)})
    reading = Reading(benchmark="run", metrics={"ops_per_sec": 10_000} | metrics, window=(0, SECONDS))
    return diagnose(raw, reading, demand, Capacity(64, 1 << 40, drive), Rerun({}))


def behind_one_writer(dice, threads, wait, asleep, running, sightings=750):
    """The head of the write queue waits for this share of its time, and all others wait for the head."""
    shares = {wait: asleep / threads, "running": running / threads}
    shares["queue"] = 1 - sum(shares.values())
    seen = dict(zip(shares, map(int, dice.multinomial(sightings, list(shares.values()))), strict=True))
    return step(threads, running, seen, write_calls=300)


@pytest.mark.parametrize("running", [0.2, 1.5])
@pytest.mark.parametrize("threads", [64, 96, 128, 256])
@pytest.mark.parametrize(("limiter", "wait", "flags"), [("sync", "sync", {"sync": "1"}), ("device-write", "write", {})])
def test_a_device_behind_many_writers_is_not_called_contention(threads, running, limiter, wait, flags):
    dice = np.random.default_rng(threads)
    found = [diagnosed(behind_one_writer(dice, threads, wait, 0.9, running), WRITES | flags) for _ in range(200)]
    named = Counter(diagnosis.limited_by for diagnosis, _ in found)
    assert named.keys() <= {limiter, "unknown", "contention"}
    assert named["contention"] <= 2
    assert named[limiter] >= (180 if flags or running < 1 else 130)
    if flags:
        sync_us = [costs["sync_us"] for _, costs in found if "sync_us" in costs]
        assert np.percentile(sync_us, [5, 95]) == pytest.approx([3000, 3000], rel=0.15)


@pytest.mark.parametrize("threads", [64, 128, 512])
def test_contention_of_many_writers_is_named_when_each_look_takes_in_all(threads):
    dice = np.random.default_rng(threads)
    steps = [behind_one_writer(dice, threads, "write", 0.05, 1.5, sightings=30 * threads) for _ in range(100)]
    assert {diagnosed(raw, WRITES).diagnosis.limited_by for raw in steps} == {"contention"}


@pytest.mark.parametrize(("threads", "cpus"), [(1, 64), (64, 64), (256, 64)])
@pytest.mark.parametrize("kernel_hides_it", [False, True])
def test_a_thread_that_loses_half_its_time_to_the_hypervisor_is_throttled(threads, cpus, kernel_hides_it):
    on_cpus = min(threads, cpus)
    host = {"host_user_seconds": on_cpus / 2, "host_stolen_seconds": on_cpus / 2, "host_idle_seconds": cpus - on_cpus}
    raw = step(threads, on_cpus if kernel_hides_it else on_cpus / 2, {"running": 600}, queued=threads - on_cpus, **host)
    diagnosis, costs = diagnosed(raw, READS)
    assert (diagnosis.limited_by, diagnosis.account["held back by the hypervisor"]) == ("throttled", 0.5)
    assert costs["cpu_us_per_op"] == pytest.approx(1e6 * on_cpus / 2 / 10_000, rel=0.01)
    assert "cpus-stolen" in codes(Usage(raw, None).warnings())


@pytest.mark.parametrize("in_kernel", [0.6, None], ids=["with the threads' kernel time", "in an old run"])
def test_compactions_do_not_hide_that_writers_spin_while_they_wait_for_syncs(in_kernel):
    seen = {"sync": 70, "queue": 450, "running": 80}
    raw = step(8, 1, seen, cpus=4, in_kernel=in_kernel, user_seconds=3.2, kernel_seconds=0.7, write_calls=300)
    assert diagnosed(raw, WRITES | {"sync": "1"}).diagnosis.limited_by == "sync"


def test_work_on_other_cpus_is_not_blamed_for_waits():
    raw = step(16, 4, {"running": 600}, queued=12, cpus=4, host_user_seconds=40)
    assert diagnosed(raw, READS).diagnosis.limited_by == "cpu"


def test_lack_of_memory_is_named_on_a_kernel_that_counts_no_refaults():
    raw = step(2, 0.2, {"read": 540, "running": 60}, process_read_bytes=1e8, evicted_bytes=9e7)
    raw.samples[-1]["memory_limit_bytes"] = 1 << 30
    assert diagnosed(raw, READS, database_bytes=4 << 30).diagnosis.limited_by == "memory"


@pytest.mark.parametrize("bound_by_cpu", [False, True])
def test_a_drive_is_called_saturated_only_if_fio_saturated_it(bound_by_cpu):
    raw = step(8, 0.4, {"read": 570, "running": 30}, process_read_bytes=4e7, read_bytes=4e7, reads=10_000)
    drive = DriveSpeed(reads_per_sec=10_500, read_bytes_per_sec=1e9, reads_were_bound_by_cpu=bound_by_cpu)
    assert ("is saturated" in " ".join(diagnosed(raw, READS, drive).diagnosis.evidence)) != bound_by_cpu
