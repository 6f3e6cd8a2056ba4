"""Handing a finished build from one host to others of its kind."""

import hashlib
import os
import platform
import re
import shutil
import subprocess
from typing import Optional

from rockslab.host import Refusal
from rockslab.host.builder.cache import alone_with, intact_record
from rockslab.host.files import read, sha256


def kind() -> str:
    """Equal on hosts with the same distribution, architecture and CPU features, whatever a recipe looks at."""
    features = re.findall(r"^(?:flags|Features)\s*:(.*)", read("/proc/cpuinfo"), re.MULTILINE)
    common = set.intersection(*(set(line.split()) for line in features)) if features else set()
    system = re.findall(r"^(?:ID|VERSION_ID)=.*", read("/etc/os-release"), re.MULTILINE)
    return hashlib.sha256(" ".join([platform.machine(), *sorted(system), *sorted(common)]).encode()).hexdigest()[:12]


def archive_path(entry: str, host: str) -> str:
    """Hosts may share a cache: through a home folder, or as two drives of one machine. Each has its own archive."""
    os.makedirs(entry, exist_ok=True)
    owner = hashlib.sha256(f"{platform.node()} {host}".encode()).hexdigest()[:12]
    return os.path.join(entry, f"handover-{owner}.tar.gz")


def pack(entry: str, archive: str) -> Optional[str]:
    """Pack a build and give the archive's hash. A build that only links to the host's files gives None."""
    for parent, folders, files in os.walk(os.path.join(entry, "prefix")):
        if any(os.path.islink(os.path.join(parent, name)) for name in folders + files):
            return None
    if subprocess.call(["tar", "-czf", archive, "-C", entry, "prefix", "record.json"]):
        raise Refusal(f"The build could not be packed in {entry}. Make room there and run again.")
    return sha256(archive)


def unpack(entry: str, archive: str, archive_sha256: str) -> None:
    try:
        with alone_with(entry):
            if intact_record(entry):
                return  # A host that shares the cache was first, and may be running the build by now.
            if sha256(archive) != archive_sha256:
                raise Refusal("The build was damaged on its way to the host. Run again.")
            shutil.rmtree(os.path.join(entry, "prefix"), ignore_errors=True)
            failed = subprocess.call(["tar", "-xzf", archive, "-C", entry, "--no-same-owner"])
            if failed or not intact_record(entry):
                raise Refusal(f"The build could not be unpacked completely in {entry}. Make room there and run again.")
    finally:
        os.unlink(archive)
