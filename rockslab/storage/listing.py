"""A host's drives as a table, and its free ones as inventory lines."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence

from rockslab.phrases import show_bytes
from rockslab.storage import guard
from rockslab.storage.facts import Drive


def table(drives: Sequence[Drive]) -> list[str]:
    rows = [("drive", "kind", "size", "model", "serial", "state")]
    rows += [(d.device, _kind(d), show_bytes(d.size_bytes), d.model, d.serial, _state(d)) for d in drives]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def inventory_lines(drives: Sequence[Drive]) -> list[str]:
    """`storage` for the free drives: flash drives of one model and size make a RAID0, any other stands alone."""
    alike = defaultdict(list)
    for drive in drives:
        if _state(drive) == "free":
            alike[drive.device if drive.rotational else (drive.model, drive.size_bytes)].append(drive)
    lines, names = [], list[str]()
    for group in alike.values():
        kind = "raid0" if len(group) > 1 else _kind(group[0])
        names.append(name := {"raid0": "flash", "spinning": "wal"}.get(kind, kind))
        number = names.count(name)
        lines += [f"  {name}{number if number > 1 else ''}:", f"    kind: {kind}", "    drives:"]
        lines += [f"      - {_yaml(_stable_name(drive))}" for drive in group]
    return ["storage:", *lines] if lines else []


def _kind(drive: Drive) -> str:
    # Virtual disks claim to rotate whatever lies behind them.
    spins = drive.rotational and not drive.device.startswith(("/dev/vd", "/dev/xvd"))
    return "nvme" if drive.is_nvme else "spinning" if spins else "disk"


def _state(drive: Drive) -> str:
    if use := guard.obstacle(drive.uses):
        return use[0]
    return f"holds {held}" if (held := guard.contents(drive)) else "free"


def _stable_name(drive: Drive) -> str:
    """A name with the serial in it can be checked against the drive's label."""
    return min(drive.links, key=lambda link: (drive.serial not in link, len(link)), default=drive.device)


def _yaml(text: str) -> str:
    return text if re.fullmatch(r"[\w/.:+-]*\w", text) else json.dumps(text)
