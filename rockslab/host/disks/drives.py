"""What a host's drives are, what they hold and who uses them. Nothing here writes."""

import errno
import glob
import os
import stat
from typing import Dict, List, Optional, Sequence, Set

from rockslab.host import Json, Refusal
from rockslab.host.disks import boot, contents, erasures, media, mounts, openers
from rockslab.host.files import read

SYSTEM_PATHS = ("/", "/boot", "/boot/efi", "/efi", "/usr", "/var")


def names() -> List[str]:
    """The kernel's names of the drives that hardware stands behind: no loop, RAM, md or device-mapper device."""
    return sorted(
        name
        for name in os.listdir("/sys/block")
        if os.path.exists(f"/sys/block/{name}/device")
        and os.path.exists(node(name))
        and _sysfs(name, "size") != "0"
        and not name.startswith(("sr", "fd"))
    )


def node(name: str) -> str:
    return "/dev/" + name.replace("!", "/")


def name_of(path: str) -> Optional[str]:
    """The kernel's name of the block device that a path leads to."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    if not stat.S_ISBLK(status.st_mode):
        return None
    link = f"/sys/dev/block/{os.major(status.st_rdev)}:{os.minor(status.st_rdev)}"
    return os.path.basename(os.path.realpath(link)) if read(link + "/size") not in ("", "0") else None


def identity(name: str) -> str:
    """What stays the same when the kernel's names change. Empty for a drive that reports no serial of any sort."""
    parts = [serial_of(name), _sysfs(name, "wwid") or _sysfs(name, "device/wwid"), _sysfs(name, "loop/backing_file")]
    return " ".join(" ".join(parts).split())


def find(remembered: Json, uuid: str, taken: List[Optional[str]]) -> Optional[str]:
    """A drive by its identity, or else by its serial and the UUID that the lab wrote on it.

    The second serves drives with no serial, and those whose WWID a new kernel spells differently.
    """
    wanted, serial = remembered["identity"], remembered["serial"]
    same = _with_identity(wanted)
    if len(same) == 1:
        return None if same[0] in taken else same[0]
    alike = same or [name for name in names() if (serial_of(name) or identity(name)) == (serial or wanted)]
    marked = (name for name in alike if uuid in uuids(name))
    return next((name for name in marked if name not in taken), None)


def _with_identity(wanted: str) -> List[str]:
    """More than one name where a drive is attached by several paths."""
    return [name for name in _present() if wanted and identity(name) == wanted]


def _present() -> List[str]:
    return [name for name in sorted(os.listdir("/sys/block")) if os.path.exists(node(name))]


def distinct(drive_names: List[str]) -> List[str]:
    """Without the further paths to a drive, such as those under a device-mapper multipath device."""
    first: Dict[str, str] = {}
    for name in drive_names:
        first.setdefault(identity(name) or name, name)
    return list(first.values())


def namespaces_beside(name: str) -> List[str]:
    """All namespaces of the NVMe controller that this one belongs to, itself included. Empty for another drive."""

    def controller(namespace: str) -> str:
        return os.path.realpath(f"/sys/class/block/{namespace}/device")

    return [other for other in _present() if other.startswith("nvme") and controller(other) == controller(name)]


def number(name: str) -> str:
    return _sysfs(name, "dev")


def uuids(name: str) -> Set[str]:
    """The UUIDs of a device's signatures. One that cannot be read has none, and so is never taken for the lab's."""
    try:
        return {signature["uuid"] for signature in contents.signatures(node(name))}
    except (Refusal, OSError):
        return set()


def holders(name: str) -> List[str]:
    """The arrays and device-mapper devices that are built directly on a device."""
    return sorted(os.path.basename(path) for path in glob.glob(f"/sys/class/block/{name}/holders/*"))


