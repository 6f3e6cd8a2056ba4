"""How a LevelDB workload shrinks, and how much of a host it takes."""

from rockslab.engines import scaling
from rockslab.engines.engine import Needs, Work
from rockslab.engines.leveldb.workload import Workload

_MIB = 1 << 20
_ENTRY_OVERHEAD_BYTES = 20
_LEVEL0_STOP_FILES = 12
_GUESSED_OPS_PER_SEC = {"fillrandom": 15_000, "overwrite": 15_000}
_GUESSED_OPS_PER_SEC_IN_ORDER = 150_000


def rescale(flags: dict[str, str], scale: float) -> dict[str, str]:
    """LevelDB's levels have fixed sizes."""
    load = Workload(flags)
    shrunk = scaling.shrunk_tree(load.number, scaling.tree_scale(load, scale), ("write_buffer_size",))
    if scale < 1 and load.number("cache_size") > scaling.SMALLEST_CACHE_BYTES:
        shrunk["cache_size"] = scaling.shrunk_cache_bytes(load.number("cache_size"), scale)
    scaled = {name: str(size) for name, size in shrunk.items()}
    # At a ratio of 50, db_bench draws 50 MiB to keep 1 MiB of values, with its clock running. That slows a short run.
    if scale < 1 and float(flags.get("compression_ratio", 0)) > 1:
        scaled["compression_ratio"] = "1.0"
    return scaled


def needs(work: Work) -> Needs:
    memory = data = 0
    seconds = 0.0
    for step in work.steps.values():
        load = Workload(step.flags)
        buffer, stored = (
            load.number("write_buffer_size"),
            load.number("num") * (load.entry_bytes + _ENTRY_OVERHEAD_BYTES),
        )
        # One thread compacts, and falls behind: by the end of an overwrite it may have dropped few old values.
        copies = 2.1 if load.benchmark in ("overwrite", "readwhilewriting") else 1.3
        data = max(data, round(stored * copies) + 2 * _LEVEL0_STOP_FILES * buffer + 64 * _MIB)
        memory = max(memory, 2 * buffer + load.number("cache_size") + 128 * _MIB)
        guess = load.operations / _GUESSED_OPS_PER_SEC.get(load.benchmark, _GUESSED_OPS_PER_SEC_IN_ORDER)
        seconds += min(guess, step.time_limit or guess)
    return Needs(memory, {"data": data}, seconds)
