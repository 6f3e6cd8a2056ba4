"""Find the login user's folders on the host, and whether `become` gives root."""

import re

from ansible.errors import AnsibleError

from rockslab.actions import session
from rockslab.actions.task import Result, Task
from rockslab.actions.variables import read_host_settings
from rockslab.errors import LabError

_FOLDERS = ("cache_dir", "state_dir", "data_dir", "wal_dir")
_NEEDS_A_TERMINAL = "must have a tty"
_WAYS_TO_ROOT = (
    # A pattern for what sudo or Ansible said, and the advice. The first match counts.
    (
        _NEEDS_A_TERMINAL,
        f'sudo said "you {_NEEDS_A_TERMINAL} to run sudo", and the lab uses no terminal. '
        "Add `Defaults:{user} !requiretty` with visudo.",
    ),
    ("not in the sudoers|not allowed|may not run", "sudo does not allow {user} to run commands. Allow it with visudo."),
    ("sudo: (command )?not found", "The host has no sudo. Install it, or log in as root."),
    ("Incorrect sudo password", "sudo did not accept the password. Give the right one with -K."),
    (
        r"\[sudo: |waiting for privilege escalation",
        "Ansible did not recognise sudo's prompt, as happens with sudo-rs. "
        "On Ubuntu, add -e ansible_become_exe=sudo.ws to use the classic sudo.",
    ),
    ("", "Add -K to give the sudo password."),
)


def run(task: Task) -> Result:
    settings = read_host_settings(task)
    found = task.call_as_login("probe.survey.login", **{name: getattr(settings, name) for name in _FOLDERS})
    settings = settings.but(**{name: found[name] for name in _FOLDERS})
    session.save("login", task.host, session.Login(settings=settings).plain())
    complaint = "" if found["root"] else _try_to_become_root(task)
    if complaint:
        advice = next(text for pattern, text in _WAYS_TO_ROOT if re.search(pattern, complaint))
        session.save("way_to_root", task.host, advice.format(user=found["user"]))
    if complaint and task.has_become_password():
        raise LabError(f"A sudo password was given, but the lab did not get root. {how_to_get_root(task)}")
    if _NEEDS_A_TERMINAL in complaint:  # This user has sudo, and so expects the lab to use it.
        task.say(f"The lab goes on without root. {how_to_get_root(task)}")
    return {"ansible_facts": {"rockslab_become": not (found["root"] or complaint), "rockslab_root": not complaint}}


def has_root(task: Task) -> bool:
    return bool(task.variable("ansible_facts")["rockslab_root"])


def is_root(task: Task) -> bool:
    """The login user is root, so commands need no sudo."""
    return has_root(task) and not task.variable("ansible_facts")["rockslab_become"]


def how_to_get_root(task: Task) -> str:
    return str(session.load("way_to_root", task.host))


def _try_to_become_root(task: Task) -> str:
    """What went wrong, if anything did."""
    try:
        return "" if task.call("probe.survey.is_root") else "`become` gives another user than root"
    except (LabError, AnsibleError) as error:
        return str(error)
