"""db_bench's result lines, histograms and progress lines, as RocksDB from 2.6 and LevelDB print them."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from rockslab.engines.db_bench.hits import hits_in
from rockslab.engines.db_bench.stats import Stats

_NUMBER = r"\d{1,20}(?:\.\d{1,20})?"
# The semicolon shows that the numbers before it are whole.
_RESULT = re.compile(
    rf"(?<![\w\]])(?P<benchmark>[A-Za-z]\w{{0,60}}) *: *(?P<micros_per_op>{_NUMBER}) +micros/op"
    rf"(?: +(?P<ops_per_sec>\d{{1,20}}) +ops/sec)?"
    rf"(?: +(?P<seconds>{_NUMBER}) +seconds +(?P<operations>\d{{1,20}}) +operations)? *;"
)
_BYTE_RATE = re.compile(rf"(?<![\d.,])(?P<mb_per_sec>{_NUMBER}) +MB/s")
_HISTOGRAM = re.compile(r"Microseconds per (\w+):")
_RANGE = re.compile(rf"Min: .* Max: +({_NUMBER})\s")
# db_bench prints two decimals, so a last value with fewer was cut.
_PERCENTILE = re.compile(rf"P({_NUMBER}): +({_NUMBER})(?:(?= +P)|(?<=\.\d\d))")
_REST = re.compile(
    rf"(?:{_NUMBER} +)?(?:ops/sec\b|seconds |operations;|MB/s)|\(\d+( of|\s*$)|(?:of +)?\d+ +found\)|found\)|"
    r"\( ?\w+:\d|\w+:\d+[ ,)]|(?:(?:reads|of) +)?(?:\d+ +)?in +\d+ +found|"
    r"(?:\d+ +)?found,|(?:issued +)?(?:\d+ +)?non-exist|"
    r"(?:[\d.]+ +)?P\d[\d.]*:|\d+\.\d\d\s*$"
)
_NEXT_BEGINS = ("RocksDB: ", "LevelDB: ", "DB path:")
_IN_HISTOGRAM = ("Count:", "Min:", "---", "[", "(", "...")
_TICK = re.compile(
    rf"thread (\d+): \(\d+,(\d+)\) ops and \(({_NUMBER}),{_NUMBER}\) ops/second in "
    rf"\(({_NUMBER}),({_NUMBER})\) seconds"
)


def _numbers(match: re.Match[str]) -> dict[str, Any]:
    texts = {name: text for name, text in match.groupdict().items() if text and name != "benchmark"}
    return {name: float(text) if "." in text else int(text) for name, text in texts.items()}


def _unwrapped(lines: Iterable[str]) -> Iterator[str]:
    """A mail program breaks a long line at a space."""
    held = ""
    for line in lines:
        if held and line.isspace():
            continue
        if held and _REST.match(line):
            line, held = f"{held.rstrip()} {line}", ""
        elif held:
            yield held
        held = line if ("micros/op" in line or line.startswith("Percentiles:")) and len(line) < 1000 else ""
        if not held:
            yield line
    if held:
        yield held


def results(lines: Iterable[str]) -> Iterator[dict[str, Any]]:
    """`found` and `lookups` are one thread's. `p99_us` and its like are there when the result has one histogram.

    A result has the last dump of statistics that was printed while it ran, or straight after it.
    """
    result: dict[str, Any] | None = None
    operation, slowest, stats, is_last = None, dict[str, float](), Stats(), False
    for line in _unwrapped(lines):
        match = _RESULT.search(line) if "micros/op" in line else None
        if result and is_last and (match or line.startswith(_NEXT_BEGINS) or "ops/second" in line):
            result, stats, is_last = result | stats.found(), Stats(), False
        if match:
            if result:
                yield _with_percentiles(result)
            result, operation, is_last = {"benchmark": match["benchmark"]} | _numbers(match), None, True
            result |= _numbers(rate) if (rate := _BYTE_RATE.search(line, match.end())) else {}
            result |= hits_in(match["benchmark"], line[match.end() :])
        elif result and (match := _HISTOGRAM.match(line)):
            operation, slowest = match[1], {}
        elif operation and (match := _RANGE.match(line)):
            slowest = {"max_us": float(match[1])}
        elif result and operation and line.startswith("Percentiles:"):
            found_us = {f"p{rank.replace('.', '_')}_us": float(value) for rank, value in _PERCENTILE.findall(line)}
            result.setdefault("histograms", {})[operation], operation = found_us | slowest, None
        elif not line.startswith(_IN_HISTOGRAM):
            operation = None if line.strip() else operation
            stats.read(line)
    if result:
        yield _with_percentiles(result | stats.found() if is_last else result)


def _with_percentiles(result: dict[str, Any]) -> dict[str, Any]:
    histograms = list(result.get("histograms", {}).values())
    return result | histograms[0] if len(histograms) == 1 else result


class Tick(NamedTuple):
    """One thread's progress line."""

    thread: int
    operations: int
    ops_per_sec: float
    seconds: float
    interval_seconds: float = 0.0


def ticks(lines: Iterable[str]) -> Iterator[Tick]:
    for line in lines:
        if "ops/second" in line and (match := _TICK.search(line)):
            yield Tick(int(match[1]), int(match[2]), float(match[3]), float(match[5]), float(match[4]))
