"""Which of RocksDB's options each flag of db_bench sets. With an OPTIONS file, db_bench ignores these flags."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cache

from rockslab.engines.db_bench.program import flag_types, normalise
from rockslab.engines.rocksdb.option_table import is_known, type_of
from rockslab.engines.rocksdb.option_values import (
    CACHE,
    CACHE_CAPACITY,
    COMPACTION_STYLES,
    COMPRESSIONS,
    FILTER,
    NONE,
    TABLE,
    Options,
)
from rockslab.errors import LabError

Flags = dict[str, str]

# Most flags have the name of their option. These do not.
_RENAMED = {
    "cache_size": CACHE_CAPACITY,
    "cache_numshardbits": f"{CACHE}.num_shard_bits",
    "open_files": "max_open_files",
    "subcompactions": "max_subcompactions",
    "mmap_read": "allow_mmap_reads",
    "mmap_write": "allow_mmap_writes",
    "file_opening_threads": "max_file_opening_threads",
    "memtable_bloom_size_ratio": "memtable_prefix_bloom_size_ratio",
    "ttl_seconds": "ttl",
    "wal_ttl_seconds": "WAL_ttl_seconds",
    "wal_size_limit_MB": "WAL_size_limit_MB",
    "compression_type": "compression",
    "checksum_type": f"{TABLE}.checksum",
    "index_shortening_mode": f"{TABLE}.index_shortening",
    "use_data_block_hash_index": f"{TABLE}.data_block_index_type",
    "fifo_compaction_allow_compaction": "compaction_options_fifo.allow_compaction",
    "fifo_age_for_warm": "compaction_options_fifo.age_for_warm",
}
_GROUPS = {"compression_": "compression_opts.", "universal_": "compaction_options_universal.", "": f"{TABLE}."}
"""A flag with one of these prefixes may be a member of that group."""
# These have an option's name, and db_bench ignores them or means something else by them.
_NAMESAKES = (
    *("delete_obsolete_files_period_micros", "disable_data_sync", "hard_rate_limit", "soft_rate_limit"),
    *("rate_limit_delay_max_milliseconds", "base_background_compactions", "new_table_reader_for_compaction_inputs"),
    *("statistics", "wal_dir", "compression_manager", "index_block_search_type", "max_manifest_file_size"),
)
BESIDE_A_FILE = ("cache_size", "cache_numshardbits", "rate_limiter_bytes_per_sec")
"""db_bench applies these with an OPTIONS file too, and no such file holds their options."""
UNRECORDED = ("cache_numshardbits", "rate_limiter_bytes_per_sec", "db_write_buffer_size")
"""db_bench gives these to an object, such as a write buffer manager, that RocksDB's OPTIONS file leaves out."""
# db_bench applies these only beside another flag, in another way, or never. Their options need a file.
_INEXACT = (
    *("db_write_buffer_size", "metadata_block_size"),
    *("super_block_alignment_size", "super_block_alignment_space_overhead_ratio"),
)
WITHOUT_OPTION = (
    *("use_blob_cache", "use_shared_block_and_blob_cache", "blob_cache_size", "blob_cache_numshardbits"),
    *("charge_blob_cache", "charge_compression_dictionary_building_buffer", "charge_file_metadata"),
    *("charge_filter_construction", "charge_table_reader", "cost_write_buffer_to_cache", "compaction_fadvice"),
    *("use_cuckoo_table", "cuckoo_hash_ratio", "identity_as_first_hash", "fifo_compaction_ttl"),
    *("memtable_use_huge_page", "memtable_insert_with_hint_prefix_size", "use_uint64_comparator"),
    *("use_stderr_info_logger", "thread_status_per_interval"),
)
"""db_bench ignores these with an OPTIONS file, and the lab has no option for them."""


def _numbered(*names: str) -> dict[str, str]:
    return {str(number): name for number, name in enumerate(names)}


_VALUES = {
    **dict.fromkeys(("compression_type", "blob_compression_type", "wal_compression"), COMPRESSIONS),
    "compaction_style": _numbered(*COMPACTION_STYLES),
    "compaction_pri": _numbered(
        "kByCompensatedSize", "kOldestLargestSeqFirst", "kOldestSmallestSeqFirst", "kMinOverlappingRatio", "kRoundRobin"
    ),
    "checksum_type": _numbered("kNoChecksum", "kCRC32c", "kxxHash", "kxxHash64", "kXXH3"),
    "index_shortening_mode": _numbered("kNoShortening", "kShortenSeparators", "kShortenSeparatorsAndSuccessor"),
    "use_data_block_hash_index": _numbered("kDataBlockBinarySearch", "kDataBlockBinaryAndHash"),
    "prepopulate_block_cache": _numbered("kDisable", "kFlushOnly"),
    "prepopulate_blob_cache": _numbered("kDisable", "kFlushOnly"),
    "universal_stop_style": _numbered("kCompactionStopStyleSimilarSize", "kCompactionStopStyleTotalSize"),
    "merge_operator": {
        "put": "PutOperator",
        "uint64add": "UInt64AddOperator",
        "stringappend": "StringAppendOperator",
        "max": "MaxOperator",
        "bytesxor": "BytesXOR",
    },
}
_LEFT_TO_ROCKSDB_AT_0 = re.compile(r"universal_(size_ratio|m.._merge_width|max_size_amplification_percent)")


def _is_on(flags: Flags, flag: str) -> bool:
    return flags.get(flag, "0") != "0"


