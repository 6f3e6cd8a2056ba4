"""From a LevelDB step's raw files to its reading."""

import re
from typing import Any

from rockslab.engines.abilities import Progress
from rockslab.engines.db_bench.output import results
from rockslab.engines.leveldb import output
from rockslab.engines.leveldb.workload import READS, Workload
from rockslab.engines.raw import Command, RawStep, Reading
from rockslab.engines.rocksdb import amplification, drain, timing
from rockslab.engines.rocksdb.timing import Tick
from rockslab.findings import Finding
from rockslab.findings.notes import Note
from rockslab.findings.problems import Problem

_ERRORS = ("Compaction error", "IO error", "Corruption:", "No space left")


def progress(command: Command, seconds: float, stderr: str) -> Progress:
    counts = re.findall(r"finished (\d+) ops", stderr)
    return Progress(int(counts[-1]) / Workload(command.flags).operations_per_thread if counts else None)


def readings(raw: RawStep) -> list[Reading]:
    load = Workload(raw.command.flags)
    if raw.status not in ("finished", "time-limit"):
        return []
    if raw.command.until_idle:
        return [Reading(benchmark=raw.command.step, findings=tuple(_logged_errors(raw)))]
    marks, figures = list(output.marks((raw.folder / "stderr").read_bytes())), output.log_figures(raw.lines("LOG"))
    if raw.drain and figures:
        later = output.log_figures(raw.drain.lines("LOG"), with_recovery=True)
        figures["table_written_bytes"] += later.get("table_written_bytes", 0)
    if raw.status == "time-limit":
        counts = [mark.operations for mark in marks]
        reading = timing.cut_short(
            raw, load.benchmark, counts, None if load.benchmark in READS else load.entry_bytes, figures
        )
        return [timing.with_throughput(reading.with_findings(_logged_errors(raw)), _ticks(raw, marks))]
    printed = [result for result in results(raw.lines("stdout")) if result["benchmark"] == load.benchmark]
    if load.benchmark in READS:
        return [_of_reads(raw, load, result, marks) for result in printed]
    return [_reading(raw, load, result, marks, figures) for result in printed]


def _of_reads(raw: RawStep, load: Workload, result: dict[str, Any], marks: list[output.Mark]) -> Reading:
    """µs/op is the readers' mean time. A background writer is left out of it, and its rate is not printed."""
    seconds = result["micros_per_op"] * load.operations_per_thread / 1e6
    percentiles = output.percentiles(raw.lines("stdout"))
    hit_rate = result.get("found", 0) / load.operations_per_thread
    findings = _logged_errors(raw)
    if hit_rate < 1:
        findings.append(Problem.KEYS_MISSED(hit_rate=hit_rate))
    if percentiles:
        findings.append(Note.CLOSED_LOOP())
    reading = Reading(
        benchmark=load.benchmark,
        metrics={
            "seconds": round(seconds, 3),
            "ops_per_sec": round(load.operations / seconds),
            "micros_per_op": round(1e6 * seconds / load.operations, 4),
            "hit_rate": hit_rate,
            **percentiles,
        },
        lookups_per_sec=load.operations / seconds,
        findings=tuple(findings),
        window=timing.window(raw, seconds),
    )
    return timing.with_throughput(reading, _ticks(raw, marks, Tick(0, load.operations, 0, seconds)))


def _reading(
    raw: RawStep, load: Workload, result: dict[str, Any], marks: list[output.Mark], figures: dict[str, float]
) -> Reading:
    put_bytes, keys = load.operations * load.entry_bytes, raw.command.expect["distinct_keys"]
    # µs/op gives the threads' mean time. MB/s, which is rounded to a tenth, shows if the slowest took longer.
    seconds = result["micros_per_op"] * load.operations / load.number("threads") / 1e6
    seconds = max(seconds, put_bytes / 2**20 / (result["mb_per_sec"] + 0.05))
    percentiles = output.percentiles(raw.lines("stdout"))
    metrics = {
        "seconds": round(seconds, 3),
        "ops_per_sec": round(load.operations / seconds),
        "micros_per_op": round(1e6 * seconds / load.operations, 4),
        "mb_per_sec": result["mb_per_sec"],
        "writes_stored": load.operations,
        **percentiles,
        **figures,
        **amplification.of_writes(raw, put_bytes, figures),
        **amplification.of_space(raw, keys and keys * load.entry_bytes),
        **drain.of_reopening(raw, seconds, load.operations / seconds),
    }
    findings = [*_logged_errors(raw), *_lost_data(raw, load), *drain.problems(raw)]
    findings += amplification.warnings(metrics, with_wal=True)
    if percentiles:
        findings.append(Note.CLOSED_LOOP())
    reading = Reading(
        benchmark=load.benchmark,
        metrics=metrics,
        findings=tuple(findings),
        window=timing.window(raw, seconds),
    )
    return timing.with_throughput(reading, _ticks(raw, marks, Tick(0, load.operations, 0, seconds)))


def _ticks(raw: RawStep, marks: list[output.Mark], end: Tick | None = None) -> list[Tick]:
    """A line has the time of the first sample that saw it, and of the lines in one sample the last counts."""
    done = {seconds: mark.operations for mark in marks if (seconds := raw.seconds_at("stderr", mark.offset))}
    ticks = [Tick(0, operations, 0, seconds) for seconds, operations in done.items()]
    if end:
        ticks = [*(tick for tick in ticks if tick.seconds < end.seconds and tick.operations < end.operations), end]
    return ticks


def _logged_errors(raw: RawStep) -> list[Finding]:
    """A failed compaction ends the program only if a write comes after it."""
    errors = [line.strip() for line in raw.lines_with("LOG", _ERRORS) if "Deleting DB during" not in line]
    return [Problem.ERROR_LOGGED(program="LevelDB", file="LOG", output=line[:300]) for line in errors[:1]]


def _lost_data(raw: RawStep, load: Workload) -> list[Finding]:
    """LevelDB has no count of its writes to ask for, but values cannot shrink far below their compression ratio."""
    ratio = min(1.0, float(load.flags.get("compression_ratio", 0.5)))
    expected = (raw.command.expect["distinct_keys"] or 0) * load.number("value_size") * ratio
    if (stored := amplification.database_bytes(raw)) >= 0.8 * expected:
        return []
    return [Problem.DATA_LOST(stored_bytes=stored, value_bytes=round(expected))]
