"""What happened during the steps of a run, as lanes on one time axis, for templates/report/timeline.js."""

from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import accumulate, pairwise, zip_longest
from math import ceil, floor
from pathlib import Path
from typing import Any, NamedTuple

from jinja2.utils import htmlsafe_json_dumps

from rockslab.engines import engine_named
from rockslab.engines.abilities import HasOwnClock
from rockslab.engines.metrics import main_metric
from rockslab.engines.raw import CLOCK_START, DEBT, WHOLE_STEP, RawStep, Timeline, why_uncounted
from rockslab.engines.rocksdb.log import Spans, background_work
from rockslab.report.figures import namer
from rockslab.report.overview import is_fleet
from rockslab.results.model import HostResults, Measurement, Results
from rockslab.results.repeats import grouped

MOST_TIMELINES = 48
"""A timeline takes at most about 35 kB, so all of them take under 2 MB."""
MOST_POINTS = 600
_AVERAGED_POINTS = 480
"""Averages have more digits than readings, so fewer of them fit in the same size of page."""
_MIB = 2**20
_THROUGHPUT = "Throughput"
Values = list[float | None]
_Samples = Sequence[dict[str, Any]]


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


def _time_axis(zero: float, seconds: float, throughput: Timeline) -> TimeAxis:
    """The intervals are those of the throughput where possible, so that resampling does not blur a dip."""
    width = throughput[0][0] if throughput else 0.25 if seconds < 5 else 1
    most = MOST_POINTS if width <= 1 else _AVERAGED_POINTS
    too_many, too_few = seconds / width > 1.05 * most, width > 1 and seconds / width < MOST_POINTS / 4
    if too_many or too_few:
        width = ceil(seconds / _AVERAGED_POINTS)
    return TimeAxis(zero, width, round(-zero / width), max(1, round((seconds - zero) / width)))


def _throughput_lane(axis: TimeAxis, throughput: Timeline) -> Lane:
    times = [axis.zero, *(axis.zero + end for end, _ in throughput)]
    done = (rate * (end - start) for (start, end), (_, rate) in zip(pairwise(times), throughput, strict=True))
    return Lane(_THROUGHPUT, "ops/s", {"": _rates(axis, times, [0, *accumulate(done)])})


def _counter_rates(axis: TimeAxis, samples: _Samples, counts: Iterable[float]) -> Values:
    return _rates(axis, [sample["seconds"] for sample in samples], list(counts))


def _cpu_lane(axis: TimeAxis, samples: _Samples) -> Lane:
    lines = {}
    for mode in ("user", "kernel"):
        lines[mode] = _counter_rates(axis, samples, [sample[f"{mode}_seconds"] for sample in samples])
    others = _counter_rates(axis, samples, [sample["host_user_seconds"] - sample["user_seconds"] for sample in samples])
    # The host's and the process's counters are read at slightly different times.
    lines["other programs"] = [value and max(0, value) for value in others]
    return Lane("CPU", "CPUs in use", lines)


def _device_lanes(axis: TimeAxis, samples: _Samples) -> list[Lane]:
    traffic: dict[str, Values] = {}
    busy: dict[str, Values] = {}
    for role in _roles_with_own_device(samples):
        counted = [sample for sample in samples if "reads" in sample["disks"][role]]
        disks = [sample["disks"][role] for sample in counted]
        prefix = "" if role == "data" else f"{role.upper()} "
        for way in ("read", "written"):
            traffic[prefix + way] = _counter_rates(axis, counted, [disk[f"{way}_bytes"] / _MIB for disk in disks])
        if "busy_ms" in disks[0]:
            shares = _counter_rates(axis, counted, [disk["busy_ms"] / 10 for disk in disks])
            busy[prefix.strip()] = [share and min(100, share) for share in shares]
    return [Lane("Device", "MiB/s", traffic), Lane("Device busy", "% of the time", busy)]


def _memory_lane(axis: TimeAxis, samples: _Samples) -> Lane:
    # The last sample is taken after the process has ended and given its memory back.
    alive = [sample for sample in samples if sample.get("resident_bytes")]
    times = [sample["seconds"] for sample in alive]
    sizes = [sample["resident_bytes"] / _MIB for sample in alive]
    return Lane("Memory", "MiB", {"resident": _peaks(axis, times, sizes)})


