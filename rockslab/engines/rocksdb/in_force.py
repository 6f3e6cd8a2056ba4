"""The options that a step really ran with, by the OPTIONS and LOG that RocksDB wrote, against those asked for."""

import re
from collections.abc import Collection
from functools import lru_cache
from itertools import islice
from math import isclose
from pathlib import Path

from rockslab.engines.raw import RawStep
from rockslab.engines.rocksdb.option_table import type_of
from rockslab.engines.rocksdb.option_values import CACHE, CACHE_CAPACITY, FILTER, NONE, Options, short_name
from rockslab.engines.rocksdb.options_file import DEFAULT_FAMILY, GIVEN_FILE, TABLE_FORMATS, parse
from rockslab.engines.rocksdb.user_options import PLUG_INS
from rockslab.findings import Finding
from rockslab.findings.problems import Problem
from rockslab.findings.warnings import Warn

_MOST_OPTIONS = 2000
_MOST_CHARACTERS = 100_000
"""Ten times what the database and its default family take. Other families come after them."""
_CACHE_IN_LOG = re.compile(r"block_cache_name: (\w+)\s+block_cache_options:\s+capacity : (\d+)")
_SMALLEST_WRITE_BUFFER_BYTES = 64 << 10
# RocksDB corrects these when they do not fit the other options, the process's limits or the kind of database.
_ADJUSTED = (
    *("max_write_buffer_number", "min_write_buffer_number_to_merge", "arena_block_size", "num_levels", "ttl"),
    *("max_write_buffer_size_to_maintain", "max_write_buffer_number_to_maintain", "max_compaction_bytes"),
    *("level0_file_num_compaction_trigger", "level0_slowdown_writes_trigger", "level0_stop_writes_trigger"),
    *("soft_pending_compaction_bytes_limit", "hard_pending_compaction_bytes_limit", "periodic_compaction_seconds"),
    *("level_compaction_dynamic_level_bytes", "max_bytes_for_level_multiplier_additional", "delayed_write_rate"),
    *("memtable_prefix_bloom_size_ratio", "max_open_files", "bytes_per_sync", "compaction_readahead_size"),
    *("recycle_log_file_num", "wal_recovery_mode", "wal_compression", "allow_2pc", "two_write_queues"),
    *("max_background_compactions", "max_background_flushes", "base_background_compactions"),
    *("new_table_reader_for_compaction_inputs", "skip_checking_sst_file_sizes_on_db_open", "partition_filters"),
    *("block_restart_interval", "index_block_restart_interval", "block_size_deviation", "read_amp_bytes_per_bit"),
    *("block_cache.capacity", "no_block_cache", "cache_index_and_filter_blocks", "format_version"),
    "write_dbid_to_manifest",  # Older releases lose it when they read options.
)
# With these values, an option is off or is left to RocksDB.
_UNSET = re.compile(r"|false|nullptr|-1|0|0\.0*|1844674407370955161[45]|1(:1)+")
_NEVER_RECORDED = (CACHE, "blob_cache", "rate_limiter", "statistics", "env", "listeners", "memtable")


def recorded(folder: Path) -> Options:
    """Those of the database and its default column family. Empty if the step left no OPTIONS file."""
    options = dict(_of_text(_head(folder / "OPTIONS")))
    if options and (cache := _CACHE_IN_LOG.search(_head(folder / "LOG"))):
        options |= {f"{CACHE}.id": cache[1], CACHE_CAPACITY: cache[2]}
    return options


def release_recorded(folder: Path) -> str:
    """The release that wrote the step's OPTIONS file."""
    return parse(_head(folder / "OPTIONS").splitlines()).version


def handed_over(raw: RawStep) -> Options:
    """Those of the file that the lab gave the step."""
    return dict(_of_text(raw.command.files.get(GIVEN_FILE, "")))


def _head(path: Path) -> str:
    if not path.is_file():
        return ""
    with path.open(encoding="utf-8", errors="replace") as file:
        return file.read(_MOST_CHARACTERS)


