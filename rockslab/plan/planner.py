"""Making one host's plan, or refusing to, with the numbers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from rockslab.build.pin import Pin
from rockslab.build.recipe import Build
from rockslab.engines import engine_named
from rockslab.engines.abilities import VetsWork
from rockslab.engines.engine import Work
from rockslab.errors import LabError
from rockslab.findings import Finding
from rockslab.findings.notes import Note, Skipped
from rockslab.phrases import at_most
from rockslab.plan import candidates, conditions, loads
from rockslab.plan.conditions import profiled_repeat
from rockslab.plan.facts import Facts
from rockslab.plan.model import Plan, Series, Skip
from rockslab.plan.on_host import spread
from rockslab.plan.preconditioning import refuse_unfit_volumes
from rockslab.plan.request import Request
from rockslab.plan.rules import rules_for
from rockslab.plan.series import Slot, make_series, reasons_to_skip, skips_of
from rockslab.plan.sizing import shortages
from rockslab.plan.sweep import refuse_too_many_steps
from rockslab.plan.variables import notes_on_unapplied
from rockslab.request.model import BASELINE


def make_plan(
    run: str,
    request: Request,
    works: Sequence[Work],
    facts: Facts,
    builds: Mapping[str, Build],
    is_estimate: bool = False,
) -> Plan:
    """A build that does not exist yet gets a placeholder. An estimate has only the first candidate of each rule."""
    request = request.for_host(facts.name)
    works = [candidates.with_most_repeats(work) for work in works if facts.name in work.hosts or not work.hosts]
    if all(work.scenario.name == BASELINE for work in works):
        raise LabError(f"That run gave each host settings of its own, and has none for {facts.name}. Leave it out.")
    candidates.refuse_unreadable(works)
    refuse_too_many_steps(_count_steps(request, works))

    draft = _Draft(run, facts, builds, skipped=list(_unsupported(request, works)))
    for turn in _turns(request, works, facts, is_estimate):
        draft.add(turn)
    series = candidates.with_open_choices(draft.series)
    skipped = tuple(dict.fromkeys(draft.skipped))
    if skipped and all(planned.scenario == BASELINE for planned in series):
        reasons = "\n".join(at_most([f"  {skip}" for skip in skipped], 10))
        raise LabError(
            f"Every step is skipped, so nothing is left to run:\n{reasons}\n"
            "Choose another release, or other flags or scenarios."
        )
    return Plan(
        series=tuple(series),
        profiled=profiled_repeat(series, facts) if request.settings.profile else (),
        skipped=skipped,
        findings=tuple(dict.fromkeys(_notes(request, works, facts))),
        rules=tuple(rules_for(request.settings, works, series, facts)),
        conditions=conditions.of_plan(facts),
    )


def _count_steps(request: Request, works: Sequence[Work]) -> int:
    programs = {(work.scenario.name, work.engine) for work in works}
    builds = {program: len(request.builds(*program)) for program in programs}
    return sum(len(work.steps) * work.repeats * builds[work.scenario.name, work.engine] for work in works)


def _unsupported(request: Request, works: Sequence[Work]) -> Iterator[Skip]:
    for work in works:
        for pin, error in request.unsupported(work.scenario.name, work.engine):
            yield from skips_of(work, pin, dict.fromkeys(work.steps, Skipped.RELEASE_UNSUPPORTED(error=error)))


def _notes(request: Request, works: Sequence[Work], facts: Facts) -> Iterator[Finding]:
    for work, _ in spread(works, facts):
        yield from work.findings
        if work.instances > 1:
            yield Note.EACH_INSTANCE()
    of_host = [volume.offer for volume in facts.volumes if volume.offer == "wal_dir"]
    yield from notes_on_unapplied(request.scenarios.values(), request.settings, of_host)
    for work in works:
        if work.scenario.name != BASELINE:
            yield from candidates.notes_on(work)
    for pins in request.pins.values():
        yield from (pin.finding for pin in pins if pin.finding)


class _Turn(NamedTuple):
    """Works that load the same database, on one build, once."""

    repeat: int
    pin: Pin
    build_title: str
    members: list[tuple[Work, Facts, candidates.CandidateWork]]


@dataclass
class _Draft:
    """A plan while it grows, turn by turn."""

    run: str
    facts: Facts
    builds: Mapping[str, Build]
    skipped: list[Skip]
    series: list[Series] = field(default_factory=list)
    steps: int = 0
    sure_steps: int = 0
    """Without those of a rule's candidates, of which only a few run."""

    def add(self, turn: _Turn) -> None:
        build = self.builds.get(turn.build_title, Build(title=turn.build_title))
        slot = Slot(self.run, turn.repeat, turn.pin, build, self.builds)
        added, works = [], []
        for whole, host, candidate in turn.members:
            reasons = reasons_to_skip(whole, turn.pin, build)
            self.skipped += skips_of(whole, turn.pin, reasons)
            work = whole.but(steps={name: step for name, step in whole.steps.items() if name not in reasons})
            if work.steps:
                added.append(self._counted_series(work, host, slot, candidate))
                works.append(work)
        self.series += loads.shared(added, works, self.facts) if len(added) > 1 else added

    def _counted_series(self, work: Work, host: Facts, slot: Slot, candidate: candidates.CandidateWork) -> Series:
        try:
            series = candidates.labelled(make_series(work, host, slot, self.steps), candidate)
        except LabError as error:
            raise LabError(f"{work.scenario.name}: {error}") from None
        self.steps += len(series.steps)
        if not series.is_candidate:
            self.sure_steps += len(series.steps)
        refuse_too_many_steps(self.sure_steps)
        return series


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
    refuse_unfit_volumes(works, facts)
    for work in works:
        if isinstance(engine := engine_named(work.engine), VetsWork):
            engine.refuse_to_run(work)
        smallest = candidates.candidates(0, work, facts, only_first=True)[-1].work
        if lacking := shortages(smallest, facts):
            size = work.settings.size
            advice = "Use size=fit or a smaller `keys`" if size == "published" else "Set a smaller `keys` or `duration`"
            if not engine.keys_flag:
                advice = "Take a smaller size"
            raise LabError(
                f"{work.scenario.name} at size={size} {'; it '.join(lacking)}. Nothing was changed.\n"
                f"{advice}, make room, or take a larger host."
            )
