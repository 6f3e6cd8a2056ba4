"""The faults that hold writes up: background errors, and stalls."""

from rockslab.diagnosis.faults.advice import Advice, Subject
from rockslab.diagnosis.faults.remedies import Remedy
from rockslab.engines.rocksdb.log_summary.header import RATE_LIMITER
from rockslab.engines.rocksdb.log_summary.model import NOTABLE_STALL_SHARE, Jobs, LogSummary, Occurrences, Stalls
from rockslab.engines.rocksdb.log_summary.stamps import show_stamp
from rockslab.engines.rocksdb.option_values import SLOW_COMPRESSIONS, compressions_of
from rockslab.engines.rocksdb.stall_causes import STALL_CAUSES, StallCause
from rockslab.findings import Finding
from rockslab.findings.faults import Fault, StallExtent
from rockslab.metrics import STALL_SECONDS
from rockslab.phrases import counted

_FEWEST_LINES, _FEWEST_UNTIMED_LINES = 3, 10
# A stall this long is an outage, however long the LOG is.
_OUTAGE_SECONDS = 5
_SMALL_MEMTABLE_BYTES = 32 << 20
_WAITING_CPU_SHARE = 0.4
# On a busy machine, a job that only compresses also waits, for a CPU.
_LEAST_COMPRESSING_CPU_SHARE = 0.1
_FAULTS = {
    "memtables": Fault.STALLS_FOR_MEMTABLES,
    "level0": Fault.STALLS_FOR_LEVEL0,
    "pending_bytes": Fault.STALLS_FOR_PENDING_BYTES,
}


def background_errors(subject: Subject) -> list[Advice]:
    advice = []
    for cause, seen in subject.log.errors.items() if subject.stands_for_the_database else ():
        evidence = Fault.BACKGROUND_ERROR(cause=cause, lines=counted(seen.count, "line"))
        advice.append(Advice(evidence, "", seen.first, seen.last, [Remedy.FIX_THE_HOST], seen.count))
    return advice


def is_still_failing(log: LogSummary) -> bool:
    """Then the other faults may only follow from the error."""
    last_flush = max((family.memtables.flushes.last for family in log.families.values()), default=0)
    return any(seen.last >= last_flush for seen in log.errors.values())


def stalls(subject: Subject) -> list[Advice]:
    advice = [advised for cause in STALL_CAUSES if (advised := _of_cause(subject, cause))]
    dump = subject.log.dump
    if subject.stands_for_the_database and dump.memory_stops and dump.stall_share >= NOTABLE_STALL_SHARE:
        evidence = Fault.STALLS_FOR_WRITE_BUFFER_MANAGER(times=dump.memory_stops)
        began = dump.time - dump.uptime_seconds
        advice.append(Advice(evidence, "", began, dump.time, [Remedy.MORE_MEMTABLE_MEMORY], dump.stall_share))
    return advice


def _of_cause(subject: Subject, cause: StallCause) -> Advice | None:
    log, family = subject.log, subject.family
    lines = family.stalls.get(cause, Stalls())
    share = min(1.0, lines.seconds / log.seconds) if log.seconds else 0
    stall_files = min(subject.number(f"level0_{kind}_writes_trigger", 20) for kind in ("slowdown", "stop"))
    trigger_files = subject.number("level0_file_num_compaction_trigger", 4)
    if cause == "level0" and lines.count >= _FEWEST_LINES and 0 < stall_files <= trigger_files:
        evidence = Fault.STALLS_BEFORE_COMPACTION(
            stall_files=counted(int(stall_files), "file"),
            trigger_files=counted(int(trigger_files), "file"),
            extent=_extent(lines, share),
        )
        return subject.advice(evidence, [Remedy.USUAL_STALL_LIMITS], lines)._replace(weight=share)

    seen: Occurrences = lines
    counts = family.dump.stall_counts
    is_often = share >= NOTABLE_STALL_SHARE and lines.count >= _FEWEST_LINES
    is_untimed = not log.has_info_lines and lines.count >= _FEWEST_UNTIMED_LINES
    if is_often or is_untimed or lines.longest_seconds >= _OUTAGE_SECONDS:
        extent = _extent(lines, share)
    elif log.dump.stall_share >= NOTABLE_STALL_SHARE and counts[cause] >= max(
        lines.count + _FEWEST_LINES, counts.total() / 4
    ):
        # They were before the start of this LOG.
        share = log.dump.stall_share * counts[cause] / counts.total()
        extent = StallExtent.STALLS_IN_A_DUMP(count=counts[cause], share=log.dump.stall_share)
        seen = Occurrences(counts[cause], log.dump.time - log.dump.uptime_seconds, log.dump.time)
    else:
        return None
    remedies = _for_flushes(subject) if cause == "memtables" else _for_compactions(subject, cause, stall_files)
    return subject.advice(_FAULTS[cause](extent=extent), remedies, seen)._replace(weight=share)


