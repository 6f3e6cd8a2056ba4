"""A lab for a test: the real playbooks and command, with folders and a lock of its own."""

import json
import os
import signal
import subprocess
import sys
import uuid
from pathlib import Path
from typing import NamedTuple

from rockslab import COLLECTION, ROOT
from tests import entry_points, printed_commands

BIN = Path(sys.executable).parent


class Played(NamedTuple):
    code: int
    output: str
    folder: Path | None

    @property
    def results(self):
        assert self.folder, self.output
        return json.loads((self.folder / "results.json").read_text())

    @property
    def in_full(self):
        """What `rockslab show --all` says of the run."""
        assert self.folder, self.output
        return subprocess.check_output([BIN / "rockslab", "show", self.folder, "--all"], text=True)

    @property
    def measurements(self):
        return self.results["measurements"]


class Lab:
    def __init__(self, path):
        self.path = path
        self.results_dir = path / "results"
        self.prefix = []
        self.cwd = None
        """Where playbooks start, if not in the checkout."""
        self.printed = []
        self.variables = {
            "results_dir": str(self.results_dir),
            "cache_dir": str(path / "cache"),
            "state_dir": str(path / "state"),
            "baseline": False,
            "lock_name": f"rockslab-test-{uuid.uuid4().hex}",
        }

    def start(self, playbook, *arguments, **variables):
        """A variable that is None is left to the inventory."""
        given = {name: value for name, value in (self.variables | variables).items() if value is not None}
        return subprocess.Popen(
            [
                *self.prefix,
                BIN / "ansible-playbook",
                playbook,
                "-e",
                json.dumps(given, default=str),
                *map(str, arguments),
            ],
            cwd=self.cwd or ROOT,
            env=os.environ | {"ANSIBLE_HOME": str(self.path / "ansible"), "LC_ALL": "C.UTF-8", "PYTHONUNBUFFERED": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
            # A shell's background job ignores Ctrl-C, and so would its children.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def finish(self, process):
        output = process.stdout.read()
        process.stdout.close()
        assert "Traceback" not in output, output
        assert "An exception occurred" not in output, output
        self.printed += printed_commands.found_in(output)
        if process.wait() == 0:
            playbook = str(process.args[list(map(str, process.args)).index(str(BIN / "ansible-playbook")) + 1])
            entry_points.note(Path(playbook.removeprefix(f"{COLLECTION}.")).with_suffix(".yml").name)
        return Played(process.returncode, output, max(self.results_dir.glob("2*"), default=None))

    def play(self, playbook, *arguments, **variables):
        return self.finish(self.start(playbook, *arguments, **variables))

    def cli(self, *arguments, **options):
        done = subprocess.run([BIN / "rockslab", *map(str, arguments)], capture_output=True, text=True, **options)
        assert "Traceback" not in done.stderr, done.stderr
        self.printed += printed_commands.found_in(done.stdout + done.stderr)
        if done.returncode == 0:
            entry_points.note(arguments[0])
        return done

    def check_printed_commands(self):
        for command in self.printed:
            printed_commands.check(command, self)


def read_until(process, text):
    """Read a started playbook's output up to the line that holds `text`."""
    seen = ""
    for line in process.stdout:
        seen += line
        if text in line:
            return seen
    raise AssertionError(f"{text!r} never came:\n{seen}")
