"""Leaving out the steps that a build cannot run, and those that would need their data."""

from rockslab.build.pin import Pin
from rockslab.build.recipe import Build
from rockslab.engines import engine_named
from rockslab.engines.engine import Work
from rockslab.plan.model import Skip


def skips_of(work: Work, pin: Pin, reasons: dict[str, str]) -> list[Skip]:
    """An untimed step is named only if its scenario has no timed one."""
    names = [name for name in reasons if work.steps[name].timed] or list(reasons)
    return [Skip(scenario=work.scenario.name, step=name, rocksdb=pin.label, reason=reasons[name]) for name in names]


def reasons_to_skip(work: Work, pin: Pin, build: Build) -> dict[str, str]:
    """By step."""
    engine, reasons, inherited = engine_named(work.engine), {}, None
    for name, step in work.steps.items():
        use = engine.data_use(step.flags)
        if use == "replaces":
            inherited = None
        if reason := engine.why_unable(step.flags, pin, build) or inherited:
            reasons[name] = reason
        if reason and not inherited and use != "reads":
            inherited = f"It needs the data of step {name}. {reason}"
    # An untimed step with no step left to prepare for would be time lost.
    for name in reversed(work.steps) if reasons else ():
        if name not in reasons and work.steps[name].timed:
            break
        reasons.setdefault(name, next(iter(reasons.values())))
    return reasons
