"""What happened during a step, as lanes on one time axis. The number of points does not grow with the step."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from math import ceil, floor
from typing import Any, NamedTuple

from rockslab.engines.device_counters import why_uncounted
from rockslab.engines.raw import RawStep, Timeline
from rockslab.engines.rocksdb_log import Spans, background_work

MOST_POINTS = 600
_AVERAGED_POINTS = 480
"""Averages have more digits than readings, so fewer of them fit in the same size of page."""
_MIB = 2**20
Values = list[float | None]


class TimeAxis(NamedTuple):
    """Intervals of equal width. Interval 0 begins where the engine starts to measure."""

    zero: float
    """In seconds of the step."""
    width: float
    first: int
    """It is negative if the step spent time before it measured."""
    end: int

    @property
    def intervals(self) -> Iterator[tuple[float, float]]:
        return pairwise(self.zero + index * self.width for index in range(self.first, self.end + 1))


class Lane(NamedTuple):
    title: str
    unit: str
    lines: dict[str, Values]
    """Each has a value for every interval of the axis, or None where nothing was recorded."""


def time_axis(zero: float, seconds: float, throughput: Timeline) -> TimeAxis:
    """The intervals are those of the throughput where possible, so that resampling does not blur a dip."""
    width = throughput[0][0] if throughput else 0.25 if seconds < 5 else 1
    most = MOST_POINTS if width <= 1 else _AVERAGED_POINTS
    too_many, too_few = seconds / width > 1.05 * most, width > 1 and seconds / width < MOST_POINTS / 4
    if too_many or too_few:
        width = ceil(seconds / _AVERAGED_POINTS)
    return TimeAxis(zero, width, round(-zero / width), max(1, round((seconds - zero) / width)))


def throughput_lane(axis: TimeAxis, throughput: Timeline) -> Lane:
    times = [axis.zero, *(axis.zero + end for end, _ in throughput)]
    done = (rate * (end - start) for (start, end), (_, rate) in zip(pairwise(times), throughput, strict=True))
    return Lane("Throughput", "ops/s", {"": _rates(axis, times, [0, *accumulate(done)])})


def sampled_lanes(axis: TimeAxis, raw: RawStep) -> Iterator[Lane]:
    def rates(samples: Sequence[dict[str, Any]], counts: Iterator[float]) -> Values:
        return _rates(axis, [sample["seconds"] for sample in samples], list(counts))

    samples = raw.samples
    others = rates(samples, (sample["host_user_seconds"] - sample["user_seconds"] for sample in samples))
    cpu = {name: rates(samples, (sample[f"{name}_seconds"] for sample in samples)) for name in ("user", "kernel")}
    # The host's and the process's counters are read at slightly different times.
    yield Lane("CPU", "CPUs in use", cpu | {"other programs": [value and max(0, value) for value in others]})
    traffic: dict[str, Values] = {}
    busy: dict[str, Values] = {}
    for role in _roles_with_own_device(samples):
        counted = [sample for sample in samples if "reads" in sample["disks"][role]]
        disks, prefix = [sample["disks"][role] for sample in counted], "" if role == "data" else f"{role.upper()} "
        for name in ("read", "written"):
            traffic[prefix + name] = rates(counted, (disk[f"{name}_bytes"] / _MIB for disk in disks))
        if "busy_ms" in disks[0]:
            shares = rates(counted, (disk["busy_ms"] / 10 for disk in disks))
            busy[prefix.strip()] = [share and min(100, share) for share in shares]
    yield Lane("Device", "MiB/s", traffic)
    yield Lane("Device busy", "% of the time", busy)
    # The last sample is taken after the process has ended and given its memory back.
    alive = [sample for sample in samples if sample.get("resident_bytes")]
    times, sizes = [sample["seconds"] for sample in alive], [sample["resident_bytes"] / _MIB for sample in alive]
    yield Lane("Memory", "MiB", {"resident": _peaks(axis, times, sizes)})


def logged_lanes(axis: TimeAxis, raw: RawStep) -> Iterator[Lane]:
    if (work := background_work(raw)) is None:
        return
    yield Lane("Flushes", "running", {"": _overlap(axis, work["flush"])})
    yield Lane("Compactions", "running", {"": _overlap(axis, work["compaction"])})
    shares = {"stopped": _overlap(axis, work["stop"]), "slowed": _overlap(axis, work["slowdown"])}
    # Column families that stall at the same time add up to more than the whole interval.
    percent: dict[str, Values] = {
        name: [share and min(100, 100 * share) for share in line] for name, line in shares.items()
    }
    yield Lane("Write stalls", "% of the time", percent)


def _roles_with_own_device(samples: Sequence[dict[str, Any]]) -> list[str]:
    """Two roles on one device have the same counters, apart from I/O between the two readings."""
    roles: dict[str, float] = {}
    for role, disk in samples[0]["disks"].items() if samples else ():
        written = disk.get("written_bytes")
        if written is None or why_uncounted(samples, role):
            continue
        if not any(abs(written - other) < _MIB for other in roles.values()):
            roles[role] = written
    return list(roles)


def _at(times: Sequence[float], values: Sequence[float], seconds: float) -> float:
    index = min(max(1, bisect_left(times, seconds)), len(times) - 1)
    share = (seconds - times[index - 1]) / ((times[index] - times[index - 1]) or 1)
    return values[index - 1] + share * (values[index] - values[index - 1])


def _covered(axis: TimeAxis, times: Sequence[float]) -> Iterator[tuple[float, float] | None]:
    """The part of each interval that lies between the first and the last time, if that is at least half of it."""
    for start, end in axis.intervals:
        part = (max(start, times[0]), min(end, times[-1])) if times else (0, 0)
        yield part if part[1] - part[0] >= 0.49 * axis.width else None


def _rates(axis: TimeAxis, times: Sequence[float], counts: Sequence[float]) -> Values:
    """The mean growth of a counter for each second."""
    return [
        part and (_at(times, counts, part[1]) - _at(times, counts, part[0])) / (part[1] - part[0])
        for part in _covered(axis, times)
    ]


def _peaks(axis: TimeAxis, times: Sequence[float], levels: Sequence[float]) -> Values:
    return [
        part and max([_at(times, levels, part[1]), *levels[bisect_left(times, part[0]) : bisect_left(times, part[1])]])
        for part in _covered(axis, times)
    ]


def _overlap(axis: TimeAxis, spans: Spans) -> Values:
    """The mean number of spans that are in progress."""
    totals = [0.0] * (axis.end - axis.first)
    for span in spans:
        start, end = ((seconds - axis.zero) / axis.width - axis.first for seconds in span)
        for index in range(max(0, floor(start)), min(len(totals), ceil(end))):
            totals[index] += min(end, index + 1) - max(start, index)
    return list(totals)
