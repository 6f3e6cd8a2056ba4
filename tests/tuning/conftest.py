"""A host to tune: a mount namespace with the test's own files over the kernel's knobs, and a loop device."""

import contextlib
import json
import os
import subprocess
import sys
import time
import uuid
from pathlib import Path

import pytest

from rockslab import ROOT

CPUS = "/sys/devices/system/cpu"
# What is covered, and by what.
COVERS = {
    CPUS: "cpus",
    "/sys/kernel/mm/transparent_hugepage/enabled": "huge_pages",
    "/proc/sys/vm/swappiness": "swappiness",
    "/proc/sys/vm/min_free_kbytes": "min_free_kbytes",
    "/proc/sys/vm/drop_caches": "drop_caches",
}
FILES = {
    "cpus/online": f"0-{os.cpu_count() - 1}",
    "cpus/cpu0/cpufreq/scaling_governor": "powersave",
    "cpus/cpu1/cpufreq/scaling_governor": "schedutil",
    "cpus/cpu0/cpufreq/scaling_available_governors": "performance powersave schedutil",
    "cpus/cpu1/cpufreq/scaling_available_governors": "performance powersave schedutil",
    "cpus/cpu1/thermal_throttle/core_throttle_count": "7",
    "huge_pages": "always [madvise] never",
    "swappiness": "60",
    "min_free_kbytes": "67584",
    "drop_caches": "0",
}


class Host:
    def __init__(self, folder, holder, device):
        self.folder, self.volume = folder, folder / "volume"
        self.enter = ["nsenter", f"--target={holder.pid}", "--mount", f"--wdns={ROOT}"]
        self.drive = Path(device).name
        self.queue = Path("/sys/block", self.drive, "queue")

    def knobs(self):
        files = [
            *(self.folder / f"cpus/cpu{cpu}/cpufreq/scaling_governor" for cpu in (0, 1)),
            *(self.folder / name for name in ("huge_pages", "swappiness")),
            *(self.queue / name for name in ("scheduler", "read_ahead_kb", "nr_requests")),
        ]
        return [file.read_text().partition("[")[2].partition("]")[0] or file.read_text().strip() for file in files]

    def start(self, *argv, **options):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen([*self.enter, *map(str, argv)], **pipes, **options)

    def run(self, *argv):
        with self.start(*argv) as process:
            output = process.stdout.read()
        assert process.returncode == 0, output
        return output

    def call(self, module, call):
        return json.loads(self.run(*self._python(module, f"import json; print(json.dumps(module.{call}))")))

    def _python(self, module, code):
        return sys.executable, "-S", "-c", f"import rockslab.host.{module} as module; {code}"

    def start_job(self, script, conditions):
        """The real runner, with one step of shell."""
        job = self.folder / "jobs/job"
        (job / "raw").mkdir(parents=True)
        step = {"id": "step", "argv": ["sh", "-ec", script], "conditions": conditions}
        header = {"lock": f"rockslab-test-{uuid.uuid4().hex}", "holder": "a test", "attempt": 1}
        (job / "job.json").write_text(json.dumps(header | {"conditions": conditions, "series": [{"steps": [step]}]}))
        return job, self.start(*self._python("runner.worker", f"module.run({str(job)!r})"))

    def play(self, lab, *arguments, **variables):
        program, given = Path(sys.executable).with_name("ansible-playbook"), json.dumps(lab.variables | variables)
        env = os.environ | {"ANSIBLE_HOME": str(lab.path / "ansible"), "LC_ALL": "C.UTF-8"}
        return lab.finish(self.start(program, "bench_inmem.yml", "-e", given, *arguments, env=env))

    @staticmethod
    def wait_for(look):
        deadline = time.monotonic() + 60
        while not look():
            assert time.monotonic() < deadline
            time.sleep(0.02)


def _sh(script, *arguments):
    command = ["sh", "-ec", script, "sh", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


@contextlib.contextmanager
def _host(folder):
    if os.geteuid() or not os.access("/dev/loop-control", os.W_OK) or not all(map(os.path.exists, COVERS)):
        pytest.skip("needs root, loop devices and a kernel with huge pages")
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text + "\n")
    (folder / "volume").mkdir()
    with contextlib.ExitStack() as cleanup:
        device = _sh('truncate -s 128M "$1"; mkfs.ext4 -q "$1"; losetup --find --show "$1"', folder / "drive.img")
        cleanup.callback(_sh, 'losetup --detach "$1"', device)
        binds = [f"mount --bind {cover} {path}" for path, cover in COVERS.items()]
        script = "\n".join([*binds, f"mount {device} volume", "echo ready", "exec cat"])
        command = ["unshare", "--mount", "--propagation=private", "sh", "-ec", script]
        holder = subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        if cleanup.enter_context(holder).stdout.readline() != "ready\n":
            pytest.skip("needs a mount namespace")
        host = Host(folder, holder, device)
        # A loop device keeps its queue's settings for its next user.
        for name, value in reversed(
            list(zip(("scheduler", "read_ahead_kb", "nr_requests"), host.knobs()[4:], strict=True))
        ):
            cleanup.callback((host.queue / name).write_text, value)
        yield host


@pytest.fixture
def host(tmp_path):
    with _host(tmp_path) as made:
        yield made


@pytest.fixture(scope="module")
def module_host(tmp_path_factory):
    with _host(tmp_path_factory.mktemp("host")) as made:
        yield made
