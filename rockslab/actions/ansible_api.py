"""All that the actions and callbacks use of Ansible's Python. Much of it is private, and can change in a release."""

import inspect
import json
import os
import shlex
import signal
import sys
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

from ansible import constants, context, errors
from ansible.executor.task_queue_manager import FinalQueue
from ansible.module_utils import basic
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.plugins.loader import callback_loader
from ansible.release import __version__
from ansible.utils.display import Display

from rockslab.errors import LabError
from rockslab.findings import Finding

AnsibleError: type[Exception] = errors.AnsibleError
Unreachable: type[Exception] = errors.AnsibleConnectionFailure

# Ansible names its own floor from core 2.17 on.
OLDEST_PYTHON: tuple[int, ...] = getattr(basic, "_PY_MIN", (3, 6))
# Before core 2.19, a template's text such as `[1]` would become a list.
_AS_TYPED = {"convert_data": False} if tuple(map(int, __version__.split(".")[:2])) < (2, 19) else {}


def plain_data(value: Any) -> Any:
    """Without Ansible's own types, which mark a text as safe or unsafe to template."""
    return json.loads(json.dumps(value, default=str))


def message_of(error: Exception) -> str:
    return str(getattr(error, "message", error))


class AnsibleTask:
    """One task on one host, as an action plugin sees it."""

    def __init__(self, action: Any, variables: dict[str, Any]) -> None:
        self._action = action
        self._variables = variables
        self._templar = action._templar
        self._play = action._task.get_play()
        self.host: str = str(variables["inventory_hostname"])
        self.action: str = str(action._task.action)
        self.arguments: dict[str, Any] = plain_data(action._task.args)
        self.check_mode: bool = action._task.check_mode
        self.play_id: str = self._play._uuid

    def valid_arguments(self, specification: dict[str, Any]) -> Any:
        """The arguments with their defaults. The specification has the form of a module's `options`."""
        validation = ArgumentSpecValidator(specification).validate(self.arguments)
        if validation.error_messages:
            problems = " ".join(validation.error_messages)
            raise LabError(f"{self.action} got wrong arguments: {problems}\n`ansible-doc {self.action}` lists them.")
        return validation.validated_parameters

    def hosts_move_together(self) -> bool:
        return self._play.strategy.rpartition(".")[2] not in ("free", "host_pinned")

    def variable(self, name: str, default: Any = None) -> Any:
        """An Ansible variable of this host, templated, as plain Python data."""
        if name not in self._variables:
            return default
        try:
            return plain_data(self._templar.template(self._variables[name], **_AS_TYPED))
        except AnsibleError as error:
            raise LabError(f"Ansible cannot read the variable `{name}`: {message_of(error)}") from None

    def fact(self, name: str, default: str = "") -> str:
        return str(self._variables["ansible_facts"].get(name, default))

    @cached_property
    def environment(self) -> dict[str, str]:
        """What Ansible's `environment` keyword sets for this task."""
        environment: dict[str, Any] = {}
        try:
            self._action._compute_environment_string(environment)
        except AnsibleError as error:
            raise LabError(f"Ansible cannot read the play's `environment`: {message_of(error)}") from None
        return {str(name): str(value) for name, value in environment.items()}

    def of_host(self, name: str) -> Self:
        """This task with the variables that another host of the play has. It cannot reach that host."""
        if name == self.host:
            return self
        task, other = self._action._task, copy(self)
        manager = task.get_variable_manager()
        other.host = name
        other._variables = manager.get_vars(play=self._play, host=manager._inventory.get_host(name), task=task)
        other._templar = self._templar.copy_with_new_env(available_variables=other._variables)
        return other

    def extra_variables(self) -> list[str]:
        """The names given with `-e`."""
        return list(self._action._task.get_variable_manager().extra_vars)

    def play_variables(self) -> set[str]:
        """The names in the play's `vars`."""
        return set(self._play.vars)

    def role_variables(self) -> set[str]:
        """The names that were passed to this task's role, or to an include around it."""
        task = self._action._task
        return {*task.get_vars(), *(task._role.get_role_params() if task._role else ())}

    def inventory_variables(self) -> set[str]:
        """The names that any host of the play has, but for those given with `-e`."""
        hostvars, hosts = self._variables["hostvars"], self.variable("ansible_play_hosts_all")
        return {str(name) for host in hosts for name in hostvars[host]} - set(self.extra_variables())

    def warn(self, warning: Finding) -> None:
        """From core 2.19 on, Ansible's own warnings are shown only with their task, and the lab hides most tasks."""
        Display().display(f"[WARNING]: {warning}", color=constants.COLOR_WARN, stderr=True)

    def say(self, line: str) -> None:
        """Print at once, while the task is still running."""
        show(f"{self.host}: {line}")

    def has_become_password(self) -> bool:
        become = self._action._connection.become
        return bool(become and become.get_option("become_pass", playcontext=self._action._play_context))

    def shell(self, command: str) -> str:
        """What a command prints on the host, as the login user. It needs no Python there."""
        return str(self._action._low_level_execute_command(command, sudoable=False)["stdout"])

    def execute(self, command: str, standard_input: bytes, become: bool) -> Any:
        """Without pipelining, only `ssh` passes standard input on. Other connections get it as a file."""
        action = self._action
        if action._connection.transport == "ssh" or action._is_pipelining_enabled("new"):
            return action._low_level_execute_command(command, in_data=standard_input, sudoable=become)
        folder = action._make_tmp_path()
        try:
            path = action._transfer_data(f"{folder}/input", standard_input)
            return action._low_level_execute_command(f"{command} < {shlex.quote(path)}", sudoable=become)
        finally:
            action._remove_tmp_path(folder, force=True)

    def put_file(self, local: str, remote: str) -> None:
        self._action._connection.put_file(local, remote)

    def fetch_file(self, remote: str, local: str) -> None:
        self._action._connection.fetch_file(remote, local)


