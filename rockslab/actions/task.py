"""A stage's view of Ansible: variables in, calls to the host, lines out."""

import io
import json
import re
import shlex
import signal
import time
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from copy import copy
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from ansible import constants
from ansible.errors import AnsibleConnectionFailure, AnsibleError
from ansible.release import __version__
from ansible.utils.display import Display

from rockslab import PACKAGE
from rockslab.errors import LabError
from rockslab.host import aliases
from rockslab.phrases import show_seconds
from rockslab.values import truth

Result = dict[str, Any]
PREFIX = "rockslab_"

# Runs on the host: unpack the agent from standard input into a file that has no name, and so ends with the call.
# The task's `environment` comes the same way, because other users can read a command line.
_BOOT = (
    "import json,os,sys;i=sys.stdin.buffer;"
    "os.environb.update({k.encode():v.encode() for k,v in json.loads(i.readline().decode()).items()});"
    "f=open(os.memfd_create('agent'),'wb') if hasattr(os,'memfd_create') else __import__('tempfile').TemporaryFile();"
    "f.write(i.read(int(i.readline())));f.flush();p='/dev/fd/%d'%f.fileno();sys.path.insert(0,p);"
    "from rockslab.host.dispatch import answer;answer(p,i.read())"
)
_ANSWER = "rockslab-answer:"
_SILENCE_SECONDS = 300
# Before core 2.19, a template's text such as `[1]` would become a list.
_AS_TYPED = {"convert_data": False} if tuple(map(int, __version__.split(".")[:2])) < (2, 19) else {}
_PLAIN_PATH = re.compile(r"[\w./+@-]+", re.ASCII)


class _CutOff(LabError):
    """A call ended without an answer, as when the host goes down under it."""


def _silence(*_: object) -> None:
    raise _CutOff(f"The host hangs: it gave no answer in {_SILENCE_SECONDS} s.")


