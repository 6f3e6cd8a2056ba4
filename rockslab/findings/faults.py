"""What a database's LOG shows to be wrong with it, and what the LOG cannot show."""

from rockslab.findings import Code, FindingKind


class Fault(Code):
    @classmethod
    def kind(cls) -> FindingKind:
        return "fault"

    BACKGROUND_ERROR = "Flushes or compactions failed because {cause}. The LOG has {lines} about it."
    STALLS_FOR_MEMTABLES = "Writes stalled because memtables were waiting for a flush. {extent}"
    STALLS_FOR_LEVEL0 = "Writes stalled because level 0 had too many files. {extent}"
    STALLS_FOR_PENDING_BYTES = "Writes stalled because too many bytes were waiting for compaction. {extent}"
    STALLS_FOR_WRITE_BUFFER_MANAGER = (
        "Writes stopped {times:,} times because all memtables together were at their limit."
    )
    STALLS_BEFORE_COMPACTION = (
        "Writes stall at {stall_files} in level 0, and its compaction begins only at {trigger_files}. "
        "So every such compaction holds up the writes. {extent}"
    )
    LEVEL0_PILES_UP = "Level 0 has {files:,} files, and a read may have to look into each of them."
    LEVEL1_TOO_LARGE = (
        "Compactions out of level 0 wrote {factor:.0f} times the flushed bytes, because they rewrite "
        "a much larger level for flushes of only {flush_bytes:bytes}. Write amplification is {write_amp:.1f}."
    )
    HIGH_WRITE_AMP = "Write amplification is {write_amp:.1f}: each flushed byte is written that many times."
    HIGH_SPACE_AMP = (
        "The files take {size_bytes:bytes}, about {space_amp:.1f} times the live data. "
        "The rest is old versions of keys."
    )
    BLOB_GARBAGE = "The blob files take {space_amp:.1f} times the size of their live values."
    INDEX_CROWDS_THE_CACHE = (
        "Indexes and filters take about {index_bytes:bytes}, and compete with the data for a block cache of "
        "{capacity_bytes:bytes}."
    )
    CACHE_MISSES = (
        "The block cache of {capacity_bytes:bytes} had only {hit_rate:.0%} of the data blocks that were read, "
        "out of {size_bytes:bytes} of files."
    )
    CACHE_TOO_SMALL = "The block cache has {capacity_bytes:bytes} for {size_bytes:bytes} of files."
    INDEX_UNBOUNDED = (
        "Indexes and filters take about {index_bytes:bytes} of memory, outside the block cache and its limit."
    )
    MANY_TOMBSTONES = "{share:.0%} of the entries {where} are tombstones, and a scan must step over each of them."
    MANY_RANGE_TOMBSTONES = "The files hold about {count:,} range tombstones, which every scan must take into account."
    FORCED_FLUSHES = "{early:,} of {flushes:,} flushes were forced {why}, with a mean of only {mean_bytes:bytes}."
    NO_FILTER = (
        "Its {size_bytes:bytes} of files have no filter, so a lookup reads a block from every level that it passes."
    )


class StallExtent(Code):
    @classmethod
    def kind(cls) -> FindingKind:
        return "clause"

    STALLS_IN_LINES = (
        "They were slowed or stopped for {share:.1%} of the time, in {lines}. "
        "The longest stall took {longest}, from {began}."
    )
    STALLS_OF_UNKNOWN_LENGTH = "The LOG has {lines} about it, and does not tell how long the stalls took."
    STALLS_IN_A_DUMP = "RocksDB counts {count:,} such stalls, and has stalled for {share:.1%} of its uptime."


class Unknown(Code):
    @classmethod
    def kind(cls) -> FindingKind:
        return "note"

    LOG_LEVEL_TOO_HIGH = (
        "The LOG has no line of the level INFO, so flushes and compactions are unknown. Set info_log_level=INFO_LEVEL."
    )
    OPTIONS_UNKNOWN = "The options of {families:few} are unknown. Put the database's OPTIONS file beside the LOG."
    SIZE_ESTIMATED = "The size of {families:few} is an estimate, because the LOG has no dump of its statistics."
    READS_UNKNOWN = (
        "The number of reads, their latency and the cache's hit rate are unknown, "
        "because the LOG has none of RocksDB's statistics."
    )
    HARDWARE_UNKNOWN = "No LOG tells how busy the host and its drives were, or which keys are hot."
    BEFORE_NEW_OPTIONS = (
        "The database was opened with other options at {time}, and has not flushed since. "
        "This is about the time before."
    )
    AFTER_NEW_OPTIONS = "The database was opened with other options at {time}. The time before that is left out."
