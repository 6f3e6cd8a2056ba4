"""The detached process that works through a job: series after series, each with a database of its own."""

import contextlib
import fcntl
import os
import resource
import signal
import sys
import threading
import time
from typing import Dict, List

from rockslab.host import Json, Refusal, conditions, lock
from rockslab.host.files import read_json, write_json
from rockslab.host.runner import recovery, step, workspace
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
                        _Group(due, schedule, folder, stop).run()
            _set_status(folder, **schedule.final_status())
        except (Refusal, OSError) as error:
            _set_status(folder, state="failed", error=recovery.with_cause(str(error), folder))


def _set_status(folder: str, **status: object) -> None:
    write_json(os.path.join(folder, "status.json"), dict(status, pid=os.getpid(), since=time.monotonic()))


def _sharing_a_load(all_series: List[Json]) -> List[List[Json]]:
    """Neighbours that have the same shared load form a group. Any other series stands alone."""
    groups: List[List[Json]] = []
    last_load = None
    for series in all_series:
        load = series["shared_load"]["name"] if series.get("shared_load") else None
        if load is None or load != last_load:
            groups.append([])
        groups[-1].append(series)
        last_load = load
    return groups


class _Group:
    """The first series loads. The others get a copy of its database, and of the load's raw files."""

    def __init__(self, members: List[Json], schedule: Schedule, folder: str, stop: threading.Event) -> None:
        self._first, *self._others = members
        self._schedule, self._folder, self._stop = schedule, folder, stop
        self._places: Dict[str, Json] = self._first.get("places", {})
        self._load: Json = self._first["shared_load"] if self._others else {"steps": 0}
        self._finished: List[Json] = []

    def run(self) -> None:
        with contextlib.ExitStack() as stack:
            for place in self._places.values():
                stack.enter_context(workspace.made(place))
            loading = self._first["steps"][: self._load["steps"]]
            is_loaded = self._run_steps(loading, is_intact=True)
            copied_places = list(self._places.values()) if loading and is_loaded else []
            for place in copied_places:
                workspace.save_database(place, self._load["immutable"])
            self._measure(self._first, is_loaded)
            for series in self._others:
                if not self._schedule.runs(series):
                    continue
                for done, planned in zip(loading, series["steps"]):
                    if os.path.exists(self._raw_folder(done)):
                        step.stand_for(planned, self._raw_folder(planned), self._raw_folder(done))
                for place in copied_places:
                    workspace.restore_database(place, self._load["immutable"])
                self._measure(series, is_loaded)

    def _measure(self, series: Json, is_loaded: bool) -> None:
        """Run the steps after the shared load."""
        self._run_steps(series["steps"][self._load["steps"] :], is_intact=is_loaded)
        self._schedule.ended(series, [planned for planned in series["steps"] if planned in self._finished])

    def _run_steps(self, steps: List[Json], is_intact: bool) -> bool:
        """Leave out each step that would read the data of a failed step. Return whether the data is still intact."""
        for planned in steps:
            use = planned.get("data_use", "changes")
            if (is_intact or use == "replaces") and not self._stop.is_set():
                is_intact = self._run_step(planned) or use == "reads"
        return is_intact and not self._stop.is_set()

    def _run_step(self, planned: Json) -> bool:
        """Return whether it finished."""
        raw_folder = self._raw_folder(planned)
        os.mkdir(raw_folder)
        name = os.path.basename(raw_folder)
        _set_status(self._folder, state="running", step=planned["id"], step_folder=name, flags=planned.get("flags"))
        has_finished = step.run(planned, raw_folder, self._places, self._stop) == "finished"
        if has_finished:
            self._finished.append(planned)
        return has_finished

    def _raw_folder(self, planned: Json) -> str:
        return self._schedule.raw_folder(planned["id"])
