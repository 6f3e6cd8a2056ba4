"""The driver's steps that do to a database what a LOG shows to have been done to one column family."""

from math import ceil

from rockslab.build.releases import Version
from rockslab.engines.abilities import Copy, Setting
from rockslab.engines.paced.flags import KEY_NUMBER_BYTES, LEAST_VALUE_BYTES, MOST_KEY_BYTES
from rockslab.engines.rocksdb.copied_options import copied_options
from rockslab.engines.rocksdb.log_summary.model import INTERNAL_KEY_BYTES, ColumnFamily, LogSummary
from rockslab.engines.rocksdb.logged_writes import LoggedWrites, logged_writes
from rockslab.engines.rocksdb.option_values import COMPRESSIONS, nested, number, show_option
from rockslab.engines.rocksdb.scaling import SMALLEST_WRITE_BUFFER_BYTES
from rockslab.phrases import joined

Settings = dict[str, Setting]

_FEWEST_KEYS = 1000
_THREADS = 4
_GUESSED_READS_FOR_EACH_WRITE = 0.1
_GUESSED_COMPRESSION_RATIO = 0.5
# What an entry takes in a block beside its value and its key's own bytes. Measured with the driver's keys and values.
_PLAIN_OVERHEAD_BYTES, _COMPRESSED_OVERHEAD_BYTES, _COMPRESSED_OVERHEAD_SHARE = 10, 6, 0.02
_SPARE_TIME = 3
# A quick run shrinks to the first of each pair if its memtables can shrink with it, and to the second in any case.
_QUICK_SECONDS, _QUICK_BYTES = (180, 900), (4 << 30, 16 << 30)


def copy_of(log: LogSummary, family: ColumnFamily, version: Version) -> Copy:
    writes = logged_writes(log, family)
    options, guessed = copied_options(log, family, version, writes.was_held_up)
    # A quick run scales everything by the number of keys, so an empty start needs some too.
    keys = round(max(writes.first_keys, writes.last_keys / 100, _FEWEST_KEYS))
    shared = {
        "keys": Setting(keys, "the live keys before the writes"),
        "key_format": Setting("ordered", "most files moved down unchanged") if writes.is_ordered else Setting("random"),
        **_shape_of_entries(family),
        "options": Setting(
            ";\n".join(f"{name}={value}" for name, value in nested(options).items()),
            joined([show_option(name) for name in guessed]) if guessed else "",
            is_guess=bool(guessed),
        ),
    }
    of_writes = _way_of_writing(log, writes)
    workload = of_writes | _requests(log, family, writes, int(of_writes["batch_size"].value)) | _skew(writes, keys)
    steps = {"load": {"workload": Setting("no"), "threads": Setting(2)}}
    if writes.first_overwrites >= writes.memtable_entries:
        steps["age"] = {
            "mix": Setting("overwrite", "it leaves the old versions that the tree held"),
            "requests": Setting(round(writes.first_overwrites)),
            "duration": Setting(_most_seconds(writes.first_overwrites / writes.entries_per_sec)),
            "threads": Setting(2),
            "wal": Setting("no"),
        }
    seconds = writes.entries / writes.entries_per_sec
    scale = _quick_scale(seconds, family.size_bytes, number(options, "write_buffer_size"))
    quick = {"keys": max(_THREADS, round(keys * scale)), "duration": _most_seconds(seconds * scale)}
    return Copy(shared, steps, workload | {"duration": Setting(_most_seconds(seconds), "at most")}, quick)


def _most_seconds(seconds: float) -> int:
    return min(ceil(_SPARE_TIME * seconds) + 10, 30 * 86400)


def _quick_scale(seconds: float, size_bytes: float, write_buffer_bytes: int) -> float:
    wanted, most = (
        min(1.0, most_seconds / seconds, most_bytes / max(1.0, size_bytes))
        for most_seconds, most_bytes in zip(_QUICK_SECONDS, _QUICK_BYTES, strict=True)
    )
    return min(most, max(wanted, SMALLEST_WRITE_BUFFER_BYTES / write_buffer_bytes))


def _shape_of_entries(family: ColumnFamily) -> Settings:
    """A key that the driver cannot make keeps its entry's size: the value takes the difference."""
    flushed, memtables = family.flushed, family.memtables
    key_bytes = flushed.key_bytes / flushed.entries - INTERNAL_KEY_BYTES
    value_bytes = flushed.value_bytes / max(1.0, flushed.entries - flushed.deletions)
    if family.flushed_blob_bytes:
        of_keys = memtables.entries * (key_bytes + INTERNAL_KEY_BYTES)
        value_bytes = (memtables.data_bytes - of_keys) / max(1, memtables.entries - memtables.deletes)
    key_size = min(max(round(key_bytes), KEY_NUMBER_BYTES), MOST_KEY_BYTES)
    value_size = min(max(round(value_bytes + key_bytes - key_size), LEAST_VALUE_BYTES), 1 << 26)

    level = _telling_level(family)
    sample = family.tree.written[level]
    stored_share = sample.data_bytes / (sample.key_bytes + sample.value_bytes)
    stored_bytes = stored_share * (key_size + INTERNAL_KEY_BYTES + value_size)
    is_compressed = family.compressions.get(level) != COMPRESSIONS["none"] and not family.flushed_blob_bytes
    overhead_bytes: float = _PLAIN_OVERHEAD_BYTES
    if is_compressed:
        overhead_bytes = _COMPRESSED_OVERHEAD_BYTES + _COMPRESSED_OVERHEAD_SHARE * value_size
    free_bytes = stored_bytes - KEY_NUMBER_BYTES - overhead_bytes
    random_key_bytes = min(max(0, round(free_bytes - value_size)), key_size - KEY_NUMBER_BYTES)
    ratio = Setting(_GUESSED_COMPRESSION_RATIO, "the original does not compress its values", is_guess=True)
    if is_compressed:
        ratio = Setting(round(min(max(0.01, free_bytes / value_size), 1), 2), "what is left of a value")
    return {
        "key_size": Setting(key_size, "a mean"),
        "key_prefix": Setting(key_size - KEY_NUMBER_BYTES - random_key_bytes, "the bytes that all keys share"),
        "value_size": Setting(value_size, "a mean"),
        "compression_ratio": ratio,
    }


