"""What the control node must know of a host to choose its packages."""

import glob
import re
from typing import Dict

from rockslab.host import Json, programs
from rockslab.host.files import read

_CHECK_LIMIT_SECONDS = 120


def look(checks: Dict[str, str], compiler: str, manager: str = "") -> Json:
    """The repositories are read from their files, because dnf itself would write a log and a cache."""
    definitions = "\n".join(map(read, sorted(glob.glob("/etc/yum.repos.d/*.repo"))))
    return {
        "checks": {
            name: programs.attempt(["sh", "-c", script], {"CXX": compiler}, _CHECK_LIMIT_SECONDS)
            for name, script in checks.items()
        },
        "has_manager": bool(manager and programs.find(manager)),
        "repositories": re.findall(r"^\[([\w.:-]+)\]", definitions, re.MULTILINE),
    }
