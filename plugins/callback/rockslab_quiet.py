"""Ansible's usual output, less what says nothing."""

DOCUMENTATION = """
name: rockslab_quiet
type: stdout
short_description: The default output, with failures as plain messages
description: Prints changes and failures a line each, without banners. With -v it is the default output.
extends_documentation_fragment: [default_callback, result_format_callback]
"""

import sys
from typing import Any

from ansible.plugins.callback.default import CallbackModule as Default

try:
    from rockslab import COLLECTION
    from rockslab.actions.ansible_api import TaskEvent, is_verbose, show, start_play_silently
except ImportError:
    sys.exit("This Ansible lacks rockslab. Activate the environment that has it: `. .venv/bin/activate`.")


class CallbackModule(Default):
    CALLBACK_NAME = "rockslab_quiet"

    def __init__(self) -> None:
        super().__init__()
        self._last_refusal = ""
        self._waiting_lines: set[str] = set()

    def v2_playbook_on_play_start(self, play: Any) -> None:
        if is_verbose():
            super().v2_playbook_on_play_start(play)
        else:
            start_play_silently(self, play)

    def v2_playbook_on_include(self, included_file: Any) -> None:
        if is_verbose():
            super().v2_playbook_on_include(included_file)

    def v2_playbook_on_no_hosts_remaining(self) -> None:
        pass

    def v2_runner_on_ok(self, result: Any) -> None:
        """An action of the lab says what it does in its own words."""
        action = TaskEvent.of(result).action
        if is_verbose() or not (
            action.startswith(f"{COLLECTION}.") or action.endswith(("include_tasks", "include_role"))
        ):
            super().v2_runner_on_ok(result)

    def v2_runner_retry(self, result: Any) -> None:
        """A task that says why it waits gets that one line, and not a line for each try."""
        event = TaskEvent.of(result)
        reason = event.task_variables.get("_rockslab_waits_because")
        if is_verbose() or not reason:
            super().v2_runner_retry(result)
        elif (line := f"{event.host}: {reason}") not in self._waiting_lines:
            self._waiting_lines.add(line)
            show(line)

    def v2_runner_on_failed(self, result: Any, ignore_errors: bool = False) -> None:
        event = TaskEvent.of(result)
        if is_verbose() or not event.result.get("refusal"):
            super().v2_runner_on_failed(result, ignore_errors)
            return
        is_of_all_hosts = event.is_run_once or event.result["refusal"] == "of all hosts"
        line = event.result["msg"] if is_of_all_hosts else f"{event.host}: {event.result['msg']}"
        if line != self._last_refusal:
            show(line, is_error=True)
        self._last_refusal = line
