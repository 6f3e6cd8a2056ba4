"""Whether a step's rate had settled by its end. docs/compare.md gives the method."""

from itertools import pairwise
from math import sqrt
from statistics import fmean, linear_regression

from rockslab.engines.raw import Command, Reading, Timeline

_BATCHES = 8
_FEWEST_POINTS = 12
_FEWEST_SECONDS = 5
_TOLERATED_CHANGE = 0.10
# In standard errors. Student's t with 6 degrees of freedom passes 5.96 once in 1,000 times; a step has 5 places to be.
_CLEAR_SLOPE = 5.96
_CLEAR_STEP = 8.0
# These slow down as the database or the drive fills, by their nature.
_LOADS = ("fill", "compact", "bulk", "load", "precondition")


def warnings(command: Command, reading: Reading) -> list[str]:
    """An engine exempts any other step with `expect={"steady": False}`."""
    if reading.benchmark.startswith(_LOADS) or not command.expect.get("steady", True):
        return []
    rate = next((line for name, line in reading.timelines.items() if name.endswith(("per_sec", "iops"))), ())
    if not (change := late_change(rate)):
        return []
    return [
        f"The rate was not steady: it {'rose' if change > 0 else 'fell'} by {abs(change):.0%} of its mean in the last "
        "two thirds of the step, so the result depends on the step's length. Raise `duration`."
    ]


def late_change(timeline: Timeline) -> float | None:
    """How far the rate moved after the first third, as a share of its mean, if that is large and no mere noise."""
    if len(timeline) < _FEWEST_POINTS or timeline[-1][0] < _FEWEST_SECONDS:
        return None
    rates = [rate for _, rate in timeline[len(timeline) // 3 :]]
    # Neighbouring points are correlated, and the means of long batches much less so.
    edges = [len(rates) * index // _BATCHES for index in range(_BATCHES + 1)]
    batches = [fmean(rates[start:end]) for start, end in pairwise(edges)]
    mean = fmean(batches)
    changes = [_slope(batches), *(_step(batches[:at], batches[at:]) for at in range(2, _BATCHES - 1))]
    return next((change / mean for change in changes if abs(change) > _TOLERATED_CHANGE * mean), None)


def _slope(batches: list[float]) -> float:
    places = [index - (_BATCHES - 1) / 2 for index in range(_BATCHES)]
    slope, middle = linear_regression(places, batches)
    scatter = sum((batch - middle - slope * place) ** 2 for place, batch in zip(places, batches, strict=True))
    error = sqrt(scatter / (_BATCHES - 2) / sum(place**2 for place in places))
    return slope * _BATCHES if abs(slope) > _CLEAR_SLOPE * error else 0.0


def _step(before: list[float], after: list[float]) -> float:
    scatter = sum((batch - fmean(side)) ** 2 for side in (before, after) for batch in side)
    error = sqrt(scatter / (_BATCHES - 2) * (1 / len(before) + 1 / len(after)))
    change = fmean(after) - fmean(before)
    return change if abs(change) > _CLEAR_STEP * error else 0.0
