"""Cleaning up after a runner that was killed, or whose host went down. What it measured stays."""

import contextlib
import glob
import os
import signal

from rockslab.host import conditions
from rockslab.host.files import read, read_json, write_json
from rockslab.host.runner import workspace

OWNER = "ROCKSLAB_JOB"
"""In the environment of a job's every process, it holds the job's folder."""


def recover(folder: str) -> None:
    """Only for a job whose runner is not alive."""
    status = read_json(os.path.join(folder, "status.json"))
    if not status or status["state"] != "running":
        return
    for path in glob.glob("/proc/[0-9]*/environ"):
        if f"{OWNER}={folder}" in read(path).split("\0"):
            with contextlib.suppress(ProcessLookupError):
                os.kill(int(path.split("/")[2]), signal.SIGKILL)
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
    write_json(os.path.join(folder, "status.json"), {"state": "lost", "error": error.strip()})
