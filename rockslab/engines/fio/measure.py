"""A step's figures, the reasons to doubt them, and its verdict."""

import errno
import os
from collections.abc import Iterator

from rockslab.engines.fio import options, output, thresholds
from rockslab.engines.fio.commands import LAYOUT, PRECONDITION
from rockslab.engines.fio.metrics import as_metrics
from rockslab.engines.fio.output import Json
from rockslab.engines.raw import RawStep, Reading, why_uncounted
from rockslab.errors import LabError
from rockslab.findings import Finding
from rockslab.findings.problems import Problem
from rockslab.findings.warnings import Missed, Warn
from rockslab.host.runner import steady

_RATES = ("ops_per_sec", "mb_per_sec")
_LATENCIES = ("micros_per_op", *output.PERCENTILES.values(), "max_us")
_FIGURES = (*_RATES, *_LATENCIES)
_LARGE_SECTOR_BYTES = 4096
_SNIA_ROUND_SECONDS = 60
_FEWEST_FOR_P99 = 100


def reading(raw: RawStep, earlier: list[RawStep]) -> Reading:
    expect = raw.command.expect
    blank = Reading(benchmark=expect["job"], parameters={"volume": expect["volume"]}, details={"on": expect["on"]})
    blank = blank.but(published=as_metrics(raw.command.published))
    try:
        reports = list(output.documents(raw.lines("stdout")))
        by_report = [output.of_document(report) for report in reports]
    except LabError as error:
        return blank.with_findings([Problem.UNREADABLE_OUTPUT(error=str(error))] if raw.status == "finished" else [])
    if errors := [result["error"] for results in by_report for result in results if "error" in result]:
        return blank.with_findings([_error(errors[0], raw)])
    if raw.status != "finished":
        return blank
    if not by_report or not all(by_report):
        return blank.with_findings([Problem.NO_IO()])
    if expect["job"] == PRECONDITION:
        return _of_rounds(raw, blank)
    return _of_job(raw, earlier, blank, reports[-1]["jobs"][0], by_report[-1])


def _error(number: int, raw: RawStep) -> Finding:
    said = "".join([*raw.lines("stderr"), *raw.lines("stdout")])
    if "does not support direct=1" in said:
        return Problem.NO_DIRECT_IO()
    block_bytes = int(raw.command.flags["bs"])
    if number == errno.EINVAL and raw.command.flags["direct"] == "1" and block_bytes % _LARGE_SECTOR_BYTES:
        return Problem.BLOCK_REFUSED(block_bytes=block_bytes)
    return Problem.IO_ERROR(error=os.strerror(number))


def _of_job(raw: RawStep, earlier: list[RawStep], blank: Reading, job: Json, results: list[Json]) -> Reading:
    flags, expect = raw.command.flags, raw.command.expect
    transfers = {result["direction"]: result for result in results}
    syncs = transfers.pop("sync", None)
    if not transfers or (options.syncs(flags) and not syncs):
        return blank.with_findings([Problem.NO_REQUEST_TIMED(advice=raw.command.how_to_lengthen(_FEWEST_FOR_P99))])
    metrics = _metrics(list(transfers.values()), syncs)
    findings = []
    if cached := _cached(raw, transfers.get("read", {}).get("io_bytes", 0)):
        findings.append(cached)
    if expect["job"] != LAYOUT:
        seconds = max(transfer["seconds"] for transfer in transfers.values())
        findings += _limits(raw, job, metrics["ops_per_sec"] * seconds)
    if syncs and "p99_us" not in metrics:
        findings.append(Warn.NO_SYNC_PERCENTILES())
    if flags["rw"] == "randwrite":
        findings += _unsteady_preconditioning(earlier)
    missed = thresholds.misses(expect["thresholds"], metrics)
    findings += [Missed.THRESHOLD_MISSED(step=raw.command.step, shortfall=text) for text in missed]
    details = {
        "flags": flags,
        "bound_by_cpu": _is_bound_by_cpu(job),
        "thresholds": expect["thresholds"],
        "missed": missed,
    }
    metrics = as_metrics(metrics)
    return blank.with_findings(findings).but(metrics=metrics, details=blank.details | details)


