"""A look at a running job, which takes CPU time from a timed step.

The control node sends this file alone, as a script that ends in a call of `glance`. It imports only what is built
into Python, and leaves JSON unread, because `import json` or `import typing` costs as much as starting Python.
"""

import _thread
import fcntl
import os
import time

MARK = "rockslab-glance:"
_TAIL_BYTES = 16384


def glance(folder: str, wait_seconds: float, known: "list[str]") -> None:
    """Wait, and print the state of the job as a Python literal. Print None as soon as the job has ended.

    `known` names the folders of the steps whose outcomes the caller already has.
    """
    wait_for_end(folder, wait_seconds)
    if not is_alive(folder):
        print(MARK + "None")
        return
    status = _text(os.path.join(folder, "status.json"))
    outcomes, output = [], {}
    for name in set(os.listdir(os.path.join(folder, "raw"))).difference(known):
        path = os.path.join(folder, "raw", name, "outcome.json")
        if os.path.exists(path):
            outcomes.append((os.path.getmtime(path), name, _text(path)))
        else:
            output[name] = {stream: tail(folder, name, stream) for stream in ("stdout", "stderr")}
    in_order = [(name, text) for _, name, text in sorted(outcomes)]
    print(MARK + ascii({"status": status, "now": time.monotonic(), "outcomes": in_order, "output": output}))


def is_alive(folder: str) -> bool:
    try:
        _lock(folder, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    return False


def wait_for_end(folder: str, most_seconds: float) -> None:
    running = _thread.allocate_lock()
    running.acquire()

    def wait() -> None:
        try:
            _lock(folder, fcntl.LOCK_SH)
        finally:
            running.release()

    _thread.start_new_thread(wait, ())
    running.acquire(timeout=most_seconds)


def tail(folder: str, step_folder: str, stream: str) -> str:
    """Of several instances, the first stands for all."""
    path = os.path.join(folder, "raw", step_folder, stream)
    if not os.path.exists(path):
        path = os.path.join(folder, "raw", step_folder, "instance-1", stream)
    return _text(path, max(0, os.path.getsize(path) - _TAIL_BYTES)) if os.path.exists(path) else ""


def _lock(folder: str, mode: int) -> None:
    """The runner holds this file for as long as it lives."""
    try:
        with open(os.path.join(folder, "alive"), "rb") as alive:
            fcntl.flock(alive, mode)
    except (FileNotFoundError, NotADirectoryError):
        pass


def _text(path: str, start: int = 0) -> str:
    try:
        with open(path, "rb") as file:
            file.seek(start)
            return file.read().decode(errors="replace")
    except FileNotFoundError:
        return ""