@cache
def _agent() -> bytes:
    """rockslab/host/ as a zip application."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("__main__.py", "from rockslab.host.dispatch import main\nmain()\n")
        archive.writestr("rockslab/__init__.py", "")
        for path in sorted((PACKAGE / "host").rglob("*.py")):
            archive.writestr(str(path.relative_to(PACKAGE.parent)), path.read_bytes())
    return buffer.getvalue()


class Task:
    def __init__(self, action: Any, variables: dict[str, Any]) -> None:
        self._action = action
        self._variables = variables
        self._templar = action._templar
        self.args: dict[str, Any] = action._task.args
        self.host: str = str(variables["inventory_hostname"])
        self.check_mode: bool = action._task.check_mode
        self.play: Any = action._task.get_play()

    def variable(self, name: str, default: Any = None) -> Any:
        """An Ansible variable of this host, templated, as plain Python data."""
        if name not in self._variables:
            return default
        try:
            value = self._templar.template(self._variables[name], **_AS_TYPED)
        except AnsibleError as error:
            raise LabError(f"Ansible cannot read the variable `{name}`: {error.message}") from None
        return json.loads(json.dumps(value, default=str))

    def setting(self, name: str, default: Any = None) -> Any:
        """One of the lab's variables, by either of its names. Null, which is every role default, means "not set"."""
        value = self.variable(PREFIX + name)
        if value is None and self.reads_short_names():
            value = self.variable(name)
        return default if value is None else value

    def reads_short_names(self) -> bool:
        return not truth(self.variable("rockslab_prefixed_only") or False)

    @cached_property
    def environment(self) -> dict[str, str]:
        """What Ansible's `environment` keyword sets for this task."""
        found: dict[str, Any] = {}
        try:
            self._action._compute_environment_string(found)
        except AnsibleError as error:
            raise LabError(f"Ansible cannot read the play's `environment`: {error.message}") from None
        return {str(name): str(value) for name, value in found.items()}

    def of_host(self, name: str) -> "Task":
        """This task with the variables that another host of the play has. It cannot reach that host."""
        if name == self.host:
            return self
        task, other = self._action._task, copy(self)
        manager = task.get_variable_manager()
        other._variables = manager.get_vars(play=self.play, host=manager._inventory.get_host(name), task=task)
        other.host, other._templar = name, self._templar.copy_with_new_env(available_variables=other._variables)
        return other

    def extra_variables(self) -> list[str]:
        """The names given with `-e`."""
        return list(self._action._task.get_variable_manager().extra_vars)

    def role_variables(self) -> set[str]:
        """The names that were passed to this task's role, or to an include around it."""
        task = self._action._task
        return {*task.get_vars(), *(task._role.get_role_params() if task._role else ())}

    def inventory_variables(self) -> set[str]:
        """The names that any host of the play has, but for those given with `-e`."""
        hostvars, hosts = self._variables["hostvars"], self.variable("ansible_play_hosts_all")
        return {str(name) for host in hosts for name in hostvars[host]} - set(self.extra_variables())

    def warn(self, line: str) -> None:
        """From core 2.19 on, Ansible's own warnings are shown only with their task, and the lab hides most tasks."""
        Display().display(f"[WARNING]: {line}", color=constants.COLOR_WARN, stderr=True)

    def say(self, line: str) -> None:
        """Print at once, while the task is still running."""
        Display().display(f"{self.host}: {line}")

    def call(self, function: str, /, **arguments: Any) -> Any:
        """Run `module.function` of rockslab/host/ on the host, as the task's user. Arguments and answer are JSON."""
        return self._call(function, arguments, become=True)

    def call_as_login(self, function: str, /, **arguments: Any) -> Any:
        """Like `call`, but never with `become`."""
        return self._call(function, arguments, become=False)

    def shell(self, command: str) -> str:
        """What a command prints on the host, as the login user. It needs no Python there."""
        return str(self._action._low_level_execute_command(command, sudoable=False)["stdout"])

    def _call(self, function: str, arguments: dict[str, Any], become: bool) -> Any:
        facts = self._variables["ansible_facts"]
        python = self.variable("ansible_python_interpreter", "auto")
        if python.startswith("auto"):
            python = shlex.quote(facts.get("discovered_interpreter_python", "python3"))
        request = json.dumps({"function": function, "arguments": arguments}).encode()
        payload = b"%s\n%d\n" % (json.dumps(self.environment).encode(), len(_agent())) + _agent() + request
        done = self._execute(f"{python} -I -S -c {shlex.quote(_BOOT)}", payload, become)
        _, found, text = done["stdout"].rpartition(_ANSWER)
        if not found:
            raise _CutOff(f"`{function}` failed on the host: {(done['stderr'] or done['stdout']).strip()[-1500:]}")
        answer = json.JSONDecoder().raw_decode(text)[0]
        if "refusal" in answer:
            raise LabError(answer["refusal"])
        return answer["value"]

    def _execute(self, command: str, standard_input: bytes, become: bool) -> Any:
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

    def has_become_password(self) -> bool:
        become = self._action._connection.become
        return bool(become and become.get_option("become_pass", playcontext=self._action._play_context))

    def call_patiently(self, function: str, patience_seconds: int, /, **arguments: Any) -> Any:
        """Like `call`, for a function that is quick and safe to repeat, through dropped connections."""
        deadline = None
        signal.signal(signal.SIGALRM, _silence)
        while True:
            signal.alarm(_SILENCE_SECONDS)
            try:
                return self.call(function, **arguments)
            except (AnsibleConnectionFailure, _CutOff) as error:
                if deadline is None:
                    deadline = time.monotonic() + patience_seconds
                    self.say(f"connection lost; trying again for {show_seconds(patience_seconds)}")
                if time.monotonic() > deadline:
                    raise AnsibleConnectionFailure(str(error)) from None
                time.sleep(2)
            finally:
                signal.alarm(0)

    def put(self, local: Path, remote: str) -> None:
        """Copy a file to the host, as the login user."""
        with self._transfer(str(local), remote) as (here, there):
            self._action._connection.put_file(here, there)

    def fetch(self, remote: str, local: Path) -> None:
        """Copy a file from the host, as the login user, without holding it in memory."""
        with self._transfer(str(local), remote) as (here, there):
            self._action._connection.fetch_file(there, here)

    @contextmanager
    def _transfer(self, local: str, remote: str) -> Iterator[tuple[str, str]]:
        """Ansible would expand `$NAME` in a path, and sftp `[x]`, so an odd path is reached through a link."""
        with ExitStack() as stack:
            if not _PLAIN_PATH.fullmatch(local):
                local = aliases.make(local)
                stack.callback(aliases.drop, local)
            if not _PLAIN_PATH.fullmatch(remote):
                remote = self.call_as_login("aliases.make", path=remote)
                stack.callback(self.call_as_login, "aliases.drop", path=remote)
            try:
                yield local, remote
            except AnsibleConnectionFailure:
                raise
            except AnsibleError as error:
                raise OSError(error.message) from None
