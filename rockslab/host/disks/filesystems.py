"""Which filesystem and which drives lie under a path."""

import glob
import os
import re
from typing import List

from rockslab.host import Json
from rockslab.host.disks import media
from rockslab.host.disks.mounts import Mount, mounted
from rockslab.host.files import read

_BTRFS = "/sys/fs/btrfs"


def existing_parent(path: str) -> str:
    path = os.path.realpath(path)
    while not os.path.exists(path):
        path = os.path.dirname(path)
    return path


def mount_of(path: str) -> Json:
    inside = existing_parent(path) + "/"
    above = [mount for mount in mounted() if inside.startswith(mount.path.rstrip("/") + "/")]
    mount = max(reversed(above), key=lambda mount: len(mount.path), default=Mount("", ""))
    return {
        "mount_point": mount.path,
        "fstype": mount.fstype,
        # A network filesystem's address and options can hold credentials.
        "source": re.sub(r"//[^/]*@", "//", mount.source),
        "options": re.sub(r",?\b(pass\w*|secret|user\w*)=[^,]*", "", mount.options),
    }


def block_device(path: str) -> str:
    """The kernel's name for the device that holds a path, such as `md127`; empty where there is none."""
    source = mount_of(path)["source"]
    # btrfs reports a made-up device number, so the mount's source comes first.
    number = os.stat(source).st_rdev if source.startswith("/dev/") and os.path.exists(source) else 0
    number = number or os.stat(existing_parent(path)).st_dev
    node = f"/sys/dev/block/{os.major(number)}:{os.minor(number)}"
    return os.path.basename(os.path.realpath(node)) if os.path.exists(node) else ""


def devices_with(device: str) -> List[str]:
    """All devices of the filesystem that is mounted from this one. A btrfs can have several."""
    folders = glob.glob(f"{_BTRFS}/*/devices/{device}")
    return sorted(os.listdir(os.path.dirname(folders[0]))) if folders else [device]


def drives_under(device: str) -> List[str]:
    """The whole drives below a partition, an array or a mapped device."""
    node = os.path.realpath("/sys/class/block/" + device)
    if os.path.exists(node + "/partition"):
        return drives_under(os.path.basename(os.path.dirname(node)))
    members = sorted(os.listdir(node + "/slaves")) if os.path.isdir(node + "/slaves") else []
    return sorted({drive for member in members for drive in drives_under(member)}) or [device]


def free_bytes(path: str) -> int:
    usage = os.statvfs(existing_parent(path))
    return usage.f_bavail * usage.f_frsize


def _kind(mount: Json, device: str, drives: List[str]) -> str:
    if mount["fstype"] in ("tmpfs", "ramfs"):
        return "tmpfs"
    if not drives:
        return "unknown"
    if read(f"/sys/class/block/{device}/md/level") == "raid0":
        return "raid0"
    kinds = {media.storage_kind(media.medium(drive)) for drive in drives}
    return kinds.pop() if len(kinds) == 1 else "disk"


def describe(path: str) -> Json:
    mount, device, parent = mount_of(path), block_device(path), existing_parent(path)
    drives = sorted({drive for member in devices_with(device) for drive in drives_under(member)}) if device else []
    return dict(
        mount,
        path=os.path.realpath(path),
        kind=_kind(mount, device, drives),
        device=device,
        drives=drives,
        exists=os.path.isdir(path),
        writable=os.path.isdir(parent) and os.access(parent, os.W_OK | os.X_OK),
        free_bytes=free_bytes(path),
    )
