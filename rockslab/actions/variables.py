"""Reading the lab's variables from Ansible."""

from collections.abc import Iterable, Iterator
from typing import Any

from rockslab.actions.task import Task
from rockslab.errors import LabError, nearest
from rockslab.findings.playbooks import PlayWarning
from rockslab.machine.storage.guard import Wipe
from rockslab.plan.variables import all_variables, engine_variables, settings_from
from rockslab.request.settings import HostSettings, MachineSettings, Settings
from rockslab.request.variables import PREFIX

_INTERNAL = ("builds", "failure_file", "interrupted", "result")
"""Prefixed names that the lab itself sets."""


def _given(task: Task, names: Iterable[str]) -> dict[str, Any]:
    return {name: value for name in names if (value := task.setting(name)) not in (None, "")}


def _of_run() -> list[str]:
    return [*Settings.declared(), *engine_variables()]


def read_settings(task: Task) -> Settings:
    """`suite` is how a suite's playbook names its scenarios, so that `scenarios` can narrow them from anywhere."""
    given, suite = _given(task, _of_run()), task.setting("suite", task.variable("_rockslab_suite", ()))
    if given.get("profile", "cpu") != "cpu" and "profile" in task.inventory_variables() - set(task.extra_variables()):
        del given["profile"]  # Many inventories use this name for something else, such as an AWS profile.
    return settings_from({"scenarios": suite} | given)


def read_host_settings(task: Task) -> HostSettings:
    return HostSettings.among(_given(task, HostSettings.declared()))


def asked_for(task: Task) -> list[str]:
    """The variables that must apply to this run. An inventory serves several suites, so its variables need not."""
    given = _given(task, [name for name, variable in all_variables().items() if variable.needs or variable.engines])
    after_e = own_names(task, task.extra_variables()).values()
    if all(name in after_e for name in given):  # This spares a large fleet a look at every host's variables.
        return list(given)
    in_inventory = own_names(task, task.inventory_variables()).values()
    return [name for name in given if name in after_e or name not in in_inventory]


def given_to_run(task: Task) -> dict[str, Any]:
    """The variables that every reading of one run must find unchanged."""
    names = [*_of_run(), *HostSettings.declared()]
    return _given(task, [name for name in names if not all_variables()[name].may_hold_the_time])


def read_wipe(task: Task) -> Wipe:
    """`-e wipe=false` protects drives, so it is never ignored."""
    if "wipe" in task.extra_variables() and task.variable("wipe") != task.setting("wipe"):
        raise LabError("The lab reads `rockslab_wipe` here, so -e wipe would be ignored. Use -e rockslab_wipe instead.")
    return Wipe.read(task.setting("wipe"))


def read_fstab(task: Task) -> str:
    return MachineSettings.among(_given(task, ["storage_fstab"])).storage_fstab


def read_journal_path(task: Task) -> str:
    return MachineSettings.among(_given(task, ["storage_journal"])).storage_journal


def own_names(task: Task, names: Iterable[str]) -> dict[str, str]:
    """Those that may be meant for the lab, each with its short form."""
    reads_short = task.reads_short_names()
    short_by_name = {}
    for name in names:
        short = name.removeprefix(PREFIX)
        if name.startswith(PREFIX):
            is_for_the_lab = short not in _INTERNAL
        else:
            is_for_the_lab = reads_short and not name.startswith("ansible_")
        if is_for_the_lab:
            short_by_name[name] = short
    return short_by_name


def _unknown(task: Task, names: Iterable[str], cutoff: float) -> Iterator[tuple[str, str]]:
    """Each name that the lab does not read, with the nearest that it does, if there is one."""
    for name, short in own_names(task, names).items():
        if short not in all_variables():
            guess = nearest(short, all_variables(), cutoff=cutoff)
            yield name, name.removesuffix(short) + guess if guess else ""


def _overruled(task: Task) -> list[str]:
    """The short names after -e that lose against their `rockslab_` name."""
    short = all_variables().keys() & own_names(task, task.extra_variables())
    return [name for name in sorted(short) if task.variable(PREFIX + name) not in (None, task.variable(name))]


def refuse_misspelt(task: Task) -> None:
    """Ansible ignores a variable that nothing reads. One that is far from all of ours may be the inventory's."""
    if "_raw_params" in task.extra_variables():
        given = task.variable("_raw_params")
        raise LabError(f"-e needs name=value, and got {given!r}. Put quotes round a value with spaces.")
    if task.reads_short_names() and task.variable("prefixed_only") is not None:
        raise LabError("There is no variable 'prefixed_only'. Did you mean 'rockslab_prefixed_only'?")
    for name, guess in _unknown(task, task.extra_variables(), cutoff=0.72):
        if guess:
            raise LabError(f"There is no variable {name!r}. Did you mean {guess!r}?")


def warn_of_misspelt(task: Task) -> None:
    """An inventory also serves other playbooks, so a near name in it is not refused."""
    for name in _overruled(task):
        task.warn(PlayWarning.VARIABLE_OVERRULED(name=name, winner=PREFIX + name))
    for name, _ in _unknown(task, task.extra_variables(), cutoff=1):
        task.warn(PlayWarning.VARIABLE_UNKNOWN(name=name))
    for name, guess in _unknown(task, sorted(task.inventory_variables()), cutoff=0.8):
        if guess:
            task.warn(PlayWarning.VARIABLE_MISSPELT(name=name, guess=guess))
