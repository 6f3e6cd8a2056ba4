"""Making one host's plan, or refusing to, with the numbers."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple
from zlib import crc32

from rockslab.build.pin import Pin, known_release
from rockslab.build.recipe import Build
from rockslab.engines import engine_named
from rockslab.engines.engine import Placement, Work
from rockslab.engines.raw import HOW_TO_LENGTHEN, Command
from rockslab.engines.target import TargetedWork
from rockslab.errors import LabError
from rockslab.findings.deviations import Deviation
from rockslab.phrases import at_most, show_bytes
from rockslab.plan import candidates, conditions, loads, storage
from rockslab.plan.facts import Facts
from rockslab.plan.model import Place, Plan, Series
from rockslab.plan.profiling import profiled_repeat
from rockslab.plan.request import BASELINE, Request
from rockslab.plan.rules import rules_for
from rockslab.plan.sizing import shortages
from rockslab.plan.skips import reasons_to_skip, skips_of
from rockslab.plan.sweep import refuse_too_many_steps
from rockslab.plan.targets import spread
from rockslab.plan.variables import notes_on_unapplied

_LONGER_THAN_THE_BASELINE = "`ansible-playbook playbooks/qualify.yml -e size=fit` measures the drive for longer."


def make_plan(
    run: str,
    request: Request,
    works: Sequence[Work],
    facts: Facts,
    builds: Mapping[str, Build],
    is_estimate: bool = False,
) -> Plan:
    """A build that does not exist yet gets a placeholder. An estimate has only the first candidate of each rule."""
    request, works = (
        request.for_host(facts.name),
        [candidates.with_most_repeats(work) for work in works if facts.name in work.hosts or not work.hosts],
    )
    if all(work.scenario.name == BASELINE for work in works):
        raise LabError(f"That run gave each host settings of its own, and has none for {facts.name}. Leave it out.")
    candidates.refuse_unreadable(works)
    builds_of = {(work.scenario.name, work.engine): request.builds(work.scenario.name, work.engine) for work in works}
    refuse_too_many_steps(sum(len(w.steps) * w.repeats * len(builds_of[w.scenario.name, w.engine]) for w in works))
    notes = [note for work, _ in spread(works, facts) for note in work.notes]
    notes += notes_on_unapplied(request.scenarios.values(), request.settings)
    notes += [note for work in works if work.scenario.name != BASELINE for note in candidates.notes_on(work)]
    notes += [pin.note for pins in request.pins.values() for pin in pins if pin.note]
    series: list[Series] = []
    skipped = [
        skip
        for work in works
        for pin, reason in request.unsupported(work.scenario.name, work.engine)
        for skip in skips_of(work, pin, dict.fromkeys(work.steps, reason))
    ]
    steps = alternatives = 0  # Of the candidates of a rule, only a few run.
    for repeat, pin, title, members in _turns(request, works, facts, is_estimate):
        build, alike, planned = builds.get(title, Build(title=title)), [], []
        for whole, host, candidate in members:
            reasons = reasons_to_skip(whole, pin, build)
            skipped += skips_of(whole, pin, reasons)
            work = whole.but(steps={name: step for name, step in whole.steps.items() if name not in reasons})
            if not work.steps:
                continue
            try:
                alike.append(
                    _series(f"rockslab-{run}", steps, work, pin, {**builds, title: build}, title, repeat, host)
                )
            except LabError as error:
                raise LabError(f"{work.scenario.name}: {error}") from None
            alike[-1] = candidates.labelled(alike[-1], candidate)
            planned.append(work)
            steps += len(alike[-1].steps)
            alternatives += len(alike[-1].steps) if alike[-1].is_candidate else 0
            refuse_too_many_steps(steps - alternatives)
        series += loads.shared(alike, planned, facts) if len(alike) > 1 else alike
    series = candidates.with_open_choices(series)
    skipped = list(dict.fromkeys(skipped))
    if skipped and all(found.scenario == BASELINE for found in series):
        reasons_given = "\n".join(at_most([f"  {skip}" for skip in skipped], 10))
        raise LabError(
            f"Every step is skipped, so nothing is left to run:\n{reasons_given}\n"
            "Choose another release, or other flags or scenarios."
        )
    return Plan(
        series=tuple(series),
        profiled=profiled_repeat(series, facts) if request.settings.profile else (),
        skipped=tuple(skipped),
        notes=tuple(dict.fromkeys(notes)),
        rules=tuple(rules_for(request.settings, works, series, facts)),
        conditions=conditions.of_plan(facts),
    )


class _Turn(NamedTuple):
    """Works that load the same database, on one build, once."""

    repeat: int
    pin: Pin
    build_title: str
    members: list[tuple[Work, Facts, candidates.CandidateWork]]


def _turns(request: Request, works: Sequence[Work], facts: Facts, is_estimate: bool) -> Iterator[_Turn]:
    """Builds and repeats are interleaved, so that a host's drift affects all builds equally.

    Trials go with the first repeat, so that they can share its load.
    """
    every = []
    for number, work in enumerate(works):
        every += candidates.candidates(number, work, facts, only_first=is_estimate)
    for repeat in range(1, max(work.repeats for work in works) + 1):
        due = (
            (work, host, candidate)
            for candidate in candidates.of_repeat(every, repeat)
            for work, host in spread([candidate.work], facts)
        )
        for group in loads.alike(due):
            pins = {
                pin: recipe for work, *_ in group for pin, recipe in request.builds(work.scenario.name, work.engine)
            }
            for pin in pins if repeat % 2 else reversed(pins):
                members = [member for member in group if pin in request.pins[member[0].scenario.name]]
                yield _Turn(repeat, pin, pins[pin].title, members)


def refuse_shortages(works: Sequence[Work], facts: Facts) -> None:
    for volume in facts.volumes:
        if volume.offer.endswith("_dir") and not (volume.exists and volume.writable):
            raise LabError(f"{volume.offer}={volume.path} is not a folder that can be written. Create or mount it.")
    for work in works:
        engine_named(work.engine).refuse_to_run(work)
        smallest = candidates.candidates(0, work, facts, only_first=True)[-1].work
        if found := shortages(smallest, facts):
            size = work.settings.size
            advice = "Use size=fit or a smaller `keys`" if size == "published" else "Set a smaller `keys` or `duration`"
            if not engine_named(work.engine).keys_flag:
                advice = "Take a smaller size"
            raise LabError(
                f"{work.scenario.name} at size={size} {'; it '.join(found)}. Nothing was changed.\n"
                f"{advice}, make room, or take a larger host."
            )


def _series(
    folder: str,
    steps_before: int,
    work: Work,
    pin: Pin,
    builds: Mapping[str, Build],
    title: str,
    repeat: int,
    facts: Facts,
) -> Series:
    engine, scenario = engine_named(work.engine), work.scenario
    needs, build = engine.needs(work), builds[title]
    inputs = [builds.get(recipe.title, Build(title="")) for recipe in engine.inputs(work.settings)]
    choices = {
        role: storage.choose(role, kind, facts) for role, kind in scenario.storage.items() if role in needs.space_bytes
    }
    places = {role: _place(f"{folder}-{role}", choice, needs.space_bytes[role]) for role, choice in choices.items()}
    placement = Placement(
        pin=pin,
        build=build,
        folders={role: f"{place.path}/db" for role, place in places.items()},
        kinds={role: place.kind for role, place in places.items()},
        memory_bytes=facts.memory_bytes,
        seed=1 + crc32(f"{scenario.name} {repeat}".encode()) % 2**30,
        inputs=tuple(f"{given.prefix}/lib/file" for given in inputs),
    )
    commands, translated = engine.commands(work, placement)
    commands = [_as_asked(command, work, facts) for command in commands]
    volumes = {role: choice.volume for role, choice in choices.items()}
    first = commands[0].but(conditions=conditions.of_first_step(facts, volumes) | commands[0].conditions)
    misplaced = [found for role in choices for found in storage.deviations(role, scenario.storage[role], choices[role])]
    return Series(
        scenario=scenario.name,
        engine=work.engine,
        rocksdb=pin.label,
        build=build.title,
        repeat=repeat,
        places=places,
        steps={
            re.sub(r"[^\w-]+", "_", f"{number:04}-{scenario.name}-{command.step}", flags=re.ASCII): command
            for number, command in enumerate([first, *commands[1:]], start=steps_before + 1)
        },
        deviations=tuple(dict.fromkeys([*work.deviations, *misplaced, *_of_setup(work, pin, facts), *translated])),
        memory_bytes=needs.memory_bytes,
        guessed_seconds=needs.seconds,
        conditions=conditions.of_series(facts, volumes, work.target if isinstance(work, TargetedWork) else None),
    )


def _as_asked(command: Command, work: Work, facts: Facts) -> Command:
    """Adds what no engine handles: the command's place in the sweep, the step's `env` and the host's prefix."""
    name = command.step_among(work.steps)
    step = work.steps.get(name)
    by_value = {axis: value for axis, value in work.point.items() if command.flags.get(axis) == value}
    if work.scenario.name == BASELINE:
        command = command.but(expect=command.expect | {HOW_TO_LENGTHEN: _LONGER_THAN_THE_BASELINE})
    elif command.timed and engine_named(work.engine).is_load(command.flags):
        command = command.but(expect={HOW_TO_LENGTHEN: "More `keys` make the step longer."} | command.expect)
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


def _of_setup(work: Work, pin: Pin, facts: Facts) -> list[Deviation]:
    """Users come to compare machines and releases, so a difference in either is only a minor deviation."""
    source, found = work.scenario.source, []
    if source and source.rocksdb and work.engine == work.scenario.engine:
        release = known_release(source.rocksdb)
        if not release or release.commit != pin.commit:
            published = release.name if release else source.rocksdb
            reason = "another release, with its own defaults"
            found.append(Deviation(what="RocksDB", published=published, ours=pin.label, reason=reason, effect="minor"))
    if source and source.machine.cpu and facts.cpu_model:
        machine = source.machine
        count = f"{machine.cores} cores" if machine.cores else machine.threads and f"{machine.threads} threads"
        published = ", ".join(
            text for text in (machine.cpu, count, machine.memory and show_bytes(machine.memory)) if text
        )
        ours = f"{facts.cpu_model}, {facts.cores} cores, {show_bytes(facts.memory_bytes)}"
        found.append(Deviation(what="machine", published=published, ours=ours, reason="other hardware", effect="minor"))
    return [*found, *facts.tuning.deviations]
