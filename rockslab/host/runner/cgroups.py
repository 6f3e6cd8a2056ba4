"""Memory cgroups, version 1 and 2. No existing cgroup is ever changed."""

import contextlib
import errno
import os
import re
import subprocess
import time
import uuid
from typing import Iterator, Tuple

from rockslab.host.files import read

_PREFIX = "rockslab-"
# The file for the limit, the one that keeps the step out of swap when it holds 0, and the one that counts kills.
_FILES = {
    1: ("memory.limit_in_bytes", "memory.swappiness", "memory.oom_control"),
    2: ("memory.max", "memory.swap.max", "memory.events"),
}


class Cgroup:
    def __init__(self, parent: str, version: int) -> None:
        self.path = os.path.join(parent, _PREFIX + uuid.uuid4().hex[:12])
        self.version = version
        self._limit, self._swap, self._events = (os.path.join(self.path, name) for name in _FILES[version])

    def create(self, limit_bytes: int) -> None:
        os.mkdir(self.path)
        try:
            _write(self._limit, limit_bytes)
            if os.path.exists(self._swap):
                _write(self._swap, 0)
            # The right to make a cgroup does not bring the right to move a process there.
            subprocess.run(["true"], preexec_fn=self.join, check=True)
        except (OSError, subprocess.SubprocessError) as error:
            remove(self.path)
            raise error if isinstance(error, OSError) else OSError("a process cannot be moved there") from None

    def join(self) -> None:
        _write(os.path.join(self.path, "cgroup.procs"), os.getpid())

    def oom_kills(self) -> int:
        match = re.search(r"^oom_kill (\d+)", read(self._events), re.MULTILINE)
        return int(match.group(1)) if match else 0


def _write(path: str, number: int) -> None:
    with open(path, "w", encoding="ascii") as file:
        file.write(str(number))


def candidates(process: str = "/proc/self") -> Iterator[Cgroup]:
    """Places for a new cgroup, best first.

    Below the process's own, every limit that it already has stays in force. Version 2 seldom allows that, since a
    cgroup with processes cannot hand the memory controller down; then the nearest ancestor that does is next.
    """
    for version, mount, folder in _own_cgroups(process):
        if version == 1:
            yield Cgroup(folder, version)
            continue
        while (folder + "/").startswith(mount + "/"):
            if "memory" in read(os.path.join(folder, "cgroup.subtree_control")).split():
                yield Cgroup(folder, version)
            folder = os.path.dirname(folder)


def _own_cgroups(process: str) -> Iterator[Tuple[int, str, str]]:
    """The version, the mount point and the process's folder, for each hierarchy that may hold the memory controller."""
    member_of = {}
    for line in read(os.path.join(process, "cgroup")).splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or "memory" in controllers.split(","):
            member_of[1 if controllers else 2] = path
    for line in read(os.path.join(process, "mountinfo")).splitlines():
        fields = line.split()
        root, mount, kind, options = fields[3], fields[4], fields[-3], fields[-1].split(",")
        version = 2 if kind == "cgroup2" else 1 if kind == "cgroup" and "memory" in options else 0
        if version in member_of:
            # A container mounts only its own part of the tree.
            within = os.path.relpath(member_of[version], root)
            if ".." not in within.split("/") + member_of[version].split("/"):
                yield version, mount, os.path.normpath(os.path.join(mount, within))


def remove(path: str) -> None:
    """Only one of the lab's own. A process that was killed a moment ago may still be leaving it."""
    if not os.path.basename(path).startswith(_PREFIX):
        return
    for _ in range(100):
        try:
            os.rmdir(path)
        except OSError as error:
            if error.errno == errno.EBUSY:
                time.sleep(0.1)
                continue
        return


def can_limit_memory() -> bool:
    for group in candidates():
        with contextlib.suppress(OSError):
            group.create(1 << 30)
            remove(group.path)
            return True
    return False
