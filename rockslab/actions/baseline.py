"""The fio baseline is an optional extra: a host that cannot run it goes on without it, and its record says why."""

from rockslab.actions import session
from rockslab.actions.task import Task
from rockslab.build.recipe import Recipe
from rockslab.plan.facts import Facts
from rockslab.plan.request import BASELINE
from rockslab.plan.sizing import shortages

TITLE = "the disk baseline"


def recipes(task: Task) -> list[tuple[Recipe, str | None]]:
    """`Request.recipes`, without fio on a host that has no baseline to run."""
    request = session.run().request.for_host(task.host)
    return (request if _has_baseline(session.facts(task.host)) else request.but(baseline=None)).recipes()


def leave_out(task: Task, reason: str) -> None:
    note = f"The run goes on without {TITLE}. {reason}"
    task.say(note)
    session.save("facts", task.host, _without(session.facts(task.host), " ".join(note.split())).plain())


def leave_out_if_too_large(task: Task) -> None:
    facts = session.facts(task.host)
    for work in session.run().works:
        if work.scenario.name == BASELINE and (found := shortages(work, facts)):
            leave_out(task, f"It {found[0]}.")


def as_decided(task: Task, facts: Facts) -> Facts:
    """A later survey, or a resumed run, keeps the decision to leave the baseline out."""
    record = session.run_folder().host(task.host).record() if session.is_resumed() else None
    earlier = record.facts.plain() if record else session.load("facts", task.host) or {}
    return _without(facts, earlier["no_baseline"]) if earlier.get("no_baseline") else facts


def _has_baseline(facts: Facts) -> bool:
    return any(target.scenario == BASELINE for target in facts.targets)


def _without(facts: Facts, note: str) -> Facts:
    return facts.but(no_baseline=note, targets=tuple(target for target in facts.targets if target.scenario != BASELINE))
