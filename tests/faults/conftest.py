import os
import re
import signal
import subprocess
from contextlib import contextmanager, suppress

import pytest

from rockslab.host.runner.glance import is_alive
from tests.fleet.bed import wait_until

SCENARIO = """
flags: {num: 20k, write_buffer_size: 1MiB}
steps:
  load: {flags: {benchmarks: fillseq}}
  write: {flags: {benchmarks: overwrite, use_existing_db: 1, duration: 3, benchmark_write_rate_limit: 1M}}
  read: {flags: {benchmarks: readrandom, use_existing_db: 1}}
"""


class Victim:
    """A lab whose second step lasts three seconds, in which a test does its harm."""

    def __init__(self, lab):
        self.lab = lab
        (lab.path / "three.yml").write_text(SCENARIO)
        lab.variables |= {"scenarios": lab.path / "three.yml", "rocksdb": "system"}

    def start(self, **variables):
        """Returns when the second step has run for a second."""
        process = self.lab.start("playbooks/bench.yml", **variables)
        wait_until(
            lambda: process.poll() is not None or any(len(path.read_text().split()) > 1 for path in self._samples())
        )
        assert process.poll() is None, self.lab.finish(process).output
        return process

    def _samples(self):
        return list(self.lab.path.glob("state/jobs/*/raw/*-write/samples.jsonl"))

    def db_bench_pid(self):
        (samples,) = self._samples()
        for pid in filter(str.isdigit, os.listdir("/proc")):
            try:
                if os.readlink(f"/proc/{pid}/fd/1") == str(samples.with_name("stdout")):
                    return int(pid)
            except OSError:
                continue
        raise AssertionError("the step has ended")

    @contextmanager
    def held(self):
        """db_bench is stopped, so the step cannot end by itself, however long the harm takes."""
        pid = self.db_bench_pid()
        os.kill(pid, signal.SIGSTOP)
        try:
            yield
        finally:
            with suppress(ProcessLookupError):  # The runner ends the step when it cannot write its samples.
                os.kill(pid, signal.SIGCONT)

    def has_seen_a_full_disk(self):
        """A sample says so, or the runner has failed to write one and has ended."""
        (samples,) = self._samples()
        return '"free_bytes":0}' in samples.read_text() or not is_alive(str(samples.parents[2]))

    def assert_spoilt(self, played, message):
        """A clear message, no false result, and the load's own result kept."""
        assert played.code == 2, played.output
        assert re.search(message, " ".join(played.output.split())), played.output
        assert [(one["step"], one["valid"]) for one in played.measurements] == [
            ("load", True),
            ("write", False),
            ("read", False),
        ]

    def assert_works(self, playbook="playbooks/bench.yml", **variables):
        played = self.lab.play(playbook, **variables)
        assert (played.code, played.results["state"]) == (0, "complete"), played.output
        assert [one["valid"] for one in played.measurements] == [True] * 3
        assert self.lab.cli("verify", played.folder).returncode == 0
        assert not list(played.folder.rglob(".*"))
        assert not list(self.lab.path.glob("*/rockslab-*")) + list(self.lab.path.glob("state/scratch/*"))
        return played


@pytest.fixture
def victim(lab, db_bench):
    return Victim(lab)


@pytest.fixture
def mount(tmp_path, root):
    """Mounts a tmpfs of the test's own."""
    points = []

    def make(name, options):
        points.append(tmp_path / name)
        points[-1].mkdir(exist_ok=True)
        if subprocess.run(["mount", "-t", "tmpfs", "-o", options, "test", points[-1]]).returncode:
            pytest.skip("may not mount")
        return points[-1]

    yield make
    for point in points:
        subprocess.run(["umount", "--lazy", point], capture_output=True)
