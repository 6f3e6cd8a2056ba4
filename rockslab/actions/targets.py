"""Find what fio is to measure on a host: its volumes, its raw drives, and the volumes under a benchmark."""

from rockslab.actions.draft import Draft
from rockslab.actions.task import Task
from rockslab.actions.variables import read_fstab, read_journal_path, read_wipe
from rockslab.engines import engine_named, measures_storage
from rockslab.engines.abilities import MeasuresStorage, Target
from rockslab.errors import LabError
from rockslab.machine.storage import inventory, raw
from rockslab.machine.storage.facts import Drive
from rockslab.plan.facts import Facts, Volume
from rockslab.plan.request import Request, wants_baseline
from rockslab.plan.storage import Choice, choose
from rockslab.request.model import BASELINE, Scenario


def find_targets(task: Task, draft: Draft, facts: Facts, is_first_survey: bool) -> tuple[Target, ...]:
    request, names = draft.run.request, _names_by_path(task, facts)
    targets = _of_baseline(request, names, facts) if request.baseline else []
    for scenario in request.scenarios.values():
        if measures_storage(scenario.engine):
            drives = _raw_drives(task, scenario.name, is_first_survey)
            targets += _of_qualification(task, scenario, drives, names, facts)
    if draft.is_resumed and (record := draft.folder.host(task.host).record()):
        _require_still_named(record.facts.targets, targets)
    return tuple(targets)


def _names_by_path(task: Task, facts: Facts) -> dict[str, str]:
    """Of the volumes that the user has named."""
    names = {volume.path: volume.offer for volume in facts.volumes if volume.offer.endswith("_dir")}
    offered = [volume for volume in facts.volumes if volume.offer == "inventory"]
    for volume, name in zip(offered, inventory.volumes(task.setting("storage")), strict=True):
        names[volume.path] = name
    return names


def _of_baseline(request: Request, names: dict[str, str], facts: Facts) -> list[Target]:
    on_disks = {}
    for scenario in filter(wants_baseline, request.scenarios.values()):
        choice = choose("data", scenario.storage.get("data", "disk"), facts)
        if choice.kind != "tmpfs":
            on_disks[choice.volume.path] = choice.volume
    return [_of_volume(BASELINE, names, volume, facts) for volume in on_disks.values()]


def _of_qualification(
    task: Task, scenario: Scenario, drives: list[Target], names: dict[str, str], facts: Facts
) -> list[Target]:
    volumes = [next(volume for volume in facts.volumes if volume.path == path) for path in names]
    if not volumes and not drives:
        volumes = [choose("data", "disk", facts).volume]
    targets = [*(_of_volume(scenario.name, names, volume, facts) for volume in volumes), *drives]
    if any(target.refusal for target in targets):
        return targets
    steps = [name for name, step in scenario.steps_of(scenario.engine).items() if step.timed]
    engine = engine_named(scenario.engine)
    assert isinstance(engine, MeasuresStorage)
    return engine.with_thresholds(targets, task.setting("thresholds"), steps)


def _require_still_named(stored: tuple[Target, ...], targets: list[Target]) -> None:
    """A stored plan holds the kernel's names of its drives, and the user's consent of that day."""
    if any(target.refusal for target in targets):
        return
    passed = {(target.drive["device"], target.drive["identity"]) for target in targets if target.drive}
    for target in stored:
        if target.drive and (target.drive["device"], target.drive["identity"]) not in passed:
            raise LabError(
                f"That run overwrites the drive that was {target.drive['device']}, which `raw_drives` "
                "does not name now. Nothing was changed.\nName the drive again, or start a new run."
            )


def _of_volume(scenario: str, names: dict[str, str], volume: Volume, facts: Facts) -> Target:
    in_memory = Choice(volume).kind == "tmpfs"
    return Target(
        scenario=scenario,
        name=names.get(volume.path, "directory"),
        path=volume.path,
        room_bytes=min(volume.free_bytes, facts.memory_available_bytes) if in_memory else volume.free_bytes,
        dedicated=volume.own_mount,
        in_memory=in_memory,
    )


def _raw_drives(task: Task, scenario: str, is_first_survey: bool) -> list[Target]:
    named = raw.named_drives(task.setting("raw_drives"))
    if not named:
        return []
    wipe = read_wipe(task)
    where = {"fstab": read_fstab(task), "journal": read_journal_path(task)}

    def describe(path: str) -> Drive | None:
        described = task.call("disks.drives.describe_path", path=path, **where)
        return Drive.model_validate(described) if described else None

    drives = [describe(drive.path) for drive in named]
    volumes = inventory.volumes(task.setting("storage"))
    promised = [(name, describe(drive.path)) for name, volume in volumes.items() for drive in volume.drives]
    if reasons := raw.refusals(named, drives, promised, wipe):
        return [Target(scenario=scenario, name="", refusal=f"{task.host}: {reason}") for reason in reasons]
    targets = []
    for named_drive, drive in zip(named, drives, strict=True):
        assert drive
        facts = (
            drive.plain() | where | {"named": named_drive.path, "confirmations": wipe.confirmations(named_drive, drive)}
        )
        name = drive.handle.removeprefix("/dev/")
        targets.append(Target(scenario=scenario, name=name, drive=facts, room_bytes=drive.size_bytes, dedicated=True))
        if is_first_survey:
            task.say(raw.announcement(drive, task.check_mode))
    return targets
