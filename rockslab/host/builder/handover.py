"""Handing a finished build from one host to others of its kind."""

import hashlib
import os
import platform
import re
import shutil
import subprocess
from typing import Optional

from rockslab.host import Refusal
from rockslab.host.builder.cache import intact_record
from rockslab.host.files import read, sha256


def kind() -> str:
    """Equal on hosts with the same distribution, architecture and CPU features, whatever a recipe looks at."""
    features = re.findall(r"^(?:flags|Features)\s*:(.*)", read("/proc/cpuinfo"), re.MULTILINE)
    common = set.intersection(*(set(line.split()) for line in features)) if features else set()
    system = re.findall(r"^(?:ID|VERSION_ID)=.*", read("/etc/os-release"), re.MULTILINE)
    return hashlib.sha256(" ".join([platform.machine(), *sorted(system), *sorted(common)]).encode()).hexdigest()[:12]


def archive_path(entry: str) -> str:
    os.makedirs(entry, exist_ok=True)
    return os.path.join(entry, f"handover-{platform.node()}.tar.gz")


def pack(entry: str) -> Optional[str]:
    """Pack a build and give the archive's hash. A build that only links to the host's files gives None."""
    for parent, folders, files in os.walk(os.path.join(entry, "prefix")):
        if any(os.path.islink(os.path.join(parent, name)) for name in folders + files):
            return None
    if subprocess.call(["tar", "-czf", archive_path(entry), "-C", entry, "prefix", "record.json"]):
        raise Refusal(f"The build could not be packed in {entry}. Make room there and run again.")
    return sha256(archive_path(entry))


def unpack(entry: str, archive_sha256: str) -> None:
    try:
        if sha256(archive_path(entry)) != archive_sha256:
            raise Refusal("The build was damaged on its way to the host. Run again.")
        shutil.rmtree(os.path.join(entry, "prefix"), ignore_errors=True)
        failed = subprocess.call(["tar", "-xzf", archive_path(entry), "-C", entry, "--no-same-owner"])
        if failed or not intact_record(entry):
            raise Refusal(f"The build could not be unpacked completely in {entry}. Make room there and run again.")
    finally:
        os.unlink(archive_path(entry))
