"""Putting pasted steps and figures together as a scenario file."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from rockslab.build.pin import known_release
from rockslab.build.releases import releases
from rockslab.engines import engine_named, engine_names
from rockslab.engines.abilities import Imports
from rockslab.engines.db_bench.program import flag_types, in_release
from rockslab.engines.pasted import clean_lines
from rockslab.errors import LabError
from rockslab.findings import Finding
from rockslab.findings.importer import ImportNote
from rockslab.importer import arrangement, figures
from rockslab.importer.audit import audit
from rockslab.importer.notes import Notes
from rockslab.importer.steps import Pasted, read_steps
from rockslab.plan.offline import offline_plan
from rockslab.plan.request import Request, pins_of
from rockslab.request.model import DEFAULT_ENGINE, Scenario
from rockslab.request.settings import Settings
from rockslab.results.folders import slug

MAX_CHARACTERS = 20_000_000
MAX_LINES = 300_000
_NEWER_RELEASE = "9.10.0"
"""It is tried first, because the lab has been run with it."""


class Imported(NamedTuple):
    text: str
    notes: list[str]


class _Dumper(yaml.SafeDumper):
    """The lab reads every value as text, so only what would read as nothing needs quotes."""

    yaml_implicit_resolvers = {key: [("null", re.compile("^(~|null|)$"))] for key in ("~", "n", "")}

    def ignore_aliases(self, data: object) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        """Lists are indented, as YAML linters want them."""
        super().increase_indent(flow, indentless=False)


def import_text(
    path: Path, name: str, folder: Path, engine: str = "", variables: dict[str, str] | None = None
) -> Imported:
    lines, notes = _lines(path), Notes()
    steps = read_steps(lines, variables or {}, folder, notes)
    steps = arrangement.without_repeats(steps, notes)
    steps = figures.with_figures(lines, steps, notes)
    steps = arrangement.as_sweep(steps)
    steps = arrangement.one_after_another(steps, notes)
    header = figures.header(lines)
    engine = engine or _engine(steps, header, name)
    flags: list[dict[str, Any]] = [step.flags | step.swept for step in steps]
    shared = {
        flag: value
        for flag, value in flags[0].items()
        if flag not in ("benchmarks", "use_existing_db") and all(of_step.get(flag) == value for of_step in flags)
    }
    document: dict[str, Any] = {
        "name": slug(name).lstrip("_.") or "imported",
        "engine": engine,
        "rocksdb": _release(header, steps, notes) if engine == DEFAULT_ENGINE else "",
        "source": _source(header, engine, name),
        "notes": [],
        "storage": arrangement.storage(steps, lines, notes),
        "flags": shared,
        "steps": dict(zip(_names(steps), map(partial(_body, shared), steps, flags), strict=True)),
    }
    document = {key: value for key, value in document.items() if value or key == "notes"}
    scenario = Scenario.read(document, "The imported scenario")
    arrangement.note_missing_loads(steps, notes)
    arrangement.note_other_key_sizes(steps, notes)
    audit(lines, scenario, notes)
    for refusal in refusal_of(scenario, size="published"):
        notes.add(refusal)
    document["notes"] = notes.texts()
    text = yaml.dump(
        {key: value for key, value in document.items() if value},
        Dumper=_Dumper,
        sort_keys=False,
        width=120,
        allow_unicode=True,
    )
    return Imported(text, notes.texts())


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
    names, flags = [name, *(step.call.prefix[-1] for step in steps)], [step.flags for step in steps]
    for other in engine_names():
        engine = engine_named(other)
        if isinstance(engine, Imports) and engine.recognises(header.get("version"), names, flags):
            return other
    return DEFAULT_ENGINE


def _source(header: dict[str, str], engine: str, name: str) -> dict[str, Any]:
    source: dict[str, Any] = {"title": " ".join(name.split()) or "pasted commands"}
    if "cpu" in header:
        source["machine"] = {"cpu": header["cpu"], "threads": header["threads"]}
    return source | {"rocksdb": header["version"]} if engine == DEFAULT_ENGINE and "version" in header else source


def _release(header: dict[str, str], steps: Sequence[Pasted], notes: Notes) -> str:
    """That of the output. Without one, the default release, unless it lacks a flag that another release has."""
    if version := header.get("version"):
        release = known_release(version) or known_release(".".join(version.split(".")[:2]))
        return release.name if release else ""
    (default,) = Scenario.model_fields["rocksdb"].default
    flags = {flag for step in steps for flag in step.flags} & flag_types().keys()
    names = [row.name for row in releases()]
    lacking = flags - in_release("flag", default)
    newer, older = names[names.index(default) :], names[: names.index(default)]
    fitting = [name for name in (_NEWER_RELEASE, *newer, *reversed(older)) if flags <= in_release("flag", name)]
    if not (lacking and fitting):
        return ""
    missing = [f"--{flag}" for flag in sorted(lacking)]
    notes.add(ImportNote.OTHER_RELEASE_USED(default=default, flags=missing, release=fitting[0]))
    return fitting[0]


def _body(shared: dict[str, Any], step: Pasted, flags: dict[str, Any]) -> dict[str, Any]:
    body = {
        "timed": "no" if step.is_added or (step.workload.benchmarks and not step.workload.measured) else "",
        "flags": {name: value for name, value in flags.items() if name not in shared},
        "published": {name: f"{value:.12g}" for name, value in step.published.items()},
    }
    return {key: value for key, value in body.items() if value or key == "flags"}


def _names(steps: Sequence[Pasted]) -> list[str]:
    plain = [
        slug("-".join(step.workload.measured or step.workload.benchmarks)).lstrip("_.") or "step" for step in steps
    ]
    return [f"{name}-{plain[: at + 1].count(name)}" if plain.count(name) > 1 else name for at, name in enumerate(plain)]


def refusal_of(scenario: Scenario, size: str) -> list[Finding]:
    settings = Settings(size=size)
    try:
        offline_plan(
            Request(settings=settings, scenarios={scenario.name: scenario}, pins=pins_of(settings, [scenario]))
        )
    except LabError as error:
        return [ImportNote.WOULD_BE_REFUSED(refusal=str(error).removeprefix(f"{scenario.name}: "))]
    return []
