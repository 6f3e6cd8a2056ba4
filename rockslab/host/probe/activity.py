"""What else is running on a host, sampled for a short time."""

import glob
import os
import time
from typing import Dict, List, NamedTuple, Tuple

from rockslab.host import Json
from rockslab.host.files import read

_LOOK_SECONDS = 1


class _Counters(NamedTuple):
    seconds: float
    busy_ticks: int
    stolen_ticks: int
    ticks_by_process: Dict[Tuple[int, str], int]
    busy_ms_by_drive: Dict[str, int]


def _counters(drives: List[str]) -> _Counters:
    user, nice, system, _idle, _iowait, irq, softirq, steal = map(int, read("/proc/stat").split()[1:9])
    seconds, processes = time.monotonic(), {}
    for text in filter(None, map(read, glob.glob("/proc/[0-9]*/stat"))):
        head, _, tail = text.rpartition(")")
        pid, _, name = head.partition(" (")
        if int(pid) != os.getpid():
            processes[int(pid), name] = sum(map(int, tail.split()[11:13]))
    stats = {name: read(f"/sys/class/block/{name}/stat").split() for name in drives}
    busy_ms = {name: int(fields[9]) for name, fields in stats.items() if fields}
    return _Counters(seconds, user + nice + system + irq + softirq, steal, processes, busy_ms)


def look(drives: List[str]) -> Json:
    """`rockslab.machine.tuning.spoilers.Activity` reads it."""
    before = _counters(drives)
    time.sleep(_LOOK_SECONDS)
    after = _counters(drives)
    seconds = after.seconds - before.seconds
    ticks_of_a_cpu = seconds * os.sysconf("SC_CLK_TCK")
    used = {
        process: ticks - before.ticks_by_process.get(process, 0) for process, ticks in after.ticks_by_process.items()
    }
    return {
        "busy_cpus": (after.busy_ticks - before.busy_ticks) / ticks_of_a_cpu,
        "stolen_cpus": (after.stolen_ticks - before.stolen_ticks) / ticks_of_a_cpu,
        "cpus_by_process": {
            f"{name} (pid {pid})": ticks / ticks_of_a_cpu for (pid, name), ticks in used.items() if ticks > 0
        },
        "busy_share_by_drive": {
            name: (busy_ms - before.busy_ms_by_drive.get(name, busy_ms)) / 1000 / seconds
            for name, busy_ms in after.busy_ms_by_drive.items()
        },
    }
