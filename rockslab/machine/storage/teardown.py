"""From a host's journal and its present state to what teardown does, or to a refusal."""

from rockslab.errors import refuse_for
from rockslab.machine.storage import guard
from rockslab.machine.storage.facts import Drive, Provisioned, Record, Survey, Use
from rockslab.model import Model
from rockslab.phrases import listed

_MOST_FILES = 6


class Teardown(Model):
    volumes: tuple[Provisioned, ...]  # as they were judged
    fstab: tuple[Record, ...]
    changes: tuple[str, ...]


def plan(survey: Survey, wipe: guard.Wipe) -> Teardown:
    refuse_for([reason for state in survey.provisioned for reason in refusals(state, wipe)])
    return Teardown(
        volumes=survey.provisioned,
        fstab=tuple(state.record for state in survey.provisioned if state.in_fstab),
        changes=tuple(f"{state.record.name}: {line}" for state in survey.provisioned for line in _changes(state)),
    )


def must_look_inside(state: Provisioned) -> bool:
    """Whether a volume that is not mounted may hold files. One that is not ready was never offered to anybody."""
    return state.record.ready and not state.mounted and bool(_owned(state))


def refusals(state: Provisioned, wipe: guard.Wipe) -> list[str]:
    """Why a volume must stay. `wipe: true` in the inventory spoke of a drive's earlier contents, and counts no more."""
    record = state.record
    if state.users:
        return [f"{record.name}: {record.path} is in use by {', '.join(state.users)}.\nEnd that, and run again."]
    for drive in filter(None, (state.array, *_owned(state))):
        if use := guard.obstacle(tuple(use for use in drive.uses if not _is_the_labs(use, state))):
            return [f"{record.name}: {drive} {use[0]}.\nEnd that, and run again."]
    for drive in _unreadable(state):
        # The lab cannot tell that the mount or the array on such a drive is still its own.
        if use := guard.obstacle(tuple(use for use in drive.uses if use.kind not in ("unreadable", "fstab"))):
            return [f"{record.name}: {drive} cannot be read, and {use[0]}.\nEnd that use yourself, and run again."]
        if record.name not in wipe.names:
            return [
                f"{record.name}: {drive} cannot be read, so there is no telling what it holds.\n"
                f"To leave that drive as it is and remove the rest of the volume, pass `-e wipe={record.name}`."
            ]
    if (loss := _loss(state)) and record.name not in wipe.names:
        return [f"{record.name}: {loss}.\nTo erase the volume all the same, pass `-e wipe={record.name}`."]
    return []


def _owned(state: Provisioned) -> list[Drive]:
    return [drive for drive in state.drives if drive and state.record.owns(drive)]


def _unreadable(state: Provisioned) -> list[Drive]:
    return [drive for drive in state.drives if drive and drive.unreadable and not state.record.owns(drive)]


def _is_the_labs(use: Use, state: Provisioned) -> bool:
    record = state.record
    if use.kind == "held":
        return bool(record.array_uuid) and use.detail.startswith("/dev/md")
    return use.detail == record.path and {"mounted": state.mounted, "fstab": state.in_fstab}.get(use.kind, False)


def _loss(state: Provisioned) -> str | None:
    """What might be lost that is not the lab's."""
    record = state.record
    if state.array and {signature.uuid for signature in state.array.signatures} - {record.uuid}:
        return f"its array {state.array} holds {guard.contents(state.array)}, which the lab did not make"
    if state.strangers:
        files = listed(map(repr, state.strangers), _MOST_FILES)
        return f"{record.path} holds files that the lab did not make: {files}"
    if state.strangers is None and must_look_inside(state):
        whole = len(_owned(state)) == len(record.drives)
        return f"it {'cannot be mounted' if whole else 'lacks a drive'}, so the lab cannot tell whose files it holds"
    return None


def _changes(state: Provisioned) -> list[str]:
    record = state.record
    lines = [f"remove {record.path} from fstab"] if state.in_fstab else []
    lines += [f"unmount {record.path}"] if state.mounted else []
    lines += [f"ERASE the volume, although {loss}"] if (loss := _loss(state)) else []
    lines += [f"stop the array {state.array}"] if state.array else []
    for remembered, drive in zip(record.drives, state.drives, strict=True):
        if drive is None:
            lines.append(f"forget {remembered}, which is gone")
        elif record.owns(drive):
            lines.append(f"ERASE the lab's {'array' if record.array_uuid else 'filesystem'} on {drive}")
        elif drive.unreadable:
            lines.append(f"leave {drive} alone: it cannot be read")
        else:
            lines.append(f"leave {drive} alone: it holds {guard.contents(drive) or 'nothing'}")
    return lines or ["forget it"]
