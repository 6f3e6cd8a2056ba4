"""Making one series: a work on one build, once, with its folders, its commands and its deviations."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple
from zlib import crc32

from rockslab.build.pin import Pin, known_release
from rockslab.build.recipe import Build
from rockslab.engines import engine_named
from rockslab.engines.abilities import SkipsSteps, TargetedWork, inputs_of
from rockslab.engines.engine import Placement, Work
from rockslab.engines.raw import LENGTH_SET_BY, Command
from rockslab.findings import Finding
from rockslab.findings.deviations import Because, Deviation
from rockslab.findings.notes import Skipped
from rockslab.phrases import show_bytes
from rockslab.plan import conditions, storage
from rockslab.plan.facts import Facts
from rockslab.plan.instances import commands_of, needs_of
from rockslab.plan.memory import with_memory
from rockslab.plan.model import Place, Series, Skip
from rockslab.request.model import BASELINE


class Slot(NamedTuple):
    """Where in a run a series stands."""

    run: str
    repeat: int
    pin: Pin
    build: Build
    builds: Mapping[str, Build]
    """All of the host's, by title. They include the files that the user gave."""


def make_series(work: Work, facts: Facts, slot: Slot, steps_before: int) -> Series:
    scenario, needs = work.scenario, needs_of(work)
    choices, places = {}, {}
    for role, kind in scenario.storage.items():
        if role in needs.space_bytes:
            choices[role] = storage.choose(role, kind, facts)
            places[role] = _place(f"rockslab-{slot.run}-{role}", choices[role], needs.space_bytes[role])
    volumes = {role: choice.volume for role, choice in choices.items()}

    commands, of_engine = commands_of(work, _placement(work, facts, slot, places))
    commands = [_as_asked(command, work, facts) for command in commands]
    for index, command in enumerate(commands):
        if "data" in places:
            commands[index], of_memory = with_memory(command, work, facts, places["data"])
            of_engine += of_memory
    commands[0] = commands[0].but(conditions=conditions.of_first_step(facts, volumes) | commands[0].conditions)
    steps = {}
    for number, command in enumerate(commands, start=steps_before + 1):
        steps[re.sub(r"[^\w-]+", "_", f"{number:04}-{scenario.name}-{command.step}", flags=re.ASCII)] = command

    deviations = [deviation for deviation in work.deviations if _is_in_force(deviation, commands)]
    for role, choice in choices.items():
        deviations += storage.deviations(role, scenario.storage[role], choice)
    deviations += [*_of_setup(work, slot.pin, facts), *facts.tuning.deviations, *of_engine]
    return Series(
        scenario=scenario.name,
        engine=work.engine,
        rocksdb=slot.pin.label,
        build=slot.build.title,
        repeat=slot.repeat,
        places=places,
        steps=steps,
        deviations=tuple(dict.fromkeys(deviations)),
        memory_bytes=needs.memory_bytes,
        guessed_seconds=needs.seconds,
        conditions=conditions.of_series(facts, volumes, work.target if isinstance(work, TargetedWork) else None),
    )


def _is_in_force(deviation: Deviation, commands: list[Command]) -> bool:
    """A user's options may have taken the place of a flag that the lab scaled."""
    if not deviation.is_because(Because.SCALED):
        return True
    return any(command.flags.get(deviation.name) == deviation.ours for command in commands)


def _placement(work: Work, facts: Facts, slot: Slot, places: dict[str, Place]) -> Placement:
    recipes = inputs_of(engine_named(work.engine), work.settings)
    inputs = [slot.builds.get(recipe.title, Build(title="")) for recipe in recipes]
    return Placement(
        pin=slot.pin,
        build=slot.build,
        folders={role: f"{place.path}/db" for role, place in places.items()},
        kinds={role: place.kind for role, place in places.items()},
        memory_bytes=facts.memory_bytes // work.instances,
        seed=1 + crc32(f"{work.scenario.name} {slot.repeat}".encode()) % 2**30,
        inputs=tuple(f"{given.prefix}/lib/file" for given in inputs),
    )


