"""List a host's drives, make the volumes that the inventory names, and undo them."""

from collections.abc import Sequence
from typing import Any

from rockslab.actions.task import Result, Task
from rockslab.actions.variables import read_fstab, read_host_settings, read_journal_path, read_wipe
from rockslab.errors import LabError
from rockslab.host import lock
from rockslab.machine.storage import inventory, listing, provisioning, teardown
from rockslab.machine.storage.facts import Drive, Record, Survey


def read_storage(task: Task) -> Result:
    volumes = inventory.volumes(task.setting("storage"))
    read_wipe(task)
    if not volumes:
        task.say("the inventory gives it no `storage`; rockslab.lab.drives prints the lines for its free drives")
    return {"needs_root": any(volume.provisioned for volume in volumes.values())}


def plan_provisioning(task: Task) -> Result:
    volumes = inventory.volumes(task.setting("storage"))
    # Directories that exist need no root, and so no look at the journal and its drives.
    journal = {} if any(volume.provisioned for volume in volumes.values()) else {"journal": ""}
    survey = Survey.model_validate(
        task.call("disks.volumes.survey", **provisioning.questions(volumes), **_where(task) | journal)
    )
    order = provisioning.plan(volumes, survey, read_wipe(task))
    if order.changes:
        _require_free(survey)
    # Ansible shows a result's `warnings` only with the task, and the lab hides tasks that change nothing.
    for warning in order.warnings:
        task.say(f"Warning: {warning}")
    return _announce(task, order.changes, order.fstab, survey) | {
        "order": order.plain(),
        "work": bool(order.create or order.mount),
        "needs": dict.fromkeys(order.missing_programs, ""),
    }


def provision(task: Task, order: dict[str, Any]) -> Result:
    if not task.check_mode:
        task.call("disks.provisioner.provision", order=order, **_where(task))
    return {"changed": True}


def find_journal(task: Task) -> Result:
    has_journal = task.call("disks.volumes.has_journal", journal=_where(task)["journal"])
    if not has_journal:
        task.say("the lab has provisioned nothing here")
    return {"has_journal": has_journal}


def plan_teardown(task: Task) -> Result:
    wipe, where = read_wipe(task), _where(task)
    survey = Survey.model_validate(task.call("disks.volumes.survey", paths=[], drive_paths=[], drivers=[], **where))
    _require_free(survey)
    states = list(survey.provisioned)
    for index, state in enumerate(states):
        name = state.record.name
        if teardown.must_look_inside(state) and task.check_mode:
            task.say(f"{name} is not mounted; a real run first looks into it for files that the lab did not make")
            states[index] = state.but(strangers=())
        elif teardown.must_look_inside(state):
            files = task.call("disks.volumes.look_inside", name=name, journal=where["journal"])
            states[index] = state.but(strangers=None if files is None else tuple(files))
    order = teardown.plan(survey.but(provisioned=tuple(states)), wipe)
    return _announce(task, order.changes, order.fstab, survey) | {"order": order.plain()}


def tear_down(task: Task, order: dict[str, Any]) -> Result:
    if not task.check_mode:
        task.call("disks.provisioner.teardown", order=order, **_where(task))
    return {"changed": True}


def list_drives(task: Task) -> Result:
    described = task.call("disks.drives.describe_all", fstab=read_fstab(task), journal=read_journal_path(task))
    drives = [Drive.model_validate(facts) for facts in described]
    paste = listing.inventory_lines(drives)
    advice = [f"For the inventory, under {task.host}:", "", *paste] if paste else ["No drive is free."]
    task.say("\n".join(["its drives", "", *listing.table(drives), "", *advice, ""]))
    return {}


def _where(task: Task) -> dict[str, str]:
    return {
        "journal": read_journal_path(task),
        "fstab": read_fstab(task),
        "lock_name": read_host_settings(task).lock_name,
    }


def _require_free(survey: Survey) -> None:
    if survey.held_by is not None:
        raise LabError(lock.in_use(survey.held_by))


def _announce(task: Task, changes: Sequence[str], fstab: Sequence[Record], survey: Survey) -> Result:
    if changes:
        title = "a real run would do this" if task.check_mode else "storage"
        task.say("\n  ".join([title, *changes]))
    return {
        "changed": bool(changes) and task.check_mode,
        "fstab": [record.model_dump(include={"source", "path", "filesystem", "options"}) for record in fstab],
        "fstab_path": read_fstab(task),
        "reload_systemd": bool(fstab) and survey.systemd,
    }
