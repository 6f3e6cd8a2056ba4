"""Bring a host's raw files to the control node. They leave the host once the job is over and the copy verified."""

import os
import tempfile
from pathlib import Path
from typing import Any

from rockslab.actions.job import Look, Narrator, look
from rockslab.actions.ledger import Ledger
from rockslab.actions.registered import Login, Started
from rockslab.actions.task import Result, Task
from rockslab.actions.variables import read_settings, refuse_misspelt
from rockslab.errors import LabError, unknown
from rockslab.host.disks.filesystems import mount_of
from rockslab.results import older_formats, raw_files
from rockslab.results.derive import derive_host
from rockslab.results.folders import label_of, label_slug, results_root
from rockslab.results.model import HostResults
from rockslab.results.store import HostRecord, RunFolder, Status, in_known_format, read_record, read_run
from rockslab.values import names, truth

ABOUT = "about.json"
"""The run and the host's record, kept with the job so that any control node can collect it."""


def collect(task: Task, login: Login, started: Started | None = None, interrupted: str = "") -> Result:
    """`interrupted` is the ledger of a playbook that Ctrl-C has ended."""
    stopping = truth(task.setting("collect_stop", False))
    collected = Started(is_awaited=False).result()
    if started and started.is_awaited and not stopping:
        folder = RunFolder(Path(started.folder))
        fetch(task, login.jobs_dir, started.name, folder)
        return collected | {"changed": True} | _judged(task, folder, must_be_whole=True)
    refuse_misspelt(task)
    ledger = Ledger(Path(interrupted)) if interrupted else Ledger.of_this_playbook()
    root = results_root(read_settings(task).results_dir)
    # If this playbook failed to start or to collect its own run, the host's other runs are not meant.
    began_a_run = any(not name.startswith("build-") for name in ledger.jobs_of(task.host))
    own_run_failed = began_a_run and not (started or stopping or task.setting("run"))
    jobs = _jobs_in(task, ledger) if interrupted or own_run_failed else _chosen_jobs(task, login.jobs_dir)
    folders = {name: ledger.folders().get(name, RunFolder(root / name)) for name in jobs}
    if not jobs:
        task.say("there is nothing to " + ("stop" if stopping else "collect"))
    for name, jobs_dir in jobs.items():
        _collect_job(task, jobs_dir, name, folders[name], stopping)
    result = collected | {"changed": bool(jobs)}
    for folder in folders.values():
        if task.check_mode or not (folder.path / "run.json").exists():
            continue
        if stopping:
            result |= _with_measurements(folder, derive_host(folder.host(task.host)))
        else:
            result |= _judged(task, folder, must_be_whole=False)
    return result


def _collect_job(task: Task, jobs_dir: str, name: str, folder: RunFolder, stopping: bool) -> None:
    if task.check_mode:
        task.say(f"would {'stop and ' if stopping else ''}collect {name}")
        return
    if stopping:
        task.call("runner.jobs.stop", folder=f"{jobs_dir}/{name}")
    if name.startswith("build-"):
        task.say(f"the build is {'stopped, and the next run goes on with it' if stopping else 'not a run'}")
    else:
        fetch(task, jobs_dir, name, folder)


def result_of(folder: RunFolder) -> Result:
    """The start of the variable `rockslab_result`."""
    return {"run": folder.path.name, "folder": str(folder.path), "state": "running", "measurements": []}


def _with_measurements(folder: RunFolder, results: HostResults) -> Result:
    outcome = {"state": results.status.state, "measurements": [measured.plain() for measured in results.measurements]}
    return {"ansible_facts": {"rockslab_result": result_of(folder) | outcome}}


def _jobs_in(task: Task, ledger: Ledger) -> dict[str, str]:
    """The ledger's jobs that the host still has, each with its `jobs_dir`."""
    jobs = ledger.jobs_of(task.host)
    present = {jobs_dir: task.call("runner.jobs.names", jobs_dir=jobs_dir) for jobs_dir in set(jobs.values())}
    return {name: jobs_dir for name, jobs_dir in jobs.items() if name in present[jobs_dir]}


