"""A scenario has one database at a time, and a paste may use several."""

import re
from collections.abc import Sequence

from rockslab.errors import LabError
from rockslab.importer.notes import Notes
from rockslab.importer.steps import Pasted
from rockslab.phrases import listed
from rockslab.results.repeats import grouped

_DEFAULT = "db_bench's default path"
_IN_MEMORY = re.compile("/dev/shm|/run/shm|tmpfs|ramdisk|ramfs")


def one_after_another(steps: Sequence[Pasted], notes: Notes) -> list[Pasted]:
    """All steps of the first database, then all steps of the next. Each begins by erasing the one before."""
    databases = grouped(steps, lambda step: step.paths.get("db") or _DEFAULT)
    for path, (first, *_) in list(databases.items())[1:]:
        if first.keeps_database:
            others = listed(other for other in databases if other != path)
            raise LabError(
                f"Line {first.call.line} uses the database in {path}, but the text only loads {others}. "
                "Add the command that loaded it, or give the commands the same --db."
            )
    if len(databases) > 1:
        notes.add(f"The commands use several databases. The steps take one after another: {listed(databases)}.")
    return [step for own in databases.values() for step in own]


def storage(steps: Sequence[Pasted], lines: Sequence[str], notes: Notes) -> dict[str, str]:
    """Where the commands name no path, their output may."""
    printed = [line.strip() for line in lines if line.startswith("DB path:")]
    paths = [step.paths["db"] for step in steps if "db" in step.paths] or printed or [""]
    kinds = list(dict.fromkeys("tmpfs" if _IN_MEMORY.search(path) else "disk" for path in paths))
    if len(kinds) > 1:
        notes.add(
            f"Some databases are in memory and some on a disk, but all steps use a {kinds[0]}. Import them apart."
        )
    apart = any(step.paths.get("wal_dir", "") not in ("", *paths) for step in steps)
    return {"data": kinds[0]} | ({"wal": "disk"} if apart else {})


def note_missing_loads(steps: Sequence[Pasted], notes: Notes) -> None:
    loaded = False
    for step in steps:
        keeps, names = step.keeps_database, step.workload.measured
        fills = bool(names) and (
            names[0].startswith("fill")
            or (not keeps and re.search("^overwrite|^(merge|update|append)random", names[0]))
        )
        if names and not fills and not (keeps and loaded):
            cause = "use_existing_db is off, so it deletes the load first" if loaded else "it has no load before it"
            notes.add(
                f"{names[0]} on line {step.call.line} would run on an empty database, and be invalid: {cause}. "
                + ("Set use_existing_db to 1." if loaded else "Put the command that filled the database before it.")
            )
        loaded = bool(fills) or (keeps and loaded)
