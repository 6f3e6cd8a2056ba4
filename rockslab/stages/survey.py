"""Read the host's CPU, memory and storage, and check its `tuning` against them."""

from typing import Any

from rockslab.errors import LabError
from rockslab.plan.facts import Facts
from rockslab.stages import baseline, profiling, session
from rockslab.stages.targets import find_targets
from rockslab.stages.task import Result, Task
from rockslab.stages.variables import known_variables
from rockslab.storage import raw
from rockslab.storage.inventory import offers
from rockslab.storage.inventory import volumes as named_volumes
from rockslab.tuning.decision import tuned
from rockslab.tuning.offered import Offered
from rockslab.tuning.wanted import Wanted, read_wanted


def run(task: Task) -> Result:
    login, tuning = session.login(task.host), _tuning(task)
    wanted: list[dict[str, Any]] = [
        {"offer": name, "path": path} for name in ("data_dir", "wal_dir") if (path := getattr(login.settings, name))
    ]
    for folder in wanted:
        if not folder["path"].startswith("/"):
            raise LabError(f"{folder['offer']}={folder['path']} is a relative path. Give the absolute one on the host.")
    wanted += [
        {"offer": "inventory", "path": offer["path"], "promised_kind": offer["kind"], "own_mount": offer["mounted"]}
        for offer in offers(task.variable("storage"))
    ]
    wanted = [folder | {"named": True} for folder in wanted]
    wanted += [{"offer": "default", "path": login.scratch_dir}, {"offer": "shm", "path": "/dev/shm"}]
    named = named_volumes(task.variable("storage")).values()
    found = task.call(
        "probe.survey",
        paths=[folder["path"] for folder in wanted],
        drive_paths={volume.path: [drive.path for drive in volume.drives] for volume in named if volume.provisioned},
        raw_paths=[drive.path for drive in raw.named_drives(task.variable("raw_drives"))],
        lock_name=login.settings.lock_name,
        jobs_dir=login.jobs_dir,
    )
    offered = Offered.model_validate(found.pop("tunable"))
    session.save("holder", task.host, found.pop("held_by"))
    volumes = [folder | volume for folder, volume in zip(wanted, found["volumes"], strict=True)]
    inventory = {"name": task.host, "groups": task.variable("group_names")}
    inventory |= login.settings.model_dump(include={"price", "command_prefix"})
    facts = Facts.model_validate(found | inventory | {"volumes": volumes})
    facts = baseline.as_decided(task, facts.but(targets=find_targets(task, facts)))
    session.save("facts", task.host, tuned(facts, tuning, offered).plain())
    baseline.leave_out_if_too_large(task)
    profiling.refuse_without_permission(task)
    return {}


def _tuning(task: Task) -> Wanted:
    wanted = read_wanted(task.variable("tuning"))
    # One that is set may be so through the variable, as in `governor: "{{ governor }}"`.
    unset = set(Wanted.model_fields) - wanted.model_fields_set
    for name in task.extra_variables():
        if name.startswith("tuning.") or (name in unset and name not in known_variables()):
            example = f"-e '{{tuning: {{{name.removeprefix('tuning.')}: {task.variable(name)}}}}}'"
            raise LabError(f"Ansible would ignore {name!r}. Put it inside `tuning`, in the inventory or as {example}.")
    # A resumed run is tuned as its stored plan says.
    return Wanted() if session.is_resumed() else wanted
