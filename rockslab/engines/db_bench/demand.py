"""What a db_bench step asks of its host."""

from rockslab.engines.db_bench.workload import Workload
from rockslab.engines.demand import Demand

_REMEDIES = {
    "sync": {"sync": "0"},
    "device-write": {"disable_wal": "1", "sync": "0"},
    "write-stall": {"level0_slowdown_writes_trigger": "1000", "level0_stop_writes_trigger": "1000"},
    "write-stall: immutable memtables": {"max_write_buffer_number": "16", "max_background_flushes": "4"},
    "write-stall: pending compaction bytes": {
        "soft_pending_compaction_bytes_limit": "0",
        "hard_pending_compaction_bytes_limit": "0",
    },
}


def of_flags(flags: dict[str, str], name: str) -> Demand | None:
    """The sampler follows as many threads as the last benchmark has, so a benchmark with another number has none."""
    load = Workload(flags)
    rated = {turn.benchmark.benchmark: turn.benchmark for turn in load.timed_turns if turn.benchmark.result == "rate"}
    last = next(reversed(rated.values()), None)
    benchmark = rated.get(name) if name else last
    if not (benchmark and last) or load.threads_of(benchmark) != load.threads_of(last):
        return None
    writes = load.changes_keys(benchmark) and not benchmark.has_background_thread
    limits = ["benchmark_read_rate_limit"] if benchmark.needs == "data" and not benchmark.puts_each_operation else []
    limits += ["benchmark_write_rate_limit", "sine_write_rate"] if writes else []
    limits += ["sine_mix_rate"] if benchmark.benchmark == "mixgraph" else []
    limit = next(filter(load.is_set, limits), "")
    asked = None
    if limit == "benchmark_write_rate_limit" and benchmark.puts_each_operation:
        asked = load.number(limit) / load.entry_bytes
    elif limit == "benchmark_read_rate_limit" and not writes:
        asked = load.number(limit)
    changes = _REMEDIES | ({"rate-limit": {limit: "0"}} if limit else {})
    if benchmark.benchmark == "fillsync":
        changes["sync"] = {"benchmarks": "fillrandom"}
    return Demand(
        threads=max(1, load.threads_of(benchmark)),
        writes=writes,
        has_background_work=load.writes or benchmark.has_background_thread,
        syncs=writes and (load.is_set("sync") or benchmark.benchmark == "fillsync"),
        rate_limit=limit and f"{limit}={flags[limit]}",
        asked_ops_per_sec=asked,
        remedies={limiter: {"flags": changed} for limiter, changed in changes.items()},
    )
