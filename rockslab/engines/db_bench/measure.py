"""From a db_bench step's raw files to its readings."""

from collections.abc import Iterator, Sequence
from itertools import chain
from math import isclose

from rockslab.engines.db_bench import checks, given_options, stats
from rockslab.engines.db_bench.result import BenchmarkResult, measured_ticks, results_of
from rockslab.engines.db_bench.workload import Workload
from rockslab.engines.raw import RawStep, Reading
from rockslab.engines.rocksdb import amplification, drain, log, timing, tree
from rockslab.findings import Finding
from rockslab.findings.notes import Note
from rockslab.findings.problems import Problem
from rockslab.findings.warnings import Warn


def readings(raw: RawStep, earlier: Sequence[RawStep] = ()) -> list[Reading]:
    load = Workload(raw.command.flags)
    if raw.status == "time-limit":
        return [_unfinished(raw, load, ",".join(load.measured))]
    if raw.status != "finished":
        return []
    if raw.command.until_idle:
        return [_of_settling(raw)]
    stored = _writes_stored(raw, load)
    of_results = []
    for result in results_of(raw, load, earlier):
        if isinstance(result, BenchmarkResult):
            of_results.append(_reading(result, stored))
        else:
            of_results.append(Reading(benchmark=result.benchmark, findings=(Problem.BENCHMARK_MISSING(),)))
    of_results = of_results or [_without_result(raw, load)]

    tree_metrics, shapes = tree.shapes(raw, earlier, starts_empty=not load.number("use_existing_db"))
    if load.databases > 1:  # Each has a tree of its own.
        tree_metrics, shapes = {}, {}
    problems, host_fault = checks.of_step(raw, stored)
    of_step = [*problems, *given_options.differences(raw)]
    completed = []
    for position, reading in enumerate(of_results, start=1):
        if len(of_results) == 1:
            reading = reading.but(metrics=reading.metrics | tree_metrics)
        else:
            reading = reading.but(parameters={"position": str(position)})
        if load.measured == ["compact"] and earlier:
            reading = reading.but(metrics=reading.metrics | _with_load(earlier[-1], raw, reading))
        completed.append(reading.with_findings(of_step).but(host_fault=host_fault, details=reading.details | shapes))
    return completed


def _of_settling(raw: RawStep) -> Reading:
    problems, host_fault = checks.of_step(raw, stored=None)
    return Reading(benchmark=raw.command.step, findings=(*problems, *tree.left_unsettled(raw)), host_fault=host_fault)


def _without_result(raw: RawStep, load: Workload) -> Reading:
    if not load.waits:
        return Reading(benchmark=raw.command.step)
    return Reading(
        benchmark=raw.command.step,
        metrics={"seconds": raw.outcome["seconds"]} | _counters(raw),
        findings=(Note.SLEEP_TIMED(),) if "waitforcompaction" in load.benchmarks else (),
    )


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
    device = [step.device_written_bytes for step in (before, raw)]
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
    has_every_log = len(log.names(raw)) == Workload(raw.command.flags).databases
    logged = log.counters(log.lines_with(raw, log.COUNTED_SIGNS)) if has_every_log else {}
    if raw.drain:
        later = chain(raw.lines_with("recover/LOG", log.COUNTED_SIGNS), log.lines_with(raw.drain, log.COUNTED_SIGNS))
        if written := log.counters(later).get("table_written_bytes"):
            logged["table_written_bytes"] = logged.get("table_written_bytes", 0) + written
    return logged | stats.of_output(chain(raw.lines("stderr"), raw.lines("stdout")))


def _put_bytes_each(load: Workload) -> int | None:
    """Of a write, where all of them are alike."""
    alike = all(
        turn.benchmark.puts_each_operation or turn.benchmark.benchmark.endswith("whilewriting")
        for turn in load.timed_turns
    )
    return load.entry_bytes if alike and load.has_fixed_values else None


