"""Runs every action of the collection. meta/runtime.yml leads each name here, and plugins/modules/ documents each."""

from typing import Any

from ansible.plugins.action import ActionBase

from rockslab.actions.catalog import perform
from rockslab.actions.task import Task


class ActionModule(ActionBase):
    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        return perform(Task(self, task_vars or {}))
