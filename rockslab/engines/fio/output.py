"""Reading fio's JSON, from version 2 on."""

import json
import math
import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from rockslab.errors import LabError

Json = dict[str, Any]

PERCENTILES = {50.0: "p50_us", 99.0: "p99_us", 99.9: "p999_us", 99.99: "p9999_us"}
_MOST_LETTERS = 64 << 20
_MOST_FAILURES = 100
_MARK = '"fio version"'
_START = re.compile(r'\{\s*"(fio version|disk_util|client_stats|global options|jobs|time\w*)"')
# With standard error in the same file, these land in the middle of a document.
_NOTE = re.compile(r"(fio|note|warning): ", re.IGNORECASE)


def documents(lines: Iterable[str]) -> Iterator[Json]:
    """Each whole report. Notes come before, between and after them."""
    text, end, failures = _from_first_report(lines), 0, 0
    for start in _START.finditer(text):
        if start.start() < end or failures > _MOST_FAILURES:
            continue
        try:
            document, after = json.JSONDecoder().raw_decode(text, start.start())
        except (ValueError, RecursionError):
            failures += 1
            continue
        if "fio version" in document and _MARK not in text[end : start.start()]:
            end = after
            yield document
    if _MARK in text[end:]:
        raise LabError("fio's JSON is cut off or damaged. Give its whole output.")


def _from_first_report(lines: Iterable[str]) -> str:
    """Empty for another program's output, however long. With sorted keys, a report begins well before its mark."""
    before: deque[str] = deque(maxlen=1000)
    kept: list[str] = []
    letters = 0
    for line in (line for line in lines if not _NOTE.match(line)):
        if kept or _MARK in line:
            kept.append(line)
            letters += len(line)
        else:
            before.append(line)
        if letters > _MOST_LETTERS:
            raise LabError("There is over 64 MiB of fio's output, the limit. Split the file.")
    return _without_prefix("".join([*before, *kept]), kept[0].partition(_MARK)[0].strip()) if kept else ""


def _without_prefix(text: str, prefix: str) -> str:
    """A log may put the same words before each line. Their numbers, such as a time, may vary."""
    if not prefix or "{" in prefix or len(prefix) > 200:
        return text
    pattern = re.sub(r"\d+", r"\\d+", re.escape(prefix))
    lines = re.sub(f"(?m)^{pattern} *", "", text).splitlines(keepends=True)
    return "".join(line for line in lines if not _NOTE.match(line))


def results(lines: Iterable[str]) -> list[Json]:
    """One for each job and direction that did any work."""
    by_report: list[list[Json]] = []
    previous: Json = {}
    for document in documents(lines):
        with _as_fio_writes_it():
            if by_report and _continues(document, previous):
                by_report.pop()
        by_report.append(of_document(document))
        previous = document
    return [result for of_one in by_report for result in of_one]


def of_document(document: Json) -> list[Json]:
    with _as_fio_writes_it():
        return list(_of_jobs(document))


@contextmanager
def _as_fio_writes_it() -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, AttributeError, ValueError, ArithmeticError):
        raise LabError("This is not JSON as fio writes it. Give its output unedited.") from None


def _jobs(document: Json) -> list[Json]:
    return [job for job in document.get("jobs") or document.get("client_stats", ()) if job["jobname"] != "All clients"]


def _continues(document: Json, previous: Json) -> bool:
    """With `--status-interval`, each report includes those before it: its job began before they were written."""
    names = [[job["jobname"] for job in _jobs(report)] for report in (document, previous)]
    if names[0] != names[1] or "timestamp_ms" not in document:
        return False
    longest_ms = max((job[way]["runtime"] for job in _jobs(document) for way in _directions(job)), default=0)
    return bool(0 < document["timestamp_ms"] - previous["timestamp_ms"] < longest_ms - 100)


def _directions(job: Json) -> list[str]:
    return [way for way in ("read", "write", "trim", "mixed") if job.get(way, {}).get("io_bytes")]


