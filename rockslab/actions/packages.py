"""Install what the run needs and the host lacks. An optional extra that cannot be installed is left out.

Ansible's modules are not used: `apt` first installs python3-apt, without waiting for a busy package manager, and `dnf`
does not run on RHEL 8 from Ansible 10 on.
"""

import re
import time
from collections.abc import Collection, Sequence

from rockslab.actions import baseline, login, needs, session
from rockslab.actions.needs import Lacking
from rockslab.actions.task import Result, Task
from rockslab.build.packages import PackageFamily
from rockslab.errors import LabError
from rockslab.phrases import show_seconds

_PATIENCE_SECONDS = 900
_RETRY_SECONDS = 3


def look_ahead(task: Task) -> Lacking:
    """Refuse a host that lacks something which the lab cannot install, while nothing has changed yet."""
    found = needs.lacking(task)
    session.save("lacking", task.host, found.plain())
    if found.required and not needs.can_install(task, found, found.required) and not task.check_mode:
        raise LabError(_cannot_install(task, found, found.required))
    return found


def run(task: Task) -> Result:
    seen = session.load("lacking", task.host)
    before = Lacking.model_validate(seen) if seen else look_ahead(task)
    found, deadline = before, time.monotonic() + _PATIENCE_SECONDS
    # Each extra is installed on its own, since apt installs nothing if one package is unknown.
    for extra in ("", *before.extras):
        names = found.only_for(extra)
        if names and task.check_mode:
            task.say(_forecast(task, found, names))
        elif names:
            found, failure = _install(task, found, names, deadline)
            if failure:
                _go_without(task, extra, failure)
    session.save("lacking", task.host, found.plain())
    return {"changed": found.by_name.keys() != before.by_name.keys()}


def install_required(task: Task, names: Sequence[str]) -> None:
    """For a playbook that has no run."""
    lacking = needs.look(task, dict.fromkeys(names, ""))
    if lacking.required:
        _, failure = _install(task, lacking, lacking.required, time.monotonic() + _PATIENCE_SECONDS)
        if failure:
            raise LabError(failure)


def _go_without(task: Task, extra: str, reason: str) -> None:
    if not extra:
        raise LabError(reason)
    if extra == baseline.TITLE:
        baseline.leave_out(task, reason)
    else:
        task.say(f"The run goes on without {extra}. {reason}")


def _forecast(task: Task, found: Lacking, names: Collection[str]) -> str:
    installation = found.installation(names)
    if installation and login.has_root(task):
        return f"would install {' '.join(installation.packages)}"
    return _cannot_install(task, found, names)


def _cannot_install(task: Task, found: Lacking, names: Collection[str]) -> str:
    no_root = [f"The lab has no root here. {login.how_to_get_root(task)}"] if found.installation(names) else []
    return "\n".join([f"The host lacks {found.listed(names)}.", *no_root, needs.how_to_get(task, found, names)])


def _install(task: Task, found: Lacking, names: Collection[str], deadline: float) -> tuple[Lacking, str]:
    """What the host lacks afterwards, and why, if some of `names` are among that."""
    manager, installation = found.manager, found.installation(names)
    if not (manager and installation and login.has_root(task)):
        return found, _cannot_install(task, found, names)
    packages = " ".join(installation.packages)
    task.say(f"installing {packages}")
    complaint = ""
    for command in installation.commands:
        complaint = _run_when_free(task, manager, command, deadline)
    after = needs.look_again(task, found)
    for name in names:
        if name in manager.services and name not in after.by_name:
            _stop_service(task, manager.services[name])
    left = [name for name in names if name in after.by_name]
    if not left:
        return after, ""
    if complaint:
        return after, f"The host lacks {after.listed(left)}, and {complaint}\n{needs.how_to_get(task, after, left)}"
    said = [line for name in left for line in after.by_name[name].said.splitlines()]
    sentences = [
        f"The host still lacks {after.listed(left)} after the installation of {packages}.",
        *(installation.advice or ["Check its repositories, and that PATH and JAVA_HOME lead to the right programs."]),
        *([f"The check said: {said[0][:200]}"] if said else []),
    ]
    return after, " ".join(sentences)


def _stop_service(task: Task, service: str) -> None:
    """A host without systemd starts none, so a failure means nothing."""
    task.call("programs.attempt", argv=["sh", "-c", 'systemctl disable --now "$0"', service], env={})


def _run_when_free(task: Task, manager: PackageFamily, command: Sequence[str], deadline: float) -> str:
    """The package manager's complaint, if it has one."""
    waiting = False
    while True:
        done = task.call("programs.attempt", argv=[*command, *manager.unattended], env=manager.environment)
        if not done["status"]:
            return ""
        if not re.search(manager.busy, done["output"]) or time.monotonic() > deadline:
            return "\n".join([f"{command[0]} failed:", *done["output"].splitlines()[-5:]])
        if not waiting:
            task.say(f"another package manager is running; waiting up to {show_seconds(_PATIENCE_SECONDS)}")
        waiting = True
        time.sleep(_RETRY_SECONDS)
