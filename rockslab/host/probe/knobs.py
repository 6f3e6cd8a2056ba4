"""The kernel's settings that the lab can tune: where they are, and what they hold. Nothing here writes."""

import glob
import os
import re
from typing import Dict, List

from rockslab.host.disks.counters import paths_of
from rockslab.host.disks.filesystems import block_device, drives_under
from rockslab.host.files import read

CPUS = "/sys/devices/system/cpu"
DROP_CACHES = "/proc/sys/vm/drop_caches"
OF_HOST = {
    "governor": CPUS + "/cpu[0-9]*/cpufreq/scaling_governor",
    "transparent_hugepages": "/sys/kernel/mm/transparent_hugepage/enabled",
    "swappiness": "/proc/sys/vm/swappiness",
}

Files = Dict[str, List[str]]
"""The files behind each knob."""


def of_host() -> Files:
    """A CPU that is offline has a governor that cannot be read."""
    return {
        knob: sorted({os.path.realpath(path) for path in glob.glob(pattern) if read(path)})
        for knob, pattern in OF_HOST.items()
    }


def queue_file(device: str, name: str) -> str:
    node = os.path.realpath("/sys/class/block/" + device)
    return os.path.join(os.path.dirname(node) if os.path.exists(node + "/partition") else node, "queue", name)


def scheduler_files(drive: str) -> List[str]:
    """A multipath NVMe namespace shows `none`, whatever its paths schedule with."""
    return [queue_file(device, "scheduler") for device in paths_of(drive) or [drive]]


def under(folder: str) -> Files:
    """Requests are scheduled on an array's members, but a filesystem reads ahead as the array itself says."""
    device = block_device(folder)
    return {
        "scheduler": [path for drive in drives_under(device) for path in scheduler_files(drive)] if device else [],
        "read_ahead_kib": [queue_file(device, "read_ahead_kb")] if device else [],
    }


def value(path: str) -> str:
    """Of a file such as `always [madvise] never`, the word in force."""
    text = read(path)
    chosen = re.search(r"\[(.*)\]", text)
    return chosen.group(1) if chosen else text


def choices(path: str) -> List[str]:
    return re.findall(r"[\w+-]+", read(path.replace("scaling_governor", "scaling_available_governors")))
