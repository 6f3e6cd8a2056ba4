"""Read the host's CPU, memory and storage."""

from typing import Any

from rockslab.errors import LabError
from rockslab.plan.facts import Facts
from rockslab.stages import session
from rockslab.stages.task import Result, Task
from rockslab.storage import offers


def run(task: Task) -> Result:
    login = session.login(task.host)
    wanted: list[dict[str, Any]] = [
        {"offer": name, "path": path} for name in ("data_dir", "wal_dir") if (path := getattr(login.settings, name))
    ]
    for one in wanted:
        if not one["path"].startswith(("/", "~")):
            raise LabError(f"{one['offer']}={one['path']} is a relative path. Give the absolute one on the host.")
    wanted += [
        {"offer": "inventory", "path": offer["path"], "promised_kind": offer["kind"], "own_mount": offer["mounted"]}
        for offer in offers(task.variable("storage"))
    ]
    wanted += [{"offer": "default", "path": login.scratch_dir}, {"offer": "shm", "path": "/dev/shm"}]
    paths = [one["path"] for one in wanted]
    found = task.call("probe.survey", paths=paths, lock_name=login.settings.lock_name, jobs_dir=login.jobs_dir)
    session.save("holder", task.host, found.pop("held_by"))
    volumes = [one | volume for one, volume in zip(wanted, found["volumes"], strict=True)]
    inventory = {"groups": task.variable("group_names"), "price": login.settings.price}
    facts = Facts.model_validate(found | inventory | {"volumes": volumes})
    session.save("facts", task.host, facts.plain())
    return {}
