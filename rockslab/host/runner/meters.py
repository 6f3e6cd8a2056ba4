"""Counters that only some steps have: the CPU's cycles, the energy of its packages, and the limits of cgroups."""

import contextlib
import ctypes
import glob
import os
import re
import struct
import weakref
from typing import Dict, List, Tuple

from rockslab.host import Json
from rockslab.host.files import read
from rockslab.host.probe.limits import cgroup_files, meminfo

HARDWARE_EVENTS = {"cycles": (0, 0), "instructions": (0, 1)}
"""The type and the config of each, as perf_event_open(2) defines them."""
_PERF_EVENT_OPEN = {"x86_64": 298, "aarch64": 241, "riscv64": 241}.get(os.uname().machine)
# disabled, inherit, exclude_kernel, exclude_hv and enable_on_exec. Without the kernel's part, no root is needed.
_FLAGS = 1 << 0 | 1 << 1 | 1 << 5 | 1 << 6 | 1 << 12
_WITH_TIMES = 3
_CLOSE_ON_EXEC = 8
_PAGE_BYTES = os.sysconf("SC_PAGE_SIZE")
_PAGES_EVICTED_AT_ONCE = 32  # The kernel's SWAP_CLUSTER_MAX.


class Events:
    """They count the programs that this thread starts from now on. An event that the kernel refuses is absent."""

    def __init__(self, events: Dict[str, Tuple[int, int]]) -> None:
        self._descriptors: Dict[str, int] = {}
        if not _PERF_EVENT_OPEN:
            return
        for name, (kind, config) in events.items():
            attributes = struct.pack("IIQQQQQ16x", kind, 64, config, 0, 0, _WITH_TIMES, _FLAGS)
            numbers = (ctypes.c_long(number) for number in (0, -1, -1, _CLOSE_ON_EXEC))
            descriptor = ctypes.CDLL(None).syscall(_PERF_EVENT_OPEN, ctypes.create_string_buffer(attributes), *numbers)
            if descriptor >= 0:
                self._descriptors[name] = descriptor
                weakref.finalize(self, os.close, descriptor)

    def read(self) -> Json:
        reading = {}
        for name, descriptor in self._descriptors.items():
            data = os.read(descriptor, 24)
            count, enabled, running = struct.unpack("QQQ", data) if data else (0, 0, 0)
            # A counter that was shared with a profiler, or that ran on only one kind of core, missed a part.
            if count and running >= 0.99 * enabled:
                reading[name] = count
        return reading


class Energy:
    """RAPL's counters wrap within minutes, so they are added up here. Most kernels let only root read them."""

    def __init__(self, root: str = "/sys/class/powercap") -> None:
        self._last: Dict[str, int] = {}
        for zone in glob.glob(root + "/intel-rapl:*"):
            microjoules = read(zone + "/energy_uj")
            if read(zone + "/name").startswith("package") and microjoules.isdigit():
                self._last[zone] = int(microjoules)
        self._microjoules = 0

    def read(self) -> Json:
        for zone, last in self._last.items():
            now = self._last[zone] = int(read(zone + "/energy_uj") or last)
            self._microjoules += now - last
            if now < last:
                self._microjoules += int(read(zone + "/max_energy_range_uj") or 0)
        return {"joules": round(self._microjoules / 1e6, 3)} if self._last else {}


class Confinement:
    """The limits that a step's process runs under, and how much they have held it back.

    The cgroups are those of the process itself, since a command prefix may have moved it.
    """

    def __init__(self, pid: str, *other_instances: str) -> None:
        self._fixed: Json = {}
        with contextlib.suppress(OSError):
            allowed = [os.sched_getaffinity(int(one)) for one in (pid, *other_instances)]
            self._fixed["cpus"] = len(set().union(*allowed))
        quotas = cgroup_files("cpu", "cpu.cfs_quota_us", "cpu.max", pid)
        self._cpu_files = [_beside(path, "cpu.stat") for path in quotas if read(path)[:1].isdigit()]
        self._memory_files: List[str] = []
        limits = []
        for path in cgroup_files("memory", "memory.limit_in_bytes", "memory.max", pid):
            limit = read(path)
            if limit.isdigit():
                limits.append((int(limit), path))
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
