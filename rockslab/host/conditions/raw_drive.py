"""Let a step overwrite a drive only while it is what the guard passed, and keep others off it meanwhile."""

import contextlib
import os
from typing import Iterator

from rockslab.host import Json, Refusal
from rockslab.host.conditions import Scope
from rockslab.host.disks import drives, erasures, provisioner


@contextlib.contextmanager
def around_step(facts: Json, step: Scope) -> Iterator[None]:
    device, fstab, journal = facts["device"], facts["fstab"], facts["journal"]
    overwritten_before = drives.is_as_the_lab_left_it(facts, fstab, journal)
    if not overwritten_before:
        drives.require_unchanged(facts, fstab)
    erasures.note_used(facts, facts["confirmations"], journal)
    if not overwritten_before:
        # Or else a half-overwritten filesystem would still look whole.
        provisioner.wipe_drive(device, journal)
    # The kernel refuses a mount, an array or a mkfs on a device that is claimed.
    claim = os.open(device, os.O_RDONLY | os.O_EXCL)
    try:
        yield
    finally:
        # A drive that has failed under the step is refused by the next check.
        with contextlib.suppress(Refusal):
            drives.note_as_left(device, journal)
        os.close(claim)
