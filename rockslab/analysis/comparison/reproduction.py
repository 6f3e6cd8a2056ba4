"""A verdict on each published figure: reproduced, differs, or not comparable, and what most likely explains it."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rockslab.engines.metrics import metric_named
from rockslab.findings.deviations import Because, Deviation
from rockslab.results.model import Measurement
from rockslab.results.repeats import figure_of, repeats

TOLERANCE = 0.1
REPRODUCED, DIFFERS, NOT_COMPARABLE = "reproduced", "differs", "not comparable"

# The usual size of each kind of difference, as a factor on throughput. They only set the order of the reasons.
_USUAL_FACTORS = (
    ("data storage", 20.0),
    ("num|keys|benchmarks|use_plain_table|methods", 10.0),
    ("sync|disable_wal|use_direct_.*|memory.*", 8.0),
    ("threads", 5.0),
    ("build", 3.0),
    ("machine", 2.5),
    ("cache_size|value_size|compression_type|compaction_style|bloom_bits", 2.0),
    ("duration|time_limit", 1.5),
    ("RocksDB", 1.3),
    ("WAL storage|allocator", 1.1),
)
_OTHER_FACTORS = {"major": 1.4, "minor": 1.05}


class Verdict(NamedTuple):
    host: str
    scenario: str
    step: str
    benchmark: str
    parameters: dict[str, str]
    build: str
    metric: str
    published: float
    ours: float | None
    """The summary of the valid repeats."""
    verdict: str
    reasons: list[str]
    """The likeliest first."""


def ranked(deviations: Iterable[Deviation]) -> list[Deviation]:
    def factor(deviation: Deviation) -> float:
        flag = deviation.name
        if deviation.is_because(Because.SHARED_TMPFS):  # The right kind, as /dev/shm is for a tmpfs.
            return _OTHER_FACTORS["minor"]
        return next(
            (size for name, size in _USUAL_FACTORS if re.fullmatch(name, flag)), _OTHER_FACTORS[deviation.effect]
        )

    telling = (
        deviation for deviation in deviations if deviation.effect != "none" and not deviation.is_because(Because.SCALED)
    )
    return sorted(dict.fromkeys(telling), key=factor, reverse=True)


def _agree(metric: str, ours: float, published: float, tolerance: float) -> bool:
    """A share is judged by points of the whole, since 0.5% of kernel time against 0.7% is no disagreement."""
    return abs(ours - published) <= tolerance * (1 if metric_named(metric).unit.is_share else abs(published))


def verdicts(measurements: Iterable[Measurement], tolerance: float = TOLERANCE) -> Iterator[Verdict]:
    for group in repeats(measurements):
        first = group[0]
        about = (first.host, first.scenario, first.step, first.benchmark, first.parameters, first.build)
        deviations = ranked(deviation for measurement in group for deviation in measurement.deviations)
        reasons = [f"{deviation.what}: {deviation.published} → {deviation.ours}" for deviation in deviations]
        for metric, published in first.published.items():
            ours = figure_of(group, metric)
            yield Verdict(*about, metric, published, ours, *_judged(group, reasons, metric, ours, tolerance))


def _judged(
    group: list[Measurement], reasons: list[str], metric: str, ours: float | None, tolerance: float
) -> tuple[str, list[str]]:
    valid = [measurement for measurement in group if measurement.valid]
    if ours is None:
        return NOT_COMPARABLE, ["This run did not measure it."] if valid else list(group[0].problems)
    if not all(measurement.comparable for measurement in valid):
        return NOT_COMPARABLE, reasons
    if _agree(metric, ours, group[0].published[metric], tolerance):
        return REPRODUCED, []
    warnings = dict.fromkeys(warning for measurement in valid for warning in measurement.warnings)
    return DIFFERS, [*reasons, *warnings] or ["Nothing known. The source may leave out its machine, drives or pinning."]
