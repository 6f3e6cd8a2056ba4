"""The doctor's first look at a host, with a shell alone: does it answer, and has it a Python that Ansible can use?"""

import re
import shlex

from ansible import constants
from ansible.errors import AnsibleError
from ansible.module_utils import basic

from rockslab.actions.task import Result, Task
from rockslab.build.packages import Distribution, families
from rockslab.errors import LabError

# Ansible names its own floor from core 2.17 on.
_OLDEST_PYTHON: tuple[int, ...] = getattr(basic, "_PY_MIN", (3, 6))


def run(task: Task) -> Result:
    given = task.variable("ansible_python_interpreter", "auto")
    pythons = constants.config.get_config_value("INTERPRETER_PYTHON_FALLBACK") if given.startswith("auto") else [given]
    managers = {family.install[0]: family for family in families().values()}
    script = [
        " || ".join(f"{python} -V 2>&1" for python in pythons),
        *(f"command -v {manager} >/dev/null && echo has {manager}" for manager in managers),
        "echo uid $(id -u)",
    ]
    try:
        said = task.shell(f"sh -c {shlex.quote('; '.join(script))}")
    except AnsibleError as error:
        cause = error.message.strip().splitlines()[-1].rstrip(".")
        raise LabError(f"not ready. It cannot be reached: {cause}. Check its address, user and key.") from None
    version = re.search(r"^Python (\d+)\.(\d+)", said, re.MULTILINE)
    if version and tuple(map(int, version.groups())) >= _OLDEST_PYTHON:
        return {}
    wanted = f"Python {'.'.join(map(str, _OLDEST_PYTHON))} or later"
    if version:
        raise LabError(
            f"not ready. It has {version[0]}, and this Ansible needs {wanted}. Install that, or use Ansible 9."
        )
    if not given.startswith("auto"):
        raise LabError(f"not ready. It lacks {given}. Install {wanted} there, or correct ansible_python_interpreter.")
    commands = [
        family.installation(Distribution(name=""), ["python"]).as_typed(with_sudo="uid 0" not in said.splitlines())
        for manager, family in managers.items()
        if f"has {manager}" in said
    ]
    raise LabError(f"not ready. It lacks {wanted}. " + (f"Run: {commands[0]}" if commands else "Install it."))
