"""The faults in how a tree is flushed and compacted."""

from rockslab.diagnosis.faults.advice import Advice, Subject
from rockslab.diagnosis.faults.remedies import Remedy
from rockslab.engines.rocksdb.log_summary.model import Occurrences
from rockslab.findings.faults import Fault

_MOST_LEVEL0_FILES = 40  # With RocksDB's defaults, writes stop at 36.
_FEWEST_FLUSHES = 10
_HIGH_WRITE_AMP = 20
_HIGH_LEVEL1_AMP = 10
_LEAST_COMPACTING_SHARE = 0.05
_LARGE_VALUE_BYTES = 1024
_HIGH_SPACE_AMP = 1.5
_HIGH_UNIVERSAL_SPACE_AMP = 3  # Its default limit.
_HIGH_BLOB_SPACE_AMP = 2
_WAL_FULL = ("by a full WAL", Remedy.LARGER_WAL)
_MEMORY_FULL = ("by the limit on all memtables", Remedy.MORE_MEMTABLE_MEMORY)
_ASKED_FOR = ("by the application", Remedy.FEWER_MANUAL_FLUSHES)
_FORCED_BY = {
    "WAL Full": _WAL_FULL,
    "Write Buffer Manager": _MEMORY_FULL,
    "Write Buffer Full": _MEMORY_FULL,  # Older releases give this reason.
    "Manual Flush": _ASKED_FOR,
    "Get Live Files": _ASKED_FOR,
    "External File Ingestion": _ASKED_FOR,
}


def level0_piles_up(subject: Subject) -> list[Advice]:
    counts = subject.family.tree.counts or [0]
    is_off = subject.is_on("disable_auto_compactions")
    is_late = subject.number("level0_file_num_compaction_trigger", 4) > _MOST_LEVEL0_FILES / 2
    most_files = _MOST_LEVEL0_FILES / 2 if is_off or is_late else _MOST_LEVEL0_FILES
    if counts[0] <= most_files or not (subject.is_levelled or subject.is_universal) or not subject.may_be_read:
        return []
    remedy = Remedy.AUTOMATIC_COMPACTION if is_off else Remedy.EARLIER_COMPACTION if is_late else Remedy.MORE_THREADS
    return [subject.advice(Fault.LEVEL0_PILES_UP(files=counts[0]), [remedy])]


def write_amplification(subject: Subject) -> list[Advice]:
    """It matters only where compactions take a part of the time."""
    log, family = subject.log, subject.family
    write_amp, flushes = log.write_amp(family), family.memtables.flushes
    is_busy = family.compactions.seconds >= _LEAST_COMPACTING_SHARE * log.seconds
    if not write_amp or flushes.count < _FEWEST_FLUSHES or not family.flushes.written_bytes or not is_busy:
        return []
    level1_amp = family.out_of_level0.written_bytes / family.flushes.written_bytes
    if subject.is_levelled and level1_amp >= _HIGH_LEVEL1_AMP:
        evidence = Fault.LEVEL1_TOO_LARGE(factor=level1_amp, flush_bytes=family.mean_flush_bytes, write_amp=write_amp)
        remedies = [Remedy.LARGER_MEMTABLES, Remedy.SMALLER_LEVEL1]
        if subject.number("level0_file_num_compaction_trigger", 4) < 4:
            remedies.insert(0, Remedy.EARLIER_COMPACTION)
        return [subject.advice(evidence, remedies, flushes)._replace(weight=write_amp)]
    if write_amp < _HIGH_WRITE_AMP:
        return []
    remedies = [Remedy.LARGER_MEMTABLES]
    if family.flushed.value_bytes >= _LARGE_VALUE_BYTES * family.flushed.entries and not family.flushed_blob_bytes:
        remedies.insert(0, Remedy.BLOB_FILES)
    if subject.is_levelled:
        remedies.append(Remedy.UNIVERSAL_COMPACTION)
    elif subject.number(Remedy.MORE_SPACE_AMP.option, 200) < 100:
        remedies.insert(0, Remedy.MORE_SPACE_AMP)
    return [subject.advice(Fault.HIGH_WRITE_AMP(write_amp=write_amp), remedies, flushes)._replace(weight=write_amp)]


def space_amplification(subject: Subject) -> list[Advice]:
    """A small tree is mostly level 0 and level 1, whose old versions no option avoids."""
    family = subject.family
    if family.memtables.flushes.count < _FEWEST_FLUSHES:
        return []
    if family.dump.blob_space_amp >= _HIGH_BLOB_SPACE_AMP:
        return [subject.advice(Fault.BLOB_GARBAGE(space_amp=family.dump.blob_space_amp), [Remedy.BLOB_COLLECTION])]
    space_amp, size_bytes = family.space_amp, family.stored.file_bytes
    if not space_amp or size_bytes * (1 - 1 / space_amp) < 2 * family.usual_debt_bytes:
        return []
    if subject.is_universal and space_amp > _HIGH_UNIVERSAL_SPACE_AMP:
        remedies = [Remedy.LESS_SPACE_AMP]
    elif subject.is_levelled and space_amp >= _HIGH_SPACE_AMP:
        remedies = [Remedy.STEEPER_LEVELS] if subject.number("max_bytes_for_level_multiplier", 10) < 5 else []
        remedies += [] if subject.is_on("level_compaction_dynamic_level_bytes") else [Remedy.DYNAMIC_LEVELS]
    else:
        return []
    evidence = Fault.HIGH_SPACE_AMP(size_bytes=size_bytes, space_amp=space_amp)
    return [subject.advice(evidence, remedies or [Remedy.MORE_THREADS])._replace(weight=size_bytes)]


def forced_flushes(subject: Subject) -> list[Advice]:
    """A full WAL forces many families at once, so they are judged together."""
    if not subject.stands_for_the_database:
        return []
    log = subject.log
    by_cause: dict[tuple[str, Remedy], list[Occurrences]] = {}
    for family in log.families.values():
        for reason, seen in family.memtables.early.items():
            if cause := _FORCED_BY.get(reason):
                # Before release 6.29, a full WAL has the reason of the write buffer manager.
                is_misnamed = reason == "Write Buffer Manager" and log.full_wal_lines and not _names_a_full_wal(subject)
                by_cause.setdefault(_WAL_FULL if is_misnamed else cause, []).append(seen)
    flushes = sum(family.memtables.flushes.count for family in log.families.values())
    advice = []
    for (why, remedy), every in by_cause.items():
        early = sum(seen.count for seen in every)
        if early >= max(_FEWEST_FLUSHES, flushes / 3):
            mean_bytes = sum(seen.amount for seen in every) / early
            evidence = Fault.FORCED_FLUSHES(early=early, flushes=flushes, why=why, mean_bytes=mean_bytes)
            first, last = min(seen.first for seen in every), max(seen.last for seen in every)
            advice.append(Advice(evidence, "", first, last, [remedy], early))
    return advice


def _names_a_full_wal(subject: Subject) -> bool:
    return any("WAL Full" in family.memtables.early for family in subject.log.families.values())