def describe(name: str, fstab: str = "/etc/fstab", journal: str = "") -> Json:
    """All that the guard needs to know about one drive. `rockslab.machine.storage.facts.Drive` reads it."""
    if os.geteuid():
        raise Refusal("Looking at drives needs root. Log in as root, or as a user with sudo.")
    partitions = _partitions(name)
    facts: Json = {
        "device": node(name),
        "type": _type(name),
        "identity": identity(name),
        "serial": serial_of(name),
        "model": _sysfs(name, "device/model"),
        "size_bytes": int(_sysfs(name, "size")) * 512,
        "rotational": _sysfs(name, "queue/rotational") == "1",
        "medium": media.medium(name),
        "links": sorted(link for link in glob.glob("/dev/disk/by-id/*") if name_of(link) == name),
        "signatures": [],
        "partitions": [],
        "sample": "",
    }
    facts["shared_names"] = _shared_names(name, facts["links"])
    # Before the read: after a time-out, the lab's own reader still has the drive open.
    uses = _uses(name)
    try:
        facts["signatures"] = contents.signatures(node(name))
        for partition in filter(os.path.exists, map(node, partitions)):
            facts["partitions"] += [dict(signature, device=partition) for signature in contents.signatures(partition)]
        if not uses:
            facts["sample"] = contents.sample(node(name))
    except (Refusal, OSError) as error:
        uses.append(_use("unreadable", str(error)))
    try:
        uses += boot.uses(facts, [node(member) for member in (name, *partitions)], fstab)
    except Refusal as error:
        uses.append(_use("unknown", str(error)))
    return dict(facts, uses=uses, **erasures.about(facts, journal))


def describe_path(path: str, fstab: str = "/etc/fstab", journal: str = "") -> Optional[Json]:
    name = name_of(path)
    if not name:
        return None
    facts, link = describe(name, fstab, journal), path
    # The user's own link to a link of udev's is as stable, or as shared, as that one.
    while os.path.islink(link) and link not in facts["links"] + facts["shared_names"]:
        link = os.path.normpath(os.path.join(os.path.realpath(os.path.dirname(link)), os.readlink(link)))
    if link != path and link in facts["shared_names"]:
        facts["shared_names"].append(path)
    elif link != path and link in facts["links"]:
        facts["alias"] = path
    return facts


def _shared_names(name: str, links: List[str]) -> List[str]:
    """The serial and the links to which another device answers too. udev points such a link at any one of them."""
    others, serial = [other for other in _present() if other != name], serial_of(name)
    shared = _links_claimed_by(name) & set().union(*map(_links_claimed_by, others))
    if serial and serial in map(serial_of, others):
        shared |= {serial, *(link for link in links if link.endswith("_" + serial))}
    return sorted(shared)


def _links_claimed_by(name: str) -> Set[str]:
    lines = read("/run/udev/data/b" + number(name)).splitlines()
    return {"/dev/" + line[2:] for line in lines if line.startswith("S:")}


def describe_all(fstab: str, journal: str) -> List[Json]:
    return [describe(name, fstab, journal) for name in names()]


def require_unchanged(facts: Json, fstab: str = "/etc/fstab") -> None:
    """Fail unless a drive is still what the guard passed. Call it under the host's lock, right before writing."""
    now = describe_path(facts["device"], fstab) or {}
    compared = ("identity", "size_bytes", "signatures", "partitions", "sample", "uses")
    if any(now.get(key) != facts[key] for key in compared):
        seen = f" ({_in_words(now['uses'])})" if now.get("uses") else ""
        raise Refusal(
            f"{facts['device']} changed after it was checked{seen}, and was left alone. Run the playbook again."
        )


def is_as_the_lab_left_it(facts: Json, fstab: str, journal: str) -> bool:
    """Whether the drive that the guard passed is free, and holds just what the lab has written to it since."""
    now = describe_path(facts["device"], fstab, journal)
    if not now or now["uses"] or now["signatures"] or now["partitions"]:
        return False
    return bool(now["left_by_lab"]) and all(now[key] == facts[key] for key in ("identity", "size_bytes"))


def note_as_left(device: str, journal: str) -> None:
    """From now on, and until somebody else writes to it, the drive counts as blank."""
    drive = {"device": device, "identity": identity(os.path.basename(device)), "sample": contents.sample(device)}
    erasures.note_left(drive, journal)


def require_unused(name: str, fstab: str = "/etc/fstab", but: Sequence[str] = ()) -> None:
    """Fail unless a device can be read and has no use, `but` those of the given kinds or by the given devices."""
    uses = [use for use in describe(name, fstab)["uses"] if use["kind"] not in but and use["detail"] not in but]
    if uses:
        raise Refusal(
            f"{node(name)} is still in use or cannot be checked ({_in_words(uses)}), and was left alone. "
            "Remove the cause, and run again."
        )


