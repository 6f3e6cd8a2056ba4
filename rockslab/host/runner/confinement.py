"""The limits that a step's process runs under, and how much they have held it back."""

import contextlib
import os
import re
from typing import List

from rockslab.host import Json
from rockslab.host.files import read
from rockslab.host.probe.limits import cgroup_files, meminfo

_PAGE_BYTES = os.sysconf("SC_PAGE_SIZE")
_PAGES_EVICTED_AT_ONCE = 32  # The kernel's SWAP_CLUSTER_MAX.


class Confinement:
    """The cgroups are those of the process itself, since a command prefix may have moved it."""

    def __init__(self, pid: str) -> None:
        self._fixed: Json = {}
        with contextlib.suppress(OSError):
            self._fixed["cpus"] = len(os.sched_getaffinity(int(pid)))
        quotas = cgroup_files("cpu", "cpu.cfs_quota_us", "cpu.max", pid)
        self._cpu_files = [_beside(path, "cpu.stat") for path in quotas if read(path)[:1].isdigit()]
        self._memory_files: List[str] = []
        limit_files = cgroup_files("memory", "memory.limit_in_bytes", "memory.max", pid)
        limits = [(int(text), path) for path in limit_files for text in [read(path)] if text.isdigit()]
        if limits and min(limits)[0] < meminfo()["MemTotal"]:
            self._fixed["memory_limit_bytes"], path = min(limits)
            self._memory_files = [_beside(path, "memory.stat")]

    def read(self) -> Json:
        reading = dict(self._fixed)
        for path in self._cpu_files:
            for unit, number in re.findall(r"^throttled_(usec|time) (\d+)", read(path), re.MULTILINE):
                seconds = int(number) / (1e6 if unit == "usec" else 1e9)
                reading["quota_seconds"] = round(reading.get("quota_seconds", 0) + seconds, 3)
        for path in self._memory_files:
            # In version 1 the last match includes the cgroups below this one.
            for pages in re.findall(r"^(?:total_)?workingset_refault(?:_file)? (\d+)", read(path), re.MULTILINE):
                reading["refaulted_bytes"] = int(pages) * _PAGE_BYTES
            # Before Linux 6.1, version 1 counts only how often the cgroup reached its limit.
            hits = read(_beside(path, "memory.failcnt"))
            if hits and "refaulted_bytes" not in reading:
                reading["evicted_bytes"] = int(hits) * _PAGES_EVICTED_AT_ONCE * _PAGE_BYTES
        return reading


def _beside(path: str, name: str) -> str:
    return os.path.join(os.path.dirname(path), name)
