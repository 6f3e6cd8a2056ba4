"""The time of `rockslab history` over 1,000 generated nightly runs of the five in-memory scenarios."""

import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

from tests.benchmarks import ratios
from tests.benchmarks.commands import PROGRAM, seconds
from tests.history.nights import store_nights

RUNS, NIGHT_OF_THE_CHANGE = 1000, 700


def main() -> bool:
    with tempfile.TemporaryDirectory() as root:
        speeds = [1.0 if night < NIGHT_OF_THE_CHANGE else 0.9 for night in range(RUNS)]
        names = store_nights(Path(root), speeds, scenarios="inmem-*")
        history = (PROGRAM, "history", "--results-dir", root, "--json")
        changes = json.loads(subprocess.run(history, check=True, capture_output=True).stdout)["changes"]
        runners = {"history": partial(seconds, *history), "list": partial(seconds, PROGRAM, "list", *history[2:])}
        took, listing = (median(times) for times in ratios.in_turns(runners, rounds=3).values())
    is_found = sum(change["run"] == names[NIGHT_OF_THE_CHANGE] for change in changes) == 5
    figure = f"{took:.1f} s, {took / listing:.1f}× `rockslab list`; the planted change is found: {is_found}"
    return ratios.judge(f"rockslab history, {RUNS:,} runs", figure, "under 10 s", is_found and took < 10)


if __name__ == "__main__":
    sys.exit(not main())