def _telling_level(family: ColumnFamily) -> int:
    """The largest of those whose files the LOG describes."""
    sizes = dict(enumerate(level.file_bytes for level in family.levels))
    return max(family.tree.written, key=lambda level: sizes.get(level, 0))


def _way_of_writing(log: LogSummary, writes: LoggedWrites) -> Settings:
    """Only a dump of statistics tells, and only for all families together."""
    dump = log.dump
    threads = Setting(_THREADS, "no LOG gives the application's", is_guess=True)
    if writes.is_ordered:
        threads = Setting(1, "more would write out of order")
    if not (dump.writes and dump.commit_groups):
        unknown = "no dump of statistics in the LOG has any writes"
        return {
            "threads": threads,
            "batch_size": Setting(1, unknown, is_guess=True),
            "wal": Setting("yes", unknown, is_guess=True),
            "sync_percent": Setting(0, unknown, is_guess=True),
        }
    has_wal = dump.wal_writes >= dump.writes / 2
    group_size = dump.writes / dump.commit_groups
    if group_size > _THREADS / 2 and not writes.is_ordered:
        threads = Setting(min(ceil(2 * group_size), 1000), "twice the writes that are committed together", True)
    return {
        "threads": threads,
        "batch_size": Setting(min(max(1, round(dump.keys / dump.writes)), 100_000)),
        "wal": Setting("yes" if has_wal else "no"),
        "sync_percent": Setting(round(min(100, 100 * dump.syncs / dump.commit_groups), 2) if has_wal else 0),
    }


def _requests(log: LogSummary, family: ColumnFamily, writes: LoggedWrites, batch_size: int) -> Settings:
    for_each_write = {"insert": writes.insert_share, "overwrite": writes.overwrite_share, "delete": writes.delete_share}
    reads, of_reads = _reads(log)
    for_each_write |= {name: count * batch_size for name, count in reads.items()}
    requests_for_each_entry = sum(for_each_write.values()) / batch_size
    guesses = [] if log.statistics else ["the reads"]
    guesses += [] if writes.is_growth_known else ["the share of new keys"]
    guesses += ["merges as overwrites"] if family.flushed.merges else []
    guesses += ["no range deletions"] if family.flushed.range_deletions else []
    # Unless it waits for compaction, a run leaves its last memtable unflushed, which the original's count lacks too.
    entries = writes.entries + (writes.memtable_entries / 2 if family.owes_compaction else 0)
    rate = Setting(min(ceil(writes.wanted_per_sec * requests_for_each_entry), 10**9), "requests a second")
    if writes.was_held_up:
        rate = rate._replace(remark="as fast as the application wrote between its stalls")
    return {
        "mix": Setting(_as_mix(for_each_write), joined(guesses) if guesses else "", is_guess=bool(guesses)),
        **of_reads,
        "rate": rate if rate.value else Setting(0, "unpaced, because the stalls never paused", is_guess=True),
        "requests": Setting(max(1, round(entries * requests_for_each_entry))),
    }


def _reads(log: LogSummary) -> tuple[dict[str, float], Settings]:
    """The requests of each kind for each written key, and the flags that they need."""
    statistics = log.statistics
    if not (written := statistics.get("number.keys.written")):
        return {"read": _GUESSED_READS_FOR_EACH_WRITE}, {}
    gets, seeks = statistics.get("number.keys.read", 0), statistics.get("number.db.seek", 0)
    found = sum(statistics.get(f"{place}.hit", 0) for place in ("memtable", "l0", "l1", "l2andup"))
    found_gets = gets * min(1.0, found / log.lookups) if gets else 0
    counts = {"read": found_gets, "absent": gets - found_gets, "scan": seeks}
    counts["multiget"] = statistics.get("number.multiget.get", 0)
    flags = {}
    if counts["multiget"]:
        flags["multiget_keys"] = Setting(min(max(1, round((log.lookups - gets) / counts["multiget"])), 10_000))
    if seeks:
        flags["scan_length"] = Setting(min(max(1, round(statistics.get("number.db.next", 0) / seeks)), 10**6))
    return {name: count / written for name, count in counts.items()}, flags


def _as_mix(weights: dict[str, float]) -> str:
    """In hundredths of a percent, which add up to 100."""
    parts = {name: round(10_000 * weight / sum(weights.values())) for name, weight in weights.items()}
    parts[max(parts, key=parts.__getitem__)] += 10_000 - sum(parts.values())
    return " + ".join(f"{part / 100:g}% {name}" for name, part in parts.items() if part)


def _skew(writes: LoggedWrites, loaded_keys: int) -> Settings:
    """`zipfian` goes only to the loaded keys, so in a family that has mostly grown the newest are the hot ones."""
    has_grown = loaded_keys < writes.last_keys / 2
    exponent = writes.zipf_exponent((loaded_keys + writes.last_keys) / 2 if has_grown else loaded_keys)
    if exponent is None:
        return {"distribution": Setting("uniform", "keys repeat no more than that within a memtable")}
    return {
        "distribution": Setting("latest" if has_grown else "zipfian", "which keys are hot", is_guess=True),
        "zipf_exponent": Setting(exponent, f"a flush keeps {writes.flushed_share:.0%} of a memtable's entries"),
    }
