"""Reading the lab's variables from Ansible."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

import yaml

from rockslab import ROOT
from rockslab.actions import session
from rockslab.actions.task import PREFIX, Task
from rockslab.engines import engine_named, engine_names
from rockslab.errors import LabError, nearest
from rockslab.machine.storage.guard import Wipe
from rockslab.request.settings import HostSettings, Settings

_INTERNAL = ("become", "builds", "detached", "failure_file", "in_step", "interrupted", "result", "root")
"""Prefixed names that the lab itself sets."""


def _given(task: Task, names: list[str]) -> dict[str, Any]:
    return {name: value for name in names if (value := task.setting(name)) not in (None, "")}


def _engine_variables() -> list[str]:
    return [variable for name in engine_names() for variable in engine_named(name).variables]


def read_settings(task: Task) -> Settings:
    """`suite` is how a suite's playbook names its scenarios, so that `scenarios` can narrow them from anywhere."""
    given, suite = _given(task, Settings.variables()), task.setting("suite", task.variable("_rockslab_suite", ()))
    if given.get("profile", "cpu") != "cpu" and "profile" in task.inventory_variables() - set(task.extra_variables()):
        del given["profile"]  # Many inventories use this name for something else, such as an AWS profile.
    defaults = {"scenarios": suite, "engine_variables": _given(task, _engine_variables())}
    return Settings.read(defaults | given, "Variables")


def read_host_settings(task: Task) -> HostSettings:
    return HostSettings.read(_given(task, list(HostSettings.model_fields)), "Variables")


def given_to_run(task: Task) -> dict[str, Any]:
    """Without the run's name and place, which may hold the time and so differ at each reading."""
    names = [*Settings.variables(), *HostSettings.model_fields, *_engine_variables()]
    return _given(task, [name for name in names if name not in ("label", "results_dir")])


def refuse_late_settings(task: Task) -> None:
    play, _, earlier = session.require("given", task.host, "probe")
    unseen = own_names(task, task.role_variables().union(task.play.vars if play != task.play._uuid else ())).values()
    if late := [name for name, value in given_to_run(task).items() if name in unseen and value != earlier.get(name)]:
        raise LabError(f"`{late[0]}` was set after the role `probe` read it. Set it for the whole play, or on `probe`.")


def read_wipe(task: Task) -> Wipe:
    """`-e wipe=false` protects drives, so it is never ignored."""
    if "wipe" in task.extra_variables() and task.variable("wipe") != task.setting("wipe"):
        raise LabError("The lab reads `rockslab_wipe` here, so -e wipe would be ignored. Use -e rockslab_wipe instead.")
    return Wipe.read(task.setting("wipe"))


def read_fstab(task: Task) -> str:
    return str(task.setting("storage_fstab", "/etc/fstab"))


def read_journal_path(task: Task) -> str:
    return str(task.setting("storage_journal", "/var/lib/rockslab/storage.json"))


@cache
def known_variables() -> frozenset[str]:
    """By their short names. A test holds the roles' defaults, their specs and the settings together."""
    defaults = [yaml.safe_load(path.read_text(encoding="utf-8")) for path in ROOT.glob("roles/*/defaults/main.yml")]
    return frozenset({*_engine_variables(), *(name.removeprefix(PREFIX) for names in defaults for name in names)})


def own_names(task: Task, names: Iterable[str]) -> dict[str, str]:
    """Those that may be meant for the lab, each with its short form."""
    reads_short = task.reads_short_names()
    return {
        name: name.removeprefix(PREFIX)
        for name in names
        if (name.removeprefix(PREFIX) not in _INTERNAL if name.startswith(PREFIX) else reads_short)
        and not name.startswith("ansible_")
    }


def _unknown(task: Task, names: Iterable[str], cutoff: float) -> Iterator[tuple[str, str]]:
    """Each name that the lab does not read, with the nearest that it does, if there is one."""
    for name, short in own_names(task, names).items():
        if short not in known_variables():
            guess = nearest(short, known_variables(), cutoff=cutoff)
            yield name, name.removesuffix(short) + guess if guess else ""


def _overruled(task: Task) -> list[str]:
    """The short names after -e that lose against their `rockslab_` name."""
    short = known_variables().intersection(own_names(task, task.extra_variables()))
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
        task.warn(f"-e {name} changes nothing, because `{PREFIX}{name}` is set and wins.")
    for name, _ in _unknown(task, task.extra_variables(), cutoff=1):
        task.warn(f"The lab has no variable {name!r}, so -e {name} changes nothing, unless your inventory uses it.")
    for name, guess in _unknown(task, sorted(task.inventory_variables()), cutoff=0.8):
        if guess:
            task.warn(f"The inventory sets {name!r}, which the lab does not read. Did you mean {guess!r}?")
