"""Watching a db_bench step: the threads that are measured, the lines that give its rate, and its clock."""

import re
from itertools import islice, pairwise

from rockslab.engines.abilities import Demand, Progress
from rockslab.engines.db_bench.benchmark import Benchmark
from rockslab.engines.db_bench.output import ticks
from rockslab.engines.db_bench.result import measured_ticks
from rockslab.engines.db_bench.workload import Workload
from rockslab.engines.engine import RatePatterns
from rockslab.engines.raw import RawStep, Timeline

_LINES_TO_FIND_THE_START = 5000
_STALL_TOTAL = re.compile(r"(\d+\.\d+) (level\w+|memtable_compaction)")
_FEWEST_TOTALS = 4
_REMEDIES = {
    "sync": {"sync": "0"},
    "device-write": {"disable_wal": "1", "sync": "0"},
    "write-stall": {"level0_slowdown_writes_trigger": "1000", "level0_stop_writes_trigger": "1000"},
    "write-stall: memtables": {"max_write_buffer_number": "16", "max_background_flushes": "4"},
    "write-stall: pending_bytes": {
        "soft_pending_compaction_bytes_limit": "0",
        "hard_pending_compaction_bytes_limit": "0",
    },
}


def demand(load: Workload, benchmark_name: str) -> Demand | None:
    if not (benchmark := _followed(load, benchmark_name)):
        return None
    writes = load.changes_keys(benchmark) and not benchmark.has_background_thread
    limit_flag = _limit_flag(load, benchmark, writes)
    asked_ops_per_sec = None
    if limit_flag == "benchmark_write_rate_limit" and benchmark.puts_each_operation:
        asked_ops_per_sec = load.number(limit_flag) / load.entry_bytes
    elif limit_flag == "benchmark_read_rate_limit" and not writes:
        asked_ops_per_sec = load.number(limit_flag)
    remedies = dict(_REMEDIES)
    if limit_flag:
        remedies["rate-limit"] = {limit_flag: "0"}
    if benchmark.benchmark == "fillsync":
        remedies["sync"] = {"benchmarks": "fillrandom"}
    return Demand(
        threads=max(1, load.threads_of(benchmark)),
        writes=writes,
        has_background_work=load.writes or benchmark.has_background_thread,
        syncs=writes and (load.is_set("sync") or benchmark.benchmark == "fillsync"),
        rate_limit=f"{limit_flag}={load.flags[limit_flag]}" if limit_flag else "",
        asked_ops_per_sec=asked_ops_per_sec,
        remedies={limiter: {"flags": flags} for limiter, flags in remedies.items()},
    )


def _followed(load: Workload, name: str) -> Benchmark | None:
    """The sampler follows as many threads as the last benchmark has, and so no benchmark with another number."""
    rated = {turn.benchmark.benchmark: turn.benchmark for turn in load.timed_turns if turn.benchmark.result == "rate"}
    if not rated:
        return None
    last = list(rated.values())[-1]
    benchmark = rated.get(name) if name else last
    return benchmark if benchmark and load.threads_of(benchmark) == load.threads_of(last) else None


def _limit_flag(load: Workload, benchmark: Benchmark, writes: bool) -> str:
    """The flag that paces the measured threads, if one is set."""
    obeyed = []
    if benchmark.needs == "data" and not benchmark.puts_each_operation:
        obeyed.append("benchmark_read_rate_limit")
    if writes:
        obeyed += ["benchmark_write_rate_limit", "sine_write_rate"]
    if benchmark.benchmark == "mixgraph":
        obeyed.append("sine_mix_rate")
    return next(filter(load.is_set, obeyed), "")


