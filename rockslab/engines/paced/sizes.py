"""How much of a host a paced workload takes."""

from math import ceil

from rockslab.engines.abilities import Footprint
from rockslab.engines.engine import Needs, Work
from rockslab.engines.paced.flags import Flags
from rockslab.engines.paced.shares import OPERATIONS, Numbers
from rockslab.engines.paced.step import PacedStep, paced_steps
from rockslab.engines.rocksdb.option_values import CACHE_CAPACITY, COMPRESSIONS, number
from rockslab.request.model import ALL_IN_MEMORY, fraction

_MIB = 1 << 20
_BULK_LOAD_MEMTABLES = 6
_INDEX_BYTES_PER_KEY = 24

# Guesses, for the time and space that a run will take. The first is twenty times the published rate of writing.
_MOST_WRITTEN_BYTES_PER_SEC = 200e6
_LOADED_BYTES_PER_SEC = 100e6
_TRIALS_IN_A_SEARCH = 10
_TRIALS_WITH_A_LIMIT = 14
_MEAN_LOAD_OF_A_SEARCH = 0.55
# A search among writes goes by flushes. It writes its database three times over, and a modest drive sustains 30 MB/s.
_SEARCHED_BYTES_PER_SEC = 30e6 / 3


def process_bytes(step: PacedStep) -> int:
    """The most that the driver holds apart from the page cache."""
    options, flags = step.options, step.flags
    buffers = max(number(options, "max_write_buffer_number"), _BULK_LOAD_MEMTABLES)
    rows = Numbers.read(flags.scan_length).largest if "scan" in flags.shares else 0
    # A scan's buffer doubles as it grows.
    rows += flags.batch_size - 1 + (flags.multiget_keys if "multiget" in flags.shares else 0)
    threads = flags.threads * round(_MIB / 2 + 3 * flags.value_bytes.largest + 2 * rows * flags.entry_bytes)
    tree = buffers * number(options, "write_buffer_size") + flags.keys * _INDEX_BYTES_PER_KEY
    return tree + number(options, CACHE_CAPACITY) + threads + 64 * _MIB


def footprint(step: PacedStep) -> Footprint:
    flags, options = step.flags, step.options
    is_compressed = options.get("compression") != COMPRESSIONS["none"]
    data_bytes = round(flags.keys * flags.entry_bytes * (flags.compression_ratio if is_compressed else 1))
    looks_up = any(share and OPERATIONS[name].reads for name, share in flags.shares.items())
    return Footprint(
        data_bytes=data_bytes,
        read_bytes=data_bytes if looks_up else 0,
        process_bytes=process_bytes(step),
        cache_bytes=number(options, CACHE_CAPACITY),
        threads=flags.threads,
        is_direct=options.get("use_direct_reads") == "true",
        is_skewed=flags.distribution != "uniform",
    )


def direct_reads(work: Work, step: PacedStep, cache_bytes: int) -> dict[str, str] | None:
    """The lab turns off a scenario's mapped reads, and never the user's."""
    chosen = step.user.of_file | step.user.typed | (step.scaled if "options" in work.chosen_flags else {})
    if chosen.get("use_direct_reads") == "false" or chosen.get("allow_mmap_reads") == "true":
        return None
    return {"direct_reads_cache": chosen.get(CACHE_CAPACITY, str(cache_bytes))}


def _written_bytes(flags: Flags, share: float) -> float:
    """If each request writes `share` keys on average."""
    asked = flags.target_ops_per_sec * share * flags.entry_bytes
    # No single rate bounds a search, so a million operations a second stand in for what the host can do.
    swept = 1e6 * share * flags.entry_bytes
    written = min(asked or swept, _MOST_WRITTEN_BYTES_PER_SEC)
    written += min(swept, _MOST_WRITTEN_BYTES_PER_SEC) * (_durations(flags) - 1) * _MEAN_LOAD_OF_A_SEARCH
    if flags.requests and not flags.searches:
        return min(written * flags.duration, flags.requests * share * flags.entry_bytes)
    return written * flags.duration if flags.workload else 0


def _durations(flags: Flags) -> int:
    """The usual length of a step, as a multiple of its `duration`."""
    if not flags.workload:
        return 0
    if not flags.searches:
        return 1
    return _TRIALS_WITH_A_LIMIT if flags.p99_limit else _TRIALS_IN_A_SEARCH


def clock_seconds(flags: Flags) -> int:
    if flags.requests and flags.workload and flags.target_ops_per_sec and not flags.searches:
        return min(flags.duration, ceil(flags.requests / flags.target_ops_per_sec))
    return flags.duration * _durations(flags)


def needs(work: Work) -> Needs:
    steps, source = list(paced_steps(work).values()), work.scenario.source
    first = steps[0].flags
    loaded = first.keys * first.entry_bytes
    inserted = sum(_written_bytes(step.flags, step.flags.inserted_keys) for step in steps)
    replaced = sum(_written_bytes(step.flags, step.flags.written_keys - step.flags.inserted_keys) for step in steps)
    # Compaction drops the values that were replaced, so they cannot pile up for ever.
    grown = loaded + inserted + min(replaced, loaded)
    memory = max(map(process_bytes, steps))
    if work.memory_share == ALL_IN_MEMORY:
        memory += round(grown)
    elif source and source.machine.memory:
        # A host with just the published memory must pass, though its kernel takes some of that.
        memory = max(memory, round(0.9 * fraction(work.memory_share) * loaded))
    # The compaction after the load writes all data again before it deletes any.
    space = max(2.1 * loaded, 1.3 * grown) + 2 * max(map(process_bytes, steps))
    seconds: float = sum(clock_seconds(step.flags) for step in steps)
    for step in steps:
        if step.flags.searches:
            by_flushes = step.flags.written_share * loaded / _SEARCHED_BYTES_PER_SEC
            seconds += max(0, by_flushes - clock_seconds(step.flags))
    return Needs(memory, {"data": round(space)}, seconds + loaded / _LOADED_BYTES_PER_SEC)
