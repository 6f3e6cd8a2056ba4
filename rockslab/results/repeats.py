"""Measurements that belong together, and the figure that stands for them."""

from collections.abc import Callable, Hashable, Iterable
from statistics import median
from typing import TypeVar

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


def typical(measurements: Iterable[Measurement], metric: str) -> float | None:
    """The median of the valid ones."""
    found = [
        measurement.metrics[metric]
        for measurement in measurements
        if measurement.valid and metric in measurement.metrics
    ]
    return median(found) if found else None
