"""From the volumes that are asked for and the state of a host to what provisioning does, or to a refusal."""

from collections.abc import Mapping
from typing import Any
from uuid import uuid4

from rockslab.errors import refuse_for
from rockslab.findings import Finding
from rockslab.findings.hosts import HostWarning
from rockslab.host.disks.media import WORDS
from rockslab.machine.storage import guard, teardown
from rockslab.machine.storage.facts import Drive, MountPoint, Provisioned, Record, Remembered, Survey
from rockslab.machine.storage.inventory import NamedDrive, NamedVolume
from rockslab.model import Model
from rockslab.phrases import show_bytes

# mkfs.xfs refuses less than 300 MiB, and it would do so after the wipe.
_SMALLEST_BYTES = {"xfs": 320 << 20, "ext4": 32 << 20}
_EXT4_BLOCK_BYTES = 4096
_TEARDOWN = "`ansible-playbook rockslab.lab.teardown`"


class Creation(Model):
    record: Record
    drives: tuple[Drive, ...]  # as the guard saw them
    confirmations: dict[str, list[str]]  # by device: those that this creation uses up
    mkfs: tuple[str, ...]  # without the device


class Provisioning(Model):
    journal: tuple[Record, ...]  # as it was found
    undo: tuple[Record, ...] = ()  # left half made; each is then created anew
    create: tuple[Creation, ...] = ()
    mount: tuple[Record, ...] = ()
    fstab: tuple[Record, ...] = ()
    missing_programs: tuple[str, ...] = ()
    changes: tuple[str, ...] = ()
    warnings: tuple[Finding, ...] = ()


def questions(volumes: Mapping[str, NamedVolume]) -> dict[str, Any]:
    """The arguments of the host's survey."""
    return {
        "paths": [volume.path for volume in volumes.values()],
        "drive_paths": [named.path for volume in volumes.values() for named in volume.drives],
        "drivers": sorted({driver for volume in volumes.values() for driver in _drivers(volume)}),
    }


def plan(volumes: Mapping[str, NamedVolume], survey: Survey, wipe: guard.Wipe) -> Provisioning:
    known = {state.record.name: state for state in survey.provisioned}
    drives = {name: _resolve(volume, known.get(name), survey) for name, volume in volumes.items()}
    _refuse_unfit(volumes, drives, known, survey, wipe)

    undo, create, mount, fstab, changes, warnings = [], [], [], [], [], []
    for name, volume in volumes.items():
        if not volume.provisioned:
            continue
        state = known.get(name)
        if state and state.record.ready:
            record, is_mounted, is_in_fstab = state.record, state.mounted, state.in_fstab
        else:
            creation = _creation(name, volume, drives[name], state, survey, wipe)
            record, is_mounted, is_in_fstab = creation.record, False, False
            create.append(creation)
            if state:
                undo.append(state.record)
            changes += _creating(record, creation.drives, state)
            warnings += _doubts(name, volume, creation.drives)
        if not is_mounted:
            mount.append(record)
            changes.append(f"{name}: mount at {record.path} ({record.options})")
        if not is_in_fstab:
            fstab.append(record)
            changes.append(f"{name}: add {record.path} to fstab")

    missing = _missing_programs(create, mount, survey)
    return Provisioning(
        journal=tuple(state.record for state in survey.provisioned),
        undo=tuple(undo),
        create=tuple(create),
        mount=tuple(mount),
        fstab=tuple(fstab),
        missing_programs=missing,
        changes=(*(f"install {program}" for program in missing), *changes),
        warnings=tuple(warnings),
    )


def _refuse_unfit(
    volumes: Mapping[str, NamedVolume],
    drives: Mapping[str, list[Drive | None]],
    known: Mapping[str, Provisioned],
    survey: Survey,
    wipe: guard.Wipe,
) -> None:
    """Every volume and every drive is checked before anything is planned for one of them."""
    reasons = _named_twice(volumes, drives) + _nested(volumes, survey)
    pairs: list[tuple[NamedDrive, Drive | None]] = []
    for name, volume in volumes.items():
        reasons += _refusals(name, volume, drives[name], known.get(name), survey, wipe)
        pairs += zip(volume.drives, drives[name], strict=True)
    refuse_for(reasons + guard.for_all(pairs, reasons, wipe))


def _creation(
    name: str,
    volume: NamedVolume,
    drives: list[Drive | None],
    old: Provisioned | None,
    survey: Survey,
    wipe: guard.Wipe,
) -> Creation:
    present = tuple(drive for drive in drives if drive)
    record = _record(name, volume, present, survey, old)
    confirmations = {}
    for named, drive in zip(volume.drives, present, strict=True):
        confirmations[drive.device] = wipe.confirmations(named, drive)
    return Creation(record=record, drives=present, confirmations=confirmations, mkfs=_mkfs(record))


def _missing_programs(create: list[Creation], mount: list[Record], survey: Survey) -> tuple[str, ...]:
    needed = {f"mkfs.{creation.record.filesystem}" for creation in create}
    if any(record.array_uuid for record in mount):
        needed.add("mdadm")
    return tuple(program for program in survey.missing_programs if program in needed)


