"""Waiting for compaction, so that a read does not time a load's compactions, and a write does time its own."""

from itertools import chain, count, pairwise

from rockslab.engines import engine_named
from rockslab.engines.abilities import Drains, Settles, own_database_of
from rockslab.engines.engine import Engine, Work
from rockslab.findings.deviations import Because, Deviation
from rockslab.findings.notes import Note
from rockslab.request.model import Scenario, Step, fraction
from rockslab.request.settings import Settings
from rockslab.request.variables import SETTLING

SETTLE = "settle"
_OVERWRITE = "overwrite-some"


def _prepares(engine: Engine, step: Step) -> bool:
    return not step.timed or engine.is_load(step.flags)


def can_settle(scenario: Scenario, settings: Settings) -> bool:
    """Whether the scenario has anything to do for the value of `settle`. `no` only switches off."""
    engine, steps = engine_named(scenario.engine), scenario.steps_of(scenario.engine).values()
    if settings.settle == "no":
        return True
    if not isinstance(engine, Drains) or own_database_of(engine, settings):
        return False
    if not fraction(settings.settle):
        return True
    has_load = any(_prepares(engine, step) and not _prepares(engine, after) for step, after in pairwise(steps))
    return has_load and isinstance(engine, Settles) and bool(engine.overwriting({}, fraction(settings.settle)))


def with_settling(work: Work) -> Work:
    """A published procedure at its published size is left as it is, and drains only after its last step."""
    engine, asked = engine_named(work.engine), work.settings.settle or work.scenario.settle
    if asked == "no" or not isinstance(engine, Drains) or own_database_of(engine, work.settings):
        return work
    may_change_the_work = bool(asked) or not work.is_as_published
    steps, drained, loaded = {}, [], dict[str, str]()
    for (name, step), following in zip(work.steps.items(), [*list(work.steps.values())[1:], None], strict=True):
        steps[name] = step
        use = engine.data_use(step.flags)
        loaded = {} if use == "replaces" else loaded
        loaded = loaded | step.flags if _prepares(engine, step) else {}
        is_last = following is None or engine.data_use(following.flags) == "replaces"
        if following and not is_last and (not may_change_the_work or _takes_the_debt(work, step, following)):
            continue
        if step.timed and engine.writes(step.flags, work.settings):
            drained.append(name)
        if following and not is_last and _prepares(engine, step) and use != "reads" and isinstance(engine, Settles):
            steps |= _settling_steps(engine, work, loaded, following, steps)
    if work.settings.settle and not drained and len(steps) == len(work.steps):
        note = Note.NOT_APPLIED(variable=SETTLE, scenarios=work.scenario.name, needs=SETTLING.words)
        return work.but(findings=(*work.findings, note))
    deviations = _deviations(work) if len(steps) > len(work.steps) else []
    return work.but(steps=steps, drained=tuple(drained), deviations=(*work.deviations, *deviations))


def _takes_the_debt(work: Work, step: Step, following: Step) -> bool:
    """The next step goes on with the load, measures its compaction, or reads the tree as the load left it."""
    engine = engine_named(work.engine)
    if _prepares(engine, following) and (following.timed or engine.data_use(following.flags) != "reads"):
        return True
    return isinstance(engine, Settles) and engine.settling(work, step.flags, following.flags) is None


def _settling_steps(
    engine: Settles, work: Work, loaded: dict[str, str], following: Step, earlier: dict[str, Step]
) -> dict[str, Step]:
    waiting = engine.settling(work, loaded, following.flags) or {}
    share = fraction(work.settings.settle or work.scenario.settle)
    by_name = {_OVERWRITE: engine.overwriting(waiting, share) if share else None, SETTLE: waiting}
    steps = {}
    for name, flags in by_name.items():
        names = chain([name], (f"{name}-{number}" for number in count(2)))
        if flags:
            unused = next(free for free in names if free not in earlier and free not in work.steps)
            steps[unused] = Step(engine=work.engine, flags=flags, env=following.env, timed=False)
    return steps


def _deviations(work: Work) -> list[Deviation]:
    written, asked = work.scenario.settle, work.settings.settle
    if asked and asked != written:
        return [Deviation.of(SETTLE, written or "no", asked, Because.YOU_SET_IT())]
    return (
        [Deviation.of(SETTLE, "no", "yes", Because.SETTLED(), "minor")] if work.scenario.source and not written else []
    )
