"""Starting, watching and stopping a job: a folder, which the runner fills while the control node is away."""

import contextlib
import glob
import os
import pwd
import shutil
import signal
import subprocess
import sys
from typing import List

from rockslab.host import Json, Refusal, dispatch, lock, programs
from rockslab.host.files import in_turn, read, read_json, write_json
from rockslab.host.runner import recovery
from rockslab.host.runner.glance import is_alive, tail, wait_for_end
from rockslab.host.runner.recovery import final_status


def follow(folder: str) -> Json:
    """The job's status. While steps are timed, the control node uses glance.py instead."""
    alive = is_alive(folder)
    status = (read_json(os.path.join(folder, "status.json")) if alive else final_status(folder)) or {"state": "absent"}
    if alive:
        status["state"] = "running"
    outcomes = sorted(glob.glob(os.path.join(glob.escape(folder), "raw", "*", "outcome.json")))
    outcomes.sort(key=os.path.getmtime)
    status["ended"] = [_summary(read_json(path)) for path in outcomes]
    return status


def _summary(outcome: Json) -> Json:
    """A decision is given whole, and of a step only what a line of progress needs."""
    told = outcome if "kind" in outcome else ("step", "status", "shared_with")
    return {name: outcome.get(name) for name in (*told, "seconds", "work", "build")}


def last_words(folder: str, step: str) -> str:
    return tail(folder, step, "stderr") or tail(folder, step, "stdout")


_LOGIND = ("org.freedesktop.login1", "/org/freedesktop/login1", "org.freedesktop.login1.Manager")
_OWN_SCOPE = ["systemd-run", "--scope", "--quiet"]


def prepare(folder: str, scratch_dirs: List[str]) -> None:
    """Make the folders as the login user, so that a run as root leaves none that this user cannot write."""
    with recovery.full_disk_named(folder):
        for path in (os.path.join(folder, "raw"), *scratch_dirs):
            os.makedirs(path, exist_ok=True)


def start(folder: str, job: Json, documents: Json) -> None:
    """Leave a runner working on `job`. `documents` are JSON files that travel back with the raw files."""
    with in_turn(os.path.dirname(folder)):
        started = os.path.exists(folder + "/status.json") and read_json(folder + "/job.json")
        if started and started.get("run_uuid", "") != job.get("run_uuid", ""):
            raise Refusal(
                f"The host holds another run named {os.path.basename(folder)}, which began in the same second. "
                "Nothing was changed there. Run the playbook again."
            )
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
            with recovery.full_disk_named(folder):
                _recover_others(os.path.dirname(folder))
                _launch(folder, job, documents)
        except Refusal:
            if not os.listdir(os.path.join(folder, "raw")):
                shutil.rmtree(folder)
            raise


def _recover_others(jobs_dir: str) -> None:
    for folder in glob.glob(os.path.join(glob.escape(jobs_dir), "*")):
        with contextlib.suppress(PermissionError):
            if not is_alive(folder):
                recovery.recover(folder)


def _launch(folder: str, job: Json, documents: Json) -> None:
    own_scope = prefix_to_survive(job.get("is_detached", False))
    for name, document in documents.items():
        write_json(os.path.join(folder, name), document)
    write_json(os.path.join(folder, "job.json"), job, mode=0o600)  # It has the steps' secrets.
    agent = shutil.copyfile(dispatch.agent_path, os.path.join(folder, "agent.pyz"))
    with open(os.path.join(folder, "runner.log"), "ab") as log:
        runner = subprocess.Popen(
            [*own_scope, sys.executable, "-I", "-S", agent, "runner.worker.run", folder],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=log,
            cwd="/",
            env=dict(os.environ, **{recovery.OWNER: folder}),
            start_new_session=True,
        )
    assert runner.stdout
    with runner.stdout:
        answer = runner.stdout.read().decode().strip()
    if answer != "started":
        raise Refusal(answer or "The runner did not start: " + read(os.path.join(folder, "runner.log"))[-1000:])


def stop(folder: str) -> Json:
    status = read_json(os.path.join(folder, "status.json"))
    if status and is_alive(folder):
        with contextlib.suppress(ProcessLookupError):
            os.kill(status["pid"], signal.SIGTERM)
    wait_for_end(folder, most_seconds=120)
    return follow(folder)


def names(jobs_dir: str) -> List[str]:
    paths = glob.glob(os.path.join(glob.escape(jobs_dir), "*", "status.json"))
    return sorted(os.path.basename(os.path.dirname(path)) for path in paths)


def discard(folder: str) -> None:
    if not is_alive(folder) and os.path.exists(os.path.join(folder, "job.json")):
        shutil.rmtree(folder)


def prefix_to_survive(is_detached: bool) -> List[str]:
    """The words that start a program outside the login session, on a host whose systemd ends that at its logout."""
    if not _ends_processes():
        return []
    if os.geteuid() == 0:
        return _OWN_SCOPE
    user = pwd.getpwuid(os.geteuid()).pw_name
    if is_detached and not os.path.exists("/var/lib/systemd/linger/" + user):
        raise Refusal(
            "This host has KillUserProcesses=yes, so a detached run would end with its SSH session.\n"
            f"Run `loginctl enable-linger {user}` on the host, or leave `detach` out."
        )
    # The user's own systemd outlives a session by ten seconds, and the control node logs in again before that.
    users_scope = [*_OWN_SCOPE, "--user"]
    try:
        programs.run(*users_scope, "true")
    except Refusal:  # This user has no systemd of their own, so the job lasts as long as the connection.
        if is_detached:
            raise
        return []
    return users_scope


def _ends_processes() -> bool:
    if not os.path.isdir("/run/systemd/system"):
        return False
    try:
        return programs.run("busctl", "get-property", *_LOGIND, "KillUserProcesses").split() == ["b", "true"]
    except Refusal:  # The host has no logind.
        return False
