"""Finding scenarios by name, pattern or path, and following `extends`."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

from rockslab import ROOT
from rockslab.errors import LabError, unknown
from rockslab.findings.deviations import Because, Deviation
from rockslab.request.flags import read_flags
from rockslab.request.model import Scenario
from rockslab.text import user_path
from rockslab.values import truth

_MAX_ANCESTORS = 20


@cache
def _shipped() -> dict[str, Path]:
    """A file whose name starts with `_` is only there to be extended."""
    return {path.stem: path for path in sorted((ROOT / "scenarios").glob("*/*.yml"))}


def shipped_names() -> list[str]:
    return [name for name in _shipped() if not name.startswith("_")]


def _locate(name: str, folder: Path) -> Path:
    if name in _shipped():
        return _shipped()[name]
    path = folder / user_path(name)
    if path.is_file():
        return path
    if "/" in name or name.lower().endswith((".yml", ".yaml")):
        raise LabError(f"There is no scenario file {path.absolute()}. Check the path.")
    raise unknown("scenario", name, shipped_names())


def select(wanted: Iterable[str]) -> list[Scenario]:
    """Each of `wanted` is a name, a suite, a pattern of names, a path or a pattern of paths."""
    paths = [path.resolve() for name in wanted for path in _paths_of(name)]
    scenarios: dict[str, Scenario] = {}
    for path in dict.fromkeys(paths):
        scenario = load(path)
        if scenario.name in scenarios:
            raise LabError(f"Two scenarios are called {scenario.name!r}. Give one of them another `name`.")
        scenarios[scenario.name] = scenario
    return list(scenarios.values())


def _paths_of(wanted: str) -> list[Path]:
    shipped = [_shipped()[name] for name in shipped_names()]
    matches = [path for path in shipped if fnmatchcase(path.stem, wanted) or path.parent.name == wanted]
    if not matches and "*" in Path(wanted).name:
        matches = sorted(user_path(wanted).parent.glob(Path(wanted).name))
    return matches or [_locate(wanted, Path())]


def load(path: Path) -> Scenario:
    document, published = _inherit(path, ancestors=0)
    scenario = Scenario.read(document, str(path))
    if published is not None and not published["name"].startswith("_"):
        return scenario.but(changes=_changes(Scenario.read(published, str(path)), scenario))
    return scenario


def _inherit(path: Path, ancestors: int) -> tuple[dict[str, Any], dict[str, Any] | None]:
    """The whole document, and that of the ancestor whose published figures it inherits."""
    if ancestors > _MAX_ANCESTORS:
        raise LabError(f"{path}: `extends` goes round in a circle, or over {_MAX_ANCESTORS} files. Shorten it.")
    from rockslab.request.document import read_document  # A command that reads only stored runs needs no YAML.

    written = read_document(path, is_shipped=_is_shipped(path))
    try:
        written = _with_flag_mappings({"name": path.stem} | written)
        parent_path = _locate(str(parent), path.parent) if (parent := written.pop("extends", None)) else None
    except LabError as error:
        raise LabError(f"{path}: {error}") from None
    if parent_path is None:
        return _merge({}, written), None
    inherited, published = _inherit(parent_path, ancestors + 1)
    if "source" in written or "source" not in inherited or _is_shipped(path):
        published = None
    elif published is None:
        published = inherited | {"name": "published"}
    return _extend(inherited, written), published


def _is_shipped(path: Path) -> bool:
    return path.resolve() in _shipped().values()


def _with_flag_mappings(document: dict[str, Any]) -> dict[str, Any]:
    """Flags given as a command line become mappings, so that they add to inherited ones."""
    steps = document.get("steps")
    for holder in (document, *(steps.values() if isinstance(steps, dict) else ())):
        if isinstance(holder, dict) and (flags := holder.get("flags")):
            removed = [name for name, value in flags.items() if value is None] if isinstance(flags, dict) else []
            holder["flags"] = read_flags(flags) | dict.fromkeys(read_flags(dict.fromkeys(removed)))
    return document


def _merge(inherited: dict[str, Any], written: dict[str, Any]) -> dict[str, Any]:
    """Mappings merge, anything else replaces, and an empty value removes."""
    merged = dict(inherited)
    for key, value in written.items():
        if value is None:
            merged.pop(key, None)
        elif isinstance(value, dict):
            merged[key] = _merge(merged[key] if isinstance(merged.get(key), dict) else {}, value)
        else:
            merged[key] = value
    return merged


def _extend(inherited: dict[str, Any], written: dict[str, Any]) -> dict[str, Any]:
    """A new value for a flag that inherited timed steps set, such as `threads`, goes to those steps alone."""
    shared, steps = written.get("flags"), inherited.get("steps")
    if not isinstance(shared, dict) or not isinstance(steps, dict):
        return _merge(inherited, written)
    moved, still_shared = {}, dict(shared)
    for name, step in steps.items():
        if isinstance(step, dict) and "engine" not in step and truth(step.get("timed", True)):
            flags = {flag: value for flag, value in shared.items() if flag in step.get("flags", {})}
            moved[name] = {"flags": flags}
            for flag in flags:
                still_shared.pop(flag, None)
    return _merge(_merge(inherited, {"steps": moved}), written | {"flags": still_shared})


def _changes(published: Scenario, ours: Scenario) -> tuple[Deviation, ...]:
    before, after = _compared(published, ours), _compared(ours, published)
    changes = []
    for name, step in before | after:
        was, now = (values.get((name, step), "unset") for values in (before, after))
        if before.get((name, step)) != after.get((name, step)):
            changes.append(Deviation.of(name, was, now, Because.YOUR_SCENARIO(), step=step))
    return tuple(changes)


def _compared(scenario: Scenario, other: Scenario) -> dict[tuple[str, str], str]:
    """Its settings, by name and step. Of the steps, only those count that the other scenario has too."""
    of_whole = {f"{role} storage": kind for role, kind in scenario.storage.items()}
    of_whole["steps"] = ", ".join(scenario.steps)
    of_whole |= {name: value for name in ("settle", "memory_share") if (value := getattr(scenario, name))}
    of_whole |= {name: str(value) for name, value in scenario.extra.items()}
    settings = {(name, ""): value for name, value in of_whole.items()}
    for engine in scenario.engines():
        for name, step in scenario.steps_of(engine).items():
            if name in other.steps:
                settings |= {(flag, name): value for flag, value in step.flags.items()}
    return settings
