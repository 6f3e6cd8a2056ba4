"""Putting pasted steps and figures together as a scenario file."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from rockslab.build.pin import known_release
from rockslab.engines import engine_named, engine_names
from rockslab.engines.pasted import clean_lines
from rockslab.errors import LabError
from rockslab.importer import figures
from rockslab.importer.steps import Pasted, read_steps
from rockslab.importer.words import EACH
from rockslab.plan.offline import offline_plan
from rockslab.plan.request import Request, pins_of
from rockslab.results.folders import slug
from rockslab.scenario.model import DEFAULT_ENGINE, Scenario
from rockslab.scenario.settings import Settings

MAX_CHARACTERS = 20_000_000
MAX_LINES = 300_000


class Imported(NamedTuple):
    text: str
    notes: list[str]


class _Dumper(yaml.SafeDumper):
    """The lab reads every value as text, so only what would read as nothing needs quotes."""

    yaml_implicit_resolvers = {key: [("null", re.compile("^(~|null|)$"))] for key in ("~", "n", "")}

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        """Lists are indented, as YAML linters want them."""
        super().increase_indent(flow, indentless=False)


def import_text(
    path: Path, name: str, folder: Path, engine: str = "", variables: dict[str, str] | None = None
) -> Imported:
    lines, notes = _lines(path), list[str]()
    steps, header = read_steps(lines, variables or {}, folder, notes), figures.header(lines)
    engine = engine or _engine(steps, header, name)
    shared = {
        flag: value
        for flag, value in steps[0].flags.items()
        if all(pasted.flags.get(flag) == value for pasted in steps)
    }
    shared = {flag: value for flag, value in shared.items() if flag not in ("benchmarks", "use_existing_db")}
    bodies = [
        _body(step, shared, found) for step, found in zip(steps, figures.of_steps(lines, steps, notes), strict=True)
    ]
    document: dict[str, Any] = {
        "name": slug(name).lstrip("_.") or "imported",
        "engine": engine,
        **_source(header, engine, name),
        "notes": [],
        "storage": _storage(steps, notes),
        "flags": _flags(shared),
        "steps": dict(zip(_names(steps), bodies, strict=True)),
    }
    notes += _lacking_loads(steps) + _refusals(document)
    notes = document["notes"] = list(dict.fromkeys(notes))
    text = yaml.dump(
        {key: value for key, value in document.items() if value},
        Dumper=_Dumper,
        sort_keys=False,
        width=120,
        allow_unicode=True,
    )
    return Imported(text, notes)


def _lines(path: Path) -> list[str]:
    lines, characters = [], 0
    for line in clean_lines(path):
        lines.append(line)
        if (characters := characters + len(line)) > MAX_CHARACTERS or len(lines) > MAX_LINES:
            raise LabError(
                f"It has over {MAX_CHARACTERS:,} characters or {MAX_LINES:,} lines, the limit. "
                "Keep the commands and their results."
            )
    return lines


def _engine(steps: Sequence[Pasted], header: dict[str, str], name: str) -> str:
    names, flags = [name, *(step.program for step in steps)], [step.flags for step in steps]
    others = (other for other in engine_names() if engine_named(other).recognises(header.get("version"), names, flags))
    return next(others, DEFAULT_ENGINE)


def _source(header: dict[str, str], engine: str, name: str) -> dict[str, Any]:
    source: dict[str, Any] = {"title": " ".join(name.split()) or "pasted commands"}
    if "cpu" in header:
        source["machine"] = {"cpu": header["cpu"], "threads": header["threads"]}
    if engine != DEFAULT_ENGINE or "version" not in header:
        return {"source": source}
    version = header["version"]
    release = known_release(version) or known_release(".".join(version.split(".")[:2]))
    return ({"rocksdb": release.name} if release else {}) | {"source": source | {"rocksdb": version}}


def _flags(flags: dict[str, str]) -> dict[str, Any]:
    return {name: value.split(EACH) if EACH in value else value for name, value in flags.items()}


def _body(step: Pasted, shared: dict[str, str], published: dict[str, float]) -> dict[str, Any]:
    body = {
        "timed": "no" if step.workload.benchmarks and not step.workload.measured else "",
        "flags": _flags({name: value for name, value in step.flags.items() if name not in shared}),
        "published": {name: f"{value:.12g}" for name, value in published.items()},
    }
    return {key: value for key, value in body.items() if value or key == "flags"}


def _names(steps: Sequence[Pasted]) -> list[str]:
    plain = [
        slug("-".join(step.workload.measured or step.workload.benchmarks)).lstrip("_.") or "step" for step in steps
    ]
    return [f"{name}-{plain[: at + 1].count(name)}" if plain.count(name) > 1 else name for at, name in enumerate(plain)]


def _storage(steps: Sequence[Pasted], notes: list[str]) -> dict[str, str]:
    paths = list(dict.fromkeys(step.paths.get("db", "").rstrip("/") for step in steps))
    if len(paths) > 1:
        notes.append(
            "The commands use different databases, and a scenario has one. Import each database's commands alone."
        )
    storage = {"data": "tmpfs" if re.search("/dev/shm|tmpfs|ramdisk", paths[0]) else "disk"}
    apart = any(step.paths.get("wal_dir", "").rstrip("/") not in ("", *paths) for step in steps)
    return storage | {"wal": "disk"} if apart else storage


def _lacking_loads(steps: Sequence[Pasted]) -> list[str]:
    notes, loaded = [], False
    for step in steps:
        keeps = step.flags.get("use_existing_db", "0").lower() in ("1", "true", "t", "yes", "y")
        names = step.workload.measured
        fills = bool(names) and (
            names[0].startswith("fill")
            or (not keeps and re.search("^overwrite|^(merge|update|append)random", names[0]))
        )
        if names and not fills and not (keeps and loaded):
            cause = "use_existing_db is off, so it deletes the load first" if loaded else "it has no load before it"
            notes.append(
                f"{names[0]} on line {step.line} would run on an empty database, and be invalid: {cause}. "
                + ("Set use_existing_db to 1." if loaded else "Put the command that filled the database before it.")
            )
        loaded = bool(fills) or (keeps and loaded)
    return notes


def _refusals(document: dict[str, Any]) -> list[str]:
    scenario, settings = Scenario.read(document, "The imported scenario"), Settings(size="published")
    try:
        offline_plan(
            Request(settings=settings, scenarios={scenario.name: scenario}, pins=pins_of(settings, [scenario]))
        )
    except LabError as error:
        return [f"As it stands, the lab will refuse it: {str(error).removeprefix(scenario.name + ': ')}"]
    return []
