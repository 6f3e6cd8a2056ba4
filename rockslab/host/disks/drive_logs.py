"""A drive's own log, as nvme-cli or smartctl prints it. The control node makes sense of it."""

import json
import os
import subprocess

from rockslab.host import Json, programs
from rockslab.host.disks import drives, media

_ARGUMENTS = {
    "nvme": ["smart-log", "--output-format=json"],
    "smartctl": ["--json", "--info", "--health", "--attributes", "--log=error", "--log=devstat"],
}
_PATIENCE_SECONDS = 60
_HIDDEN_DRIVES = {
    "network": "network block storage does not show the logs of the drives behind it",
    "hardware-raid": "a RAID controller's volume does not show the logs of the drives behind it",
}


def reader(name: str) -> str:
    if media.medium(name) in _HIDDEN_DRIVES:
        return ""
    return "nvme" if name.startswith("nvme") else "smartctl" if name.startswith("sd") else ""


def fetch(name: str) -> Json:
    """`log`, or else `absent` with the reason."""
    program = reader(name)
    if not program:
        return {"absent": _HIDDEN_DRIVES.get(media.medium(name), "this kind of drive keeps no log")}
    if os.geteuid():
        return {"absent": "reading its log needs root"}
    path = programs.find(program)
    if not path:
        return {"absent": f"{program} is not installed"}
    try:
        done = subprocess.run(
            [path, *_ARGUMENTS[program], drives.node(name)],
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
