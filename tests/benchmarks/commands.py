"""The time of the quick commands and of a long import, and the speed and memory of parsing a log of 1 GB."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median
from typing import IO

from rockslab import ROOT
from tests.benchmarks import ratios

PROGRAM = Path(sys.executable).with_name("rockslab")
RUNS = 100
COMMANDS = 1000
RELEASED = "c789c83"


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


def released_command(folder: Path) -> list[str]:
    """`rockslab` as it was at RELEASED, from this repository's history."""
    folder.mkdir()
    archive = subprocess.run(["git", "-C", ROOT, "archive", RELEASED], check=True, capture_output=True).stdout
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    start = f"import sys; sys.path.insert(0, {str(folder)!r}); from rockslab.cli import main; main()"
    return [sys.executable, "-c", start]


def timed(command: list[str], stdout: IO[bytes] | int = subprocess.DEVNULL) -> tuple[float, int]:
    """Seconds, and the peak of memory in bytes."""
    start = time.monotonic()
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=stdout).pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return time.monotonic() - start, usage.ru_maxrss * 1024


def parsed(command: list[str], log: Path) -> tuple[float, int, int]:
    """As `timed`, with the number of results."""
    with log.with_suffix(".json").open("wb+") as printed:
        took, peak = timed([*command, "parse", str(log), "--json"], printed)
        printed.seek(0)
        return took, peak, sum(line.startswith(b'    "benchmark"') for line in printed)


def large_log(folder: Path, megabytes: int) -> bool:
    sample = (ROOT / "tests/db_bench/samples/histograms-and-statistics.txt").read_bytes()
    copies, log = megabytes * 10**6 // len(sample) + 1, folder / "large.log"
    with log.open("wb") as file:
        file.writelines([sample] * copies)
    took, peak, results = parsed([str(PROGRAM)], log)
    before, _, results_before = parsed(released_command(folder / "released"), log)
    what, whole = f"rockslab parse, {megabytes:,} MB", results == results_before == 2 * copies
    speed = f"{before / took:.1f}× as fast as {RELEASED} ({took:.1f} s and {before:.1f} s), {results:,} results"
    return all(
        [
            ratios.judge(what, speed, "at least 5×", whole and before / took >= 5),
            ratios.judge(what, f"{peak / 1e6:.0f} MB of memory", "under 100 MB", peak < 100e6),
        ]
    )


def long_paste(folder: Path) -> bool:
    names = ("fillseq", "overwrite", "readrandom", "readseq", "seekrandom")
    with (paste := folder / "paste.txt").open("w") as file:
        for number in range(1, COMMANDS + 1):
            print(f"./db_bench --benchmarks={','.join(names)} --num={number}000", file=file)
            file.writelines(f"{name} : 2.5 micros/op {number}{at} ops/sec;\n" for at, name in enumerate(names))
    took = seconds(PROGRAM, "import", paste)
    before = seconds(*released_command(folder / "released-import"), "import", paste)
    figure = f"{before / took:.1f}× as fast as {RELEASED} ({took:.1f} s and {before:.1f} s)"
    return ratios.judge(f"rockslab import, {COMMANDS:,} commands", figure, "under 10 s", took < 10)


def main() -> None:
    parts = ("quick", "import", "parse")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--megabytes", type=int, default=1000, help="the size of the log")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        runners = (quick_commands, long_paste, partial(large_log, megabytes=asked.megabytes))
        met = [run(Path(folder)) for part, run in zip(parts, runners, strict=True) if asked.only in (None, part)]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
