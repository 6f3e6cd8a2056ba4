"""Starting the processes of one command, sampling them, and ending them together."""

import contextlib
import datetime
import json
import os
import signal
import subprocess
import threading
import time
from typing import IO, Callable, List, Optional, Tuple

from rockslab.host import Json, conditions, libc
from rockslab.host.runner.idle import HeldOutput
from rockslab.host.runner.instances import Process
from rockslab.host.runner.sampler import Sampler

_GRACE_SECONDS = 10


def execute(
    shared: Json, processes: List[Process], scope: conditions.Scope, stop: threading.Event
) -> Tuple[Json, List[Json]]:
    """The outcome of the whole, and that of each process. `shared` has what all processes have in common."""
    folders = [process.folder for process in processes]
    sampler = Sampler(folders, scope.places, shared.get("measured_threads", 0), shared.get("asked_seconds", 0))
    over = threading.Event()
    running: List[_Running] = []

    def note_an_end() -> None:
        ended = [one for one in running if one.seconds is not None]
        if len(ended) == len(processes) or any(one.has_failed for one in ended):
            over.set()

    started, local_start = time.monotonic(), datetime.datetime.now().isoformat()
    with contextlib.ExitStack() as stack:
        try:
            for process in processes:
                running.append(_Running(process, shared, scope, stack))
            for one in running:
                _when_ended(one, started, note_an_end)
            samples_path = os.path.join(scope.folder, "samples.jsonl")
            cut_short = _watch([one.pid for one in running], over, shared, sampler, samples_path, started, stop)
            seconds = time.monotonic() - started
            have_ended = [one.seconds is not None for one in running]
        finally:
            _end_groups([one.pid for one in running])
            codes = [one.popen.wait() for one in running]
    outcomes = []
    for one, has_ended, code in zip(running, have_ended, codes):
        by_itself = "finished" if code == 0 else "failed"
        outcome = {"status": by_itself if has_ended else cut_short or "stopped", "exit_code": code}
        outcome.update(seconds=round(min(one.seconds or seconds, seconds), 3), local_start=local_start)
        outcomes.append(dict(outcome, busy_seconds=round(one.held.busy_seconds, 3)) if one.held else outcome)
    return _of_all(outcomes, cut_short, seconds), outcomes


def _of_all(outcomes: List[Json], cut_short: Optional[str], seconds: float) -> Json:
    failed = [outcome for outcome in outcomes if outcome["status"] == "failed"]
    whole = dict(min(failed or outcomes, key=lambda outcome: outcome["seconds"]), seconds=round(seconds, 3))
    if "busy_seconds" in whole:
        whole["busy_seconds"] = max(outcome["busy_seconds"] for outcome in outcomes)
    return dict(whole, status=cut_short) if cut_short else whole


class _Running:
    """It starts the process. `stack` must stay open until that has ended."""

    def __init__(self, process: Process, shared: Json, scope: conditions.Scope, stack: contextlib.ExitStack) -> None:
        def in_child() -> None:
            os.setpgid(0, 0)
            libc.end_with_parent()
            for call in scope.in_child:
                call()
            if process.cpus:
                os.sched_setaffinity(0, process.cpus)

        out, err = (stack.enter_context(_created(process.folder, name)) for name in ("stdout", "stderr"))
        self.held = HeldOutput() if shared.get("until_idle") else None
        self.popen = subprocess.Popen(
            scope.prefix + shared.get("prefix", []) + process.command["argv"],
            stdin=subprocess.DEVNULL,
            stdout=self.held.writer if self.held else out,
            stderr=err,
            cwd=process.folder,
            env={**os.environ, "LC_ALL": "C", **shared.get("env", {}), **process.env},
            preexec_fn=in_child,
        )
        self.pid = self.popen.pid
        if self.held:
            stack.enter_context(self.held.released_when_idle(self.pid, out))
        self.seconds: Optional[float] = None
        """From the start until it ended."""
        self.has_failed = False


def _created(folder: str, name: str) -> IO[bytes]:
    return open(os.path.join(folder, name), "wb")


def _wait_for_end(pid: int) -> bool:
    """Whether it failed. It is not reaped, so its counters stay readable and its id stays its own."""
    with contextlib.suppress(ChildProcessError):
        result = os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
        return bool(result and result.si_status)
    return False


def _when_ended(one: _Running, started: float, call: Callable[[], None]) -> None:
    def wait() -> None:
        one.has_failed = _wait_for_end(one.pid)
        one.seconds = time.monotonic() - started
        call()

    threading.Thread(target=wait, daemon=True).start()


def _watch(
    pids: List[int],
    over: threading.Event,
    limits: Json,
    sampler: Sampler,
    samples_path: str,
    started: float,
    stop: threading.Event,
) -> Optional[str]:
    """Sample until all processes have ended, or one has failed. Return why the runner cuts them short, if it does."""
    time_limit, hang_limit = limits.get("time_limit_seconds"), limits.get("hang_limit_seconds")
    activity, active_at = None, 0.0
    with open(samples_path, "w", encoding="utf-8", buffering=1) as samples:
        while True:
            ended, now = over.is_set(), time.monotonic() - started
            sample = dict(sampler.sample(*pids), seconds=round(now, 3))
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
            sampler.wait(over, 1 - now % 1 if now < 600 else 5)


def _end_groups(pids: List[int]) -> None:
    def send(number: int) -> None:
        for pid in pids:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(pid, number)

    send(signal.SIGTERM)
    send(signal.SIGCONT)
    waiter = threading.Thread(target=lambda: list(map(_wait_for_end, pids)), daemon=True)
    waiter.start()
    waiter.join(_GRACE_SECONDS)
    send(signal.SIGKILL)
