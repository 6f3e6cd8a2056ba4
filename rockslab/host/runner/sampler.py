"""One reading of the host and of a step's process. Counters are left cumulative; the control node takes differences."""

import functools
import os
import random
import threading
import time
from typing import Dict, List, Set

from rockslab.host import Json
from rockslab.host.disks.counters import Counters
from rockslab.host.disks.filesystems import block_device, free_bytes
from rockslab.host.files import OpenFiles, read
from rockslab.host.probe.machine import is_virtual
from rockslab.host.runner.meters import HARDWARE_EVENTS, Confinement, Energy, Events
from rockslab.host.runner.threads import MeasuredThreads

_TICKS = os.sysconf("SC_CLK_TCK")
_PAGE = os.sysconf("SC_PAGE_SIZE")
# Looking at the threads is the runner's largest cost, and a long step gets enough looks at a lower rate.
_ENOUGH_LOOKS = 150
_SHORTEST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.1, 0.7
_START_SECONDS = 0.8
_IO_FIELDS = {"process_read_bytes": "read_bytes:", "write_calls": "syscw:"}
_MOST_OPEN_FILES = 32
_THREADS_COLUMN = 17
_is_virtual = functools.lru_cache(maxsize=1)(is_virtual)


class _Watched:
    """A process of the step, with its descendants."""

    def __init__(self, folder: str, measured_threads: int, instances: int) -> None:
        self.folder = folder
        self.family = Family()
        self.threads = MeasuredThreads(measured_threads, instances) if measured_threads else None

    def output_sizes(self) -> Json:
        """They give each line of the output a time, whatever the program prints."""
        return {f"{name}_bytes": os.path.getsize(os.path.join(self.folder, name)) for name in ("stdout", "stderr")}


class Sampler:
    """Create it before the step's processes start, in the thread that starts them. Its counters are their totals."""

    def __init__(
        self, folders: List[str], places: Dict[str, str], measured_threads: int = 0, asked_seconds: int = 0
    ) -> None:
        """`folders` hold the output of each process, and `measured_threads` are those of each."""
        self._places = places
        self._files = OpenFiles(_MOST_OPEN_FILES)
        self._watched = [_Watched(folder, measured_threads, len(folders)) for folder in folders]
        self._members: Set[str] = set()
        devices = {role: block_device(path) for role, path in places.items()}
        self._counters = {role: Counters(device) for role, device in devices.items() if device}
        self._threads = [one.threads for one in self._watched if one.threads is not None]
        self._looks = 0
        self._confinements: Dict[int, Confinement] = {}
        # In a virtual machine, each context switch of a counted thread would trap to the hypervisor.
        self._events = Events(HARDWARE_EVENTS if measured_threads and not _is_virtual() else {})
        self._energy = Energy()
        self._started = self._next_look = time.monotonic()
        self._pause = min(max(asked_seconds / _ENOUGH_LOOKS, _SHORTEST_PAUSE_SECONDS), _LONGEST_PAUSE_SECONDS)

    def sample(self, *pids: int) -> Json:
        cpu_text = self._files.text("/proc/stat")
        reading = _host(cpu_text, self._files.text("/proc/meminfo"), self._files.text("/proc/vmstat"))
        # The kernel counts every process and thread that starts. A kernel that does not is always searched.
        starts = _number_after("processes", cpu_text) or time.monotonic()
        families = [one.family.of(pid, starts) for one, pid in zip(self._watched, pids)]
        stats = self._stats(set().union(*families))
        reading.update(_processes(stats), **self._events.read(), **self._energy.read())
        alive = [family & stats.keys() for family in families]
        if self._threads and all(alive):
            # A command prefix may start the program as its child. The program has the most threads.
            programs = [max(family, key=lambda member: int(stats[member][_THREADS_COLUMN])) for family in alive]
            reading.update(self._programs({pid: (starts, stats[pid][_THREADS_COLUMN]) for pid in programs}))
        reading["disks"] = {role: self._disk(role) for role in self._places}
        sizes = [one.output_sizes() for one in self._watched]
        reading.update(_summed(sizes))
        return dict(reading, instances=sizes) if len(sizes) > 1 else reading

    def wait(self, over: threading.Event, seconds: float) -> None:
        """Wait for the next sample, and look at the measured threads meanwhile. The instances take turns."""
        now = time.monotonic()
        # Extra samples at the start find the threads early, so that a step of two seconds can be diagnosed.
        is_starting = bool(self._threads) and now - self._started < _START_SECONDS
        end = now + (min(seconds, _START_SECONDS / 4) if is_starting else seconds)
        while (
            any(self._threads) and self._next_look < end and not over.wait(max(0, self._next_look - time.monotonic()))
        ):
            self._looks += 1
            self._threads[self._looks % len(self._threads)].look()
            # The pause varies, because quotas and rate limiters work in fixed periods.
            self._next_look = time.monotonic() + random.uniform(0.5, 1.5) * self._pause
        over.wait(max(0, end - time.monotonic()))

    def _stats(self, members: Set[str]) -> Dict[str, List[str]]:
        """Of those that still exist."""
        if members != self._members:
            self._members = set(members)
            self._files.close()  # A later member may get the id of one that has ended.
        stats = {member: _stat_fields(self._files.line(f"/proc/{member}/stat")) for member in members}
        return {member: fields for member, fields in stats.items() if fields}

    def _programs(self, census_by_pid: Dict[str, object]) -> Json:
        readings = [threads.read(*program) for threads, program in zip(self._threads, census_by_pid.items())]
        if not all(readings):
            return {}
        total = _summed(readings)
        if total["generation"] not in self._confinements:
            self._confinements = {total["generation"]: Confinement(*census_by_pid)}
        io = _summed([self._io(pid) for pid in census_by_pid])
        return dict(io, threads=total, **self._confinements[total["generation"]].read())

    def _io(self, pid: str) -> Json:
        text = self._files.text(f"/proc/{pid}/io")
        return {name: _number_after(field, text) for name, field in _IO_FIELDS.items() if field in text}

    def _disk(self, role: str) -> Json:
        counted = self._counters[role].read() if role in self._counters else {}
        return dict(counted, free_bytes=free_bytes(self._places[role]))


