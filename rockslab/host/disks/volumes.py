"""The journal of the volumes that the lab made on a host, and the state that they are in now."""

import contextlib
import json
import os
import re
import tempfile
from typing import Iterator, List, Optional

from rockslab.host import Json, Refusal, lock, programs
from rockslab.host.disks import drives, mounts, openers
from rockslab.host.files import read, write_durably
from rockslab.host.programs import run
from rockslab.host.runner import workspace


def read_journal(journal: str) -> List[Json]:
    try:
        with open(journal) as file:
            return list(json.load(file)["volumes"])
    except FileNotFoundError:
        return []
    except (ValueError, KeyError, TypeError) as error:
        raise Refusal(
            f"{journal}, the lab's journal of this host's storage, is damaged ({error}). Nothing was changed.\n"
            "Restore it, or unmount the lab's volumes and remove their lines from fstab and this file by hand."
        ) from None


def has_journal(journal: str) -> bool:
    """True also where this user may not look, so that root is asked."""
    folder = os.path.dirname(journal)
    return os.path.exists(journal) or (os.path.isdir(folder) and not os.access(folder, os.X_OK))


def write_journal(journal: str, records: List[Json]) -> None:
    if records:
        write_durably(journal, {"format_version": 1, "volumes": records})
        return
    os.remove(journal)
    with contextlib.suppress(OSError):
        os.rmdir(os.path.dirname(journal))


def survey(
    paths: List[str], drive_paths: List[str], drivers: List[str], journal: str, fstab: str, lock_name: str
) -> Json:
    """Everything that provisioning and teardown decide on. `rockslab.machine.storage.facts.Survey` reads it."""
    return {
        "provisioned": [_state(record, fstab, journal) for record in read_journal(journal)] if journal else [],
        "drives": {path: drives.describe_path(path, fstab, journal) for path in drive_paths},
        "places": {path: _place(path, fstab) for path in paths},
        "missing_programs": [name for name in ("mdadm", "mkfs.xfs", "mkfs.ext4") if not programs.find(name)],
        "missing_drivers": [name for name in drivers if not _kernel_has(name)],
        "memory_bytes": os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"),
        "kernel": [int(number) for number in re.findall(r"\d+", os.uname().release)[:2]],
        "held_by": lock.holder(lock_name),
        "systemd": os.path.isdir("/run/systemd/system"),
    }


def members(record: Json) -> List[Optional[str]]:
    """The kernel's present names for a volume's drives."""
    names: List[Optional[str]] = []
    for drive in record["drives"]:
        names.append(drives.find(drive, record["array_uuid"] or record["uuid"], taken=names))
    return names


def owned_members(record: Json) -> List[str]:
    """Those of a volume's drives that hold what the lab wrote on them, and nothing else."""
    return [name for name in members(record) if name and holds_only(name, record["array_uuid"] or record["uuid"])]


def holds_only(name: str, uuid: str) -> bool:
    return drives.uuids(name) == {uuid}


def array_of(record: Json) -> Optional[str]:
    """The md device that the volume's drives are in, whether it runs or waits for a missing member."""
    if not record["array_uuid"]:
        return None
    above = [holder for name in owned_members(record) for holder in drives.holders(name)]
    return next((holder for holder in above if os.path.isdir(f"/sys/block/{holder}/md")), None)


def device_of(record: Json) -> Optional[str]:
    """The device that carries the volume's filesystem."""
    return array_of(record) if record["array_uuid"] else next(iter(owned_members(record)), None)


def is_mounted(record: Json, device: Optional[str]) -> bool:
    """Whether the volume's path shows the volume, and not the disk below or something mounted over it."""
    shown = [mount for mount in mounts.mounted() if mount.path == record["path"]][-1:]
    return any(_is_of(mount, record, device) for mount in shown)


