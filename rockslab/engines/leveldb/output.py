"""What LevelDB prints that RocksDB does not: progress without times, histograms without percentiles, and its LOG."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_FINISHED = re.compile(rb"\.\.\. finished (\d{1,10}) ops")
_BUCKET = re.compile(r"\[ *(\d+), +(\d+) \) +(\d+) ")
_RANGE = re.compile(r"Min: ([\d.]+) +Median: [\d.]+ +Max: ([\d.]+)")
_PERCENTILES = ("50", "75", "99", "99.9", "99.99")
_TABLE = re.compile(r"(?:Level-0 table #\d+:|Generated table #\d+@\d+: \d+ keys,) (\d+) bytes")


class Mark(NamedTuple):
    """A progress line."""

    offset: int
    """Where it ends in stderr."""
    operations: int
    """Of all threads."""


def marks(stderr: bytes) -> Iterator[Mark]:
    """A line does not name its thread, but all threads report at the same counts, so each adds a known step."""
    steps: dict[int, int] = {}
    highest = total = 0
    for match in _FINISHED.finditer(stderr):
        count = int(match[1])
        if count > highest:
            steps[count], highest = count - highest, count
        total += steps.get(count, 0)
        yield Mark(match.end(), total)


def percentiles(lines: Iterable[str]) -> dict[str, float]:
    """Those that RocksDB prints, found as both engines find a median: on a straight line within the bucket."""
    buckets, least, most = [], 0.0, float("inf")
    for line in lines:
        if match := _BUCKET.match(line):
            buckets.append((int(match[1]), int(match[2]), int(match[3])))
        elif match := _RANGE.match(line):
            least, most = float(match[1]), float(match[2])
    latencies = {}
    for rank in _PERCENTILES:
        left = sum(count for _, _, count in buckets) * float(rank) / 100
        for low, high, count in buckets:
            if left <= count:
                value = low + (high - low) * left / count
                latencies[f"p{rank.replace('.', '_')}_us"] = round(min(max(value, least), most), 2)
                break
            left -= count
    return latencies


def log_figures(lines: Iterable[str], with_recovery: bool = False) -> dict[str, float]:
    """The tables that an open makes of an earlier step's WAL are left out, unless `with_recovery` is set."""
    table_bytes = stops = 0
    seen = recovering = False
    for line in lines:
        seen = True
        if "Recovering log" in line or "Delete type=" in line:
            recovering = "Recovering log" in line
        elif "; waiting..." in line:
            stops += 1
        elif (with_recovery or not recovering) and (match := _TABLE.search(line)):
            table_bytes += int(match[1])
    return {"table_written_bytes": table_bytes, "write_stops": stops} if seen else {}
