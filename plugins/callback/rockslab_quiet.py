"""Ansible's usual output, less what says nothing."""

DOCUMENTATION = """
name: rockslab_quiet
type: stdout
short_description: The default output, with failures as plain messages
description: Prints changes and failures a line each, without banners. With -v it is the default output.
extends_documentation_fragment: [default_callback, result_format_callback]
"""

from typing import Any

from ansible import constants
from ansible.plugins.callback.default import CallbackModule as Default


class CallbackModule(Default):
    CALLBACK_NAME = "rockslab_quiet"
    _last_refusal = ""

    def v2_playbook_on_play_start(self, play: Any) -> None:
        if self._display.verbosity:
            super().v2_playbook_on_play_start(play)
        self._play = play

    def v2_playbook_on_include(self, included_file: Any) -> None:
        if self._display.verbosity:
            super().v2_playbook_on_include(included_file)

    def v2_playbook_on_no_hosts_remaining(self) -> None:
        pass

    def v2_runner_on_ok(self, result: Any) -> None:
        if self._display.verbosity or not (_is_stage(result) or result._task.action.endswith("include_tasks")):
            super().v2_runner_on_ok(result)

    def v2_runner_on_failed(self, result: Any, ignore_errors: bool = False) -> None:
        if self._display.verbosity or not result._result.get("refusal"):
            super().v2_runner_on_failed(result, ignore_errors)
        else:
            of_all = result._task.run_once or result._result["refusal"] == "of all hosts"
            line = result._result["msg"] if of_all else f"{result._host.get_name()}: {result._result['msg']}"
            if line != self._last_refusal:
                self._display.display(line, color=constants.COLOR_ERROR)
            self._last_refusal = line


def _is_stage(result: Any) -> bool:
    """A stage says what it does in its own words."""
    return bool(result._task.action == "rockslab")
