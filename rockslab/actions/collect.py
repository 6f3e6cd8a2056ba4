"""Bring a host's raw files to the control node. They leave the host once the job is over and the copy verified."""

import os
import tempfile
from pathlib import Path

from rockslab.actions import job, session
from rockslab.actions.follow import Narrator
from rockslab.actions.task import Result, Task
from rockslab.actions.variables import read_settings, refuse_misspelt
from rockslab.errors import LabError, unknown
from rockslab.host.disks.filesystems import mount_of
from rockslab.results import archive
from rockslab.results.derive import derive_host
from rockslab.results.folders import label_of, label_slug, results_root
from rockslab.results.model import HostResults
from rockslab.results.store import HostRecord, Run, RunFolder, Status, in_known_format
from rockslab.values import names, truth

ABOUT = "about.json"
"""The run and the host's record, kept with the job so that any control node can collect it."""


def run(task: Task) -> Result:
    stopping = truth(task.setting("collect_stop", False))
    if session.load("started", task.host) == "attended" and not stopping:
        folder = session.run_folder()
        fetch(task, session.run().id, folder=folder)
        session.save("started", task.host, "collected")
        return {"changed": True} | _judged(task, folder, must_be_whole=True)
    refuse_misspelt(task)
    if interrupted := task.variable("rockslab_interrupted"):  # Its folders may have been variables of its play.
        session.inherit(interrupted, "login", task.host)
        for name in task.setting("run"):
            session.inherit(interrupted, "folders", name)
    root, chosen = results_root(read_settings(task).results_dir), _chosen_jobs(task)
    # A run of this playbook goes to its own folder, even if `results_dir` was a variable of another play.
    folders = {name: RunFolder(Path(session.load("folders", name) or root / name)) for name in chosen}
    for name in chosen:
        if task.check_mode:
            task.say(f"would {'stop and ' if stopping else ''}collect {name}")
            continue
        if stopping:
            task.call("runner.jobs.stop", folder=job.folder(task, name))
        if name.startswith("build-"):
            task.say(f"the build is {'stopped, and the next run goes on with it' if stopping else 'not a run'}")
        else:
            fetch(task, name, folder=folders[name])
    if not chosen:
        task.say("there is nothing to " + ("stop" if stopping else "collect"))
    result: Result = {"changed": bool(chosen)}
    for folder in () if task.check_mode else folders.values():
        if (folder.path / "run.json").exists():
            result |= (
                _with_measurements(folder, derive_host(folder.host(task.host)))
                if stopping
                else _judged(task, folder, must_be_whole=False)
            )
    return result


def result_of(folder: RunFolder) -> Result:
    """The start of the variable `rockslab_result`."""
    return {"run": folder.path.name, "folder": str(folder.path), "state": "running", "measurements": []}


def _with_measurements(folder: RunFolder, results: HostResults) -> Result:
    found = {"state": results.status.state, "measurements": [measured.plain() for measured in results.measurements]}
    return {"ansible_facts": {"rockslab_result": result_of(folder) | found}}


def _chosen_jobs(task: Task) -> list[str]:
    present: list[str] = task.call("runner.jobs.names", jobs_dir=session.login(task.host).jobs_dir)
    wanted = names(task.setting("run", ""))
    if wanted == ("latest",):
        return [name for name in present if not name.startswith("build-")][-1:]
    labels = {*wanted, *(label_slug(label) for label in wanted if not label.isascii())}
    chosen = [name for name in present if not wanted or name in wanted or label_of(name) in labels]
    if present and not chosen and not task.variable("rockslab_interrupted"):
        raise unknown("run on this host called", wanted[0], present)
    return chosen


def fetch(task: Task, name: str, root: Path = Path(), folder: RunFolder | None = None) -> job.Look:
    """The run goes to `folder`, or else to one of its own name in `root`."""
    folder = folder or RunFolder(root / name)
    remote = job.folder(task, name)
    status: job.Look = task.call("runner.watch.follow", folder=remote)
    if status["state"] == "absent":
        return status
    host = folder.host(task.host)
    packed = task.call("runner.archive.pack", folder=remote, documents=[ABOUT], have=archive.intact_steps(host))
    try:
        about = packed["documents"][ABOUT]
        begun = Run.read_stored(in_known_format(about["run"], f"Run {name}"), "The host's copy of the run")
        if (folder.path / "run.json").exists() and folder.run().uuid != begun.uuid:
            raise LabError(
                f"{folder.path} is another run than the host's {name}, though their names are equal. "
                "Nothing was changed. To collect the host's run, set another results_dir."
            )
        if about["host"] != task.host:
            raise LabError(f"Run {name} knows this host as {about['host']!r}. Use that name in the inventory.")
        if not (folder.path / "run.json").exists():
            folder.save_run(begun)
        if not host.record():
            host.save_record(HostRecord.read_stored(about["record"], "The host's copy of its plan"))
        session.touch(folder)
        with archive.receiving(host), tempfile.NamedTemporaryFile(dir=host.path, prefix=archive.PARTIAL) as download:
            task.fetch(packed["path"], Path(download.name))
            archive.receive(Path(download.name), packed["hashes"], host, repair=True)
    except OSError as error:
        raise LabError(
            f"The results cannot be stored ({error}). They are safe on the host.\n"
            "Make room or set results_dir, then run `ansible-playbook playbooks/collect.yml`."
        ) from None
    finally:
        task.call("runner.archive.discard", path=packed["path"])
    host.save_status(Status(state=status["state"], error=status.get("error", "")))
    if status["state"] == "running":
        if record := host.record():
            Narrator(task, record.plan).tell_progress(status)
    elif is_temporary(folder.path.parent):
        task.say(
            f"{folder.path.parent} ends with this container, so the host keeps its copy of the run. To fetch it for "
            "good, run playbooks/collect.yml with results_dir on a volume."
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
    if missed := [text for measurement in results.measurements for text in measurement.misses]:
        raise LabError("\n".join(dict.fromkeys(missed)))
    if results.trouble and (must_be_whole or results.status.state != "running"):
        raise LabError(f"The run is not whole: {results.trouble}")
    return _with_measurements(folder, results)
