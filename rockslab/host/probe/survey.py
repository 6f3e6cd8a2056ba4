"""What a host is and has. Nothing here changes it."""

import os
import platform
import re
import resource
import socket
import stat
from pathlib import Path
from typing import Dict, List

from rockslab.host import Json, Refusal, lock, programs
from rockslab.host.conditions import drive_logs, tuned_knobs
from rockslab.host.disks import drives, filesystems
from rockslab.host.files import read
from rockslab.host.probe import hardware, knobs, machine
from rockslab.host.probe.limits import meminfo, memory_limit_bytes
from rockslab.host.runner import cgroups, workspace

_SHARED_FILESYSTEMS = ("nfs", "cifs", "smb", "ceph", "gpfs", "lustre", "beegfs", "afs", "fuse.glusterfs", "fuse.sshfs")


def login(cache_dir: str, state_dir: str, data_dir: str = "", wal_dir: str = "") -> Json:
    """The login user's folders: `cache_dir` for what can be made again, `state_dir` for what awaits collection.

    `~` is expanded here, because under sudo it would mean root's home.
    """

    def folder(given: str, variable: str, default: str) -> str:
        return os.path.realpath(os.path.expanduser(given or (os.environ.get(variable) or default) + "/rockslab"))

    state = folder(state_dir, "XDG_STATE_HOME", "~/.local/state")
    cache = folder(cache_dir, "XDG_CACHE_HOME", "~/.cache")
    # Hosts that share a home would mix their jobs, and would measure the network.
    if not state_dir and _is_shared(state):
        state = _local_folder("state_dir")
    # With root_squash, root is nobody there, and could not start the programs.
    if not cache_dir and _is_shared(cache) and not _is_open_to_all(cache):
        cache = _local_folder("cache_dir") + "/cache"
    return {
        "cache_dir": cache,
        "state_dir": state,
        "data_dir": os.path.expanduser(data_dir),
        "wal_dir": os.path.expanduser(wal_dir),
        "user": os.environ.get("USER", "USER"),
        "root": is_root(),
    }


def _is_shared(path: str) -> bool:
    return bool(filesystems.mount_of(path)["fstype"].startswith(_SHARED_FILESYSTEMS))


def _is_open_to_all(path: str) -> bool:
    folder = Path(filesystems.existing_parent(path))
    return all(above.stat().st_mode & stat.S_IXOTH for above in (folder, *folder.parents))


def _local_folder(variable: str) -> str:
    path = f"/var/tmp/rockslab-{os.geteuid()}"
    if os.path.lexists(path) and os.lstat(path).st_uid != os.geteuid():
        raise Refusal(f"The home folder is on the network, and {path} is another user's. Set {variable}.")
    return path


def is_root() -> bool:
    return os.geteuid() == 0


def _first(pattern: str, text: str, default: str = "") -> str:
    match = re.search(pattern, text, re.MULTILINE)
    return " ".join(match.group(1).split()) if match else default


def _drives_at(paths: List[str]) -> List[str]:
    return [name for device in map(drives.name_of, paths) if device for name in filesystems.drives_under(device)]


def _volume(path: str, drive_paths: Dict[str, List[str]]) -> Json:
    """A volume that is not provisioned yet will be on the drives that the inventory names, not those of its path."""
    volume = filesystems.describe(path)
    if path in drive_paths and volume["mount_point"] != volume["path"]:
        volume.update(device="", drives=_drives_at(drive_paths[path]))
    return volume


def survey(
    paths: List[str], drive_paths: Dict[str, List[str]], raw_paths: List[str], lock_name: str, jobs_dir: str
) -> Json:
    if platform.system() != "Linux":
        raise Refusal(f"The host runs {platform.system()}, and the lab measures Linux only. Name Linux hosts with -i.")
    cpus = sorted(os.sched_getaffinity(0))
    memory, limit = meminfo(), memory_limit_bytes()
    volumes = [_volume(path, drive_paths) for path in paths]
    above = {name: name for name in _drives_at(raw_paths)}
    above.update({name: volume["device"] or name for volume in volumes for name in volume["drives"]})
    owed = tuned_knobs.owed_by_all(jobs_dir)
    return {
        "hostname": socket.gethostname(),
        "os": _first(r'^PRETTY_NAME="?([^"\n]*)', read("/etc/os-release"), "Linux"),
        "kernel": platform.release(),
        "architecture": platform.machine(),
        "cpu_model": machine.cpu_model(),
        "cores": machine.physical_cores(),
        "threads": len(cpus),
        "virtual": machine.is_virtual(),
        "memory_bytes": limit,
        "memory_available_bytes": min(limit, memory["MemAvailable"]),
        "swap_bytes": memory["SwapTotal"],
        "open_files_limit": resource.getrlimit(resource.RLIMIT_NOFILE)[1],
        "root": is_root(),
        "can_mount": workspace.can_mount(),
        "can_limit_memory": cgroups.can_limit_memory(),
        "volumes": volumes,
        "system": hardware.system(memory["MemTotal"], owed),
        "drives": {name: hardware.drive(name, device, owed) for name, device in above.items()},
        "tunable": _tunable(list(above)),
        "held_by": lock.holder(lock_name),
    }


def _tunable(drive_names: List[str]) -> Json:
    """What can be tuned. `Offered` in rockslab/machine/tuning/ reads it."""
    host_knobs = {knob: _knob(files) for knob, files in knobs.of_host().items()}
    return {
        "knobs": dict(host_knobs, drop_caches=_knob([knobs.DROP_CACHES])),
        "cpus": sorted(os.sched_getaffinity(0)),
        "nodes": hardware.numa_nodes(),
        "drives": {name: _drive_knobs(name) for name in drive_names},
        "programs": [name for name in ("fstrim", "numactl", "nvme", "smartctl") if programs.find(name)],
    }


def _drive_knobs(name: str) -> Json:
    return {
        "scheduler": _knob(knobs.scheduler_files(name)),
        "read_ahead": _knob([knobs.queue_file(name, "read_ahead_kb")]),
        "discards": read(knobs.queue_file(name, "discard_max_bytes"), "0") != "0",
        "log_reader": drive_logs.reader(name),
    }


def _knob(files: List[str]) -> Json:
    if not files or not all(map(os.path.exists, files)):
        return {}
    writable = all(os.access(path, os.W_OK) for path in files)
    shared = [choice for choice in knobs.choices(files[0]) if all(choice in knobs.choices(path) for path in files)]
    return {"present": True, "writable": writable, "choices": shared}
