"""A work as one host does it: with that host's count for `threads=cores`, and once for each drive that it measures."""

from collections.abc import Iterable, Iterator

from rockslab.engines import engine_named
from rockslab.engines.abilities import TargetedWork, own_database_of
from rockslab.engines.engine import Work
from rockslab.findings.notes import Note
from rockslab.plan.facts import Facts
from rockslab.plan.model import Series
from rockslab.plan.storage import Choice
from rockslab.request.model import BASELINE
from rockslab.values import BEST, per_core


def _factor(text: object) -> int | None:
    """Where no trial chooses the count, as in sizing and in untimed steps, `best` means one thread for each core."""
    return 1 if text == BEST else per_core(text)


def normalised(engine_name: str, flags: dict[str, str]) -> dict[str, str]:
    """`Engine.normalise`, which knows only numbers of threads."""
    engine = engine_named(engine_name)
    is_open = engine.threads_flag in flags and _factor(flags[engine.threads_flag])
    if not (engine.threads_flag and is_open):
        return engine.normalise(flags)
    return engine.normalise(flags | {engine.threads_flag: "1"}) | {engine.threads_flag: flags[engine.threads_flag]}


def on_cores_of(work: Work, facts: Facts) -> Work:
    flag = engine_named(work.engine).threads_flag or ""
    given = [work.settings.threads, *(step.flags.get(flag) for step in work.steps.values())]
    counts = {str(text): factor * facts.usable_cores for text in given if (factor := _factor(text))}
    if not counts:
        return work
    steps = {}
    for name, step in work.steps.items():
        count = counts.get(step.flags.get(flag, ""))
        steps[name] = step.but(flags=step.flags | {flag: str(count)}) if count else step
    notes = [Note.THREADS_ON_HOST(typed=typed, threads=count) for typed, count in counts.items() if typed != BEST]
    settings = work.settings.but(threads=counts.get(str(work.settings.threads), work.settings.threads))
    return work.but(settings=settings, steps=steps, findings=(*work.findings, *notes))


def spread(works: Iterable[Work], facts: Facts) -> Iterator[tuple[Work, Facts]]:
    """Each work that this host does, with facts that offer it the right volume first."""
    for work in (on_cores_of(work, facts) for work in works if not work.hosts or facts.name in work.hosts):
        if facts.own_database.size_bytes and own_database_of(engine_named(work.engine), work.settings):
            work = work.but(own_database=facts.own_database)
        targets = [target for target in facts.targets if target.scenario == work.scenario.name]
        if work.engine != work.scenario.engine or (not targets and work.scenario.name != BASELINE):
            yield work, facts
            continue
        for target in targets:
            aimed = TargetedWork(**dict(work), target=target)
            if target.drive:
                yield aimed, facts
                continue
            volume = next(volume for volume in facts.volumes if volume.path == target.path)
            scenario = work.scenario.but(storage={"data": volume.promised_kind or Choice(volume).kind})
            yield aimed.but(scenario=scenario), facts.but(volumes=(volume.but(offer="data_dir"), *facts.volumes))


def on_drives_as_now(series: Series, facts: Facts) -> Series:
    """A stored series, with what the guard has seen of its raw drive today, and with today's confirmations."""
    drives = {target.drive["device"]: target.drive for target in facts.targets if target.drive}
    steps = {}
    for name, command in series.steps.items():
        if then := command.conditions.get("raw_drive"):
            command = command.but(conditions=command.conditions | {"raw_drive": drives[then["device"]]})
        steps[name] = command
    return series.but(steps=steps)
