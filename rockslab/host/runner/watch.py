"""A job's status. While steps are timed, the control node uses glance.py instead."""

import glob
import os

from rockslab.host import Json
from rockslab.host.files import read_json
from rockslab.host.runner.glance import is_alive, tail, wait_for_end
from rockslab.host.runner.recovery import final_status


def follow(folder: str, wait_seconds: float = 0) -> Json:
    """The job's status, once it has ended or `wait_seconds` have passed."""
    wait_for_end(folder, wait_seconds)
    alive = is_alive(folder)
    status = (read_json(os.path.join(folder, "status.json")) if alive else final_status(folder)) or {"state": "absent"}
    if alive:
        status["state"] = "running"
    outcomes = sorted(glob.glob(os.path.join(glob.escape(folder), "raw", "*", "outcome.json")))
    outcomes.sort(key=os.path.getmtime)
    status["ended"] = [_summary(read_json(path)) for path in outcomes]
    return status


def _summary(outcome: Json) -> Json:
    """A decision is given whole, and of a step only what a line of progress needs."""
    told = outcome if "kind" in outcome else ("step", "status", "shared_with")
    return {name: outcome.get(name) for name in (*told, "seconds", "work", "build")}


def last_words(folder: str, step: str) -> str:
    return tail(folder, step, "stderr") or tail(folder, step, "stdout")