def _debt_lane(axis: TimeAxis, debt: Timeline) -> Lane:
    times, sizes = [axis.zero + seconds for seconds, _ in debt], [size / _MIB for _, size in debt]
    return Lane("Compaction debt", "MiB", {"": _peaks(axis, times, sizes) if len(debt) > 1 else []})


def _logged_lanes(axis: TimeAxis, raw: RawStep, counted_stalls: dict[str, Timeline]) -> Iterator[Lane]:
    of_each = [background_work(instance) for instance in raw.instances]
    if of_each[0] is None:
        return
    work = {kind: [span for own in of_each if own for span in own[kind]] for kind in of_each[0]}
    shares = {"stopped": _overlap(axis, work["stop"]), "slowed": _overlap(axis, work["slowdown"])}
    shares = {kind: [share and share / len(of_each) for share in line] for kind, line in shares.items()}
    for kind, totals in counted_stalls.items():
        shares[kind] = _rates(axis, [axis.zero + seconds for seconds, _ in totals], [total for _, total in totals])
    # Column families that stall at the same time add up to more than the whole interval.
    percent: dict[str, Values] = {
        name: [share and min(100, 100 * share) for share in line] for name, line in shares.items()
    }
    yield Lane("Write stalls", "% of the time", percent)
    yield Lane("Compactions", "running", {"": _overlap(axis, work["compaction"])})
    yield Lane("Flushes", "running", {"": _overlap(axis, work["flush"])})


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


def timelines(results: Results) -> dict[str, Any] | None:
    """None if no step left anything to draw."""
    candidates = _one_for_each_step(results.measurements)
    ranked = _by_kind(candidates, is_fleet(results))
    middles = {group[0].raw for group in ranked}
    chosen = _most_telling(candidates, ranked)
    hosts = {host.name: host for host in results.hosts}
    factors = _factors(candidates)
    name = _step_namer(candidates, factors, results)
    shown = []
    for measurement in candidates:
        if measurement.raw in chosen and (drawn := _timeline(measurement, hosts[measurement.host], results.path)):
            about = {"name": name(measurement), "is_middle": measurement.raw in middles, "figure": _figure(measurement)}
            shown.append(drawn | about)
    if not shown:
        return None
    return {
        "steps": shown,
        "factors": factors,
        "first": shown.index(_first_shown(shown)),
        "has_throughput": any(step["has_throughput"] for step in shown),
        "left_out": len(candidates) - len(chosen),
        "json": htmlsafe_json_dumps({"steps": shown}, separators=(",", ":")),
    }


def _one_for_each_step(measurements: list[Measurement]) -> list[Measurement]:
    """The readings of one step share its raw files."""
    ran = [measurement for measurement in measurements if measurement.raw]
    steps = grouped(ran, lambda measurement: measurement.raw).values()
    return [next((reading for reading in readings if reading.timelines), readings[0]) for readings in steps]


