"""What the LOG of LevelDB, or of RocksDB from 2.6 on, says of flushes, compactions, write stalls and writes."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from rockslab.engines.raw import RawStep
from rockslab.engines.rocksdb.log_summary.stamps import TIME_ZONE_STEP_SECONDS
from rockslab.engines.rocksdb.stall_causes import StallCause, cause_of_stall

JobKind = Literal["flush", "compaction", "slowdown", "stop"]
Spans = list[tuple[float, float]]
"""Pairs of a start and an end, in seconds of the step."""

# These text lines are the same in every release. Old releases have no JSON events.
_SIGNS = ("Level-0 ", "Compacting ", "Compacted ", "Moved #", "ing writes because", "wait for ", "; waiting...")
_TIME = r"\d{4}/\d\d/\d\d-\d\d:\d\d:\d\d\.\d{6}"
_LINE = re.compile(
    # A line that was buffered has its own time after the time at which it was written.
    rf"(?P<written>{_TIME}) (?P<thread>\w+) (?:\(Original Log Time (?P<original>{_TIME})\) )?"
    r"(?:\[[A-Z]+\] )?(?:\[[^\]]*:\d+\] )?(?:\[(?P<family>[^\]]*)\] )?(?:\[JOB \d+\] )?(?:"
    r"(?P<flush>Level-0 (?:flush )?table #\d+: started)|(?P<flush_end>Level-0 (?:flush )?table #\d+: \d+ bytes)|"
    r"(?P<compaction>Compacting \d+@)|(?P<compaction_end>Compacted \d+@)|(?P<move_end>Moved #)|"
    r"(?P<commit>Level-0 commit .*memtable #1 done)|(?P<slowdown>Stalling writes)|"
    r"(?P<stop>Stopping writes|wait for (?:memtable|fewer)|(?:Current memtable full|Too many L0 files); waiting))"
)
_OPENED = "DB pointer "
_EDGE_BYTES = 1 << 16
_PROMPT_SECONDS = 2

COUNTED_SIGNS = _EVENT, _SLOWDOWN, _STOP = ("EVENT_LOG_v1", "] Stalling writes because", "] Stopping writes because")
_TABLE_MADE = re.compile(r'"event": "table_file_creation".*?"file_size": (\d+)')
_BLOB_MADE = re.compile(r'"event": "blob_file_creation".*?"total_blob_bytes": (\d+)')
_SEQUENCE = re.compile(r"last_sequence is (\d+)")


class _Event(NamedTuple):
    name: str
    """A group of `_LINE`."""
    seconds: float
    thread: str
    family: str | None

    @property
    def ends_job(self) -> bool:
        return self.name.endswith("_end")


def counters(lines: Iterable[str]) -> dict[str, float]:
    """Every step has a LOG, whatever its flags, and only the LOG covers the flush at the close.

    It is enough to give the lines that have one of `COUNTED_SIGNS`.
    """
    figures: dict[str, float] = dict.fromkeys(("table_written_bytes", "write_slowdowns", "write_stops"), 0)
    logs_events = False
    for line in lines:
        if _EVENT in line:
            logs_events = True
            if match := _TABLE_MADE.search(line) or _BLOB_MADE.search(line):
                figures["table_written_bytes"] += int(match[1])
        elif _SLOWDOWN in line:
            figures["write_slowdowns"] += 1
        elif _STOP in line:
            figures["write_stops"] += 1
    return figures if logs_events else {}


def names(raw: RawStep) -> list[str]:
    """The step's copies of a LOG: one for each database."""
    return [name for name in raw.command.keep if name.startswith("LOG")] or ["LOG"]


def lines_with(raw: RawStep, signs: tuple[str, ...]) -> Iterator[str]:
    """Of all its databases."""
    for name in names(raw):
        yield from raw.lines_with(name, signs)


def counters_between(raw: RawStep, start: float, end: float) -> dict[str, float]:
    """`counters` for these seconds of the step. Empty if it left no LOG with times."""
    if not (edges := _first_and_last_time(raw)):
        return {}
    zero = _step_start(raw, *edges)
    first, last = (f"{zero + timedelta(seconds=seconds):%Y/%m/%d-%H:%M:%S.%f}" for seconds in (start, end))
    return counters(line for line in lines_with(raw, COUNTED_SIGNS) if first <= line[: len(first)] <= last)


def stalls_by_cause(raw: RawStep) -> Counter[StallCause | None]:
    """The number of slowdowns and stops, with None for another cause."""
    return Counter(map(cause_of_stall, lines_with(raw, (_SLOWDOWN, _STOP))))


def last_sequence(raw: RawStep, log_name: str) -> int | None:
    """The number of writes that the database held when it was opened."""
    for line in raw.lines_with(log_name, ("last_sequence is ",)):
        if match := _SEQUENCE.search(line):
            return int(match[1])
    return None