def assemble(record: Json) -> None:
    """Start the volume's array, unless the system did that while booting."""
    array = array_of(record)
    if not record["array_uuid"] or (array and drives.name_of(drives.node(array))):
        return
    if array:
        run("mdadm", "--stop", drives.node(array))
    nodes = [drives.node(name) for name in owned_members(record)]
    run("mdadm", "--assemble", array_path(record), "--uuid", record["array_uuid"], *nodes)


def array_path(record: Json) -> str:
    return f"/dev/md/rockslab-{record['name']}"


def look_inside(name: str, journal: str) -> Optional[List[str]]:
    """The files that the lab did not make on a volume that is not mounted. None if it cannot be opened."""
    record = next(record for record in read_journal(journal) if record["name"] == name)
    try:
        assemble(record)
        device = device_of(record)
        if device is None or not holds_only(device, record["uuid"]):
            return None
        with _mounted_read_only(drives.node(device)) as folder:
            return strangers(folder)
    except Refusal:
        return None


def strangers(folder: str) -> List[str]:
    """What lies in a volume beside the lab's own scratch directories."""
    return sorted(name for name in os.listdir(folder) if not _is_disposable(os.path.join(folder, name)))


def _is_disposable(path: str) -> bool:
    if os.path.basename(path) == "lost+found" and os.path.isdir(path):
        return not os.listdir(path)
    return workspace.is_scratch(path)


@contextlib.contextmanager
def _mounted_read_only(device: str) -> Iterator[str]:
    folder = tempfile.mkdtemp(prefix="rockslab-")
    try:
        run("mount", "-o", "ro", device, folder)
        try:
            yield folder
        finally:
            run("umount", folder)
    finally:
        os.rmdir(folder)


def _state(record: Json, fstab: str, journal: str) -> Json:
    device, array = device_of(record), array_of(record)
    mounted = is_mounted(record, device)
    running = array and drives.name_of(drives.node(array))
    return {
        "record": record,
        "drives": [name and drives.describe(name, fstab, journal) for name in members(record)],
        "array": drives.describe(running, fstab) if running else None,
        "mounted": mounted,
        "in_fstab": any(
            (line.source, line.path) == (record["source"], record["path"]) for line in mounts.listed(fstab)
        ),
        "users": _other_mounts(record, device, mounted) + (openers.processes_in(record["path"]) if mounted else []),
        "strangers": strangers(record["path"]) if mounted else None,
    }


def _is_of(mount: mounts.Mount, record: Json, device: Optional[str]) -> bool:
    if record["filesystem"] == "tmpfs":
        return bool(mount.source == record["source"])
    return device is not None and mount.number == drives.number(device)


def _other_mounts(record: Json, device: Optional[str], mounted: bool) -> List[str]:
    path = record["path"]
    return [
        f"the mount at {mount.path}"
        for mount in mounts.mounted()
        if (_is_of(mount, record, device) and not (mounted and mount.path == path))
        or (mounted and mount.path.startswith(path + "/"))
    ]


def _place(path: str, fstab: str) -> Json:
    real = os.path.realpath(path)
    missing = []
    nearest = real
    while not os.path.lexists(nearest):
        missing.append(nearest)
        nearest = os.path.dirname(nearest)
    if not os.path.isdir(nearest):
        state = "not a directory"
    elif missing:
        state = "missing"
    elif any(mount.path == real for mount in mounts.mounted()):
        state = "mounted"
    else:
        state = "empty" if os.access(real, os.R_OK) and not os.listdir(real) else "occupied"
    return {
        "real_path": real,
        "state": state,
        "symlink": os.path.islink(path),
        "in_fstab": any(os.path.realpath(line.path) == real for line in mounts.listed(fstab)),
        "missing_directories": missing,
    }


def _kernel_has(driver: str) -> bool:
    if driver in re.findall(r"\w+", read("/proc/filesystems") + " " + read("/proc/mdstat")):
        return True
    try:
        run("modprobe", "--dry-run", driver)
    except Refusal:
        return False
    return True
