"""Throughput over time, from the lines that each thread prints after a fixed number of operations."""

from array import array
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import islice, pairwise
from math import ceil

from rockslab.engines.db_bench.output import Tick, ticks
from rockslab.engines.db_bench.workload import Workload
from rockslab.engines.raw import RawStep, Timeline

_MAX_POINTS = 600
_LINES_TO_FIND_THE_START = 5000


def _operations_at(times: Sequence[float], counts: Sequence[float], seconds: float) -> float:
    index = min(max(1, bisect_left(times, seconds)), len(times) - 1)
    start, end, before, after = times[index - 1], times[index], counts[index - 1], counts[index]
    return before + (after - before) * (seconds - start) / (end - start)


def throughput(ticks: Iterable[Tick]) -> Timeline:
    """The sum over the threads, for as long as all of them report. Each value stands at the end of its interval."""
    # A day has millions of lines, and an array takes a tenth of the memory of a list of pairs.
    threads: dict[int, tuple[array[float], array[float]]] = {}
    for tick in ticks:
        if tick.thread not in threads:
            threads[tick.thread] = array("d", [0]), array("d", [0])
        times, counts = threads[tick.thread]
        if tick.seconds > times[-1]:
            times.append(tick.seconds)
            counts.append(tick.operations)
    end = min((times[-1] for times, _ in threads.values()), default=0.0)
    width = 0.25 if end < 5 else 0.5 if end < 30 else ceil(end / _MAX_POINTS)
    edges = [index * width for index in range(int(end / width) + 1)] if end else []
    totals = [(edge, sum(_operations_at(*thread, edge) for thread in threads.values())) for edge in edges]
    return tuple((edge, round((after - before) / width)) for (_, before), (edge, after) in pairwise(totals))


def clock_start(raw: RawStep) -> float:
    """The second of the step at which db_bench had opened the database and started its clock.

    A progress line was printed before the first sample that saw it, so each line gives an upper bound. The step's
    `duration` gives another.
    """
    load, bounds, offset = Workload(raw.command.flags), list[float](), 0
    if raw.status == "finished" and load.runs == 1 and (duration := load.seconds_of(load.timed_turns[0].benchmark)):
        bounds.append(raw.outcome["seconds"] - duration)
    for line in islice(raw.lines("stderr"), _LINES_TO_FIND_THE_START):
        offset += len(line.encode())
        for tick in ticks([line]):
            if (seen := raw.seconds_at("stderr", offset)) is not None:
                bounds.append(seen - tick.seconds)
    return max(0.0, min(bounds, default=0.0))


def reported(raw: RawStep) -> Timeline:
    """The rates that `report_interval_seconds` writes, unless they include a background thread or several runs."""
    load = Workload(raw.command.flags)
    if load.runs != 1 or any(turn.benchmark.has_background_thread for turn in load.turns):
        return ()
    rows = (line.strip().partition(",") for line in raw.lines("report.csv"))
    counts = {int(end): int(count) for end, _, count in rows if end.isdecimal() and count.isdecimal() and int(end)}
    # The column is named interval_qps, but it holds the count of the whole interval.
    return tuple((end, counts[end] / (end - start)) for start, end in pairwise([0, *sorted(counts)]))