def _as_asked(command: Command, work: Work, facts: Facts) -> Command:
    """Adds what no engine handles: the command's place in the sweep, the step's `env` and the host's prefix."""
    name = command.step_among(work.steps)
    step = work.steps.get(name)
    by_value = {axis: value for axis, value in work.point.items() if command.flags.get(axis) == value}
    if work.scenario.name == BASELINE:
        command = command.but(expect=command.expect | {LENGTH_SET_BY: "baseline"})
    elif command.timed and engine_named(work.engine).is_load(command.flags):
        command = command.but(expect={LENGTH_SET_BY: "keys"} | command.expect)
    return command.but(
        point=work.step_points.get(name, by_value),
        env=command.env | (step.env if step else {}),
        prefix=facts.command_prefix,
    )


def _place(name: str, choice: storage.Choice, space_bytes: int) -> Place:
    volume = choice.volume
    return Place(
        path=f"{volume.path.rstrip('/')}/{name}",
        kind=choice.kind,
        space_bytes=space_bytes,
        tmpfs_bytes=space_bytes if choice.private_tmpfs else 0,
        mount_point=volume.path if volume.own_mount else volume.mount_point,
        fstype="tmpfs" if choice.private_tmpfs else "planned" if choice.awaits_provisioning else volume.fstype,
        drives=() if choice.private_tmpfs else volume.drives,
    )


def _of_setup(work: Work, pin: Pin, facts: Facts) -> Iterator[Deviation]:
    """Users come to compare machines and releases, so a difference in either is only a minor deviation."""
    if not (source := work.scenario.source):
        return
    if source.rocksdb and work.engine == work.scenario.engine:
        release = known_release(source.rocksdb)
        if not release or release.commit != pin.commit:
            published = release.name if release else source.rocksdb
            yield Deviation.of("RocksDB", published, pin.label, Because.OTHER_RELEASE(), "minor")
    if source.machine.cpu and facts.cpu_model:
        parts = [source.machine.cpu]
        if source.machine.cores:
            parts.append(f"{source.machine.cores} cores")
        elif source.machine.threads:
            parts.append(f"{source.machine.threads} threads")
        if source.machine.memory:
            parts.append(show_bytes(source.machine.memory))
        ours = f"{facts.cpu_model}, {facts.cores} cores, {show_bytes(facts.memory_bytes)}"
        yield Deviation.of("machine", ", ".join(parts), ours, Because.OTHER_HARDWARE(), "minor")


def reasons_to_skip(work: Work, pin: Pin, build: Build) -> dict[str, Finding]:
    """By step: those that the build cannot run, and those that would need their data."""
    engine = engine_named(work.engine)
    if not isinstance(engine, SkipsSteps):
        return {}
    reasons, inherited = {}, None
    for name, step in work.steps.items():
        use = engine.data_use(step.flags)
        if use == "replaces":
            inherited = None
        if reason := engine.why_unable(step.flags, pin, build) or inherited:
            reasons[name] = reason
        if reason and not inherited and use != "reads":
            inherited = Skipped.NEEDS_SKIPPED_STEP(step=name, reason=reason)
    if not reasons:
        return {}
    # An untimed step with no step left to prepare for would be time lost.
    first_reason = next(iter(reasons.values()))
    for name in reversed(work.steps):
        if name not in reasons and work.steps[name].timed:
            break
        reasons.setdefault(name, first_reason)
    return reasons


def skips_of(work: Work, pin: Pin, reasons: dict[str, Finding]) -> list[Skip]:
    """An untimed step is named only if its scenario has no timed one."""
    names = [name for name in reasons if work.steps[name].timed] or list(reasons)
    return [Skip(scenario=work.scenario.name, step=name, rocksdb=pin.label).because(reasons[name]) for name in names]
