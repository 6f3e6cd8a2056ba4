"""The work that a measurement did, in terms that are equal wherever and whenever the same work is done."""

import hashlib
import json
import re
import shlex
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from rockslab.build.recipe import Build
from rockslab.engines import engine_named
from rockslab.engines.engine import Work
from rockslab.engines.raw import Command
from rockslab.phrases import listed
from rockslab.plan.model import Series
from rockslab.plan.request import Request
from rockslab.values import per_core

FILE = "file "
"""It starts the key in `WorkDone.flags` of a file that a step was given."""
_SEEDS_AND_PATHS = re.compile(r"(rand)?seed|db|wal_dir|directory|filename")
_MADE_WITH = ("allocator", "compiler", "compiler flags")


class WorkDone(NamedTuple):
    build_title: str
    build: dict[str, str]
    """What the program is. The CPU that it was compiled for is no part of that."""
    asked: dict[str, str]
    """What the user asked for, which is the same for every release."""
    flags: dict[str, str]
    """What the program was given, in this step and in those that prepared it."""
    made_with: dict[str, str] = {}
    """The build's compiler, compiler flags, allocator and uncommitted changes, as far as they were recorded."""


def flag_key(flag: str, step: str) -> str:
    """A key of `WorkDone.asked` and `WorkDone.flags`. `step` is empty for the step that was measured."""
    return f"{flag} ({step})" if step else flag


def flag_and_step(key: str) -> tuple[str, str]:
    """The reverse of `flag_key`."""
    flag, _, step = key.partition(" (")
    return flag, step.removesuffix(")")


def fingerprint(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def asked_of(request: Request, scenario: str) -> dict[str, str]:
    steps = [(name, step.flags) for name, step in request.scenarios[scenario].steps.items()]
    flags = {name: value for name, value in request.settings.flags.items() if not _SEEDS_AND_PATHS.fullmatch(name)}
    return {"run size": str(request.settings.size), "scenario": fingerprint(steps)} | flags


def open_threads(works: Iterable[Work], host: str, series: Series) -> dict[str, str]:
    """By step, `cores` or `best` where the step left the number of threads to each host."""
    flag, choices = engine_named(series.engine).threads_flag, {}
    for work in works:
        if (work.scenario.name, work.engine) != (series.scenario, series.engine) or (
            work.hosts and host not in work.hosts
        ):
            continue
        commands = series.steps.values()
        if any(work.point.get(axis) != value for command in commands for axis, value in command.point.items()):
            continue
        for command in commands:
            name = command.step_among(work.steps)
            text = work.steps[name].flags.get(flag, "") if name and flag else ""
            if text == "best" or per_core(text):
                choices[command.step] = text
    return choices


def work_of(
    asked: dict[str, str], series: Series, step: str, build: Build, threads: Mapping[str, str] | None = None
) -> WorkDone:
    """`threads` comes from `open_threads`. Hosts that chose different counts by one rule did the same work."""
    commands, engine = list(series.steps.values()), engine_named(series.engine)
    flags: dict[str, str] = {}
    for command in commands[: [command.step for command in commands].index(step) + 1]:
        given, earlier = _given(command, series), "" if command.step == step else command.step
        if engine.threads_flag and threads and command.step in threads:
            given[engine.threads_flag] = threads[command.step]
        if earlier and command not in commands[:4]:  # One fingerprint for all the rest keeps a digest's growth linear.
            earlier = "other steps"
            given = {"flags": fingerprint([flags.get(flag_key("flags", earlier)), given])}
        flags |= {flag_key(flag, earlier): value for flag, value in given.items()}
        telling = (engine.keys_flag, engine.threads_flag, engine.duration_flag, *command.expect.get("asked", ()))
        asked = asked | {flag_key(flag, earlier): given[flag] for flag in telling if flag and flag in given}
    facts = _build_facts(build)
    made_with = {name: facts[name] for name in _MADE_WITH if facts.get(name)}
    return WorkDone(build.title, _identity(build, series), asked, flags, made_with)


def with_choices(work: WorkDone, request: Request, series: Series) -> WorkDone:
    """Add what only the request knows of the build: the user's `cxxflags`, and the files changed in a checkout."""
    pins = [pin for pin in request.pins.get(series.scenario, ()) if pin.label == series.rocksdb and pin.commit]
    if not (pins and pins[0].commit.startswith(work.build.get("commit", "none"))):
        return work
    flags = " ".join(pins[0].cxxflags.split())
    changed = listed(_changed_files(request.diffs.get(pins[0].commit, "")))
    return work._replace(
        build=work.build | ({"cxxflags": flags} if flags else {}),
        made_with=work.made_with | ({"uncommitted changes": changed} if changed else {}),
    )


@lru_cache(maxsize=8)
def _changed_files(diff: str) -> list[str]:
    return re.findall(r'^diff --git "?a/(.*?)"? "?b/', diff, flags=re.MULTILINE)


def _given(command: Command, series: Series) -> dict[str, str]:
    def placeless(text: str) -> str:
        for role, place in series.places.items():
            text = text.replace(place.path, role)
        return text

    # An engine may say what a flag means where its value follows the host: `size` is "the whole volume".
    flags = command.flags | command.expect.get("meant", {})
    given = {name: value for name, value in flags.items() if not _SEEDS_AND_PATHS.fullmatch(name)}
    for name, text in command.files.items():
        lines = [line for line in text.splitlines() if not _SEEDS_AND_PATHS.fullmatch(line.partition("=")[0].strip())]
        given[FILE + name] = fingerprint([placeless(line) for line in lines])
    if command.prefix:
        given["command prefix"] = shlex.join(command.prefix)
    if command.time_limit_seconds:
        given["time limit"] = str(command.time_limit_seconds)
    return {name: placeless(value) for name, value in (given | command.env).items()}


def _build_facts(build: Build) -> dict[str, str]:
    return {name: value for part in reversed([build, *build.needs]) for name, value in part.facts.items()}


def _identity(build: Build, series: Series) -> dict[str, str]:
    chain = [build, *build.needs]
    commit = next((build.commit for build in chain if build.commit), "")
    facts = _build_facts(build)
    version = facts.get("fork") or facts.get("version", "")
    identity = {"commit": commit[:12]} if commit else {"build": build.title, "version": version}
    if not commit and series.rocksdb != "system" and len(build.hashes) == 1 and "/" in build.title:
        # Nothing else tells a user's binary from the one that lay at the same path yesterday.
        identity["binary"] = next(iter(build.hashes.values()))[:12]
    if "libraries" in facts:
        identity["jemalloc"] = "yes" if "jemalloc" in facts["libraries"] else "no"
    # The usual allocators and compiler add nothing here, so a stored digest of release 0.1.0 has the same identity.
    if facts.get("allocator") == "tcmalloc":
        identity["allocator"] = "tcmalloc"
    if any("clang" in part.facts.get("compiler", "") for part in chain):
        identity["compiler"] = "clang"
    return {name: value for name, value in (identity | {"assertions": facts.get("assertions", "")}).items() if value}
