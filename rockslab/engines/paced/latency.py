"""Percentiles of a workload, from the HdrHistograms of its seconds."""

import base64
import zlib
from collections.abc import Iterable
from math import log10
from typing import TYPE_CHECKING, Any

from rockslab.engines.paced.records import Kind, Workload

# numpy takes as long to import as all engines together, so only the functions that count import it.
if TYPE_CHECKING:
    from numpy.typing import NDArray

# With two significant digits, each power of two has this many buckets. The driver records values below 2**47.
_BUCKETS_PER_OCTAVE = 128
BUCKETS = 41 * _BUCKETS_PER_OCTAVE
_OUTER_HEADER_BYTES, _INNER_HEADER_BYTES = 8, 40


def add_encoded(counts: "NDArray[Any]", encoded: str) -> None:
    """Read HdrHistogram's compressed V2 encoding, whose Python package has no wheel for Linux on Arm.

    The payload is a list of zigzag varints: a count, or minus the length of a run of empty buckets.
    """
    import numpy as np

    payload = zlib.decompress(base64.b64decode(encoded)[_OUTER_HEADER_BYTES:])[_INNER_HEADER_BYTES:]
    if not payload:
        return
    octets = np.frombuffer(payload, dtype=np.uint8).astype(np.int64)
    ends = np.flatnonzero(octets < 0x80) + 1
    starts = np.concatenate(([0], ends[:-1]))
    places = np.arange(len(octets)) - np.repeat(starts, ends - starts)
    zigzag = np.add.reduceat((octets & 0x7F) << (7 * places), starts)
    numbers = (zigzag >> 1) ^ -(zigzag & 1)
    buckets = np.cumsum(np.maximum(-numbers, 1)) - 1
    counts[buckets] += np.maximum(numbers, 0)


def bounds(bucket: int) -> tuple[int, int]:
    """The lowest and the highest value in a bucket."""
    shift = max(0, bucket // _BUCKETS_PER_OCTAVE - 1)
    lowest = (bucket - shift * _BUCKETS_PER_OCTAVE) << shift
    return lowest, lowest + (1 << shift) - 1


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


class Latency:
    """The distribution of one kind of latency of one operation."""

    def __init__(self, encoded: Iterable[str]) -> None:
        import numpy as np

        counts = np.zeros(BUCKETS, dtype=np.int64)
        for second in encoded:
            add_encoded(counts, second)
        self._cumulative = counts.cumsum()

    @classmethod
    def of(cls, workload: Workload, operation: str, kind: Kind) -> "Latency":
        return cls(second.latencies_ns[f"{operation}_{kind}"] for second in workload.seconds)

    @property
    def count(self) -> int:
        return int(self._cumulative[-1])

    def at_us(self, percents: Iterable[float]) -> dict[float, float]:
        """As in HdrHistogram, a percentile is the top of its bucket, and the minimum is the bottom of its own."""
        latencies_us = {}
        for percent in percents:
            rank = max(1, int(percent * self.count / 100 + 0.5))
            lowest_ns, highest_ns = bounds(int(self._cumulative.searchsorted(rank)))
            latencies_us[percent] = (highest_ns if percent else lowest_ns) / 1000
        return latencies_us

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
