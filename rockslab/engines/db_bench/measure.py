"""From a db_bench step's raw files to its readings."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import Any

from rockslab.engines.db_bench import amplification, counters, output, timing
from rockslab.engines.db_bench.checks import CHECKS, logged_error
from rockslab.engines.db_bench.timeline import throughput
from rockslab.engines.db_bench.workload import Workload
from rockslab.engines.engine import Progress
from rockslab.engines.raw import Command, RawStep, Reading, Timeline

_PLAIN_WRITES = ("fillseq", "fillbatch", "fillrandom", "filluniquerandom", "fillsync", "overwrite")
_SEQUENCE = re.compile(r"last_sequence is (\d+)")


def progress(command: Command, seconds: float, stderr: str) -> Progress:
    load = Workload(command.flags)
    latest = {tick.thread: tick for tick in output.ticks(stderr.splitlines()) if _is_measured(tick, load)}.values()
    rate = sum(tick.ops_per_sec for tick in latest) / len(latest) * load.number("threads") if latest else None
    if len(load.measured) > 1:
        return Progress(None, rate)
    if duration := load.number("duration"):
        return Progress(seconds / duration, rate)
    done = min((tick.operations for tick in latest), default=None)
    return Progress(done and done / load.operations_per_thread, rate)


def _is_measured(tick: output.Tick, load: Workload) -> bool:
    """The background writer is thread 0, and is no part of the result."""
    return tick.thread > 0 or not load.has_background_writer


def readings(raw: RawStep, earlier: Sequence[RawStep] = ()) -> list[Reading]:
    load = Workload(raw.command.flags)
    name = ",".join(load.measured)
    if raw.status == "time-limit":
        return [_unfinished(raw, load, name)]
    if raw.status != "finished":
        return []
    if not load.measured:
        return [Reading(benchmark=raw.command.step, problems=tuple(filter(None, [logged_error(raw, name, {})])))]
    results = [result for result in output.results(raw.lines("stdout")) if result["benchmark"] in load.measured]
    missing = set(load.measured) - {result["benchmark"] for result in results}
    found = [_reading(raw, load, result, index if len(results) > 1 else None) for index, result in enumerate(results)]
    if load.measured == ["compact"] and earlier:
        found = [one.but(metrics=one.metrics | _with_load(earlier[-1], raw, one)) for one in found]
    problem = "db_bench exited 0 but printed no result for it. See its stderr."
    return found + [Reading(benchmark=benchmark, problems=(problem,)) for benchmark in sorted(missing)]


def _with_load(before: RawStep, raw: RawStep, compaction: Reading) -> dict[str, float]:
    """A timed load and its compaction as one job, from start to exit: the flush at the load's close is part of it."""
    load = Workload(before.command.flags)
    if not (before.command.timed and len(load.measured) == 1 and load.measured[0].startswith("fill")):
        return {}
    loaded = next(iter(readings(before)), Reading(benchmark="")).metrics
    if "put_bytes" not in loaded:
        return {}
    seconds = before.outcome["seconds"] + raw.outcome["seconds"]
    tables = [metrics.get("table_written_bytes") for metrics in (loaded, compaction.metrics)]
    device = [amplification.device_written_bytes(step) for step in (before, raw)]
    total = {
        "seconds": round(seconds, 3),
        "ops_per_sec": round(loaded["writes_stored"] / seconds),
        "mb_per_sec": round(amplification.database_bytes(raw) / 2**20 / seconds, 1),
        **amplification.ratios(loaded["put_bytes"], _sum_of_all(tables), _sum_of_all(device)),
    }
    return {f"total_{name}": value for name, value in total.items()}


def _sum_of_all(counts: Sequence[float | None]) -> float | None:
    return None if None in counts else sum(count or 0 for count in counts)


def _counters(raw: RawStep) -> dict[str, float]:
    """Statistics come last, on stdout, so they replace what the progress lines said."""
    logged = counters.of_log(raw.lines_with("LOG", counters.LOG_SIGNS))
    return logged | counters.of_output(chain(raw.lines("stderr"), raw.lines("stdout")))


def _put_bytes_each(load: Workload) -> int | None:
    """Of a write, where all of them are alike."""
    plain = all(name in _PLAIN_WRITES or name.endswith("whilewriting") for name in load.measured)
    return load.entry_bytes if plain and load.flags.get("value_size_distribution_type", "fixed") == "fixed" else None


def _unfinished(raw: RawStep, load: Workload, name: str) -> Reading:
    done: dict[int, int] = {}
    counts = []
    for tick in output.ticks(raw.lines("stderr")):
        if _is_measured(tick, load):
            done[tick.thread] = tick.operations
            counts.append(sum(done.values()))
    each = None if load.has_background_writer or len(load.measured) > 1 else _put_bytes_each(load)
    reading = timing.cut_short(raw, name, counts, each, _counters(raw))
    problems = (*reading.problems, *filter(None, [logged_error(raw, name, reading.metrics)]))
    return reading.but(timelines=_timelines(raw, load), problems=problems)


