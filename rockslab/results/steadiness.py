"""Whether a step's rate had settled by its end. docs/method.md gives the method."""

from itertools import pairwise
from math import sqrt
from statistics import fmean, stdev

from rockslab.engines import engine_named
from rockslab.engines.raw import Command, RawStep, Reading, Timeline
from rockslab.findings import Finding
from rockslab.findings.clauses import Clause
from rockslab.findings.warnings import Warn
from rockslab.host import statistics
from rockslab.host.runner import rates
from rockslab.plan.model import UNTIL_STEADY, Series

_BATCHES = 8
_FEWEST_POINTS = 12
_MOST_WARM_UP_BATCHES = 20
_LEAST_GAIN_WITHOUT_WARM_UP = 0.02
_CLEAR_WARM_UP = 4
"""In standard deviations of the later batches."""
_FEWEST_SECONDS = 5
_TOLERATED_CHANGE = 0.10
# In standard errors. Student's t with 6 degrees of freedom passes 5.96 once in 1,000 times; a step has 5 places to be.
_CLEAR_SLOPE = 5.96
_CLEAR_STEP = 8.0
# These slow down as the database or the drive fills, by their nature.
_LOADS = ("fill", "compact", "bulk", "load", "precondition")


def judged(series: Series, raw: RawStep, reading: Reading) -> Reading:
    """The reading with a warning if its rate was not steady, and with its rate after the warm-up."""
    if UNTIL_STEADY in raw.command.expect:
        return _without_warm_up(series, raw, reading)
    patterns = engine_named(series.engine).rate_patterns(raw.command.flags)
    can_follow = bool(patterns and patterns.progress) and "curve" not in reading.details
    reading = reading.with_findings(warnings(raw.command, reading, can_follow))
    has_progress = _is_judged(raw.command, reading) and "ops_per_sec" in reading.timelines
    return _with_warm_rate(reading) if has_progress else reading


def _with_warm_rate(reading: Reading) -> Reading:
    """`ops_per_sec` stays the program's own figure. Comparisons take the rate after the warm-up, if there was one."""
    timeline, whole = reading.timelines.get("ops_per_sec", ()), reading.metrics.get("ops_per_sec")
    if not whole:
        return reading
    metrics = reading.metrics | {"warm_ops_per_sec": whole}
    if warm := _clear_warm_up(timeline, reading.tick_seconds):
        metrics |= {
            "warm_ops_per_sec": round(whole * warm.later_rate_share, 1),
            "warm_up_seconds": round(warm.seconds, 1),
            "warm_up_ops_per_sec": round(whole * warm.rate_share),
        }
        metrics |= _drained_after(warm, metrics)
    return reading.but(metrics=metrics)


