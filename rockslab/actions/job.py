"""A job on a host, which is a run or a build: what it is started with, and its progress."""

import ast
import getpass
import json
import socket
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from rockslab.actions.registered import Login, Started
from rockslab.actions.task import Result, Task
from rockslab.engines import engine_named
from rockslab.engines.abilities import Progress, ShowsProgress
from rockslab.host.runner import glance
from rockslab.host.runner.schedule import DECIDED
from rockslab.phrases import show_pairs, show_seconds
from rockslab.plan.model import Plan
from rockslab.results.decisions import read_decision
from rockslab.results.store import RunFolder

Look = dict[str, Any]
"""A job's status, with its `ended` steps. During a step it has `seconds`, and the ends of `stdout` and `stderr`."""
_FEW_HOSTS = 5


def follow(task: Task, started: Started, login: Login) -> Result:
    if not started.is_awaited:
        return {}
    record = RunFolder(Path(started.folder)).host(task.host).record()
    assert record
    narrator = Narrator(task, record.plan)
    # In a fleet, a line for every step of every host would bury the rest.
    few = len(task.variable("ansible_play_hosts")) <= _FEW_HOSTS
    status = watch(task, login, started.name, narrator.tell_all if few else narrator.tell_progress)
    return {"state": status["state"]}


def header(task: Task, login: Login, purpose: str, attempt: int = 1) -> dict[str, Any]:
    holder = f"{purpose} of {getpass.getuser()}@{socket.gethostname()}, since {datetime.now(UTC):%F %H:%M} UTC"
    return {"lock": login.lock_name, "holder": holder, "host": task.host, "attempt": attempt}


def watch(task: Task, login: Login, name: str, report: Callable[[Look], None]) -> Look:
    """Each look costs the host a little, and the user a line, so they grow rarer as a step goes on."""
    hosts = len(task.variable("ansible_play_hosts"))
    shortest, wait = max(15.0, hosts), min(60.0, max(5.0, hosts))
    ended: dict[str, Any] = {}
    while True:
        status = task.patiently(partial(look, task, f"{login.jobs_dir}/{name}", wait, ended), login.reconnect_limit)
        report(status)
        if status["state"] != "running":
            return status
        wait = min(60.0, max(shortest, status.get("seconds", 0) / 4))


def look(task: Task, remote: str, wait_seconds: float, ended: dict[str, Any]) -> Look:
    """`ended` gathers the outcomes by folder. The agent is sent only when the job is over and nothing is timed."""
    script = f"{Path(glance.__file__).read_text()}\nglance({remote!a}, {wait_seconds}, {list(ended)!a})\n"
    seen = ast.literal_eval(task.run_script(script, glance.MARK).splitlines()[0])
    if seen is None:
        return dict(task.call("runner.jobs.follow", folder=remote))
    for step_folder, text in seen["outcomes"]:
        ended[step_folder] = dict.fromkeys(("seconds", "work", "build")) | json.loads(text)
    status: Look = json.loads(seen["status"]) | {"state": "running", "ended": list(ended.values())}
    if output := seen["output"].get(status.get("step_folder")):
        status |= output | {"seconds": seen["now"] - status["since"]}
    return status


def progress_line(title: str, seconds: float, progress: Progress) -> str:
    parts = []
    if progress.fraction:
        parts.append(f"{min(progress.fraction, 0.99):.0%}")
    if progress.ops_per_sec:
        parts.append(f"{progress.ops_per_sec:,.0f} ops/s")
    if progress.fraction and 0.02 < progress.fraction < 1:
        parts.append(f"{show_seconds(seconds / progress.fraction - seconds)} left")
    else:
        parts.append(f"{show_seconds(seconds)} so far")
    return f"{title}  {', '.join(parts)}"


class Narrator:
    def __init__(self, task: Task, plan: Plan) -> None:
        self._task = task
        planned = (*plan.series, *plan.profiled)
        self._steps = {name: (series, command) for series in planned for name, command in series.steps.items()}
        self._several_builds = len({(series.scenario, series.build) for series in plan.series}) > len(
            {series.scenario for series in plan.series}
        )
        self._told: set[str] = set()
        self._plan = plan
        # Importing an engine takes 0.1 s of CPU, so it is done now, while the runner still waits with its first step.
        self._engines = {series.engine: engine_named(series.engine) for series in planned}

    def _title(self, name: str) -> str:
        series, command = self._steps[name]
        place = f"[{list(self._steps).index(name) + 1}/{len(self._steps)}]"
        if self._plan.rules:  # Most of such a plan's steps never run, so their count says nothing.
            place = "[trial]" if series.trial else f"[repeat {series.repeat}]"
        title = " ".join(filter(None, [place, series.scenario, command.step, show_pairs(command.point)]))
        title += " (profiled repeat)" if name.startswith("profile-") else ""
        title += f" ({show_pairs(series.choice)})" if series.choice else ""
        return f"{title} on {series.build}" if self._several_builds else title

    def tell_all(self, status: Look) -> None:
        for step in status["ended"]:
            if step["step"] in self._told:
                continue
            self._told.add(step["step"])
            if step["status"] == DECIDED:
                subject = self._plan.subject(step["work"], step["build"])
                self._task.say(": ".join(filter(None, [subject, read_decision(step, step["step"]).reason])))
            else:
                took = f" after {show_seconds(step['seconds'])}" if step["seconds"] is not None else ""
                outcome = "shares an earlier load" if step.get("shared_with") else f"{step['status']}{took}"
                self._task.say(f"{self._title(step['step'])}  {outcome}")
        self.tell_progress(status)

    def tell_progress(self, status: Look) -> None:
        if "seconds" in status and status["step"] not in self._told:
            (series, command), seconds = self._steps[status["step"]], status["seconds"]
            command = command.but(flags=status.get("flags") or command.flags)  # With the choice that a rule has made.
            progress = Progress()
            if isinstance(engine := self._engines[series.engine], ShowsProgress):
                progress = engine.progress(command, seconds, status["stdout"], status["stderr"])
            if progress.ops_per_sec:  # It is that of the first instance.
                progress = Progress(progress.fraction, progress.ops_per_sec * command.processes)
            self._task.say(progress_line(self._title(status["step"]), seconds, progress))