def _of_jobs(document: Json) -> Iterator[Json]:
    groups: dict[tuple[object, ...], list[Json]] = {}
    for job in _jobs(document):
        # Without `group_reporting`, each of `numjobs` has an entry, with its own share of the work.
        alike = json.dumps(job.get("job options"))
        groups.setdefault((job.get("hostname"), job["groupid"], job["jobname"], alike), []).append(job)
    for jobs in groups.values():
        options = document.get("global options", {}) | jobs[0].get("job options", {})
        about = {"iodepth": real_depth(options.get("ioengine", "psync"), options.get("iodepth", "1"))}
        about |= {"host": jobs[0]["hostname"]} if "hostname" in jobs[0] else {}
        about |= {"error": error} if (error := max(job.get("error", 0) for job in jobs)) else {}
        ways = list(dict.fromkeys(way for job in jobs for way in _directions(job)))
        for way in ways:
            shares = [_of_direction(job[way]) for job in jobs if way in _directions(job)]
            yield {"benchmark": jobs[0]["jobname"], "direction": way} | summed(shares) | about
        if syncs := [_latencies(job["sync"]) for job in jobs if job.get("sync", {}).get("lat_ns", {}).get("max")]:
            yield {"benchmark": jobs[0]["jobname"], "direction": "sync"} | summed(syncs) | about
        if not ways and "error" in about:
            yield {"benchmark": jobs[0]["jobname"]} | about


def real_depth(ioengine: str, asked: str) -> int | None:
    """A synchronous engine has one request in flight, whatever `iodepth` says."""
    if ioengine in ("sync", "psync", "vsync", "pvsync", "pvsync2", "mmap"):
        return 1
    return int(asked) if str(asked).isdecimal() else None


def _of_direction(figures: Json) -> Json:
    # `bw` is in KiB/s, and so was `io_bytes` before `io_kbytes` came.
    size = figures["io_bytes"] * (1 if "io_kbytes" in figures else 1024)
    rates = {"ops_per_sec": figures["iops"], "mb_per_sec": figures.get("bw_bytes", figures["bw"] * 1024) / 1e6}
    if not all(math.isfinite(rate) for rate in rates.values()):
        raise ValueError
    return rates | _latencies(figures) | {"io_bytes": size, "seconds": figures["runtime"] / 1000}


def _latencies(figures: Json) -> Json:
    """From submission to completion where fio has that. Version 2 counts microseconds."""
    kinds = [
        (figures[name], per_us)
        for name, per_us in (("lat_ns", 1000), ("lat", 1), ("clat_ns", 1000), ("clat", 1))
        if figures.get(name, {}).get("max")
    ]
    latencies: Json = {}
    for latency, per_us in reversed(kinds):
        latencies |= {"micros_per_op": latency["mean"] / per_us, "max_us": latency["max"] / per_us}
        points = {float(point): value for point, value in latency.get("percentile", {}).items()}
        latencies |= {name: points[point] / per_us for point, name in PERCENTILES.items() if points.get(point)}
    return latencies


def summed(shares: list[Json]) -> Json:
    """Rates add up. Percentiles do not: that of the slowest job is a bound on that of all."""
    total: Json = {}
    for name in dict.fromkeys(name for share in shares for name in share):
        having = [share for share in shares if name in share]
        if name in ("ops_per_sec", "mb_per_sec", "io_bytes"):
            total[name] = sum(share[name] for share in having)
        elif name == "micros_per_op":
            weights = [share.get("ops_per_sec") or 1 for share in having]
            total[name] = sum(share[name] * weight for share, weight in zip(having, weights, strict=True)) / sum(
                weights
            )
        else:
            total[name] = max(share[name] for share in having)
    total = {name: round(value, 6 if name == "mb_per_sec" else 3) for name, value in total.items()}
    if len(shares) > 1:
        total["note"] = f"the sum of {len(shares)} jobs, with the slowest one's percentiles"
    return total
