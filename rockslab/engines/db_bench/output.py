"""db_bench's result lines, histograms and progress lines, as RocksDB from 2.6 and LevelDB print them."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

_NUMBER = r"\d{1,20}(?:\.\d{1,20})?"
# The semicolon shows that the numbers before it are whole.
_RESULT = re.compile(
    rf"(?<![\w\]])(?P<benchmark>[A-Za-z]\w{{0,60}}) *: *(?P<micros_per_op>{_NUMBER}) +micros/op"
    rf"(?: +(?P<ops_per_sec>\d{{1,20}}) +ops/sec)?"
    rf"(?: +(?P<seconds>{_NUMBER}) +seconds +(?P<operations>\d{{1,20}}) +operations)? *;"
)
_EXTRAS = (
    re.compile(rf"(?<![\d.,])(?P<mb_per_sec>{_NUMBER}) +MB/s"),
    re.compile(r"\((?P<found>\d{1,20}) +of +(?P<lookups>\d{1,20}) +found\)"),
)
_HISTOGRAM = re.compile(r"Microseconds per (\w+):")
_PERCENTILE = re.compile(rf"P({_NUMBER}): +({_NUMBER})(?=\s)")
_IN_HISTOGRAM = ("Count:", "Min:", "---", "[", "(", "...")
_TICK = re.compile(
    rf"thread (\d+): \(\d+,(\d+)\) ops and \(({_NUMBER}),{_NUMBER}\) ops/second in \({_NUMBER},({_NUMBER})\) seconds"
)


def _numbers(match: re.Match[str]) -> dict[str, Any]:
    texts = {name: text for name, text in match.groupdict().items() if text and name != "benchmark"}
    return {name: float(text) if "." in text else int(text) for name, text in texts.items()}


def results(lines: Iterable[str]) -> Iterator[dict[str, Any]]:
    """`found` and `lookups` are one thread's. `p99_us` and its like are there when the result has one histogram."""
    result: dict[str, Any] | None = None
    operation = None
    for line in lines:
        if "micros/op" in line and (match := _RESULT.search(line)):
            if result:
                yield _with_percentiles(result)
            result, operation = {"benchmark": match["benchmark"]} | _numbers(match), None
            for extra in _EXTRAS:
                result |= _numbers(found) if (found := extra.search(line, match.end())) else {}
        elif result and (match := _HISTOGRAM.match(line)):
            operation = match[1]
        elif result and operation and line.startswith("Percentiles:"):
            found_us = {f"p{rank.replace('.', '_')}_us": float(value) for rank, value in _PERCENTILE.findall(line)}
            result.setdefault("histograms", {})[operation], operation = found_us, None
        elif line.strip() and not line.startswith(_IN_HISTOGRAM):
            operation = None
    if result:
        yield _with_percentiles(result)


def _with_percentiles(result: dict[str, Any]) -> dict[str, Any]:
    histograms = list(result.get("histograms", {}).values())
    return result | histograms[0] if len(histograms) == 1 else result


class Tick(NamedTuple):
    """One thread's progress line."""

    thread: int
    operations: int
    ops_per_sec: float
    seconds: float


def ticks(lines: Iterable[str]) -> Iterator[Tick]:
    for line in lines:
        if "ops/second" in line and (match := _TICK.search(line)):
            yield Tick(int(match[1]), int(match[2]), float(match[3]), float(match[4]))
