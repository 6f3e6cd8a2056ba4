"""Records, before and after a step, the log of each `raw` drive and of those under the places of `roles`.

A log is kept as nvme-cli or smartctl prints it. The control node makes sense of it.
"""

import contextlib
import json
import os
import subprocess
from typing import Iterator, List

from rockslab.host import Json, programs
from rockslab.host.conditions import Scope
from rockslab.host.disks import drives, media
from rockslab.host.disks.filesystems import block_device, drives_under

_ARGUMENTS = {
    "nvme": ["smart-log", "--output-format=json"],
    "smartctl": ["--json", "--info", "--health", "--attributes", "--log=error", "--log=devstat"],
}
_OCP_ARGUMENTS = ["ocp", "smart-add-log", "--output-format=json"]
_PATIENCE_SECONDS = 60
_HIDDEN_DRIVES = {
    "network": "network block storage does not show the logs of the drives behind it",
    "hardware-raid": "a RAID controller's volume does not show the logs of the drives behind it",
}


@contextlib.contextmanager
def around_step(arguments: Json, step: Scope) -> Iterator[None]:
    record: Json = {name: {"roles": ["data"]} for name in arguments["raw"]}
    step.records["drive_logs"] = record
    for role in arguments["roles"]:
        device = block_device(step.places[role])
        for name in drives.distinct(drives_under(device)) if device else []:
            record.setdefault(name, {"roles": []})["roles"].append(role)
    for name, drive in record.items():
        drive["namespaces"] = drives.namespaces_beside(name)
        drive["before"] = _fetch(name, with_ocp_log=True)
    yield
    for name, drive in record.items():
        drive["after"] = _fetch(name, with_ocp_log="ocp_log" in drive["before"])


def reader(name: str) -> str:
    if media.medium(name) in _HIDDEN_DRIVES:
        return ""
    if name.startswith("nvme"):
        return "nvme"
    return "smartctl" if name.startswith("sd") else ""


def _fetch(name: str, with_ocp_log: bool) -> Json:
    """`log`, or else `absent` with the reason. Only some NVMe drives have an `ocp_log`."""
    program = reader(name)
    if not program:
        return {"absent": _HIDDEN_DRIVES.get(media.medium(name), "this kind of drive keeps no log")}
    if os.geteuid():
        return {"absent": "reading its log needs root"}
    path = programs.find(program)
    if not path:
        return {"absent": f"{program} is not installed"}
    fetched = _log_from(program, [path, *_ARGUMENTS[program], drives.node(name)])
    if with_ocp_log and fetched.get("reader") == "nvme":
        of_ocp = _log_from(program, [path, *_OCP_ARGUMENTS, drives.node(name)])
        if "log" in of_ocp:
            fetched["ocp_log"] = of_ocp["log"]
    return fetched


def _log_from(program: str, argv: List[str]) -> Json:
    try:
        done = subprocess.run(
            argv,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=dict(os.environ, LC_ALL="C"),
            timeout=_PATIENCE_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return {"absent": f"{program} failed: {error}"}
    try:
        # smartctl's exit status also tells of the drive's health, so the output decides.
        return {"reader": program, "log": json.loads(done.stdout.decode(errors="replace"))}
    except ValueError:
        said = (done.stderr or done.stdout).decode(errors="replace").strip().split("\n")[-1][:200]
        return {"absent": f"{program} gave no log: {said}"}
