"""The work that a measurement did, in terms that are equal wherever and whenever the same work is done."""

import hashlib
import json
import re
import shlex
from typing import NamedTuple

from rockslab.build.recipe import Build
from rockslab.engines import engine_named
from rockslab.engines.raw import Command
from rockslab.plan.model import Series
from rockslab.plan.request import Request

_SEEDS_AND_PATHS = re.compile(r"(rand)?seed|db|wal_dir|directory|filename")


class WorkDone(NamedTuple):
    build_title: str
    build: dict[str, str]
    """What the program is. The CPU that it was compiled for is no part of that."""
    asked: dict[str, str]
    """What the user asked for, which is the same for every release."""
    flags: dict[str, str]
    """What the program was given, in this step and in those that prepared it."""


def fingerprint(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def asked_of(request: Request, scenario: str) -> dict[str, str]:
    steps = [(name, step.flags) for name, step in request.scenarios[scenario].steps.items()]
    flags = {name: value for name, value in request.settings.flags.items() if not _SEEDS_AND_PATHS.fullmatch(name)}
    return {"run size": str(request.settings.size), "scenario": fingerprint(steps)} | flags


def work_of(asked: dict[str, str], series: Series, step: str, build: Build) -> WorkDone:
    commands, engine = list(series.steps.values()), engine_named(series.engine)
    flags: dict[str, str] = {}
    for command in commands[: [command.step for command in commands].index(step) + 1]:
        given, suffix = _given(command, series), "" if command.step == step else f" ({command.step})"
        if suffix and command not in commands[:4]:  # One fingerprint for all the rest keeps a digest's growth linear.
            given, suffix = {"flags": fingerprint([flags.get("flags (other steps)"), given])}, " (other steps)"
        flags |= {flag + suffix: value for flag, value in given.items()}
        telling = (engine.keys_flag, engine.threads_flag, engine.duration_flag, *command.expect.get("asked", ()))
        asked = asked | {flag + suffix: given[flag] for flag in telling if flag and flag in given}
    return WorkDone(build.title, _identity(build, series), asked, flags)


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
        given[f"file {name}"] = fingerprint([placeless(line) for line in lines])
    if command.prefix:
        given["command prefix"] = shlex.join(command.prefix)
    if command.time_limit_seconds:
        given["time limit"] = str(command.time_limit_seconds)
    return {name: placeless(value) for name, value in (given | command.env).items()}


def _identity(build: Build, series: Series) -> dict[str, str]:
    chain = [build, *build.needs]
    commit = next((build.commit for build in chain if build.commit), "")
    facts = {name: value for build in reversed(chain) for name, value in build.facts.items()}
    identity = {"commit": commit[:12]} if commit else {"build": build.title, "version": facts.get("version", "")}
    if not commit and series.rocksdb != "system" and len(build.hashes) == 1 and "/" in build.title:
        # Nothing else tells a user's binary from the one that lay at the same path yesterday.
        identity["binary"] = next(iter(build.hashes.values()))[:12]
    if "libraries" in facts:
        identity["jemalloc"] = "yes" if "jemalloc" in facts["libraries"] else "no"
    return {name: value for name, value in (identity | {"assertions": facts.get("assertions", "")}).items() if value}
