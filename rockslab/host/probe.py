"""What a host is and has. Nothing here changes it."""

import os
import platform
import re
import resource
import socket
from typing import Dict, List

from rockslab.host import Json, Refusal, filesystems, hardware, journal, lock, workspace
from rockslab.host.files import read


def meminfo() -> Dict[str, int]:
    return {name: int(kib) * 1024 for name, kib in re.findall(r"(\w+): +(\d+) kB", read("/proc/meminfo"))}


def memory_limit_bytes() -> int:
    """The host's memory, or the limit of this process's cgroups where that is less, as in a container."""
    limits = [meminfo()["MemTotal"]]
    for line in read("/proc/self/cgroup").splitlines():
        _, controllers, path = line.split(":", 2)
        root, name = ("memory", "memory.limit_in_bytes") if controllers == "memory" else ("", "memory.max")
        parts = path.split("/") if controllers in ("", "memory") else []
        for depth in range(len(parts)):
            limit = read(os.path.join("/sys/fs/cgroup", root, *parts[: depth + 1], name))
            limits += [int(limit)] if limit.isdigit() else []
    return min(limits)


def login(cache_dir: str, state_dir: str) -> Json:
    """The login user's folders: `cache_dir` for what can be made again, `state_dir` for what awaits collection."""

    def folder(given: str, variable: str, default: str) -> str:
        return os.path.realpath(os.path.expanduser(given or (os.environ.get(variable) or default) + "/rockslab"))

    return {
        "cache_dir": folder(cache_dir, "XDG_CACHE_HOME", "~/.cache"),
        "state_dir": folder(state_dir, "XDG_STATE_HOME", "~/.local/state"),
        "root": is_root(),
    }


def is_root() -> bool:
    return os.geteuid() == 0


def _first(pattern: str, text: str, default: str = "") -> str:
    match = re.search(pattern, text, re.MULTILINE)
    return " ".join(match.group(1).split()) if match else default


def survey(paths: List[str], lock_name: str, jobs_dir: str) -> Json:
    if platform.system() != "Linux":
        raise Refusal(f"The host runs {platform.system()}, and the lab measures Linux only. Name Linux hosts with -i.")
    cpus = sorted(os.sched_getaffinity(0))
    siblings = {read(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list", str(cpu)) for cpu in cpus}
    cpuinfo, memory, limit = read("/proc/cpuinfo"), meminfo(), memory_limit_bytes()
    volumes = [filesystems.describe(os.path.expanduser(path)) for path in paths]
    owed = journal.owed_by_all(jobs_dir)
    return {
        "hostname": socket.gethostname(),
        "os": _first(r'^PRETTY_NAME="?([^"\n]*)', read("/etc/os-release"), "Linux"),
        "kernel": platform.release(),
        "architecture": platform.machine(),
        "cpu_model": _first(r"^model name\s*:(.*)", cpuinfo) or "CPU part " + _first(r"^CPU part\s*:(.*)", cpuinfo),
        "cores": len(siblings),
        "threads": len(cpus),
        "virtual": "hypervisor" in _first(r"^flags\s*:(.*)", cpuinfo).split(),
        "memory_bytes": limit,
        "memory_available_bytes": min(limit, memory["MemAvailable"]),
        "swap_bytes": memory["SwapTotal"],
        "open_files_limit": resource.getrlimit(resource.RLIMIT_NOFILE)[1],
        "root": is_root(),
        "can_mount": workspace.can_mount(),
        "volumes": volumes,
        "system": hardware.system(memory["MemTotal"], owed),
        "drives": {name: hardware.drive(name, owed) for volume in volumes for name in volume["drives"]},
        "held_by": lock.holder(lock_name),
    }
