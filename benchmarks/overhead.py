"""What the lab costs on the machine that it measures: in ops/s, in the runner's CPU and memory, and in waiting."""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import click

from benchmarks import ratios
from rockslab.comparison import statistics
from tests.lab import Lab

TARGET = 0.99
# Every CPU is busy, so that whatever the lab uses is taken from db_bench.
READS = """
flags: {num: 20k, write_buffer_size: 1MiB}
steps:
  read: {flags: {benchmarks: "fillseq,readrandom", threads: %d, duration: %d}}
sizes: {quick: {}}
"""
TINY = "storage: {data: tmpfs}\nflags: {num: 1000}\nsteps:\n  load: {flags: {benchmarks: fillseq}}\n"


def play(lab: Lab, scenario: str, **variables: object) -> Any:
    (lab.path / "own.yml").write_text(scenario)
    played = lab.play("playbooks/bench.yml", scenarios=lab.path / "own.yml", **variables)
    if played.code:
        sys.exit(played.output)
    return played


def throughput(lab: Lab, rounds: int, seconds: int) -> bool:
    """A shared machine's ops/s cannot show 1%. db_bench's CPU time can, and that is what the lab takes from it."""
    scenario = READS % (len(os.sched_getaffinity(0)), seconds)
    commands: list[list[str]] = []
    cpus: dict[str, list[float]] = {"lab": [], "bare": []}
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:

        def under_the_lab() -> float:
            played = play(lab, scenario, data_dir=folder)
            measurement = played.measurements[-1]
            commands[:] = measurement["commands"]
            last = json.loads((played.folder / measurement["raw"] / "samples.jsonl").read_text().split()[-1])
            cpus["lab"].append((last["user_seconds"] + last["kernel_seconds"]) / last["seconds"])
            return float(measurement["metrics"]["ops_per_sec"])

        def bare() -> float:
            script = shlex.join([*commands[-1], f"--db={folder}/bare"]) + f" >{lab.path}/out 2>{lab.path}/err"
            cpu, start = sum(os.times()[2:4]), time.monotonic()
            subprocess.run(["sh", "-c", script], check=True)
            cpus["bare"].append((sum(os.times()[2:4]) - cpu) / (time.monotonic() - start))
            return float(re.findall(r"(\d+) ops/sec ", (lab.path / "out").read_text())[-1])

        rates = ratios.in_turns({"lab": under_the_lab, "bare": bare}, rounds)
    met = [
        ratios.judge(
            f"{what} under the lab ÷ in a bare shell",
            ratios.paired(*pairs.values())[1],
            f"the whole interval at {TARGET}× or above",
            statistics.paired(*pairs.values()).interval(1)[0] >= TARGET,
        )
        for what, pairs in (("ops/s", rates), ("CPU time", cpus))
    ]
    return all(met)


def runner(lab: Lab, seconds: int) -> bool:
    (lab.path / "own.yml").write_text(READS % (1, seconds + 10))
    process = lab.start("playbooks/bench.yml", scenarios=lab.path / "own.yml")
    while not (statuses := list(lab.path.glob("state/jobs/2*/status.json"))):
        if process.poll() is not None:
            sys.exit(lab.finish(process).output)
        time.sleep(0.5)
    time.sleep(5)
    pid, readings = json.loads(statuses[0].read_text())["pid"], []
    for _ in range(3):
        cpu = sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9
        resident = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6
        readings.append((cpu, resident))
        time.sleep(seconds / 2 * (len(readings) < 3))
    lab.finish(process)
    (start, first), _, (end, last) = readings
    share = (end - start) / seconds
    figure = f"{share:.2%} of a core; {first:.1f} MB, and {last:.1f} MB after {seconds} s"
    return ratios.judge(
        "the runner", figure, "0.5% and 30 MB, flat", 0 < share <= 0.005 and last <= min(30, first + 0.5)
    )


def outcomes(played: Any) -> list[dict[str, Any]]:
    return [json.loads(path.read_text()) for path in played.folder.glob("*/raw/*/outcome.json")]


def waiting(lab: Lab) -> bool:
    def outside(steps: int) -> float:
        reads = "".join(
            f"  read{n}: {{flags: {{benchmarks: readrandom, use_existing_db: 1}}}}\n" for n in range(1, steps)
        )
        start = time.monotonic()
        played = play(lab, TINY + reads)
        return time.monotonic() - start - float(sum(one["seconds"] for one in outcomes(played)))

    few, many = map(median, ratios.in_turns({"2": lambda: outside(2), "50": lambda: outside(50)}, rounds=3).values())
    figure = f"{few:.1f} s for 2 steps, {many:.1f} s for 50 ({many / few:.2f}×)"
    return ratios.judge("time outside the steps", figure, "15 s, the same for both", many <= min(15, 1.2 * few))


def loads(lab: Lab) -> bool:
    def loading(share: bool) -> list[float]:
        played = lab.play("bench_inmem.yml", scenarios="inmem-p*0k", duration=1, share_loads=share)
        return [one["seconds"] for one in outcomes(played) if one["step"].endswith("load") and "shared_with" not in one]

    shared, apart = loading(True), loading(False)
    figure = f"{len(shared)} loads in {sum(shared):.1f} s, against {len(apart)} in {sum(apart):.1f} s"
    return ratios.judge("the four in-memory scenarios", figure, "two loads", len(shared) == 2)


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--rounds", default=24)
@click.option("--seconds", default=10, help="Of each timed step.")
@click.option("--long", default=120, help="The seconds for which the runner is watched.")
@click.option("--only", multiple=True, type=click.Choice(["waiting", "loads", "runner", "throughput"]))
def main(rounds: int, seconds: int, long: int, only: tuple[str, ...]) -> None:
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        lab = Lab(Path(folder))
        lab.variables["cache_dir"] = None
        play(lab, TINY)  # It builds, unless the user's cache has the build.
        parts: dict[str, Callable[[Lab], bool]] = {
            "waiting": waiting,
            "loads": loads,
            "runner": partial(runner, seconds=long),
            "throughput": partial(throughput, rounds=rounds, seconds=seconds),
        }
        met = [parts[name](lab) for name in only or parts]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
