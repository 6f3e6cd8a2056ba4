"""Steady state as SNIA defines it, and the rounds of fio that lead to it."""

import json
import subprocess
import sys
from typing import List, NamedTuple, Sequence

from rockslab.host import Json, libc, statistics

WINDOW = 5
MOST_ROUNDS = 25
MOST_RANGE = 0.2
MOST_SLOPE = 0.1


class Window(NamedTuple):
    mean: float
    range_share: float
    slope_share: float
    """How far the least-squares line moves from the window's first round to its last."""


def window(rates: Sequence[float]) -> Window:
    """Of the last rounds."""
    last = rates[-WINDOW:]
    mean = statistics.mean(last)
    return Window(mean, (max(last) - min(last)) / mean, abs(statistics.slope(last).per_step) * (WINDOW - 1) / mean)


def is_steady(rates: Sequence[float]) -> bool:
    if len(rates) < WINDOW or not all(rates[-WINDOW:]):
        return False
    last = window(rates)
    return last.range_share <= MOST_RANGE and last.slope_share <= MOST_SLOPE


def rate(report: Json) -> float:
    return float(sum(job["write"]["iops"] for job in report["jobs"]))


def rounds(*fio: str) -> None:
    """Run fio again and again, each time with the next seed, and pass its output on."""
    seed = next(int(word.partition("=")[2]) for word in fio if word.startswith("--randseed="))
    rest = [word for word in fio if not word.startswith("--randseed=")]
    rates: List[float] = []
    while len(rates) < MOST_ROUNDS and not is_steady(rates):
        done = subprocess.run(
            [*rest, f"--randseed={seed + len(rates)}"], stdout=subprocess.PIPE, preexec_fn=libc.end_with_parent
        )
        sys.stdout.buffer.write(done.stdout)
        sys.stdout.flush()
        if done.returncode:
            sys.exit(f"fio ended with status {done.returncode} in round {len(rates) + 1}.")
        text = done.stdout.decode(errors="replace")
        rates.append(rate(json.JSONDecoder().raw_decode(text, text.index("{\n"))[0]))
