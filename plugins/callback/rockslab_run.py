"""What must happen even when every host has failed, or the user has pressed Ctrl-C."""

DOCUMENTATION = """
name: rockslab_run
type: aggregate
short_description: Ends a run with its report, and stops it on Ctrl-C
description:
  - Notes why hosts failed, writes the report after the last task, and runs rockslab.lab.stop after an interruption.
  - The collection's playbooks load it themselves. For a playbook of your own, add it to C(callbacks_enabled).
"""

import atexit
import shlex
import sys
from typing import Any

from ansible.plugins.callback import CallbackBase

from rockslab import COLLECTION, ROOT
from rockslab.actions import ansible_api, catalog, finish
from rockslab.actions.ansible_api import TaskEvent, show
from rockslab.actions.ledger import Ledger
from rockslab.results.store import Status

# Each time that Ansible wakes to look for results, it takes CPU from a benchmark on the control node.
_POLL_SECONDS = {f"{COLLECTION}.follow": 0.25}


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "rockslab_run"
    CALLBACK_NEEDS_ENABLED = False

    def __init__(self) -> None:
        super().__init__()
        self._failures: dict[str, Status] = {}
        self._reached_a_host = False
        ledger = Ledger.of_this_playbook()
        # Ansible loads this callback twice if it is both enabled by name and found in a folder of callbacks.
        self.disabled = ledger.path.exists()
        if self.disabled:
            return
        ledger.path.touch()
        catalog.prepare()
        if all(playbook.startswith(f"{COLLECTION}.") for playbook in ansible_api.playbooks()):
            ansible_api.replace_default_output(f"{COLLECTION}.rockslab_quiet")
            ansible_api.use_if_unconfigured(ROOT / "ansible.cfg")

    def v2_playbook_on_start(self, playbook: Any) -> None:
        ansible_api.finish_messages_before_ctrl_c()
        ansible_api.go_on_if_output_closes()
        atexit.register(finish.stop_jobs)

    def v2_runner_on_start(self, host: Any, task: Any) -> None:
        self._reached_a_host = True
        ansible_api.poll_at_most_every(_POLL_SECONDS.get(task.action, 0))

    def v2_runner_on_failed(self, result: Any, ignore_errors: bool = False) -> None:
        if not ignore_errors:
            self._note_failure("failed", TaskEvent.of(result))

    def v2_runner_on_unreachable(self, result: Any) -> None:
        self._note_failure("unreachable", TaskEvent.of(result))

    def v2_playbook_on_stats(self, stats: Any) -> None:
        atexit.unregister(finish.stop_jobs)
        if not self._reached_a_host:
            # Ansible's own search for a Python can find a shim of pyenv that does not run.
            python = shlex.quote(f"ansible_python_interpreter={shlex.quote(sys.executable)}")
            _fail(
                "No host was named, so nothing was done. Pass an inventory with -i, or run from the lab's folder.\n"
                f"To use this machine, add: -i localhost, -c local -e {python}"
            )
        try:
            for summary in finish.summaries(self._failures):
                show(summary, stderr=ansible_api.prints_json())
        except Exception as error:  # Ansible would turn it into a warning, and exit 0.
            _fail(f"The report was not written: {error}\nThe raw files are kept; `rockslab report` makes it again.")

    def _note_failure(self, state: str, event: TaskEvent) -> None:
        self._failures[event.host] = Status(state=state, error=str(event.result.get("msg", "")).strip())


def _fail(message: str) -> None:
    show(message, is_error=True, stderr=True)
    sys.exit(2)
