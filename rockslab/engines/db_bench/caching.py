"""Where a db_bench step caches its data: the memory that it takes, and how it reads."""

from collections.abc import Iterable

from rockslab.build.pin import Pin
from rockslab.build.recipe import Build
from rockslab.engines.abilities import Footprint
from rockslab.engines.db_bench.given_options import in_effect
from rockslab.engines.db_bench.option_flags import Flags, option_of
from rockslab.engines.db_bench.program import program_of
from rockslab.engines.db_bench.workload import Workload
from rockslab.engines.engine import Work
from rockslab.engines.rocksdb.user_options import user_options

_MIB = 1 << 20
_PROGRAM_BYTES = 48 * _MIB
_READER_BYTES = _MIB // 4
# A writer draws a megabyte of values before it starts.
_WRITER_BYTES = 3 * _MIB
_BACKGROUND_JOB_BYTES = 8 * _MIB
_MOST_BACKGROUND_JOBS = 16
_INDEX_ENTRY_BYTES = 24


def footprint(work: Work, step: str) -> Footprint:
    load = Workload(in_effect(work, work.steps[step].flags))
    every = [Workload(other.flags) for other in work.steps.values()]
    data_bytes = max(other.number("num") * other.databases * other.entry_bytes for other in every)
    read_share = load.number("num") / max(other.number("num") for other in every) if load.looks_up else 0
    is_compressed = load.flags.get("compression_type") != "none"
    stored_share = min(1.0, float(load.flags.get("compression_ratio", 0.5))) if is_compressed else 1
    cache_bytes = min(max(0, load.number("cache_size")), 2 * data_bytes) + load.number("row_cache_size")
    return Footprint(
        data_bytes=data_bytes,
        read_bytes=round(data_bytes * read_share * stored_share),
        process_bytes=_PROGRAM_BYTES + cache_bytes + _index_bytes(load, data_bytes) + _working_bytes(load),
        cache_bytes=cache_bytes,
        threads=load.number("threads"),
        is_direct=load.is_set("use_direct_reads"),
        is_skewed="mixgraph" in load.measured or load.is_set("read_random_exp_range"),
    )


def _index_bytes(load: Workload, data_bytes: int) -> int:
    """The indexes and filters of all files, with room for those that a compaction is making."""
    blocks = data_bytes // (load.number("block_size") or 4096)
    filters = data_bytes // load.entry_bytes * max(0, load.number("bloom_bits")) // 8
    return round(1.5 * (blocks * (load.number("key_size") + _INDEX_ENTRY_BYTES) + filters))


def _working_bytes(load: Workload) -> int:
    threads = load.number("threads")
    if not any(load.writes_of(turn.benchmark) != "-" for turn in load.turns):
        return threads * (_READER_BYTES + load.number("batch_size") * load.entry_bytes)
    buffers = max(2, load.number("max_write_buffer_number")) * load.column_families * load.databases
    writers = 1 if load.has_background_writer else threads
    jobs = max(2, load.number("max_background_jobs"), load.number("max_background_compactions"))
    shuffle = 8 * load.number("num") if "filluniquerandom" in load.benchmarks else 0
    of_threads = threads * _READER_BYTES + writers * (_WRITER_BYTES + 2 * load.entry_bytes)
    of_jobs = min(jobs, _MOST_BACKGROUND_JOBS) * _BACKGROUND_JOB_BYTES
    return round(1.5 * buffers * load.number("write_buffer_size")) + of_threads + of_jobs + shuffle


def _is_users_choice(work: Work, step: str, flag: str) -> bool:
    return flag in work.chosen_flags or option_of(flag) in user_options(work, work.steps[step].flags).names


def direct_reads(work: Work, step: str, cache_bytes: int, pins: Iterable[Pin]) -> Flags | None:
    load = Workload(in_effect(work, work.steps[step].flags))
    flags = {} if _is_users_choice(work, step, "cache_size") else {"cache_size": str(cache_bytes)}
    if load.is_set("use_direct_reads"):
        return flags
    if _is_users_choice(work, step, "use_direct_reads") or load.is_set("mmap_read") or load.is_set("use_plain_table"):
        return None
    if any("use_direct_reads" not in program_of(pin, Build(title="")).flags for pin in pins):
        return None
    return flags | {"use_direct_reads": "1"}


def buffered_reads(work: Work, step: str) -> Flags | None:
    """Direct writes would leave new files out of the page cache."""
    if _is_users_choice(work, step, "use_direct_reads"):
        return None
    direct = ("use_direct_reads", "use_direct_io_for_flush_and_compaction")
    return {flag: "0" for flag in direct if flag in work.steps[step].flags}
