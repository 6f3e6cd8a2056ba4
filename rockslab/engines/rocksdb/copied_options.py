"""The options that a copy of a column family takes from the original."""

from rockslab.build.releases import Version
from rockslab.engines.rocksdb import option_table
from rockslab.engines.rocksdb.log_summary.header import RATE_LIMITER
from rockslab.engines.rocksdb.log_summary.model import ColumnFamily, LogSummary
from rockslab.engines.rocksdb.option_values import CACHE_CAPACITY, FILTER, NONE, TABLE, Options, number
from rockslab.engines.rocksdb.user_options import USUAL_FILTER

_VARIES = ""
_UNIVERSAL, _FIFO = "compaction_options_universal", "compaction_options_fifo"
# Those that decide the speed, with the default that is left out. A default that differs between releases is written.
_COPIED = {
    **dict.fromkeys(("write_buffer_size", "max_write_buffer_number", "target_file_size_base"), _VARIES),
    **dict.fromkeys(("max_bytes_for_level_base", "level_compaction_dynamic_level_bytes", "compaction_pri"), _VARIES),
    **dict.fromkeys(("compression", "compression_per_level", "max_background_jobs", CACHE_CAPACITY), _VARIES),
    **dict.fromkeys(("soft_pending_compaction_bytes_limit", "hard_pending_compaction_bytes_limit"), _VARIES),
    **dict.fromkeys(("compaction_readahead_size", "delayed_write_rate", f"{TABLE}.format_version"), _VARIES),
    "compaction_style": "kCompactionStyleLevel",
    "num_levels": "7",
    "min_write_buffer_number_to_merge": "1",
    "level0_file_num_compaction_trigger": "4",
    "level0_slowdown_writes_trigger": "20",
    "level0_stop_writes_trigger": "36",
    "max_bytes_for_level_multiplier": "10.000000",
    "target_file_size_multiplier": "1",
    "bottommost_compression": "kDisableCompressionOption",
    "compression_opts.level": "32767",
    "max_subcompactions": "1",
    **dict.fromkeys(("max_background_compactions", "max_background_flushes", "max_open_files"), "-1"),
    **dict.fromkeys(("bytes_per_sync", "wal_bytes_per_sync", "db_write_buffer_size", "max_total_wal_size"), "0"),
    **dict.fromkeys(("use_direct_reads", "use_direct_io_for_flush_and_compaction", "allow_mmap_reads"), "false"),
    **dict.fromkeys(("use_fsync", "enable_pipelined_write", "unordered_write", "manual_wal_flush"), "false"),
    **dict.fromkeys(("disable_auto_compactions", "optimize_filters_for_hits"), "false"),
    "allow_concurrent_memtable_write": "true",
    **dict.fromkeys(("enable_blob_files", "enable_blob_garbage_collection"), "false"),
    "min_blob_size": "0",
    "blob_file_size": "268435456",
    "blob_compression_type": "kNoCompression",
    "blob_garbage_collection_age_cutoff": "0.250000",
    f"{_UNIVERSAL}.size_ratio": "1",
    f"{_UNIVERSAL}.min_merge_width": "2",
    f"{_UNIVERSAL}.max_merge_width": "4294967295",
    f"{_UNIVERSAL}.max_size_amplification_percent": "200",
    f"{_UNIVERSAL}.compression_size_percent": "-1",
    f"{_FIFO}.max_table_files_size": "1073741824",
    f"{_FIFO}.allow_compaction": "false",
    f"{TABLE}.block_size": "4096",
    f"{TABLE}.block_restart_interval": "16",
    f"{TABLE}.index_type": "kBinarySearch",
    **dict.fromkeys((f"{TABLE}.no_block_cache", f"{TABLE}.partition_filters"), "false"),
    f"{TABLE}.cache_index_and_filter_blocks": "false",
    f"{TABLE}.pin_l0_filter_and_index_blocks_in_cache": "false",
}
_NEEDING_A_PREFIX = ("kHashSearch",)
_USUAL_FILES_IN_A_COMPACTION = 25
_FEWEST_FILTER_BITS = 3
_MIB = 1 << 20


def copied_options(
    log: LogSummary, family: ColumnFamily, version: Version, was_held_up: bool
) -> tuple[Options, list[str]]:
    """With the names of those that are guesses. All are options of the release of this version."""
    known = {}
    for name, usual in _COPIED.items():
        if (value := family.options.get(name, usual)) not in (usual, "", *_NEEDING_A_PREFIX):
            known[name] = value
    for group, style in ((_UNIVERSAL, "kCompactionStyleUniversal"), (_FIFO, "kCompactionStyleFIFO")):
        if family.style != style:
            known = {name: value for name, value in known.items() if not name.startswith(group)}
    usual_compaction_bytes = _USUAL_FILES_IN_A_COMPACTION * number(known, "target_file_size_base")
    if family.options.get("max_compaction_bytes", "0") not in ("0", str(usual_compaction_bytes)):
        known["max_compaction_bytes"] = family.options["max_compaction_bytes"]
    if known.get(f"{TABLE}.no_block_cache") == "true":
        known.pop(CACHE_CAPACITY, None)
    guessed = {} if "write_buffer_size" in known else _from_the_events(family)
    if family.options.get(RATE_LIMITER) == "true" and was_held_up and log.busy_seconds:
        written_bytes = sum(
            each.flushes.written_bytes + each.compactions.written_bytes for each in log.families.values()
        )
        guessed["rate_limiter_bytes_per_sec"] = str(round(written_bytes / log.busy_seconds))
    options = {
        name: value
        for name, value in (guessed | known | _filter(family)).items()
        if name == "rate_limiter_bytes_per_sec" or option_table.is_in_release(name, value, version)
    }
    return options, [name for name in guessed if name in options and name not in known]


def _from_the_events(family: ColumnFamily) -> Options:
    """For a LOG that has lost its header."""
    options = {"write_buffer_size": str(max(1, round(family.memtables.largest_bytes / _MIB / 8)) * 8 * _MIB)}
    if compression := family.compressions.get(max(family.compressions, default=0)):
        options["compression"] = compression
    if family.style != _COPIED["compaction_style"]:
        options["compaction_style"] = family.style
    counts = family.tree.counts or []
    options["level_compaction_dynamic_level_bytes"] = str(not any(counts[1:2]) and any(counts[2:])).lower()
    return options


def _filter(family: ColumnFamily) -> Options:
    """The files tell its size, which the header does not."""
    named, flushed = family.options.get(FILTER, ""), family.flushed
    if ":" in named and named.lower().startswith(("bloomfilter", "ribbonfilter")):
        return {FILTER: named}
    if named == NONE or not flushed.filter_bytes:
        return {}
    bits = round(8 * flushed.filter_bytes / flushed.entries)
    return {FILTER: f"bloomfilter:{bits}:false" if _FEWEST_FILTER_BITS <= bits <= 32 else USUAL_FILTER}
