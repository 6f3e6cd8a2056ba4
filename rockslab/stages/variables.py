"""Reading the lab's variables from Ansible."""

from functools import cache
from typing import Any

import yaml

from rockslab import ROOT
from rockslab.engines import engine_named, engine_names
from rockslab.errors import LabError, nearest
from rockslab.scenario.settings import HostSettings, Settings
from rockslab.stages.task import Task


def _given(task: Task, names: list[str]) -> dict[str, Any]:
    return {name: value for name in names if (value := task.variable(name)) not in (None, "")}


def _engine_variables() -> list[str]:
    return [variable for name in engine_names() for variable in engine_named(name).variables]


def read_settings(task: Task) -> Settings:
    """`suite` is how a suite's playbook names its scenarios, so that `scenarios` can narrow them from anywhere."""
    given = _given(task, Settings.variables())
    if given.get("profile", "cpu") != "cpu" and "profile" in task.inventory_variables() - set(task.extra_variables()):
        del given["profile"]  # Many inventories use this name for something else, such as an AWS profile.
    defaults = {"scenarios": task.variable("suite", ()), "engine_variables": _given(task, _engine_variables())}
    return Settings.read(defaults | given, "Variables")


def read_host_settings(task: Task) -> HostSettings:
    return HostSettings.read(_given(task, list(HostSettings.model_fields)), "Variables")


@cache
def known_variables() -> frozenset[str]:
    specs = [yaml.safe_load(path.read_text(encoding="utf-8")) for path in ROOT.glob("roles/*/meta/argument_specs.yml")]
    of_roles = {
        name
        for spec in specs
        for entry in spec.get("argument_specs", spec).values()
        for name in entry.get("options", ())
    }
    return frozenset({*Settings.variables(), *HostSettings.model_fields, *_engine_variables(), *of_roles})


def refuse_misspelt(task: Task) -> None:
    """Ansible ignores a variable that nothing reads. One that is far from all of ours may be the inventory's."""
    known = known_variables()
    for name in task.extra_variables():
        if name == "_raw_params":
            raise LabError(
                f"-e needs name=value, and got {task.variable(name)!r}. Put quotes round a value with spaces."
            )
        if (
            name not in known
            and not name.startswith(("ansible_", "rockslab_"))
            and (guess := nearest(name, known, cutoff=0.72))
        ):
            raise LabError(f"There is no variable {name!r}. Did you mean {guess!r}?")


def warn_of_misspelt(task: Task) -> None:
    """An inventory also serves other playbooks, so a near name in it is not refused."""
    known = known_variables()
    for name in task.extra_variables():
        if name not in known and not name.startswith(("ansible_", "rockslab_")):
            task.warn(f"The lab has no variable {name!r}, so -e {name} changes nothing, unless your inventory uses it.")
    for name in sorted(task.inventory_variables() - known):
        if not name.startswith("ansible_") and (guess := nearest(name, known, cutoff=0.8)):
            task.warn(f"The inventory sets {name!r}, which the lab does not read. Did you mean {guess!r}?")
