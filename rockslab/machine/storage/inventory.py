"""The inventory's `storage` variable: volumes by name."""

import posixpath
import re
from collections.abc import Mapping
from itertools import permutations
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from rockslab import values
from rockslab.errors import LabError
from rockslab.model import Model
from rockslab.request.model import StorageKind

FILESYSTEMS = ("xfs", "ext4")
MOUNT_ROOT = "/mnt/rockslab"
# An array is called rockslab-NAME, and md keeps 32 characters.
_NAME = r"[A-Za-z0-9][A-Za-z0-9_-]{0,21}"
# XFS takes no stripe unit below its block size.
_CHUNKS = [4096 << shift for shift in range(13)]


def _absolute(value: object) -> str:
    path = str(value or "").strip()
    if not path.startswith("/") or not path.isprintable() or "\\" in path or ".." in path.split("/"):
        raise LabError(f"{value!r:.200} is not a plain absolute path. Write it out from `/`, without `~` or `..`.")
    if len(path.encode()) > 255:
        raise LabError("The path is longer than 255 bytes. Choose a shorter one.")
    return posixpath.normpath("/" + path.lstrip("/"))


def _confirmation(value: object) -> bool | str:
    try:
        return values.truth(value or False)
    except LabError:
        return str(value).strip()


def _chunk(size: int) -> int:
    if size not in _CHUNKS:
        raise LabError(f"A chunk is a power of two from 4K to 16M, such as 512K, not {size} bytes.")
    return size


def _options(value: object) -> tuple[str, ...]:
    options = values.names(value or "")
    for option in options:
        if not re.fullmatch(r"[\w.-]+(=[\w.:%@/-]+)?", option, re.ASCII):
            raise LabError(f"{option!r} is not a mount option. Separate options with commas.")
        if option in ("ro", "bind", "rbind", "move", "remount", "loop"):
            raise LabError(f"The mount option {option!r} would not give a volume to write to. Remove it.")
    return options


def _several(value: object) -> object:
    if isinstance(value, str):
        return [path for path in re.split(r"[,\s]+", value) if path]
    return [value] if isinstance(value, Mapping) else value or []


AbsolutePath = Annotated[str, BeforeValidator(_absolute)]


class NamedDrive(Model):
    path: AbsolutePath
    wipe: Annotated[bool | str, BeforeValidator(_confirmation)] = False  # yes, no, or the drive's serial


def _named_drive(value: object) -> object:
    return value if isinstance(value, Mapping) else {"path": value}


class NamedVolume(Model):
    """Drives to format, a tmpfs to mount (`size`), or else a directory that exists."""

    kind: StorageKind = "disk"
    path: AbsolutePath
    drives: Annotated[tuple[Annotated[NamedDrive, BeforeValidator(_named_drive)], ...], BeforeValidator(_several)] = ()
    filesystem: Annotated[str, values.one_of("filesystem", FILESYSTEMS)] = "xfs"
    chunk: Annotated[values.Bytes, AfterValidator(_chunk)] = 512 * 1024
    size: values.Bytes = 0
    options: Annotated[tuple[str, ...], BeforeValidator(_options)] = ("noatime",)

    @property
    def provisioned(self) -> bool:
        return bool(self.drives or self.size)

    @model_validator(mode="after")
    def _keys_fit_together(self) -> Self:
        given, count = self.model_fields_set, len(self.drives)
        problems = (
            ("drives" in given and not count, "`drives` is empty. Name a drive, or remove it."),
            (count and "kind" not in given, "Add `kind`: spinning, raid0, nvme or disk."),
            (count and self.kind == "tmpfs", "A tmpfs lies in memory and has no `drives`. Remove them."),
            (count == 1 and self.kind == "raid0", "A raid0 needs two drives or more. Add one, or change `kind`."),
            (count > 1 and self.kind != "raid0", "Only a raid0 has several drives. Make a volume for each."),
            ("size" in given and self.kind != "tmpfs", "Only a tmpfs has a `size`: drives are used whole."),
            ("size" in given and self.size < 1 << 20, "The `size` is under 1M. Give it a unit, as in 16G."),
            ("chunk" in given and count < 2, "Only a raid0 of `drives` has a `chunk`. Remove it."),
            ("filesystem" in given and not count, "`filesystem` is for formatting `drives`, and none is named."),
            ("options" in given and not self.provisioned, "`options` are for `drives` or a tmpfs with a `size`."),
        )
        for wrong, message in problems:
            if wrong:
                raise LabError(message)
        return self


def volumes(storage: object) -> dict[str, NamedVolume]:
    """Read `storage`. A bare path, for the whole or for one volume, is a directory that exists."""
    if storage in (None, "", {}, []):
        return {}
    if isinstance(storage, str):
        storage = {"directory": storage}
    if not isinstance(storage, Mapping) or {"kind", "drives"} & set(storage):
        raise LabError("`storage` gives each volume a name, as in `storage: {flash: {kind: nvme, drives: /dev/…}}`.")
    by_name = {str(name): _volume(str(name), entry) for name, entry in storage.items()}
    for (name, volume), (other_name, other) in permutations(by_name.items(), 2):
        if other.provisioned and (volume.path + "/").startswith(other.path.rstrip("/") + "/"):
            raise LabError(f"storage.{name}: {volume.path} lies in the volume {other_name}. Give it another `path`.")
    return by_name


def _volume(name: str, entry: object) -> NamedVolume:
    if not re.fullmatch(_NAME, name):
        raise LabError(f"storage: {name!r:.80} cannot name a volume. Use up to 22 letters, digits, `-` and `_`.")
    fields = dict(entry) if isinstance(entry, Mapping) else {"path": entry}
    if "wipe" in fields:
        raise LabError(f"storage.{name}: `wipe` goes on each drive, as in `drives: [{{path: /dev/…, wipe: SERIAL}}]`.")
    volume = NamedVolume.read({"path": f"{MOUNT_ROOT}/{name}"} | fields, f"storage.{name}")
    if "path" not in fields and not volume.provisioned:
        needed = "a `size`" if volume.kind == "tmpfs" else "`drives`"
        raise LabError(f"storage.{name}: Give it {needed}, or the `path` of a directory that exists.")
    return volume


def offers(storage: object) -> list[dict[str, Any]]:
    """What a host offers to scenarios. A path that is `mounted` must be a mount point of its own."""
    return [
        {"kind": volume.kind, "path": volume.path, "mounted": volume.provisioned}
        for volume in volumes(storage).values()
    ]
