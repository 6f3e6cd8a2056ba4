"""Before a step, tells the drives under `mount_points` which blocks are free."""

import contextlib
from typing import Iterator

from rockslab.host import Json, Refusal, programs
from rockslab.host.conditions import Scope
from rockslab.host.disks import drives, filesystems


@contextlib.contextmanager
def around_step(arguments: Json, step: Scope) -> Iterator[None]:
    said = step.records["trim"] = {}
    for point in arguments["mount_points"]:
        # The last database's blocks are not free until its deletion is on disk.
        programs.run("sync", "--file-system", point)
        _require_safe(point)
        said[point] = programs.run("fstrim", "--verbose", point).strip()
    yield


def _require_safe(point: str) -> None:
    """The filesystem's list of free blocks holds only while nothing else reaches its device."""
    device = filesystems.block_device(point)
    if not device or filesystems.mount_of(point)["mount_point"] != point:
        raise Refusal(f"No drive is mounted at {point} any more, so nothing was trimmed. Mount it, and resume the run.")
    drives.require_unused(device, but=("system", "mounted", "fstab", "claimed"))
