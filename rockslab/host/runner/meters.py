"""Counters that only some hosts have: the CPU's cycles and instructions, and the energy of its packages."""

import ctypes
import glob
import os
import struct
import weakref
from typing import Dict, Tuple

from rockslab.host import Json
from rockslab.host.files import read

HARDWARE_EVENTS = {"cycles": (0, 0), "instructions": (0, 1)}
"""The type and the config of each, as perf_event_open(2) defines them."""
_PERF_EVENT_OPEN = {"x86_64": 298, "aarch64": 241, "riscv64": 241}.get(os.uname().machine)
# disabled, inherit, exclude_kernel, exclude_hv and enable_on_exec. Without the kernel's part, no root is needed.
_FLAGS = 1 << 0 | 1 << 1 | 1 << 5 | 1 << 6 | 1 << 12
_WITH_TIMES = 3
_CLOSE_ON_EXEC = 8


class Events:
    """They count the programs that this thread starts from now on. An event that the kernel refuses is absent."""

    def __init__(self, events: Dict[str, Tuple[int, int]]) -> None:
        self._descriptors: Dict[str, int] = {}
        for name, (kind, config) in events.items() if _PERF_EVENT_OPEN else ():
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
        zones = [zone for zone in glob.glob(root + "/intel-rapl:*") if read(zone + "/name").startswith("package")]
        self._last = {zone: int(text) for zone in zones for text in [read(zone + "/energy_uj")] if text.isdigit()}
        self._microjoules = 0

    def read(self) -> Json:
        for zone, last in self._last.items():
            now = self._last[zone] = int(read(zone + "/energy_uj") or last)
            self._microjoules += now - last + (int(read(zone + "/max_energy_range_uj") or 0) if now < last else 0)
        return {"joules": round(self._microjoules / 1e6, 3)} if self._last else {}
