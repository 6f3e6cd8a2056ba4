"""Flushes, compactions and stalls, from RocksDB's events and the lines around them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rockslab.engines.rocksdb.log_summary.activity import Coverage
from rockslab.engines.rocksdb.log_summary.header import compression_named
from rockslab.engines.rocksdb.log_summary.model import ColumnFamily, Fill, Jobs, LogSummary
from rockslab.engines.rocksdb.log_summary.tree import Tables
from rockslab.engines.rocksdb.options_file import DEFAULT_FAMILY
from rockslab.engines.rocksdb.stall_causes import StallCause

FLUSHES, COMPACTIONS, STOPPED, SLOWED = "flushes", "compactions", "stopped", "slowed"
WRITTEN_BYTES, LEVEL0_FILES = "written bytes", "level-0 files"
"""The lanes of a summary's activity."""
Event = dict[str, Any]

_EARLY_SHARE = 0.25
_MOST_JOBS = 1000
_RECOVERY = 1
"""The number of the job that flushes what the WAL holds."""
# These releases log the number of merges as that of range deletions.
_WITHOUT_RANGE_DELETIONS = ("6.2.", "6.3.")


@dataclass
class _Job:
    family: str = ""
    lane: str = ""
    """Empty if the LOG lacks its start."""
    start: float = 0
    flushing: list[str] = field(default_factory=list)
    """An atomic flush is one job for several families."""
    inputs: list[int] = field(default_factory=list)
    outputs: list[tuple[int, Tables]] = field(default_factory=list)
    is_out_of_level0: bool = False
    pays_for_logged_writes: bool = False


class _Stall(NamedTuple):
    cause: StallCause
    lane: str
    start: float


