"""Starting a job on a host, and watching it with a line of progress now and then."""

import getpass
import socket
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from rockslab.actions import session
from rockslab.actions.task import Task
from rockslab.engines.engine import Progress
from rockslab.phrases import show_seconds

Look = dict[str, Any]
"""What `follow` in rockslab/host/runner/watch.py answers."""


def header(task: Task, purpose: str, attempt: int = 1) -> dict[str, Any]:
    holder = f"{purpose} of {getpass.getuser()}@{socket.gethostname()}, since {datetime.now(UTC):%F %H:%M} UTC"
    return {
        "lock": session.login(task.host).settings.lock_name,
        "holder": holder,
        "host": task.host,
        "attempt": attempt,
    }


def folder(task: Task, name: str) -> str:
    return f"{session.login(task.host).jobs_dir}/{name}"


def claim(task: Task, name: str) -> None:
    """Have Ctrl-C stop this job."""
    session.save("claimed", name, name)


def watch(task: Task, name: str, report: Callable[[Look], None]) -> Look:
    """Each look costs the host a little, and the user a line, so they grow rarer as a step goes on."""
    patience = session.login(task.host).settings.reconnect_limit
    hosts = len(task.variable("ansible_play_hosts"))
    shortest, wait = max(15.0, hosts), min(60.0, max(5.0, hosts))
    while True:
        status: Look = task.call_patiently(
            "runner.watch.follow", patience, folder=folder(task, name), wait_seconds=wait
        )
        report(status)
        if status["state"] != "running":
            return status
        wait = min(60.0, max(shortest, status.get("seconds", 0) / 4))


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