def _unfinished(raw: RawStep, load: Workload, name: str) -> Reading:
    done: dict[int, int] = {}
    counts = []
    for tick in measured_ticks(raw.lines("stderr"), load):
        done[tick.thread] = tick.operations
        counts.append(sum(done.values()))
    each = None if load.has_background_writer or load.runs > 1 else _put_bytes_each(load)
    reading = timing.cut_short(raw, name, counts, each, _counters(raw))
    if error := checks.logged_error(raw):
        reading = reading.with_findings([error])
    return _with_timeline(reading, raw, load)


def _reading(result: BenchmarkResult, stored: int | None) -> Reading:
    """The LOG and the progress lines cover a whole step, so only a step of one run gets their figures."""
    raw, load, printed = result.raw, result.load, result.printed
    if "ops_per_sec" not in printed:
        return Reading(benchmark=printed["benchmark"], findings=(Problem.NO_RATE(),))
    metrics, is_whole_step = _metrics(result), load.runs == 1
    if is_whole_step:
        metrics |= _writes(result, stored) | _counters(raw)
        metrics |= _amplification(result, metrics)
        writing_rate = None if load.has_background_writer else metrics.get("ops_per_sec")
        metrics |= drain.of_reopening(raw, result.seconds, writing_rate)
    details: dict[str, object] = {name: printed[name] for name in ("compaction", "totals") if name in printed}
    details |= {"histograms": histograms} if (histograms := _histograms(result)) else {}
    details |= {"seconds_are_estimated": True} if result.exact_seconds is None else {}
    reading = Reading(
        benchmark=printed["benchmark"],
        metrics=metrics,
        findings=(*checks.of_result(result), *_warnings_of_workload(result), *_warnings_of_figures(result, metrics)),
        # A replay prints the time of all its requests together.
        details=details | {"printed_micros_per_op": printed["micros_per_op"] / raw.command.expect.get("requests", 1)},
        lookups_per_sec=_lookups_per_sec(result, metrics),
        window=_window(result),
    )
    return _with_timeline(reading, raw, load) if is_whole_step else reading


def _lookups_per_sec(result: BenchmarkResult, metrics: dict[str, float]) -> float:
    if result.benchmark.benchmark == "replay":
        return (result.lookups or 0) / max(result.seconds, 1e-6)
    return metrics.get("ops_per_sec", 0) if result.benchmark.looks_up else 0


def _window(result: BenchmarkResult) -> tuple[float, float] | None:
    if result.load.runs == 1:
        return timing.window(result.raw, result.seconds)
    if result.exact_seconds is None and not result.load.seconds_of(result.benchmark):
        return None
    return timing.window_among_several(result.raw, result.seconds, result.printed["earlier_results"])


def _histograms(result: BenchmarkResult) -> dict[str, dict[str, float]]:
    """By kind of operation. The seeks of readwhilescanning are those of its background scanner."""
    histograms = dict(result.printed.get("histograms", {}))
    if result.benchmark.threads == "scanner":
        histograms.pop("seek", None)
    return histograms


def _metrics(result: BenchmarkResult) -> dict[str, float]:
    histograms = _histograms(result)
    metrics = {
        f"{kind}_{name}" if len(histograms) > 1 else name: value
        for kind, percentiles in histograms.items()
        for name, value in percentiles.items()
    }
    metrics["seconds"] = result.seconds
    if "mb_per_sec" in result.printed:
        metrics["mb_per_sec"] = result.printed["mb_per_sec"]
    if result.benchmark.result == "rate" and result.ops_per_sec:
        # Wall time over all operations, as published. From 6.0 db_bench prints the threads' summed time instead.
        metrics |= {"ops_per_sec": result.ops_per_sec, "micros_per_op": round(1e6 / result.ops_per_sec, 4)}
    if requests := result.raw.command.expect.get("requests"):
        metrics["ops_per_sec"] = round(requests / max(result.printed["micros_per_op"] / 1e6, 1e-6))
    if result.lookups:
        metrics |= {"hit_rate": (result.found or 0) / result.lookups, "lookups_per_thread": result.lookups}
    return metrics


