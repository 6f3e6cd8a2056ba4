"""The example run with a generated read step of any length. No figure here was measured.

The step has the published run's 32 threads, rate and progress interval. Its LOG repeats the real step's flushes and
compaction every 30 s. Its samples have the fields that today's sampler writes, at the runner's intervals.
"""

import json
import os
import random
import re
import shutil
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from rockslab import ROOT
from rockslab.host.files import sha256
from rockslab.host.runner.sampler import Sampler
from rockslab.results.store import RunFolder, write_json

THREADS = 32
OPS_PER_SEC = 7_054_002
_OPS_FOR_A_LINE = 1_048_576
_LOG_PERIOD_SECONDS = 30
_LOG_TIME = re.compile(r"\d{4}/\d\d/\d\d-\d\d:\d\d:\d\d")
_LOG_FORMAT = "%Y/%m/%d-%H:%M:%S"
_GROWTH_PER_SEC = {"user_seconds": 31.0, "host_user_seconds": 31.1, "kernel_seconds": 0.5, "host_kernel_seconds": 0.6}
_DISK_GROWTH_PER_SEC = {"reads": 900, "read_bytes": 4e6, "writes": 300, "written_bytes": 3e7, "busy_ms": 300}


def generate_step(path: Path, seconds: int) -> None:
    host = RunFolder(shutil.copytree(ROOT / "results/example", path)).host("localhost")
    record = host.record()
    (series,) = record.plan.series
    step, read = list(series.steps.items())[-1]
    read = read.but(flags=read.flags | {"duration": str(seconds), "threads": str(THREADS)})
    host.save_record(record.but(plan=record.plan.but(series=(series.but(steps=series.steps | {step: read}),))))
    folder = host.path / "raw" / step
    outcome = json.loads((folder / "outcome.json").read_text())
    write_json(folder / "outcome.json", outcome | {"seconds": seconds + 0.1})
    lookups = OPS_PER_SEC * seconds // THREADS
    (folder / "stdout").write_text(
        f"readwhilewriting : 4.536 micros/op {OPS_PER_SEC} ops/sec {seconds}.000 seconds {lookups * THREADS} "
        f"operations; 807.3 MB/s ({lookups} of {lookups} found)\n"
    )
    log = (folder / "LOG").read_text()
    _write(folder / "LOG", _log(log, seconds))
    _write(folder / "stderr", _progress_lines(seconds))
    _write(folder / "samples.jsonl", _samples(folder, seconds))
    files = [file for file in host.path.glob("raw/**/*") if file.is_file()]
    write_json(host.path / "hashes.json", {str(file.relative_to(host.path)): sha256(file) for file in files})
    (path / "results.json").unlink()


def _write(path: Path, lines: Iterator[str]) -> None:
    with path.open("w") as file:
        file.writelines(lines)


def _log(real: str, seconds: int) -> Iterator[str]:
    lines = real.splitlines(keepends=True)
    yield from lines[:-2]
    jobs = "".join(line for line in lines if "[JOB " in line or '"job": ' in line)
    times = {text: datetime.strptime(text, _LOG_FORMAT) for text in _LOG_TIME.findall(jobs)}
    for shift in range(_LOG_PERIOD_SECONDS, seconds, _LOG_PERIOD_SECONDS):
        moved = {text: (time + timedelta(seconds=shift)).strftime(_LOG_FORMAT) for text, time in times.items()}
        yield _LOG_TIME.sub(lambda match, moved=moved: moved[match[0]], jobs)


def _progress_lines(seconds: int) -> Iterator[str]:
    chance, usual, elapsed, done = random.Random(0), _OPS_FOR_A_LINE * THREADS / OPS_PER_SEC, 0.0, 0
    while elapsed + 2 * usual < seconds:
        interval = usual * chance.lognormvariate(0, 0.05)
        elapsed += interval
        done += _OPS_FOR_A_LINE
        for thread in range(1, THREADS + 1):
            yield (
                f"2026/12/25-07:40:38  ... thread {thread}: ({_OPS_FOR_A_LINE},{done}) ops and "
                f"({_OPS_FOR_A_LINE / interval:.1f},{done / elapsed:.1f}) ops/second in "
                f"({interval:.6f},{elapsed:.6f}) seconds\n"
            )


def _samples(folder: Path, seconds: int) -> Iterator[str]:
    chance, before = random.Random(0), 0.0
    real = json.loads((folder.with_name("0001-inmem-point-10k-load") / "samples.jsonl").read_text().splitlines()[0])
    sample: dict[str, Any] = Sampler([str(folder)], {}).sample(os.getpid()) | {"disks": real["disks"]}
    stdout_bytes, stderr_bytes = sample["stdout_bytes"], sample["stderr_bytes"]
    for now in (*range(min(600, seconds)), *range(600, seconds, 5), seconds + 0.1):
        for counters, growth in ((sample, _GROWTH_PER_SEC), (sample["disks"]["wal"], _DISK_GROWTH_PER_SEC)):
            factor = (now - before) * chance.uniform(0.9, 1)
            counters.update({name: round(counters[name] + rate * factor, 2) for name, rate in growth.items()})
        printed = {
            "stdout_bytes": stdout_bytes if now > seconds else 0,
            "stderr_bytes": int(stderr_bytes * now / seconds),
        }
        yield json.dumps(sample | printed | {"seconds": now}, separators=(",", ":")) + "\n"
        before = now