def _extent(lines: Stalls, share: float) -> Finding:
    if not lines.seconds:
        return StallExtent.STALLS_OF_UNKNOWN_LENGTH(lines=counted(lines.count, "line"))
    return StallExtent.STALLS_IN_LINES(
        share=share,
        lines=counted(lines.count, "line"),
        longest=STALL_SECONDS.show(lines.longest_seconds),
        began=show_stamp(lines.longest_began),
    )


def _for_flushes(subject: Subject) -> list[Remedy]:
    family = subject.family
    remedies = _for_slow_jobs(subject, family.flushes, levels=[0])
    if subject.number("max_write_buffer_number", 2) < 6:
        remedies.append(Remedy.MORE_MEMTABLES)
    if subject.number("write_buffer_size", family.memtables.largest_bytes) < _SMALL_MEMTABLE_BYTES:
        remedies.append(Remedy.LARGER_MEMTABLES)
    remedies.append(Remedy.MORE_FLUSH_THREADS if _counts_threads_apart(subject) else Remedy.MORE_THREADS)
    return _ending_with_the_drive(remedies, family.flushes)


def _for_compactions(subject: Subject, cause: StallCause, stall_files: float) -> list[Remedy]:
    family = subject.family
    remedies = _for_slow_jobs(subject, family.compactions, levels=[level for level in family.compressions if level])
    if cause == "level0" and 0 < stall_files <= 2 * subject.number("level0_file_num_compaction_trigger", 4):
        remedies.append(Remedy.USUAL_STALL_LIMITS)
    pending_limit = subject.number("soft_pending_compaction_bytes_limit")
    if cause == "pending_bytes" and 0 < pending_limit < family.usual_debt_bytes:
        remedies.append(Remedy.USUAL_PENDING_LIMIT)
    remedies.append(Remedy.MORE_COMPACTION_THREADS if _counts_threads_apart(subject) else Remedy.MORE_THREADS)
    if cause == "level0" and subject.number("max_subcompactions", 1) <= 1:
        remedies.append(Remedy.SUBCOMPACTIONS)
    if subject.number("write_buffer_size", family.memtables.largest_bytes) < _SMALL_MEMTABLE_BYTES:
        remedies.append(Remedy.LARGER_MEMTABLES)
    elif subject.is_levelled and cause == "pending_bytes":
        remedies.append(Remedy.UNIVERSAL_COMPACTION)
    return _ending_with_the_drive(remedies, family.compactions)


def _for_slow_jobs(subject: Subject, jobs: Jobs, levels: list[int]) -> list[Remedy]:
    """A limiter matters only if the jobs waited, and their compression only if they used the CPU."""
    share = jobs.cpu_share
    remedies = []
    if subject.is_on(RATE_LIMITER) and (share is None or share < 0.7):
        remedies.append(Remedy.HIGHER_RATE_LIMIT)
    logged = {subject.family.compressions.get(level, "") for level in levels}
    is_slow = logged & set(SLOW_COMPRESSIONS) and compressions_of(subject.family.options) & set(SLOW_COMPRESSIONS)
    if is_slow and (share is None or share >= _LEAST_COMPRESSING_CPU_SHARE):
        remedies.append(Remedy.FASTER_COMPRESSION)
    return remedies


def _counts_threads_apart(subject: Subject) -> bool:
    return max(subject.number(f"max_background_{jobs}", -1) for jobs in ("flushes", "compactions")) >= 0


def _ending_with_the_drive(remedies: list[Remedy], jobs: Jobs) -> list[Remedy]:
    is_waiting = jobs.cpu_share is not None and jobs.cpu_share < _WAITING_CPU_SHARE
    return [*remedies, Remedy.FASTER_DRIVE] if is_waiting and Remedy.HIGHER_RATE_LIMIT not in remedies else remedies
