"""The time and memory of `rockslab report` over 1,000 generated hosts in 10 runs of the five in-memory scenarios."""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median

from tests.benchmarks.generated_fleet import Machine, generate, store

MOST_SECONDS = 10
MOST_BYTES = 10**9
_KINDS = (("A", 16, 1.0, 4000), ("B", 32, 1.7, 7500), ("C", 64, 2.6, 14000), ("D", 16, 1.01, 3600))
_FAULTS = (
    {"system": {"governor": "powersave"}},
    {"drive": {"pcie_width": 1}},
    {"drive": {"firmware": "0.9", "temperature_celsius": 78}},
)


def fleet(hosts: int) -> list[Machine]:
    """Four kinds. One host in 100 is sick, and one in 250 is dead."""
    chance, machines = random.Random(0), []
    for index in range(hosts):
        kind, cores, speed, price = _KINDS[index % len(_KINDS)]
        facts = {"cpu_model": f"Generated CPU {kind}", "cores": cores, "threads": 2 * cores, "price": price}
        machine = Machine(f"generated-{index}", speed * chance.lognormvariate(0, 0.02), facts)
        if index % 101 == 50:
            machine = machine._replace(speed=speed * chance.uniform(0.5, 0.8), **_FAULTS[index % len(_FAULTS)])
        machines.append(machine._replace(error="No route to host.") if index % 250 == 249 else machine)
    return machines


def _store_run(root: Path, hosts: int, day: int) -> Path:
    return store(generate(fleet(hosts), day, scenarios="inmem-*"), root)


def timed_report(runs: list[Path]) -> tuple[float, float, int]:
    started = time.perf_counter()
    process = subprocess.Popen([Path(sys.executable).with_name("rockslab"), "report", *runs], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("rockslab report failed.")
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hosts", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=10, choices=range(1, 32), metavar="1..31")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the runs and the page here, and use them again")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = (options.keep or Path(scratch)) / f"{options.hosts}x{options.runs}"
        if len(list(root.glob("*/results.json"))) < options.runs:
            # In other processes, since a child's peak memory starts from its parent's.
            with ProcessPoolExecutor(2) as pool:
                list(pool.map(partial(_store_run, root, options.hosts), range(1, options.runs + 1)))
        files = sorted(root.glob("*/results.json"))
        times, cpu, peaks = zip(*(timed_report([file.parent for file in files]) for _ in range(3)), strict=True)
        stored, page = sum(file.stat().st_size for file in files), (root / "comparison.html").stat().st_size
    print(f"{options.hosts:,} generated hosts × {options.runs} runs × 5 scenarios, {stored / 1e6:.0f} MB of results")
    print(f"time: {median(times):.1f} s (of {', '.join(f'{one:.1f}' for one in times)}; at most {MOST_SECONDS})")
    print(f"CPU time: {median(cpu):.1f} s; load average: {os.getloadavg()[0]:.1f}")
    print(f"memory: {max(peaks) / 1e6:.0f} MB (at most {MOST_BYTES / 1e6:.0f}); page: {page / 1e6:.1f} MB")
    return int(median(times) > MOST_SECONDS or max(peaks) > MOST_BYTES)


if __name__ == "__main__":
    sys.exit(main())
