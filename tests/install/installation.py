"""The package, installed outside the checkout, and a lab made by it."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import uuid
from pathlib import Path

from tests.lab import read_until

FIRST_LAB = Path(__file__).with_name("lab-0.2.0")
"""What `rockslab init` made before there was a collection, less its examples and its other playbooks."""


def first_lab(folder, target):
    """`target` is where that release pointed the lab's link."""
    shutil.copytree(FIRST_LAB, folder)
    (folder / ".rockslab").symlink_to(target)
    return folder


def little_work(**variables):
    small = {"rocksdb": "system", "keys": "50k", "duration": 1, "lock_name": uuid.uuid4().hex}
    return json.dumps(small | variables, default=str)


class Installation:
    def __init__(self, folder, *requirements, python=sys.executable):
        self.bin, self.lab = folder / "venv/bin", folder / "my lab"
        subprocess.run([python, "-m", "venv", self.bin.parent], check=True)
        subprocess.run([self.bin / "pip", "install", "--quiet", "--no-compile", *requirements], check=True, cwd=folder)
        self.run("rockslab", "init", self.lab, cwd=folder)

    def start(self, program, *arguments, cwd=None):
        home = {"ANSIBLE_HOME": self.lab.parent / "ansible", "XDG_STATE_HOME": self.lab.parent / "state"}
        return subprocess.Popen(
            [self.bin / program, *arguments],
            cwd=cwd or self.lab,
            env=os.environ | home | {"LC_ALL": "C.UTF-8"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
            # A shell's background job ignores Ctrl-C, and so would its children.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def run(self, program, *arguments, cwd=None, warning=None):
        with self.start(program, *arguments, cwd=cwd) as process:
            output = process.stdout.read()
        done = subprocess.CompletedProcess(process.args, process.returncode, output)
        assert "Traceback" not in done.stdout, done.stdout
        # Core 2.16 warns of the task that it makes itself from a role's argument specs.
        warnings = re.findall(r"WARNING(?!\]: Using a mapping for `action`)(.*)", done.stdout)
        assert len(warnings) == bool(warning), done.stdout
        assert all(warning in text for text in warnings), done.stdout
        assert "fatal:" not in done.stdout, done.stdout
        return done

    def play(self, playbook, *arguments, cwd=None, **variables):
        return self.run("ansible-playbook", playbook, *arguments, "-e", little_work(**variables), cwd=cwd)

    def assert_stops_on_ctrl_c(self):
        variables = little_work(scenarios="inmem-point-10k", duration=60)
        with self.start("ansible-playbook", "bench_inmem.yml", "-e", variables) as process:
            read_until(process, "load  finished")
            os.killpg(process.pid, signal.SIGINT)
            output = process.stdout.read()
        assert "What was measured is kept" in output, output
        assert not list((self.lab.parent / "state").glob("rockslab/jobs/*"))

    def assert_runs_in_any_folder(self):
        (folder := self.lab.parent / "empty").mkdir()
        here = {"ansible_connection": "local", "ansible_python_interpreter": self.bin / "python"}
        self._assert_runs_one_scenario("rockslab.lab.bench_inmem", "-i", "localhost,", cwd=folder, **here)

    def assert_runs_a_lab_from_before_the_upgrade(self):
        (data,) = self.bin.parent.glob("lib/*/site-packages/rockslab/data")
        self._assert_runs_one_scenario("bench_inmem.yml", cwd=first_lab(self.lab.parent / "old", data))

    def _assert_runs_one_scenario(self, playbook, *arguments, cwd, **variables):
        played = self.play(playbook, *arguments, cwd=cwd, scenarios="inmem-point-10k", **variables)
        assert (played.returncode, played.stdout.count(f"Report: {cwd}/results/")) == (0, 1), played.stdout
        assert "TASK [" not in played.stdout

    def assert_runs_the_suite(self, **variables):
        played = self.play("bench_inmem.yml", **variables)
        assert (played.returncode, "complete, 5 of 5 valid" in played.stdout) == (0, True), played.stdout
        assert f"Report: {self.lab}/results/" in played.stdout
        assert self.run("rockslab", "verify", "latest").returncode == 0