@lru_cache(maxsize=64)
def _of_text(text: str) -> Options:
    """Most steps of a run have the same file."""
    options = parse(text.splitlines()).options_of(DEFAULT_FAMILY)
    options.pop("db_host_id", None)
    return dict(islice(options.items(), _MOST_OPTIONS))


def for_comparison(options: Options) -> Options:
    """The options of a table format have that format's name in front, as in the headings of an OPTIONS file."""
    formats = {group: table_format for table_format, group in TABLE_FORMATS.items()}
    renamed = {}
    for name, value in options.items():
        group, dot, member = name.partition(".")
        renamed[formats.get(group, group) + dot + member] = value
    return renamed


def differences(raw: RawStep, asked: Options, chosen: Collection[str]) -> list[Finding]:
    """`chosen` names the options that the lab was to put in force itself. Any other was left to the program."""
    in_force = recorded(raw.folder)
    wrong: list[str] = []
    adjusted: list[str] = []
    ignored = []
    for name, value in asked.items() if in_force else ():
        if name == "max_open_files" and name not in chosen:
            continue  # RocksDB cuts it to the process's limit. A check of its own says if that is too few.
        held = in_force.get(name, in_force.get(f"{name}.id"))
        may_differ = _may_differ(name, value)
        if held is None:
            if name in chosen and _is_dropped(name, value, in_force):
                ignored.append(short_name(name))
        elif not _agree(name, value, held) and not (may_differ and _is_left_to_rocksdb(name, value)):
            difference = f"{short_name(name)}={held or 'unset'} for {value}"
            (wrong if name in chosen and not may_differ else adjusted).append(difference)
    findings = [Problem.OPTIONS_NOT_IN_FORCE(differences=wrong)] if wrong else []
    if adjusted:
        findings.append(Warn.OPTIONS_ADJUSTED(differences=adjusted))
    if ignored:
        findings.append(Warn.OPTIONS_IGNORED(options=ignored))
    return findings


def _may_differ(name: str, value: str) -> bool:
    """Older releases cannot make a class from its name. The lab has another way only for a filter."""
    if name == "write_buffer_size":
        return value.isdigit() and int(value) < _SMALLEST_WRITE_BUFFER_BYTES
    return short_name(name) in _ADJUSTED or (name.removesuffix(".id") in PLUG_INS and name != FILTER)


def _is_left_to_rocksdb(name: str, value: str) -> bool:
    """Format 0 is a format like any other."""
    return bool(_UNSET.fullmatch(value)) and short_name(name) != "format_version"


def _is_dropped(name: str, value: str, in_force: Options) -> bool:
    """A release goes on accepting an option that it has stopped using, and no longer writes it down."""
    if _UNSET.fullmatch(value) or name.startswith(_NEVER_RECORDED) or name.partition(".")[0] in PLUG_INS:
        return False
    return not any(other.startswith(f"{name}.") for other in in_force)


def _agree(name: str, asked: str, held: str) -> bool:
    if name == FILTER:
        return _filters_agree(asked, held)
    if name in PLUG_INS:  # A class has several names, and RocksDB writes only one of them.
        is_usual = re.compile(f"{NONE}|skip_?list", re.IGNORECASE).match
        return bool(is_usual(asked)) == bool(is_usual(held))
    if type_of(name) == "bool":
        return (asked in ("true", "1")) == (held == "true")
    try:
        return isclose(float(asked), float(held), rel_tol=1e-9, abs_tol=1e-6)
    except ValueError:
        return asked == held


def _filters_agree(asked: str, held: str) -> bool:
    """Many releases leave the bits for each key out of the filter's name."""
    if NONE in (asked, held):
        return asked == held
    bits = [float(match[1]) for name in (asked, held) if (match := re.search(r":(\d+(\.\d+)?)", name))]
    return len(bits) < 2 or isclose(*bits, abs_tol=0.01)