def _filter(flags: Flags, options: Options) -> Options:
    wants_filter = _is_on(flags, "use_ribbon_filter") or options.get(FILTER, NONE) != NONE
    bits = int(flags.get("bloom_bits", "10" if wants_filter else "-1"))
    if _is_on(flags, "use_plain_table"):
        return {"plain_table_factory.bloom_bits_per_key": str(bits if bits >= 0 else 10)}
    if bits <= 0:
        return {FILTER: NONE}
    return {FILTER: f"ribbonfilter:{bits}:0" if _is_on(flags, "use_ribbon_filter") else f"bloomfilter:{bits}:false"}


def _compression_by_level(flags: Flags, options: Options) -> Options:
    first, levels = int(flags["min_level_to_compress"]), int(options.get("num_levels", "7"))
    if first <= 0 or "compression" not in options:
        return {}
    by_level = [options["compression"] if level >= first else COMPRESSIONS["none"] for level in range(levels)]
    return {"compression_per_level": ":".join(by_level)}


def _memtable(flags: Flags, _: Options) -> Options:
    kind = flags["memtablerep"]
    has_buckets = kind in ("prefix_hash", "hash_linkedlist") and "hash_bucket_count" in flags
    return {"memtable_factory": f"{kind}:{flags['hash_bucket_count']}" if has_buckets else kind}


def _plain_table(flags: Flags, _: Options) -> Options:
    if not _is_on(flags, "use_plain_table"):
        return {"table_factory": "BlockBasedTable"}
    return {"table_factory": "PlainTable", "plain_table_factory.user_key_len": flags.get("key_size", "16")}


def _index(flags: Flags, _: Options) -> Options:
    partitions_filters = _is_on(flags, "partition_index_and_filters")
    if partitions_filters or _is_on(flags, "partition_index"):
        kind = "kTwoLevelIndexSearch"
    elif _is_on(flags, "index_with_first_key"):
        kind = "kBinarySearchWithFirstKey"
    else:
        kind = "kHashSearch" if _is_on(flags, "use_hash_search") else "kBinarySearch"
    return {f"{TABLE}.index_type": kind, f"{TABLE}.partition_filters": str(partitions_filters).lower()}


def _prefix(flags: Flags, _: Options) -> Options:
    return {"prefix_extractor": f"rocksdb.FixedPrefix.{flags['prefix_size']}" if _is_on(flags, "prefix_size") else NONE}


def _fifo_size(flags: Flags, _: Options) -> Options:
    size_bytes = int(flags["fifo_compaction_max_table_files_size_mb"]) << 20
    return {"compaction_options_fifo.max_table_files_size": str(size_bytes)}


def _level_multipliers(flags: Flags, _: Options) -> Options:
    name = "max_bytes_for_level_multiplier_additional"
    return {name: flags[name].replace(",", ":")}


# Each of these gives its options from all flags, and from the options that are known by then.
_COMPUTED: dict[str, Callable[[Flags, Options], Options]] = {
    "bloom_bits": _filter,
    "use_ribbon_filter": _filter,
    "min_level_to_compress": _compression_by_level,
    "memtablerep": _memtable,
    "use_plain_table": _plain_table,
    "prefix_size": _prefix,
    "fifo_compaction_max_table_files_size_mb": _fifo_size,
    "max_bytes_for_level_multiplier_additional": _level_multipliers,
    **dict.fromkeys(
        ("partition_index_and_filters", "partition_index", "index_with_first_key", "use_hash_search"), _index
    ),
}


@cache
def option_of(flag: str) -> str:
    """The one option that a flag sets directly. Empty if it has none."""
    if flag in _NAMESAKES or flag in _COMPUTED or flag not in flag_types():
        return ""
    members = (group + flag.removeprefix(prefix) for prefix, group in _GROUPS.items() if flag.startswith(prefix))
    return _RENAMED.get(flag) or next(filter(is_known, (flag, *members)), "")


def sets_options(flag: str) -> bool:
    return bool(option_of(flag)) or flag in _COMPUTED


def options_of(flags: Flags, names: Collection[str], below: Options | None = None) -> Options:
    """The options that the flags of these names set. `below` are the options that they go over."""
    given = [flag for flag in flags if flag in names and flags[flag]]
    options = {}
    for flag in given:
        if (name := option_of(flag)) and not (flags[flag] == "0" and _LEFT_TO_ROCKSDB_AT_0.fullmatch(flag)):
            options[name] = _option_value(flag, flags[flag])
    for flag in given:
        if flag in _COMPUTED:
            options |= _COMPUTED[flag](flags, (below or {}) | options)
    return options


def _option_value(flag: str, value: str) -> str:
    if type_of(option_of(flag)) == "bool":
        return str(value != "0").lower()
    return _VALUES.get(flag, {}).get(value.lower(), value)


@cache
def _flags_by_option() -> dict[str, str]:
    exact = [flag for flag in flag_types() if option_of(flag) and flag not in _INEXACT]
    return {option_of(flag): flag for flag in exact} | {FILTER: "bloom_bits"}


def flags_of(options: Options) -> tuple[Flags, Options]:
    """The flags that set these options exactly, and the options that have no such flag."""
    flags: Flags = {}
    others = dict(options)
    for name, value in options.items():
        if flag := _flags_by_option().get(name):
            with suppress(LabError, ValueError):
                as_flag = normalise({flag: _flag_value(flag, value)})
                if options_of(as_flag, as_flag).get(name) in (value, f"{value}:false"):
                    flags |= as_flag
                    del others[name]
    return flags, others


def _flag_value(flag: str, value: str) -> str:
    if flag == "bloom_bits":
        return "-1" if value == NONE else value.removeprefix("bloomfilter:").removesuffix(":false")
    return next((of_flag for of_flag, of_option in _VALUES.get(flag, {}).items() if of_option == value), value)