def _summed(readings: List[Json]) -> Json:
    """Numbers are added up, at every depth."""
    total = dict(readings[0])
    for reading in readings[1:]:
        for name, value in reading.items():
            if isinstance(value, dict):
                total[name] = _summed([total[name], value])
            else:
                total[name] = round(total.get(name, 0) + value, 4)
    return total


def _number_after(name: str, text: str) -> int:
    """On the line that starts with `name`, which is not the first line. 0 if there is none."""
    rest_of_line = text.partition(f"\n{name} ")[2].partition("\n")[0]
    return int(rest_of_line.split()[0]) if rest_of_line else 0


def _host(cpu_text: str, memory_text: str, events_text: str) -> Json:
    """From /proc/stat, /proc/meminfo and /proc/vmstat."""
    user, nice, system, idle, iowait, irq, softirq, steal = map(int, cpu_text.split(None, 9)[1:9])
    return {
        # This changes only when the clock is set. A slew moves both clocks alike.
        "clock_offset_seconds": round(_clock_offset(), 3),
        "host_user_seconds": (user + nice) / _TICKS,
        "host_kernel_seconds": (system + irq + softirq) / _TICKS,
        "host_idle_seconds": (idle + iowait) / _TICKS,
        "host_stolen_seconds": steal / _TICKS,
        "memory_available_bytes": _number_after("MemAvailable:", memory_text) * 1024,
        "swapped_bytes": (_number_after("pswpin", events_text) + _number_after("pswpout", events_text)) * _PAGE,
        "oom_kills": _number_after("oom_kill", events_text),
    }


def _clock_offset() -> float:
    """The clocks are read again if this process lost the CPU between them."""
    while True:
        before, wall, after = time.monotonic(), time.time(), time.monotonic()
        if after - before < 0.002:
            return wall - before


def _stat_fields(line: str) -> List[str]:
    """Those after the program's name, which may hold spaces."""
    return line.rpartition(")")[2].split()


class Family:
    """A process and its descendants, such as the JVMs that JMH forks.

    The parent of a process is read only once, when the process is new. Reading the children instead would cost a file
    for each thread at every sample.
    """

    def __init__(self) -> None:
        self._seen = set(os.listdir("/proc"))
        self._members: Set[str] = set()
        self._starts: object = None

    def of(self, pid: int, starts: object) -> Set[str]:
        """/proc is listed only when `starts` has changed, so some of the members may have ended."""
        if starts == self._starts:
            return self._members
        present = set(os.listdir("/proc"))
        parents = {new: _stat_fields(read(f"/proc/{new}/stat"))[1:2] for new in present - self._seen if new.isdigit()}
        self._starts, self._seen, self._members = starts, present, self._members & present
        joining = {str(pid)}
        while joining:
            self._members |= joining
            joining = {new for new, parent in parents.items() if self._members.intersection(parent)} - self._members
        return self._members


def _processes(stats: Dict[str, List[str]]) -> Json:
    def total(*columns: int) -> int:
        return sum(int(fields[column]) for fields in stats.values() for column in columns)

    # Columns 13 and 14 hold the time of the children that have ended.
    return {
        "user_seconds": total(11, 13) / _TICKS,
        "kernel_seconds": total(12, 14) / _TICKS,
        "major_faults": total(9, 10),
        "resident_bytes": total(21) * _PAGE,
    }
