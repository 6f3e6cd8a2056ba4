"""What a set of flags makes db_bench do."""

import re

from rockslab.engines.db_bench.program import flag_types

# The defaults of the flags that the lab reasons about. Where they have drifted, the largest.
_DEFAULTS = {
    "num": 1_000_000,
    "threads": 1,
    "key_size": 16,
    "value_size": 100,
    "write_buffer_size": 64 << 20,
    "max_write_buffer_number": 2,
    "target_file_size_base": 64 << 20,
    "max_bytes_for_level_base": 256 << 20,
    "level0_stop_writes_trigger": 36,
    "hash_bucket_count": 1 << 20,
    "cache_size": 32 << 20,
    "open_files": -1,
    "reads": -1,
    "writes": -1,
}
# These print a state or wait for one; they have no result line.
_SILENT = re.compile(
    "stats|levelstats|memstats|sstables|resetstats|stats_history|flush|waitforcompaction|compact0|compact1|compactall|"
    "block_cache_entry_stats|cache_report_problems|heapprofile|verify"
)
EVERY_KEY_ONCE = ("fillseq", "filluniquerandom", "fillbatch")
"""These ignore `duration`."""
LISTS = ("benchmarks", "max_bytes_for_level_multiplier_additional", "column_family_distribution", "undefok")
"""Flags in which db_bench itself takes commas."""
OF_READING = (
    *("cache_size", "cache_numshardbits", "cache_type", "row_cache_size", "blob_cache_size", "db", "wal_dir"),
    *("reads", "seek_nexts", "reverse_iterator", "multiread_batched", "read_random_exp_range", "readahead_size"),
    *("async_io", "adaptive_readahead", "benchmark_read_rate_limit", "writes_per_second", "use_direct_reads"),
)
"""Flags that change nothing in what a load leaves on the disk."""


class Workload:
    def __init__(self, flags: dict[str, str]) -> None:
        self.flags = flags
        # `readrandom[X3]` repeats a benchmark.
        self.benchmarks = [re.sub(r"\[.*", "", name) for name in flags.get("benchmarks", "").split(",") if name]
        self.measured = [name for name in self.benchmarks if not _SILENT.fullmatch(name)]

    def number(self, flag: str) -> int:
        assert "int" in flag_types()[flag] or flag_types()[flag] == "bool"
        return int(self.flags.get(flag, _DEFAULTS.get(flag, 0)))

    @property
    def is_load(self) -> bool:
        return all(name.startswith(("fill", "compact")) for name in self.measured)

    @property
    def has_background_writer(self) -> bool:
        return any(name.endswith(("whilewriting", "whilemerging")) for name in self.measured)

    @property
    def writes(self) -> bool:
        return any(re.search("fill|writ|merg|update|delete|append", name) for name in self.measured)

    @property
    def entry_bytes(self) -> int:
        return self.number("key_size") + self.number("value_size")

    @property
    def writes_asked_per_sec(self) -> float | None:
        if not self.has_background_writer:
            return None
        return self.number("writes_per_second") or self.number("benchmark_write_rate_limit") / self.entry_bytes or None

    @property
    def operations_per_thread(self) -> int:
        limit = self.number("writes" if self.writes and not self.has_background_writer else "reads")
        return limit if limit >= 0 else self.number("num")
