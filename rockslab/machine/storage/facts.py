"""What a host says about its storage (see rockslab/host/disks/), as typed values."""

import re
from typing import Literal

from rockslab.model import Model

_WWID = re.compile(r"/(wwn-|nvme-(eui|uuid|nvme)\.)")


class Signature(Model):
    type: str
    uuid: str = ""
    label: str = ""
    device: str = ""  # only for one that lies in a partition


class Use(Model):
    kind: Literal[
        "system",
        "mounted",
        "swap",
        "held",
        "open",
        "claimed",
        "fstab",
        "crypttab",
        "volume-group",
        "inside",
        "read-only",
        "unreadable",
        "unknown",
    ]
    detail: str = ""


class Drive(Model):
    device: str
    type: Literal["drive", "partition", "virtual"]
    identity: str
    serial: str
    model: str
    size_bytes: int
    rotational: bool
    links: tuple[str, ...]
    signatures: tuple[Signature, ...]
    partitions: tuple[Signature, ...]
    uses: tuple[Use, ...]
    medium: str = "unknown"  # a key of `rockslab.host.disks.media.WORDS`
    shared_names: tuple[str, ...] = ()  # its serial and links, where another device answers to them too
    alias: str = ""  # the user's own link to one of its `links`
    sample: str = ""  # a digest of some of its bytes; empty if they are uniform, or if the drive is in use
    left_by_lab: bool = False  # it gave this sample when the lab had last written to it
    used_confirmations: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.device} (serial {self.serial})" if self.serial else self.device

    @property
    def names(self) -> set[str]:
        """Those that mean this drive and no other."""
        return {self.device, self.serial, *self.links} - {"", *self.shared_names}

    @property
    def fixed_names(self) -> set[str]:
        """Those that cannot come to mean another drive."""
        return {self.serial, self.alias, *self.links} - {"", *self.shared_names}

    @property
    def stable_name(self) -> str:
        """A path that survives a reboot, if it has one. A name with the serial can be checked against the label."""
        serial = self.serial if self.serial in self.names else ""
        links = [link for link in self.links if link in self.names]
        # A namespace's number may change where its WWID does not.
        return min(
            links,
            key=lambda link: (serial not in link, not (serial or _WWID.search(link)), len(link)),
            default=self.device,
        )

    @property
    def handle(self) -> str:
        """The name to type on a command line."""
        return self.serial if self.serial in self.names and re.fullmatch(r"[\w.-]{4,}", self.serial) else self.device

    @property
    def unreadable(self) -> bool:
        return any(use.kind == "unreadable" for use in self.uses)

    @property
    def is_nvme(self) -> bool:
        return self.medium == "nvme"


class MountPoint(Model):
    """A path at which a volume is wanted."""

    real_path: str
    state: Literal["missing", "empty", "occupied", "mounted", "not a directory"]
    symlink: bool
    in_fstab: bool
    missing_directories: tuple[str, ...]


class Remembered(Model):
    path: str  # as the inventory named it then
    identity: str
    serial: str

    def __str__(self) -> str:
        return f"{self.path} (serial {self.serial})" if self.serial else self.path


class Record(Model):
    """A volume in the host's journal. It is written before the first write to a drive, UUIDs included."""

    name: str
    path: str
    filesystem: str
    options: str
    asked_options: tuple[str, ...]
    chunk_bytes: int
    size_bytes: int
    uuid: str
    array_uuid: str
    drives: tuple[Remembered, ...]
    made_directories: tuple[str, ...]
    source: str  # as in fstab
    ready: bool = False

    def owns(self, drive: Drive | None) -> bool:
        """Whether a drive holds what the lab wrote on it for this volume, and nothing else."""
        return drive is not None and {signature.uuid for signature in drive.signatures} == {
            self.array_uuid or self.uuid
        }


class Provisioned(Model):
    """A journalled volume as it is now."""

    record: Record
    drives: tuple[Drive | None, ...]  # in the record's order; None for one that is gone
    array: Drive | None
    mounted: bool
    in_fstab: bool
    users: tuple[str, ...]  # processes and mounts that stand in the way of unmounting
    strangers: tuple[str, ...] | None  # files that the lab did not make; None if that could not be seen


class Survey(Model):
    provisioned: tuple[Provisioned, ...]
    drives: dict[str, Drive | None]
    places: dict[str, MountPoint]
    missing_programs: tuple[str, ...]
    missing_drivers: tuple[str, ...]
    memory_bytes: int
    kernel: tuple[int, int]
    held_by: str | None
    systemd: bool
