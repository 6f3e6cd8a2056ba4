"""The memory that the host has, and the limits of this process's cgroups."""

import os
import re
from typing import Dict, Iterator

from rockslab.host.files import read


def meminfo() -> Dict[str, int]:
    sizes = re.findall(r"^(MemTotal|MemAvailable|SwapTotal): +(\d+) kB", read("/proc/meminfo"), re.MULTILINE)
    return {name: int(kib) * 1024 for name, kib in sizes}


def cgroup_files(controller: str, in_version_1: str, in_version_2: str, pid: str = "self") -> Iterator[str]:
    """A controller's file in a process's cgroup and in each one above it. Not all of them exist."""
    for line in read(f"/proc/{pid}/cgroup").splitlines():
        _, controllers, path = line.split(":", 2)
        if controllers and controller not in controllers.split(","):
            continue
        root, name = (controller, in_version_1) if controllers else ("", in_version_2)
        parts = path.rstrip("/").split("/")
        for depth in range(len(parts)):
            yield os.path.join("/sys/fs/cgroup", root, *parts[: depth + 1], name)


def memory_limit_bytes() -> int:
    """The host's memory, or the limit of this process's cgroups where that is less, as in a container."""
    limits = map(read, cgroup_files("memory", "memory.limit_in_bytes", "memory.max"))
    return min([meminfo()["MemTotal"], *(int(limit) for limit in limits if limit.isdigit())])