def _metrics(transfers: list[Json], syncs: Json | None) -> dict[str, float]:
    total = output.summed([{name: transfer[name] for name in _FIGURES if name in transfer} for transfer in transfers])
    metrics = {name: value for name, value in total.items() if name in _RATES}
    # The write before a sync only reaches the page cache, so the latency that matters is the sync's.
    metrics |= {name: value for name, value in (syncs or total).items() if name in _LATENCIES}
    # A percentile is the middle of one of fio's buckets, which can lie above the slowest request.
    for name in metrics.keys() & output.PERCENTILES.values():
        metrics[name] = min(metrics[name], metrics["max_us"])
    return metrics


def _cached(raw: RawStep, read_bytes: int) -> Finding | None:
    """Some filesystems accept direct I/O and cache all the same."""
    if raw.command.expect["on"] == "tmpfs":
        return Warn.TMPFS_MEASURED()
    if raw.command.flags["direct"] == "0" and not options.syncs(raw.command.flags):
        return Warn.PAGE_CACHE_MEASURED()
    if raw.command.expect["on"] != "file" or not read_bytes or not raw.samples:
        return None
    first, last = (sample["disks"]["data"] for sample in (raw.samples[0], raw.samples[-1]))
    # The layout wrote to it, so a device that shows no writes keeps no count, as md on some kernels.
    if not last.get("writes") or why_uncounted(raw.samples, "data"):
        return Warn.CACHE_MAY_HAVE_ANSWERED()
    device_read_bytes = last["read_bytes"] - first["read_bytes"]
    if device_read_bytes < read_bytes / 2:
        return Problem.CACHE_ANSWERED(read_bytes=read_bytes, device_read_bytes=device_read_bytes)
    return None


def _is_bound_by_cpu(job: Json) -> bool:
    return bool(job["usr_cpu"] + job["sys_cpu"] > 90)


def _limits(raw: RawStep, job: Json, requests: float) -> Iterator[Finding]:
    """Ways in which the test, and not the drive, may have set the figure."""
    iodepth = int(raw.command.flags["iodepth"])
    if iodepth > 1 and job["iodepth_level"]["1"] > 90:
        yield Warn.QUEUE_NOT_FILLED(iodepth=iodepth)
    if _is_bound_by_cpu(job) and raw.command.expect["on"] != "tmpfs":
        yield Warn.FIO_BOUND_BY_CPU()
    if requests < _FEWEST_FOR_P99:
        advice = raw.command.how_to_lengthen(_FEWEST_FOR_P99 / max(1, requests))
        yield Warn.FEW_REQUESTS(least=_FEWEST_FOR_P99, advice=advice)


def _unsteady_preconditioning(steps: list[RawStep]) -> Iterator[Finding]:
    for step in steps:
        if step.command.expect["job"] == PRECONDITION and not steady.is_steady(_rates(step)):
            yield Warn.NO_STEADY_STATE(rounds=steady.MOST_ROUNDS)


def _rates(raw: RawStep) -> list[float]:
    return [steady.rate(report) for report in output.documents(raw.lines("stdout"))]


def _of_rounds(raw: RawStep, blank: Reading) -> Reading:
    rates, seconds, share = _rates(raw), int(raw.command.flags["runtime"]), raw.command.expect["share"]
    if len(rates) < steady.WINDOW or not all(rates):
        return blank.with_findings([Problem.ROUNDS_ENDED_EARLY()])
    window = steady.window(rates)
    warnings = list(_unsteady_preconditioning([raw]))
    if seconds < _SNIA_ROUND_SECONDS:
        warnings.append(Warn.ROUNDS_TOO_SHORT(seconds=seconds))
    if share < 0.5:
        warnings.append(Warn.PRECONDITIONED_IN_PART())
    return blank.with_findings(warnings).but(
        metrics={
            "ops_per_sec": round(window.mean, 3),
            "rounds": len(rates),
            "range_share": round(window.range_share, 4),
            "slope_share": round(window.slope_share, 4),
        },
        timelines={"ops_per_sec": tuple((float(seconds * number), rate) for number, rate in enumerate(rates, 1))},
        details=blank.details | {"steady": steady.is_steady(rates)},
    )
