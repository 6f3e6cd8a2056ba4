"""A measurement's main metric, and whether a higher or a lower value of a metric is better."""

import re
from collections.abc import Collection
from typing import NamedTuple

_HEADLINES = ("ops_per_sec", "iops", "operations_done", "mb_per_sec", "seconds")
# A load that is held to a target has the same throughput on every host that keeps up.
_PACED_HEADLINES = tuple(
    f"{operation}_response_p99_us" for operation in ("read", "write", "scan", "update", "insert", "rmw", "overwrite")
)


class Sense(NamedTuple):
    better: str
    """`higher`, `lower`, or empty where neither is."""
    above: str
    below: str
    """The verdicts on a ratio above 1, and below it."""

    @property
    def is_rate(self) -> bool:
        return self.above == "faster"


_NEUTRAL = Sense("", "higher", "lower")
SPEED = Sense("higher", "faster", "slower")
_SENSES = (
    (r"target|asked|^sampled|limit_(us|bytes|seconds)$|to_limit", _NEUTRAL),
    (r"per_sec|iops|^operations_done$", SPEED),
    (r"_(ns|us|ms)$|seconds$|^micros_per", Sense("lower", "slower", "faster")),
    (
        r"_amp$|stall|_(stops|slowdowns)$|error|_per_(op|lookup)$|^(database|peak_resident|loaded)_bytes",
        Sense("lower", "higher", "lower"),
    ),
)


def sense_of(metric: str) -> Sense:
    return next((sense for pattern, sense in _SENSES if re.search(pattern, metric)), _NEUTRAL)


def headline(metrics: Collection[str]) -> str | None:
    paced = _PACED_HEADLINES if "target_ops_per_sec" in metrics else ()
    rates = [name for name in metrics if sense_of(name).is_rate]
    choices = ("highest_ops_per_sec_within_limit", *paced, *_HEADLINES[:-1], *rates, _HEADLINES[-1])
    return next((name for name in choices if name in metrics), None)


def usable_cores(cores: float, threads: int, cpus_used: float | None) -> float:
    """A step cannot use more cores than it has threads. Background threads count as far as they kept CPUs busy."""
    return min(cores, max(threads or cores, cpus_used or 0))
