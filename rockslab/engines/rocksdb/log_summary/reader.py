"""Finding the lines that tell something, whatever stands before them, and handing each to its reader."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import islice

import orjson

from rockslab.engines.rocksdb.log_summary.dumps import DumpReader
from rockslab.engines.rocksdb.log_summary.events import LEVEL0_FILES, EventReader
from rockslab.engines.rocksdb.log_summary.model import LogSummary
from rockslab.engines.rocksdb.log_summary.openings import Openings
from rockslab.engines.rocksdb.log_summary.stamps import TIME_ZONE_STEP_SECONDS, stamp_of
from rockslab.engines.rocksdb.options_file import OptionsFile
from rockslab.engines.rocksdb.stall_causes import cause_of_stall

_FAMILY = re.compile(r"\[([^][]*)\]:? (?:\[JOB (\d+)\] )?$")
_SHAPE = re.compile(r"files\[([\d ]+)\](?: max score ([\d.]+))?")
# An error's own words may hold a path or a key, so they are never kept.
_ERROR_WORDS = {
    "No space left": "the disk was full",
    "quota exceeded": "the disk quota was used up",
    "Max allowed space": "the files had reached their allowed size",
    "Too many open files": "too many files were open",
    "File too large": "a file outgrew its limit",
    "Permission denied": "permission was denied",
    "Read-only file system": "the filesystem was read-only",
    "No such file": "a file was missing",
    "Corruption": "a file was corrupt",
    "IO error": "the drive or the filesystem reported an error",
}
_LONGEST_DELAY_SECONDS = 5
_LATEST_TIME, _DAY_SECONDS = 4e9, 86400
_MOST_INPUT_LINES = 200
_STAMPED_WITHIN_CHARACTERS = 1 << 17
"""RocksDB cuts an entry at half of this."""
_DAMAGE = (ValueError, LookupError, TypeError, AttributeError, OverflowError)
"""What a line may cause that was cut, or that two writers have mixed up. Such a line is left out."""


class LogReader:
    def __init__(self, beside: OptionsFile | None) -> None:
        self._openings = Openings(beside)
        self._summary = LogSummary()
        self._events = EventReader(self._summary, self._openings.write_buffer_bytes)
        self._worked_until = 0.0
        """The time of the last event or dump."""
        self._dumps = DumpReader(lambda: self._summary)
        self._following: Callable[[str], None] | None = None
        """It takes the lines that go on from the last sign, and have none of their own."""
        self._before = ""
        """The current line, up to its sign."""
        readers = self._dumps.readers() | {
            r"EVENT_LOG_v1 \{": self._event,
            "Flushing memtable ": self._job,
            r"Compacting (?=\d+@)": self._job,
            "Flush lasted ": self._flush_time,
            "Level summary: ": self._shape,
            "MB/sec: ": self._compacted,
            "Moving #": self._move,
            "Moved #": self._moved,
            "Stalling writes because ": self._stall,
            "Stopping writes because ": self._stall,
            "Flushing all column families with data in WAL": self._full_wal,
            "Waiting after background ": self._error,
            "Background IO error ": self._error,
            "RocksDB version: ": self._version,
            "Recovering from manifest": self._opening,
            r"Options for column family \[": self._family_options,
            r"Options\.": self._option,
            r"SetOptions\(\) on column family \[": self._set_options,
            r"Set options on column family \[": self._set_options,
            r"SetDBOptions\(\), inputs": self._set_options,
            "STATISTICS:": self._statistics,
            "DUMPING STATS": self._dump,
            "Shutdown: canceling": self._shutdown,
        }
        # Each sign begins with a capital and has no group, so the search can skip most characters at once.
        self._any_sign = re.compile(f"({'|'.join(readers)})[^\n]*")
        self._readers = readers
        self._reader_of = lru_cache(maxsize=1024)(self._find_reader)

    def read(self, block: str) -> None:
        """One of many blocks of whole lines."""
        if self._summary.first is None:
            self._advance_to_first(block.split("\n"))
        read_until = 0
        for match in self._any_sign.finditer(block):
            start = match.start()
            line_start = block.rfind("\n", 0, start) + 1
            if self._following:
                self._hand_on(block[read_until:line_start])
            read_until = match.end()
            self._following, self._before = None, block[line_start:start]
            try:  # noqa: SIM105, because `suppress` would take a fifth of the time.
                self._reader_of(match[1])(match[0])
            except _DAMAGE:
                pass
        self._hand_on(block[read_until:])
        last_lines = block[-_STAMPED_WITHIN_CHARACTERS:].split("\n")
        self._advance(next(filter(None, map(stamp_of, reversed(last_lines))), 0))

    def summary(self) -> LogSummary:
        summary, openings = self._summary, self._openings
        self._events.close(summary.last)
        was_read_since = summary.reads and summary.dump.time >= openings.latest.time
        if summary.flushes and openings.have_changed and not was_read_since:
            summary.options_changed = openings.latest.time
        else:
            self._use_latest_header()
        summary = self._summary
        for name in (*openings.family_names(), *summary.families):
            summary.family(name).options = openings.options_of(name)
        return summary

    def _advance_to_first(self, lines: list[str]) -> None:
        """A line that was cut may begin with another date, such as that of the build."""
        stamps = list(islice(filter(None, map(stamp_of, lines)), 2))
        if stamps:
            self._advance(stamps[0] if abs(stamps[0] - stamps[-1]) < _DAY_SECONDS else stamps[-1])

    def _advance(self, time: float) -> None:
        if not 0 < time < _LATEST_TIME:
            return
        if self._summary.first is None:
            self._summary.first = self._summary.activity.start = time
        self._summary.last = time

    def _find_reader(self, sign: str) -> Callable[[str], None]:
        """The sign lacks what its pattern only looks ahead to."""
        by_pattern = self._readers.items()
        return next(reader for pattern, reader in by_pattern if re.fullmatch(pattern.partition("(?=")[0], sign))

    def _hand_on(self, lines: str) -> None:
        for line in lines.split("\n"):
            if self._following:
                self._following(line)

    def _now(self, if_unstamped: float = 0) -> float:
        """The time of the current line. Most lines do not need it."""
        self._advance(stamp_of(self._before) or if_unstamped)
        return self._summary.last

    def _named_family(self) -> re.Match[str]:
        match = _FAMILY.search(self._before[-300:])
        if not match:
            raise LookupError
        return match

    def _use_latest_header(self) -> None:
        """What happened under other options says nothing about these, and is dropped."""
        openings = self._openings
        if self._summary.flushes and openings.have_changed:
            self._summary = self._summary.begun_again(openings.latest.time)
            self._events = EventReader(self._summary, openings.write_buffer_bytes)
        openings.in_force = openings.latest
        self._summary.release = openings.in_force.release

    # The readers. Each takes a line from its sign on.

    def _event(self, text: str) -> None:
        event = orjson.loads(text[len("EVENT_LOG_v1 ") : text.rindex("}") + 1])
        self._summary.has_info_lines = True
        if not self._events.read_file_event(event):
            self._events.read_job_event(event, self._time_of(event["time_micros"] / 1e6))
            self._worked_until = self._summary.last

    def _time_of(self, universal_time: float) -> float:
        """An event may be logged a moment after it happened. It has its own time, in UTC."""
        logged = self._now(if_unstamped=universal_time)
        zone = round((logged - universal_time) / TIME_ZONE_STEP_SECONDS) * TIME_ZONE_STEP_SECONDS
        return universal_time + zone if abs(logged - universal_time - zone) < _LONGEST_DELAY_SECONDS else logged

    def _job(self, text: str) -> None:
        if text.startswith("Flushing"):
            self._use_latest_header()
        family, job = self._named_family().groups()
        self._events.name_job(int(job), family)

    def _flush_time(self, text: str) -> None:
        micros, cpu_micros = map(int, re.findall(r"\d+", text))
        self._events.add_flush_time(int(self._named_family()[2]), micros / 1e6, cpu_micros / 1e6)

    def _shape(self, text: str) -> None:
        family = self._summary.family(self._named_family()[1])
        if match := _SHAPE.search(text):
            counts = list(map(int, match[1].split()))
            family.tree.count(counts)
            family.score = float(match[2] or 0)
            self._summary.activity.add_level(LEVEL0_FILES, self._now(), counts[0])

    def _compacted(self, text: str) -> None:
        self._before, _, text = (self._before + text).partition("compacted to: ")
        self._shape(text)
        if ", records in: " in text and ") OK, records in: " not in text:
            self._events.note_failed_compaction(self._named_family()[1])

    def _move(self, text: str) -> None:
        family = self._summary.family(self._named_family()[1])
        number, level, _ = map(int, re.findall(r"\d+", text))
        family.tree.move(number, level)

    def _moved(self, text: str) -> None:
        self._shape(text)
        family = self._summary.family(self._named_family()[1])
        family.moved_bytes += int(text.partition(" bytes")[0].split()[-1])
        original = self._before.partition("(Original Log Time ")[2]
        delay = (stamp_of(self._before) or 0) - (stamp_of(original) or 0)
        delay = delay if 0 < delay < _LONGEST_DELAY_SECONDS else 0
        self._events.end_stall(family.name, self._now() - delay)

    def _stall(self, text: str) -> None:
        if cause := cause_of_stall(text):
            self._events.begin_stall(self._named_family()[1], cause, "Stopping" in text, self._now())

    def _full_wal(self, _: str) -> None:
        self._summary.full_wal_lines += 1

    def _error(self, text: str) -> None:
        causes = [cause for words, cause in _ERROR_WORDS.items() if words in text]
        self._summary.errors[causes[0] if causes else "of an error that its line names"].add(self._now())

    def _version(self, text: str) -> None:
        if match := re.match(r"RocksDB version: (\d{1,3}\.\d{1,3}(?:\.\d{1,3})?)", text):
            self._openings.begin_header(match[1], self._now())
            self._summary.release = self._summary.release or match[1]

    def _opening(self, _: str) -> None:
        """A rolled LOG repeats the header, but not this line."""
        self._summary.has_info_lines = True
        if self._worked_until:
            self._events.close(self._worked_until)
            self._summary.closed_seconds += max(0.0, self._now() - self._worked_until)
        self._worked_until = 0

    def _family_options(self, text: str) -> None:
        self._openings.being_read.name_family(text[text.index("[") + 1 : text.rindex("]")])

    def _option(self, text: str) -> None:
        self._openings.being_read.read_option(text.removeprefix("Options."))
        if text.startswith("Options.table_factory"):
            self._following = self._openings.being_read.read_table_option

    def _set_options(self, text: str) -> None:
        family = text[text.index("[") + 1 : text.index("]")] if "[" in text else None
        inputs: list[str] = []

        def read_input(line: str) -> None:
            if "succeeded" in line:
                for given in inputs:
                    self._openings.latest.change(family, given)
            if "succeeded" in line or "failed" in line or len(inputs) > _MOST_INPUT_LINES:
                self._following = None
            inputs.append(line)

        self._following = read_input

    def _statistics(self, _: str) -> None:
        self._following = self._dumps.read_statistic

    def _shutdown(self, _: str) -> None:
        self._worked_until = self._now()
        self._events.end_stalls(self._worked_until)

    def _dump(self, _: str) -> None:
        self._summary.has_info_lines = True
        self._worked_until = self._now()