def _reading(raw: RawStep, load: Workload, result: dict[str, Any], position: int | None) -> Reading:
    benchmark = result["benchmark"]
    if "ops_per_sec" not in result:
        return Reading(benchmark=benchmark, problems=("The result has no ops/sec. Is this LevelDB's db_bench?",))
    metrics = _metrics(result, load)
    if position is None:
        metrics |= _writes(raw, load, result) | _counters(raw)
        metrics |= _amplification(raw, load, metrics)
    problems = tuple(problem for check in CHECKS if (problem := check(raw, benchmark, metrics)))
    return Reading(
        benchmark=benchmark,
        parameters={} if position is None else {"position": str(position + 1)},
        metrics=metrics,
        problems=problems,
        warnings=_warnings(raw, load, metrics),
        timelines=_timelines(raw, load) if position is None else {},
        details={name: result[name] for name in ("histograms", "compaction", "totals") if name in result}
        | {"printed_micros_per_op": result["micros_per_op"]},
        window=timing.window(raw, metrics["seconds"]) if position is None else None,
    )


def _seconds(result: dict[str, Any], load: Workload) -> float:
    """Releases before 7.3 do not print it."""
    if "seconds" in result:
        return float(result["seconds"])
    if result["benchmark"] == "compact":
        return float(result["micros_per_op"]) / 1e6
    operations = load.operations_per_thread * load.number("threads")
    return float(load.number("duration") or operations / max(1, result["ops_per_sec"]))


def _metrics(result: dict[str, Any], load: Workload) -> dict[str, float]:
    metrics = {name: value for name, value in result.items() if name.endswith("_us") or name == "mb_per_sec"}
    metrics["seconds"] = _seconds(result, load)
    if result["benchmark"] != "compact" and result["ops_per_sec"]:
        # Wall time over all operations, as published. From 6.0 db_bench prints the threads' summed time instead.
        metrics |= {"ops_per_sec": result["ops_per_sec"], "micros_per_op": round(1e6 / result["ops_per_sec"], 4)}
    if result.get("lookups"):
        metrics |= {"hit_rate": result["found"] / result["lookups"], "lookups_per_thread": result["lookups"]}
    return metrics


def _sequence(raw: RawStep, log: str) -> int | None:
    lines = raw.lines_with(log, ("last_sequence is ",))
    return next((int(match[1]) for line in lines if (match := _SEQUENCE.search(line))), None)


def _writes(raw: RawStep, load: Workload, result: dict[str, Any]) -> dict[str, float]:
    before = _sequence(raw, "LOG") if load.number("use_existing_db") else 0
    after = _sequence(raw, "count/LOG")
    if before is None or after is None:
        return {}
    metrics: dict[str, float] = {"writes_stored": after - before}
    if load.has_background_writer:
        metrics["writes_per_sec"] = round((after - before) / max(0.001, _seconds(result, load)))
    if asked := load.writes_asked_per_sec:
        metrics["writes_asked_per_sec"] = asked
    return metrics


def _amplification(raw: RawStep, load: Workload, metrics: dict[str, float]) -> dict[str, float]:
    least, most = raw.command.expect["hit_rate"]
    each, share = _put_bytes_each(load), least if least == most else None
    found = amplification.of_writes(raw, each and each * metrics.get("writes_stored", 0), metrics)
    if each or load.measured == ["compact"]:
        found |= amplification.of_space(raw, share and share * load.number("num") * load.entry_bytes)
    return found


def _warnings(raw: RawStep, load: Workload, metrics: dict[str, float]) -> tuple[str, ...]:
    warnings = amplification.warnings(metrics, with_wal=not load.number("disable_wal"))
    asked, reached = metrics.get("writes_asked_per_sec"), metrics.get("writes_per_sec", 0)
    if asked and reached < 0.9 * asked:
        warnings.append(
            f"The writer reached {reached / asked:.0%} of the rate asked for, so reads met less contention."
        )
    if "hit_rate" in metrics and not {"sst", "blob"} & set(raw.outcome["stored"]["data"]):
        warnings.append("All reads came from the memtable. Raise `keys`, or lower write_buffer_size.")
    if any(name.endswith("_us") for name in metrics):
        warnings.append(timing.CLOSED_LOOP)
    if load.writes and load.number("disable_wal") and raw.outcome["seconds"] > 1.25 * metrics["seconds"] + 0.5:
        warnings.append(
            "db_bench ran for over a quarter longer than it timed: with the WAL off, the memtables that are left "
            "are flushed after its clock stops. Raise `keys`."
        )
    return tuple(warnings)


def _timelines(raw: RawStep, load: Workload) -> dict[str, Timeline]:
    timeline = throughput(tick for tick in output.ticks(raw.lines("stderr")) if _is_measured(tick, load))
    return {"ops_per_sec": timeline} if timeline else {}
