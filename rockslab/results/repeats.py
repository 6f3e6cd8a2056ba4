"""Measurements that belong together, and the one figure that stands for them."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from math import exp, log
from statistics import median
from typing import TypeVar

from rockslab.engines.metrics import main_metric, metric_named, shared_main_metric
from rockslab.host.statistics import FEWEST_TO_TRIM, mean, trimmed_mean
from rockslab.metrics import Metric
from rockslab.results.model import Measurement

Key = TypeVar("Key", bound=Hashable)
Item = TypeVar("Item")


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def repeats(measurements: Iterable[Measurement]) -> list[list[Measurement]]:
    """Each list holds the repeats of one measurement."""

    def identity(measurement: Measurement) -> Hashable:
        return (
            measurement.host,
            measurement.scenario,
            measurement.step,
            measurement.build,
            measurement.benchmark,
            tuple(measurement.parameters.items()),
        )

    return list(grouped(measurements, identity).values())


def summary(values: Sequence[float]) -> float:
    """The figure of several repeats, runs or hosts, in every verdict and every view.

    It is their geometric mean, trimmed if they are many. A zero has no logarithm, so then the median stands in.
    """
    lowest = min(values)
    if lowest == max(values):
        return lowest
    if lowest <= 0:
        return median(values)
    logs = list(map(log, values))
    # A fleet has thousands of short lists, whose errors are not needed here.
    return exp(mean(logs) if len(logs) < FEWEST_TO_TRIM else trimmed_mean(logs).centre)


def summaries(tables: Iterable[Mapping[str, float]]) -> dict[str, float]:
    """The summary of each figure, over the tables that have it."""
    values: dict[str, list[float]] = {}
    for table in tables:
        for name, value in table.items():
            values.setdefault(name, []).append(value)
    return {name: summary(of_figure) for name, of_figure in values.items()}


def figures_of(measurements: Iterable[Measurement]) -> dict[str, float]:
    """The summary of each metric, over the valid measurements."""
    return summaries(measurement.metrics for measurement in measurements if measurement.valid)


def figure_of(measurements: Iterable[Measurement], metric: str) -> float | None:
    values = [repeat.metrics[metric] for repeat in measurements if repeat.valid and metric in repeat.metrics]
    return summary(values) if values else None


def main_metric_of(measurements: Iterable[Measurement]) -> Metric | None:
    """The figure that stands for these valid measurements of one step."""
    tables = [(measurement.engine, measurement.metrics) for measurement in measurements]
    names = [metric.name for engine, metrics in tables if (metric := main_metric(engine, metrics))]
    return metric_named(name) if (name := shared_main_metric(names, [metrics for _, metrics in tables])) else None
