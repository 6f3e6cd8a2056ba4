"""From a db_bench step's raw files to its readings."""

import re
from typing import Any

from rockslab.engines.db_bench import output
from rockslab.engines.db_bench.checks import CHECKS
from rockslab.engines.db_bench.timeline import throughput
from rockslab.engines.db_bench.workload import Workload
from rockslab.engines.engine import Progress
from rockslab.engines.raw import Command, RawStep, Reading, Timeline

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


def readings(raw: RawStep) -> list[Reading]:
    load = Workload(raw.command.flags)
    name = ",".join(load.measured)
    if raw.status == "time-limit":
        return [_unfinished(raw, load, name)]
    if raw.status != "finished":
        return []
    results = [result for result in output.results(raw.lines("stdout")) if result["benchmark"] in load.measured]
    missing = set(load.measured) - {result["benchmark"] for result in results}
    found = [_reading(raw, load, result, index if len(results) > 1 else None) for index, result in enumerate(results)]
    problem = "db_bench exited 0 but printed no result for it. See its stderr."
    return found + [Reading(benchmark=benchmark, problems=(problem,)) for benchmark in sorted(missing)]


def _unfinished(raw: RawStep, load: Workload, name: str) -> Reading:
    """What a step had done at its time limit. That is a count, and no throughput."""
    done = {tick.thread: tick.operations for tick in output.ticks(raw.lines("stderr")) if _is_measured(tick, load)}
    metrics = {"operations_done": sum(done.values()), "seconds_to_limit": raw.outcome["seconds"]}
    return Reading(benchmark=name, metrics=metrics, timelines=_timelines(raw, load))


def _reading(raw: RawStep, load: Workload, result: dict[str, Any], position: int | None) -> Reading:
    benchmark = result["benchmark"]
    if "ops_per_sec" not in result:
        return Reading(benchmark=benchmark, problems=("The result has no ops/sec. Is this LevelDB's db_bench?",))
    metrics = _metrics(result, load) | (_writes(raw, load, result) if position is None else {})
    problems = tuple(problem for check in CHECKS if (problem := check(raw, benchmark, metrics)))
    ended = raw.seconds_at("stdout", (raw.folder / "stdout").stat().st_size) or raw.outcome["seconds"]
    return Reading(
        benchmark=benchmark,
        parameters={} if position is None else {"position": str(position + 1)},
        metrics=metrics,
        problems=problems,
        warnings=_warnings(raw, load, metrics),
        timelines=_timelines(raw, load) if position is None else {},
        details={"histograms": result["histograms"]} if "histograms" in result else {},
        window=(max(0.0, ended - metrics["seconds"]), ended) if position is None else None,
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
    return next((int(match[1]) for line in raw.lines(log) if (match := _SEQUENCE.search(line))), None)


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


def _warnings(raw: RawStep, load: Workload, metrics: dict[str, float]) -> tuple[str, ...]:
    warnings = []
    asked, reached = metrics.get("writes_asked_per_sec"), metrics.get("writes_per_sec", 0)
    if asked and reached < 0.9 * asked:
        warnings.append(
            f"The writer reached {reached / asked:.0%} of the rate asked for, so reads met less contention."
        )
    if "hit_rate" in metrics and not {"sst", "blob"} & set(raw.outcome["stored"]["data"]):
        warnings.append("All reads came from the memtable. Raise `keys`, or lower write_buffer_size.")
    if any(name.endswith("_us") for name in metrics):
        warnings.append("db_bench waits for each operation before the next, so its percentiles leave out queueing.")
    return tuple(warnings)


def _timelines(raw: RawStep, load: Workload) -> dict[str, Timeline]:
    timeline = throughput(tick for tick in output.ticks(raw.lines("stderr")) if _is_measured(tick, load))
    return {"ops_per_sec": timeline} if timeline else {}
