"""Why two sides differ, in terms of what an operation costs on each."""

from collections.abc import Mapping
from typing import NamedTuple

from rockslab.phrases import show_bytes, show_micros

Metrics = Mapping[str, float]

_EQUAL_WITHIN = 1.05
_NOTICEABLE_SHARE = 0.2
"""A wait is named if it changed by this share of the largest change."""


class _Cost(NamedTuple):
    metric: str
    sentence: str
    """`{}` stands for the change."""
    factors: tuple["_Cost", ...] = ()
    """The costs that it is made of."""
    unit: str = "µs"


_CPU_FACTORS = (
    _Cost("instructions_per_op", "An operation takes {} instructions.", unit=""),
    _Cost("cycles_per_op", "An operation takes {} cycles.", unit=""),
)
_READ_FACTORS = (
    _Cost("device_reads_per_op", "An operation makes {} device reads.", unit=""),
    _Cost("device_read_us", "Each device read takes {} time."),
)
_WRITE_FACTORS = (_Cost("device_written_bytes_per_op", "An operation writes {} data to the device.", unit="bytes"),)
_BACKGROUND = _Cost("background_cpu_us_per_op", "Background work takes {} CPU for each operation.")
# Together with the CPU time of the measured threads, these add up to the time that a thread spends on an operation.
_WAITS = (
    _Cost("cpu_wait_us_per_op", "An operation spends {} time waiting for a free CPU.", (_BACKGROUND,)),
    _Cost("throttled_us_per_op", "An operation loses {} time to CPU throttling."),
    _Cost("read_wait_us_per_op", "An operation spends {} time waiting for device reads.", _READ_FACTORS),
    _Cost("write_wait_us_per_op", "An operation spends {} time waiting for device writes.", _WRITE_FACTORS),
    _Cost(
        "sync_wait_us_per_op",
        "An operation spends {} time waiting for syncs.",
        (_Cost("sync_us", "A sync takes {} time."),),
    ),
    _Cost("stall_us_per_op", "An operation loses {} time to write stalls.", (_BACKGROUND, *_WRITE_FACTORS)),
    _Cost("lock_wait_us_per_op", "An operation spends {} time waiting for other threads."),
    _Cost("rate_limit_us_per_op", "An operation spends {} time waiting for the rate limit."),
    _Cost("unexplained_us_per_op", "An operation spends {} time on something that the lab could not identify."),
)


def why_they_differ(base: Metrics, other: Metrics) -> list[str]:
    """Sentences on how the costs of `other` differ from those of `base`, the largest difference first.

    Each side is the metrics of one measurement, or the summaries of several. The sentences do not say which side is
    faster, and there are none if the sides have no cost in common.
    """
    shared = base.keys() & other.keys()
    has_threads = "foreground_cpu_us_per_op" in shared
    metric = "foreground_cpu_us_per_op" if has_threads else "cpu_us_per_op"
    cpu = _Cost(metric, "An operation takes {} CPU.", _CPU_FACTORS)
    named = []
    waits = [wait for wait in _WAITS if wait.metric in shared and not _follows_from_threads(wait, base, other)]
    for cost in _noticeably_changed([cpu, *waits] if cpu.metric in shared else waits, base, other):
        named += [cost, *cost.factors]
    if not has_threads:
        named += [cost for cost in (*_READ_FACTORS, *_WRITE_FACTORS) if _is_substantial(cost, base, other)]
    sentences = [_sentence(cost, base, other) for cost in dict.fromkeys(named) if _differs(cost, base, other)]
    if cpu.metric in shared and not _differs(cpu, base, other):
        sentences.append("CPU for each operation is equal.")
    if "measured_threads" in shared and base["measured_threads"] != other["measured_threads"]:
        threads = f"{other['measured_threads']:g} against {base['measured_threads']:g}"
        sentences.insert(0, f"The number of threads differs: {threads}.")
    return sentences


def _follows_from_threads(wait: _Cost, base: Metrics, other: Metrics) -> bool:
    """More threads make each operation wait longer. Where that side is also the faster, its waits explain nothing."""
    fewer, more = sorted((base, other), key=lambda side: side.get("measured_threads", 0))
    names = ("measured_threads", "ops_per_sec", wait.metric)
    return all(name in fewer and more.get(name, 0) > fewer[name] for name in names)


def _noticeably_changed(costs: list[_Cost], base: Metrics, other: Metrics) -> list[_Cost]:
    """The largest change comes first."""
    gaps = {cost: abs(other[cost.metric] - base[cost.metric]) for cost in costs}
    whole = max(sum(side[cost.metric] for cost in costs) for side in (base, other))
    least = max(_NOTICEABLE_SHARE * max(gaps.values(), default=0), 0.02 * whole)
    changed = [cost for cost in costs if gaps[cost] >= least and _differs(cost, base, other)]
    return sorted(changed, key=lambda cost: -gaps[cost])


def _differs(cost: _Cost, base: Metrics, other: Metrics) -> bool:
    if cost.metric not in base or cost.metric not in other:
        return False
    low, high = sorted((base[cost.metric], other[cost.metric]))
    return high > _EQUAL_WITHIN * low


def _is_substantial(cost: _Cost, base: Metrics, other: Metrics) -> bool:
    """Without an account of time, only the amount of I/O shows whether a change in it can matter."""
    metric, least = ("device_reads_per_op", 0.01) if cost in _READ_FACTORS else (cost.metric, 16)
    return max(side.get(metric, 0) for side in (base, other)) >= least


def _sentence(cost: _Cost, base: Metrics, other: Metrics) -> str:
    before, after = base[cost.metric], other[cost.metric]
    much, more, less = ("much", "more", "less") if cost.unit else ("many", "more", "fewer")
    if before and 0.01 <= after / before <= 100:
        ratio = after / before
        change = f"{ratio:.{2 if ratio < 2 else 1}f}× as {much}"
    else:
        change = more if after > before else less
    return f"{cost.sentence.format(change)[:-1]} ({_amount(after, cost)} against {_amount(before, cost)})."


def _amount(value: float, cost: _Cost) -> str:
    if cost.unit == "bytes":
        return show_bytes(value)
    if cost.unit == "µs":
        return show_micros(round(value, 4))
    return f"{value:,.0f}" if value >= 100 else f"{round(value, 4):.3g}"
