"""One reading from those of a step's instances: their total, and the slowest of them."""

from bisect import bisect_left
from collections.abc import Sequence
from statistics import fmean

from rockslab.engines.engine import Engine
from rockslab.engines.metrics import metric_named, worst_p99_us
from rockslab.engines.raw import RawStep, Reading, Timeline
from rockslab.findings import Finding, without_figures
from rockslab.findings.problems import Problem
from rockslab.findings.warnings import Warn
from rockslab.metrics import INSTANCES, OPS_PER_SEC, SLOWEST_OPS_PER_SEC, SLOWEST_P99, TIME

SLOWEST = "slowest_instance"
"""The key of its number in a measurement's `details`."""
# An instance sees the CPU of only its own process, and the I/O of all. The step's samples give these for the whole.
_FROM_THE_SAMPLES = ("data_device_", "device_reads_per_lookup", "cpus_used", "cpu_", "sampled_seconds")
# Each instance divides the bytes that the device took from all by its own.
_DIVIDED_BY_ONE = ("device_write_amp", "total_device_write_amp")
# Instances that keep the same pace differ by less, and then the p99 tells which is slowest.
_EQUAL_RATE_DIGITS = 2


def readings(engine: Engine, raw: RawStep, earlier: list[RawStep]) -> list[Reading]:
    instances = raw.instances
    if instances == [raw]:
        return engine.measure(raw, earlier) if not raw.command.instances else []
    of_each = []
    for index, instance in enumerate(instances):
        before = [step.instances[index] for step in earlier if len(step.instances) == len(instances)]
        of_each.append(engine.measure(instance, before))
    if raw.status == "failed":
        index = instances.index(raw.telling_instance)
        failed = Problem.INSTANCE_FAILED(number=index + 1, count=len(instances))
        alone = of_each[index] or [Reading(benchmark=raw.command.step)]
        return [reading.but(metrics={}, findings=(failed, *reading.problems)) for reading in alone]
    return [_total(together) for together in zip(*of_each, strict=False)]


def _total(together: Sequence[Reading]) -> Reading:
    number, slowest = _slowest(together)
    metrics = _metrics([reading.metrics for reading in together])
    if rate := slowest.metrics.get(OPS_PER_SEC.name):
        metrics |= {INSTANCES.name: len(together), SLOWEST_OPS_PER_SEC.name: rate}
    if p99_us := worst_p99_us(slowest.metrics):
        metrics[SLOWEST_P99.name] = p99_us
    windows = [reading.window for reading in together if reading.window]
    saturation = slowest.saturation
    if saturation:
        rates = [reading.saturation.ops_per_sec for reading in together if reading.saturation]
        saturation = saturation.but(ops_per_sec=sum(rates))
    return slowest.but(
        metrics=metrics,
        findings=_findings(together),
        host_fault=any(reading.host_fault for reading in together),
        timelines={name: _summed([one.timelines.get(name, ()) for one in together]) for name in slowest.timelines},
        details=slowest.details | {SLOWEST: number},
        lookups_per_sec=sum(reading.lookups_per_sec for reading in together),
        window=(min(start for start, _ in windows), max(end for _, end in windows)) if windows else None,
        saturation=saturation,
    )


def _slowest(together: Sequence[Reading]) -> tuple[int, Reading]:
    highest = max(reading.metrics.get(OPS_PER_SEC.name, 0) for reading in together) or 1

    def speed(numbered: tuple[int, Reading]) -> tuple[float, float]:
        metrics = numbered[1].metrics
        return round(metrics.get(OPS_PER_SEC.name, 0) / highest, _EQUAL_RATE_DIGITS), -(worst_p99_us(metrics) or 0)

    return min(enumerate(together, start=1), key=speed)


def _metrics(tables: Sequence[dict[str, float]]) -> dict[str, float]:
    """Rates and amounts add up, a time is the worst instance's, and a ratio is the mean."""
    metrics = {}
    for name in tables[0]:
        if name.startswith(_FROM_THE_SAMPLES) or not all(name in table for table in tables):
            continue
        metric, values = metric_named(name), [table[name] for table in tables]
        if name in _DIVIDED_BY_ONE:
            value = 1 / sum(1 / ratio for ratio in values)
        elif metric.unit.symbol.endswith("/s"):
            value = _joint_rate(values, [_span_seconds(name, table) for table in tables])
        elif metric.unit.adds_up:
            value = sum(values)
        else:
            value = max(values) if metric.direction == TIME else fmean(values)
        metrics[name] = round(value, 4)
    if "micros_per_op" in metrics and metrics.get(OPS_PER_SEC.name):
        metrics["micros_per_op"] = round(1e6 / metrics[OPS_PER_SEC.name], 4)
    return metrics


def _span_seconds(rate: str, metrics: dict[str, float]) -> float:
    """The time over which an instance's rate was taken. It is 1 for one that was set, or taken at another time."""
    if rate.startswith("total_"):
        return metrics.get("total_seconds", 1)
    if not metric_named(rate).direction.better or rate.startswith(("sustained_", "burst_", "highest_")):
        return 1
    drain_seconds = metrics.get("drain_seconds", 0) if rate.startswith("drained_") else 0
    return metrics.get("seconds", 1) + drain_seconds


def _joint_rate(rates: Sequence[float], spans_seconds: Sequence[float]) -> float:
    """An instance that ends early leaves the host to the others, so the plain sum would be too high."""
    done = sum(rate * seconds for rate, seconds in zip(rates, spans_seconds, strict=True))
    return done / max(spans_seconds) if max(spans_seconds) else sum(rates)


def _findings(together: Sequence[Reading]) -> tuple[Finding, ...]:
    """Each kind once. The other instances explain the device's other writes."""
    kinds: dict[object, Finding] = {}
    for reading in together:
        for finding in reading.findings:
            if len(together) == 1 or finding.code != Warn.DEVICE_SHARED.code:
                kinds.setdefault(without_figures(finding), finding)
    return tuple(kinds.values())


def _summed(timelines: Sequence[Timeline]) -> Timeline:
    """At the times of the longest. Each value stands at the end of its interval."""

    def value_at(timeline: Timeline, seconds: float) -> float:
        index = bisect_left(timeline, (seconds,))
        return timeline[index][1] if index < len(timeline) else 0

    longest = max(timelines, key=lambda timeline: timeline[-1:])
    starts = [0.0, *(end for end, _ in longest)]
    middles = {end: (start + end) / 2 for start, (end, _) in zip(starts, longest, strict=False)}
    return tuple((end, sum(value_at(timeline, middle) for timeline in timelines)) for end, middle in middles.items())
