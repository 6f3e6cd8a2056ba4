"""Running one step: its command, its inspections, the files that it keeps, and its outcome."""

import contextlib
import datetime
import glob
import os
import resource
import shutil
import signal
import subprocess
import threading
from typing import Dict, List

from rockslab.host import Json, Refusal, conditions
from rockslab.host.files import read_json, write_json
from rockslab.host.runner import workspace
from rockslab.host.runner.execution import execute
from rockslab.host.runner.instances import Process, processes_of

_MEANS = ("pinning", "memory_limit")
# No program sends these to itself. SIGBUS is a mapped file that cannot be read or written.
_SIGNALS_FROM_OUTSIDE = (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP, signal.SIGBUS)


def run(step: Json, folder: str, places: Dict[str, Json], stop: threading.Event) -> str:
    """Run a step in its own folder, write `outcome.json` there, and return the status."""
    paths = {role: os.path.join(place["path"], "db") for role, place in places.items()}
    scope = conditions.Scope(folder, paths)
    outcome: Json = {
        "step": step["id"],
        "started": datetime.datetime.now(datetime.timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ"),
        "open_files_limit": resource.getrlimit(resource.RLIMIT_NOFILE)[0],
        "conditions": scope.records,
    }
    try:
        for place in places.values():
            workspace.check(place)
        processes = processes_of(step, folder)
        for process in processes:
            _prepare(process, paths)
        with contextlib.ExitStack() as stack:
            conditions.enter(stack, "around_step", step.get("conditions", {}), scope)
            whole, outcomes = execute(step, processes, scope, stop)
            outcome.update(whole)
        for place in places.values():
            workspace.check(place)
        outcome["stored"] = {role: _stored(path) for role, path in paths.items()}
        _record(processes, [dict(outcome, **own) for own in outcomes], paths)
        if outcome["status"] == "finished":
            _inspect(step, scope, stop)
            if stop.is_set():
                outcome["status"] = "stopped"
    except (Refusal, OSError, subprocess.SubprocessError) as error:
        outcome.update(status="failed", error=str(error))
    write_json(os.path.join(folder, "outcome.json"), outcome)
    return str(outcome["status"])


def was_killed(outcome: Json) -> bool:
    """Whether the host ended a step. `error` is the runner's own refusal, as of a filesystem that is not mounted."""
    if outcome.get("status") != "failed":
        return outcome.get("status") == "hung"
    # A shell, as in a command prefix, reports the signal that ended its child as 128 more.
    signals = (-outcome.get("exit_code", 0), outcome.get("exit_code", 0) - 128)
    return "error" in outcome or any(number in _SIGNALS_FROM_OUTSIDE for number in signals)


def stand_for(step: Json, folder: str, done_folder: str) -> None:
    """Give a step the raw files of an equal step, instead of running it."""
    outcome = read_json(os.path.join(done_folder, "outcome.json"))
    shutil.copytree(done_folder, folder, ignore=lambda parent, _: ["outcome.json"] if parent == done_folder else [])
    write_json(os.path.join(folder, "outcome.json"), dict(outcome, step=step["id"], shared_with=outcome["step"]))


def _prepare(process: Process, paths: Dict[str, str]) -> None:
    if process.name:
        for parent in (os.path.dirname(process.folder), *paths.values()):
            os.makedirs(os.path.join(parent, process.name), exist_ok=True)
    for name, text in process.command.get("files", {}).items():
        with open(os.path.join(process.folder, name), "w", encoding="utf-8") as file:
            file.write(text)


def _record(processes: List[Process], outcomes: List[Json], paths: Dict[str, str]) -> None:
    """Each instance's folder becomes like that of a step, except that the samples are those of all."""
    for process, outcome in zip(processes, outcomes):
        _keep(process.command, process.folder)
        if process.name:
            stored = {role: _stored(os.path.join(path, process.name)) for role, path in paths.items()}
            outcome = dict(outcome, stored=stored, cpus=sorted(process.cpus))
            write_json(os.path.join(process.folder, "outcome.json"), outcome)


def _inspect(step: Json, of_step: conditions.Scope, stop: threading.Event) -> None:
    """Run the untimed commands that look at what the step left, each in a folder of its name."""
    for name, command in step.get("inspections", {}).items():
        folder, processes = os.path.join(of_step.folder, name), processes_of(step, of_step.folder, name)
        for path in {folder, *(process.folder for process in processes)}:
            os.mkdir(path)
        if command.get("until_idle"):
            outcomes = _drain(step, command, processes, conditions.Scope(folder, of_step.places), stop)
        else:
            _, outcomes = execute(command, processes, conditions.Scope(folder, {}), stop)
        _record(processes, outcomes, {})


def _drain(
    step: Json, command: Json, processes: List[Process], scope: conditions.Scope, stop: threading.Event
) -> List[Json]:
    """The wait for compaction counts as part of the step's time, so it gets the step's means."""
    inherited = {name: step[name] for name in ("prefix", "env", "hang_limit_seconds") if name in step}
    means = {name: arguments for name, arguments in step.get("conditions", {}).items() if name in _MEANS}
    with contextlib.ExitStack() as stack:
        conditions.enter(stack, "around_step", means, scope)
        whole, outcomes = execute(dict(command, **inherited), processes, scope, stop)
    write_json(os.path.join(scope.folder, "outcome.json"), whole)
    return outcomes


def _keep(command: Json, folder: str) -> None:
    """Copy the last file, by name, that each pattern matches in its folder."""
    for name, (source, pattern) in command.get("keep", {}).items():
        for path in sorted(glob.glob(os.path.join(glob.escape(source), pattern)))[-1:]:
            shutil.copyfile(path, os.path.join(folder, name))


def _stored(path: str) -> Json:
    """Files and bytes in a database folder, by suffix."""
    stored: Json = {}
    for parent, _, names in os.walk(path):
        for name in names:
            suffix = os.path.splitext(name)[1][1:]
            kind = stored.setdefault(suffix if suffix.isalpha() else "other", {"files": 0, "size_bytes": 0})
            kind["files"] += 1
            kind["size_bytes"] += os.lstat(os.path.join(parent, name)).st_size
    return stored
