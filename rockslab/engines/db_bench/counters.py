"""RocksDB's own account of its stalls and of what it wrote: from its statistics and its compaction tables."""

import re
from collections.abc import Iterable

from rockslab.engines.db_bench.stats import Stats

# The oldest releases have a ticker for each cause of a stall, and none for all.
_STALL_TICKER = re.compile(
    r"rocksdb\.(stall|l0\.slowdown|memtable\.compaction|l0\.num\.files\.stall)\.micros COUNT : (\d+)"
)
_STATISTIC = re.compile(r"rocksdb\.(\S+) (?:.* )?COUNT : (\d+)(?: SUM : (\d+))?")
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
        elif match := _STATISTIC.match(line):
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
