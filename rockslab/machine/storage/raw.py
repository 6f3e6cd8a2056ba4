"""The variable `raw_drives`: drives that fio may overwrite, with no filesystem between."""

import re
from collections.abc import Mapping, Sequence

from rockslab.machine.storage import guard
from rockslab.machine.storage.facts import Drive
from rockslab.machine.storage.inventory import NamedDrive

_LEAST_BYTES = 16 << 20


def named_drives(given: object) -> list[NamedDrive]:
    if isinstance(given, str):
        given = re.findall(r"""[^,\s\[\]'"]+""", given)
    entries = given if isinstance(given, list) else ([given] if given else [])
    return [
        NamedDrive.read(entry if isinstance(entry, Mapping) else {"path": entry}, "raw_drives") for entry in entries
    ]


def refusals(
    named: Sequence[NamedDrive],
    drives: Sequence[Drive | None],
    promised: Sequence[tuple[str, Drive | None]],
    wipe: guard.Wipe,
) -> list[str]:
    """Why any of the drives must not be overwritten. `promised` are the drives of `storage`, with their volumes."""
    others = [(f"is a drive of the volume {name} in `storage`", drive) for name, drive in promised]
    reasons = []
    for named_drive, drive in zip(named, drives, strict=True):
        reason = guard.refusal(named_drive, drive, wipe)
        if drive and drive.size_bytes < _LEAST_BYTES:
            reason = reason or f"{drive} is smaller than 16 MiB.\nName another drive."
        if drive and (clash := next((fact for fact, other in others if other and _same(drive, other)), None)):
            reason = f"{drive} {clash}.\nTake it out of `raw_drives`."
        others.append((f"is named twice, once as {named_drive.path}", drive))
        if reason:
            reasons.append(reason)
    return reasons + guard.for_all(zip(named, drives, strict=True), reasons, wipe)


def _same(drive: Drive, other: Drive) -> bool:
    return drive.device == other.device or (bool(drive.identity) and drive.identity == other.identity)


def announcement(drive: Drive, check_mode: bool) -> str:
    return f"fio {'would' if check_mode else 'will'} overwrite {drive}, which {guard.state(drive)}"
