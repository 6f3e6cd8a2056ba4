"""Starting and stopping a job. A job is a folder, which the runner fills while the control node is away."""

import contextlib
import glob
import os
import shutil
import signal
import subprocess
import sys
from typing import List

from rockslab.host import Json, Refusal, dispatch, lock
from rockslab.host.files import in_turn, read, read_json, write_json
from rockslab.host.runner import full_disk, logouts
from rockslab.host.runner.glance import is_alive
from rockslab.host.runner.recovery import OWNER, recover
from rockslab.host.runner.watch import follow


def prepare(folder: str, scratch_dirs: List[str]) -> None:
    """Make the folders as the login user, so that a run as root leaves none that this user cannot write."""
    with full_disk.named_as_cause(folder):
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
            with full_disk.named_as_cause(folder):
                for other in glob.glob(os.path.join(glob.escape(os.path.dirname(folder)), "*")):
                    with contextlib.suppress(PermissionError):
                        if not is_alive(other):
                            recover(other)
                _launch(folder, job, documents)
        except Refusal:
            if not os.listdir(os.path.join(folder, "raw")):
                shutil.rmtree(folder)
            raise


def _launch(folder: str, job: Json, documents: Json) -> None:
    own_scope = logouts.prefix_to_survive(job.get("is_detached", False))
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
            env=dict(os.environ, **{OWNER: folder}),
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
    return follow(folder, wait_seconds=120)


def names(jobs_dir: str) -> List[str]:
    paths = glob.glob(os.path.join(glob.escape(jobs_dir), "*", "status.json"))
    return sorted(os.path.basename(os.path.dirname(path)) for path in paths)


def discard(folder: str) -> None:
    if not is_alive(folder) and os.path.exists(os.path.join(folder, "job.json")):
        shutil.rmtree(folder)
