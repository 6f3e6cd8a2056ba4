"""A block device's I/O counters, from the place where the kernel really keeps them."""

import glob
import os
import re
from typing import List

from rockslab.host import Json
from rockslab.host.disks.filesystems import devices_with
from rockslab.host.files import read

_SECTOR = 512  # whatever the drive's own sector size
# Each counter's column in the `stat` file, and its unit.
_COLUMNS = {"reads": (0, 1), "read_bytes": (2, _SECTOR), "writes": (4, 1), "written_bytes": (6, _SECTOR)}
_BUSY_COLUMN = 9


def paths_of(name: str) -> List[str]:
    """The hidden devices, such as nvme0c0n1, through which native multipath reaches an NVMe namespace."""
    match = re.fullmatch(r"(nvme\d+)(n\d+)", name)
    hidden = glob.glob("/sys/class/block/{}c*{}".format(*match.groups())) if match else []
    return sorted(map(os.path.basename, hidden))


class Counters:
    """Before Linux 6.2, only the paths of a multipath namespace count its I/O."""

    def __init__(self, name: str) -> None:
        self._name = name
        devices = [path for member in devices_with(name) for path in paths_of(member) or [member]]
        self._nodes = [os.path.realpath("/sys/class/block/" + device) for device in devices]
        self._switched_off = any(map(_is_switched_off, self._nodes))

    def read(self) -> Json:
        """The counters, or else `uncounted` with the reason."""
        if self._switched_off:
            return {"uncounted": f"`queue/iostats` of {self._name} is 0"}
        rows = [[int(field) for field in read(node + "/stat").split()] for node in self._nodes]
        if not all(rows):
            return {"uncounted": f"{self._name}, or a path to it, went away"}
        counts = {counter: sum(row[column] for row in rows) * unit for counter, (column, unit) in _COLUMNS.items()}
        # Paths are busy at the same time, so their busy times do not add up.
        return dict(counts, busy_ms=rows[0][_BUSY_COLUMN]) if len(rows) == 1 else counts


def _is_switched_off(node: str) -> bool:
    """Only a device with request queues obeys `iostats` on every kernel. An array may show 0 there, and count."""
    drive = os.path.dirname(node) if os.path.exists(node + "/partition") else node
    return os.path.isdir(drive + "/mq") and read(drive + "/queue/iostats") == "0"
