"""The time of `rate=sustained` against that of Pebble's ladder, on the paced driver with compaction held to 60 MB/s."""

import sys
import tempfile
import time
from pathlib import Path

import click

from tests.benchmarks import ratios
from tests.hardware.planted import SLOW_COMPACTION, Tree
from tests.paced.driver import build

TARGET = 1 / 3
PRECISION = 1.1
# The defaults of `pebble bench write`. It rests for half of a trial after a failure.
FIRST_RATE, FIRST_STEP, TOLERATED_DIP = 1000, 100, 0.1


def ladder(tree: Tree, trial_seconds: float) -> tuple[float, float]:
    """Its answer, and its time until a rate that passed and one that failed lie within the lab's precision.

    Its time leaves out the opening and closing of the database, and whatever follows the failure of a trial.
    """
    passed, failed, climbed = [0.0], [], []
    rate, streak, seconds = float(FIRST_RATE), 0, 0.0
    while not (failed and min(failed) <= PRECISION * max(low for low in passed if low < min(failed))):
        workload = tree.run(rate, trial_seconds).workloads[0]
        stalled_at = next((second.elapsed_s for second in workload.seconds if second.stalls), None)
        seconds += stalled_at or workload.elapsed_s
        if stalled_at is None and workload.ops_per_sec >= (1 - TOLERATED_DIP) * rate:
            passed.append(rate)
            climbed.append(rate)
            rate, streak = rate + FIRST_STEP * 2**streak, streak + 1
        else:
            failed.append(rate)
            seconds += tree.run(1, trial_seconds / 2).workloads[0].elapsed_s
            rate, streak = climbed.pop() if climbed else FIRST_RATE, 0
    return max(low for low in passed if low < min(failed)), seconds


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--rounds", default=3)
@click.option(
    "--seconds", default=4, help="The lab's `duration`. The ladder's trials are as long as the lab's turn out."
)
def main(rounds: int, seconds: int) -> None:
    ours, theirs = [], []
    with tempfile.TemporaryDirectory() as built:
        binary = build(Path(built), "")
        for _ in range(rounds):
            with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
                tree, started = Tree(binary, Path(folder), SLOW_COMPACTION), time.monotonic()
                found = tree.run("sustained", seconds).sustained
                ours.append(time.monotonic() - started)
            with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
                rate, took = ladder(Tree(binary, Path(folder), SLOW_COMPACTION), found.trial_s)
                theirs.append(took)
            print(
                f"the lab: {found.ops_per_sec:,.0f} ops/s in {ours[-1]:.0f} s; the ladder: {rate:,.0f} in {took:.0f} s",
                flush=True,
            )
    ratio, figure = ratios.paired(ours, theirs)
    sys.exit(not ratios.judge("time of the search ÷ time of the ladder", figure, "at most a third", ratio <= TARGET))


if __name__ == "__main__":
    main()
