"""The detached process that works through a job: series after series, each with a database of its own."""

import contextlib
import fcntl
import itertools
import os
import resource
import signal
import sys
import threading
import time
from typing import Dict, List

from rockslab.host import Json, Refusal, conditions, lock
from rockslab.host.files import read_json, write_json
from rockslab.host.runner import snapshot, step, workspace
from rockslab.host.runner.schedule import Schedule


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
        _set_status(folder, state="running")
        print("started", flush=True)
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        try:
            schedule = Schedule(job, folder, stop)
            with schedule.in_force(), contextlib.ExitStack() as around:
                conditions.enter(around, "around_job", job.get("conditions", {}), conditions.Scope(folder, {}))
                stop.wait(job.get("settle_seconds", 0))
                for group in _sharing_a_load(job["series"]):
                    due = [schedule.as_chosen(series) for series in group if schedule.runs(series)]
                    if due:
                        _run_group(due, schedule, folder, stop)
            _set_status(folder, **schedule.final_status())
        except (Refusal, OSError) as error:
            _set_status(folder, state="failed", error=str(error))


def _set_status(folder: str, **status: object) -> None:
    write_json(os.path.join(folder, "status.json"), dict(status, pid=os.getpid(), since=time.monotonic()))


def _sharing_a_load(series: List[Json]) -> List[List[Json]]:
    groups = itertools.groupby(
        enumerate(series), lambda item: (item[1].get("shared_load") or {"name": item[0]})["name"]
    )
    return [[item for _, item in group] for _, group in groups]


def _run_group(group: List[Json], schedule: Schedule, folder: str, stop: threading.Event) -> None:
    """The first series loads. The others get a copy of its database, and of the load's raw files."""
    places: Dict[str, Json] = group[0].get("places", {})
    load: Json = group[0]["shared_load"] if len(group) > 1 else {"steps": 0}
    finished: List[Json] = []

    def raw(planned: Json) -> str:
        return schedule.raw_folder(planned["id"])

    def run_all(steps: List[Json], intact: bool) -> bool:
        """Leave out each step that would read the data of a failed step. Return whether the data is still intact."""
        for planned in steps:
            use = planned.get("data_use", "changes")
            if (intact or use == "replaces") and not stop.is_set():
                os.mkdir(raw(planned))
                now = {
                    "step": planned["id"],
                    "step_folder": os.path.basename(raw(planned)),
                    "flags": planned.get("flags"),
                }
                _set_status(folder, state="running", **now)
                intact = step.run(planned, raw(planned), places, stop) == "finished"
                if intact:
                    finished.append(planned)
                intact = intact or use == "reads"
        return intact and not stop.is_set()

    with contextlib.ExitStack() as stack:
        for place in places.values():
            stack.enter_context(workspace.made(place))
        loading = group[0]["steps"][: load["steps"]]
        loaded = run_all(loading, intact=True)
        for series in group:
            if series is not group[0]:
                if not schedule.runs(series):
                    continue
                for done, planned in zip(loading, series["steps"]):
                    if os.path.exists(raw(done)):
                        step.stand_for(planned, raw(planned), raw(done))
            for place in places.values() if loading and loaded else ():
                (snapshot.save if series is group[0] else snapshot.restore)(place, load["immutable"])
            run_all(series["steps"][len(loading) :], intact=loaded)
            schedule.ended(series, [planned for planned in series["steps"] if planned in finished])
