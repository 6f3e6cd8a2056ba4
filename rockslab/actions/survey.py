"""Read the host's CPU, memory and storage, and decide from them what the run measures, tunes and needs there."""

from typing import Any

from rockslab import redaction
from rockslab.actions.draft import Draft, DraftFolder
from rockslab.actions.profiling import refuse_without_permission
from rockslab.actions.registered import Begun, Login, Needs, NeedsByRole, Surveyed
from rockslab.actions.targets import find_targets
from rockslab.actions.task import Result, Task
from rockslab.actions.variables import own_names
from rockslab.build.recipe import Recipe
from rockslab.build.requirements import GIVEN_COMPILER, JAVA
from rockslab.command_lines import extra_variables
from rockslab.engines import engine_named
from rockslab.engines.abilities import own_database_of
from rockslab.errors import LabError
from rockslab.findings import Finding
from rockslab.findings.playbooks import PlayWarning
from rockslab.machine.storage import inventory, raw
from rockslab.machine.tuning.decision import Offered, tuned
from rockslab.machine.tuning.wanted import Wanted, read_wanted
from rockslab.plan.facts import Facts
from rockslab.plan.request import Request
from rockslab.plan.sizing import shortages
from rockslab.plan.variables import all_variables
from rockslab.request.model import BASELINE
from rockslab.request.settings import HostSettings
from rockslab.results.store import Run

# The optional extras. A host that cannot have one goes on without it.
_DISK_BASELINE = "the disk baseline"
_DRIVE_LOGS = "the drives' own logs"
_LOG_READERS = ("nvme-cli", "smartmontools")


def survey(task: Task, run: Begun, login: Login, earlier: Surveyed | None = None) -> Result:
    draft = DraftFolder(run.draft).draft()
    if earlier and earlier.draft != run.draft:
        earlier = None
    tuning, folders = _wanted_tuning(task), _offered_folders(task, login)
    volumes = inventory.volumes(task.setting("storage")).values()
    seen = task.call(
        "probe.survey.survey",
        paths=[folder["path"] for folder in folders],
        drive_paths={volume.path: [drive.path for drive in volume.drives] for volume in volumes if volume.provisioned},
        raw_paths=[drive.path for drive in raw.named_drives(task.setting("raw_drives"))],
        lock_name=login.lock_name,
        jobs_dir=login.jobs_dir,
    )
    offered, held_by = Offered.model_validate(seen.pop("tunable")), seen.pop("held_by")
    request = draft.run.request.for_host(task.host)
    facts = _facts(task, seen, folders, host_settings(run, task.host), request)
    facts = facts.but(targets=find_targets(task, draft, facts, is_first_survey=not earlier))
    if warning := _earlier_warning_on_baseline(task, draft, earlier):
        facts = _without_baseline(facts, warning)
    # A resumed run is tuned as its stored plan says.
    facts = tuned(facts, Wanted() if run.is_resumed else tuning, offered, login.way_to_root)
    facts = without_large_baseline(task, draft.run, facts)
    if request.settings.profile:
        refuse_without_permission(task, login)
    compiler = request.settings.compiler.partition(",")[0] or "g++"
    needs = needs_of(request, facts, compiler)
    return Surveyed(draft=run.draft, facts=facts, held_by=held_by, needs=needs, compiler=compiler).result()


def go_without(task: Task, survey: Surveyed, extras: dict[str, str]) -> Result:
    """`extras` has the reason for each extra whose programs could not be installed."""
    facts = survey.facts
    for extra, reason in extras.items():
        if extra == _DISK_BASELINE:
            facts = _leave_out_baseline(task, facts, reason)
        else:
            task.say(PlayWarning.EXTRA_LEFT_OUT(extra=extra, why=reason).text)
    return survey.but(facts=facts, needs=survey.needs.among(set())).result()


def host_settings(run: Begun, host: str) -> HostSettings:
    """From the draft, because `command_prefix` may hold a secret."""
    return HostSettings.among(DraftFolder(run.draft).members().given[host])


def recipes_for(request: Request, facts: Facts) -> list[tuple[Recipe, str | None]]:
    """`Request.recipes`, without fio on a host that has no baseline to run."""
    has_baseline = any(target.scenario == BASELINE for target in facts.targets)
    return (request if has_baseline else request.but(baseline=None)).recipes()


