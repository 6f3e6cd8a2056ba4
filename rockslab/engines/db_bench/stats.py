"""RocksDB's account of itself: compaction tables, totals and statistics, and the metrics that come from them."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

import orjson

_NUMBER = r"\d{1,20}(?:\.\d{1,20})?"
_UNITS = {"B": 1, "KB": 2**10, "MB": 2**20, "GB": 2**30, "TB": 2**40}
_COUNTS = {"": 1, "K": 10**3, "M": 10**6, "G": 10**9}
_FAMILY = re.compile(r"\*\* Compaction Stats \[(.*)\] \*\*")
_CELL = re.compile(r"\S+(?: [KMGT]?B\b)?")
_LEVEL = re.compile(r"L?\d{1,3}|Sum")
_TOTALS = {
    "Uptime(": re.compile(rf"Uptime\(secs\): (?P<uptime_seconds>{_NUMBER}) total"),
    "Flush(GB": re.compile(rf"cumulative (?P<flush_gb>{_NUMBER}),"),
    "Blob fil": re.compile(rf"total size: (?P<blob_gb>{_NUMBER}) GB"),
    "Cumulative compaction": re.compile(
        rf": (?P<compaction_written_gb>{_NUMBER}) GB write, (?P<compaction_mb_per_sec>{_NUMBER}) MB/s write"
    ),
    "Cumulative writes": re.compile(rf"ingest: (?P<ingest_gb>{_NUMBER}) GB"),
    "Cumulative stall": re.compile(rf"H:M:S, (?P<stall_percent>{_NUMBER}) percent"),
}
_TOTAL_START = re.compile("|".join(map(re.escape, _TOTALS)))
_OLD_STALL = re.compile(r"(?<!interval )\b(\d{1,20}) ([a-z][a-z_0 ]{1,50}),")
_NEW_STALLS = re.compile(r"total-delays: (\d{1,20}), total-stops: (\d{1,20})\s")
_STATISTIC = re.compile(rf"(COUNT|SUM|P\d+|\d\d) : ({_NUMBER})(?=\s)")
_CELL_VALUE = re.compile(rf"({_NUMBER})(?: ([KMGT]?B)|([KMG])|/\d+)?")
_AS_JSON = {" P50": '":{"p50"', "\n": '},"'} | {
    f" {label}": f',"{label.lower()}"' for label in ("P95", "P99", "P100", "COUNT", "SUM")
}
_STARTS = (*_TOTALS, "** Comp", "Level ", "Priority ", "Stalls(", "Write Stall", "rocksdb.")
_MOST_ENTRIES = 5000


def _number(text: str) -> float:
    return float(text) if "." in text else int(text)


@lru_cache(maxsize=4096)  # Most cells of a table are zeros or small counts.
def _cell(text: str) -> float | str:
    """`1.50 GB` in bytes, `12K` as a count, and of the files `7/2` the 7 that there are."""
    if match := _CELL_VALUE.fullmatch(text):
        figure, unit, multiple = match.groups("")
        return round(float(figure) * _UNITS[unit]) if unit else _number(figure) * _COUNTS[multiple]
    return text


def _statistics_at_once(lines: str) -> dict[str, Any]:
    """Tickers, then histograms in today's form, rewritten as JSON. They are most of a log, and this is far faster."""
    start = lines.rfind("\n", 0, first) + 1 if (first := lines.find(" P50")) >= 0 else len(lines)
    tickers, histograms = lines[:start].replace(" COUNT", '"').replace("\n", ',"'), lines[start:]
    for text, as_json in _AS_JSON.items():
        histograms = histograms.replace(text, as_json)
    statistics: dict[str, Any] = orjson.loads(f'{{"{tickers}{histograms}'[:-2] + "}")
    # A line in another form would have become a part of the next line's name.
    if len(statistics) != lines.count("\n"):
        raise ValueError(lines)
    return statistics


def _statistics_by_line(lines: str) -> Iterator[tuple[str, Any]]:
    for line in lines.split("\n"):
        if figures := {label.lower(): _number(value) for label, value in _STATISTIC.findall(line + "\n")}:
            yield line.split()[0], figures["count"] if list(figures) == ["count"] else figures


