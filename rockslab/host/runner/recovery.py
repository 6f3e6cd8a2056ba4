"""Cleaning up after a runner that was killed, whose host went down, or whose `state_dir` has no room left.

What it measured stays, and the lab needs no room in `state_dir` to read a job.
"""

import contextlib
import errno
import glob
import os
import signal
from typing import Iterator, Optional

from rockslab.host import Json, Refusal, conditions
from rockslab.host.files import read, read_json, write_json
from rockslab.host.runner import workspace

OWNER = "ROCKSLAB_JOB"
"""In the environment of a job's every process, it holds the job's folder."""
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT)


def recover(folder: str) -> None:
    """Only for a job whose runner is not alive."""
    status = read_json(os.path.join(folder, "status.json"))
    if not status or status["state"] != "running":
        return
    _kill_processes(folder)
    job = read_json(os.path.join(folder, "job.json"))
    if not job:  # It is root's, and so is what it left.
        return
    conditions.recover(job.get("conditions", {}), folder)
    for series in job["series"]:
        for place in series.get("places", {}).values():
            workspace.remove(place["path"])
        for step in series["steps"]:
            if step["id"] == status.get("step"):
                conditions.recover(step.get("conditions", {}), folder)
                outcome = os.path.join(folder, "raw", status["step_folder"], "outcome.json")
                if not os.path.exists(outcome):
                    write_json(outcome, {"step": step["id"], "status": "lost"})
    error = "The runner was killed, or the host went down. " + read(os.path.join(folder, "runner.log"))[-1000:]
    write_json(os.path.join(folder, "status.json"), {"state": "lost", "error": with_cause(error.strip(), folder)})


def _kill_processes(folder: str) -> None:
    for path in glob.glob("/proc/[0-9]*/environ"):
        if f"{OWNER}={folder}" in read(path).split("\0"):
            with contextlib.suppress(ProcessLookupError):
                os.kill(int(path.split("/")[2]), signal.SIGKILL)


@contextlib.contextmanager
def full_disk_named(folder: str) -> Iterator[None]:
    """Around code that writes into a job's folder."""
    try:
        yield
    except OSError as error:
        if error.errno in _NO_ROOM:
            raise Refusal(_no_room(folder, "has no room left")) from None
        raise


def final_status(folder: str) -> Optional[Json]:
    """Of a job whose runner is not alive, after cleaning up behind it."""
    try:
        recover(folder)
    except OSError as error:
        if error.errno in _NO_ROOM:
            return {"state": "failed", "error": _no_room(folder, "has no room left")}
        raise
    status: Optional[Json] = read_json(os.path.join(folder, "status.json"))
    return status


def with_cause(error: str, folder: str) -> str:
    """Why a runner failed. There may be room again when this is read, because it deletes its databases."""
    # A failed copy of a folder and a traceback have no error number, only the system's words for it.
    if folder in error and any(os.strerror(code) in error for code in _NO_ROOM):
        return _no_room(folder, "filled up")
    return error


def _no_room(folder: str, fact: str) -> str:
    state_dir = os.path.dirname(os.path.dirname(folder))
    return f"The filesystem of state_dir ({state_dir}) {fact}. Make room there, or set another state_dir."
