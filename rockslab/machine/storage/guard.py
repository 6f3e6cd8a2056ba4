"""The one decision before any write to a drive: may what it holds be lost?

Check every drive with `refusal` before writing to any. Then on the host, holding its lock and right before the write,
call `rockslab.host.disks.drives.require_unchanged`, and give `Wipe.confirmations` to
`rockslab.host.disks.erasures.note_used`.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

from rockslab import values
from rockslab.command_lines import extra_variables
from rockslab.errors import LabError
from rockslab.machine.storage.facts import Drive, Signature, Use
from rockslab.machine.storage.inventory import NamedDrive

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
    "crypttab": ("is listed in crypttab for {}", "Remove that line, or name another drive."),
    "volume-group": (
        "belongs to the active LVM volume group {}, which would not start without it",
        "Take it out of the group with `vgreduce`, or name another drive.",
    ),
    "inside": (
        "may hold {}",
        "The host would not boot without that device. Start the device, or remove that line.",
    ),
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
                "Name each, as in `-e wipe=SERIAL,SERIAL`."
            )
        return cls(forbidden=True)

    def confirmations(self, named: NamedDrive, drive: Drive) -> list[str]:
        """Those that name the drive and not its contents, as the user wrote them. Each counts only once."""
        given = []
        if named.wipe is True and named.path in drive.fixed_names:
            given.append("wipe: true")
        elif named.wipe in drive.fixed_names:
            given.append(f"wipe: {named.wipe}")
        return given + [f"wipe={name}" for name in self.names if name in _names(named, drive)]

    def confirms(self, named: NamedDrive, drive: Drive) -> bool:
        if self.forbidden:
            return False
        for name in _names(named, drive):
            if _with_contents(name, drive) in (*self.names, named.wipe):
                return True
        return bool(set(self.confirmations(named, drive)) - set(drive.used_confirmations))


def _names(named: NamedDrive, drive: Drive) -> set[str]:
    return {named.path, *drive.names} - set(drive.shared_names)


def _with_contents(name: str, drive: Drive) -> str:
    """A confirmation that holds only as long as the drive holds what it does now."""
    return f"{name}@{drive.sample[:8]}"


def contents(drive: Drive) -> str:
    """What a drive holds, in words. Empty for a blank one."""
    has_gpt = any(signature.type == "gpt" for signature in drive.signatures)
    shown = [
        signature for signature in drive.signatures + drive.partitions if not (has_gpt and signature.type == "PMBR")
    ]
    if not shown and drive.sample and not drive.left_by_lab:
        return "data without a signature, which may be encrypted or a database's"
    return ", ".join(map(_content, shown))


def state(drive: Drive) -> str:
    return f"holds {held}" if (held := contents(drive)) else "is blank"


def _content(signature: Signature) -> str:
    words = _CONTENTS.get(signature.type, f"a {signature.type} signature")
    label = "".join(letter if letter.isprintable() else "?" for letter in signature.label)
    return words + (f' labelled "{label}"' if label else "") + (f" in {signature.device}" if signature.device else "")


def obstacle(uses: tuple[Use, ...]) -> tuple[str, str] | None:
    """The weightiest use of a drive, in words, and the way on."""
    for kind, (fact, advice) in _USES.items():
        if details := [use.detail for use in uses if use.kind == kind]:
            return fact.format(", ".join(dict.fromkeys(details))), advice
    return None


def refusal(named: NamedDrive, drive: Drive | None, wipe: Wipe) -> str | None:
    """Why a drive must not be written to, with the way on. None if it may."""
    if drive is None:
        return f"{named.path} is not a drive of this host.\n`ansible-playbook rockslab.lab.drives` lists them."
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
    if isinstance(named.wipe, str) and named.wipe.partition("@")[0] not in _names(named, drive):
        return f"{title} is not the drive that `wipe: {named.wipe}` means.\nCheck its name: names change across boots."
    if not contents(drive) or wipe.confirms(named, drive):
        return None
    return f"{title} holds {contents(drive)}.\n{_why_unconfirmed(named, drive, wipe)}"


def _why_unconfirmed(named: NamedDrive, drive: Drive, wipe: Wipe) -> str:
    if wipe.forbidden:
        return "The variable `wipe` says no, which overrules the inventory."
    cause = ""
    if used := wipe.confirmations(named, drive):
        cause = f"`{used[0]}` has been used for this drive before, so it does not confirm what the drive holds now. "
    elif named.wipe is True or named.wipe in _names(named, drive):
        cause = f"The inventory's `wipe` does not count, because {named.path} can be another drive after any boot. "
    elif drive.serial in drive.shared_names:
        cause = "Another device has the same serial, so the serial confirms neither. "
    return f"{cause}To erase this drive, pass `{extra_variables(wipe=[_offered(drive), *wipe.names])}`."


def _offered(drive: Drive) -> str:
    return _with_contents(drive.stable_name if drive.handle == drive.device else drive.handle, drive)


def for_all(drives: Iterable[tuple[NamedDrive, Drive | None]], reasons: list[str], wipe: Wipe) -> list[str]:
    """One confirmation for all the drives that lack only that, because a second `-e wipe` would replace the first."""
    offered: list[str] = []
    for named, drive in drives:
        if drive and refusal(named, drive, wipe) in reasons:
            confirmed = replace(wipe, names=(_offered(drive),))
            if not refusal(named, drive, confirmed):
                offered += confirmed.names
    if len(offered) < 2:
        return []
    return [f"To erase these {len(offered)} drives together, pass `{extra_variables(wipe=[*offered, *wipe.names])}`."]
