"""A step's figures, the reasons to doubt them, and its verdict."""

import errno
import os

from rockslab.engines.device_counters import why_uncounted
from rockslab.engines.fio import options, output, thresholds
from rockslab.engines.fio.commands import LAYOUT, PRECONDITION
from rockslab.engines.fio.metrics import as_metrics
from rockslab.engines.fio.output import Json
from rockslab.engines.raw import RawStep, Reading
from rockslab.errors import LabError
from rockslab.host.runner import steady
from rockslab.phrases import show_bytes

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
        found = [output.of_document(report) for report in reports]
    except LabError as error:
        return blank.but(problems=(str(error),) if raw.status == "finished" else ())
    if errors := [result["error"] for results in found for result in results if "error" in result]:
        return blank.but(problems=(_error(errors[0], raw),))
    if raw.status != "finished":
        return blank
    if not found or not all(found):
        return blank.but(problems=("fio did no I/O. Its output is in the step's folder.",))
    if expect["job"] == PRECONDITION:
        return _of_rounds(raw, blank)
    return _of_job(raw, earlier, blank, reports[-1]["jobs"][0], found[-1])


def _error(number: int, raw: RawStep) -> str:
    said = "".join([*raw.lines("stderr"), *raw.lines("stdout")])
    if "does not support direct=1" in said:
        return "The filesystem has no direct I/O, so fio would measure memory. Name a directory on another."
    block = int(raw.command.flags["bs"])
    if number == errno.EINVAL and raw.command.flags["direct"] == "1" and block % _LARGE_SECTOR_BYTES:
        return f"The drive refused direct I/O of {block} bytes, as a 4Kn drive does. Make `bs` a multiple of 4k."
    return f"fio met an I/O error: {os.strerror(number)}. The kernel's log may say more."


def _of_job(raw: RawStep, earlier: list[RawStep], blank: Reading, job: Json, results: list[Json]) -> Reading:
    flags, expect = raw.command.flags, raw.command.expect
    ways = {result["direction"]: result for result in results}
    moved = [result for way, result in ways.items() if way != "sync"]
    if not moved or (options.syncs(flags) and "sync" not in ways):
        return blank.but(problems=(f"fio timed no request. {raw.command.how_to_lengthen(_FEWEST_FOR_P99)}",))
    total = output.summed([{name: result[name] for name in _FIGURES if name in result} for result in moved])
    # The write before a sync only reaches the page cache, so the latency that matters is the sync's.
    metrics = {name: value for name, value in total.items() if name in _RATES}
    metrics |= {name: value for name, value in ways.get("sync", total).items() if name in _LATENCIES}
    # A percentile is the middle of one of fio's buckets, which can lie above the slowest request.
    metrics |= {name: min(metrics[name], metrics["max_us"]) for name in output.PERCENTILES.values() if name in metrics}
    seconds = max(result["seconds"] for result in moved)
    problems, warnings = _cached(raw, ways.get("read", {}).get("io_bytes", 0))
    if expect["job"] != LAYOUT:
        warnings += _limits(raw, job, metrics["ops_per_sec"] * seconds)
    if "sync" in ways and "p99_us" not in metrics:
        warnings.append("This fio gave no percentiles for the syncs, so they are left out. Use fio 3.18 or later.")
    if flags["rw"] == "randwrite":
        rounds = [step for step in earlier if step.command.expect["job"] == PRECONDITION]
        warnings += [_NOT_STEADY for step in rounds if not steady.is_steady(_rates(step))]
    verdict = {"thresholds": expect["thresholds"], "missed": thresholds.misses(expect["thresholds"], metrics)}
    return blank.but(
        metrics=as_metrics(metrics) | {"mb_per_sec": metrics["mb_per_sec"]},
        problems=tuple(problems),
        warnings=tuple(warnings),
        details=blank.details | {"flags": flags, "bound_by_cpu": _is_bound_by_cpu(job)} | verdict,
    )


def _cached(raw: RawStep, read_bytes: int) -> tuple[list[str], list[str]]:
    """Problems and warnings: some filesystems accept direct I/O and cache all the same."""
    if raw.command.expect["on"] == "tmpfs":
        return [], ["A tmpfs is memory: these are not the figures of a drive."]
    if raw.command.flags["direct"] == "0" and not options.syncs(raw.command.flags):
        return [], ["With direct=0 the page cache answers, and the drive may be far slower."]
    if raw.command.expect["on"] != "file" or not read_bytes or not raw.samples:
        return [], []
    first, last = (sample["disks"]["data"] for sample in (raw.samples[0], raw.samples[-1]))
    # The layout wrote to it, so a device that shows no writes keeps no count, as md on some kernels.
    if not last.get("writes") or why_uncounted(raw.samples, "data"):
        return [], ["No device counts the I/O of this folder, so a cache may have answered the reads."]
    if (reached := last["read_bytes"] - first["read_bytes"]) < read_bytes / 2:
        fact = f"fio read {show_bytes(read_bytes)}, and the device only {show_bytes(reached)}: a cache answered."
        return [f"{fact} Use a filesystem with real direct I/O, such as XFS or ext4."], []
    return [], []


def _is_bound_by_cpu(job: Json) -> bool:
    return bool(job["usr_cpu"] + job["sys_cpu"] > 90)


def _limits(raw: RawStep, job: Json, requests: float) -> list[str]:
    """Ways in which the test, and not the drive, may have set the figure."""
    found, asked = [], int(raw.command.flags["iodepth"])
    if asked > 1 and job["iodepth_level"]["1"] > 90:
        found.append(f"fio had one request in flight, not {asked}. Try the flag ioengine=io_uring, or more `threads`.")
    if _is_bound_by_cpu(job) and raw.command.expect["on"] != "tmpfs":
        found.append("fio's jobs used all of their CPU, so the drive may be faster. Raise the flag `numjobs`.")
    if requests < _FEWEST_FOR_P99:
        advice = raw.command.how_to_lengthen(_FEWEST_FOR_P99 / max(1, requests))
        found.append(f"Under 100 requests were timed, so p99 is only the slowest of them. {advice}")
    return found


_NOT_STEADY = f"No steady state came in {steady.MOST_ROUNDS} rounds, so the rate of random writes may still move."


def _rates(raw: RawStep) -> list[float]:
    return [steady.rate(report) for report in output.documents(raw.lines("stdout"))]


def _of_rounds(raw: RawStep, blank: Reading) -> Reading:
    rates, seconds, share = _rates(raw), int(raw.command.flags["runtime"]), raw.command.expect["share"]
    if len(rates) < steady.WINDOW or not all(rates):
        return blank.but(problems=("The rounds to steady state ended early. Their output is in the step's folder.",))
    window = steady.window(rates)
    warnings = [] if steady.is_steady(rates) else [_NOT_STEADY]
    if seconds < _SNIA_ROUND_SECONDS:
        warnings.append(f"Rounds of {seconds} s are too short for SNIA's steady state. Use size=fit or duration=60.")
    if share < 0.5:
        warnings.append(
            "Preconditioning covered under half of the free space, so the drive may still act as a fresh one. "
            "Use a volume that the lab provisions or `raw_drives`, without the flag `size`."
        )
    return blank.but(
        metrics={
            "ops_per_sec": round(window.mean, 3),
            "rounds": len(rates),
            "range_share": round(window.range_share, 4),
            "slope_share": round(window.slope_share, 4),
        },
        warnings=tuple(warnings),
        timelines={"ops_per_sec": tuple((float(seconds * number), rate) for number, rate in enumerate(rates, 1))},
        details=blank.details | {"steady": steady.is_steady(rates)},
    )
