"""Read the host's CPU, memory and storage, and check its `tuning` against them."""

from typing import Any

from rockslab import redaction
from rockslab.actions import baseline, profiling, session
from rockslab.actions.login import how_to_get_root
from rockslab.actions.targets import find_targets
from rockslab.actions.task import Result, Task
from rockslab.actions.variables import known_variables, own_names
from rockslab.command_lines import extra_variables
from rockslab.engines import engine_named
from rockslab.errors import LabError
from rockslab.machine.storage import raw
from rockslab.machine.storage.inventory import offers
from rockslab.machine.storage.inventory import volumes as named_volumes
from rockslab.machine.tuning.decision import tuned
from rockslab.machine.tuning.offered import Offered
from rockslab.machine.tuning.wanted import Wanted, read_wanted
from rockslab.plan.facts import Facts


def run(task: Task) -> Result:
    session.run()  # Without it, the role to name is `probe` and not `login`.
    login, tuning = session.login(task.host), _tuning(task)
    wanted: list[dict[str, Any]] = [
        {"offer": name, "path": path} for name in ("data_dir", "wal_dir") if (path := getattr(login.settings, name))
    ]
    for folder in wanted:
        if not folder["path"].startswith("/"):
            raise LabError(f"{folder['offer']}={folder['path']} is a relative path. Give the absolute one on the host.")
    wanted += [
        {"offer": "inventory", "path": offer["path"], "promised_kind": offer["kind"], "own_mount": offer["mounted"]}
        for offer in offers(task.setting("storage"))
    ]
    wanted = [folder | {"named": True} for folder in wanted]
    wanted += [{"offer": "default", "path": login.scratch_dir}, {"offer": "shm", "path": "/dev/shm"}]
    named = named_volumes(task.setting("storage")).values()
    found = task.call(
        "probe.survey.survey",
        paths=[folder["path"] for folder in wanted],
        drive_paths={volume.path: [drive.path for drive in volume.drives] for volume in named if volume.provisioned},
        raw_paths=[drive.path for drive in raw.named_drives(task.setting("raw_drives"))],
        lock_name=login.settings.lock_name,
        jobs_dir=login.jobs_dir,
    )
    offered = Offered.model_validate(found.pop("tunable"))
    session.save("holder", task.host, found.pop("held_by"))
    volumes = [folder | volume for folder, volume in zip(wanted, found["volumes"], strict=True)]
    inventory = {"name": task.host, "groups": task.variable("group_names")}
    inventory |= login.settings.model_dump(include={"price", "command_prefix"})
    if recorded := _recorded(task.environment):
        found["system"]["environment"] = recorded
    found["own_database_bytes"] = _own_database_bytes(task)
    facts = Facts.model_validate(found | inventory | {"volumes": volumes})
    facts = baseline.as_decided(task, facts.but(targets=find_targets(task, facts)))
    session.save("facts", task.host, tuned(facts, tuning, offered, how_to_get_root(task)).plain())
    baseline.leave_out_if_too_large(task)
    profiling.refuse_without_permission(task)
    return {}


def _own_database_bytes(task: Task) -> int:
    """It refuses a database that cannot be copied."""
    request = session.run().request.for_host(task.host)
    for scenario in request.scenarios.values():
        if path := engine_named(scenario.engine).own_database(request.settings):
            return int(task.call("probe.databases.size_bytes", folder=path))
    return 0


def _recorded(environment: dict[str, str]) -> str:
    """Text for the reader, which no later run applies. A proxy does not affect a measurement, and is left out."""
    names = sorted(name for name in environment if not name.lower().endswith("_proxy"))
    return " ".join(f"{name}={environment[name]}" if redaction.is_for_tuning(name) else name for name in names)


def _tuning(task: Task) -> Wanted:
    wanted = read_wanted(task.setting("tuning"))
    # One that is set may be so through the variable, as in `governor: "{{ governor }}"`.
    unset = set(Wanted.model_fields) - wanted.model_fields_set
    for name, short in own_names(task, task.extra_variables()).items():
        if short.startswith("tuning.") or (short in unset and short not in known_variables()):
            key = f"{name.removesuffix(short)}tuning"
            example = extra_variables(**{key: {short.removeprefix("tuning."): task.variable(name)}})
            raise LabError(f"Ansible would ignore {name!r}. Put it inside `tuning`, in the inventory or as {example}.")
    # A resumed run is tuned as its stored plan says.
    return Wanted() if session.is_resumed() else wanted
