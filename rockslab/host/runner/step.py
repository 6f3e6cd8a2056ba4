"""Running one step: its command, its samples, the files that it keeps, and its outcome."""

import contextlib
import datetime
import glob
import json
import os
import resource
import shutil
import signal
import subprocess
import threading
import time
from typing import Dict, Optional

from rockslab.host import Json, Refusal, conditions, libc
from rockslab.host.files import read_json, write_json
from rockslab.host.runner import workspace
from rockslab.host.runner.idle import HeldOutput
from rockslab.host.runner.sampler import Sampler

_GRACE_SECONDS = 10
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
        for name, text in step.get("files", {}).items():
            with open(os.path.join(folder, name), "w", encoding="utf-8") as file:
                file.write(text)
        with contextlib.ExitStack() as stack:
            conditions.enter(stack, "around_step", step.get("conditions", {}), scope)
            outcome.update(_execute(step, scope, stop))
        for place in places.values():
            workspace.check(place)
        outcome["stored"] = {role: _stored(path) for role, path in paths.items()}
        _keep(step, folder)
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
    shutil.copytree(done_folder, folder, ignore=shutil.ignore_patterns("outcome.json"))
    write_json(os.path.join(folder, "outcome.json"), dict(outcome, step=step["id"], shared_with=outcome["step"]))


def _inspect(step: Json, of_step: conditions.Scope, stop: threading.Event) -> None:
    """Run the untimed commands that look at what the step left, each in a folder of its name."""
    for name, command in step.get("inspections", {}).items():
        folder = os.path.join(of_step.folder, name)
        os.mkdir(folder)
        if command.get("until_idle"):
            _drain(step, command, conditions.Scope(folder, of_step.places), stop)
        else:
            _execute(command, conditions.Scope(folder, {}), stop)
        _keep(command, folder)


def _drain(step: Json, command: Json, scope: conditions.Scope, stop: threading.Event) -> None:
    """The wait for compaction counts as part of the step's time, so it gets the step's means."""
    inherited = {name: step[name] for name in ("prefix", "env", "hang_limit_seconds") if name in step}
    means = {name: arguments for name, arguments in step.get("conditions", {}).items() if name in _MEANS}
    with contextlib.ExitStack() as stack:
        conditions.enter(stack, "around_step", means, scope)
        outcome = _execute(dict(command, **inherited), scope, stop)
    write_json(os.path.join(scope.folder, "outcome.json"), outcome)


def _execute(command: Json, scope: conditions.Scope, stop: threading.Event) -> Json:
    def in_child() -> None:
        os.setpgid(0, 0)
        libc.end_with_parent()
        for call in scope.in_child:
            call()

    with contextlib.ExitStack() as stack:
        out, err = (stack.enter_context(open(os.path.join(scope.folder, name), "wb")) for name in ("stdout", "stderr"))
        held = HeldOutput() if command.get("until_idle") else None
        threads, asked_seconds = command.get("measured_threads", 0), command.get("asked_seconds", 0)
        sampler = Sampler(scope.folder, scope.places, threads, asked_seconds)
        started, local_start = time.monotonic(), datetime.datetime.now().isoformat()
        process = subprocess.Popen(
            scope.prefix + command.get("prefix", []) + command["argv"],
            stdin=subprocess.DEVNULL,
            stdout=held.writer if held else out,
            stderr=err,
            cwd=scope.folder,
            env=dict(os.environ, LC_ALL="C", **command.get("env", {})),
            preexec_fn=in_child,
        )
        if held:
            stack.enter_context(held.released_when_idle(process.pid, out))
        try:
            cut_short = _watch(process.pid, command, sampler, started, stop)
            seconds = time.monotonic() - started
        finally:
            _end_group(process.pid)
            code = process.wait()
    status = cut_short or ("finished" if code == 0 else "failed")
    outcome = {"status": status, "exit_code": code, "seconds": round(seconds, 3), "local_start": local_start}
    return dict(outcome, busy_seconds=round(held.busy_seconds, 3)) if held else outcome


def _exit_event(pid: int) -> threading.Event:
    """Set when the process ends. It is not reaped, so its counters stay readable and its id stays its own."""
    exited = threading.Event()

    def wait() -> None:
        with contextlib.suppress(ChildProcessError):
            os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
        exited.set()

    threading.Thread(target=wait, daemon=True).start()
    return exited


def _watch(pid: int, command: Json, sampler: Sampler, started: float, stop: threading.Event) -> Optional[str]:
    """Sample until the process ends. Return why the runner cuts it short, if it does."""
    exited = _exit_event(pid)
    time_limit, hang_limit = command.get("time_limit_seconds"), command.get("hang_limit_seconds")
    activity, active_at = None, 0.0
    with open(os.path.join(sampler.folder, "samples.jsonl"), "w", encoding="utf-8", buffering=1) as samples:
        while True:
            ended, now = exited.is_set(), time.monotonic() - started
            sample = dict(sampler.sample(pid), seconds=round(now, 3))
            samples.write(json.dumps(sample, separators=(",", ":")) + "\n")
            seen = [sample.get(name) for name in ("user_seconds", "kernel_seconds", "stdout_bytes", "stderr_bytes")]
            if seen != activity:
                activity, active_at = seen, now
            if ended:
                return None
            if stop.is_set():
                return "stopped"
            if time_limit and now >= time_limit:
                return "time-limit"
            if hang_limit and now - active_at >= hang_limit:
                return "hung"
            sampler.wait(exited, 1 - now % 1 if now < 600 else 5)


def _end_group(pid: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGTERM)
        os.killpg(pid, signal.SIGCONT)
        _exit_event(pid).wait(_GRACE_SECONDS)
        os.killpg(pid, signal.SIGKILL)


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
