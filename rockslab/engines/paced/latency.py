"""Percentiles of a workload, from the HdrHistograms of its seconds."""

from collections.abc import Iterable
from math import log10

from hdrh.histogram import HdrHistogram

from rockslab.engines.paced.records import Kind, Workload

# The columns of the published tables, and 99.99.
PERCENTILES = {
    "min": 0.0,
    "p10": 10.0,
    "p20": 20.0,
    "p50": 50.0,
    "p90": 90.0,
    "p95": 95.0,
    "p99": 99.0,
    "p99_9": 99.9,
    "p99_99": 99.99,
    "max": 100.0,
}

_HIGHEST_NS = 2**47 - 1
_SIGNIFICANT_DIGITS = 2


class Latency:
    """The distribution of one kind of latency of one operation."""

    def __init__(self, encoded: Iterable[str]) -> None:
        self._histogram = HdrHistogram(1, _HIGHEST_NS, _SIGNIFICANT_DIGITS)
        for second in encoded:
            self._histogram.decode_and_add(second)

    @classmethod
    def of(cls, workload: Workload, operation: str, kind: Kind) -> "Latency":
        return cls(second.latencies_ns[f"{operation}_{kind}"] for second in workload.seconds)

    @property
    def count(self) -> int:
        return int(self._histogram.get_total_count())

    def at_us(self, percents: Iterable[float]) -> dict[float, float]:
        values_ns = self._histogram.get_percentile_to_value_dict(list(percents))
        return {percent: value / 1000 for percent, value in values_ns.items()}

    def spectrum_us(self) -> list[tuple[float, float]]:
        """Percents and their latencies for a plot: twelve to each further nine, as far as the requests reach."""
        percents = [100 - 100 / 10 ** (step / 12) for step in range(int(12 * log10(self.count)) + 1)]
        return [(round(percent, 8), value) for percent, value in self.at_us(percents).items()]

    def table_us(self) -> dict[str, float]:
        """Empty for an operation that never ran."""
        if not self.count:
            return {}
        values = self.at_us(PERCENTILES.values())
        return {name: values[percent] for name, percent in PERCENTILES.items()}
