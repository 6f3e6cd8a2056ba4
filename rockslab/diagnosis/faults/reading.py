"""The faults that slow reads down."""

from rockslab.diagnosis.faults.advice import Advice, Subject
from rockslab.diagnosis.faults.remedies import Remedy
from rockslab.engines.rocksdb.log_summary.header import CACHE_ADDRESS
from rockslab.engines.rocksdb.log_summary.model import ColumnFamily
from rockslab.engines.rocksdb.log_summary.tree import total
from rockslab.engines.rocksdb.option_values import CACHE_CAPACITY, FILTER, NONE, TABLE
from rockslab.findings.faults import Fault

_GIB = 1 << 30
_LEAST_BYTES = 16 << 20
"""A smaller family is quick to read with any options."""
_LARGEST_DEFAULT_CACHE_BYTES = 32 << 20
_FEWEST_MISSES = 10_000
_LOW_HIT_RATE = 0.6
_FEWEST_TOMBSTONES = 50_000
_FEWEST_RANGE_TOMBSTONES = 1000
_STORED_TOMBSTONE_SHARE = 0.25
_WRITTEN_TOMBSTONE_SHARE = 0.45
_FULL_SHARE = 0.8
_DUMP_PERIOD_SECONDS = 600


def _sharing_the_cache(subject: Subject) -> list[ColumnFamily]:
    """Largest first."""
    address = subject.family.options.get(CACHE_ADDRESS)
    families = subject.log.families.values() if address else [subject.family]
    sharing = [family for family in families if family.options.get(CACHE_ADDRESS) == address]
    return sorted(sharing, key=lambda family: -family.stored.file_bytes)


def small_cache(subject: Subject) -> list[Advice]:
    """A shared cache is judged once, with its largest family."""
    sharing, capacity_bytes = _sharing_the_cache(subject), subject.number(CACHE_CAPACITY)
    stored = total(family.stored for family in sharing)
    if sharing[0] is not subject.family or not capacity_bytes or not subject.may_be_read:
        return []
    if stored.file_bytes < max(_LEAST_BYTES, 2 * capacity_bytes):
        return []
    index_bytes = stored.index_bytes + stored.filter_bytes
    is_partitioned = subject.family.options.get(f"{TABLE}.index_type") == "kTwoLevelIndexSearch"
    if subject.is_on(f"{TABLE}.cache_index_and_filter_blocks") and index_bytes > capacity_bytes / 2:
        evidence = Fault.INDEX_CROWDS_THE_CACHE(index_bytes=index_bytes, capacity_bytes=capacity_bytes)
        return [
            subject.advice(evidence, [Remedy.LARGER_CACHE, *([] if is_partitioned else [Remedy.PARTITIONED_INDEX])])
        ]

    sizes = {"capacity_bytes": capacity_bytes, "size_bytes": stored.file_bytes}
    # A compaction counts as a miss too, but adds no block.
    hits, misses = (subject.log.statistics.get(f"block.cache.data.{what}", 0) for what in ("hit", "add"))
    if misses >= _FEWEST_MISSES:
        hit_rate = hits / (hits + misses)
        is_low = hit_rate < _LOW_HIT_RATE and stored.file_bytes > 10 * capacity_bytes
        return [subject.advice(Fault.CACHE_MISSES(hit_rate=hit_rate, **sizes), [Remedy.LARGER_CACHE])] if is_low else []

    # Without statistics, only a cache that is no larger than RocksDB's default is known to be wrong.
    is_full = subject.family.dump.cache_fill >= _FULL_SHARE
    has_room = not is_full and subject.log.dump.uptime_seconds >= _DUMP_PERIOD_SECONDS
    least_bytes = 20 * capacity_bytes if is_full or subject.is_read else min(128 * capacity_bytes, _GIB)
    if capacity_bytes > _LARGEST_DEFAULT_CACHE_BYTES or has_room or stored.file_bytes < least_bytes:
        return []
    return [subject.advice(Fault.CACHE_TOO_SMALL(**sizes), [Remedy.LARGER_CACHE])]


def unbounded_index(subject: Subject) -> list[Advice]:
    index_bytes = subject.family.stored.index_bytes + subject.family.stored.filter_bytes
    is_outside = subject.family.options.get(f"{TABLE}.cache_index_and_filter_blocks") == "false"
    is_large = index_bytes > max(_GIB, subject.number(CACHE_CAPACITY))
    if not (is_outside and is_large and subject.number("max_open_files") < 0 and subject.may_be_read):
        return []
    return [subject.advice(Fault.INDEX_UNBOUNDED(index_bytes=index_bytes), [Remedy.INDEX_IN_THE_CACHE])]


def tombstones(subject: Subject) -> list[Advice]:
    family = subject.family
    stored, flushed = family.stored, family.flushed
    if not subject.may_be_read:
        return []
    if stored.range_deletions >= _FEWEST_RANGE_TOMBSTONES:
        evidence = Fault.MANY_RANGE_TOMBSTONES(count=round(stored.range_deletions))
        return [subject.advice(evidence, [Remedy.FEWER_RANGE_DELETIONS])]
    if "CompactOnDeletion" in family.options.get("table_properties_collectors", ""):
        return []
    if stored.deletions >= max(_FEWEST_TOMBSTONES, _STORED_TOMBSTONE_SHARE * stored.entries):
        evidence = Fault.MANY_TOMBSTONES(share=stored.deletions / stored.entries, where="in its files")
        return [subject.advice(evidence, [Remedy.COMPACT_DELETIONS])]
    # A compaction may just have cleared them away.
    if flushed.deletions >= max(_FEWEST_TOMBSTONES, _WRITTEN_TOMBSTONE_SHARE * flushed.entries):
        evidence = Fault.MANY_TOMBSTONES(share=flushed.deletions / flushed.entries, where="that it flushed")
        return [subject.advice(evidence, [Remedy.COMPACT_DELETIONS], family.memtables.flushes)]
    return []


def missing_filter(subject: Subject) -> list[Advice]:
    family, statistics = subject.family, subject.log.statistics
    has_none = family.options.get(FILTER) == NONE or (family.flushed.files and not family.flushed.filter_bytes)
    has_blocks = family.options.get("table_factory", "BlockBasedTable") == "BlockBasedTable"
    only_scans = statistics.get("number.db.seek", 0) > 100 * subject.log.lookups
    is_large = family.stored.file_bytes >= _LEAST_BYTES and family.stored.files > 1
    if not (has_none and has_blocks and is_large and subject.may_be_read) or only_scans:
        return []
    evidence = Fault.NO_FILTER(size_bytes=family.stored.file_bytes)
    return [subject.advice(evidence, [Remedy.BLOOM_FILTER])._replace(weight=family.stored.file_bytes)]
