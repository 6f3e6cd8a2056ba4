"""The actions of the collection rockslab.lab, and how a task's arguments reach them.

An action is a function of the task and its arguments. plugins/modules/NAME.py documents it, and that documentation is
the specification against which the arguments are validated.
"""

import runpy
from collections.abc import Callable
from typing import Any, get_type_hints

import yaml
from pydantic import create_model

from rockslab import ROOT
from rockslab.actions import begin, build, collect, doctor, fit, job, login, packages, start, storage, survey
from rockslab.actions.draft import Draft
from rockslab.actions.registered import Registered, Surveyed
from rockslab.actions.task import Result, Task
from rockslab.errors import LabError, unknown
from rockslab.model import Model

_FUNCTIONS: tuple[Callable[..., Result], ...] = (
    login.connect,
    login.login,
    begin.begin,
    survey.survey,
    fit.size_work,
    fit.check_fit,
    packages.find_packages,
    packages.plan_packages,
    packages.confirm_packages,
    survey.go_without,
    storage.list_drives,
    storage.read_storage,
    storage.plan_provisioning,
    storage.provision,
    storage.find_journal,
    storage.plan_teardown,
    storage.tear_down,
    build.offer_builds,
    build.build,
    start.start,
    job.follow,
    collect.collect,
    doctor.find_python,
    doctor.doctor,
)
ACTIONS = {function.__name__: function for function in _FUNCTIONS}


def documented(action: str, section: str) -> Any:
    """`section` is DOCUMENTATION, EXAMPLES or RETURN."""
    return yaml.safe_load(runpy.run_path(str(ROOT / f"plugins/modules/{action}.py"))[section])


def perform(task: Task) -> Result:
    """A refusal has the key `refusal`, and the rockslab_quiet callback prints its message as it is."""
    name = task.action.rpartition(".")[2]
    try:
        if name not in ACTIONS:
            raise unknown("action", name, ACTIONS)
        return ACTIONS[name](task, **_arguments(task, name))
    except LabError as error:
        message = str(error)
    except OSError as error:
        message = f"On the control node: {error}. Fix this and run the playbook again."
    return {"failed": True, "msg": message, "refusal": True}


def _arguments(task: Task, name: str) -> dict[str, Any]:
    """As the types that the action's function declares."""
    types = get_type_hints(ACTIONS[name])
    for argument, kind in types.items():
        if isinstance(kind, type) and issubclass(kind, Registered) and _is_absent(task.arguments.get(argument)):
            raise kind.must_come_first()
    specification = documented(name, "DOCUMENTATION").get("options", {})
    given = {}
    for argument, value in task.valid_arguments(specification).items():
        if isinstance(value, list):
            given[argument] = [item for item in value if not _is_absent(item)]
        elif not _is_absent(value):
            given[argument] = value
    fields: dict[str, Any] = {argument: (types[argument], ...) for argument in given}
    # As in a stored run, unknown keys are ignored: Ansible adds some to each result, such as `changed`.
    return dict(create_model("Arguments", __base__=Model, **fields).read_stored(given, task.action))


def _is_absent(value: Any) -> bool:
    """Ansible also registers a task that was skipped or has failed."""
    if isinstance(value, dict):
        return any(value.get(key) is True for key in ("skipped", "failed", "unreachable"))
    return value is None


def prepare() -> None:
    """Ansible forks for each task of each host, so what is done before that is done once."""
    for model in (Draft, Surveyed):
        model.model_rebuild()
