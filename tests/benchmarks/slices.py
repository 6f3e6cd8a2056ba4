"""Two families of processes that take turns at the whole machine, so quickly that its noise falls on both alike."""

import os
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path

from rockslab.host.disks.mounts import mounted

# A freeze wakes every sleeping thread, so shorter slices would charge a side for its idle processes.
SLICE_SECONDS = 0.05


def hierarchy() -> Path | None:
    """Where this user can make a cgroup of version 2, all of which can be frozen."""
    paths = (mount.path for mount in mounted() if mount.fstype == "cgroup2")
    return next((Path(path) for path in paths if os.access(path, os.W_OK)), None)


class Side:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.prefix = ["sh", "-c", 'echo $$ >"$0/cgroup.procs" && exec "$@"', str(path)]
        """Put before a command, it brings that command and its descendants into this side."""

    def freeze(self, frozen: bool) -> None:
        (self.path / "cgroup.freeze").write_text(str(int(frozen)))


@contextmanager
def side(parent: Path, name: str) -> Iterator[Side]:
    path = parent / f"rockslab-{name}-{os.getpid()}"
    path.mkdir()
    try:
        yield Side(path)
    finally:
        while "populated 1" in (path / "cgroup.events").read_text():
            time.sleep(0.1)
        path.rmdir()


@contextmanager
def taking_turns(sides: Sequence[Side]) -> Iterator[None]:
    """Each side is frozen outside its slices, also when the other has nothing to do."""
    done = threading.Event()

    def deal() -> None:
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(1))
        start = time.monotonic()
        for number, current in enumerate(cycle(sides), 1):
            for one in sorted(sides, key=lambda one: one is current):
                one.freeze(one is not current)
            if done.wait(max(0, start + number * SLICE_SECONDS - time.monotonic())):
                return

    try:
        with ThreadPoolExecutor(1) as pool:
            dealer = pool.submit(deal)
            try:
                yield
            finally:
                done.set()
        dealer.result()  # Without turns the figures would mean nothing.
    finally:
        for one in sides:
            one.freeze(False)
