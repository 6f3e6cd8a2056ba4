"""What an action works with: the lab's variables, and calls of rockslab/host/ on the task's host."""

import io
import json
import re
import shlex
import signal
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar

from rockslab import PACKAGE
from rockslab.actions.ansible_api import AnsibleError, AnsibleTask, Unreachable, message_of
from rockslab.errors import LabError
from rockslab.host import aliases
from rockslab.phrases import show_seconds
from rockslab.request.variables import PREFIX
from rockslab.values import truth

Result = dict[str, Any]
Answer = TypeVar("Answer")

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


def _answer(done: Any, mark: str, subject: str) -> str:
    """What a command has printed after `mark`."""
    _, is_marked, text = done["stdout"].rpartition(mark)
    if not is_marked:
        raise _CutOff(f"{subject} failed on the host: {(done['stderr'] or done['stdout']).strip()[-1500:]}")
    return str(text)


class Task(AnsibleTask):
    def setting(self, name: str, default: Any = None) -> Any:
        """One of the lab's variables, by either of its names. Null, which is every role default, means "not set"."""
        value = self.variable(PREFIX + name)
        if value is None and self.reads_short_names():
            value = self.variable(name)
        return default if value is None else value

    def reads_short_names(self) -> bool:
        return not truth(self.variable("rockslab_prefixed_only") or False)

    def connect(self) -> None:
        """Raise `Unreachable` with ssh's own reason, if the host cannot be reached.

        It sends no input. If ssh ends while Ansible writes to it, Ansible may report a broken pipe and lose the reason.
        """
        self.shell("true")

    def call(self, function: str, /, **arguments: Any) -> Any:
        """Run `module.function` of rockslab/host/ on the host, as the task's user. Arguments and answer are JSON."""
        return self._call(function, arguments, become=True)

    def call_as_login(self, function: str, /, **arguments: Any) -> Any:
        """Like `call`, but never with `become`."""
        return self._call(function, arguments, become=False)

    def run_script(self, source: str, mark: str) -> str:
        """Run a Python script on the host without the agent, as the task's user. Return what it prints after `mark`."""
        return _answer(self.execute(f"{self._python} -I -S -", source.encode(), become=True), mark, "A script")

    @cached_property
    def _python(self) -> str:
        python: str = self.variable("ansible_python_interpreter", "auto")
        if python.startswith("auto"):
            return shlex.quote(self.fact("discovered_interpreter_python", "python3"))
        return python

    def _call(self, function: str, arguments: dict[str, Any], become: bool) -> Any:
        request = json.dumps({"function": function, "arguments": arguments}).encode()
        payload = b"%s\n%d\n" % (json.dumps(self.environment).encode(), len(_agent())) + _agent() + request
        done = self.execute(f"{self._python} -I -S -c {shlex.quote(_BOOT)}", payload, become)
        answer = json.JSONDecoder().raw_decode(_answer(done, _ANSWER, f"`{function}`"))[0]
        if "refusal" in answer:
            raise LabError(answer["refusal"])
        return answer["value"]

    def patiently(self, call: Callable[[], Answer], patience_seconds: int) -> Answer:
        """Make a call that is quick and safe to repeat, through dropped connections."""
        deadline = None
        signal.signal(signal.SIGALRM, _silence)
        while True:
            signal.alarm(_SILENCE_SECONDS)
            try:
                if deadline is not None:
                    self.connect()
                return call()
            except (Unreachable, _CutOff) as error:
                if deadline is None:
                    deadline = time.monotonic() + patience_seconds
                    self.say(f"connection lost; trying again for {show_seconds(patience_seconds)}")
                if time.monotonic() > deadline:
                    raise Unreachable(str(error)) from None
                time.sleep(2)
            finally:
                signal.alarm(0)

    def put(self, local: Path, remote: str) -> None:
        """Copy a file to the host, as the login user."""
        with self._transfer(str(local), remote) as (here, there):
            self.put_file(here, there)

    def fetch(self, remote: str, local: Path) -> None:
        """Copy a file from the host, as the login user, without holding it in memory."""
        with self._transfer(str(local), remote) as (here, there):
            self.fetch_file(there, here)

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
            except Unreachable:
                raise
            except AnsibleError as error:
                raise OSError(message_of(error)) from None
