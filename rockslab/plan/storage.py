"""Matching the storage that a scenario asks for with what a host offers."""

from collections import Counter
from typing import NamedTuple

from rockslab.engines.engine import Needs
from rockslab.findings.deviations import Because, Deviation
from rockslab.host.disks.media import WORDS
from rockslab.phrases import show_bytes
from rockslab.plan.facts import Facts, Volume

_NAMES = {
    "tmpfs": "a tmpfs",
    "disk": "a disk",
    "spinning": "a spinning disk",
    "raid0": "a software RAID0",
    "nvme": "an NVMe drive",
    "unknown": "a filesystem with no local drive",
}
# The published arrays are of local flash, which a RAID controller's volume may well be.
_FITTING_MEDIA = {"nvme": {"nvme"}, "spinning": {"spinning"}, "raid0": {"nvme", "ssd", "hardware-raid"}}
_ROLES = {"data": "data", "wal": "WAL"}


class Choice(NamedTuple):
    volume: Volume
    private_tmpfs: bool = False
    """The runner mounts a tmpfs of its own in the volume's folder."""
    media: frozenset[str] = frozenset()
    """What the volume's drives are, as keys of `rockslab.host.disks.media.WORDS`."""

    @property
    def kind(self) -> str:
        if self.private_tmpfs:
            return "tmpfs"
        return self.volume.promised_kind if self.awaits_provisioning else self.volume.kind

    @property
    def awaits_provisioning(self) -> bool:
        return self.volume.own_mount and self.volume.mount_point != self.volume.path


def choose(role: str, kind: str, facts: Facts) -> Choice:
    choice = _choose(role, kind, facts)
    drives = [facts.drives.get(name, {}) for name in choice.volume.drives if not choice.private_tmpfs]
    return choice._replace(media=frozenset(drive["medium"] for drive in drives if "medium" in drive))


def _choose(role: str, kind: str, facts: Facts) -> Choice:
    def offered(offer: str) -> list[Volume]:
        return [volume for volume in facts.volumes if volume.offer == offer]

    fitting = [volume for volume in offered("inventory") if volume.promised_kind == kind]
    if volumes := offered(f"{role}_dir") or fitting:
        return Choice(volumes[0])
    if kind == "tmpfs" and facts.can_mount:
        return Choice(offered("default")[0], private_tmpfs=True)
    if kind == "tmpfs":
        usable = [volume for volume in offered("shm") if volume.kind == "tmpfs" and volume.writable]
        return Choice((usable or offered("default"))[0])
    # Of other drives, a spinning one is the worst stand-in for flash.
    drives = [volume for volume in offered("inventory") if volume.promised_kind != "tmpfs"]
    return Choice((sorted(drives, key=lambda volume: volume.promised_kind == "spinning") or offered("default"))[0])


def deviations(role: str, kind: str, choice: Choice) -> list[Deviation]:
    what, volume = f"{_ROLES[role]} storage", choice.volume
    if volume.offer == "shm":
        return [Deviation.of(what, "its own tmpfs", volume.path, Because.SHARED_TMPFS(), "minor")]
    unlike = choice.media - _FITTING_MEDIA.get(kind, choice.media)
    if (choice.kind == kind and not unlike) or (kind == "disk" and choice.kind not in ("tmpfs", "unknown")):
        return []
    ours = _NAMES[choice.kind]
    if choice.media:
        drives = " and ".join(WORDS[medium] for medium in sorted(choice.media))
        ours = f"{ours}, each member {drives}" if choice.kind == "raid0" else drives
    if choice.kind not in ("tmpfs", "unknown") and not choice.awaits_provisioning:
        ours = f"{volume.fstype} on {ours}"
    because = Because.DISK_DOES_NOT_SPIN() if kind == "spinning" and not choice.media else Because.WRONG_STORAGE()
    return [Deviation.of(what, _NAMES[kind], ours, because)]


def shortages(needs: Needs, choices: dict[str, Choice], facts: Facts) -> list[str]:
    """Each way in which the host cannot take the work, with the numbers."""
    in_memory = sum(needs.space_bytes[role] for role, choice in choices.items() if choice.kind == "tmpfs")
    lacking = []
    if needs.memory_bytes + in_memory > facts.memory_available_bytes:
        lacking.append(
            f"needs {show_bytes(needs.memory_bytes + in_memory)} of memory"
            + (f" ({show_bytes(in_memory)} of it as tmpfs)" if in_memory else "")
            + f", and the host has {show_bytes(facts.memory_bytes)}"
            + f", with {show_bytes(facts.memory_available_bytes)} free"
        )
    space: Counter[str] = Counter()
    volumes = {}
    for role, choice in choices.items():
        if not choice.private_tmpfs and not choice.awaits_provisioning:
            space[choice.volume.mount_point] += needs.space_bytes[role]
            volumes[choice.volume.mount_point] = choice.volume
    for point, volume in volumes.items():
        if space[point] > volume.free_bytes:
            free = show_bytes(volume.free_bytes)
            lacking.append(f"needs {show_bytes(space[point])} in {volume.path}, which has {free} free")
    return lacking
