"""Reading a step's rates with the patterns that the plan gives, and finding where its warm-up ends.

The runner decides with these functions, and the control node derives results with them, so the two always agree.
"""

import bisect
import os
import re
from typing import Dict, Iterator, List, Match, NamedTuple, Optional, Sequence, Tuple

from rockslab.host import Json
from rockslab.host.files import read_json
from rockslab.host.runner.instances import output_folders
from rockslab.host.statistics import mean, slope, sum_of_squares

_BATCHES = 20
_NEGLIGIBLE_WARM_UP = 0.02
_TOLERATED_TREND = 0.05
_TOLERATED_NOISY_TREND = 0.15


class WarmUp(NamedTuple):
    seconds: float
    rate_share: float
    """The rate during the warm-up, as a share of the whole step's rate."""
    later_rate_share: float
    trend: float
    """How far the rate moves from the end of the warm-up to the end of the step, as a share of its mean."""
    is_steady: bool


def _matches(folder: str, name: str, pattern: str) -> Iterator[Match[str]]:
    with open(os.path.join(folder, name), encoding="utf-8", errors="replace") as file:
        yield from filter(None, map(re.compile(pattern).match, file))


def _rates(lines: List[Json], per_time: float) -> List[float]:
    rates = []
    for line in lines:
        rate = float(line.get("rate") or 0)
        if rate or line.get("time"):
            rates.append(rate or per_time / max(float(line["time"]), 1e-9))
    return rates


def read(folder: str, patterns: Json) -> Json:
    """What the rules need to know of a step that finished. rockslab/engines/engine.py describes the patterns."""
    rates, latencies = [], []
    for output in output_folders(folder):
        lines = [match.groupdict() for match in _matches(output, "stdout", patterns["result"])]
        rates.append(_rates(lines, patterns["per_time"]))
        latencies.append([float(line["latency"]) for line in lines if line.get("latency")])
    warm = warm_up_of(folder, patterns) if patterns["progress"] else None
    share = warm.later_rate_share if warm else 1
    drain = read_json(os.path.join(folder, "drain", "outcome.json"))
    if drain and patterns.get("pays_for_drain"):
        seconds = read_json(os.path.join(folder, "outcome.json"))["seconds"]
        share = max(1, share) * seconds / (seconds + drain["busy_seconds"])
    return {
        "rates": [sum(of_instances) * share for of_instances in zip(*rates)],
        "latencies": [max(of_instances) for of_instances in zip(*latencies)],
        "trend": warm.trend if warm and not warm.is_steady else None,
    }


def warm_up_of(folder: str, patterns: Json) -> Optional[WarmUp]:
    """None if a thread printed too few progress lines."""
    threads = [points for output in output_folders(folder) for points in _progress(output, patterns["progress"])]
    if not threads or min(map(len, threads)) < _BATCHES / 2:
        return None
    width = min(points[-1][0] for points in threads) / _BATCHES
    totals = [sum(_done_at(points, edge * width) for points in threads) for edge in range(_BATCHES + 1)]
    return warm_up([after - before for before, after in zip(totals, totals[1:])], width)


def _progress(folder: str, pattern: str) -> List[List[Tuple[float, int]]]:
    """For each thread, its operations so far at each of its lines."""
    threads: Dict[str, List[Tuple[float, int]]] = {}
    for match in _matches(folder, "stderr", pattern):
        line = match.groupdict()
        points = threads.setdefault(line.get("thread", ""), [(0.0, 0)])
        (seconds_before, done_before), seconds = points[-1], float(line["seconds"])
        if seconds > seconds_before:
            done = line.get("operations") or done_before + float(line["rate"]) * (seconds - seconds_before)
            points.append((seconds, int(done)))
    return list(threads.values())


def _done_at(points: List[Tuple[float, int]], seconds: float) -> float:
    index = min(max(1, bisect.bisect_left(points, (seconds, 0))), len(points) - 1)
    (start, before), (end, after) = points[index - 1], points[index]
    return before + (after - before) * (seconds - start) / (end - start)


def warm_up(batches: Sequence[float], batch_seconds: float) -> WarmUp:
    """MSER: the warm-up is the part of the first half without which the mean has the smallest standard error."""
    cut = min(range(len(batches) // 2 + 1), key=lambda at: sum_of_squares(batches[at:]) / (len(batches) - at) ** 2)
    if cut and abs(mean(batches[:cut]) - mean(batches[cut:])) <= _NEGLIGIBLE_WARM_UP * mean(batches[cut:]):
        cut = 0
    later, whole = batches[cut:], mean(batches)
    line = slope(later)
    is_noise = abs(line.per_step) < 2 * line.error
    trend = line.per_step * len(later) / mean(later)
    is_steady = abs(trend) <= (_TOLERATED_NOISY_TREND if is_noise else _TOLERATED_TREND)
    first_share = mean(batches[:cut]) / whole if cut else 0.0
    return WarmUp(cut * batch_seconds, first_share, mean(later) / whole, trend, is_steady)
