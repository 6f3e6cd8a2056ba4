"""The changes that cure a fault of a database, each with what it costs."""

from enum import Enum

from rockslab.engines.rocksdb.option_values import CACHE_CAPACITY, FILTER, TABLE


class Remedy(Enum):
    """Each has its option, which is empty if the cure lies outside RocksDB, the change, and the cost."""

    FIX_THE_HOST = (
        "",
        "Remove the cause on the host, and open the database again. No option helps.",
        "After such an error, RocksDB may refuse every write.",
    )
    FASTER_DRIVE = (
        "",
        "The background threads spent most of their time waiting. If no other program kept the CPUs busy, move the "
        "data to a faster drive.",
        "No option makes up for a drive or a CPU that is saturated.",
    )
    HIGHER_RATE_LIMIT = (
        "rate_limiter",
        "Raise the rate of the rate limiter, which holds flushes and compactions back.",
        "Bursts of background writes may then slow the reads.",
    )
    FASTER_COMPRESSION = (
        "compression",
        "Use kLZ4Compression. The stronger kind can stay as bottommost_compression.",
        "The upper levels then take more space.",
    )
    MORE_MEMTABLES = (
        "max_write_buffer_number",
        "Allow more memtables, such as 4 or 6, to absorb bursts of writes.",
        "Each takes write_buffer_size of memory, in each column family.",
    )
    LARGER_MEMTABLES = (
        "write_buffer_size",
        "Use larger memtables, for fewer and larger files in level 0.",
        "That takes more memory, and a longer recovery after a crash.",
    )
    MORE_THREADS = (
        "max_background_jobs",
        "Give flushes and compactions more threads, up to one for each core.",
        "They take more CPU, and do not help on a saturated drive.",
    )
    MORE_COMPACTION_THREADS = (
        "max_background_compactions",
        "Give compactions more threads. While this option is set, RocksDB ignores max_background_jobs.",
        "They take more CPU, and do not help on a saturated drive.",
    )
    MORE_FLUSH_THREADS = (
        "max_background_flushes",
        "Give flushes more threads. While this option is set, RocksDB ignores max_background_jobs.",
        "They take more CPU, and do not help on a saturated drive.",
    )
    SUBCOMPACTIONS = (
        "max_subcompactions",
        "Split each compaction out of level 0 among several threads, such as 4.",
        "That takes more CPU and more of the drive in bursts.",
    )
    USUAL_STALL_LIMITS = (
        "level0_slowdown_writes_trigger",
        "Return to RocksDB's 20 files, and to 36 for level0_stop_writes_trigger.",
        "Reads then look into more files during a burst of writes.",
    )
    USUAL_PENDING_LIMIT = (
        "soft_pending_compaction_bytes_limit",
        "Raise this limit, and the hard one with it. It is below what one ordinary compaction of level 0 takes on.",
        "More compaction can then be put off.",
    )
    MORE_MEMTABLE_MEMORY = (
        "db_write_buffer_size",
        "Raise the limit on all memtables together, here or in the application's write buffer manager.",
        "That takes more memory.",
    )
    LARGER_WAL = (
        "max_total_wal_size",
        "Let the WAL grow larger before it forces a flush.",
        "That takes more space, and a longer recovery after a crash.",
    )
    FEWER_MANUAL_FLUSHES = (
        "",
        "Have the application flush, take a checkpoint or ingest files less often.",
        "More of the newest data is then only in the WAL.",
    )
    AUTOMATIC_COMPACTION = (
        "disable_auto_compactions",
        "Switch compaction on, unless a bulk load is still running.",
        "Compactions take CPU and write the data again.",
    )
    EARLIER_COMPACTION = (
        "level0_file_num_compaction_trigger",
        "Compact level 0 at about 4 files, with RocksDB's usual limits of 20 and 36 for stalls.",
        "Compactions take more CPU, and writes stall if they fall behind.",
    )
    SMALLER_LEVEL1 = (
        "max_bytes_for_level_base",
        "Make level 1 about as large as level 0 is when its compaction begins.",
        "The tree may gain a level.",
    )
    UNIVERSAL_COMPACTION = (
        "compaction_style",
        "Use universal compaction, which rewrites data less often.",
        "It can double the space for a while, and reads look into more files.",
    )
    BLOB_FILES = (
        "enable_blob_files",
        "Keep the large values in blob files, with enable_blob_garbage_collection.",
        "A read takes one more step, and scans become slower.",
    )
    BLOB_COLLECTION = (
        "enable_blob_garbage_collection",
        "Collect the garbage of blob files, or raise blob_garbage_collection_age_cutoff if that is on.",
        "Compactions then rewrite live values.",
    )
    DYNAMIC_LEVELS = (
        "level_compaction_dynamic_level_bytes",
        "Size the levels from the last one, which then holds about 90% of the data.",
        "Before release 8.2, the change needs a full compaction.",
    )
    STEEPER_LEVELS = (
        "max_bytes_for_level_multiplier",
        "Make each level about 10 times as large as the one above it.",
        "Write amplification rises.",
    )
    LESS_SPACE_AMP = (
        "compaction_options_universal.max_size_amplification_percent",
        "Merge all files sooner, at 100 percent or less.",
        "Write amplification rises.",
    )
    MORE_SPACE_AMP = (
        "compaction_options_universal.max_size_amplification_percent",
        "Merge all files less often, at up to RocksDB's 200 percent.",
        "Old versions then take more space.",
    )
    LARGER_CACHE = (
        CACHE_CAPACITY,
        "Give the block cache about a third of the database's memory, shared by all column families.",
        "The kernel's page cache loses that memory.",
    )
    PARTITIONED_INDEX = (
        f"{TABLE}.partition_filters",
        "Partition the indexes and filters, with index_type=kTwoLevelIndexSearch.",
        "A lookup may need one more read.",
    )
    INDEX_IN_THE_CACHE = (
        f"{TABLE}.cache_index_and_filter_blocks",
        "Keep indexes and filters in a block cache that is large enough for them.",
        "Reads become slow if they are evicted.",
    )
    COMPACT_DELETIONS = (
        "table_properties_collectors",
        "Add CompactOnDeletionCollector, and give scans an iterate_upper_bound.",
        "Write amplification rises.",
    )
    FEWER_RANGE_DELETIONS = (
        "",
        "Have the application delete fewer and wider ranges, or call CompactRange after it has deleted many.",
        "A manual compaction writes the range again.",
    )
    BLOOM_FILTER = (
        FILTER,
        "Add a Bloom filter of 10 bits for each key.",
        "It takes 1.25 bytes of memory and space for each key, and does not help scans.",
    )

    def __init__(self, option: str, change: str, cost: str) -> None:
        self.option, self.change, self.cost = option, change, cost
