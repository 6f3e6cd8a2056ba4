"""Runs a step under `perf record` at `frequency_hz`, and keeps its call stacks as text in the folded format.

Symbols are resolved here, because only this host has the program, its libraries and its kernel.
"""

import collections
import contextlib
import os
import re
import subprocess
import tempfile
from typing import Dict, Iterable, Iterator, List, Tuple

from rockslab.host import Json, programs
from rockslab.host.conditions import Scope
from rockslab.host.files import read

STACKS_FILE = "stacks.folded"
_RECORDING = "perf.data"
_SAMPLE = re.compile(r"\s*(?P<thread>.*?)\s+(?P<period>\d+)\s+(?P<event>\S+):\s*$")
_FRAME = re.compile(r"\s+[0-9a-f]+ (?P<symbol>.*?) \((?P<file>[/\[].*)\)$")


def _record(frequency_hz: int, output: str) -> List[str]:
    """Without an event, perf counts cycles. It falls back to the software clock, and to user code only, by itself."""
    # With build ids, perf would copy every binary into the user's home directory.
    options = ["--no-buildid", "--no-buildid-cache", "--call-graph=fp", f"--freq={frequency_hz}", f"--output={output}"]
    return [programs.find("perf") or "perf", "record", *options]


def try_recording() -> Json:
    """`complaint` is empty if perf can record, and also if it is not installed, which another check reports."""
    if not programs.find("perf") or programs.attempt(["perf", "--version"], {})["status"]:
        return {"complaint": ""}
    with tempfile.TemporaryDirectory(prefix="rockslab-perf-") as folder:
        done = programs.attempt([*_record(99, os.path.join(folder, _RECORDING)), "--", "true"], {}, limit_seconds=60)
    complaint = (done["output"] or f"It ended with status {done['status']}.") if done["status"] else ""
    return {"complaint": complaint, "paranoid": read("/proc/sys/kernel/perf_event_paranoid").strip()}


@contextlib.contextmanager
def around_step(arguments: Json, step: Scope) -> Iterator[None]:
    programs.require("perf")
    recording = os.path.join(step.folder, _RECORDING)
    step.prefix += [*_record(arguments["frequency_hz"], recording), "--quiet", "--"]
    try:
        yield
        step.records["cpu_profile"] = _convert(recording, os.path.join(step.folder, STACKS_FILE))
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.remove(recording)


def _convert(recording: str, target: str) -> Json:
    fields = "--fields=comm,period,event,ip,sym,dso"
    with tempfile.TemporaryFile() as errors, subprocess.Popen(
        [str(programs.find("perf")), "script", f"--input={recording}", fields, "--no-inline"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=errors,
        env=dict(os.environ, LC_ALL="C", DEBUGINFOD_URLS=""),
        encoding="utf-8",
        errors="replace",
    ) as script:
        weights, events = fold(script.stdout or ())
        status = script.wait()
        errors.seek(0)
        said = errors.read(2000).decode(errors="replace").strip()
    with open(target, "w", encoding="utf-8") as file:
        file.writelines(f"{stack} {weight}\n" for stack, weight in sorted(weights.items()))
    return {"samples": events, "exit_code": status, "said": said}


def fold(lines: Iterable[str]) -> Tuple[Dict[str, int], Dict[str, int]]:
    """From the output of `perf script`: the summed period of each stack, and the number of samples of each event."""
    weights: Dict[str, int] = collections.Counter()
    events: Dict[str, int] = collections.Counter()
    sample, frames = None, []
    for line in lines:
        frame = _FRAME.match(line) if line.startswith("\t") else None
        if frame:
            frames.append(_frame_name(frame.group("symbol"), frame.group("file")))
        elif line.strip():
            sample = sample or _SAMPLE.match(line)
        elif sample:
            names = [sample.group("thread"), *reversed(frames or ["[unknown]"])]
            weights[";".join(name.replace(";", ":") for name in names)] += int(sample.group("period"))
            events[sample.group("event")] += 1
            sample, frames = None, []
    return weights, events


def _frame_name(symbol: str, file: str) -> str:
    """Code without a symbol gets its file's name. `_[k]` marks the kernel, as other flame graph tools expect."""
    name = f"[{os.path.basename(file).strip('[]')}]" if symbol == "[unknown]" else symbol
    return name + "_[k]" if file.startswith("[kernel") or ".ko" in os.path.basename(file) else name