class Stats:
    """Takes lines, or a run of statistics. Of repeated dumps the last counts, since their figures are cumulative."""

    def __init__(self) -> None:
        self._parts: dict[str, dict[str, Any]] = {"compaction": {}, "totals": {}, "statistics": {}}
        self._family, self._header = "default", list[str]()

    def found(self) -> dict[str, Any]:
        return {name: dict(part) for name, part in self._parts.items() if part}

    def read(self, line: str) -> None:
        line = line.lstrip()
        if not (self._header or line.startswith(_STARTS)) or not line.endswith("\n"):
            return
        if self._header and self._read_row(line):
            return
        if match := _FAMILY.match(line):
            self._family = match[1]
        elif line.startswith("Level ") and "Files" in line and "Write(" in line:
            self._header = line.split()
            self._keep("compaction", self._family, {})
        elif line.startswith("rocksdb."):
            self._read_statistics(line)
        else:
            self._read_total(line)

    def _read_statistics(self, lines: str) -> None:
        try:
            statistics = _statistics_at_once(lines)
        except ValueError:
            statistics = dict(_statistics_by_line(lines))
        kept = self._parts["statistics"]
        kept |= (
            statistics if len(kept) < _MOST_ENTRIES else {name: statistics[name] for name in statistics if name in kept}
        )

    def _keep(self, part: str, name: str, value: object) -> None:
        if name in self._parts[part] or len(self._parts[part]) < _MOST_ENTRIES:
            self._parts[part][name] = value

    def _read_row(self, line: str) -> bool:
        if line.startswith(("--", "...")):
            return True
        cells = _CELL.findall(line.partition("\n")[0])
        if len(cells) == len(self._header) and _LEVEL.fullmatch(cells[0]):
            row = dict(zip(self._header[1:], map(_cell, cells[1:]), strict=True))
            self._keep("compaction", self._family, self._parts["compaction"].get(self._family, {}) | {cells[0]: row})
        elif cells:
            self._header = []
        return bool(self._header)

    def _read_total(self, line: str) -> None:
        totals = self._parts["totals"]
        if start := _TOTAL_START.match(line):
            if match := _TOTALS[start[0]].search(line):
                totals |= {name: float(value) for name, value in match.groupdict().items()}
        elif line.startswith("Stalls(count)") and "total count" in line:
            # A stall during a compaction is counted twice, once under a name of its own.
            totals["stalls"] = sum(int(n) for n, cause in _OLD_STALL.findall(line) if "with_compaction" not in cause)
        elif match := _NEW_STALLS.search(line):
            totals["stalls"] = int(match[1]) + int(match[2])


# The oldest releases have a ticker for each cause of a stall, and none for all.
_STALL_TICKER = re.compile(
    r"rocksdb\.(stall|l0\.slowdown|memtable\.compaction|l0\.num\.files\.stall)\.micros COUNT : (\d+)"
)
_COUNT_AND_SUM = re.compile(r"rocksdb\.(\S+) (?:.* )?COUNT : (\d+)(?: SUM : (\d+))?")
_HIT_RATES = {
    "rocksdb_block_cache_hit_rate": ("block.cache.hit", "block.cache.miss"),
    "rocksdb_memtable_hit_rate": ("memtable.hit", "memtable.miss"),
    "rocksdb_bloom_filter_useful_rate": ("bloom.filter.useful", "bloom.filter.full.positive"),
}
_MEAN_TIMES = {
    "rocksdb_get_us": "db.get.micros",
    "rocksdb_seek_us": "db.seek.micros",
    "rocksdb_write_us": "db.write.micros",
    "rocksdb_table_read_us": "sst.read.micros",
    "rocksdb_wal_sync_us": "wal.file.sync.micros",
    "rocksdb_flush_us": "db.flush.micros",
    "rocksdb_compaction_us": "compaction.times.micros",
}
_STALL_TIME = re.compile(r"Cumulative stall: (\d+):(\d+):([\d.]+) H:M:S")


def of_output(lines: Iterable[str]) -> dict[str, float]:
    """What `statistics`, `stats_per_interval` and the `stats` benchmark print. The last value is used."""
    figures: dict[str, float] = {}
    tickers: dict[str, int] = {}
    statistics: dict[str, tuple[int, int]] = {}
    stats = Stats()
    for line in lines:
        stats.read(line.removesuffix("\n") + "\n")
        if match := _STALL_TIME.match(line):
            figures["stall_seconds"] = round(3600 * int(match[1]) + 60 * int(match[2]) + float(match[3]), 3)
        elif match := _STALL_TICKER.match(line):
            tickers[match[1]] = int(match[2])
        elif match := _COUNT_AND_SUM.match(line):
            statistics[match[1]] = int(match[2]), int(match[3] or 0)
    # It is 0 until the first flush, and divides by the flushed bytes.
    amplification = stats.found().get("compaction", {}).get("default", {}).get("Sum", {}).get("W-Amp")
    if isinstance(amplification, float) and 0 < amplification < 10_000:
        figures["rocksdb_write_amp"] = amplification
    if tickers:
        figures["stall_seconds"] = round(tickers.get("stall", sum(tickers.values())) / 1e6, 3)
    return figures | _of_statistics(statistics)


def _of_statistics(statistics: dict[str, tuple[int, int]]) -> dict[str, float]:
    """Each statistic is a count, and for a histogram also a sum."""
    figures = {}
    for metric, names in _HIT_RATES.items():
        if statistics.keys() >= set(names) and (lookups := sum(statistics[name][0] for name in names)):
            figures[metric] = round(statistics[names[0]][0] / lookups, 4)
    for metric, name in _MEAN_TIMES.items():
        count, micros = statistics.get(name, (0, 0))
        if count and micros:
            figures[metric] = round(micros / count, 2)
    return figures
