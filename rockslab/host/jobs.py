"""Starting, following and stopping a job. A job is a folder, which the runner fills while the control node is away."""

import contextlib
import fcntl
import glob
import os
import shutil
import signal
import subprocess
import sys
import time
from typing import Iterator, List

from rockslab.host import Json, Refusal, conditions, dispatch, lock, workspace
from rockslab.host.files import read, read_json, write_json

_TAIL_BYTES = 16384
_OWNER = "ROCKSLAB_JOB"


def prepare(folder: str, scratch_dirs: List[str]) -> None:
    """Make the folders as the login user, so that a run as root leaves none that this user cannot write."""
    for path in (os.path.join(folder, "raw"), *scratch_dirs):
        os.makedirs(path, exist_ok=True)


def start(folder: str, job: Json, documents: Json) -> None:
    """Leave a runner working on `job`. `documents` are JSON files that travel back with the raw files."""
    with _in_turn(os.path.dirname(folder)):
        started = os.path.exists(folder + "/status.json") and read_json(folder + "/job.json")
        if started and started["host"] != job["host"]:
            raise Refusal(
                f"{started['host']} in the inventory is this same machine, or shares its state_dir. "
                "Name a machine once, and give each its own state_dir."
            )
        # The control node may ask twice, when the first answer was lost.
        if is_alive(folder) or started == job:
            return
        try:
            lock.require_free(job["lock"])
            for other in glob.glob(os.path.join(glob.escape(os.path.dirname(folder)), "*")):
                with contextlib.suppress(PermissionError):
                    _recover(other)
            _launch(folder, job, documents)
        except Refusal:
            if not os.listdir(os.path.join(folder, "raw")):
                shutil.rmtree(folder)
            raise


@contextlib.contextmanager
def _in_turn(jobs_dir: str) -> Iterator[None]:
    descriptor = os.open(jobs_dir, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _launch(folder: str, job: Json, documents: Json) -> None:
    for name, document in dict(documents, **{"job.json": job}).items():
        write_json(os.path.join(folder, name), document)
    agent = shutil.copyfile(dispatch.agent_path, os.path.join(folder, "agent.pyz"))
    with open(os.path.join(folder, "runner.log"), "ab") as log:
        runner = subprocess.Popen(
            [sys.executable, "-I", "-S", agent, "runner.run", folder],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=log,
            cwd="/",
            env=dict(os.environ, **{_OWNER: folder}),
            start_new_session=True,
        )
    assert runner.stdout
    with runner.stdout:
        answer = runner.stdout.read().decode().strip()
    if answer != "started":
        raise Refusal(answer or "The runner did not start: " + read(os.path.join(folder, "runner.log"))[-1000:])


def is_alive(folder: str) -> bool:
    try:
        with open(os.path.join(folder, "alive"), encoding="utf-8") as alive:
            fcntl.flock(alive, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except (FileNotFoundError, NotADirectoryError):
        pass
    return False


def _recover(folder: str) -> None:
    """Clean up after a runner that was killed, or whose host went down. What it measured stays."""
    if is_alive(folder):
        return
    status = read_json(os.path.join(folder, "status.json"))
    if not status or status["state"] != "running":
        return
    for path in glob.glob("/proc/[0-9]*/environ"):
        if f"{_OWNER}={folder}" in read(path).split("\0"):
            with contextlib.suppress(ProcessLookupError):
                os.kill(int(path.split("/")[2]), signal.SIGKILL)
    job = read_json(os.path.join(folder, "job.json"))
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


def _tail(path: str) -> str:
    try:
        with open(path, "rb") as file:
            file.seek(max(0, os.path.getsize(path) - _TAIL_BYTES))
            return file.read().decode(errors="replace")
    except FileNotFoundError:
        return ""


def follow(folder: str, wait_seconds: float = 0) -> Json:
    """The job's status, once it has ended or `wait_seconds` have passed."""
    deadline = time.monotonic() + wait_seconds
    while is_alive(folder) and time.monotonic() < deadline:
        time.sleep(0.2)
    _recover(folder)
    alive = is_alive(folder)
    status: Json = read_json(os.path.join(folder, "status.json")) or {"state": "absent"}
    if alive:
        status["state"] = "running"
    outcomes = sorted(glob.glob(os.path.join(glob.escape(folder), "raw", "*", "outcome.json")))
    status["ended"] = [
        {name: outcome.get(name) for name in ("step", "status", "seconds", "shared_with")}
        for outcome in map(read_json, outcomes)
    ]
    if alive and "step" in status:
        status["seconds"] = time.monotonic() - status["since"]
        for stream in ("stdout", "stderr"):
            status[stream] = _tail(os.path.join(folder, "raw", status["step_folder"], stream))
    return status


def last_words(folder: str, step: str) -> str:
    return _tail(os.path.join(folder, "raw", step, "stderr")) or _tail(os.path.join(folder, "raw", step, "stdout"))


def stop(folder: str) -> Json:
    status = read_json(os.path.join(folder, "status.json"))
    if status and is_alive(folder):
        with contextlib.suppress(ProcessLookupError):
            os.kill(status["pid"], signal.SIGTERM)
    return follow(folder, wait_seconds=120)


def names(jobs_dir: str) -> List[str]:
    paths = glob.glob(os.path.join(glob.escape(jobs_dir), "*", "status.json"))
    return sorted(os.path.basename(os.path.dirname(path)) for path in paths)


def discard(folder: str) -> None:
    if not is_alive(folder) and os.path.exists(os.path.join(folder, "job.json")):
        shutil.rmtree(folder)
