"""Paired runs, and a line for each target."""

import os
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor

from rockslab.analysis.comparison import statistics


def in_turns(runners: Mapping[str, Callable[[], float]], rounds: int) -> dict[str, list[float]]:
    """Each round runs all of them, in a rotating order, so that drift falls on all alike."""
    names = list(runners)
    found: dict[str, list[float]] = {name: [] for name in names}
    for number in range(rounds):
        first = number % len(names)
        for name in names[first:] + names[:first]:
            found[name].append(runners[name]())
    return found


def on_one_cpu(runners: Mapping[str, Callable[[], float]], rounds: int) -> dict[str, list[float]]:
    """Each round runs all of them at once on one CPU, which they share in slices of milliseconds.

    That cancels far more noise than `in_turns`. They must be bound by the CPU, and run for the same time.
    """
    cpus, names = os.sched_getaffinity(0), list(runners)
    found: dict[str, list[float]] = {name: [] for name in names}
    os.sched_setaffinity(0, {max(cpus)})
    try:
        with ThreadPoolExecutor(len(names)) as pool:
            for number in range(rounds):
                first = number % len(names)
                started = {name: pool.submit(runners[name]) for name in names[first:] + names[:first]}
                for name, future in started.items():
                    found[name].append(future.result())
    finally:
        os.sched_setaffinity(0, cpus)
    return found


def paired(ours: list[float], theirs: list[float]) -> tuple[float, str]:
    estimate = statistics.paired(ours, theirs)
    low, high = estimate.interval(1)
    return estimate.ratio, f"{estimate.ratio:.3f}× (95%: {low:.3f} to {high:.3f}; {len(ours)} pairs)"


def judge(what: str, figure: str, target: str, met: bool) -> bool:
    print(f"{'met   ' if met else 'MISSED'} {what}: {figure}; target: {target}", flush=True)
    return met
