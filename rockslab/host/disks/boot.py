"""Whether a host needs a drive in order to boot, although nothing uses that drive now."""

import glob
import os
import re
from typing import Dict, Iterator, List, NamedTuple, Set

from rockslab.host import Json, Refusal, programs
from rockslab.host.disks import contents, mounts
from rockslab.host.files import read

_TAG_FOLDERS = {"UUID": "by-uuid", "LABEL": "by-label", "PARTUUID": "by-partuuid", "PARTLABEL": "by-partlabel"}
# A device in a line's options, as in logdev=/dev/sdb or header=/luks.img:UUID=….
_DEVICE = re.compile(r"/dev/[^,:]+|\b(?:PART)?(?:UUID|LABEL)=[^,:]+")
# Signatures behind which the kernel can start further devices.
_CONTAINER = re.compile(r".*_member|crypto_LUKS|bcache|BitLocker|DM_\w+|drbd|stratis|vdo")
_OPTIONAL = {"nofail", "noauto"}


class BootEntry(NamedTuple):
    """A line of fstab or crypttab."""

    table: str
    target: str
    source: str
    options: str


def uses(drive: Json, nodes: List[str], fstab: str) -> List[Json]:
    """`nodes` are the drive's own device node and those of its partitions."""
    signatures = drive["signatures"] + drive["partitions"]
    containers = {signature["type"] for signature in signatures if _CONTAINER.fullmatch(signature["type"])}
    groups = _volume_groups(signatures) if "LVM2_member" in containers else set()
    needs = [{"kind": "volume-group", "detail": group} for group in sorted(groups) if _is_active(group)]
    for entry in _entries(fstab):
        devices = [entry.source, *_DEVICE.findall(entry.options)]
        if any(_is_on(device, nodes, signatures) or _is_in_group(device, groups) for device in devices):
            needs.append({"kind": entry.table, "detail": entry.target})
        elif _may_lie_inside(entry, containers):
            needs.append({"kind": "inside", "detail": f"{entry.source}, which {entry.table} lists for {entry.target}"})
    return needs


def _entries(fstab: str) -> Iterator[BootEntry]:
    """The host boots from its own tables, also when the lab is told to edit another fstab."""
    for path in sorted({fstab, "/etc/fstab"}):
        for line in mounts.listed(path):
            yield BootEntry("fstab", line.path, line.source, line.options)
        # The columns of crypttab are the name, the device, the key and the options.
        for name, device, _, key, options in mounts.listed(os.path.join(os.path.dirname(path), "crypttab")):
            yield BootEntry("crypttab", name, device, f"{key},{options}")


def _path_of(device: str) -> str:
    tag, _, value = device.partition("=")
    if tag not in _TAG_FOLDERS:
        return device
    return f"/dev/disk/{_TAG_FOLDERS[tag]}/" + value.strip("\"'")


def _is_on(device: str, nodes: List[str], signatures: List[Json]) -> bool:
    path = _path_of(device)
    if os.path.realpath(path) in nodes:
        return True
    for signature in signatures:
        for tag in ("uuid", "label"):
            if signature[tag] and path == f"/dev/disk/by-{tag}/{signature[tag]}":
                return True
    return False


def _may_lie_inside(entry: BootEntry, containers: Set[str]) -> bool:
    """A device that the boot waits for, and that is absent now, can only come from a container that is not started."""
    path = _path_of(entry.source)
    if not containers or not path.startswith("/dev/"):
        return False
    if _OPTIONAL & set(entry.options.split(",")):
        return False
    if _is_present(entry.source) or any(mount.path == entry.target for mount in mounts.mounted()):
        return False
    # A logical volume's path shows its group, and the drive's groups are known.
    return containers != {"LVM2_member"} or path.startswith("/dev/disk/") or not programs.find("pvs")


def _is_present(device: str) -> bool:
    """Without udev, a tag has no link."""
    if os.path.exists(_path_of(device)):
        return True
    try:
        return "=" in device and bool(contents.text_from("blkid", "-c", os.devnull, "-t", device, "-o", "device"))
    except Refusal:
        return False


def _volume_groups(signatures: List[Json]) -> Set[str]:
    if not programs.find("pvs"):
        return set()
    listing = contents.text_from("pvs", "--readonly", "--noheadings", "--separator", ":", "-o", "pv_uuid,vg_name")
    group_by_uuid: Dict[str, str] = {}
    for line in listing.split():
        uuid, _, group = line.partition(":")
        group_by_uuid[uuid] = group
    return {group_by_uuid.get(signature["uuid"], "") for signature in signatures} - {""}


def _is_in_group(device: str, groups: Set[str]) -> bool:
    for group in groups:
        mapped = re.escape(group.replace("-", "--"))
        if re.match(f"/dev/({re.escape(group)}/|(mapper/|disk/by-id/dm-name-){mapped}-[^-])", device):
            return True
    return False


def _is_active(group: str) -> bool:
    """At boot, LVM starts a group only when all its physical volumes are there, even those that hold no data."""
    return any(_is_in_group("/dev/mapper/" + name, {group}) for name in mapped_names())


def mapped_names() -> List[str]:
    return [read(path) for path in glob.glob("/sys/block/dm-*/dm/name")]
