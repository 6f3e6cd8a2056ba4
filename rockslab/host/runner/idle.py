"""Keeping a program from ending until its background work is done, whichever program and release it is.

The program's output goes into a pipe that is full already, so the program blocks when it prints its first result, with
its database open. Its flushes and compactions go on. Once no thread has stirred for a while, the pipe is emptied.
"""

import contextlib
import os
import re
import threading
import time
from typing import IO, Iterator, List, Optional

from rockslab.host.files import read
from rockslab.host.runner.sampler import Family

# RocksDB's rate limiter wakes its threads every 0.1 s.
_IDLE_SECONDS = 0.25
_SHORTEST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.03, 0.25
_ACTIVITY = re.compile(r"^(?:State|(?:non)?voluntary_ctxt_switches):\s+(\w+)", re.MULTILINE)
_AT_WORK = ("R", "D")


class HeldOutput:
    """Create it before the process starts."""

    def __init__(self) -> None:
        self._reader, self.writer = os.pipe()
        self._filler_bytes = _fill(self.writer)
        self._family = Family()
        self.busy_seconds = 0.0
        """From the start of the process until the last sign of work."""

    @contextlib.contextmanager
    def released_when_idle(self, pid: int, output: IO[bytes]) -> Iterator[None]:
        """The process and all that it started must have ended when the block is left."""
        os.close(self.writer)
        thread = threading.Thread(target=self._hold, args=(pid, output), daemon=True)
        thread.start()
        try:
            yield
        finally:
            thread.join(10)

    def _hold(self, pid: int, output: IO[bytes]) -> None:
        started = time.monotonic()
        earlier: Optional[List[str]] = None
        seconds = 0.0
        while seconds - self.busy_seconds < _IDLE_SECONDS:
            time.sleep(min(max(seconds / 50, _SHORTEST_PAUSE_SECONDS), _LONGEST_PAUSE_SECONDS))
            activity = self._activity(pid)
            seconds = time.monotonic() - started
            if activity != earlier or any(state in activity for state in _AT_WORK):
                earlier, self.busy_seconds = activity, seconds
        with open(self._reader, "rb") as pipe:
            pipe.read(self._filler_bytes)
            output.write(pipe.read())

    def _activity(self, pid: int) -> List[str]:
        """The state of each thread, and how often it has left a CPU."""
        activity = []
        for member in sorted(self._family.of(pid, starts=time.monotonic())):
            with contextlib.suppress(OSError):
                for thread in os.listdir(f"/proc/{member}/task"):
                    activity += _ACTIVITY.findall(read(f"/proc/{member}/task/{thread}/status"))
        return activity


def _fill(writer: int) -> int:
    os.set_blocking(writer, False)
    count = 0
    with contextlib.suppress(BlockingIOError):
        while True:
            count += os.write(writer, bytes(os.sysconf("SC_PAGE_SIZE")))
    os.set_blocking(writer, True)
    return count
