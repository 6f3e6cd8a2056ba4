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
TRIALS_IN_A_CHECK = 10
# An answer that did not hold is not checked again until it has fallen to this share.
NEW_ANSWER = 0.97
# The ladder is stopped at this multiple of the lab's time, which then counts as its own.
PATIENCE = 5
# The defaults of `pebble bench write`. It rests for half of a trial after a failure.
FIRST_RATE, FIRST_STEP, TOLERATED_DIP = 1000, 100, 0.1


class Ladder:
    """Its time leaves out the opening and closing of the database, and whatever follows the failure of a trial."""

    def __init__(self, tree: Tree, trial_seconds: float) -> None:
        self.seconds = 0.0
        self._tree, self._trial_seconds = tree, trial_seconds
        self._rate, self._streak = FIRST_RATE, 0
        self._passed: list[int] = []
        self._failed: list[int] = []
        self._climbed: list[int] = []

    def try_next_rate(self) -> None:
        workload = self._tree.run(self._rate, self._trial_seconds).workloads[0]
        stalled_at = next((second.elapsed_s for second in workload.seconds if second.stalls), None)
        self.seconds += stalled_at or workload.elapsed_s
        if stalled_at is None and workload.ops_per_sec >= (1 - TOLERATED_DIP) * self._rate:
            self._passed.append(self._rate)
            self._climbed.append(self._rate)
            self._rate += FIRST_STEP * 2**self._streak
            self._streak += 1
        else:
            self._failed.append(self._rate)
            self.seconds += self._tree.run(1, self._trial_seconds / 2).workloads[0].elapsed_s
            self._rate = self._climbed.pop() if self._climbed else FIRST_RATE
            self._streak = 0

    def answer(self) -> int | None:
        """The rate that best separates passes from failures, once a failure lies within the lab's precision of it."""

        def misplaced(split: int) -> int:
            return sum(rate > split for rate in self._passed) + sum(rate <= split for rate in self._failed)

        best = min(sorted(self._passed), key=misplaced, default=0)
        return best if any(best < rate <= PRECISION * best for rate in self._failed) else None


def lasts(name: str, tree: Tree, rate: float, trial_seconds: float, seconds: float) -> bool:
    """The same check for either side. Its own time is not counted."""
    holds = tree.holds(rate, TRIALS_IN_A_CHECK * trial_seconds)
    print(f"{name}: {rate:,.0f} ops/s after {seconds:.0f} s, which {'holds' if holds else 'does not hold'}", flush=True)
    return holds


def ladder_seconds(tree: Tree, trial_seconds: float, most_seconds: float) -> float:
    """Until it has an answer that holds."""
    ladder, lowest_wrong = Ladder(tree, trial_seconds), float("inf")
    while ladder.seconds < most_seconds:
        ladder.try_next_rate()
        rate = ladder.answer()
        if rate is None or rate > NEW_ANSWER * lowest_wrong:
            continue
        if lasts("the ladder", tree, rate, trial_seconds, ladder.seconds):
            return ladder.seconds
        lowest_wrong = rate
    print(f"the ladder: no answer that holds after {ladder.seconds:.0f} s; its last was {ladder.answer()}", flush=True)
    return ladder.seconds


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--rounds", type=click.IntRange(2), default=3)
@click.option(
    "--seconds", default=4, help="The lab's `duration`. The ladder's trials are as long as the lab's turn out."
)
def main(rounds: int, seconds: int) -> None:
    ours, theirs, held = [], [], []
    with tempfile.TemporaryDirectory() as built:
        binary = build(Path(built), "")
        for _ in range(rounds):
            with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
                tree, started = Tree(binary, Path(folder), SLOW_COMPACTION), time.monotonic()
                found = tree.run("sustained", seconds).sustained
                ours.append(time.monotonic() - started)
                held.append(lasts("the lab", tree, found.ops_per_sec, found.trial_s, ours[-1]))
            with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
                tree = Tree(binary, Path(folder), SLOW_COMPACTION)
                theirs.append(ladder_seconds(tree, found.trial_s, PATIENCE * ours[-1]))
    ratio, figure = ratios.paired(ours, theirs)
    met = ratio <= TARGET and all(held)
    sys.exit(not ratios.judge("time of the search ÷ time of the ladder", figure, "a third, with rates that hold", met))


if __name__ == "__main__":
    main()
