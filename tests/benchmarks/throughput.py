"""ops/s under the lab, with sampling and progress on, against the same command in a bare shell."""

import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from math import ceil
from pathlib import Path

import click

from rockslab.analysis.comparison import statistics
from tests.benchmarks import ratios, slices
from tests.benchmarks.runs import READS, finish, start, warm_lab
from tests.lab import Lab

TARGET = 0.99


def pair(
    lab: Lab, sides: list[slices.Side], command: list[str], scenario: str, data_dir: str, instances: int | None
) -> tuple[float, float]:
    """The turns and the shell start with the lab's step, whose reads are timed only after its load."""
    playbook = start(lab, scenario, data_dir=data_dir, instances=instances)
    outputs = [lab.path / f"out-{number}" for number in range(instances or 1)]
    while not any(lab.path.glob("state/jobs/2*/raw/*/samples.jsonl")) and playbook.poll() is None:
        time.sleep(0.005)
    with slices.taking_turns(sides):
        lines = [f"{shlex.join([*command, f'--db={data_dir}/{out.name}'])} >{out} 2>{out}.err &" for out in outputs]
        script = "\n".join([*lines, "wait"])
        subprocess.run([*sides[1].prefix, "sh", "-c", script], check=True)
        time.sleep(0.5)
    return finish(lab, playbook).measurements[-1]["metrics"]["ops_per_sec"], total_rate(outputs)


def total_rate(outputs: list[Path]) -> float:
    """As the lab defines it: all operations ÷ the time of the instance that took longest."""
    reads = [re.findall(r"([\d.]+) seconds (\d+) operations", out.read_text())[-1] for out in outputs]
    return sum(int(operations) for _, operations in reads) / max(float(seconds) for seconds, _ in reads)


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--rounds", default=40)
@click.option("--seconds", default=30, help="Of each step. Either side runs for half of them.")
@click.option("--instances", type=int, help="The processes on either side.")
def main(rounds: int, seconds: int, instances: int | None) -> None:
    if not (cgroups := slices.hierarchy()):
        sys.exit("This benchmark freezes its processes in turns. Run it as root, on a host with cgroup v2.")
    # Every CPU is busy, so that whatever the lab uses is taken from db_bench.
    scenario = READS % (ceil(len(os.sched_getaffinity(0)) / (instances or 1)), seconds)
    with (
        warm_lab() as lab,
        tempfile.TemporaryDirectory(dir="/dev/shm") as data_dir,
        slices.side(cgroups, "lab") as ours,
        slices.side(cgroups, "bare") as bare,
    ):
        first = finish(lab, start(lab, scenario, data_dir=data_dir, instances=instances))
        command = first.measurements[-1]["commands"][-1]
        lab.prefix = ours.prefix
        pairs = [pair(lab, [ours, bare], command, scenario, data_dir, instances) for _ in range(rounds)]
    rates = [list(side) for side in zip(*pairs, strict=True)]
    met = statistics.paired(*rates).interval(1)[0] >= TARGET
    target = f"the whole interval at {TARGET}× or above"
    sys.exit(not ratios.judge("ops/s under the lab ÷ in a bare shell", ratios.paired(*rates)[1], target, met))


if __name__ == "__main__":
    main()
