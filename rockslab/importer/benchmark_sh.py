"""A call of RocksDB's tools/benchmark.sh, as the standard suite's commands with the call's settings."""

import re
from collections.abc import Iterator, Mapping
from functools import cache

from rockslab.errors import LabError, unknown
from rockslab.importer.words import unknowns
from rockslab.request.catalog import select, shipped_names
from rockslab.request.model import Scenario

LOAD = "fillseq_disable_wal"
_SUITE = "standard-"
_RENAMED_JOBS = {"fillseq": LOAD, "fillseq_wal": "fillseq_enable_wal"}
_MIB, _GIB = 2**20, 2**30
# The script's setting: its flag, and the factor from the setting's unit to the flag's unit.
_SETTINGS: dict[str, tuple[str, int]] = {
    **{
        flag.upper(): (flag, 1)
        for flag in (
            *("duration", "writes", "key_size", "value_size", "block_size", "cache_size", "cache_numshardbits"),
            *("compression_type", "compression_max_dict_bytes", "min_level_to_compress", "max_background_jobs"),
            *("stats_interval_seconds", "report_interval_seconds", "subcompactions", "bytes_per_sync"),
            *("level0_file_num_compaction_trigger", "level0_slowdown_writes_trigger", "level0_stop_writes_trigger"),
            *("universal_min_merge_width", "universal_max_merge_width", "universal_size_ratio"),
            *("min_blob_size", "blob_file_size", "blob_compression_type", "blob_file_starting_level", "use_blob_cache"),
            *("use_shared_block_and_blob_cache", "blob_cache_size", "blob_cache_numshardbits"),
            "prepopulate_blob_cache",
        )
    },
    "NUM_KEYS": ("num", 1),
    "NUM_THREADS": ("threads", 1),
    "NUM_NEXTS_PER_SEEK": ("seek_nexts", 1),
    "PER_LEVEL_FANOUT": ("max_bytes_for_level_multiplier", 1),
    "COMPRESSION_SIZE_PERCENT": ("universal_compression_size_percent", 1),
    "UNIVERSAL_MAX_SIZE_AMP": ("universal_max_size_amplification_percent", 1),
    "BLOB_GC_AGE_CUTOFF": ("blob_garbage_collection_age_cutoff", 1),
    "BLOB_GC_FORCE_THRESHOLD": ("blob_garbage_collection_force_threshold", 1),
    "MB_WRITE_PER_SEC": ("benchmark_write_rate_limit", _MIB),
    "WRITE_BUFFER_SIZE_MB": ("write_buffer_size", _MIB),
    "TARGET_FILE_SIZE_BASE_MB": ("target_file_size_base", _MIB),
    "MAX_BYTES_FOR_LEVEL_BASE_MB": ("max_bytes_for_level_base", _MIB),
    "SOFT_PENDING_COMPACTION_BYTES_LIMIT_IN_GB": ("soft_pending_compaction_bytes_limit", _GIB),
    "HARD_PENDING_COMPACTION_BYTES_LIMIT_IN_GB": ("hard_pending_compaction_bytes_limit", _GIB),
    "DB_DIR": ("db", 1),
    "WAL_DIR": ("wal_dir", 1),
}
# Any value turns these on, even 0. Only CACHE_INDEX_AND_FILTER_BLOCKS is read as a number.
_SWITCHES = {
    "DB_BENCH_NO_SYNC": {"sync": "0"},
    "UNIVERSAL_ALLOW_TRIVIAL_MOVE": {"universal_allow_trivial_move": "1"},
    "CACHE_INDEX_AND_FILTER_BLOCKS": {
        "cache_index_and_filter_blocks": "1",
        "cache_high_pri_pool_ratio": "0.5",
        "cache_low_pri_pool_ratio": "0",
    },
}
_OFF_AT_ZERO = ("DURATION", "WRITES", "CACHE_INDEX_AND_FILTER_BLOCKS")
_WITHOUT_FLAG = ("COMPACTION_STYLE", "USE_O_DIRECT", "OUTPUT_DIR", "JOB_ID")
_OF_SOME_COMMANDS = re.compile("blob|^universal_|^(sync|seek_nexts|min_level_to_compress)$")
"""The script passes these flags only for some jobs or compaction styles."""


@cache
def _jobs() -> dict[str, str]:
    """Each job's scenario."""
    plain = {name.removeprefix(_SUITE).replace("-", "_"): name for name in shipped_names() if name.startswith(_SUITE)}
    return {_RENAMED_JOBS.get(job, job): name for job, name in plain.items()}


@cache
def _scenario(job: str) -> Scenario:
    if job not in _jobs():
        raise unknown("job of benchmark.sh", job, list(_jobs()))
    return select([_jobs()[job]])[0]


def has_job(jobs: str) -> bool:
    return not _jobs().keys().isdisjoint(jobs.split(","))


def unused_settings(environment: Mapping[str, str]) -> list[str]:
    return [name for name in environment if name not in (*_SETTINGS, *_SWITCHES, *_WITHOUT_FLAG)]


def commands(job: str, environment: Mapping[str, str], flags: dict[str, str]) -> Iterator[dict[str, str]]:
    """The flags of each db_bench command. A setting replaces the script's default, but never a job's own value."""
    given = {name: value for name, value in environment.items() if value and (name not in _OFF_AT_ZERO or value != "0")}
    settings = _flags_of(given)
    variants = {"compaction": given.get("COMPACTION_STYLE", "leveled")}
    variants["io"] = "direct" if "USE_O_DIRECT" in given else "buffered"
    if "USE_O_DIRECT" in given:
        settings.pop("bytes_per_sync", None)
    (defaults,) = _timed_steps("fwdrangewhilewriting", variants)
    for command in _timed_steps(job, variants):
        used = {
            name: value for name, value in settings.items() if name in command or not _OF_SOME_COMMANDS.search(name)
        }
        for name, value in (used | flags).items():
            if command.get(name) in (None, defaults.get(name)):
                command[name] = value
        yield command


def _flags_of(given: Mapping[str, str]) -> dict[str, str]:
    flags = {"blob_compression_type": given["COMPRESSION_TYPE"]} if "COMPRESSION_TYPE" in given else {}
    for name, value in given.items():
        flags |= _SWITCHES.get(name, {})
        flag, factor = _SETTINGS.get(name, ("", 1))
        if factor > 1 and not unknowns(value):
            if not re.fullmatch(r"\d{1,12}(\.\d+)?", value):
                raise LabError(f"{name} must be a number, and is {value!r}.")
            value = str(round(float(value) * factor))
        if flag:
            flags[flag] = value
    return flags


def _timed_steps(job: str, variants: dict[str, str]) -> Iterator[dict[str, str]]:
    """The suite gives the jobs an end, and the script has none unless DURATION or WRITES is set."""
    scenario = _scenario(job)
    for name, step in scenario.steps.items():
        flags = dict(scenario.flags)
        for axis, choices in scenario.variants.items():
            if variants[axis] not in choices:
                raise unknown("COMPACTION_STYLE", "".join(unknowns(variants[axis])) or variants[axis], list(choices))
            flags |= choices[variants[axis]].flags | choices[variants[axis]].steps.get(name, {})
        if step.timed:
            yield {flag: value for flag, value in (flags | step.flags).items() if flag not in ("duration", "writes")}