class EventReader:
    def __init__(self, summary: LogSummary, write_buffer_bytes: Callable[[str], int]) -> None:
        """The function gives a family's write_buffer_size, or 0."""
        self._summary, self._write_buffer_bytes = summary, write_buffer_bytes
        self._jobs: dict[int, _Job] = {}
        self._failed: set[str] = set()
        self._stalls: dict[str, _Stall] = {}
        self._stalled, self._busy = Coverage(), Coverage()
        self._last_flushes: dict[str, tuple[float, float]] = {}
        """By family: the time, and the seconds of stalls by then."""
        self._of_jobs = {
            "flush_started": self._begin_flush,
            "flush_finished": self._end_flush,
            "compaction_started": self._begin_compaction,
            "compaction_finished": self._end_compaction,
            "recovery_finished": self._end_recovery,
        }
        self._of_files = {
            "table_file_creation": self._add_table,
            "blob_file_creation": self._add_blobs,
            "table_file_deletion": self._remove_file,
            "blob_file_deletion": self._remove_file,
        }

    def read_file_event(self, event: Event) -> bool:
        """False for any other event. Most are about files, and need no time."""
        if reader := self._of_files.get(event["event"]):
            reader(event)
        return bool(reader)

    def read_job_event(self, event: Event, time: float) -> None:
        if reader := self._of_jobs.get(event["event"]):
            reader(event, time)

    def name_job(self, number: int, family: str) -> None:
        self._job(number).family = family

    def note_failed_compaction(self, family: str) -> None:
        """Its event follows, and looks like any other. A shutdown ends a compaction in this way too."""
        self._failed.add(family)

    def add_flush_time(self, number: int, seconds: float, cpu_seconds: float) -> None:
        flushes = self._family_of(self._job(number)).flushes
        flushes.seconds += seconds
        flushes.cpu_seconds += cpu_seconds

    def begin_stall(self, family: str, cause: StallCause, is_stop: bool, time: float) -> None:
        self.end_stall(family, max(time, self._stalls[family].start) if family in self._stalls else time)
        stalls = self._summary.family(family).stalls[cause]
        stalls.add(time)
        stalls.stops += is_stop
        self._stalls[family] = _Stall(cause, STOPPED if is_stop else SLOWED, time)
        self._stalled.begin(family, time)

    def end_stall(self, family: str, time: float) -> None:
        """RocksDB logs no end of a stall. It decides again after each job, and logs again if the stall goes on.

        The end of the job is logged after that line, but has the earlier time.
        """
        stall = self._stalls.get(family)
        if not stall or time < stall.start:
            return
        del self._stalls[family]
        if not self._summary.has_info_lines:  # At the log level WARN, nothing tells how long it took.
            time = stall.start
        self._summary.family(family).stalls[stall.cause].add_span(stall.start, time)
        self._summary.activity.add_span(stall.lane, stall.start, time)
        self._stalled.end(family, time)

    def end_stalls(self, time: float) -> None:
        for family, stall in list(self._stalls.items()):
            self.end_stall(family, max(time, stall.start))

    def close(self, time: float) -> None:
        """At the end of the LOG, and before the database is opened again."""
        self.end_stalls(time)
        for number in list(self._jobs):
            self._end_job(number, time)
        self._last_flushes.clear()
        self._summary.stalled_seconds = self._stalled.seconds_by(time)
        self._summary.busy_seconds = self._busy.seconds_by(time)

    def _job(self, number: int) -> _Job:
        if number not in self._jobs:
            if len(self._jobs) >= _MOST_JOBS:  # A job that fails may log no end.
                oldest = next(iter(self._jobs))
                self._end_job(oldest, self._jobs[oldest].start)
            self._jobs[number] = _Job()
        return self._jobs[number]

    def _family_of(self, job: _Job) -> ColumnFamily:
        """A cut LOG may lack the line that names it."""
        return self._summary.family(job.family or next(iter(self._summary.families), DEFAULT_FAMILY))

    def _begin_job(self, number: int, lane: str, time: float) -> _Job:
        job = self._job(number)
        if not job.lane:
            job.lane, job.start = lane, time
            self._busy.begin(number, time)
        return job

    def _end_job(self, number: int, time: float) -> None:
        job = self._jobs.pop(number)
        if job.lane:
            self._summary.activity.add_span(job.lane, job.start, time)
            self._busy.end(number, time)

    def _begin_flush(self, event: Event, time: float) -> None:
        job = self._begin_job(event["job"], FLUSHES, time)
        family = self._family_of(job)
        job.flushing.append(family.name)
        memtables, memory_bytes = family.memtables, int(event["memory_usage"])
        entries = int(event["num_entries" if "num_entries" in event else "total_num_input_entries"])
        data_bytes = int(event.get("total_data_size", memory_bytes))
        memtables.flushes.add(time)
        memtables.entries += entries
        memtables.deletes += int(event["num_deletes"])
        memtables.data_bytes += data_bytes
        memtables.memory_bytes += memory_bytes
        memtables.largest_bytes = max(memtables.largest_bytes, memory_bytes // max(1, event["num_memtables"]))
        if memory_bytes < _EARLY_SHARE * self._write_buffer_bytes(family.name):
            memtables.early[str(event.get("flush_reason", ""))[:40]].add(time, memory_bytes)
        stalled_seconds = self._stalled.seconds_by(time)
        earlier, stalled_earlier = self._last_flushes.get(family.name, (time, 0))
        if time > earlier:
            memtables.fills.append(Fill(entries, time - earlier, stalled_seconds - stalled_earlier))
            self._summary.activity.add_span(WRITTEN_BYTES, earlier, time, data_bytes / (time - earlier))
        self._last_flushes[family.name] = time, stalled_seconds

    def _end_flush(self, event: Event, time: float) -> None:
        job = self._job(event["job"])
        family = self._summary.family(job.flushing.pop(0)) if job.flushing else self._family_of(job)
        self._summary.flushes += 1
        family.flushes.finished += 1
        self._install(job, family, 0, event, time)
        if not job.flushing:
            self._end_job(event["job"], time)

    def _begin_compaction(self, event: Event, time: float) -> None:
        job = self._begin_job(event["job"], COMPACTIONS, time)
        family = self._family_of(job)
        family.compaction_reasons[str(event.get("compaction_reason", ""))[:40]] += 1
        family.is_compacting = True
        job.is_out_of_level0 = bool(event.get("files_L0"))
        job.pays_for_logged_writes = family.memtables.flushes.count > 0
        for name, numbers in event.items():
            if name.startswith("files_L"):
                job.inputs += numbers

    def _end_compaction(self, event: Event, time: float) -> None:
        job = self._job(event["job"])
        family = self._family_of(job)
        self._summary.compactions += 1
        family.compactions.finished += 1
        if family.name in self._failed:
            self._failed.remove(family.name)
            self._end_job(event["job"], time)
            return
        family.is_compacting = False
        dropped_entries = max(0, event["num_input_records"] - event["num_output_records"])
        if job.pays_for_logged_writes:
            _add_compaction(family.compactions, event)
            family.dropped_entries += dropped_entries
            if job.is_out_of_level0 and event["output_level"]:
                _add_compaction(family.out_of_level0, event)
        family.tree.merge(job.inputs, int(event["output_level"]), dropped_entries)
        self._install(job, family, int(event["output_level"]), event, time)
        self._end_job(event["job"], time)

    def _install(self, job: _Job, family: ColumnFamily, level: int, event: Event, time: float) -> None:
        for number, file in job.outputs:
            family.tree.add(number, level, file)
        job.outputs.clear()
        family.compressions[level] = compression_named(str(event.get("output_compression", "")))
        self.end_stall(family.name, time)

    def _add_table(self, event: Event) -> None:
        if not event["file_size"] or event.get("status", "OK") != "OK":
            return
        job, family = self._job(event["job"]), self._summary.family(str(event["cf_name"]))
        file = _table(event)
        if self._summary.release.startswith(_WITHOUT_RANGE_DELETIONS):
            file = file._replace(range_deletions=0)
        family.created_bytes += file.file_bytes
        job.family = family.name
        if job.lane == FLUSHES:
            family.flushed = family.flushed.plus(file)
            family.flushes.written_bytes += file.file_bytes
        if job.lane == FLUSHES or event["job"] == _RECOVERY:
            family.tree.add(event["file_number"], 0, file)
        else:
            job.outputs.append((event["file_number"], file))

    def _add_blobs(self, event: Event) -> None:
        family = self._summary.family(str(event["cf_name"]))
        family.blob_files[event["file_number"]] = int(event["total_blob_bytes"])
        if self._job(event["job"]).lane == FLUSHES:
            family.flushed_blob_bytes += int(event["total_blob_bytes"])
            family.flushes.written_bytes += int(event["total_blob_bytes"])

    def _remove_file(self, event: Event) -> None:
        for family in self._summary.families.values():
            family.tree.remove(event["file_number"])
            family.blob_files.pop(event["file_number"], None)

    def _end_recovery(self, event: Event, _: float) -> None:
        self._jobs.pop(event["job"], None)


def _add_compaction(jobs: Jobs, event: Event) -> None:
    jobs.written_bytes += event["total_output_size"] + event.get("total_blob_output_size", 0)
    jobs.seconds += event["compaction_time_micros"] / 1e6
    jobs.cpu_seconds += event.get("compaction_time_cpu_micros", 0) / 1e6


def _table(event: Event) -> Tables:
    properties = event["table_properties"]
    return Tables(
        files=1,
        file_bytes=int(event["file_size"]),
        data_bytes=int(properties["data_size"]),
        index_bytes=int(properties["index_size"]),
        filter_bytes=int(properties["filter_size"]),
        key_bytes=int(properties["raw_key_size"]),
        value_bytes=int(properties["raw_value_size"]),
        entries=int(properties["num_entries"]),
        deletions=int(properties.get("num_deletions", properties.get("kDeletedKeys", 0))),
        range_deletions=int(properties.get("num_range_deletions", 0)),
        merges=int(properties.get("num_merge_operands", 0)),
    )
