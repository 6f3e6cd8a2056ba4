"""Finding a metric's declaration, which is in rockslab/metrics.py or in the `metrics.py` of an engine."""

from collections import Counter
from collections.abc import Collection, Mapping
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

from rockslab.engines import engine_names
from rockslab.metrics import (
    AMOUNT,
    DECLARED,
    MB_PER_SEC,
    OPERATIONS_DONE,
    OPS_PER_SEC,
    RATES,
    SPEED,
    STEP_SECONDS,
    WARM_OPS_PER_SEC,
    WARM_UP_OPS_PER_SEC,
    Metric,
)


@cache
def _declarations(engine: str) -> ModuleType | None:
    """None for an engine that has no metric or column of its own."""
    module = f"rockslab.engines.{engine}.metrics"
    return import_module(module) if engine in engine_names() and find_spec(module) else None


@cache
def metric_named(name: str) -> Metric:
    """A name that is not declared, such as a later release may have stored, has no unit and no direction."""
    for engine in engine_names():  # An engine takes time to import, so none is imported without need.
        if name not in DECLARED:
            _declarations(engine)
    return DECLARED.get(name) or Metric(name, name, AMOUNT)


def all_metrics() -> list[Metric]:
    """The lab's own and those of every engine, in alphabetical order."""
    for engine in engine_names():
        _declarations(engine)
    return sorted(DECLARED.values(), key=lambda metric: (metric.family or metric.name).lower())


def metrics_among(engine: str, measured: Collection[str]) -> list[Metric]:
    """The declarations of a measurement's metrics."""
    _declarations(engine)
    return [DECLARED[name] for name in measured if name in DECLARED]


def main_metric(engine: str, measured: Collection[str]) -> Metric | None:
    """The figure that stands for a measurement with these metrics, unless the user chooses another."""
    return _main_metric(engine, frozenset(measured))


@cache  # The thousands of measurements of a fleet have only a few sets of metrics.
def _main_metric(engine: str, measured: frozenset[str]) -> Metric | None:
    _declarations(engine)
    declared = [metric for metric in DECLARED.values() if metric.name in measured]
    preferred = [metric for metric in declared if metric.main_with in measured and metric.main_unless not in measured]
    # The plain rate has no warm-up in it if there was none, or if duration=auto has taken it out.
    has_warm_up = WARM_UP_OPS_PER_SEC.name in measured and "whole_step_ops_per_sec" not in measured
    rates = [rate for rate in RATES if rate is not WARM_OPS_PER_SEC or has_warm_up]
    speeds = [metric for metric in declared if metric.direction == SPEED]
    for metric in (*preferred, *rates, OPERATIONS_DONE, MB_PER_SEC, *speeds, STEP_SECONDS):
        if metric.name in measured:
            return metric
    return None


def shared_main_metric(main_metrics: Collection[str], measured: Collection[Collection[str]]) -> str:
    """The figure by which measurements with these main metrics are compared. `measured` has the metrics of each.

    If any of them goes by a rate, as a side that missed its target does, all do. Empty if none has a main metric.
    """
    if rates := [rate.name for rate in RATES if rate.name in main_metrics]:
        return next((rate for rate in rates if all(rate in metrics for metrics in measured)), OPS_PER_SEC.name)
    commonest = Counter(filter(None, main_metrics)).most_common(1)
    return commonest[0][0] if commonest else ""


def worst_p99_us(metrics: Mapping[str, float]) -> float | None:
    """Of the kind of operation for which it is highest."""
    return max((value for name, value in metrics.items() if name.endswith("p99_us")), default=None)


def columns_of(engine: str) -> tuple[Metric, ...]:
    """The engine's own columns in the table of its results."""
    return getattr(_declarations(engine), "COLUMNS", ())


def aliases_of(engine: str) -> dict[str, Metric]:
    """The metrics that the engine's program knows by other names, by those names."""
    return getattr(_declarations(engine), "ALIASES", {})
