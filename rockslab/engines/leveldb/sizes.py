"""How a LevelDB workload shrinks, and how much of a host it takes."""

from rockslab.engines.abilities import Footprint
from rockslab.engines.engine import Needs, Work
from rockslab.engines.leveldb.workload import READS, Workload
from rockslab.engines.rocksdb import scaling
from rockslab.request.model import ALL_IN_MEMORY

_MIB = 1 << 20
_ENTRY_OVERHEAD_BYTES = 20
_LEVEL0_STOP_FILES = 12
_GUESSED_OPS_PER_SEC = {"fillrandom": 15_000, "overwrite": 15_000}
_GUESSED_OPS_PER_SEC_IN_ORDER = 150_000


def rescale(steps: list[dict[str, str]], scale: float) -> list[dict[str, str]]:
    loads = [Workload(flags) for flags in steps]
    tree_factor = scaling.tree_factor_of(loads, scale)
    return [_rescaled(load, scale, tree_factor) for load in loads]


def _rescaled(load: Workload, scale: float, tree_factor: float) -> dict[str, str]:
    """LevelDB's levels have fixed sizes."""
    shrunk = scaling.shrunk_tree(load.number, tree_factor, ("write_buffer_size",))
    if scale < 1 and load.number("cache_size") > scaling.SMALLEST_CACHE_BYTES:
        shrunk["cache_size"] = scaling.shrunk_cache_bytes(load.number("cache_size"), scale)
    if load.number("reads"):
        shrunk["reads"] = max(1, round(load.number("reads") * scale))
    scaled = {name: str(size) for name, size in shrunk.items()}
    # At a ratio of 50, db_bench draws 50 MiB to keep 1 MiB of values, with its clock running. That slows a short run.
    if scale < 1 and float(load.flags.get("compression_ratio", 0)) > 1:
        scaled["compression_ratio"] = "1.0"
    return scaled


def needs(work: Work) -> Needs:
    memory = data = 0
    seconds = 0.0
    for step in work.steps.values():
        load = Workload(step.flags)
        buffer = load.number("write_buffer_size")
        stored = load.number("num") * (load.entry_bytes + _ENTRY_OVERHEAD_BYTES)
        # One thread compacts, and falls behind: by the end of an overwrite it may have dropped few old values.
        copies = 2.1 if load.benchmark in ("overwrite", "readwhilewriting") else 1.3
        data = max(data, round(stored * copies) + 2 * _LEVEL0_STOP_FILES * buffer + 64 * _MIB)
        cached = stored if work.memory_share == ALL_IN_MEMORY else 0
        memory = max(memory, 2 * buffer + load.number("cache_size") + cached + 128 * _MIB)
        guess = load.operations / _GUESSED_OPS_PER_SEC.get(load.benchmark, _GUESSED_OPS_PER_SEC_IN_ORDER)
        seconds += min(guess, step.time_limit or guess)
    return Needs(memory, {"data": data}, seconds)


def footprint(work: Work, step: str) -> Footprint:
    load = Workload(work.steps[step].flags)
    data_bytes = max(Workload(other.flags).number("num") for other in work.steps.values()) * load.entry_bytes
    stored_share = min(1.0, float(load.flags.get("compression_ratio", 0.5)))
    # Its indexes and filters take under 2% of the data. A writer draws its values before it starts.
    process_bytes = 48 * _MIB + load.number("cache_size") + data_bytes // 50 + load.number("threads") * _MIB // 4
    if load.benchmark != "readrandom":
        process_bytes += 3 * load.number("write_buffer_size") + 64 * _MIB
    return Footprint(
        data_bytes=data_bytes,
        read_bytes=round(load.number("num") * load.entry_bytes * stored_share) if load.benchmark in READS else 0,
        process_bytes=process_bytes,
        cache_bytes=load.number("cache_size"),
        threads=load.number("threads"),
    )
