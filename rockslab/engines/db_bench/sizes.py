"""How a db_bench workload shrinks, and how much of a host it takes."""

from rockslab.engines import scaling
from rockslab.engines.db_bench.workload import Workload
from rockslab.engines.engine import Needs, Work

_MIB = 1 << 20
_ENTRY_OVERHEAD_BYTES = 20  # The in-memory report stored 139 bytes for each entry of 120.
_GUESSED_OPS_PER_SEC = 100_000


def rescale(flags: dict[str, str], scale: float) -> dict[str, str]:
    load = Workload(flags)
    scaled = {name: max(1, round(load.number(name) * scale)) for name in ("reads", "writes") if load.number(name) > 0}
    if scale < 1:
        factor = scaling.tree_factor(load.number("write_buffer_size"), scale)
        scaled |= scaling.shrunk_tree(load.number, scale)
        if flags.get("memtablerep") in ("prefix_hash", "hash_linkedlist") and factor < 1:
            scaled["hash_bucket_count"] = max(1, round(load.number("hash_bucket_count") * factor))
        if load.number("cache_size") > 32 * _MIB and not load.number("use_plain_table"):
            scaled["cache_size"] = scaling.shrunk_cache_bytes(load.number("cache_size"), scale)
        if load.number("stats_interval"):
            scaled["stats_interval"] = min(load.number("stats_interval"), max(1000, load.number("num") // 40))
    return {name: str(value) for name, value in scaled.items()}


def needs(work: Work) -> Needs:
    memory = data = wal = 0
    seconds = 0.0
    for step in work.steps.values():
        load = Workload(step.flags)
        keys, buffer = load.number("num"), load.number("write_buffer_size")
        stored = keys * (load.entry_bytes + _ENTRY_OVERHEAD_BYTES)
        rewrites_all = load.number("compaction_style") == 1 or any(
            name.startswith("compact") for name in load.benchmarks
        )
        backlog = buffer * min(load.number("level0_stop_writes_trigger"), 64)
        data = max(data, round(stored * (2.1 if rewrites_all else 1.3)) + 2 * backlog + 64 * _MIB)
        memtables = buffer * max(2, load.number("max_write_buffer_number"))
        wal = max(wal, 0 if load.number("disable_wal") else 2 * memtables + 16 * _MIB)
        # PlainTable has its own index and filter, and never uses the block cache.
        cache = 8 * keys if load.number("use_plain_table") else min(max(0, load.number("cache_size")), stored)
        shuffle = 8 * keys if "filluniquerandom" in load.benchmarks else 0
        memory = max(memory, memtables + cache + shuffle + 128 * _MIB)
        guess = len(load.measured) * (load.number("duration") or load.operations_per_thread / _GUESSED_OPS_PER_SEC)
        seconds += min(guess, step.time_limit or guess)
    space = {"data": data, "wal": wal} if "wal" in work.scenario.storage else {"data": data + wal}
    return Needs(memory, space, seconds)
