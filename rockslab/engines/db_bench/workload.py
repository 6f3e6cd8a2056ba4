"""What a set of flags makes db_bench do."""

import re
from functools import cache
from typing import NamedTuple

from rockslab.engines.db_bench.benchmark import Benchmark, benchmark_named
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
    "level0_file_num_compaction_trigger": 4,
    "level0_stop_writes_trigger": 36,
    "hash_bucket_count": 1 << 20,
    "cache_size": 32 << 20,
    "open_files": -1,
    "enable_pipelined_write": 1,
    "reads": -1,
    "writes": -1,
    "deletes": -1,
    "merge_keys": -1,
    "batch_size": 1,
    "value_size_min": 100,
    "value_size_max": 102_400,
    "ingest_external_file_batch_size": 10,
    "ingest_external_file_num_batches": 1,
}
_FILLBATCH_ENTRIES = 1000
EVERY_KEY_ONCE = ("fillseq", "filluniquerandom", "fillbatch")
"""These ignore `duration`."""
LISTS = ("benchmarks", "max_bytes_for_level_multiplier_additional", "column_family_distribution", "undefok")
"""Flags in which db_bench itself takes commas."""
WAITING = {"benchmarks": "readrandom,levelstats", "threads": "1", "duration": "0", "use_existing_db": "1"}
"""The flags of a command that waits for compaction. waiting.py says why."""
OF_READING = (
    *("cache_size", "cache_numshardbits", "cache_type", "row_cache_size", "blob_cache_size", "db", "wal_dir"),
    *("reads", "seek_nexts", "reverse_iterator", "multiread_batched", "read_random_exp_range", "readahead_size"),
    *("async_io", "adaptive_readahead", "benchmark_read_rate_limit", "writes_per_second", "use_direct_reads"),
)
"""Flags that change nothing in what a load leaves on the disk."""


class Turn(NamedTuple):
    """One item of `benchmarks`. `readrandom[X3-W1]` is a warm-up and then three runs that count."""

    benchmark: Benchmark
    warm_ups: int
    repeats: int

    @classmethod
    @cache
    def read(cls, text: str) -> "Turn":
        name, _, arguments = text.partition("[")
        counts = {letter: int(count) for letter, count in re.findall(r"([XW])(\d{1,9})", arguments)}
        return cls(benchmark_named(name), counts.get("W", 0), counts.get("X", 1))

    @property
    def runs(self) -> int:
        return self.warm_ups + self.repeats


class Workload:
    def __init__(self, flags: dict[str, str]) -> None:
        self.flags = flags
        self.turns = [Turn.read(text) for text in flags.get("benchmarks", "").split(",") if text]
        self.timed_turns = [turn for turn in self.turns if turn.benchmark.result != "-"]
        self.benchmarks = [turn.benchmark.benchmark for turn in self.turns]
        self.measured = [turn.benchmark.benchmark for turn in self.timed_turns]
        self.runs = sum(turn.runs for turn in self.timed_turns)

    def number(self, flag: str) -> int:
        assert "int" in flag_types()[flag] or flag_types()[flag] == "bool"
        return int(self.flags.get(flag, _DEFAULTS.get(flag, 0)))

    def is_set(self, flag: str) -> bool:
        """For a flag of any type that is off when it is empty, 0 or -1."""
        return not re.fullmatch(r"[-+0.]*|-1", self.flags.get(flag, ""))

    def writes_of(self, benchmark: Benchmark) -> str:
        only_reads = benchmark.benchmark == "mixgraph" and not self.is_set("mix_put_ratio")
        return "-" if only_reads else benchmark.writes

    def changes_keys(self, benchmark: Benchmark) -> bool:
        return self.writes_of(benchmark) not in ("-", "files")

    def seconds_of(self, benchmark: Benchmark) -> int:
        """0 for a benchmark that ends after a count of operations."""
        return self.number("duration") if benchmark.honours_duration else 0

    def threads_of(self, benchmark: Benchmark) -> int:
        """The measured ones."""
        return {"one": 1, "writer-within": self.number("threads") - 1}.get(benchmark.threads, self.number("threads"))

    def operations_of(self, benchmark: Benchmark) -> int:
        """Of one thread on one database, without `duration`. A last batch that is not full is never written."""
        flags = {"larger": ("reads", "writes"), "-": ("reads",)}.get(benchmark.count, (benchmark.count,))
        limit = max(map(self.number, flags))
        count = limit if limit >= 0 else self.number("num")
        if benchmark.count == "writes" and not count:
            count = self.number("num") // (1000 if benchmark.writes == "few" else 1)
        batch = _FILLBATCH_ENTRIES if benchmark.benchmark == "fillbatch" else max(1, self.number("batch_size"))
        return count // batch * batch if benchmark.count in ("writes", "deletes") else count

    @property
    def operations_per_thread(self) -> int:
        return min((self.operations_of(turn.benchmark) for turn in self.timed_turns), default=self.number("num"))

    @property
    def least_writes(self) -> int:
        """The writes that must be in the database after the step: those since its last erasure that can be counted."""
        count = 0
        for turn in self.turns:
            benchmark = turn.benchmark
            if benchmark.needs == "erases":
                count = 0
            if benchmark.count in ("writes", "deletes") and not self.seconds_of(benchmark):
                count += turn.runs * self.threads_of(benchmark) * self.operations_of(benchmark)
        return count

    @property
    def is_load(self) -> bool:
        return all(name.startswith(("fill", "compact")) for name in self.measured)

    @property
    def waits(self) -> bool:
        """It only flushes or compacts, which prints no result. Its figure is the time of the whole step."""
        return not self.measured and any(turn.benchmark.writes == "files" for turn in self.turns)

    @property
    def settles(self) -> bool:
        return WAITING.items() <= self.flags.items() and self.flags.get("reads") in ("0", "1")

    @property
    def looks_up(self) -> bool:
        """Its measured threads ask for keys that the database holds."""
        return any(turn.benchmark.looks_up for turn in self.timed_turns)

    @property
    def has_background_writer(self) -> bool:
        return any(turn.benchmark.threads == "writer" for turn in self.turns)

    @property
    def writes(self) -> bool:
        return any(self.changes_keys(turn.benchmark) for turn in self.turns)

    @property
    def databases(self) -> int:
        return max(1, self.number("num_multi_db"))

    @property
    def column_families(self) -> int:
        return max(1, self.number("num_column_families"))

    @property
    def has_fixed_values(self) -> bool:
        return self.flags.get("value_size_distribution_type", "fixed").lower() == "fixed"

    @property
    def entry_bytes(self) -> int:
        """The mean. With a distribution of sizes, db_bench ignores value_size."""
        if "fill100K" in self.measured:
            return self.number("key_size") + 100_000
        spread = (self.number("value_size_min") + self.number("value_size_max")) // 2
        return self.number("key_size") + (self.number("value_size") if self.has_fixed_values else spread)

    @property
    def writes_asked_per_sec(self) -> float | None:
        if not self.has_background_writer:
            return None
        return self.number("writes_per_second") or self.number("benchmark_write_rate_limit") / self.entry_bytes or None
