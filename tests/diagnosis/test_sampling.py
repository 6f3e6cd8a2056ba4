"""The counters that the runner samples for a diagnosis."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor

import pytest

from rockslab.host.runner import meters
from rockslab.host.runner.meters import Energy, Events
from rockslab.host.runner.sampler import Sampler
from rockslab.host.runner.threads import wait_in

NOBODY = 65534
TASK_CLOCK = (1, 1)


def sample_paced_writers(db_bench):
    """The last sample of three writers that sleep for their rate limit."""
    if not os.geteuid():
        os.setgid(NOBODY)
        os.setuid(NOBODY)
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        sampler = Sampler([folder], {}, measured_threads=3)
        flags = ["--benchmarks=fillrandom", "--threads=3", "--benchmark_write_rate_limit=2000", f"--db={folder}/db"]
        with open(f"{folder}/stdout", "w") as out, open(f"{folder}/stderr", "w") as err:
            process = subprocess.Popen([db_bench, *flags], stdout=out, stderr=err, cwd=folder)
        try:
            deadline, sample = time.monotonic() + 60, {}
            while sum(sample.get("threads", {}).get("seen", {}).values()) < 20 and time.monotonic() < deadline:
                sampler.wait(threading.Event(), 0.3)
                sample = sampler.sample(process.pid)
            return sample
        finally:
            process.kill()
            process.wait()


def test_a_user_without_root_sees_what_the_measured_threads_wait_for(db_bench):
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        sample = pool.submit(sample_paced_writers, db_bench).result()
    threads = sample["threads"]
    assert threads["seen"].keys() & {"queue", "timed-queue"}
    assert 0 < threads["cpu_seconds"] < 0.2 * threads["seconds"]
    assert sample["write_calls"] > 0


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="the lines have the system call numbers of x86-64")
@pytest.mark.parametrize(
    ("line", "wait"),
    [
        ("running", "running"),
        ("-1 0x7f00 0x5500", "fault"),
        ("17 0x9 0x7f10 0x1000 0x2000 0x0 0x0 0x7f00 0x5500", "read"),
        ("75 0x9 0x0 0x0 0x0 0x0 0x0 0x7f00 0x5500", "sync"),
        ("202 0x5600 0x80 0x2 0x0 0x0 0x0 0x7f0000 0x5500", "mutex"),
        ("202 0x7f0400 0x189 0x0 0x0 0x0 0xffffffff 0x7f0000 0x5500", "queue"),
        ("202 0x5600 0x189 0x0 0x7f0100 0x0 0xffffffff 0x7f0000 0x5500", "timed-condition"),
        ("9999 0x0 0x0 0x0 0x0 0x0 0x0 0x7f00 0x5500", "other"),
    ],
)
def test_a_system_call_names_the_wait(line, wait):
    assert wait_in(line) == wait


def test_an_event_counts_the_programs_that_start_later_and_not_the_runner():
    """A virtual machine may lack the hardware events, so the kernel's clock stands in for them."""
    events = Events({"clock_ns": TASK_CLOCK, "no_such_event": (1, 9999)})
    assert events.read() == {}
    subprocess.run([sys.executable, "-c", "import time\nwhile time.process_time() < 0.1: pass"], check=True)
    if not (reading := events.read()):
        pytest.skip("this kernel does not allow perf_event_open")
    assert reading.keys() == {"clock_ns"}
    assert reading["clock_ns"] >= 0.08e9


def test_energy_is_summed_over_the_packages_and_across_a_wrap(tmp_path):
    zones = {"intel-rapl:0": "package-0", "intel-rapl:0:0": "core", "intel-rapl:1": "package-1"}
    for zone, name in zones.items():
        (tmp_path / zone).mkdir()
        for file, text in {"name": name, "energy_uj": "9000000", "max_energy_range_uj": "10000000"}.items():
            (tmp_path / zone / file).write_text(text)
    energy = Energy(str(tmp_path))
    for zone, microjoules in zip(zones, ("9500000", "9400000", "1000000"), strict=True):
        (tmp_path / zone / "energy_uj").write_text(microjoules)
    assert energy.read() == {"joules": 2.5}
    assert Energy(str(tmp_path / "absent")).read() == {}


def test_the_limits_of_cgroup_version_2_are_read(tmp_path, monkeypatch):
    files = {
        "cpu.max": "50000 100000",
        "cpu.stat": "usage_usec 900\nnr_throttled 4\nthrottled_usec 2500000",
        "memory.max": "1048576",
        "memory.stat": "workingset_refault_anon 7\nworkingset_refault_file 3",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(meters, "cgroup_files", lambda controller, old, new, pid: [str(tmp_path / new)])
    assert meters.Confinement(str(os.getpid())).read() == {
        "cpus": len(os.sched_getaffinity(0)),
        "quota_seconds": 2.5,
        "memory_limit_bytes": 1 << 20,
        "refaulted_bytes": 3 * os.sysconf("SC_PAGE_SIZE"),
    }


def test_cgroup_version_1_without_refaults_gives_the_bytes_that_its_limit_evicted(tmp_path, monkeypatch):
    for name, text in {"memory.limit_in_bytes": "1048576", "memory.stat": "cache 1", "memory.failcnt": "2"}.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(meters, "cgroup_files", lambda controller, old, new, pid: [str(tmp_path / old)])
    assert meters.Confinement(str(os.getpid())).read()["evicted_bytes"] == 64 * os.sysconf("SC_PAGE_SIZE")
