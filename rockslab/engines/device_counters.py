"""Whether the device counters in a step's samples can be trusted. rockslab/host/disks/counters.py reads them."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

COUNTERS = ("reads", "read_bytes", "writes", "written_bytes")


def why_uncounted(samples: Sequence[Mapping[str, Any]], role: str) -> str:
    """Empty where the counters hold, and where the role's filesystem has no device."""
    disks = [sample["disks"].get(role, {}) for sample in samples]
    if reason := next((disk["uncounted"] for disk in disks if "uncounted" in disk), ""):
        return str(reason)
    counts = [[disk[name] for name in COUNTERS] for disk in disks if "reads" in disk]
    # They count from boot, and mounting the filesystem has read the device.
    if counts and not any(counts[-1]):
        return "this kernel keeps no count for it"
    if any(new < old for before, after in pairwise(counts) for old, new in zip(before, after, strict=True)):
        return "its counters were reset during the step"
    return ""
