"""Where the time of a step's measured threads goes. The totals are cumulative.

The scheduler counts exactly how long a thread ran and how long it waited for a CPU. The rest is sleep, and frequent
looks at the system call of a few threads show what the sleep was for. While the threads queue behind one writer, that
writer alone shows what they wait for, so each look takes in all of them.
"""

import collections
import functools
import os
import time
from typing import Counter, Deque, Dict, List, Tuple

from rockslab.host import Json
from rockslab.host.files import OpenFiles, read

_READ_FOR_EACH_SAMPLE = 32
_SEEN_IN_EACH_LOOK = 6
_SEEN_IN_EACH_LOOK_AT_A_QUEUE = 512
_SHARE_THAT_MAKES_A_QUEUE = 0.25
_MOST_OPEN_FILES = 900
_POOL_PREFIX = "rocksdb:"
_TICKS = os.sysconf("SC_CLK_TCK")

# The numbers of system calls: on x86-64, and in the generic table of arm64 and RISC-V.
_CALLS = {
    # read, pread64, preadv, readahead, fadvise64, io_uring_enter
    "read": ((0, 17, 295, 187, 221, 426), (63, 67, 69, 213, 223, 426)),
    # write, pwrite64, writev, sync_file_range, fallocate, ftruncate
    "write": ((1, 18, 20, 277, 285, 77), (64, 68, 66, 84, 47, 46)),
    # fsync, fdatasync, msync
    "sync": ((74, 75, 26), (82, 83, 227)),
    # nanosleep, clock_nanosleep
    "sleep": ((35, 230), (101, 115)),
    "futex": ((202,), (98,)),
    # The thread is blocked outside any system call.
    "fault": ((-1,), (-1,)),
}
_COLUMN = {"x86_64": 0, "aarch64": 1, "riscv64": 1}.get(os.uname().machine)
_NAMES = {} if _COLUMN is None else {str(call): name for name, row in _CALLS.items() for call in row[_COLUMN]}
_NEAR_STACK_BYTES = 64 << 10


@functools.lru_cache(maxsize=4096)
def wait_in(line: str) -> str:
    """What a thread waits for, from its /proc/PID/task/TID/syscall."""
    call, *arguments = line.split()
    name = "running" if call == "running" else _NAMES.get(call, "other")
    if name != "futex":
        return name
    address, operation, value, timeout, _, _, stack, _ = (int(argument, 16) for argument in arguments)
    if (operation & 0x7F, value, timeout) == (0, 2, 0):  # This is how glibc waits for a mutex.
        return "mutex"
    # RocksDB's writers and rate limiters queue on a condition variable on the thread's own stack.
    return ("timed-" if timeout else "") + ("queue" if 0 <= address - stack < _NEAR_STACK_BYTES else "condition")


class MeasuredThreads:
    """They are the newest `count` threads that have the program's own name. RocksDB renames its background threads."""

    def __init__(self, count: int, instances: int = 1) -> None:
        """The instances of a step share what the sampler may spend."""
        self.generation = 0
        """It increases whenever other threads become the measured ones."""
        self._count = count
        self._read_for_each_sample = max(2, _READ_FOR_EACH_SAMPLE // instances)
        self._tasks = ""
        self._census: object = None
        self._names: Dict[str, str] = {}
        self._to_read: Deque[str] = collections.deque()
        self._to_look_at: Deque[str] = collections.deque()
        self._last: Dict[str, Tuple[float, ...]] = {}
        self._totals = [0.0] * 5
        self._seen: Counter[str] = collections.Counter()
        self._files = OpenFiles(_MOST_OPEN_FILES // instances)

    def __bool__(self) -> bool:
        return bool(self._last)

    def read(self, pid: str, census: object) -> Json:
        """The threads are listed only when `census` has changed. It must change whenever one starts or ends."""
        self._tasks = f"/proc/{pid}/task/"
        if (pid, census) != self._census:
            self._census = (pid, census)
            self._find(pid)
        for thread in _take(self._to_read, self._read_for_each_sample):
            now = self._schedule(thread)
            if now:
                self._totals = [total + new - old for total, new, old in zip(self._totals, now, self._last[thread])]
                self._last[thread] = now
        if not self:
            return {}
        names = ("seconds", "cpu_seconds", "queued_seconds", "switches", "kernel_seconds")
        totals = {name: round(total, 4) for name, total in zip(names, self._totals)}
        return dict(totals, generation=self.generation, seen=dict(self._seen))

    def look(self) -> None:
        has_queue = self._seen["queue"] > _SHARE_THAT_MAKES_A_QUEUE * sum(self._seen.values())
        for thread in _take(self._to_look_at, _SEEN_IN_EACH_LOOK_AT_A_QUEUE if has_queue else _SEEN_IN_EACH_LOOK):
            line = self._files.line(f"{self._tasks}{thread}/syscall")
            if line:
                self._seen[wait_in(line)] += 1

    def _find(self, pid: str) -> None:
        try:
            threads = os.listdir(self._tasks)  # The kernel lists them from the oldest to the newest.
        except OSError:
            threads = []
        known = self._names
        if threads == list(known):
            return
        self._names = {thread: known.get(thread) or read(self._tasks + thread + "/comm") for thread in threads}
        self._names[pid] = read(self._tasks + pid + "/comm")  # A command prefix changes it when it starts the program.
        newest = self._new_workers(pid, known)
        if newest:
            self.generation += 1
            self._files.close()
            self._last = {thread: self._schedule(thread) for thread in newest}
        self._last = {thread: last for thread, last in self._last.items() if last and thread in self._names}
        if self._last.keys() != set(self._to_read):
            self._to_read, self._to_look_at = collections.deque(self._last), collections.deque(self._last)

    def _new_workers(self, pid: str, known: Dict[str, str]) -> List[str]:
        """The threads to measure from now on. Empty if they stay the same."""
        workers = [thread for thread, name in self._names.items() if thread != pid and name == self._names[pid]]
        # LevelDB and the oldest releases name no thread, so a background thread would pass for a measured one.
        names_its_pools = any(name.startswith(_POOL_PREFIX) for name in self._names.values())
        if workers and workers[-1] not in known and len(workers) >= self._count and names_its_pools:
            return workers[-self._count :]
        return []

    def _schedule(self, thread: str) -> Tuple[float, ...]:
        fields = [int(field) for field in self._files.line(f"{self._tasks}{thread}/schedstat").split()]
        status = self._files.line(f"{self._tasks}{thread}/stat").rpartition(")")[2].split()
        if not (fields and status):
            return ()
        return (time.monotonic(), fields[0] / 1e9, fields[1] / 1e9, fields[2], int(status[12]) / _TICKS)


def _take(threads: Deque[str], most: int) -> List[str]:
    """The next threads in turn."""
    threads.rotate(-most)
    return [threads[-1 - index] for index in range(min(most, len(threads)))]