def _most_telling(candidates: list[Measurement], ranked: list[list[Measurement]]) -> set[str]:
    """The raw folders of the steps to draw. Failures may take half of the places, and any place that is left."""
    invalid = [measurement for measurement in candidates if not measurement.valid]
    valid = [measurement for turn in zip_longest(*ranked) for measurement in turn if measurement]
    in_order = [*invalid[: MOST_TIMELINES // 2], *valid, *invalid[MOST_TIMELINES // 2 :]]
    return {measurement.raw for measurement in in_order[:MOST_TIMELINES]}


def _factors(candidates: list[Measurement]) -> list[str]:
    """Those of a grid. Empty if fewer than two settings vary."""
    settings = dict.fromkeys(setting for measurement in candidates for setting in measurement.point.items())
    varying = [factor for factor, values in grouped(settings, lambda setting: setting[0]).items() if len(values) > 1]
    return varying if len(varying) > 1 else []


def _step_namer(candidates: list[Measurement], factors: list[str], results: Results) -> Callable[[Measurement], str]:
    name = namer(candidates, "scenario") if len(results.run.request.scenarios) > 1 else namer(candidates)
    is_repeated = any(measurement.repeat > 1 for measurement in candidates)

    def full_name(measurement: Measurement) -> str:
        words = [name(measurement)]
        if factors:  # A picker has no room for the factors' names.
            values = " / ".join(measurement.point.get(factor, "–") for factor in factors)
            words = [name(measurement.but(point={})), values]
        if is_repeated:
            words.append(f"repeat {measurement.repeat}")
        if not measurement.valid:
            words.append("invalid")
        return " · ".join(filter(None, words)) or measurement.scenario

    return full_name


def _first_shown(shown: list[dict[str, Any]]) -> dict[str, Any]:
    """The page opens with the first work that has a throughput, on the side that had the highest middle result."""
    rated = [step for step in shown if step["has_throughput"]]
    sides = [step for step in rated if step["work"] == rated[0]["work"]] or shown[:1]
    return max(sides, key=lambda step: (step["is_middle"], step["figure"]))


def _figure(measurement: Measurement) -> float:
    metric = main_metric(measurement.engine, measurement.metrics)
    return measurement.metrics[metric.name] if metric else 0


def _by_kind(candidates: list[Measurement], fleet: bool) -> list[list[Measurement]]:
    """The valid results of each kind of step: the middle result first, then the others from the extremes inwards."""

    def kind(measurement: Measurement) -> Hashable:
        host = "" if fleet else measurement.host
        return host, measurement.scenario, measurement.step, measurement.build, *measurement.point.values()

    def middle_then_extremes(group: list[Measurement]) -> list[Measurement]:
        ranked = sorted(group, key=_figure)
        middle = ranked.pop(len(ranked) // 2)
        return [middle, *(ranked[index // 2 if index % 2 == 0 else -1 - index // 2] for index in range(len(ranked)))]

    valid = (measurement for measurement in candidates if measurement.valid)
    return list(map(middle_then_extremes, grouped(valid, kind).values()))


def _raw_step(measurement: Measurement, host: HostResults, run_path: Path | None) -> RawStep | None:
    if not (run_path and host.record) or host.damage:
        return None
    folder, step = run_path / measurement.raw, measurement.planned_step
    return RawStep(next(series.steps[step] for series in host.record.plan.series if step in series.steps), folder)


def _timeline(measurement: Measurement, host: HostResults, run_path: Path | None) -> dict[str, Any] | None:
    """Without raw files that can be trusted, there is only the throughput that the results hold."""
    throughput = measurement.timelines.get(WHOLE_STEP) or measurement.timelines.get("ops_per_sec", ())
    raw = _raw_step(measurement, host, run_path)
    if raw and len(raw.samples) > 1:
        zero, counted_stalls = measurement.details.get(CLOCK_START, 0.0), {}
        if isinstance(engine := engine_named(measurement.engine), HasOwnClock):
            zero, of_the_first = engine.throughput_over_time(raw.instances[0], throughput)
            if len(raw.instances) == 1:
                throughput, counted_stalls = of_the_first, engine.stalls_over_time(raw.instances[0])
        axis = _time_axis(zero, raw.samples[-1]["seconds"], throughput)
        others = [*_logged_lanes(axis, raw, counted_stalls), _debt_lane(axis, measurement.timelines.get(DEBT, ()))]
        others += [_cpu_lane(axis, raw.samples), *_device_lanes(axis, raw.samples), _memory_lane(axis, raw.samples)]
    elif throughput:
        axis, others = _time_axis(0, throughput[-1][0], throughput), []
    else:
        return None
    if axis.end - axis.first < 2:
        return None
    drawn, idle = drawn_lanes([_throughput_lane(axis, throughput), *others])
    if not drawn:
        return None
    has_throughput = drawn[0]["title"] == _THROUGHPUT
    work = f"{measurement.scenario} {measurement.step}"
    side = " ".join([measurement.host, measurement.build, *measurement.point.values()])
    time = {"width": axis.width, "first": axis.first, "warm_up": measurement.metrics.get("warm_up_seconds", 0)}
    return {"work": work, "side": side, "lanes": drawn, "idle": idle, "has_throughput": has_throughput} | time


def drawn_lanes(lanes: list[Lane]) -> tuple[list[dict[str, Any]], list[str]]:
    """Those that have something to draw, and the titles of those that are zero throughout."""
    drawn, idle = [], []
    for lane in lanes:
        lines = {label: [_rounded(value) for value in values] for label, values in lane.lines.items()}
        if any(any(values) for values in lines.values()):
            drawn.append({"title": lane.title, "unit": lane.unit, "lines": lines})
        elif any(0 in values for values in lines.values()):
            idle.append(lane.title.lower())
    return drawn, idle


def _rounded(value: float | None) -> float | None:
    """Three significant digits are more than a chart can show."""
    if value is None:
        return None
    short = round(float(f"{value:.3g}"), 3)
    return int(short) if short.is_integer() else short
