"""Reach a host, find the login user's folders on the host, and whether `become` gives root."""

import re

from rockslab.actions.ansible_api import AnsibleError
from rockslab.actions.registered import Login
from rockslab.actions.task import Result, Task
from rockslab.actions.variables import read_host_settings
from rockslab.errors import LabError
from rockslab.findings.playbooks import PlayWarning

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


def connect(task: Task) -> Result:
    task.connect()
    return {}


def login(task: Task) -> Result:
    settings = read_host_settings(task)
    user = task.call_as_login("probe.survey.login", **{name: getattr(settings, name) for name in _FOLDERS})
    complaint = "" if user["root"] else _try_to_become_root(task)
    way_to_root = _advice(complaint).format(user=user["user"]) if complaint else ""
    if complaint and task.has_become_password():
        raise LabError(f"A sudo password was given, but the lab did not get root. {way_to_root}")
    if _NEEDS_A_TERMINAL in complaint:  # This user has sudo, and so expects the lab to use it.
        task.say(PlayWarning.SUDO_NEEDS_A_TERMINAL(way_to_root=way_to_root).text)
    return Login(
        **{name: user[name] for name in _FOLDERS},
        lock_name=settings.lock_name,
        hang_limit=settings.hang_limit,
        reconnect_limit=settings.reconnect_limit,
        has_root=not complaint,
        become=not (user["root"] or complaint),
        way_to_root=way_to_root,
    ).result()


def _advice(complaint: str) -> str:
    return next(advice for pattern, advice in _WAYS_TO_ROOT if re.search(pattern, complaint))


def _try_to_become_root(task: Task) -> str:
    """What went wrong, if anything did."""
    try:
        return "" if task.call("probe.survey.is_root") else "`become` gives another user than root"
    except (LabError, AnsibleError) as error:
        return str(error)