def _writes_stored(raw: RawStep, load: Workload) -> int | None:
    after = log.last_sequence(raw, "count/LOG")
    # From 7.3, use_existing_db creates a database that is missing, and the LOG of that may give no sequence number.
    before = log.last_sequence(raw, "LOG") if after and load.number("use_existing_db") else 0
    return after and after - (before or 0)


def _writes(result: BenchmarkResult, stored: int | None) -> dict[str, float]:
    if stored is None:
        return {}
    metrics: dict[str, float] = {"writes_stored": stored}
    if result.load.has_background_writer:
        metrics["writes_per_sec"] = round(stored / max(0.001, result.seconds))
    if asked := result.raw.command.expect.get("writes_per_sec") or result.load.writes_asked_per_sec:
        metrics["writes_asked_per_sec"] = asked
    return metrics


def _amplification(result: BenchmarkResult, metrics: dict[str, float]) -> dict[str, float]:
    raw, load, (least, most) = result.raw, result.load, result.end
    each = _put_bytes_each(load)
    ratios = amplification.of_writes(raw, each and each * metrics.get("writes_stored", 0), metrics)
    if (each or load.measured == ["compact"]) and isclose(least, most) and load.has_fixed_values:
        ratios |= amplification.of_space(raw, least * load.number("num") * load.databases * load.entry_bytes)
    return ratios


def _warnings_of_workload(result: BenchmarkResult) -> Iterator[Finding]:
    """Valid figures, for work that is not what the scenario seems to ask for."""
    load, benchmark, name = result.load, result.benchmark, result.benchmark.benchmark
    if checks.starts_empty(result):
        yield Warn.STARTED_EMPTY(benchmark=name)
    if result.raw.command.expect.get("requests") and "statistics" not in result.printed:
        yield Warn.TRACE_HITS_UNKNOWN()
    if load.number("duration") and not any(turn.benchmark.honours_duration for turn in load.timed_turns):
        yield Warn.DURATION_IGNORED(benchmark=name, seconds=result.seconds, asked_seconds=load.number("duration"))
    if benchmark.threads == "one" and load.number("threads") > 1 and benchmark.needs == "erases":
        yield Warn.THREADS_IGNORED(benchmark=name)
    if benchmark.threads == "scanner" and not load.seconds_of(benchmark):
        yield Warn.SCANNER_STOPS_EARLY()
    elif benchmark.threads == "scanner" and load.number("threads") > 1 and not result.counts_each_reader:
        yield Warn.RATE_ESTIMATED()


def _warnings_of_figures(result: BenchmarkResult, metrics: dict[str, float]) -> Iterator[Finding]:
    raw, load = result.raw, result.load
    yield from amplification.warnings(metrics, with_wal=not load.number("disable_wal"))
    asked, reached = metrics.get("writes_asked_per_sec"), metrics.get("writes_per_sec", 0)
    if asked and reached < 0.9 * asked:
        yield Warn.WRITER_TOO_SLOW(share=reached / asked)
    if raw.data_is_elsewhere:
        yield Warn.WRITES_UNCONFIRMED()
    elif "hit_rate" in metrics and not {"sst", "blob"} & set(raw.outcome["stored"]["data"]):
        yield Warn.ONLY_MEMTABLE_READ()
    if any(name.endswith("_us") for name in metrics):
        yield Note.CLOSED_LOOP()
    outlasts_clock = load.runs == 1 and raw.outcome["seconds"] > 1.25 * result.seconds + 0.5
    if load.writes and load.number("disable_wal") and outlasts_clock and not raw.drain:
        yield Warn.FLUSH_UNTIMED()
    only_reads = result.benchmark.looks_up and not (load.changes_keys(result.benchmark) or "compact" in load.measured)
    if only_reads and (window := _window(result)) and (share := log.compacting_share(raw, window)) > 0.05:
        yield Warn.READ_BESIDE_COMPACTIONS(share=round(share, 2))


def _with_timeline(reading: Reading, raw: RawStep, load: Workload) -> Reading:
    return timing.with_throughput(reading, measured_ticks(raw.lines("stderr"), load))
