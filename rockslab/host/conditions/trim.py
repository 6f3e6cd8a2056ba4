"""Before a step, tells the drives under `mount_points` which blocks are free."""

import contextlib
from typing import Iterator

from rockslab.host import Json, programs
from rockslab.host.conditions import Scope


@contextlib.contextmanager
def around_step(arguments: Json, step: Scope) -> Iterator[None]:
    said = step.records["trim"] = {}
    for point in arguments["mount_points"]:
        # The last database's blocks are not free until its deletion is on disk.
        programs.run("sync", "--file-system", point)
        said[point] = programs.run("fstrim", "--verbose", point).strip()
    yield
