"""How long the quick commands take, and how much memory `rockslab parse` needs for a log of 1 GB."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

from rockslab import ROOT
from tests.benchmarks import ratios

PROGRAM = Path(sys.executable).with_name("rockslab")
RUNS = 100


def seconds(*command: str | Path) -> float:
    start = time.monotonic()
    subprocess.run(command, check=True, capture_output=True)
    return time.monotonic() - start


def quick_commands(folder: Path) -> bool:
    for number in range(RUNS):
        shutil.copytree(ROOT / "results/example", folder / f"20260101T{number:06}Z-run")
    commands = {"--help": (), "render": ("inmem-point-10k",), "list": ("--results-dir", str(folder))}
    runners = {name: partial(seconds, PROGRAM, name, *arguments) for name, arguments in commands.items()}
    found = ratios.in_turns(runners | {"python": partial(seconds, sys.executable, "-c", "pass")}, rounds=11)
    times = {name: median(values) for name, values in found.items()}
    figures = {name: f"{times[name]:.2f} s, {times[name] / times['python']:.0f}× an empty Python" for name in commands}
    met = [ratios.judge(f"rockslab {name}", figures[name], "under 0.5 s", times[name] < 0.5) for name in commands]
    return all(met)


def large_log(path: Path) -> bool:
    sample = (ROOT / "tests/db_bench/samples/histograms-and-statistics.txt").read_bytes()
    copies = 10**9 // len(sample) + 1
    with path.open("wb") as file:
        file.writelines([sample] * copies)
    start = time.monotonic()
    process = subprocess.Popen([PROGRAM, "parse", path, "--json"], stdout=subprocess.PIPE)
    assert process.stdout
    results = sum(line.startswith(b'    "benchmark"') for line in process.stdout)
    peak = os.wait4(process.pid, 0)[2].ru_maxrss * 1024
    figure = f"{peak / 1e6:.0f} MB, {time.monotonic() - start:.0f} s, {results:,} results"
    return ratios.judge("rockslab parse, 1 GB", figure, "under 100 MB", peak < 100e6 and results == 2 * copies)


def main() -> None:
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        met = [quick_commands(Path(folder)), large_log(Path(folder, "large.log"))]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
