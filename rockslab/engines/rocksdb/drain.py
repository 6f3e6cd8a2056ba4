"""The wait for compaction after a timed write, and the rate of the writes with that wait."""

from rockslab.engines.raw import RawStep
from rockslab.engines.rocksdb import log
from rockslab.findings import Finding
from rockslab.findings.problems import Problem

_USUAL_TRIGGER = 4
# With RocksDB's defaults, this many files in level 0 already slow the writes down.
_HIGHEST_REAL_TRIGGER = 20


def paying_trigger(trigger: int) -> int:
    """The files in level 0 at which a drain compacts. A very high trigger only switches compaction off."""
    return trigger if 0 < trigger <= _HIGHEST_REAL_TRIGGER else _USUAL_TRIGGER


def figures(drain_seconds: float, seconds: float, writing_ops_per_sec: float | None) -> dict[str, float]:
    """The rate is None if the measured threads only read."""
    metrics = {"drain_seconds": round(drain_seconds, 3)}
    if writing_ops_per_sec:
        metrics["drained_ops_per_sec"] = round(writing_ops_per_sec * seconds / (seconds + drain_seconds), 1)
    return metrics


def of_reopening(raw: RawStep, seconds: float, writing_ops_per_sec: float | None) -> dict[str, float]:
    """For a step whose drain is a process of its own. Closing and opening the database do not count."""
    if not raw.drain or raw.drain.status != "finished":
        return {}
    drain_seconds = log.busy_after(raw, seconds) + log.busy_seconds(raw.drain)
    return figures(drain_seconds, seconds, writing_ops_per_sec)


def problems(raw: RawStep) -> list[Finding]:
    if not raw.drain or raw.drain.status == "finished":
        return []
    return [Problem.DRAIN_FAILED(status=raw.drain.status, output="".join(raw.drain.lines("stderr"))[-300:].strip())]
