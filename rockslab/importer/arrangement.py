"""Arranging pasted steps as a scenario needs them: one database at a time, and each loop put together again.

A loop becomes repeats or a sweep. Any other loop keeps a step for each turn.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from math import prod

from rockslab.engines.db_bench.workload import LISTS
from rockslab.errors import LabError
from rockslab.findings.importer import ImportNote
from rockslab.importer.notes import Notes
from rockslab.importer.steps import Pasted
from rockslab.phrases import listed
from rockslab.results.repeats import grouped

_DEFAULT = "db_bench's default path"
_IN_MEMORY = re.compile("/dev/shm|/run/shm|tmpfs|ramdisk|ramfs")
Turns = list[Pasted]
"""One command of a loop's body, once for each turn."""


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
        notes.add(ImportNote.SEVERAL_DATABASES(paths=list(databases)))
    return [step for of_database in databases.values() for step in of_database]


def storage(steps: Sequence[Pasted], lines: Sequence[str], notes: Notes) -> dict[str, str]:
    """Where the commands name no path, or one that the text does not define, their output may."""
    printed = [line.strip() for line in lines if line.startswith("DB path:")]
    named = [step.paths["db"] for step in steps if "db" in step.paths]
    defined = [path for path in named if not path.startswith(("$", "<", "`"))]
    paths = defined or printed or named or [""]
    kinds = list(dict.fromkeys("tmpfs" if _IN_MEMORY.search(path) else "disk" for path in paths))
    if len(kinds) > 1:
        notes.add(ImportNote.MIXED_STORAGE(kind=kinds[0]))
    apart = any(step.paths.get("wal_dir", "") not in ("", *named, *paths) for step in steps)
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
            code = ImportNote.PASTE_DELETES_LOAD if loaded else ImportNote.PASTE_LACKS_LOAD
            notes.add(code(benchmark=names[0], line=step.call.line))
        loaded = bool(fills) or (keeps and loaded)


def note_other_key_sizes(steps: Sequence[Pasted], notes: Notes) -> None:
    loaded_bytes = 0
    for step in steps:
        key_bytes = int(step.workload.number("key_size"))
        looks_up = any(turn.benchmark.looks_up for turn in step.workload.turns)
        if not step.keeps_database:
            loaded_bytes = key_bytes
        elif looks_up and loaded_bytes not in (0, key_bytes):
            notes.add(ImportNote.KEY_SIZE_DIFFERS(key_bytes=key_bytes, loaded_bytes=loaded_bytes), step.call.line)


def without_repeats(steps: Sequence[Pasted], notes: Notes) -> list[Pasted]:
    def fold(commands: list[Turns]) -> list[Pasted] | None:
        if any((step.flags, step.paths) != (turns[0].flags, turns[0].paths) for turns in commands for step in turns):
            return None
        if repeated := [turns[0].call.line for turns in commands if len(turns) > 1]:
            notes.add(ImportNote.LOOP_ONLY_REPEATS(), *repeated)
        return [replace(turns[0], turns=len(turns)) for turns in commands]

    return _folded(steps, fold)


def as_sweep(steps: Sequence[Pasted]) -> list[Pasted]:
    """Each point of a sweep runs the whole scenario, so only a single loop can become one. A point has no figures."""
    looped = [step for step in steps if step.call.loop]
    has_own_databases = len({step.paths.get("db") for step in looped}) > 1
    if len({step.call.loop for step in looped}) != 1 or (has_own_databases and len(looped) < len(steps)):
        return list(steps)
    return _folded(steps, _sweep) if not any(step.published for step in steps) else list(steps)


def _folded(steps: Sequence[Pasted], fold: Callable[[list[Turns]], list[Pasted] | None]) -> list[Pasted]:
    loops: dict[int, list[Pasted]] = {}
    for place, step in enumerate(steps):
        loops.setdefault(step.call.loop or -1 - place, []).append(step)  # A step outside any loop stands alone.
    arranged: list[Pasted] = []
    for loop in loops.values():
        # One call of benchmark.sh gives several commands.
        commands = grouped(loop, lambda step: (step.call.site, step.flags.get("benchmarks")))
        is_regular = loop[0].call.loop and len({step.call.site for step in loop}) == len(commands)
        folded = fold(list(commands.values())) if is_regular else None
        arranged += folded or loop
    return arranged


def _sweep(commands: list[Turns]) -> list[Pasted] | None:
    """The turns must be every combination of the values, and a flag must have the same values wherever it varies."""
    axes: dict[str, list[str]] = {}
    steps = []
    for turns in commands:
        if any(step.flags.keys() != turns[0].flags.keys() for step in turns):
            return None
        swept = {}
        for name in turns[0].flags:
            values = list(dict.fromkeys(step.flags[name] for step in turns))
            if len(values) == 1:
                continue
            if axes.setdefault(name, values) != values or name in LISTS:
                return None
            swept[name] = values
        steps.append(replace(turns[0], swept=swept))
    is_plain = all(re.fullmatch(r"-?[\w.]+", value) for axis in axes.values() for value in axis)
    return steps if axes and is_plain and prod(map(len, axes.values())) == max(map(len, commands)) else None
