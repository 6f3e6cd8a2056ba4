"""`threads=cores`, `2xcores` and `best`: a count of threads that depends on the host."""

from rockslab.engines import engine_named
from rockslab.engines.engine import Work
from rockslab.findings.notes import Note
from rockslab.plan.facts import Facts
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
