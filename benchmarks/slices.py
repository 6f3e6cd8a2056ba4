"""Two families of processes that take turns at the whole machine, so quickly that its noise falls on both alike."""

import os
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path

# A freeze wakes every sleeping thread, so shorter slices would charge a side for its idle processes.
SLICE_SECONDS = 0.05


def hierarchy() -> Path | None:
    """Where this user can make a cgroup of version 2, all of which can be frozen."""
    mounts = (line.split() for line in Path("/proc/mounts").read_text().splitlines())
    return next((Path(mount[1]) for mount in mounts if mount[2] == "cgroup2" and os.access(mount[1], os.W_OK)), None)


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

    dealer = threading.Thread(target=deal)
    dealer.start()
    try:
        yield
    finally:
        done.set()
        dealer.join()
        for one in sides:
            one.freeze(False)
