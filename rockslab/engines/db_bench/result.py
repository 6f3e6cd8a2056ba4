"""One result line of a step, with what is needed to judge it: the benchmark's row, and the database that it met."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

from rockslab.engines.db_bench import contents, output
from rockslab.engines.db_bench.benchmark import Benchmark
from rockslab.engines.db_bench.contents import Share
from rockslab.engines.db_bench.workload import Workload
from rockslab.engines.raw import RawStep
from rockslab.engines.rocksdb.timing import Tick

_BANNER = re.compile(r"(?:Rocks|Level)DB: +version (\d+)")


def measured_ticks(lines: Iterator[str] | list[str], load: Workload) -> Iterator[Tick]:
    """The progress lines of all threads but a background writer or scanner."""
    first_thread = int(any(turn.benchmark.has_background_thread for turn in load.turns))
    return (tick for tick in output.ticks(lines) if tick.thread >= first_thread)


@dataclass(frozen=True)
class BenchmarkResult:
    raw: RawStep
    load: Workload
    benchmark: Benchmark
    printed: dict[str, Any]
    """From `output.results`, with the number of `earlier_results` in the step."""
    start: Share
    end: Share
    """What the database held before and after the benchmark."""
    follows_writes: bool
    """An earlier benchmark of the same process wrote."""
    loaded_key_size: int | None
    """That of the step which began the database."""
    erased_step: str
    """The untimed step just before this one, if its data was deleted for lack of use_existing_db."""

    @cached_property
    def _last_ticks(self) -> list[Tick]:
        """Of each measured thread. Progress lines do not name their benchmark, so a step of several runs has none."""
        ticks = measured_ticks(self.raw.lines("stderr"), self.load) if self.load.runs == 1 else ()
        return list({tick.thread: tick for tick in ticks}.values())

    @cached_property
    def exact_seconds(self) -> float | None:
        """Releases before 7.3 do not print the time, but it follows from a known count of operations."""
        load, benchmark, rate = self.load, self.benchmark, self.printed["ops_per_sec"]
        if benchmark.result == "time" and "seconds" not in self.printed:
            # From 6.0, µs/op is the sum of the threads' times.
            banner = next(filter(None, map(_BANNER.search, islice(self.raw.lines("stderr"), 50))), None)
            threads = load.threads_of(benchmark) if banner and int(banner[1]) >= 6 else 1
            return float(self.printed["micros_per_op"]) / 1e6 / threads
        if "seconds" in self.printed:
            return float(self.printed["seconds"])
        if benchmark.count == "-" or load.seconds_of(benchmark) or not rate:
            return None
        threads = load.threads_of(benchmark) + (benchmark.threads == "scanner")
        databases = load.databases if benchmark.puts_each_operation else 1
        return float(load.operations_of(benchmark) * threads * databases / rate)

    @cached_property
    def seconds(self) -> float:
        if self.exact_seconds is not None:
            return self.exact_seconds
        asked, whole_step = self.load.seconds_of(self.benchmark), float(self.raw.outcome["seconds"])
        last = max(self._last_ticks, key=lambda tick: tick.seconds, default=None)
        # A thread goes on after its last progress line for up to one more interval, and one interval may be slow.
        if last and (not asked or (last.seconds + 5 * last.interval_seconds < 0.9 * asked and whole_step < asked)):
            return last.seconds
        return min(asked or whole_step, whole_step)

    @cached_property
    def ops_per_sec(self) -> int:
        """Of the measured threads. db_bench leaves a background writer out by itself, but not a scanner."""
        if self.benchmark.threads != "scanner":
            return int(self.printed["ops_per_sec"])
        if self.counts_each_reader:
            return round(sum(tick.operations / tick.seconds for tick in self._last_ticks))
        # The line gives the count of the first reader. Without `duration`, every thread does that count.
        readers = self.load.number("threads")
        if self.load.seconds_of(self.benchmark):
            return round(int(self.printed.get("lookups", 0)) * readers / self.seconds)
        return round(int(self.printed["ops_per_sec"]) * readers / (readers + 1))

    @property
    def counts_each_reader(self) -> bool:
        readers = self.load.number("threads")
        return readers > 1 and bool(self.load.seconds_of(self.benchmark)) and len(self._last_ticks) == readers

    @property
    def found(self) -> float | None:
        """Above 0 if the benchmark met any data. None for one that does not say."""
        if self.benchmark.hits == "bytes":
            return float("mb_per_sec" in self.printed)
        return self.printed.get("found", 0 if self.benchmark.finds == "some" else None)

    @cached_property
    def lookups(self) -> int | None:
        """One thread's. Updates, and the reads of releases before 3.0, print a setting in place of their count."""
        load, printed = self.load, self.printed.get("lookups")
        if printed is None:
            return None
        planned = load.operations_of(self.benchmark)
        if not load.seconds_of(self.benchmark):
            if self.benchmark.count == "reads" and self.benchmark.hits == "found" and printed == load.number("num"):
                return planned
        elif self.benchmark.hits == "updates" or printed in (planned, planned // 1000, load.number("num")):
            return self.printed.get("operations") if load.number("threads") == 1 else None
        return int(printed - self.printed.get("lookups_of_absent_keys", 0))


def _with_hits_of_replay(result: dict[str, Any]) -> dict[str, Any]:
    """A replay prints no hit count, but RocksDB's statistics count the Gets and where each one found its key."""
    statistics = result.get("statistics", {}) if result["benchmark"] == "replay" else {}
    lookups = sum(statistics.get(f"rocksdb.number.{name}", 0) for name in ("keys.read", "multiget.keys.read"))
    found = sum(statistics.get(f"rocksdb.{place}.hit", 0) for place in ("memtable", "l0", "l1", "l2andup"))
    return result | {"found": min(found, lookups), "lookups": lookups} if lookups else result


def results_of(raw: RawStep, load: Workload, earlier: Sequence[RawStep]) -> Iterator[BenchmarkResult | Benchmark]:
    """Each run that counts, in order, without the warm-ups. A run that printed no result gives only its row."""
    if "copied_database" in raw.command.conditions:
        before = contents.UNKNOWN
    else:
        before = contents.after_steps(step.command.flags for step in earlier)
    erased_step = ""
    if earlier and not earlier[-1].command.timed and before.most and not load.number("use_existing_db"):
        erased_step = earlier[-1].command.step
    key_size = _loaded_key_size(earlier)
    printed = _printed_by_benchmark(raw)
    follows_writes = False
    for turn, (start, end) in zip(load.turns, contents.through_step(before, load), strict=True):
        benchmark = turn.benchmark
        lines = printed.get(benchmark.benchmark, [])
        runs = 0 if benchmark.result == "-" else turn.runs
        for index in range(runs):
            line = lines.pop(0) if lines else None
            if index < turn.warm_ups:
                continue
            if not line:
                yield benchmark
                continue
            # Each run after the first meets what the runs before it left.
            met = Share(min(start.least, end.least), end.most) if index else start
            yield BenchmarkResult(raw, load, benchmark, line, met, end, follows_writes, key_size, erased_step)
        follows_writes = follows_writes or load.changes_keys(benchmark)


def _loaded_key_size(earlier: Sequence[RawStep]) -> int | None:
    for step in reversed(earlier):
        if step.command.flags.get("use_existing_db", "0") == "0":
            return Workload(step.command.flags).number("key_size")
    return None


def _printed_by_benchmark(raw: RawStep) -> dict[str, list[dict[str, Any]]]:
    runs = [result for result in output.results(raw.lines("stdout")) if "summary" not in result]
    printed: dict[str, list[dict[str, Any]]] = {}
    for position, result in enumerate(runs):
        printed.setdefault(result["benchmark"], []).append(_with_hits_of_replay(result) | {"earlier_results": position})
    return printed
