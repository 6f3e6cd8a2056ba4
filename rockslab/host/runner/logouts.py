"""Keeping a runner alive on a host whose systemd ends all processes of a session at its logout."""

import os
import pwd
from typing import List

from rockslab.host import Refusal, programs

_LOGIND = ("org.freedesktop.login1", "/org/freedesktop/login1", "org.freedesktop.login1.Manager")
_OWN_SCOPE = ["systemd-run", "--scope", "--quiet"]


def prefix_to_survive(is_detached: bool) -> List[str]:
    """The words that start a program outside the login session, where that is needed."""
    if not _ends_processes():
        return []
    if os.geteuid() == 0:
        return _OWN_SCOPE
    user = pwd.getpwuid(os.geteuid()).pw_name
    if is_detached and not os.path.exists("/var/lib/systemd/linger/" + user):
        raise Refusal(
            "This host has KillUserProcesses=yes, so a detached run would end with its SSH session.\n"
            f"Run `loginctl enable-linger {user}` on the host, or leave `detach` out."
        )
    # The user's own systemd outlives a session by ten seconds, and the control node logs in again before that.
    users_scope = [*_OWN_SCOPE, "--user"]
    try:
        programs.run(*users_scope, "true")
    except Refusal:  # This user has no systemd of their own, so the job lasts as long as the connection.
        if is_detached:
            raise
        return []
    return users_scope


def _ends_processes() -> bool:
    if not os.path.isdir("/run/systemd/system"):
        return False
    try:
        return programs.run("busctl", "get-property", *_LOGIND, "KillUserProcesses").split() == ["b", "true"]
    except Refusal:  # The host has no logind.
        return False
