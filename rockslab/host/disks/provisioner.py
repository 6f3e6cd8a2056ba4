"""Making and undoing volumes: the only code that wipes, formats or builds an array.

The control node has decided. Here the host's lock is taken, and what the decision rested on is checked once more.
The journal is written before each write to a drive, so that teardown can follow a death at any point.
"""

import contextlib
import os
from typing import List

from rockslab.host import Json, Refusal, lock, programs
from rockslab.host.disks import drives, erasures, volumes
from rockslab.host.programs import run

_STALE = "The host's storage changed after it was checked. Nothing was erased. Run the playbook again."


def provision(order: Json, journal: str, fstab: str, lock_name: str) -> None:
    """Carry out a `rockslab.machine.storage.provisioning.Provisioning`."""
    with lock.held(lock_name, "the provisioning of its storage"):
        if volumes.read_journal(journal) != order["journal"]:
            raise Refusal(_STALE)
        leftovers = [drives.node(name) for record in order["undo"] for name in volumes.owned_members(record)]
        for creation in order["create"]:
            _require_ready(creation, fstab, leftovers)
        for record in order["undo"]:
            _require_unused(record, fstab)
        try:
            for record in order["undo"]:
                _erase(record, journal, fstab)
            for creation in order["create"]:
                _create(creation, journal, fstab, leftovers)
            for record in order["mount"]:
                _mount(record)
        except (Refusal, OSError) as error:
            raise Refusal(
                f"{error}\nProvisioning stopped halfway. Run it again to go on, or rockslab.lab.teardown to undo it."
            ) from None


def teardown(order: Json, journal: str, fstab: str, lock_name: str) -> None:
    """Carry out a `rockslab.machine.storage.teardown.Teardown`."""
    with lock.held(lock_name, "the teardown of its storage"):
        records = volumes.read_journal(journal)
        if records != [state["record"] for state in order["volumes"]]:
            raise Refusal(_STALE)
        if any(map(_has_changed, order["volumes"])):
            raise Refusal(_STALE)
        for state in order["volumes"]:
            _unmount(state, fstab)
        for record in records:
            _note(journal, dict(record, ready=False))
            _erase(record, journal, fstab)
        # Backwards, a directory comes before its parent. One that somebody has put to use stays.
        for directory in sorted({path for record in records for path in record["made_directories"]}, reverse=True):
            with contextlib.suppress(OSError):
                os.rmdir(directory)
        volumes.write_journal(journal, [])


def _note(journal: str, record: Json) -> None:
    records = {entry["name"]: entry for entry in [*volumes.read_journal(journal), record]}
    volumes.write_journal(journal, list(records.values()))


def _require_ready(creation: Json, fstab: str, leftovers: List[str]) -> None:
    """The host has the programs, and the drives are as the guard passed them. `leftovers` will be erased first."""
    if creation["mkfs"]:
        programs.require(creation["mkfs"][0])
    if creation["record"]["array_uuid"]:
        programs.require("mdadm")
    for drive in creation["drives"]:
        if drive["device"] not in leftovers:
            drives.require_unchanged(drive, fstab)


def _create(creation: Json, journal: str, fstab: str, leftovers: List[str]) -> None:
    record = creation["record"]
    _note(journal, record)
    nodes = [drive["device"] for drive in creation["drives"]]
    for drive in creation["drives"]:
        # Formatting the volume before this one may have taken minutes.
        if drive["device"] not in leftovers or not drives.is_as_the_lab_left_it(drive, fstab, journal):
            drives.require_unchanged(drive, fstab)
        erasures.note_used(drive, creation["confirmations"][drive["device"]], journal)
        wipe_drive(drive["device"], journal)
    if record["array_uuid"]:
        layout = ["--level=0", "--metadata=1.2", f"--chunk={record['chunk_bytes'] // 1024}"]
        identity = [f"--uuid={record['array_uuid']}", f"--raid-devices={len(nodes)}"]
        run("mdadm", "--create", volumes.array_path(record), "--run", *layout, *identity, *nodes)
        nodes = [drives.node(drives.holders(os.path.basename(nodes[0]))[0])]
        _wipe(nodes[0])
    if nodes:
        run(*creation["mkfs"], nodes[0])
        _settle()
    _note(journal, dict(record, ready=True))


def _mount(record: Json) -> None:
    volumes.assemble(record)
    device, path = volumes.device_of(record), record["path"]
    if record["drives"] and not (device and volumes.holds_only(device, record["uuid"])):
        raise Refusal(f"{record['name']}: its drives do not hold the filesystem that the lab made.")
    # systemd mounts what fstab lists as soon as an array appears.
    if not volumes.is_mounted(record, device):
        umask = os.umask(0o022)
        os.makedirs(path, exist_ok=True)
        os.umask(umask)
        source = drives.node(device) if device else record["source"]
        try:
            run("mount", "-t", record["filesystem"], "-o", record["options"], source, path)
        except Refusal:
            if not volumes.is_mounted(record, device):
                raise
    if not volumes.is_mounted(record, device):
        raise Refusal(f"{record['name']}: {path} was mounted, but does not show the volume.")
    # As in /var/tmp: whoever runs a benchmark can make a directory, and nobody else can remove it.
    os.chmod(path, 0o1777)


def _has_changed(state: Json) -> bool:
    """Whether a volume's drives or its array hold something else than when it was judged, or can no longer be read."""
    judged = [drive for drive in (*state["drives"], state["array"]) if drive]
    return any(
        drives.uuids(os.path.basename(drive["device"])) != {signature["uuid"] for signature in drive["signatures"]}
        for drive in judged
    )


def _unmount(state: Json, fstab: str) -> None:
    record = state["record"]
    device = volumes.device_of(record)
    if volumes.is_mounted(record, device):
        if volumes.strangers(record["path"]) != (state["strangers"] or []):
            raise Refusal(_STALE)
        run("umount", record["path"])
    _require_unused(record, fstab)


def _require_unused(record: Json, fstab: str) -> None:
    """Nothing but the volume's own array may use its drives, and nothing at all may use that array."""
    array = volumes.array_of(record)
    if array and drives.name_of(drives.node(array)):
        drives.require_unused(array, fstab)
    for name in volumes.owned_members(record):
        drives.require_unused(name, fstab, but=[drives.node(array)] if array else [])


def _erase(record: Json, journal: str, fstab: str) -> None:
    _require_unused(record, fstab)
    members, array = volumes.owned_members(record), volumes.array_of(record)
    if array:
        # Or the filesystem would come back with the next array over these drives.
        if drives.name_of(drives.node(array)):
            _wipe(drives.node(array))
        run("mdadm", "--stop", drives.node(array))
    for name in members:
        wipe_drive(drives.node(name), journal)


def wipe_drive(device: str, journal: str) -> None:
    _wipe(device)
    drives.note_as_left(device, journal)


def _wipe(device: str) -> None:
    """Without `--force`, wipefs opens the device exclusively, and so fails on one that is in use."""
    run("wipefs", "--all", "--quiet", device)
    _settle()


def _settle() -> None:
    """udev opens a device after each write to it, and would make the next step find it busy."""
    if programs.find("udevadm") and os.path.exists("/run/udev/control"):
        with contextlib.suppress(Refusal):
            run("udevadm", "settle", "--timeout=30")
