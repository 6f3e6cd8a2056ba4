"""The measured period of a db_bench step, its throughput over time, and a step that its time limit ended."""

import re
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import islice, pairwise
from math import ceil
from statistics import fmean
from typing import NamedTuple

from rockslab.engines.raw import RawStep, Reading
from rockslab.engines.rocksdb import amplification
from rockslab.findings.problems import Problem
from rockslab.findings.warnings import Warn

_MAX_POINTS = 600


class Tick(NamedTuple):
    """One thread's progress line."""

    thread: int
    operations: int
    ops_per_sec: float
    seconds: float
    interval_seconds: float = 0.0


def window(raw: RawStep, seconds: float) -> tuple[float, float]:
    """It ends when the result line appears. Statistics, and the closing of the database, come after that."""
    offset = (raw.folder / "stdout").read_bytes().find(b"micros/op")
    ended = raw.seconds_at("stdout", offset + 1) or raw.outcome["seconds"]
    return max(0.0, ended - seconds), ended


def window_among_several(raw: RawStep, seconds: float, earlier_results: int) -> tuple[float, float]:
    """The next benchmark starts at once, so the window ends with the last sample before the result line."""
    lines = re.finditer(b"micros/op", (raw.folder / "stdout").read_bytes())
    offset = next(islice(lines, earlier_results, None)).start()
    ended = raw.seconds_at("stdout", offset + 1) or raw.outcome["seconds"]
    before = [sample["seconds"] for sample in raw.samples if sample["seconds"] < ended]
    return max(0.0, ended - seconds), max(before, default=0.0)


def with_throughput(reading: Reading, ticks: Iterable[Tick]) -> Reading:
    """Its timeline is the sum over the threads, for as long as all of them report."""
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
    timeline = tuple((edge, round((after - before) / width)) for (_, before), (edge, after) in pairwise(totals))
    if not timeline:
        return reading
    tick_seconds = fmean(times[-1] / (len(times) - 1) for times, _ in threads.values())
    return reading.but(timelines={"ops_per_sec": timeline}, tick_seconds=tick_seconds)


def _operations_at(times: Sequence[float], counts: Sequence[float], seconds: float) -> float:
    index = min(max(1, bisect_left(times, seconds)), len(times) - 1)
    start, end, before, after = times[index - 1], times[index], counts[index - 1], counts[index]
    return before + (after - before) * (seconds - start) / (end - start)


def cut_short(
    raw: RawStep, benchmark: str, counts: list[int], entry_bytes: int | None, figures: dict[str, float]
) -> Reading:
    """A count, and no throughput. `counts` are the totals at each progress line; reads have no `entry_bytes`."""
    done = counts[-1] if counts else 0
    in_last_line = done - (counts[-2] if len(counts) > 1 else 0)
    metrics = {"operations_done": done, "seconds_to_limit": raw.outcome["seconds"]} | figures
    # What was written after the last line is not counted, and must be too little to distort a ratio.
    if entry_bytes and in_last_line <= 0.05 * done:
        metrics |= amplification.of_writes(raw, done * entry_bytes, figures)
    if raw.command.timed:
        finding = Warn.CUT_SHORT(keys=done, seconds=raw.outcome["seconds"])
    else:
        finding = Problem.LOAD_CUT_SHORT(keys=done, seconds=raw.outcome["seconds"])
    return Reading(benchmark=benchmark, metrics=metrics, findings=(finding,))
