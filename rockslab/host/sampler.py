"""One reading of the host and of a step's process. Counters are left cumulative; the control node takes differences."""

import os
import re
import time
from typing import Dict, List, Set

from rockslab.host import Json
from rockslab.host.counters import Counters
from rockslab.host.files import read
from rockslab.host.filesystems import block_device, free_bytes
from rockslab.host.limits import meminfo

_TICKS = os.sysconf("SC_CLK_TCK")
_PAGE = os.sysconf("SC_PAGE_SIZE")


class Sampler:
    """Made before the step's process starts."""

    def __init__(self, folder: str, places: Dict[str, str]) -> None:
        self.folder = folder
        self._places = places
        self._family = _Family()
        devices = {role: block_device(path) for role, path in places.items()}
        self._counters = {role: Counters(device) for role, device in devices.items() if device}

    def sample(self, pid: int) -> Json:
        reading = _host()
        reading.update(_processes(self._family.of(pid)))
        reading["disks"] = {role: self._disk(role) for role in self._places}
        # The size of the output gives each of its lines a time, whatever the program prints.
        for stream in ("stdout", "stderr"):
            reading[stream + "_bytes"] = os.path.getsize(os.path.join(self.folder, stream))
        return reading

    def _disk(self, role: str) -> Json:
        counted = self._counters[role].read() if role in self._counters else {}
        return dict(counted, free_bytes=free_bytes(self._places[role]))


def _host() -> Json:
    user, nice, system, idle, iowait, irq, softirq, steal = map(int, read("/proc/stat").split(None, 9)[1:9])
    memory = meminfo()
    events = dict(re.findall(r"^(pswpin|pswpout|oom_kill) (\d+)", read("/proc/vmstat"), re.MULTILINE))
    return {
        # This changes only when the clock is set. A slew moves both clocks alike.
        "clock_offset_seconds": round(_clock_offset(), 3),
        "host_user_seconds": (user + nice) / _TICKS,
        "host_kernel_seconds": (system + irq + softirq) / _TICKS,
        "host_idle_seconds": (idle + iowait) / _TICKS,
        "host_stolen_seconds": steal / _TICKS,
        "memory_available_bytes": memory["MemAvailable"],
        "swapped_bytes": (int(events.get("pswpin", 0)) + int(events.get("pswpout", 0))) * _PAGE,
        "oom_kills": int(events.get("oom_kill", 0)),
    }


def _clock_offset() -> float:
    """Read again if this process lost the CPU between the two clocks."""
    while True:
        before, wall, after = time.monotonic(), time.time(), time.monotonic()
        if after - before < 0.002:
            return wall - before


def _stat(pid: str) -> List[str]:
    return read(f"/proc/{pid}/stat").rpartition(")")[2].split()


class _Family:
    """A process and its descendants, such as the JVMs that JMH forks.

    Only a process that is new since the last look is asked for its parent. Asking for children would cost a file for
    each thread at every sample.
    """

    def __init__(self) -> None:
        self._seen = set(os.listdir("/proc"))
        self._members: Set[str] = set()

    def of(self, pid: int) -> Set[str]:
        present = set(os.listdir("/proc"))
        parents = {new: _stat(new)[1:2] for new in present - self._seen if new.isdigit()}
        self._seen, self._members = present, self._members & present
        found = {str(pid)}
        while found:
            self._members |= found
            found = {new for new, parent in parents.items() if self._members.intersection(parent)} - self._members
        return self._members


def _processes(family: Set[str]) -> Json:
    stats = list(filter(None, map(_stat, family)))

    def total(*columns: int) -> int:
        return sum(int(fields[column]) for fields in stats for column in columns)

    # Columns 13 and 14 hold the time of the children that have ended.
    return {
        "user_seconds": total(11, 13) / _TICKS,
        "kernel_seconds": total(12, 14) / _TICKS,
        "resident_bytes": total(21) * _PAGE,
    }
