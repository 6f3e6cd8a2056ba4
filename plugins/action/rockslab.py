"""The lab's one action plugin: `rockslab: {stage: NAME}` runs `rockslab.actions.NAME.run`."""

from importlib import import_module
from typing import Any

from ansible.plugins.action import ActionBase


def _refusal(message: str) -> dict[str, Any]:
    """The rockslab_quiet callback prints it as it is."""
    return {"failed": True, "msg": message, "refusal": True}


class ActionModule(ActionBase):
    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        try:
            from rockslab.actions import session
            from rockslab.actions.task import Task
            from rockslab.errors import LabError
        except ImportError:
            return _refusal(
                "This Ansible lacks rockslab. Activate the environment that has it: `. .venv/bin/activate`."
            )
        stage = import_module(f"rockslab.actions.{self._task.args['stage']}")
        try:
            task = Task(self, task_vars or {})
            session.select([0, *session.runs_of(task.host)][-1])
            return dict(stage.run(task) or {})
        except LabError as error:
            return _refusal(str(error))
        except OSError as error:
            return _refusal(f"On the control node: {error}. Fix this and run the playbook again.")
