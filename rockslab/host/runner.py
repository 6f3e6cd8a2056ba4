"""The detached process that works through a job: series after series, each with fresh database folders."""

import contextlib
import fcntl
import os
import resource
import signal
import sys
import threading
import time
from typing import Dict

from rockslab.host import Json, Refusal, conditions, lock, step, workspace
from rockslab.host.files import read_json, write_json


def run(folder: str) -> None:
    """Standard output is a pipe to `jobs.start`, which waits for one line: `started`, or the reason why not."""
    job = read_json(os.path.join(folder, "job.json"))
    stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard_limit, hard_limit))
    with open(os.path.join(folder, "alive"), "w", encoding="utf-8") as alive, contextlib.ExitStack() as stack:
        fcntl.flock(alive, fcntl.LOCK_EX)
        try:
            stack.enter_context(lock.held(job["lock"], job["holder"]))
        except Refusal as refusal:
            print(refusal, flush=True)
            return
        _journal(folder, state="running")
        print("started", flush=True)
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        try:
            with contextlib.ExitStack() as around:
                conditions.enter(around, "around_job", job.get("conditions", {}), conditions.Scope(folder, {}))
                for series in job["series"]:
                    if not stop.is_set():
                        _run_series(series, job, folder, stop)
            _journal(folder, state="stopped" if stop.is_set() else "finished")
        except (Refusal, OSError) as error:
            _journal(folder, state="failed", error=str(error))


def _journal(folder: str, **status: object) -> None:
    write_json(os.path.join(folder, "status.json"), dict(status, pid=os.getpid(), since=time.monotonic()))


def _run_series(series: Json, job: Json, folder: str, stop: threading.Event) -> None:
    places: Dict[str, Json] = series.get("places", {})
    with contextlib.ExitStack() as stack:
        for place in places.values():
            stack.enter_context(workspace.made(place))
        for planned in series["steps"]:
            name = planned["id"] if job["attempt"] == 1 else f"{planned['id']}.{job['attempt']}"
            os.mkdir(os.path.join(folder, "raw", name))
            _journal(folder, state="running", step=planned["id"], step_folder=name)
            # A later step would read what a broken one left.
            if step.run(planned, os.path.join(folder, "raw", name), places, stop) != "finished":
                return
