"""From the driver's records to a reading."""

import re
from itertools import pairwise
from math import ceil
from pathlib import Path
from typing import Any

from rockslab.engines.abilities import Progress
from rockslab.engines.paced import checks
from rockslab.engines.paced.curve import Curve, curve_of
from rockslab.engines.paced.flags import timing
from rockslab.engines.paced.latency import Latency
from rockslab.engines.paced.metrics import BURST, HIGHEST_RATE, SUSTAINED
from rockslab.engines.paced.records import KINDS, Output, Workload, read_output
from rockslab.engines.paced.shares import OPERATIONS
from rockslab.engines.pasted import clean_lines
from rockslab.engines.raw import (
    CLOCK_START,
    DEBT,
    ORIGINAL,
    WHOLE_STEP,
    Command,
    RawStep,
    Reading,
    Saturation,
    Timeline,
    why_uncounted,
)
from rockslab.engines.rocksdb import amplification, drain, in_force, log
from rockslab.engines.rocksdb.option_values import split_options
from rockslab.findings import Finding, texts
from rockslab.findings.clauses import longer_duration
from rockslab.findings.warnings import Warn

BENCHMARK = "paced"
KNOWS_ITS_KEYS = "knows_its_keys"
"""The key in `Command.expect` of a step that starts with only the loaded keys."""
_MB = 1e6
_PAGE_BYTES = 4096
_SHORTEST_PAUSE_SECONDS = 0.2
# The driver waits this long to be sure that no compaction follows, so the end of the drain is logged by then.
_LOGGING_SECONDS = 0.06
_DEVICE_COUNTERS = ("device_reads", "device_read_bytes", "device_writes", "device_written_bytes")
_MAX_TIMELINE_POINTS = 600
_FLUSHES_IN_A_CYCLE, _FLUSHES_TO_A_STALL = 4, 20


def readings(raw: RawStep) -> list[Reading]:
    output = read_output(raw.lines("stdout"))
    reading = reading_of(output)
    asked = in_force.handed_over(raw) | split_options(raw.command.flags.get("options", ""))
    reading = reading.with_findings(in_force.differences(raw, asked, chosen=asked) if output.workloads else ())
    if reading.metrics:
        reading = reading.but(
            metrics=reading.metrics | _of_writes(raw, output) | _of_space(raw, output),
            details=reading.details | _likeness(raw),
        )
    if why_uncounted(raw.samples, "data"):
        of_device = ("data_device_", "device_write_amp")
        kept = {name: value for name, value in reading.metrics.items() if not name.startswith(of_device)}
        reading = reading.but(metrics=kept)
    return [reading] if reading.metrics or output.error or raw.status == "finished" else []


def _of_writes(raw: RawStep, output: Output) -> dict[str, float]:
    """The LOG also holds the compaction of the load and the points of a load curve, so only a part of it counts."""
    workload = output.main
    if not (output.start and workload and (workload.drained or output.start.sustained)):
        return {}
    start, end = workload.window
    drained_seconds = workload.drained.elapsed_s + _LOGGING_SECONDS if workload.drained else 0
    logged = log.counters_between(raw, start, end + drained_seconds)
    written_keys = 0
    for name, count in workload.requests.items():
        if OPERATIONS[name].writes:
            written_keys += count * (output.start.batch_size if OPERATIONS[name].is_batched else 1)
    if not (put_bytes := workload.total("written_bytes") + written_keys * output.start.key_bytes):
        return logged
    device_bytes = workload.total("device_written_bytes") + (
        workload.drained.device_written_bytes if workload.drained else 0
    )
    counts_device = workload.names_a_device and bool(workload.begun.purpose)
    ratios = amplification.ratios(put_bytes, logged.get("table_written_bytes"), device_bytes if counts_device else None)
    return logged | {"put_bytes": put_bytes} | ratios


def _likeness(raw: RawStep) -> dict[str, Any]:
    if ORIGINAL not in raw.command.expect:
        return {}
    from rockslab.engines.rocksdb.likeness import likeness  # Only a copy pays for importing the reader of a LOG.

    return likeness(raw)


def _of_space(raw: RawStep, output: Output) -> dict[str, float]:
    """Only the plan knows whether an earlier step has added keys."""
    if not (output.start and raw.command.expect.get(KNOWS_ITS_KEYS) and raw.outcome.get("stored")):
        return {}
    added = 0
    for workload in output.workloads:
        requests = workload.requests
        added += sum(count for name, count in requests.items() if OPERATIONS[name].adds_key) - requests.get("delete", 0)
    keys = max(1, output.start.keys + added * output.start.batch_size)
    return amplification.of_space(raw, keys * (output.start.key_bytes + output.start.value_bytes))