def _in_words(uses: List[Json]) -> str:
    return "; ".join(f"{use['kind']}: {use['detail']}" if use["detail"] else use["kind"] for use in uses)


def _uses(name: str) -> List[Json]:
    """What uses a drive, through any path to it."""
    paths = sorted({name, *_with_identity(identity(name))})
    members = [member for path in paths for member in (path, *_partitions(path))]
    uses = _mounts_and_swaps(set().union(*map(_stack, paths)))
    for member in members:
        uses += [_use("held", _display(holder)) for holder in holders(member)]
    devices = _device_numbers(paths, members)
    uses += [_use("held", loop) for loop in openers.loop_devices(devices)]
    if _sysfs(name, "ro") == "1":
        uses.append(_use("read-only", ""))
    try:
        uses += [_use("open", process) for process in openers.processes(devices)]
        if not uses and any(map(_claimed, paths)):
            uses.append(_use("claimed", "by a ZFS pool or a container's mount, for example"))
    except (Refusal, OSError) as error:
        uses.append(_use("unknown", str(error)))
    return uses


def _mounts_and_swaps(stack: Set[str]) -> List[Json]:
    """Those of any device in `stack`."""
    uses = []
    numbers = set(map(number, stack))
    for mount in mounts.mounted():
        # btrfs reports a device number of its own, so the source is looked at too.
        if mount.number in numbers or (mount.source.startswith("/dev/") and name_of(mount.source) in stack):
            uses.append(_use("system" if mount.path in SYSTEM_PATHS else "mounted", mount.path))
    for line in read("/proc/swaps").splitlines()[1:]:
        swap = line.split()[0]
        if name_of(swap) in stack:
            uses.append(_use("swap", swap))
    return uses


def _device_numbers(paths: List[str], members: List[str]) -> Set[openers.Device]:
    """Every device through which a program can reach a drive. `members` are its paths and their partitions."""
    devices = {(stat.S_IFBLK, number(member)) for member in members}
    for path in paths:
        devices |= {(stat.S_IFCHR, generic) for generic in _generic_numbers(path)}
    return devices


def _generic_numbers(name: str) -> List[str]:
    """The character devices, such as /dev/sg0 and /dev/ng0n1, through which a program can reach a drive's blocks."""
    scsi = glob.glob(f"/sys/class/block/{name}/device/scsi_generic/*/dev")
    nvme = glob.glob(f"/sys/class/nvme-generic/{name.replace('nvme', 'ng')}/dev")
    return [read(path) for path in scsi + nvme]


def _use(kind: str, detail: str) -> Json:
    return {"kind": kind, "detail": detail}


def _claimed(name: str) -> bool:
    """The kernel's own verdict, which also knows of ZFS pools and of mounts in containers."""
    try:
        os.close(os.open(node(name), os.O_RDONLY | os.O_EXCL))
    except OSError as error:
        if error.errno != errno.EBUSY:
            raise
        return True
    return False


def _stack(name: str) -> Set[str]:
    """A device and everything on top of it."""
    return {name}.union(*(_stack(above) for above in _partitions(name) + holders(name)))


def _partitions(name: str) -> List[str]:
    return sorted(path.split("/")[-2] for path in glob.glob(f"/sys/class/block/{name}/*/partition"))


def _type(name: str) -> str:
    if _sysfs(name, "partition"):
        return "partition"
    return "drive" if os.path.exists(f"/sys/block/{name}/device") or name.startswith("loop") else "virtual"


def _display(name: str) -> str:
    mapped = _sysfs(name, "dm/name")
    return "/dev/mapper/" + mapped if mapped else node(name)


def serial_of(name: str) -> str:
    try:
        with open(f"/sys/class/block/{name}/device/vpd_pg80", "rb") as page:
            return page.read()[4:].decode(errors="replace").strip(" \0")  # SCSI and SATA
    except OSError:
        return _sysfs(name, "serial") or _sysfs(name, "device/serial")


def _sysfs(name: str, attribute: str) -> str:
    return read(f"/sys/class/block/{name}/{attribute}").strip(" \0")
