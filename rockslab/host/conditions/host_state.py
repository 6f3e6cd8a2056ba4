"""Records, before and after a step, the knobs in force and the counts of throttling. They cost too much to sample."""

import contextlib
import glob
import re
from typing import Iterator

from rockslab.host import Json
from rockslab.host.conditions import Scope
from rockslab.host.files import read
from rockslab.host.probe import hardware, knobs
from rockslab.host.probe.limits import cgroup_files


def _throttled_seconds(kind: str) -> float:
    """The mean over the CPUs."""
    paths = glob.glob(f"{knobs.CPUS}/cpu[0-9]*/thermal_throttle/{kind}_throttle_total_time_ms")
    return sum(int(read(path) or 0) for path in paths) / 1000 / (len(paths) or 1)


def _state(files: knobs.Files) -> Json:
    counts = (read(path) for path in glob.glob(knobs.CPUS + "/cpu[0-9]*/thermal_throttle/*_throttle_count"))
    return {
        "knobs": {knob: hardware.in_force(paths, {}) for knob, paths in files.items() if paths},
        "thermal_events": sum(int(count) for count in counts if count.isdigit()),
        "thermal_seconds": {kind: _throttled_seconds(kind) for kind in ("core", "package")},
        "quota_seconds": {
            path: int(number) / (1e6 if unit == "usec" else 1e9)
            for path in cgroup_files("cpu", "cpu.stat", "cpu.stat")
            for unit, number in re.findall(r"^throttled_(usec|time) (\d+)", read(path), re.MULTILINE)
        },
    }


@contextlib.contextmanager
def around_step(arguments: Json, step: Scope) -> Iterator[None]:
    files = knobs.of_host()
    for role, path in step.places.items():
        files.update({f"{role} {knob}": paths for knob, paths in knobs.under(path).items()})
    record = step.records["host_state"] = {"expected": arguments["expected"], "before": _state(files)}
    yield
    record["after"] = _state(files)
