"""From a LevelDB step's raw files to its reading."""

import re
from typing import Any

from rockslab.engines.db_bench import amplification, timing
from rockslab.engines.db_bench.output import Tick, results
from rockslab.engines.db_bench.timeline import throughput
from rockslab.engines.engine import Progress
from rockslab.engines.leveldb import output
from rockslab.engines.leveldb.workload import READS, Workload
from rockslab.engines.raw import Command, RawStep, Reading, Timeline
from rockslab.phrases import show_bytes

_ERRORS = ("Compaction error", "IO error", "Corruption:", "No space left")


def progress(command: Command, seconds: float, stderr: str) -> Progress:
    counts = re.findall(r"finished (\d+) ops", stderr)
    return Progress(int(counts[-1]) / Workload(command.flags).number("num") if counts else None)


def readings(raw: RawStep) -> list[Reading]:
    load = Workload(raw.command.flags)
    if raw.status not in ("finished", "time-limit"):
        return []
    marks, figures = list(output.marks((raw.folder / "stderr").read_bytes())), output.log_figures(raw.lines("LOG"))
    if raw.status == "time-limit":
        counts = [mark.operations for mark in marks]
        reading = timing.cut_short(
            raw, load.benchmark, counts, None if load.benchmark in READS else load.entry_bytes, figures
        )
        return [reading.but(timelines=_timelines(raw, marks), problems=(*reading.problems, *_logged_errors(raw)))]
    found = (result for result in results(raw.lines("stdout")) if result["benchmark"] == load.benchmark)
    if load.benchmark in READS:
        return [_of_reads(raw, load, result, marks) for result in found]
    return [_reading(raw, load, result, marks, figures) for result in found]


def _of_reads(raw: RawStep, load: Workload, result: dict[str, Any], marks: list[output.Mark]) -> Reading:
    """µs/op is the readers' mean time. A background writer is left out of it, and its rate is not printed."""
    seconds = result["micros_per_op"] * load.number("num") / 1e6
    percentiles, hit_rate = output.percentiles(raw.lines("stdout")), result.get("found", 0) / load.number("num")
    missed = f"{hit_rate:.2%} of lookups found their key, not 100%. Check that the load has the same key size."
    return Reading(
        benchmark=load.benchmark,
        metrics={
            "seconds": round(seconds, 3),
            "ops_per_sec": round(load.operations / seconds),
            "micros_per_op": round(1e6 * seconds / load.operations, 4),
            "hit_rate": hit_rate,
            **percentiles,
        },
        problems=(*_logged_errors(raw), *([missed] if hit_rate < 1 else [])),
        warnings=(timing.CLOSED_LOOP,) if percentiles else (),
        timelines=_timelines(raw, marks, Tick(0, load.operations, 0, seconds)),
        window=timing.window(raw, seconds),
    )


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
    }
    return Reading(
        benchmark=load.benchmark,
        metrics=metrics,
        problems=(*_logged_errors(raw), *_lost_data(raw, load)),
        warnings=(*amplification.warnings(metrics, with_wal=True), *([timing.CLOSED_LOOP] if percentiles else [])),
        timelines=_timelines(raw, marks, Tick(0, load.operations, 0, seconds)),
        window=timing.window(raw, seconds),
    )


def _timelines(raw: RawStep, marks: list[output.Mark], end: Tick | None = None) -> dict[str, Timeline]:
    """A line has the time of the first sample that saw it, and of the lines in one sample the last counts."""
    done = {seconds: mark.operations for mark in marks if (seconds := raw.seconds_at("stderr", mark.offset))}
    ticks = [Tick(0, operations, 0, seconds) for seconds, operations in done.items()]
    if end:
        ticks = [*(tick for tick in ticks if tick.seconds < end.seconds and tick.operations < end.operations), end]
    timeline = throughput(ticks)
    return {"ops_per_sec": timeline} if timeline else {}


def _logged_errors(raw: RawStep) -> list[str]:
    """A failed compaction ends the program only if a write comes after it."""
    errors = [line.strip() for line in raw.lines_with("LOG", _ERRORS) if "Deleting DB during" not in line]
    return [f"LevelDB reported an error in LOG: {line[:300]}" for line in errors[:1]]


def _lost_data(raw: RawStep, load: Workload) -> list[str]:
    """LevelDB has no count of its writes to ask for, but values cannot shrink far below their compression ratio."""
    ratio = min(1.0, float(load.flags.get("compression_ratio", 0.5)))
    expected = (raw.command.expect["distinct_keys"] or 0) * load.number("value_size") * ratio
    if (stored := amplification.database_bytes(raw)) >= 0.8 * expected:
        return []
    return [
        f"The database holds {show_bytes(stored)}, and its values alone take {show_bytes(expected)}. Data was lost."
    ]
