"""When flushes, compactions and write stalls were in progress, from the LOG of LevelDB or of RocksDB from 2.6 on."""

import re
from bisect import bisect_right
from collections import defaultdict
from datetime import datetime, timedelta
from typing import Literal

from rockslab.engines.raw import RawStep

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
    r"(?P<slowdown>Stalling writes)|"
    r"(?P<stop>Stopping writes|wait for (?:memtable|fewer)|(?:Current memtable full|Too many L0 files); waiting))"
)
_EDGE_BYTES = 1 << 16
_TIME_ZONE_STEP_SECONDS = 900
_PROMPT_SECONDS = 2


def background_work(raw: RawStep) -> dict[JobKind, Spans] | None:
    """None if the step left no LOG with times."""
    if not (edges := _first_and_last_time(raw)):
        return None
    zero = _step_start(raw, *edges)
    last = (edges[1] - zero).total_seconds()
    spans: dict[JobKind, Spans] = {"flush": [], "compaction": [], "slowdown": [], "stop": []}
    running: dict[tuple[JobKind, str], float] = {}
    job_ends: dict[str | None, list[float]] = defaultdict(list)
    stalls: dict[str | None, list[tuple[float, JobKind]]] = defaultdict(list)
    for match in filter(None, map(_LINE.match, raw.lines_with("LOG", _SIGNS))):
        seconds = (_time(match["original"] or match["written"]) - zero).total_seconds()
        event = str(match.lastgroup)
        if event in ("slowdown", "stop"):
            stalls[match["family"]].append((seconds, "stop" if event == "stop" else "slowdown"))
            continue
        kind: JobKind = "flush" if event.startswith("flush") else "compaction"
        if event.endswith("_end"):
            job_ends[match["family"]].append(seconds)
            if (kind, match["thread"]) in running:
                spans[kind].append((running.pop((kind, match["thread"])), seconds))
        else:
            running[kind, match["thread"]] = seconds
    for (kind, _), start in running.items():
        spans[kind].append((start, last))
    for family, starts in stalls.items():
        # RocksDB logs no end of a stall. It decides again after each job, and logs again if the stall goes on.
        # Old releases do not name the column family of a stall.
        ends = job_ends[family] if family else [end for found in job_ends.values() for end in found]
        decisions = sorted([*ends, *(start for start, _ in starts), last])
        for start, kind in starts:
            spans[kind].append((start, decisions[min(bisect_right(decisions, start), len(decisions) - 1)]))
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

    Usually the LOG begins with the process. If it begins later, as after a second open, it ends with the process.
    """
    started = datetime.fromisoformat(raw.outcome["started"].removesuffix("Z"))
    if (first - started).total_seconds() % _TIME_ZONE_STEP_SECONDS < _PROMPT_SECONDS:
        return first
    return min(first, last - timedelta(seconds=raw.outcome["seconds"]))