def _chosen_jobs(task: Task, jobs_dir: str) -> dict[str, str]:
    """The jobs that the variable `run` names, or else all, each with `jobs_dir`."""
    present: list[str] = task.call("runner.jobs.names", jobs_dir=jobs_dir)
    wanted = names(task.setting("run", ""))
    if wanted == ("latest",):
        runs = [name for name in present if not name.startswith("build-")]
        return dict.fromkeys(runs[-1:], jobs_dir)
    labels = {*wanted, *(label_slug(label) for label in wanted if not label.isascii())}
    chosen = [name for name in present if not wanted or name in wanted or label_of(name) in labels]
    if present and not chosen:
        raise unknown("run on this host called", wanted[0], present)
    return dict.fromkeys(chosen, jobs_dir)


def _store_the_plan(task: Task, name: str, about: dict[str, Any], folder: RunFolder) -> None:
    """A control node that did not start the run takes the run and the host's record from the host."""
    run = read_run(in_known_format(about["run"], f"Run {name}"), "The host's copy of the run")
    is_stored = (folder.path / "run.json").exists()
    if is_stored and folder.run().uuid != run.uuid:
        raise LabError(
            f"{folder.path} is another run than the host's {name}, though their names are equal. "
            "Nothing was changed. To collect the host's run, set another results_dir."
        )
    if about["host"] != task.host:
        raise LabError(f"Run {name} knows this host as {about['host']!r}. Use that name in the inventory.")
    if not is_stored:
        folder.save_run(run)
    host = folder.host(task.host)
    if not host.record():
        host.save_record(
            read_record(HostRecord, older_formats.host_record, about["record"], "The host's copy of its plan")
        )


def fetch(task: Task, jobs_dir: str, name: str, folder: RunFolder) -> Look:
    remote = f"{jobs_dir}/{name}"
    status: Look = task.call("runner.jobs.follow", folder=remote)
    if status["state"] == "absent":
        return status
    host = folder.host(task.host)
    packed = task.call("runner.archive.pack", folder=remote, documents=[ABOUT], have=raw_files.intact_steps(host))
    try:
        _store_the_plan(task, name, packed["documents"][ABOUT], folder)
        Ledger.of_this_playbook().ask_for_report(folder)
        with (
            raw_files.receiving(host),
            tempfile.NamedTemporaryFile(dir=host.path, prefix=raw_files.PARTIAL) as download,
        ):
            task.fetch(packed["path"], Path(download.name))
            raw_files.receive(Path(download.name), packed["hashes"], host, repair=True)
    except OSError as error:
        raise LabError(
            f"The results cannot be stored ({error}). They are safe on the host.\n"
            "Make room or set results_dir, then run `ansible-playbook rockslab.lab.collect`."
        ) from None
    finally:
        task.call("runner.archive.discard", path=packed["path"])
    host.save_status(Status(state=status["state"], error=status.get("error", "")))
    if status["state"] == "running":
        if record := host.record():
            Narrator(task, record.plan).tell_progress(look(task, remote, wait_seconds=0, ended={}))
    elif is_temporary(folder.path.parent):
        task.say(
            f"{folder.path.parent} ends with this container, so the host keeps its copy of the run. To fetch it for "
            "good, run rockslab.lab.collect with results_dir on a volume."
        )
    else:
        task.call("runner.jobs.discard", folder=remote)
    return status


def is_temporary(root: Path) -> bool:
    """Whether runs go to the default folder, and that lies in a container's own filesystem or in AWX's job folder."""
    in_awx = "AWX_PRIVATE_DATA_DIR" in os.environ or "AWX_ISOLATED_DATA_DIR" in os.environ
    return root == results_root() and (in_awx or "overlay" in mount_of(str(root))["fstype"])


def _judged(task: Task, folder: RunFolder, must_be_whole: bool) -> Result:
    results = derive_host(folder.host(task.host))
    invalid = [measurement for measurement in results.measurements if not measurement.valid]
    if invalid:
        raise LabError(
            "\n".join(
                f"{measurement.scenario} {measurement.step} is invalid: {' '.join(measurement.problems)}"
                for measurement in invalid[:10]
            )
        )
    if missed := [miss.text for measurement in results.measurements for miss in measurement.misses]:
        raise LabError("\n".join(dict.fromkeys(missed)))
    if results.trouble and (must_be_whole or results.status.state != "running"):
        raise LabError(f"The run is not whole: {results.trouble}")
    return _with_measurements(folder, results)