def _clear_warm_up(timeline: Timeline, tick_seconds: float) -> rates.WarmUp | None:
    """A short step has few points, so its first part must stand far outside the scatter of the rest."""
    count = min(len(timeline), _MOST_WARM_UP_BATCHES)
    if timeline and tick_seconds:  # Interpolated points have no scatter of their own.
        count = min(count, int(timeline[-1][0] / tick_seconds))
    if count < _BATCHES:
        return None
    values = [rate for _, rate in timeline]
    edges = [len(values) * index // count for index in range(count + 1)]
    batches = [fmean(values[start:end]) for start, end in pairwise(edges)]
    if not all(batches[count // 2 :]):
        return None
    warm = rates.warm_up(batches, timeline[-1][0] / count)
    cut = round(warm.seconds / timeline[-1][0] * count)
    if not cut or abs(warm.later_rate_share - 1) < _LEAST_GAIN_WITHOUT_WARM_UP:
        return None
    return warm if abs(fmean(batches[:cut]) - fmean(batches[cut:])) > _CLEAR_WARM_UP * stdev(batches[cut:]) else None


def _drained_after(warm: rates.WarmUp, metrics: dict[str, float]) -> dict[str, float]:
    """A fast start stays in the rate of a write, since the drain pays for it. A slow one is only a cold cache."""
    if "drained_ops_per_sec" not in metrics:
        return {}
    return {"drained_ops_per_sec": round(metrics["drained_ops_per_sec"] * max(1, warm.later_rate_share), 1)}


def _without_warm_up(series: Series, raw: RawStep, reading: Reading) -> Reading:
    """With `duration=auto`, the rates are those after the warm-up. All other figures cover the whole step."""
    patterns = series.rate_patterns(raw.command)
    if not (patterns and (whole := reading.metrics.get("ops_per_sec"))):
        return reading
    if not (warm := rates.warm_up_of(str(raw.folder), patterns)):
        return reading.with_findings([Warn.STEADINESS_UNKNOWN()])
    steady = whole * warm.later_rate_share
    metrics = reading.metrics | {"warm_up_seconds": round(warm.seconds, 1)}
    if warm.seconds:
        metrics["ops_per_sec"] = round(steady)
        metrics |= _drained_after(warm, metrics)
        if "micros_per_op" in metrics:
            metrics["micros_per_op"] = round(1e6 / steady, 4)
        metrics |= {"warm_up_ops_per_sec": round(whole * warm.rate_share), "whole_step_ops_per_sec": whole}
        if "mb_per_sec" in metrics:
            metrics["mb_per_sec"] = round(metrics["mb_per_sec"] * warm.later_rate_share, 1)
    reading = reading.but(metrics=metrics | {"warm_ops_per_sec": metrics["ops_per_sec"]})
    if warm.is_steady:
        return reading
    longer_seconds = 3 * int(raw.command.flags[str(engine_named(series.engine).duration_flag)])
    unsettled = Warn.RATE_DID_NOT_SETTLE(
        direction=_direction(warm.trend), change=abs(warm.trend), longer_seconds=longer_seconds
    )
    return reading.with_findings([unsettled])


def _is_judged(command: Command, reading: Reading) -> bool:
    """An engine exempts any step that is no load with `expect={"steady": False}`."""
    return not reading.benchmark.startswith(_LOADS) and bool(command.expect.get("steady", True))


def _direction(change: float) -> str:
    return "rose" if change > 0 else "fell"


def warnings(command: Command, reading: Reading, can_follow: bool = False) -> list[Finding]:
    """`can_follow` says that the runner can read the step's progress, as `duration=auto` needs."""
    if not _is_judged(command, reading):
        return []
    rate = reading.timelines.get("ops_per_sec", ())
    if not (change := late_change(rate)):
        return []
    advice = Clause.DURATION_AUTO() if can_follow else command.how_to_lengthen(3)
    return [Warn.RATE_NOT_STEADY(direction=_direction(change), change=abs(change), advice=advice)]


def late_change(timeline: Timeline) -> float | None:
    """How far the rate moved after the first third, as a share of its mean, if that is large and no mere noise."""
    if len(timeline) < _FEWEST_POINTS or timeline[-1][0] < _FEWEST_SECONDS:
        return None
    late = [rate for _, rate in timeline[len(timeline) // 3 :]]
    # Neighbouring points are correlated, and the means of long batches much less so.
    edges = [len(late) * index // _BATCHES for index in range(_BATCHES + 1)]
    batches = [fmean(late[start:end]) for start, end in pairwise(edges)]
    mean = fmean(batches)
    changes = [_slope(batches), *(_step(batches[:at], batches[at:]) for at in range(2, _BATCHES - 1))]
    return next((change / mean for change in changes if abs(change) > _TOLERATED_CHANGE * mean), None)


def _slope(batches: list[float]) -> float:
    slope = statistics.slope(batches)
    return slope.per_step * _BATCHES if abs(slope.per_step) > _CLEAR_SLOPE * slope.error else 0.0


def _step(before: list[float], after: list[float]) -> float:
    scatter = sum((batch - fmean(side)) ** 2 for side in (before, after) for batch in side)
    error = sqrt(scatter / (_BATCHES - 2) * (1 / len(before) + 1 / len(after)))
    change = fmean(after) - fmean(before)
    return change if abs(change) > _CLEAR_STEP * error else 0.0
