"""db_bench's result lines, histograms and progress lines, as RocksDB from 2.6 and LevelDB print them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from rockslab.engines.db_bench.benchmark import hits_in
from rockslab.engines.db_bench.stats import Stats
from rockslab.engines.rocksdb.timing import Tick

_NUMBER = r"\d{1,20}(?:\.\d{1,20})?"
# The semicolon shows that the numbers before it are whole.
_RESULT = re.compile(
    rf"(?<![\w\]])(?P<benchmark>[A-Za-z]\w{{0,60}}) *: *(?P<micros_per_op>{_NUMBER}) +micros/op"
    rf"(?: +(?P<ops_per_sec>\d{{1,20}}) +ops/sec)?"
    rf"(?: +(?P<seconds>{_NUMBER}) +seconds +(?P<operations>\d{{1,20}}) +operations)? *;"
)
_SPREAD = r"(?: +\([^()]{1,30}\))?"
_SUMMARY = re.compile(
    r"(?<!\w)(?P<benchmark>[A-Za-z]\w{0,60}) +\[(?P<summary>AVG|MEDIAN) +(?P<runs>\d{1,9}) +runs\] *: *"
    rf"(?P<ops_per_sec>\d{{1,20}}){_SPREAD} +ops/sec"
)
_BYTE_RATE = re.compile(rf"(?<![\d.,])(?P<mb_per_sec>{_NUMBER}){_SPREAD} +MB/s")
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
_LONGEST_WRAPPED = 1000
_NEXT_BEGINS = ("RocksDB: ", "LevelDB: ", "DB path:")
_IN_HISTOGRAM = ("Count:", "Min:", "---", "[", "(", "...")
# Lines that hold nothing to read: a histogram's buckets, progress counts, the header, and parts of the statistics.
_UNREAD = (
    r"[\[(] +\d+, |\.\.\. finished \d+ ops *$|-----|Interval |AddFile|Block cache |Date:|CPU|Initializing |Integrated |"
    r"Keys|Values:|Entries:|Prefix:|RawSize:|FileSize:|Write rate:|Read rate:|Compression|Memtablerep:|Perf Level:"
)
_PIECE = re.compile(rf"(?>(?:(?:{_UNREAD})[^;\n]*+\n++)*)((?>(?:rocksdb\..*+\n)+)|.*+\n++|.*)", re.MULTILINE)
_TICK = re.compile(
    rf"thread (\d+): \(\d+,(\d+)\) ops and \(({_NUMBER}),{_NUMBER}\) ops/second in "
    rf"\(({_NUMBER}),({_NUMBER})\) seconds"
)


def _fields(match: re.Match[str]) -> dict[str, Any]:
    texts = {name: text for name, text in match.groupdict().items() if text}
    return {
        name: text if text[0].isalpha() else float(text) if "." in text else int(text) for name, text in texts.items()
    }


def pieces(blocks: Iterable[str]) -> Iterator[str]:
    """Input for `results`. Lines with nothing to read are left out, and a run of statistics is one piece."""
    return filter(None, chain.from_iterable(map(_PIECE.findall, blocks)))


def _unwrapped(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Each line with its number. A mail program breaks a long line at a space."""
    held, start = "", 0
    for number, line in enumerate(lines, start=1):
        if held and line.isspace():
            continue
        if held and _REST.match(line):
            line, number, held = f"{held.rstrip()} {line}", start, ""
        elif held:
            yield start, held
        if len(line) < _LONGEST_WRAPPED and ("micros/op" in line or line.startswith("Percentiles:")):
            held, start = line, number
        else:
            held = ""
            yield number, line
    if held:
        yield start, held


def results(lines: Iterable[str]) -> Iterator[dict[str, Any]]:
    """`found` and `lookups` are one thread's. `p99_us` and its like are there when the result has one histogram.

    A result has the last dump of statistics that was printed while it ran, or straight after it.
    An `[AVG n runs]` or `[MEDIAN n runs]` line is a result only if the runs themselves are missing.
    """
    return (result for _, result in numbered_results(lines))


def numbered_results(lines: Iterable[str]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each of `results`, after the number of its line."""
    current: _Result | None = None
    stats = Stats()
    runs_seen: Counter[str] = Counter()
    for number, line in _unwrapped(lines):
        if len(line) > _LONGEST_WRAPPED and line.startswith("rocksdb."):
            stats.read(line)  # A run of statistics is too long to search for everything below.
            continue
        match = _result_in(line, runs_seen) if "micros/op" in line or "runs]" in line else None
        if current and not current.has_stats and (match or _begins_next(line)):
            current.take(stats)
            stats = Stats()
        if match:
            if current:
                yield current.whole(stats)
            current = _Result(number, match)
        elif not (current and current.read_histogram(line)) and not line.startswith(_IN_HISTOGRAM):
            stats.read(line)
    if current:
        yield current.whole(stats)


def _begins_next(line: str) -> bool:
    return line.startswith(_NEXT_BEGINS) or "ops/second" in line


def _result_in(line: str, runs_seen: Counter[str]) -> re.Match[str] | None:
    """It counts the results in `runs_seen`, so that it can tell a summary whose runs are missing."""
    if match := _RESULT.search(line):
        runs_seen[match["benchmark"]] += 1
        return match
    if not (summary := _SUMMARY.search(line)):
        return None
    lacks_runs = runs_seen[summary["benchmark"]] < int(summary["runs"])
    if summary["summary"] == "MEDIAN":
        runs_seen.clear()
    return summary if lacks_runs else None


class _Result:
    """A result line, and the histograms and statistics that follow it."""

    def __init__(self, line_number: int, match: re.Match[str]) -> None:
        self._line_number = line_number
        self._fields = _fields(match)
        if byte_rate := _BYTE_RATE.search(match.string, match.end()):
            self._fields |= _fields(byte_rate)
        self._fields |= hits_in(match["benchmark"], match.string[match.end() :])
        self._operation = ""
        self._slowest: dict[str, float] = {}
        self.has_stats = False

    def read_histogram(self, line: str) -> bool:
        """Whether the line was one of those that give a histogram's figures."""
        if line.startswith("Microseconds") and (heading := _HISTOGRAM.match(line)):
            self._operation, self._slowest = heading[1], {}
            return True
        if not self._operation:
            return False
        if extremes := _RANGE.match(line):
            self._slowest = {"max_us": float(extremes[1])}
            return True
        if line.startswith("Percentiles:"):
            latencies = {f"p{rank.replace('.', '_')}_us": float(value) for rank, value in _PERCENTILE.findall(line)}
            self._fields.setdefault("histograms", {})[self._operation] = latencies | self._slowest
            self._operation = ""
            return True
        if not line.startswith(_IN_HISTOGRAM) and not line.isspace():
            self._operation = ""
        return False

    def take(self, stats: Stats) -> None:
        self._fields |= stats.found()
        self.has_stats = True

    def whole(self, stats: Stats) -> tuple[int, dict[str, Any]]:
        if not self.has_stats:
            self.take(stats)
        return self._line_number, _with_percentiles(self._fields)


def _with_percentiles(result: dict[str, Any]) -> dict[str, Any]:
    histograms = list(result.get("histograms", {}).values())
    return result | histograms[0] if len(histograms) == 1 else result


def ticks(lines: Iterable[str]) -> Iterator[Tick]:
    for line in lines:
        if "ops/second" in line and (match := _TICK.search(line)):
            yield Tick(int(match[1]), int(match[2]), float(match[3]), float(match[5]), float(match[4]))
