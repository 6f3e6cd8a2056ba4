"""A host's drives as a table, and its free ones as inventory lines."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence

from rockslab.host.disks.media import storage_kind
from rockslab.machine.storage import guard
from rockslab.machine.storage.facts import Drive
from rockslab.phrases import show_bytes


def table(drives: Sequence[Drive]) -> list[str]:
    rows = [("drive", "kind", "size", "model", "serial", "state")]
    for drive in drives:
        size = show_bytes(drive.size_bytes)
        rows.append((drive.device, drive.medium, size, drive.model, drive.serial, _state(drive)))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def inventory_lines(drives: Sequence[Drive]) -> list[str]:
    """`storage` for the free drives: flash drives of one model and size make a RAID0, any other stands alone."""
    alike = defaultdict(list)
    # A drive that is attached by several paths is offered once.
    for drive in {drive.identity or drive.device: drive for drive in drives}.values():
        if _state(drive) == "free":
            alike[drive.device if drive.rotational else (drive.model, drive.size_bytes)].append(drive)
    lines, names = [], list[str]()
    for group in alike.values():
        kind = "raid0" if len(group) > 1 else storage_kind(group[0].medium)
        name = {"raid0": "flash", "spinning": "wal"}.get(kind, kind)
        names.append(name)
        number = names.count(name)
        lines += [f"  {name}{number if number > 1 else ''}:", f"    kind: {kind}", "    drives:"]
        lines += [f"      - {_yaml(drive.stable_name)}" for drive in group]
    return ["storage:", *lines] if lines else []


def _state(drive: Drive) -> str:
    if use := guard.obstacle(drive.uses):
        return use[0]
    return f"holds {held}" if (held := guard.contents(drive)) else "free"


def _yaml(text: str) -> str:
    return text if re.fullmatch(r"[\w/.:+-]*\w", text) else json.dumps(text)