def rate_patterns(load: Workload) -> RatePatterns | None:
    """The line of readwhilescanning includes its scanner's operations, so it is not the rate that the lab reports."""
    if not load.timed_turns or any(turn.benchmark.threads == "scanner" for turn in load.timed_turns):
        return None
    names = "|".join(map(re.escape, load.measured))
    rate = r"(?: +(?P<rate>\d+) ops/sec)?" if all(turn.benchmark.result == "rate" for turn in load.timed_turns) else ""
    patterns = RatePatterns(
        result=rf"(?:{names}) *: *(?P<time>[\d.]+) micros/op{rate}",
        results=sum(turn.repeats for turn in load.timed_turns),
        pays_for_drain=load.runs == 1 and not load.has_background_writer,
    )
    # Progress lines do not name their benchmark, so they describe only a step that has one.
    if load.runs > 1 or not load.timed_turns[0].benchmark.honours_duration:
        return patterns
    not_background = "(?!0:)" if any(turn.benchmark.has_background_thread for turn in load.turns) else ""
    return patterns._replace(
        progress=rf".*?thread {not_background}(?P<thread>\d+): \(\d+,(?P<operations>\d+)\) ops and \S+ ops/second "
        r"in \([\d.]+,(?P<seconds>[\d.]+)\) seconds",
        progress_flag="stats_interval_seconds",
    )


def progress(load: Workload, seconds: float, stderr: str) -> Progress:
    if not load.timed_turns:
        return Progress()
    latest = {tick.thread: tick for tick in measured_ticks(stderr.splitlines(), load)}.values()
    benchmark = load.timed_turns[-1].benchmark
    rate = sum(tick.ops_per_sec for tick in latest) / len(latest) * load.threads_of(benchmark) if latest else None
    if load.runs > 1:
        return Progress(None, rate)
    if duration := load.seconds_of(benchmark):
        return Progress(seconds / duration, rate)
    done = min((tick.operations for tick in latest), default=None)
    return Progress(done and done / load.operations_per_thread, rate)


def clock_start(raw: RawStep) -> float:
    """The second of the step at which db_bench had opened the database and started its clock.

    A progress line was printed before the first sample that saw it, so each line gives an upper bound. The step's
    `duration` gives another.
    """
    load = Workload(raw.command.flags)
    bounds: list[float] = []
    if raw.status == "finished" and load.runs == 1 and (duration := load.seconds_of(load.timed_turns[0].benchmark)):
        bounds.append(raw.outcome["seconds"] - duration)
    offset = 0
    for line in islice(raw.lines("stderr"), _LINES_TO_FIND_THE_START):
        offset += len(line.encode())
        for tick in ticks([line]):
            if (seen := raw.seconds_at("stderr", offset)) is not None:
                bounds.append(seen - tick.seconds)
    return max(0.0, min(bounds, default=0.0))


def reported_rates(raw: RawStep) -> Timeline:
    """The rates that `report_interval_seconds` writes, unless they include a background thread or several runs."""
    load = Workload(raw.command.flags)
    if load.runs != 1 or any(turn.benchmark.has_background_thread for turn in load.turns):
        return ()
    counts = {}
    for line in raw.lines("report.csv"):
        # The column is named interval_qps, but it holds the count of the whole interval.
        second, _, count = line.strip().partition(",")
        if second.isdecimal() and count.isdecimal() and int(second):
            counts[int(second)] = int(count)
    return tuple((end, counts[end] / (end - start)) for start, end in pairwise([0, *sorted(counts)]))


def counted_stalls(raw: RawStep) -> dict[str, Timeline]:
    """The oldest releases log no slowdown, and print their totals after each progress line."""
    slowed, stopped, seconds = {0.0: 0.0}, {0.0: 0.0}, 0.0
    for line in raw.lines_with("stderr", ("ops/second", "Stalls(secs)")):
        seconds = next((tick.seconds for tick in ticks([line])), seconds)
        if totals := _STALL_TOTAL.findall(line):
            slowed[seconds] = sum(float(total) for total, cause in totals if "slowdown" in cause)
            stopped[seconds] = sum(float(total) for total, cause in totals if "slowdown" not in cause)
    if len(slowed) < _FEWEST_TOTALS:
        return {}
    return {"stopped": tuple(sorted(stopped.items())), "slowed": tuple(sorted(slowed.items()))}
