"""The one decision before any write to a drive: may what it holds be lost?

Other code that writes to a raw device goes through it like this, in a task with `become`:

    facts = task.call("drives.describe_path", path=named.path)      # None if there is no such drive
    wipe = read_wipe(task)
    if reason := refusal(named, facts and Drive.model_validate(facts), wipe):
        raise LabError(reason)

Check every drive before writing to any. Then on the host, holding its lock and right before the write, call
`rockslab.host.drives.require_unchanged(facts)`, and write to `facts["device"]`.
"""

from dataclasses import dataclass
from typing import Self

from rockslab import values
from rockslab.errors import LabError
from rockslab.storage.facts import Drive, Signature, Use
from rockslab.storage.inventory import NamedDrive

_CONTENTS = {
    "gpt": "a GPT partition table",
    "dos": "an MBR partition table",
    "PMBR": "a protective MBR",
    "LVM2_member": "an LVM physical volume",
    "crypto_LUKS": "a LUKS encrypted volume",
    "swap": "a swap area",
    "linux_raid_member": "a member of a RAID array",
    "zfs_member": "a member of a ZFS pool",
    **{name: f"an {name} filesystem" for name in ("xfs", "ext2", "ext3", "ext4", "ntfs", "exfat", "f2fs")},
    **{name: f"a {name} filesystem" for name in ("btrfs", "vfat", "squashfs")},
}

# What a use is, and the way on. The first that applies is the one shown.
_USES = {
    "system": ("carries the system ({})", "Name another drive."),
    "mounted": ("is mounted at {}", "Unmount it, or name another drive."),
    "swap": ("is in use as swap ({})", "Run `swapoff` on it, or name another drive."),
    "held": ("is in use by {}", "Stop that device, or name another drive."),
    "open": ("is in use by {}", "End that process, or name another drive."),
    "claimed": ("is in use by the kernel, as for a ZFS pool or a container's mount", "Name another drive."),
    "fstab": ("is listed in fstab for {}", "Remove that line, or name another drive."),
    "read-only": ("is read-only", "Name another drive."),
    "unreadable": ("cannot be read ({})", "It may hold data. Look into the cause, or name another drive."),
    "unknown": ("may be in use ({})", "Remove that cause, and run again."),
}


@dataclass(frozen=True)
class Wipe:
    """The `wipe` variable: names of drives to erase, or a "no" that overrules the inventory."""

    names: tuple[str, ...] = ()
    forbidden: bool = False

    @classmethod
    def read(cls, value: object) -> Self:
        if value in (None, ""):
            return cls()
        try:
            everything = values.truth(value)
        except LabError:
            return cls(names=values.names(value))
        if everything:
            raise LabError(
                f"`wipe={value}` does not say which drive may be erased. Nothing was changed.\n"
                "Name each, as in `-e wipe=SERIAL,SERIAL`, or set `wipe: true` on the drive in the inventory."
            )
        return cls(forbidden=True)

    def confirms(self, named: NamedDrive, drive: Drive) -> bool:
        said, own_names = {*self.names, named.wipe}, {named.path, *drive.names} - set(drive.shared_names)
        return not self.forbidden and (named.wipe is True or bool(said & own_names))


def contents(drive: Drive) -> str:
    """What a drive holds, in words. Empty for a blank one."""
    has_gpt = any(found.type == "gpt" for found in drive.signatures)
    shown = [found for found in drive.signatures + drive.partitions if not (has_gpt and found.type == "PMBR")]
    return ", ".join(map(_content, shown))


def _content(found: Signature) -> str:
    words = _CONTENTS.get(found.type, f"a {found.type} signature")
    label = "".join(letter if letter.isprintable() else "?" for letter in found.label)
    return words + (f' labelled "{label}"' if label else "") + (f" in {found.device}" if found.device else "")


def obstacle(uses: tuple[Use, ...]) -> tuple[str, str] | None:
    """The weightiest use of a drive, in words, and the way on."""
    for kind, (fact, advice) in _USES.items():
        if details := [use.detail for use in uses if use.kind == kind]:
            return fact.format(", ".join(dict.fromkeys(details))), advice
    return None


def refusal(named: NamedDrive, drive: Drive | None, wipe: Wipe) -> str | None:
    """Why a drive must not be written to, with the way on. None if it may."""
    if drive is None:
        return f"{named.path} is not a drive of this host.\n`ansible-playbook playbooks/drives.yml` lists them."
    title = str(drive) if named.path == drive.device else f"{named.path}, now {drive},"
    if use := obstacle(drive.uses):
        return f"{title} {use[0]}.\nNo `wipe` overrides that. {use[1]}"
    if drive.type != "drive":
        what = "a partition" if drive.type == "partition" else "a virtual device"
        return (
            f"{title} is {what}, and the lab takes whole drives.\nMount it yourself, and give its directory as `path`."
        )
    if named.path in drive.shared_names:
        return (
            f"{named.path} is a name of several devices, and leads to any one of them.\n"
            f"If you mean {drive}, name it as {drive.stable_name}."
        )
    if named.wipe in drive.shared_names:
        return (
            f"{title} shares the name {named.wipe} with another device, so `wipe: {named.wipe}` confirms neither.\n"
            f"If you mean this drive, set `wipe: {drive.stable_name}`."
        )
    if isinstance(named.wipe, str) and named.wipe not in drive.names:
        return f"{title} is not the drive that `wipe: {named.wipe}` means.\nCheck its name: names change across boots."
    if not contents(drive) or wipe.confirms(named, drive):
        return None
    if wipe.forbidden:
        return f"{title} holds {contents(drive)}.\nThe variable `wipe` says no, which overrules the inventory."
    if drive.serial in drive.shared_names:
        return (
            f"{title} holds {contents(drive)}.\n"
            f"Another device has the same serial, so the serial confirms neither. "
            f"To erase this drive, pass `-e wipe={drive.stable_name}`."
        )
    return (
        f"{title} holds {contents(drive)}.\n"
        f"To erase it, set `wipe: true` on this drive in the inventory, or pass `-e wipe={drive.handle}`."
    )


def refuse(reasons: list[str]) -> None:
    if reasons:
        raise LabError("\n".join([*reasons, "Nothing was changed."]))