class TaskEvent(NamedTuple):
    """What a callback is told of one task on one host."""

    host: str
    action: str
    is_run_once: bool
    task_variables: dict[str, Any]
    result: dict[str, Any]

    @classmethod
    def of(cls, result: Any) -> Self:
        task = result._task
        return cls(result._host.get_name(), task.action, bool(task.run_once), task.vars, result._result)


def show(text: str, is_error: bool = False, stderr: bool = False) -> None:
    Display().display(text, color=constants.COLOR_ERROR if is_error else None, stderr=stderr)


def is_verbose() -> bool:
    return bool(Display().verbosity)


def prints_json() -> bool:
    return bool(constants.DEFAULT_STDOUT_CALLBACK.endswith("json"))


def pythons_to_try() -> list[str]:
    return list(constants.config.get_config_value("INTERPRETER_PYTHON_FALLBACK"))


def temporary_folder() -> Path:
    """Ansible makes it for each `ansible-playbook`, for its owner alone, and removes it at the end."""
    return Path(constants.DEFAULT_LOCAL_TMP)


def playbooks() -> list[str]:
    """As the command line names them."""
    return list(context.CLIARGS["args"])


def command_for(playbook: str) -> list[str]:
    """The running command with its inventory and options, for another playbook."""
    options = [word for word in sys.argv[1:] if word not in playbooks()]
    return [sys.executable, sys.argv[0], playbook, *options]


def poll_at_most_every(seconds: float) -> None:
    """How long Ansible sleeps between two looks for the results of its workers, unless it is set to sleep longer."""
    configured = constants.config.get_config_value("DEFAULT_INTERNAL_POLL_INTERVAL")
    constants.DEFAULT_INTERNAL_POLL_INTERVAL = max(configured, seconds)


def finish_messages_before_ctrl_c() -> None:
    """A worker that Ctrl-C ends while it sends a message keeps the queue's lock, and Ansible waits for it for ever."""
    put = FinalQueue.put

    def put_whole(queue: Any, message: Any) -> None:
        blocked_before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            put(queue, message)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, blocked_before)

    FinalQueue.put = put_whole


def go_on_if_output_closes() -> None:
    """A closed pipe, as after `| head`, ends the thread that reads results, and Ansible waits for them for ever."""
    display = Display.display

    def display_or_drop(
        screen: Any, msg: str, color: Any = None, stderr: bool = False, *more: Any, **named: Any
    ) -> None:
        try:
            display(screen, msg, color, stderr, *more, **named)
        except BrokenPipeError:
            closed = sys.stderr if stderr else sys.stdout
            os.dup2(os.open(os.devnull, os.O_WRONLY), closed.fileno())

    Display.display = display_or_drop


def start_play_silently(callback: Any, play: Any) -> None:
    """The default callback needs the play for its later lines."""
    callback._play = play


def use_if_unconfigured(config: Path) -> None:
    """Where Ansible found no ansible.cfg, take from this one the options that it has not read yet, such as SSH's."""
    if not constants.CONFIG_FILE:
        constants.config._config_file = str(config)


def replace_default_output(name: str) -> None:
    """Print with another callback, unless the user chose one. It must be called while Ansible loads its callbacks."""
    _, origin = constants.config.get_config_value_and_origin("DEFAULT_STDOUT_CALLBACK")
    if origin != "default":
        return
    frame = inspect.currentframe()
    while frame and frame.f_code.co_name != "load_callbacks":
        frame = frame.f_back
    assert frame
    queue = frame.f_locals["self"]
    # Early releases keep the stdout callback apart, and later ones first in the list.
    default = getattr(queue, "_stdout_callback", None) or queue._callback_plugins[0]
    default.disabled = True
    callback = callback_loader.get(name)
    callback.set_options(direct={"display_ok_hosts": False, "display_skipped_hosts": False, "result_format": "yaml"})
    if hasattr(callback, "_init_callback_methods"):
        callback._init_callback_methods()
    queue._callback_plugins.append(callback)
