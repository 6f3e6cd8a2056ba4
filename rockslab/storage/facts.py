"""What a host says about its storage (`rockslab.host.drives` and `rockslab.host.volumes`), as typed values."""

import re
from typing import Literal

from rockslab.model import Model


class Signature(Model):
    type: str
    uuid: str = ""
    label: str = ""
    device: str = ""  # only for one that lies in a partition


class Use(Model):
    kind: Literal["system", "mounted", "swap", "held", "open", "claimed", "fstab", "read-only", "unreadable"]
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

    def __str__(self) -> str:
        return f"{self.device} (serial {self.serial})" if self.serial else self.device

    @property
    def names(self) -> set[str]:
        return {self.device, self.serial, *self.links} - {""}

    @property
    def handle(self) -> str:
        """The name to type on a command line."""
        return self.serial if re.fullmatch(r"[\w.-]{4,}", self.serial) else self.device

    @property
    def is_nvme(self) -> bool:
        return self.device.startswith("/dev/nvme")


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
        return drive is not None and {found.uuid for found in drive.signatures} == {self.array_uuid or self.uuid}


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
