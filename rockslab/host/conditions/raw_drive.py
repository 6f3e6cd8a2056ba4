"""Let a step overwrite a drive only while it is what the guard passed, and keep others off it meanwhile."""

import contextlib
import os
from typing import Iterator

from rockslab.host import Json, Refusal, drives, provisioner
from rockslab.host.conditions import Scope


@contextlib.contextmanager
def around_step(facts: Json, step: Scope) -> Iterator[None]:
    try:
        drives.require_unchanged(dict(facts, signatures=[], partitions=[]), facts["fstab"])
    except Refusal:
        drives.require_unchanged(facts, facts["fstab"])
        # Or else a half-overwritten filesystem would still look whole.
        provisioner.wipe(facts["device"])
    # The kernel refuses a mount, an array or a mkfs on a device that is claimed.
    claim = os.open(facts["device"], os.O_RDONLY | os.O_EXCL)
    try:
        yield
    finally:
        os.close(claim)
