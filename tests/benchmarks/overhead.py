"""What the lab costs besides ops/s: the runner's CPU and memory, the time outside the steps, and loads."""

import json
import os
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import click

from tests.benchmarks import ratios
from tests.benchmarks.runs import READS, TINY, finish, start, warm_lab
from tests.lab import Lab, Played

# The kernel adds up a process's threads each time that the runner asks for its CPU time.
MANY_THREADS = 512


def runner(lab: Lab, seconds: int) -> bool:
    playbook = start(lab, READS % (1, seconds + 20), threads=MANY_THREADS)
    while not (statuses := list(lab.path.glob("state/jobs/2*/status.json"))) and playbook.poll() is None:
        time.sleep(0.5)
    if not statuses:
        sys.exit(lab.finish(playbook).output)
    pid = json.loads(statuses[0].read_text())["pid"]

    def after(wait_seconds: int) -> tuple[float, float]:
        time.sleep(wait_seconds)
        cpu_ns = sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{pid}/task").glob("*/schedstat"))
        return cpu_ns / 1e9, int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6

    (cpu_before, first_mb), (cpu_after, last_mb) = after(10), after(seconds)
    finish(lab, playbook)
    share = (cpu_after - cpu_before) / seconds
    figure = f"{share:.2%} of a core; {first_mb:.1f} MB, and {last_mb:.1f} MB after {seconds} s"
    met = 0 < share <= 0.005 and last_mb <= min(30, first_mb + 0.5)
    return ratios.judge("the runner", figure, "0.5% and 30 MB, flat", met)


def outcomes(played: Played) -> list[dict[str, Any]]:
    assert played.folder, played.output
    return [json.loads(path.read_text()) for path in played.folder.glob("*/raw/*/outcome.json")]


def waiting(lab: Lab) -> bool:
    def outside(steps: int) -> float:
        reads = [f"  read{n}: {{flags: {{benchmarks: readrandom, use_existing_db: 1}}}}\n" for n in range(1, steps)]
        began = time.monotonic()
        played = finish(lab, start(lab, TINY + "".join(reads)))
        return time.monotonic() - began - float(sum(one["seconds"] for one in outcomes(played)))

    few, many = ratios.in_turns({"2": lambda: outside(2), "50": lambda: outside(50)}, rounds=12).values()
    ratio, text = ratios.paired(many, few)
    figure = f"{median(few):.1f} s for 2 steps, {median(many):.1f} s for 50: {text}"
    figure += f", {median(more - less for more, less in zip(many, few, strict=True)) / 48 * 1000:.0f} ms a step"
    return ratios.judge("time outside the steps", figure, "15 s, the same within 20%", max(many) <= 15 and ratio <= 1.2)


def loads(lab: Lab) -> bool:
    def loading(share: bool) -> list[float]:
        played = lab.play("bench_inmem.yml", scenarios="inmem-p*0k", duration=1, share_loads=share)
        return [one["seconds"] for one in outcomes(played) if one["step"].endswith("load") and "shared_with" not in one]

    shared, apart = loading(True), loading(False)
    figure = f"{len(shared)} loads in {sum(shared):.1f} s, against {len(apart)} in {sum(apart):.1f} s"
    return ratios.judge("the four in-memory scenarios", figure, "two loads", len(shared) == 2)


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--long", default=240, help="The seconds for which the runner is watched.")
@click.option("--only", multiple=True, type=click.Choice(["waiting", "loads", "runner"]))
def main(long: int, only: tuple[str, ...]) -> None:
    parts: dict[str, Callable[[Lab], bool]] = {
        "waiting": waiting,
        "loads": loads,
        "runner": partial(runner, seconds=long),
    }
    with warm_lab() as lab:
        met = [parts[name](lab) for name in only or parts]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
