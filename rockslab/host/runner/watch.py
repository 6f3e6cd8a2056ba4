"""Looking at a job. This runs beside timed steps, so it loads little and sleeps in the kernel."""

import fcntl
import glob
import os
import threading
import time

from rockslab.host import Json
from rockslab.host.files import read_json

_TAIL_BYTES = 16384


def _lock(folder: str, mode: int) -> None:
    """The runner holds this file for as long as it lives."""
    try:
        with open(os.path.join(folder, "alive"), encoding="utf-8") as alive:
            fcntl.flock(alive, mode)
    except (FileNotFoundError, NotADirectoryError):
        pass


def is_alive(folder: str) -> bool:
    try:
        _lock(folder, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    return False


def follow(folder: str, wait_seconds: float = 0) -> Json:
    """The job's status, once it has ended or `wait_seconds` have passed."""
    waiting = threading.Thread(target=_lock, args=(folder, fcntl.LOCK_SH), daemon=True)
    waiting.start()
    waiting.join(wait_seconds)
    alive = is_alive(folder)
    if not alive:
        from rockslab.host.runner.full_disk import final_status

    status = (read_json(os.path.join(folder, "status.json")) if alive else final_status(folder)) or {"state": "absent"}
    if alive:
        status["state"] = "running"
    outcomes = sorted(glob.glob(os.path.join(glob.escape(folder), "raw", "*", "outcome.json")))
    outcomes.sort(key=os.path.getmtime)
    status["ended"] = [
        {name: outcome.get(name) for name in ("step", "status", "seconds", "shared_with", "reason", "work", "build")}
        for outcome in map(read_json, outcomes)
    ]
    if alive and "step" in status:
        status["seconds"] = time.monotonic() - status["since"]
        for stream in ("stdout", "stderr"):
            status[stream] = _tail(folder, status["step_folder"], stream)
    return status


def last_words(folder: str, step: str) -> str:
    return _tail(folder, step, "stderr") or _tail(folder, step, "stdout")


def _tail(folder: str, step_folder: str, stream: str) -> str:
    path = os.path.join(folder, "raw", step_folder, stream)
    try:
        with open(path, "rb") as file:
            file.seek(max(0, os.path.getsize(path) - _TAIL_BYTES))
            return file.read().decode(errors="replace")
    except FileNotFoundError:
        return ""