def parse(path: Path) -> list[dict[str, Any]]:
    output = read_output(clean_lines(path))
    if output.start is None:
        return []
    reading = reading_of(output)
    remarks = {"problems": list(texts(reading.problems)), "warnings": list(texts(reading.warnings))}
    return [{"benchmark": BENCHMARK} | reading.metrics | remarks]


def reading_of(output: Output) -> Reading:
    """Whatever seconds there are get their figures, also in a run that is invalid."""
    reading = Reading(benchmark=BENCHMARK, findings=tuple(checks.problems(output)))
    workload, curve = output.main, curve_of(output)
    if not (output.start and workload and workload.elapsed_s):
        return reading
    latencies = {f"{op}_{kind}": Latency.of(workload, op, kind) for op in workload.requests for kind in KINDS}
    metrics = _throughput(workload) | _faults(output) | _usage(workload) | _preparation(output)
    for name, latency in latencies.items():
        metrics |= {f"{name}_{rank}_us": value for rank, value in latency.table_us().items()}
    if curve or output.sustained:
        metrics |= _of_the_search(output, curve)
    elif workload.begun.target_ops_per_sec and workload.finished and not workload.finished.reached:
        metrics["missed_ops_per_sec"] = round(max(0.0, workload.begun.target_ops_per_sec - workload.ops_per_sec), 1)
    if workload.drained:
        metrics |= drain.figures(workload.drained.elapsed_s, workload.elapsed_s, workload.ops_per_sec)
    warnings = [*checks.warnings(output.start, workload), *(curve.warnings() if curve else ())]
    return reading.with_findings([*warnings, *_of_the_hold(output)]).but(
        metrics=metrics,
        timelines=_timelines(output, workload),
        details=_details(workload, latencies, curve) | _moments(output),
        lookups_per_sec=workload.per_sec("lookups"),
        window=workload.window,
        saturation=_saturation(output) if output.start.sustained else None,
    )


def _of_the_search(output: Output, curve: Curve | None) -> dict[str, float]:
    assert output.start
    highest = curve.highest_ops_per_sec if curve else 0
    metrics = {HIGHEST_RATE.name: highest} if output.start.p99_limit_ns else {}
    if output.start.sustained:
        metrics[SUSTAINED.name] = highest
    if burst := output.last_with("burst"):
        metrics[BURST.name] = round(burst.ops_per_sec, 1)
    return metrics


def _of_the_hold(output: Output) -> list[Finding]:
    hold = output.confirmed_hold
    if not (hold and hold.total("written_bytes")):
        return []
    saturation = _saturation(output)
    needed = _FLUSHES_TO_A_STALL if saturation and saturation.waited_for_compaction else _FLUSHES_IN_A_CYCLE
    if (flushes := round(hold.total("flushes"))) >= needed:
        return []
    return [Warn.HOLD_SAW_NO_COMPACTION(flushes=flushes, advice=longer_duration(needed / max(flushes, 0.5)))]


def _saturation(output: Output) -> Saturation | None:
    capacity = output.last_with("capacity")
    if not (capacity and capacity.finished):
        return None
    waited = capacity.finished.waited
    return Saturation(window=capacity.window, ops_per_sec=capacity.ops_per_sec, waited_for_compaction=waited)


def _throughput(workload: Workload) -> dict[str, float]:
    """As in the published report, MB/s counts values, not keys."""
    target, scans = workload.begun.target_ops_per_sec, workload.requests.get("scan")
    return {
        "ops_per_sec": round(workload.ops_per_sec, 1),
        **({"target_ops_per_sec": target} if target else {}),
        **{f"{name}s_per_sec": round(count / workload.elapsed_s, 1) for name, count in workload.requests.items()},
        **({"rows_per_scan": round(workload.total("scanned_rows") / scans, 2)} if scans else {}),
        "read_mb_per_sec": round(workload.per_sec("read_bytes") / _MB, 3),
        "write_mb_per_sec": round(workload.per_sec("written_bytes") / _MB, 3),
        **({"requests_unsent": workload.finished.unsent} if workload.finished else {}),
        "seconds": round(workload.elapsed_s, 3),
    }


def _faults(output: Output) -> dict[str, float]:
    return {name: output.total(name) for name in checks.FAULTS}


