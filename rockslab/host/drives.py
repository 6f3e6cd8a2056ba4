"""What a host's drives are, what they hold and who uses them. Nothing here writes."""

import contextlib
import errno
import glob
import json
import os
import stat
from typing import Callable, List, Optional, Set

from rockslab.host import Json, Refusal, mounts
from rockslab.host.files import read
from rockslab.host.programs import run

SYSTEM_PATHS = ("/", "/boot", "/boot/efi", "/efi", "/usr", "/var")
# They open every drive for a moment, to look at it.
ONLOOKERS = ("systemd-udevd", "(udev-worker)", "udevd", "smartd", "udisksd")
TAG_FOLDERS = {"UUID": "by-uuid", "LABEL": "by-label", "PARTUUID": "by-partuuid", "PARTLABEL": "by-partlabel"}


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
    marked = (name for name in alike if any(found["uuid"] == uuid for found in signatures(node(name))))
    return next((name for name in marked if name not in taken), None)


def _with_identity(wanted: str) -> List[str]:
    """More than one name where a drive is attached by several paths."""
    present = [name for name in sorted(os.listdir("/sys/block")) if os.path.exists(node(name))]
    return [name for name in present if wanted and identity(name) == wanted]


def number(name: str) -> str:
    return _sysfs(name, "dev")


def processes(links: List[str], matches: Callable[[str], bool]) -> List[str]:
    """The processes whose links, among those given under /proc, lead to a matching path."""
    found = set()
    for link in links:
        with contextlib.suppress(OSError):  # closed since it was listed
            if matches(os.readlink(link)):
                pid = link.split("/")[2]
                found.add((read(f"/proc/{pid}/comm"), pid))
    return [f"{program} (process {pid})" for program, pid in sorted(found) if program not in ONLOOKERS]


def signatures(device: str) -> List[Json]:
    """Every filesystem, partition table and volume header on a device, read from the device and not from a cache."""
    listing = run("wipefs", "--no-act", "--json", "--output", "TYPE,UUID,LABEL", device)
    found: List[Json] = []
    for entry in json.loads(listing)["signatures"] if listing.strip() else []:
        signature = dict({key: entry[key] or "" for key in ("type", "uuid", "label")}, device="")
        if signature not in found:
            found.append(signature)
    return found


def holders(name: str) -> List[str]:
    """The arrays and device-mapper devices that are built directly on a device."""
    return sorted(os.path.basename(path) for path in glob.glob(f"/sys/class/block/{name}/holders/*"))


def describe(name: str, fstab: str = "/etc/fstab") -> Json:
    """All that the guard needs to know about one drive. `rockslab.storage.facts.Drive` reads it."""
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
        "links": sorted(link for link in glob.glob("/dev/disk/by-id/*") if name_of(link) == name),
        "signatures": [],
        "partitions": [],
        "uses": [],
    }
    try:
        facts["signatures"] = signatures(node(name))
        for partition in filter(os.path.exists, map(node, partitions)):
            facts["partitions"] += [dict(found, device=partition) for found in signatures(partition)]
    except Refusal as error:
        facts["uses"].append(_use("unreadable", str(error)))
    facts["uses"] += _uses(name, facts["signatures"] + facts["partitions"], fstab)
    return facts


def describe_path(path: str, fstab: str = "/etc/fstab") -> Optional[Json]:
    name = name_of(path)
    return describe(name, fstab) if name else None


def describe_all() -> List[Json]:
    return [describe(name) for name in names()]


def require_unchanged(facts: Json, fstab: str = "/etc/fstab") -> None:
    """Fail unless a drive is still what the guard passed. Call it under the host's lock, right before writing."""
    now = describe_path(facts["device"], fstab) or {}
    if any(now.get(key) != facts[key] for key in ("identity", "size_bytes", "signatures", "partitions", "uses")):
        raise Refusal(f"{facts['device']} changed after it was checked, and was left alone. Run the playbook again.")


def _uses(name: str, found: List[Json], fstab: str) -> List[Json]:
    stack = _stack(name).union(*map(_stack, _with_identity(identity(name))))
    own = [name, *_partitions(name)]
    numbers = set(map(number, stack))
    uses = [
        _use("system" if mount.path in SYSTEM_PATHS else "mounted", mount.path)
        for mount in mounts.mounted()
        # btrfs reports a device number of its own, so the source is looked at too.
        if mount.number in numbers or (mount.source.startswith("/dev/") and name_of(mount.source) in stack)
    ]
    swaps = [line.split()[0] for line in read("/proc/swaps").splitlines()[1:]]
    uses += [_use("swap", swap) for swap in swaps if name_of(swap) in stack]
    uses += [_use("held", _display(holder)) for member in own for holder in holders(member)]
    uses += [
        _use("held", node(path.split("/")[3]))
        for path in glob.glob("/sys/block/loop*/loop/backing_file")
        if name_of(read(path)) in own
    ]
    nodes = set(map(node, own))
    uses += [_use("open", process) for process in processes(glob.glob("/proc/[0-9]*/fd/*"), nodes.__contains__)]
    if _sysfs(name, "ro") == "1":
        uses.append(_use("read-only", ""))
    if not uses and _claimed(name):
        uses.append(_use("claimed", ""))
    uses += [_use("fstab", line.path) for line in mounts.listed(fstab) if _refers_to(line.source, own, found)]
    return uses


def _use(kind: str, detail: str) -> Json:
    return {"kind": kind, "detail": detail}


def _refers_to(source: str, own: List[str], found: List[Json]) -> bool:
    tag, _, value = source.partition("=")
    value = value.strip("\"'")
    if tag not in TAG_FOLDERS:
        return source.startswith("/dev/") and name_of(source) in own
    on_drive = any(value and signature.get(tag.lower()) == value for signature in found)
    return on_drive or name_of(f"/dev/disk/{TAG_FOLDERS[tag]}/{value}") in own


def _claimed(name: str) -> bool:
    """The kernel's own verdict, which also knows of ZFS pools and of mounts in containers."""
    try:
        os.close(os.open(node(name), os.O_RDONLY | os.O_EXCL))
    except OSError as error:
        return error.errno == errno.EBUSY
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