def _resolve(volume: NamedVolume, state: Provisioned | None, survey: Survey) -> list[Drive | None]:
    """A name means the drive that it meant when the volume was made, whatever the kernel calls that drive today."""
    remembered = dict(zip((drive.path for drive in state.record.drives), state.drives, strict=True)) if state else {}
    return [remembered.get(named.path, survey.drives[named.path]) for named in volume.drives]


def _named_twice(volumes: Mapping[str, NamedVolume], drives: Mapping[str, list[Drive | None]]) -> list[str]:
    first: dict[str | None, str] = {}
    reasons = []
    for name, volume in volumes.items():
        for named, drive in zip(volume.drives, drives[name], strict=True):
            here = f"{named.path} in {name}"
            key = drive and (drive.identity or drive.device)
            if key in first:
                reasons.append(f"{drive} is named twice: as {first[key]}, and as {here}.\nName it once.")
            elif key:
                first[key] = here
    return reasons


def _nested(volumes: Mapping[str, NamedVolume], survey: Survey) -> list[str]:
    """Volumes that meet through a symbolic link, or meet one that only the journal knows."""
    wanted = {name: survey.places[volume.path].real_path for name, volume in volumes.items() if volume.provisioned}
    every = {state.record.name: state.record.path for state in survey.provisioned} | wanted
    return [
        f"{name}: {path} overlaps the volume {other} at {other_path}.\nGive it another `path`, or run {_TEARDOWN}."
        for name, path in wanted.items()
        for other, other_path in every.items()
        if name != other and (f"{path}/".startswith(f"{other_path}/") or other_path.startswith(f"{path}/"))
    ]


def _refusals(
    name: str,
    volume: NamedVolume,
    drives: list[Drive | None],
    state: Provisioned | None,
    survey: Survey,
    wipe: guard.Wipe,
) -> list[str]:
    place = survey.places[volume.path]
    if not volume.provisioned:
        return _unfit_directory(name, volume.path, place)
    reasons = [] if state and state.mounted else _unfit_mount_point(name, volume.path, place, state)
    if state and state.record.ready:
        return _changed_since(volume, drives, state, survey) or reasons
    if state and None in state.drives:
        return [f"{name}: an interrupted run began it on a drive that cannot be found now.\nRun {_TEARDOWN} first."]
    reasons += teardown.refusals(state, wipe) if state else []
    reasons += [
        f"{name}: this host's kernel has no {driver} driver.\nLoad it, or choose other storage."
        for driver in _drivers(volume)
        if driver in survey.missing_drivers
    ]
    if volume.size > survey.memory_bytes:
        sizes = f"{show_bytes(volume.size)} is more than the host's {show_bytes(survey.memory_bytes)} of memory"
        reasons.append(f"{name}: a tmpfs of {sizes}.\nLower its `size`.")
    for named, drive in zip(volume.drives, drives, strict=True):
        if reason := _unfit_drive(name, volume, named, drive, survey, wipe):
            reasons.append(reason)
    return reasons


def _unfit_drive(
    name: str, volume: NamedVolume, named: NamedDrive, drive: Drive | None, survey: Survey, wipe: guard.Wipe
) -> str | None:
    owner = next((state.record.name for state in survey.provisioned if state.record.owns(drive)), None)
    if owner not in (None, name):
        return f"{drive} belongs to the lab's volume {owner}.\nRun {_TEARDOWN} first, or name another drive."
    if owner is None and (reason := guard.refusal(named, drive, wipe)):
        return reason
    smallest = _SMALLEST_BYTES[volume.filesystem]
    if drive and drive.size_bytes < smallest:
        sizes = f"{show_bytes(drive.size_bytes)}, and {volume.filesystem} needs {show_bytes(smallest)}"
        return f"{drive} has {sizes}.\nName a larger drive."
    return None


def _unfit_directory(name: str, path: str, place: MountPoint) -> list[str]:
    if place.in_fstab and place.state != "mounted":
        return [f"{name}: {path} is listed in fstab but not mounted, so data would land on the disk below.\nMount it."]
    if place.state in ("missing", "not a directory"):
        return [f"{name}: {path} is not a directory that exists.\nMake it, or name `drives` to format."]
    return []


def _unfit_mount_point(name: str, path: str, place: MountPoint, state: Provisioned | None) -> list[str]:
    problems = (
        (place.symlink, "is a symbolic link"),
        (place.state == "mounted", "has another filesystem mounted on it"),
        (place.state == "occupied", "holds files, which a mount would hide"),
        (place.state == "not a directory", "is not a directory"),
        (place.in_fstab and not (state and state.in_fstab), "is listed in fstab for another filesystem"),
    )
    for holds, problem in problems:
        if holds:
            return [f"{name}: {path} {problem}.\nGive the volume an empty or new `path`."]
    return []


