"""The statistics that RocksDB dumps into its LOG when it opens a database, and then every ten minutes."""

import re
from collections import Counter
from collections.abc import Callable
from functools import lru_cache

from rockslab.engines.rocksdb.log_summary.model import ColumnFamily, Dump, LogSummary

_COUNT = r"(\d+[KMG]?)"
_FACTORS = {"K": 1e3, "M": 1e6, "G": 1e9}
_UNITS = {"KB": 1 << 10, "MB": 1 << 20, "GB": 1 << 30, "TB": 1 << 40}
_MOST_LEVELS = 64
_MOST_STATISTICS = 2000
_STALL_COUNTS = {
    "memtables": ("memtable_compaction", "memtable_slowdown", "memtable-limit-delays", "memtable-limit-stops"),
    "level0": ("level0_slowdown", "level0_numfiles", "l0-file-count-limit-delays", "l0-file-count-limit-stops"),
    "pending_bytes": (
        *("stop for pending_compaction_bytes", "slowdown for pending_compaction_bytes"),
        *("pending-compaction-bytes-delays", "pending-compaction-bytes-stops"),
    ),
}


def _count(text: str) -> float:
    return float(text.rstrip("KMG")) * _FACTORS.get(text[-1], 1)


class DumpReader:
    """Each method takes a line from its sign on."""

    def __init__(self, summary: Callable[[], LogSummary]) -> None:
        self._summary = summary
        self._family = ColumnFamily("")
        self._columns: list[str] = []
        """Empty outside a table of levels."""
        self._counts: dict[int, int] = {}

    def readers(self) -> dict[str, Callable[[str], None]]:
        """By the pattern of the sign."""
        return {
            r"\*\* DB Stats \*\*": self._begin,
            r"Uptime\(secs\): ": self._uptime,
            "Cumulative writes: ": self._writes,
            "Cumulative WAL: ": self._wal,
            "Cumulative stall: ": self._stall,
            r"\*\* Compaction Stats \[": self._begin_family,
            "Level(?= +Files +Size)": self._heading,
            r"L\d+(?= +\d+/\d+ )": self._level,
            r"Sum(?= +\d+/\d+ )": self._sum,
            r"Stalls\(count\): ": self._stall_counts,
            r"Write Stall \(count\): ": self._stall_counts,
            "Blob file count: ": self._blobs,
            "Block cache entry stats": self._cache_entries,
        }

    def read_statistic(self, line: str) -> None:
        statistics = self._summary().statistics
        match = re.search(r"rocksdb\.([\w.]+) COUNT : (\d+)\s*$", line)
        if match and len(statistics) < _MOST_STATISTICS:
            statistics[match[1]] = int(match[2])

    def _begin(self, _: str) -> None:
        summary = self._summary()
        summary.dumps += 1
        summary.dump = Dump(time=summary.last)
        self._family = ColumnFamily("")

    def _uptime(self, text: str) -> None:
        """Each family has such a line too."""
        if not self._family.name:
            self._summary().dump.uptime_seconds = float(text.split()[1])

    def _writes(self, text: str) -> None:
        if match := re.search(f"{_COUNT} writes, {_COUNT} keys, {_COUNT} (?:commit groups|batches)", text):
            dump = self._summary().dump
            dump.writes, dump.keys, dump.commit_groups = map(_count, match.groups())

    def _wal(self, text: str) -> None:
        if match := re.search(f"{_COUNT} writes, {_COUNT} syncs", text):
            dump = self._summary().dump
            dump.wal_writes, dump.syncs = map(_count, match.groups())

    def _stall(self, text: str) -> None:
        if match := re.search(r"([\d.]+) percent", text):
            self._summary().dump.stall_share = round(float(match[1]) / 100, 4)

    def _begin_family(self, text: str) -> None:
        self._family = self._summary().family(text[text.index("[") + 1 : text.rindex("] **")])
        self._columns = []

    def _heading(self, text: str) -> None:
        self._columns = text.replace("Size", "Size Unit").split()
        self._counts = {}

    def _cells(self, text: str) -> dict[str, str]:
        """Empty for a row that was cut, or whose heading was."""
        cells = text.split()
        return dict(zip(self._columns, cells, strict=True)) if len(cells) == len(self._columns) else {}

    def _level(self, text: str) -> None:
        if not (cells := self._cells(text)):
            return
        level, files = int(cells["Level"][1:]), int(cells["Files"].partition("/")[0])
        if files and level < _MOST_LEVELS:
            self._counts[level] = files
            self._family.tree.mean_file_bytes[level] = float(cells["Size"]) * _UNITS[cells["Unit"]] / files

    def _sum(self, text: str) -> None:
        if cells := self._cells(text):
            self._family.dump.write_amp = float(cells["W-Amp"])
            self._family.tree.count([self._counts.get(level, 0) for level in range(max(self._counts, default=0) + 1)])
        self._columns = []

    def _stall_counts(self, text: str) -> None:
        counts = _counts_of_stalls(text)
        if "write-buffer-manager-limit-stops" in counts:
            self._summary().dump.memory_stops = counts["write-buffer-manager-limit-stops"]
            return
        for cause, names in _STALL_COUNTS.items():
            self._family.dump.stall_counts[cause] = sum(counts[name] for name in names)

    def _blobs(self, text: str) -> None:
        if match := re.search(r"total size: ([\d.]+) GB", text):
            self._family.dump.blob_bytes = float(match[1]) * _UNITS["GB"]
        if match := re.search(r"space amp: ([\d.]+)", text):
            self._family.dump.blob_space_amp = float(match[1])

    def _cache_entries(self, text: str) -> None:
        self._family.dump.cache_fill = sum(map(float, re.findall(r",([\d.e+-]+)%\)", text))) / 100


@lru_cache(maxsize=256)  # An idle family has the same line in each dump.
def _counts_of_stalls(text: str) -> Counter[str]:
    """`98 level0_slowdown` up to release 7, and `l0-file-count-limit-delays: 98` after it."""
    counts: Counter[str] = Counter()
    for count, name in re.findall(r"[:,] (\d+) ([\w ]+)", text):
        counts[name] = int(count)
    for name, count in re.findall(r"([\w-]+): (\d+)", text):
        counts[name] = int(count)
    return counts
