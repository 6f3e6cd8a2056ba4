"""What can be tuned on a host. `rockslab.machine.tuning.offered.Offered` reads it."""

import os
from typing import List

from rockslab.host import Json, programs
from rockslab.host.disks import drive_logs
from rockslab.host.files import read
from rockslab.host.probe import hardware, knobs


def _knob(files: List[str]) -> Json:
    if not files or not all(map(os.path.exists, files)):
        return {}
    writable = all(os.access(path, os.W_OK) for path in files)
    shared = [choice for choice in knobs.choices(files[0]) if all(choice in knobs.choices(path) for path in files)]
    return {"present": True, "writable": writable, "choices": shared}


def _drive(name: str) -> Json:
    return {
        "scheduler": _knob(knobs.scheduler_files(name)),
        "read_ahead": _knob([knobs.queue_file(name, "read_ahead_kb")]),
        "discards": read(knobs.queue_file(name, "discard_max_bytes"), "0") != "0",
        "log_reader": drive_logs.reader(name),
    }


def describe(drives: List[str]) -> Json:
    found = {knob: _knob(files) for knob, files in knobs.of_host().items()}
    return {
        "knobs": dict(found, drop_caches=_knob([knobs.DROP_CACHES])),
        "cpus": sorted(os.sched_getaffinity(0)),
        "nodes": hardware.numa_nodes(),
        "drives": {name: _drive(name) for name in drives},
        "programs": [name for name in ("fstrim", "numactl", "nvme", "smartctl") if programs.find(name)],
    }