def _changed_since(volume: NamedVolume, drives: list[Drive | None], state: Provisioned, survey: Survey) -> list[str]:
    record = state.record
    for remembered, drive in zip(record.drives, state.drives, strict=True):
        if drive and drive.unreadable:
            return [f"{record.name}: its drive {drive} cannot be read.\nSee the kernel's log, or run {_TEARDOWN}."]
        if not record.owns(drive):
            now = f"now holds {guard.contents(drive) or 'nothing'}" if drive else "is gone"
            return [f"{record.name}: its drive {drive or remembered} {now}.\nPut it back, or run {_TEARDOWN}."]
    asked = _record(record.name, volume, (), survey, None)
    same = {
        "drives": set(drives) == set(state.drives),
        "path": asked.path == record.path,
        "filesystem": asked.filesystem == record.filesystem,
        "chunk": asked.chunk_bytes == record.chunk_bytes,
        "size": asked.size_bytes == record.size_bytes,
        "options": asked.asked_options == record.asked_options,
    }
    if different := [f"`{key}`" for key, equal in same.items() if not equal]:
        return [
            f"{record.name}: the volume was made with other {', '.join(different)} than the inventory now gives.\n"
            f"To make it anew, run {_TEARDOWN} first."
        ]
    return []


def _drivers(volume: NamedVolume) -> list[str]:
    return ([volume.filesystem] if volume.drives else []) + (["raid0"] if len(volume.drives) > 1 else [])


def _record(
    name: str, volume: NamedVolume, drives: tuple[Drive, ...], survey: Survey, old: Provisioned | None
) -> Record:
    place, uuid, striped = survey.places[volume.path], str(uuid4()), len(volume.drives) > 1
    options = list(volume.options)
    if volume.size:
        options += [f"size={volume.size}", "mode=1777"] + (["noswap"] if survey.kernel >= (6, 4) else [])
    return Record(
        name=name,
        path=place.real_path,
        source=f"rockslab-{name}" if volume.size else f"UUID={uuid}",
        filesystem="tmpfs" if volume.size else volume.filesystem,
        # With `nofail`, a host whose drive has died still boots.
        options=",".join(dict.fromkeys([*options, "nofail"])),
        asked_options=volume.options,
        chunk_bytes=volume.chunk if striped else 0,
        size_bytes=volume.size,
        uuid=uuid,
        array_uuid=str(uuid4()) if striped else "",
        drives=tuple(
            Remembered(path=named.path, identity=drive.identity, serial=drive.serial)
            for named, drive in zip(volume.drives, drives, strict=False)
        ),
        made_directories=place.missing_directories + (old.record.made_directories if old else ()),
    )


def _mkfs(record: Record) -> tuple[str, ...]:
    width, chunk = len(record.drives), record.chunk_bytes
    if record.filesystem == "xfs":
        stripe = ("-d", f"su={chunk},sw={width}") if chunk else ()
        return ("mkfs.xfs", "-q", "-f", "-L", "rockslab", "-m", f"uuid={record.uuid}", *stripe)
    if record.filesystem == "ext4":
        # Left to itself, ext4 goes on initialising in the background, through the first benchmark.
        extended = "lazy_itable_init=0,lazy_journal_init=0"
        stride = chunk // _EXT4_BLOCK_BYTES
        extended += f",stride={stride},stripe_width={stride * width}" if chunk else ""
        layout = ("-b", str(_EXT4_BLOCK_BYTES), "-m", "0", "-E", extended)
        return ("mkfs.ext4", "-q", "-F", "-L", "rockslab", "-U", record.uuid, *layout)
    return ()


def _creating(record: Record, drives: tuple[Drive, ...], old: Provisioned | None) -> list[str]:
    lines = ["undo what an interrupted run left"] if old else []
    lines += [f"ERASE {drive}, {show_bytes(drive.size_bytes)}, which {guard.state(drive)}" for drive in drives]
    if record.array_uuid:
        lines.append(f"make a RAID0 of {len(drives)} drives in chunks of {show_bytes(record.chunk_bytes)}")
    lines.append(f"format as {record.filesystem}" if drives else f"make a tmpfs of {show_bytes(record.size_bytes)}")
    return [f"{record.name}: {line}" for line in lines]


def _doubts(name: str, volume: NamedVolume, drives: tuple[Drive, ...]) -> list[Finding]:
    media = {drive.medium for drive in drives}
    doubts = (
        (volume.kind == "spinning" and media != {"spinning"}, HostWarning.VOLUME_DOES_NOT_SPIN),
        (volume.kind == "nvme" and not drives[0].is_nvme, HostWarning.VOLUME_NOT_NVME),
        (len({drive.size_bytes for drive in drives}) > 1, HostWarning.VOLUME_SIZES_DIFFER),
        (len(media) > 1, HostWarning.VOLUME_MIXES_MEDIA),
    )
    words = " and ".join(WORDS[medium] for medium in sorted(media))
    return [code(volume=name, kind=volume.kind, media=words) for holds, code in doubts if holds]
