"""Say whether a host is ready for the scenarios, and what would spoil their measurements. Nothing is changed."""

from rockslab.actions import baseline, login, needs, session
from rockslab.actions.needs import Lacking
from rockslab.actions.task import Result, Task
from rockslab.errors import LabError
from rockslab.machine.tuning.spoilers import Activity, spoilers
from rockslab.phrases import counted, show_bytes
from rockslab.plan.facts import Facts
from rockslab.plan.planner import refuse_shortages


def run(task: Task) -> Result:
    baseline.leave_out_if_too_large(task)
    facts, found = session.facts(task.host), needs.lacking(task)
    activity = Activity.model_validate(task.call("probe.activity.look", drives=list(facts.drives)))
    obstacles, warnings = _obstacles(task, facts, found), spoilers(facts, activity)
    verdict = f"not ready. {obstacles[0]}" if obstacles else f"ready ({_description(facts)})"
    lines = [
        *(f"Also: {obstacle}" for obstacle in obstacles[1:]),
        *(f"Warning: {warning}" for warning in warnings),
        *(f"Note: {note}" for note in _notes(task, found)),
    ]
    text = "\n    ".join([verdict, *lines])
    if obstacles:
        raise LabError(text)
    task.say(text)
    return {}


def _description(facts: Facts) -> str:
    machine = facts.system.get("instance_type") or ("virtual" if facts.virtual else "")
    parts = [facts.os, machine, facts.cpu_model, counted(facts.cores, "core"), show_bytes(facts.memory_bytes)]
    return ", ".join(filter(None, parts))


def _obstacles(task: Task, facts: Facts, found: Lacking) -> list[str]:
    obstacles = []
    if found.required:
        obstacles.append(f"It lacks {found.listed(found.required)}. {_remedy(task, found, found.required)}")
    if holder := session.load("holder", task.host):
        obstacles.append(f"It is in use by {holder}. Wait, or run: ansible-playbook playbooks/stop.yml")
    try:
        refuse_shortages(session.run().works, facts)
    except LabError as error:
        obstacles.append(" ".join(str(error).replace("Nothing was changed.", "").split()))
    return obstacles


def _notes(task: Task, found: Lacking) -> list[str]:
    notes = [
        f"For {extra} it lacks {found.listed(names)}. {_remedy(task, found, names)}"
        for extra in found.extras
        for names in [found.only_for(extra)]
    ]
    if not login.has_root(task):
        notes.append(f"The lab has no root here, so it cannot install, mount or tune. {login.how_to_get_root(task)}")
    return notes


def _remedy(task: Task, found: Lacking, names: list[str]) -> str:
    by_itself = "The lab installs that when it needs it. " if needs.can_install(task, found, names) else ""
    return by_itself + needs.how_to_get(task, found, names)
