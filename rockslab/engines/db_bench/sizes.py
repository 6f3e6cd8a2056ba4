"""How a db_bench workload shrinks, and how much of a host it takes."""

from rockslab.engines.db_bench import replay, trace
from rockslab.engines.db_bench.benchmark import Benchmark
from rockslab.engines.db_bench.given_options import in_effect
from rockslab.engines.db_bench.workload import Workload
from rockslab.engines.engine import Needs, Work
from rockslab.engines.rocksdb import scaling
from rockslab.request.model import ALL_IN_MEMORY

_MIB = 1 << 20
_ENTRY_OVERHEAD_BYTES = 20  # The in-memory report stored 139 bytes for each entry of 120.
_GUESSED_OPS_PER_SEC = 100_000
_LEVEL0_CYCLES = 3
_SMALLEST_PACED_BUFFER_BYTES = 256 << 10


def _paced_buffer_bytes(load: Workload, scale: float) -> int:
    """The largest write buffer with which a rate-limited writer fills level 0 several times during the step.

    Each file in level 0 slows reads, until a compaction takes them all. A step that is shorter than that cycle
    times only a part of it, and its rate falls from start to end.
    """
    written = load.number("write_buffer_size")
    if not (load.writes_asked_per_sec and load.number("duration")):
        return written
    step_bytes = load.writes_asked_per_sec * load.number("duration") * (load.entry_bytes + _ENTRY_OVERHEAD_BYTES)
    files = _LEVEL0_CYCLES * max(1, load.number("level0_file_num_compaction_trigger"))
    return round(max(step_bytes / files, written * scale, _SMALLEST_PACED_BUFFER_BYTES) / 4096) * 4096


def rescale(steps: list[dict[str, str]], scale: float) -> list[dict[str, str]]:
    loads = [Workload(flags) for flags in steps]
    tree_factor = scaling.tree_factor_of(loads, scale)
    return [_rescaled(load, scale, tree_factor) for load in loads]


def _rescaled(load: Workload, scale: float, tree_factor: float) -> dict[str, str]:
    scaled = {
        name: max(1, round(load.number(name) * scale))
        for name in ("reads", "writes", "deletes")
        if load.number(name) > 0
    }
    if scale < 1:
        scaled |= scaling.shrunk_tree(load.number, tree_factor)
        written = load.number("write_buffer_size")
        if (paced := _paced_buffer_bytes(load, scale)) < scaled.get("write_buffer_size", written):
            scaled["write_buffer_size"] = paced
        factor = scaled.get("write_buffer_size", written) / max(1, written)
        if load.flags.get("memtablerep") in ("prefix_hash", "hash_linkedlist") and factor < 1:
            scaled["hash_bucket_count"] = max(1, round(load.number("hash_bucket_count") * factor))
        if load.number("cache_size") > 32 * _MIB and not load.number("use_plain_table"):
            scaled["cache_size"] = scaling.shrunk_cache_bytes(load.number("cache_size"), scale)
        if load.number("stats_interval"):
            scaled["stats_interval"] = min(load.number("stats_interval"), max(1000, load.number("num") // 40))
    return {name: str(value) for name, value in scaled.items()}


def _stored_bytes(load: Workload) -> int:
    """Of one database, after the step's writes and the compactions that they cause."""
    keys, entry = load.number("num"), load.entry_bytes + _ENTRY_OVERHEAD_BYTES
    # These keep every write, because each adds to a value or to the files.
    added = sum(
        turn.runs * load.threads_of(turn.benchmark) * _guessed_operations(load, turn.benchmark)
        for turn in load.turns
        if turn.benchmark.benchmark in ("appendrandom", "timeseries")
    )
    if "ingestexternalfile" in load.measured:
        added += keys * load.number("ingest_external_file_batch_size") * load.number("ingest_external_file_num_batches")
    if load.measured == ["fill100K"]:
        keys = load.operations_per_thread
    return (keys + added) * entry


def _guessed_operations(load: Workload, benchmark: Benchmark) -> int:
    return load.seconds_of(benchmark) * _GUESSED_OPS_PER_SEC or load.operations_of(benchmark)


def needs(work: Work) -> Needs:
    """Each database has its own memtables, WAL and files, and each column family its own memtables."""
    memory = data = wal = 0
    seconds = 0.0
    for step in replay.steps_to_run(work).values():
        load = Workload(in_effect(work, step.flags))
        keys, stored = load.number("num") * load.databases, _stored_bytes(load) * load.databases
        buffers = load.number("write_buffer_size") * load.column_families * load.databases
        memtables = buffers * max(2, load.number("max_write_buffer_number"))
        wal = max(wal, 0 if load.number("disable_wal") else 2 * memtables + 16 * _MIB)
        rewrites_all = load.number("compaction_style") == 1 or any(
            name.startswith("compact") for name in load.benchmarks
        )
        # Some releases keep a load's WAL with the data, so there is room for that beside the files in level 0.
        backlog = 2 * buffers * min(load.number("level0_stop_writes_trigger"), 64)
        data = max(data, round(stored * (2.1 if rewrites_all else 1.3)) + max(backlog, backlog // 2 + wal) + 64 * _MIB)
        # PlainTable has its own index and filter, and never uses the block cache.
        cache = 8 * keys if load.number("use_plain_table") else min(max(0, load.number("cache_size")), stored)
        shuffle = 8 * keys if "filluniquerandom" in load.benchmarks else 0
        cached = stored if work.memory_share == ALL_IN_MEMORY else 0
        memory = max(memory, memtables + cache + cached + shuffle + 128 * _MIB)
        operations = sum(turn.runs * _guessed_operations(load, turn.benchmark) for turn in load.timed_turns)
        guess = operations / _GUESSED_OPS_PER_SEC
        seconds += min(guess, step.time_limit or guess)
    if replay.database_in(work.settings) and (path := trace.path_in(work.settings)):
        # A replay writes no more than its trace holds.
        written = path.stat().st_size if path.exists() else 0
        data, wal = round(1.3 * work.own_database.size_bytes) + 2 * written + 64 * _MIB, min(wal, written + 16 * _MIB)
    space = {"data": data, "wal": wal} if "wal" in work.scenario.storage else {"data": data + wal}
    return Needs(memory, space, seconds)
