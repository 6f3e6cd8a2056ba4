"""From the driver's records to a reading."""

import re
from itertools import pairwise
from math import ceil
from pathlib import Path
from typing import Any

from rockslab.engines.abilities import Progress
from rockslab.engines.paced import checks, residence
from rockslab.engines.paced.curve import Curve, curve_of
from rockslab.engines.paced.latency import Latency
from rockslab.engines.paced.records import KINDS, Output, Workload, read_output
from rockslab.engines.pasted import clean_lines
from rockslab.engines.raw import Command, RawStep, Reading, Timeline, why_uncounted
from rockslab.findings import texts

BENCHMARK = "paced"
_MB = 1e6
_DEVICE_COUNTERS = ("device_reads", "device_read_bytes", "device_writes", "device_written_bytes")
_MAX_TIMELINE_POINTS = 600


def readings(raw: RawStep) -> list[Reading]:
    output = read_output(raw.lines("stdout"))
    limit = raw.outcome.get("conditions", {}).get("memory_limit", {})
    reading = reading_of(output, raw.command.expect.get("data_is"), limit)
    if why_uncounted(raw.samples, "data"):
        kept = {name: value for name, value in reading.metrics.items() if not name.startswith("data_device_")}
        reading = reading.but(metrics=kept)
    return [reading] if reading.metrics or output.error or raw.status == "finished" or limit.get("oom_kills") else []


def parse(path: Path) -> list[dict[str, Any]]:
    output = read_output(clean_lines(path))
    if output.start is None:
        return []
    reading = reading_of(output, claim=None, limit={})
    remarks = {"problems": list(texts(reading.problems)), "warnings": list(texts(reading.warnings))}
    return [{"benchmark": BENCHMARK} | reading.metrics | remarks]


def reading_of(output: Output, claim: str | None, limit: dict[str, Any]) -> Reading:
    """Whatever seconds there are get their figures, also in a run that is invalid."""
    reading = Reading(benchmark=BENCHMARK, findings=tuple(checks.problems(output, limit)))
    if not (output.start and output.workloads and output.workloads[0].elapsed_s):
        return reading
    workload, curve = output.workloads[0], curve_of(output)
    latencies = {f"{op}_{kind}": Latency.of(workload, op, kind) for op in workload.requests for kind in KINDS}
    metrics = _throughput(workload) | _faults(output) | _usage(workload) | _preparation(output)
    for name, latency in latencies.items():
        metrics |= {f"{name}_{rank}_us": value for rank, value in latency.table_us().items()}
    if curve:
        metrics["highest_ops_per_sec_within_limit"] = curve.best.target_ops_per_sec if curve.best else 0
    warnings = [*checks.warnings(output.start, workload), *residence.warnings(claim, workload, limit)]
    warnings += curve.warnings() if curve else ()
    return reading.with_findings(warnings).but(
        metrics=metrics,
        deviations=tuple(residence.deviations(claim, workload)),
        timelines={"ops_per_sec": _timeline(workload)},
        details=_details(workload, latencies, curve)
        | {"data_claimed": claim, "memory_limit_bytes": limit.get("bytes")},
        window=(workload.begun.began_s, workload.begun.began_s + workload.elapsed_s),
    )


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
    if residence.names_a_device(workload):
        metrics |= {f"data_{name}": workload.total(name) for name in _DEVICE_COUNTERS}
    if (per_lookup := residence.device_reads_per_lookup(workload)) is not None:
        metrics["device_reads_per_lookup"] = round(per_lookup, 4)
    return metrics


def _preparation(output: Output) -> dict[str, float]:
    if not (output.loaded and output.compacted):
        return {}
    return {
        "load_seconds": round(output.loaded.elapsed_s, 3),
        "compaction_seconds": round(output.compacted.elapsed_s, 3),
        "loaded_bytes": output.compacted.file_bytes,
    }


def _timeline(workload: Workload) -> Timeline:
    """Each value stands at the end of its interval."""
    marks, requests = [(0.0, 0)], 0
    every = ceil(len(workload.seconds) / _MAX_TIMELINE_POINTS)
    for count, second in enumerate(workload.seconds, start=1):
        requests += second.all_requests
        if count % every == 0 and second.elapsed_s > marks[-1][0]:
            marks.append((second.elapsed_s, requests))
    return tuple(
        (round(end, 2), round((after - before) / (end - start))) for (start, before), (end, after) in pairwise(marks)
    )


def _details(workload: Workload, latencies: dict[str, Latency], curve: Curve | None) -> dict[str, Any]:
    per_lookup = residence.device_reads_per_lookup(workload)
    details: dict[str, Any] = {
        "target_reached": workload.finished.reached
        if workload.finished and workload.begun.target_ops_per_sec
        else None,
        "data_seen": None if per_lookup is None else residence.seen(per_lookup),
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
    # The load curve decides as it goes how many points it needs.
    known_end = "p99_limit_us" not in command.flags and "duration" in command.flags
    if not second:
        return Progress((_LOADED if compacting else _LOADED * int(loaded) / int(keys)) if known_end else None)
    done = _COMPACTED + (1 - _COMPACTED) * int(second) / int(command.flags["duration"]) if known_end else None
    return Progress(done, float(ops_per_sec))
