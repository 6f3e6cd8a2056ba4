"""Throughput over time, from the lines that each thread prints when it has done so many operations."""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import pairwise
from math import ceil

from rockslab.engines.db_bench.output import Tick
from rockslab.engines.raw import Timeline

_MAX_POINTS = 600


def _operations_at(points: list[tuple[float, int]], seconds: float) -> float:
    index = min(max(1, bisect_left(points, (seconds, 0))), len(points) - 1)
    (start, before), (end, after) = points[index - 1], points[index]
    return before + (after - before) * (seconds - start) / (end - start)


def throughput(ticks: Iterable[Tick]) -> Timeline:
    """The sum over the threads, for as long as all of them report. Each value stands at the end of its interval."""
    threads: dict[int, list[tuple[float, int]]] = {}
    for tick in ticks:
        points = threads.setdefault(tick.thread, [(0.0, 0)])
        if tick.seconds > points[-1][0]:
            points.append((tick.seconds, tick.operations))
    end = min((points[-1][0] for points in threads.values()), default=0.0)
    width = 0.25 if end < 5 else 0.5 if end < 30 else ceil(end / _MAX_POINTS)
    times = [index * width for index in range(int(end / width) + 1)] if end else []
    totals = [(time, sum(_operations_at(points, time) for points in threads.values())) for time in times]
    return tuple((time, round((after - before) / width)) for (_, before), (time, after) in pairwise(totals))