def _usage(workload: Workload) -> dict[str, float]:
    """In place of the runner's figures of the same names, which in a short run would take in some of the load."""
    metrics = {"sampled_seconds": round(workload.elapsed_s, 3)}
    if cpu_s := workload.total("user_cpu_s") + workload.total("kernel_cpu_s"):
        metrics["cpu_user_share"] = round(workload.total("user_cpu_s") / cpu_s, 4)
        metrics["cpu_kernel_share"] = round(workload.total("kernel_cpu_s") / cpu_s, 4)
        metrics["cpus_used"] = round(cpu_s / workload.elapsed_s, 2)
    reads = workload.total("process_read_bytes") / _PAGE_BYTES
    if workload.names_a_device:
        metrics |= {f"data_{name}": workload.total(name) for name in _DEVICE_COUNTERS}
        # The device counts every process's reads, so it is believed only as far as this process fetched pages.
        reads = min(reads, workload.total("device_reads"))
    if lookups := workload.total("lookups"):
        metrics["device_reads_per_lookup"] = round(reads / lookups, 4)
    return metrics


def _preparation(output: Output) -> dict[str, float]:
    if not (output.loaded and output.compacted):
        return {}
    return {
        "load_seconds": round(output.loaded.elapsed_s, 3),
        "compaction_seconds": round(output.compacted.elapsed_s, 3),
        "loaded_bytes": output.compacted.file_bytes,
    }


def _timelines(output: Output, main: Workload) -> dict[str, Timeline]:
    """All but the first also cover a search, with the pauses in it."""
    every = [workload for workload in output.workloads if workload.seconds]
    timelines = {"ops_per_sec": _timeline([main])}
    if len(every) > 1:
        timelines[WHOLE_STEP] = _timeline(every)
    if output.total("debt_bytes"):
        timelines[DEBT] = _debt_timeline(every)
    return timelines


def _debt_timeline(workloads: list[Workload]) -> Timeline:
    points = []
    for workload in workloads:
        began = workload.begun.began_s - workloads[0].begun.began_s
        points += [(round(began + second.elapsed_s, 2), second.debt_bytes) for second in workload.seconds]
    return tuple(points[:: ceil(len(points) / _MAX_TIMELINE_POINTS)])


def _timeline(workloads: list[Workload]) -> Timeline:
    """Each value stands at the end of its interval."""
    marks, requests = [(0.0, 0)], 0
    every = ceil(sum(len(workload.seconds) for workload in workloads) / _MAX_TIMELINE_POINTS)
    for workload in workloads:
        began = workload.begun.began_s - workloads[0].begun.began_s
        if began > marks[-1][0] + _SHORTEST_PAUSE_SECONDS:
            marks.append((began, requests))
        for count, second in enumerate(workload.seconds, start=1):
            requests += second.all_requests
            if count % every == 0 and began + second.elapsed_s > marks[-1][0]:
                marks.append((began + second.elapsed_s, requests))
    return tuple(
        (round(end, 2), round((after - before) / (end - start))) for (start, before), (end, after) in pairwise(marks)
    )


def _moments(output: Output) -> dict[str, Any]:
    zero, hold = output.workloads[0].begun.began_s, output.confirmed_hold
    if not hold:
        return {CLOCK_START: zero}
    return {CLOCK_START: zero, "hold_seconds": [round(seconds - zero, 2) for seconds in hold.window]}


def _details(workload: Workload, latencies: dict[str, Latency], curve: Curve | None) -> dict[str, Any]:
    details: dict[str, Any] = {
        "target_reached": workload.finished.reached
        if workload.finished and workload.begun.target_ops_per_sec
        else None,
        "cache_bytes": workload.begun.cache_bytes,
        "requests": {name: latency.count for name, latency in latencies.items()},
        "spectra_us": {name: latency.spectrum_us() for name, latency in latencies.items() if latency.count},
    }
    if curve:
        details["curve"] = {"p99_limit_us": curve.p99_limit_us, "points": [point._asdict() for point in curve.points]}
    return details


_LINE = re.compile(r"^(?:loaded (\d+) of (\d+) keys|(compacting)|second (\d+): (\d+) ops/s)$", re.MULTILINE)
# The load, the compaction and the workload each count as a share of the step.
_LOADED, _COMPACTED = 0.25, 0.5


def progress(command: Command, stderr: str) -> Progress:
    lines = _LINE.findall(stderr)
    if not lines:
        return Progress()
    loaded, keys, compacting, second, ops_per_sec = lines[-1]
    # A search decides as it goes how many trials it needs.
    known_end = "duration" in command.flags and not timing(command.flags).searches
    if not second:
        return Progress((_LOADED if compacting else _LOADED * int(loaded) / int(keys)) if known_end else None)
    done = _COMPACTED + (1 - _COMPACTED) * int(second) / int(command.flags["duration"]) if known_end else None
    return Progress(done, float(ops_per_sec))
