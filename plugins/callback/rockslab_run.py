"""What must happen even when every host has failed, or the user has pressed Ctrl-C."""

DOCUMENTATION = """
name: rockslab_run
type: aggregate
short_description: Ends a run with its report, and stops it on Ctrl-C
description: Notes why hosts failed, writes the report after the last task, and runs stop.yml after an interruption.
"""

import atexit
import json
import subprocess
import sys
from contextlib import suppress
from typing import Any

from ansible import constants, context
from ansible.plugins.callback import CallbackBase

# Without the package, the first task says how to get it. With it, each task's fork inherits these imports.
with suppress(ImportError):
    from rockslab import ROOT
    from rockslab.actions import finish, session
    from rockslab.results.store import Status


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "rockslab_run"
    CALLBACK_NEEDS_ENABLED = False

    def __init__(self) -> None:
        super().__init__()
        self._failures: dict[str, tuple[str, str]] = {}
        self._reached_a_host = False
        self._poll_seconds = constants.DEFAULT_INTERNAL_POLL_INTERVAL

    def v2_playbook_on_start(self, playbook: Any) -> None:
        atexit.register(self._stop)

    def v2_runner_on_start(self, host: Any, task: Any) -> None:
        self._reached_a_host = True
        # Each time that Ansible wakes to look for results, it takes CPU from a benchmark on the control node.
        is_timed = task.action == "rockslab" and task.args.get("stage") == "follow"
        constants.DEFAULT_INTERNAL_POLL_INTERVAL = max(self._poll_seconds, 0.25 * is_timed)

    def v2_runner_on_failed(self, result: Any, ignore_errors: bool = False) -> None:
        if not ignore_errors:
            self._failures[result._host.get_name()] = ("failed", str(result._result.get("msg", "")))

    def v2_runner_on_unreachable(self, result: Any) -> None:
        self._failures[result._host.get_name()] = ("unreachable", str(result._result.get("msg", "")))

    def v2_playbook_on_stats(self, stats: Any) -> None:
        atexit.unregister(self._stop)
        if not self._reached_a_host:
            self._fail(
                "No host was named, so nothing was done. Pass an inventory with -i, or run from the lab's folder."
            )
        if "rockslab.actions.finish" not in sys.modules:
            return
        failures = {host: Status(state=state, error=error.strip()) for host, (state, error) in self._failures.items()}
        try:
            for summary in finish.summaries(failures):
                self._display.display(summary, stderr=constants.DEFAULT_STDOUT_CALLBACK.endswith("json"))
        except Exception as error:  # Ansible would turn it into a warning, and exit 0.
            self._fail(
                f"The report was not written: {error}\nThe raw files are kept; `rockslab report` makes it again."
            )

    def _fail(self, message: str) -> None:
        self._display.display(message, color=constants.COLOR_ERROR, stderr=True)
        sys.exit(2)

    def _stop(self) -> None:
        """Stop this playbook's jobs, with the user's own inventory and options."""
        jobs = session.load_all("claimed") if "rockslab.actions.finish" in sys.modules else []
        if not jobs:
            return
        self._display.display("Stopping. Ctrl-C again leaves the work running, for playbooks/stop.yml.", stderr=True)
        options = [word for word in sys.argv[1:] if word not in context.CLIARGS["args"]]
        variables = json.dumps({"rockslab_run": jobs, "rockslab_interrupted": constants.DEFAULT_LOCAL_TMP})
        with suppress(KeyboardInterrupt):
            subprocess.run([sys.executable, sys.argv[0], str(ROOT / "playbooks/stop.yml"), *options, "-e", variables])
