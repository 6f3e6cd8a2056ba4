"""Choosing the stored runs of a history, and reading them in date order."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from rockslab.errors import LabError
from rockslab.findings import Finding
from rockslab.findings.analysis import Compared, first_of
from rockslab.results.digest import Digest, read_digest
from rockslab.results.folders import run_path, run_paths, stored_label
from rockslab.results.store import RunFolder, read_json
from rockslab.text import user_path


class DatedRun(NamedTuple):
    started: datetime
    name: str
    folder: RunFolder
    lab_version: str
    digest: Digest


class Selection(NamedTuple):
    paths: list[Path]
    followed: Path | None = None
    """A single run that was named. Only its measurements are followed."""


def select_runs(names: Sequence[str], root: Path) -> Selection:
    """A label means all runs that have it, and a directory all runs in it. A single run brings the runs beside it."""
    if not names:
        if not (paths := run_paths(root)):
            raise LabError(f"{root} holds no run. Give the directory of your runs with --results-dir.")
        return Selection(paths)
    paths = []
    for name in names:
        if name.strip() and not (user_path(name) / "run.json").is_file() and (inside := run_paths(user_path(name))):
            paths += inside
        elif (path := run_path(name, root)) and name != "latest" and not _is_path(name, root):
            label = stored_label(path)
            paths += [run for run in run_paths(root) if stored_label(run) == label]
        elif len(names) == 1:
            return Selection(list(dict.fromkeys([path, *run_paths(path.parent)])), path)
        else:
            paths.append(path)
    return Selection(list(dict.fromkeys(paths)))


def _is_path(name: str, root: Path) -> bool:
    return any((path / "run.json").is_file() for path in (user_path(name), root / name))


def read_runs(paths: Sequence[Path]) -> tuple[list[DatedRun], list[Finding]]:
    """Oldest first, with notes on the runs that are damaged. Two copies of a run count once."""
    runs: dict[tuple[object, ...], DatedRun] = {}
    notes = []
    for path in paths:
        try:
            uuid, run = _read(RunFolder(path))
        except (LabError, OSError) as error:
            notes.append(Compared.RUN_UNREADABLE(run=path.name, error=str(error)))
        else:
            runs.setdefault((run.name, run.started, uuid), run)
    for note, count in Counter(note for run in runs.values() for note in run.digest.notes).items():
        newest = next(run.name for run in reversed(runs.values()) if note in run.digest.notes)
        if count > 1:
            notes.append(Compared.ABOUT_RUNS(run=newest, others=count - 1, note=note))
        else:
            notes.append(Compared.ABOUT_RUN(run=newest, note=note))
    namesakes = Counter(run.name for run in runs.values())
    named = [run if namesakes[run.name] == 1 else run._replace(name=str(run.folder.path)) for run in runs.values()]
    return sorted(named, key=lambda run: (run.started, run.name)), first_of(notes, 10)


def _read(folder: RunFolder) -> tuple[object, DatedRun]:
    """It takes four keys from run.json. Checking the whole file would take longer than all the rest."""
    path = folder.path / "run.json"
    stored = read_json(path)
    try:
        name, started = str(stored["id"]), datetime.fromisoformat(stored["started"])
    except (KeyError, TypeError, ValueError):
        raise LabError(f"{path} lacks the run's name or its date. Restore it from a copy.") from None
    started = started.replace(tzinfo=started.tzinfo or UTC).astimezone(UTC)
    digest = read_digest(folder)
    return str(stored.get("uuid")), DatedRun(started, name, folder, str(stored.get("rockslab_version", "")), digest)
