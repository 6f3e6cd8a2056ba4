"""Say whether a host is ready for the scenarios, and what would spoil their measurements. Nothing is changed."""

import re
import shlex

from rockslab.actions.ansible_api import OLDEST_PYTHON, AnsibleError, message_of, pythons_to_try
from rockslab.actions.draft import DraftFolder
from rockslab.actions.packages import Shortfall
from rockslab.actions.registered import Begun, Login, Surveyed
from rockslab.actions.survey import needs_of, without_large_baseline
from rockslab.actions.task import Result, Task
from rockslab.build.packages import Distribution, PackageFamily
from rockslab.errors import LabError
from rockslab.findings import Finding
from rockslab.findings.playbooks import PlayNote
from rockslab.machine.tuning.spoilers import Activity, spoilers
from rockslab.phrases import counted, show_bytes
from rockslab.plan.facts import Facts
from rockslab.plan.planner import refuse_shortages
from rockslab.results.store import Run


def find_python(task: Task, families: list[PackageFamily]) -> Result:
    """With a shell alone: does the host answer, and has it a Python that Ansible can use?"""
    given = task.variable("ansible_python_interpreter", "auto")
    pythons = pythons_to_try() if given.startswith("auto") else [given]
    script = [" || ".join(f"{python} -V 2>&1" for python in pythons), "echo uid $(id -u)"]
    script += [f"command -v {family.install[0]} >/dev/null && echo has {family.install[0]}" for family in families]
    try:
        said = task.shell(f"sh -c {shlex.quote('; '.join(script))}")
    except AnsibleError as error:
        cause = message_of(error).strip().splitlines()[-1].rstrip(".")
        raise LabError(f"not ready. It cannot be reached: {cause}. Check its address, user and key.") from None
    version = re.search(r"^Python (\d+)\.(\d+)", said, re.MULTILINE)
    if version and tuple(map(int, version.groups())) >= OLDEST_PYTHON:
        return {"version": ".".join(version.groups())}
    wanted = f"Python {'.'.join(map(str, OLDEST_PYTHON))} or later"
    if version:
        raise LabError(
            f"not ready. It has {version[0]}, and this Ansible needs {wanted}. Install that, or use Ansible 9."
        )
    if not given.startswith("auto"):
        raise LabError(f"not ready. It lacks {given}. Install {wanted} there, or correct ansible_python_interpreter.")
    raise LabError(f"not ready. It lacks {wanted}. {_how_to_get_python(families, said.splitlines())}")


def _how_to_get_python(families: list[PackageFamily], said: list[str]) -> str:
    for family in families:
        if f"has {family.install[0]}" in said:
            installation = family.installation(Distribution(name=""), ["python"])
            return f"Run: {installation.as_typed(with_sudo='uid 0' not in said)}"
    return "Install it."


def doctor(task: Task, run: Begun, login: Login, survey: Surveyed, missing: list[Shortfall]) -> Result:
    sized_run = DraftFolder(run.draft).draft().run
    facts = without_large_baseline(task, sized_run, survey.facts)
    # An extra that is left out needs nothing.
    extras = needs_of(sized_run.request.for_host(task.host), facts, survey.compiler).build.values()
    missing = [shortfall for shortfall in missing if shortfall.extra in ("", *extras)]
    activity = Activity.model_validate(task.call("probe.activity.look", drives=list(facts.drives)))
    obstacles, warnings = _obstacles(sized_run, facts, survey.held_by, missing), spoilers(facts, activity)
    verdict = f"not ready. {obstacles[0]}" if obstacles else f"ready ({_description(facts)})"
    lines = [
        *(f"Also: {obstacle}" for obstacle in obstacles[1:]),
        *(f"Warning: {warning}" for warning in warnings),
        *(f"Note: {note}" for note in _notes(login, missing)),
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


def _obstacles(run: Run, facts: Facts, held_by: str | None, missing: list[Shortfall]) -> list[str]:
    obstacles = [f"It lacks {shortfall.listed}. {_remedy(shortfall)}" for shortfall in missing if not shortfall.extra]
    if held_by:
        obstacles.append(f"It is in use by {held_by}. Wait, or run: ansible-playbook rockslab.lab.stop")
    try:
        refuse_shortages(run.works, facts)
    except LabError as error:
        obstacles.append(" ".join(str(error).replace("Nothing was changed.", "").split()))
    return obstacles


def _notes(login: Login, missing: list[Shortfall]) -> list[Finding]:
    notes = []
    for shortfall in missing:
        if shortfall.extra:
            remedy = _remedy(shortfall)
            notes.append(PlayNote.EXTRA_LACKS_PROGRAMS(extra=shortfall.extra, lacks=shortfall.listed, remedy=remedy))
    if not login.has_root:
        notes.append(PlayNote.HOST_WITHOUT_ROOT(way_to_root=login.way_to_root))
    return notes


def _remedy(shortfall: Shortfall) -> str:
    return ("The lab installs that when it needs it. " if shortfall.can_install else "") + shortfall.remedy
