"""What is mounted, and what fstab would mount."""

import re
from typing import List, NamedTuple

from rockslab.host.files import read

_ESCAPE = re.compile(r"\\([0-7]{3})")


class Mount(NamedTuple):
    source: str
    path: str
    number: str = ""  # major:minor
    fstype: str = "unknown"
    options: str = ""


def mounted() -> List[Mount]:
    """In the order of mounting, so that the last at a path is the one that shows."""
    mounts = []
    for line in read("/proc/self/mountinfo").split("\n"):
        left, right = (half.split(" ") for half in line.split(" - ", 1))
        mounts.append(Mount(_unescape(right[1]), _unescape(left[4]), left[2], right[0], f"{left[5]},{right[2]}"))
    return mounts


def listed(fstab: str) -> List[Mount]:
    """An fstab that is there and cannot be read is an error, since it may list any drive."""
    try:
        with open(fstab, encoding="utf-8", errors="replace") as file:
            lines = [line.split() for line in file if not line.lstrip().startswith("#")]
    except (FileNotFoundError, PermissionError):  # Without root, the lab writes to no drive.
        return []
    entries = []
    for fields in lines:
        if len(fields) > 1:
            source, path, fstype, options = map(_unescape, [*fields, "", ""][:4])
            entries.append(Mount(source, path, fstype=fstype, options=options))
    return entries


def _unescape(field: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match.group(1), 8)), field) if "\\" in field else field