def needs_of(request: Request, facts: Facts, compiler: str) -> NeedsByRole:
    needs: Needs = {}
    for recipe, _ in recipes_for(request, facts):
        needs |= dict.fromkeys(recipe.requires, "" if request.preconditions else _DISK_BASELINE)
    for recipe, _ in request.but(baseline=None).recipes():
        needs |= dict.fromkeys(recipe.requires, "")
    for name in facts.tuning.packages:
        needs[name] = _DRIVE_LOGS if name in _LOG_READERS else ""
    if request.settings.profile:
        needs["perf"] = ""
    if compiler != "g++" and "g++" in needs:
        needs[GIVEN_COMPILER] = needs.pop("g++")
    java = {name: needs.pop(name) for name in JAVA if name in needs}
    return NeedsByRole(build=needs, java=java)


def without_large_baseline(task: Task, run: Run, facts: Facts) -> Facts:
    for work in run.works:
        if work.scenario.name == BASELINE and not run.request.preconditions and (lacks := shortages(work, facts)):
            facts = _leave_out_baseline(task, facts, f"It {lacks[0]}.")
    return facts


def _leave_out_baseline(task: Task, facts: Facts, reason: str) -> Facts:
    task.say(PlayWarning.EXTRA_LEFT_OUT(extra=_DISK_BASELINE, why=reason).text)
    on_one_line = " ".join(reason.split())
    return _without_baseline(facts, PlayWarning.EXTRA_LEFT_OUT(extra=_DISK_BASELINE, why=on_one_line))


def _without_baseline(facts: Facts, warning: Finding) -> Facts:
    targets = tuple(target for target in facts.targets if target.scenario != BASELINE)
    return facts.but(without_baseline=warning, targets=targets)


def _earlier_warning_on_baseline(task: Task, draft: Draft, earlier: Surveyed | None) -> Finding | None:
    """A later survey, or a resumed run, keeps the decision to leave the baseline out."""
    if draft.is_resumed and (record := draft.folder.host(task.host).record()):
        return record.facts.without_baseline
    return earlier.facts.without_baseline if earlier else None


def _offered_folders(task: Task, login: Login) -> list[dict[str, Any]]:
    """Where databases may go. Each has the fields of a `Volume` that do not come from the host."""
    folders: list[dict[str, Any]] = []
    for variable, path in (("data_dir", login.data_dir), ("wal_dir", login.wal_dir)):
        if not path:
            continue
        if not path.startswith("/"):
            raise LabError(f"{variable}={path} is a relative path. Give the absolute one on the host.")
        folders.append({"offer": variable, "path": path, "named": True})
    for offer in inventory.offers(task.setting("storage")):
        promise = {"promised_kind": offer["kind"], "own_mount": offer["mounted"]}
        folders.append({"offer": "inventory", "path": offer["path"], "named": True} | promise)
    return [*folders, {"offer": "default", "path": login.scratch_dir}, {"offer": "shm", "path": "/dev/shm"}]


def _facts(
    task: Task, seen: dict[str, Any], folders: list[dict[str, Any]], settings: HostSettings, request: Request
) -> Facts:
    """What the host has told, with what the inventory and the play say of it."""
    if environment := _recorded(task.environment):
        seen["system"]["environment"] = environment
    additions = {
        "name": task.host,
        "groups": task.variable("group_names"),
        "price": settings.price,
        "endurance": settings.endurance,
        "command_prefix": settings.command_prefix,
        "own_database": _own_database(task, request),
        "volumes": [folder | volume for folder, volume in zip(folders, seen["volumes"], strict=True)],
    }
    return Facts.model_validate(seen | additions)


def _own_database(task: Task, request: Request) -> dict[str, Any]:
    """It refuses a database that cannot be copied."""
    for scenario in request.scenarios.values():
        if path := own_database_of(engine_named(scenario.engine), request.settings):
            return dict(task.call("probe.databases.describe", folder=path))
    return {}


def _recorded(environment: dict[str, str]) -> str:
    """Text for the reader, which no later run applies. A proxy does not affect a measurement, and is left out."""
    names = sorted(name for name in environment if not name.lower().endswith("_proxy"))
    return " ".join(f"{name}={environment[name]}" if redaction.is_for_tuning(name) else name for name in names)


def _wanted_tuning(task: Task) -> Wanted:
    wanted = read_wanted(task.setting("tuning"))
    # One that is set may be so through the variable, as in `governor: "{{ governor }}"`.
    unset = set(Wanted.model_fields) - wanted.model_fields_set
    for name, short in own_names(task, task.extra_variables()).items():
        if short.startswith("tuning.") or (short in unset and short not in all_variables()):
            key = f"{name.removesuffix(short)}tuning"
            example = extra_variables(**{key: {short.removeprefix("tuning."): task.variable(name)}})
            raise LabError(f"Ansible would ignore {name!r}. Put it inside `tuning`, in the inventory or as {example}.")
    return wanted
