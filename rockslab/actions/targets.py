"""Find what fio is to measure on a host: its volumes, its raw drives, and the volumes under a benchmark."""

from rockslab.actions import session
from rockslab.actions.task import Task
from rockslab.actions.variables import read_fstab, read_journal_path, read_wipe
from rockslab.engines import engine_named
from rockslab.engines.target import Target
from rockslab.errors import LabError
from rockslab.machine.storage import inventory, raw
from rockslab.machine.storage.facts import Drive
from rockslab.plan.facts import Facts, Volume
from rockslab.plan.request import BASELINE, wants_baseline
from rockslab.plan.storage import Choice, choose


def find_targets(task: Task, facts: Facts) -> tuple[Target, ...]:
    request = session.run().request
    offered = [volume for volume in facts.volumes if volume.offer == "inventory"]
    names = {volume.path: volume.offer for volume in facts.volumes if volume.offer.endswith("_dir")}
    names |= {
        volume.path: name for volume, name in zip(offered, inventory.volumes(task.setting("storage")), strict=True)
    }
    targets = []
    if request.baseline:
        measured = [scenario for scenario in request.scenarios.values() if wants_baseline(scenario)]
        used = [choose("data", scenario.storage.get("data", "disk"), facts) for scenario in measured]
        on_disks = {choice.volume.path: choice.volume for choice in used if choice.kind != "tmpfs"}
        targets += [_of_volume(BASELINE, names, volume, facts) for volume in on_disks.values()]
    for scenario in (
        scenario for scenario in request.scenarios.values() if engine_named(scenario.engine).measures_storage
    ):
        drives = _raw_drives(task, scenario.name)
        volumes = [next(volume for volume in facts.volumes if volume.path == path) for path in names]
        if not volumes and not drives:
            volumes = [choose("data", "disk", facts).volume]
        found = [*(_of_volume(scenario.name, names, volume, facts) for volume in volumes), *drives]
        steps = [name for name, step in scenario.steps_of(scenario.engine).items() if step.timed]
        if not any(target.refusal for target in found):
            found = engine_named(scenario.engine).with_thresholds(found, task.setting("thresholds"), steps)
        targets += found
    if session.is_resumed():
        _require_still_named(task, targets)
    return tuple(targets)


def _require_still_named(task: Task, targets: list[Target]) -> None:
    """A stored plan holds the kernel's names of its drives, and the user's consent of that day."""
    record = session.run_folder().host(task.host).record()
    passed = {(target.drive["device"], target.drive["identity"]) for target in targets if target.drive}
    for target in record.facts.targets if record and not any(target.refusal for target in targets) else ():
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


def _raw_drives(task: Task, scenario: str) -> list[Target]:
    named = raw.named_drives(task.setting("raw_drives"))
    if not named:
        return []
    wipe = read_wipe(task)
    where = {"fstab": read_fstab(task), "journal": read_journal_path(task)}

    def describe(path: str) -> Drive | None:
        found = task.call("disks.drives.describe_path", path=path, **where)
        return Drive.model_validate(found) if found else None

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
        if not session.load("facts", task.host):  # The first of a run's two surveys.
            task.say(raw.announcement(drive, task.check_mode))
    return targets