def background_work(raw: RawStep) -> dict[JobKind, Spans] | None:
    """When each kind of job and stall was in progress. None if the step left no LOG with times."""
    if not (edges := _first_and_last_time(raw)):
        return None
    zero = _step_start(raw, *edges)
    last_second = (edges[1] - zero).total_seconds()
    work: dict[JobKind, Spans] = defaultdict(list)
    for name in names(raw):
        events = []
        for line in raw.lines_with(name, _SIGNS):
            if match := _LINE.match(line):
                seconds = (_time(match["original"] or match["written"]) - zero).total_seconds()
                events.append(_Event(str(match.lastgroup), seconds, match["thread"], match["family"]))
        for kind, spans in (_jobs(events, last_second) | _stalls(events, last_second)).items():
            work[kind] += spans
    return dict(work)


def _job_spans(raw: RawStep) -> Spans:
    work = background_work(raw)
    return work["flush"] + work["compaction"] if work else []


def busy_seconds(raw: RawStep) -> float:
    """From the start of the first flush or compaction to the end of the last."""
    spans = _job_spans(raw)
    return max(end for _, end in spans) - min(start for start, _ in spans) if spans else 0.0


def busy_after(raw: RawStep, measured_seconds: float) -> float:
    """How long flushes and compactions went on after a benchmark that began when the database had been opened."""
    if not (spans := _job_spans(raw)) or not (edges := _first_and_last_time(raw)):
        return 0.0
    opened = [_time(match[0]) for line in raw.lines_with("LOG", (_OPENED,)) if (match := re.match(_TIME, line))]
    began = (max(opened, default=edges[0]) - _step_start(raw, *edges)).total_seconds()
    return max(0.0, max(end for _, end in spans) - began - measured_seconds)


def compacting_share(raw: RawStep, window: tuple[float, float]) -> float:
    """The share of these seconds of the step in which a compaction ran."""
    work = background_work(raw)
    covered, reached = 0.0, window[0]
    for start, end in sorted(work["compaction"] if work else ()):
        covered += max(0.0, min(end, window[1]) - max(start, reached))
        reached = max(reached, end)
    return covered / max(1e-3, window[1] - window[0])


def _jobs(events: list[_Event], last_second: float) -> dict[JobKind, Spans]:
    spans: dict[JobKind, Spans] = {"flush": [], "compaction": []}
    running: dict[tuple[JobKind, str], float] = {}
    for event in events:
        kind: JobKind = "flush" if event.name.startswith("flush") else "compaction"
        if event.name == kind:
            running[kind, event.thread] = event.seconds
        elif event.ends_job and (kind, event.thread) in running:
            spans[kind].append((running.pop((kind, event.thread)), event.seconds))
    for (kind, _), start in running.items():
        spans[kind].append((start, last_second))
    return spans


def _stalls(events: list[_Event], last_second: float) -> dict[JobKind, Spans]:
    """RocksDB logs no end of a stall. It decides again after each job, and logs again if the stall goes on."""
    spans: dict[JobKind, Spans] = {"slowdown": [], "stop": []}
    ends = [event for event in events if event.ends_job]
    # Memtables are freed in order, so a flush that has ended may still wait for an older one.
    if commits := [event for event in events if event.name == "commit"]:
        ends = commits + [event for event in ends if event.name != "flush_end"]
    by_family: dict[str | None, list[_Event]] = defaultdict(list)
    for event in events:
        if event.name in spans:
            by_family[event.family].append(event)
    for family, stalls in by_family.items():
        # Old releases do not name the column family of a stall.
        job_ends = [event for event in ends if not family or event.family == family]
        decisions = sorted([*(event.seconds for event in (*job_ends, *stalls)), last_second])
        for stall in stalls:
            following = min(bisect_right(decisions, stall.seconds), len(decisions) - 1)
            spans["stop" if stall.name == "stop" else "slowdown"].append((stall.seconds, decisions[following]))
    return spans


def _time(text: str) -> datetime:
    return datetime.fromisoformat(text.replace("/", "-"))


def _first_and_last_time(raw: RawStep) -> tuple[datetime, datetime] | None:
    path = raw.folder / "LOG"
    if not path.is_file():
        return None
    with path.open("rb") as file:
        head = file.read(_EDGE_BYTES)
        file.seek(max(0, path.stat().st_size - _EDGE_BYTES))
        times = re.findall(rf"(?m)^{_TIME}", (head + b"\n" + file.read()).decode(errors="replace"))
    return (_time(times[0]), _time(times[-1])) if times else None


def _step_start(raw: RawStep, first: datetime, last: datetime) -> datetime:
    """The start of the process on the LOG's clock, which is the host's local time.

    Where the runner did not record it: usually the LOG begins with the process. If it begins later, as after a second
    open, it ends with the process.
    """
    if "local_start" in raw.outcome:
        recorded = datetime.fromisoformat(raw.outcome["local_start"])
        # A step's `env` may give it another time zone.
        if recorded <= first <= recorded + timedelta(seconds=raw.outcome["seconds"]):
            return recorded
    if "started" not in raw.outcome:
        return first
    started = datetime.fromisoformat(raw.outcome["started"].removesuffix("Z"))
    if (first - started).total_seconds() % TIME_ZONE_STEP_SECONDS < _PROMPT_SECONDS:
        return first
    return min(first, last - timedelta(seconds=raw.outcome["seconds"]))
