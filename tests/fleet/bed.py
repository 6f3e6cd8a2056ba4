"""Real sshd hosts in network namespaces. They share this machine's CPUs, so they test the machinery, not hardware.

The control node has a namespace too, which holds the bridge: the machine's own network is left alone.
"""

import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

import yaml

from tests.lab import Lab

UID = 61234
"""Of the login user `bench`, who exists only inside the hosts."""

SSHD_CONFIG = """\
HostKey /run/lab/key
AuthorizedKeysFile /run/lab/key.pub
StrictModes no
UsePAM no
PasswordAuthentication no
PidFile none
MaxStartups 200
Subsystem sftp internal-sftp
"""


def unavailable():
    """Why the bed cannot be made here, if it cannot."""
    if os.geteuid():
        return "the fleet needs root"
    if missing := [tool for tool in ("ip", "ssh", "/usr/sbin/sshd", "sudo", "db_bench") if not shutil.which(tool)]:
        return f"the fleet needs {', '.join(missing)}"
    if subprocess.run(["unshare", "--net", "--pid", "--fork", "true"], capture_output=True).returncode:
        return "the fleet needs namespaces"
    return None


def ip(*arguments):
    subprocess.run(["ip", *arguments], check=True)


class Host:
    def __init__(self, bed, number):
        self.name = f"db{number}"
        self.address = f"10.213.0.{number + 1}"
        self.namespace = f"{bed.namespace}-{number}"
        self.folder = bed.path / self.name
        self.home = self.folder / "home/bench"
        self.variables = {"ansible_host": self.address}
        self._bed, self._init = bed, None
        self.home.mkdir(parents=True)
        os.chown(self.home, UID, UID)

    def plug_in(self):
        ip("netns", "add", self.namespace)
        ip("-n", self._bed.namespace, "link", "add", self.name, "type", "veth", "peer", "eth0", "netns", self.namespace)
        ip("-n", self._bed.namespace, "link", "set", self.name, "master", "lan", "up")
        ip("-n", self.namespace, "address", "add", f"{self.address}/24", "dev", "eth0")
        ip("-n", self.namespace, "link", "set", "eth0", "up")
        ip("-n", self.namespace, "link", "set", "lo", "up")

    def boot(self, *prefix):
        spaces = ["unshare", "--pid", "--mount", "--uts", "--kill-child", "--mount-proc"]
        script = [Path(__file__).with_name("host.sh"), self.name, self.folder, self._bed.path / "shared"]
        log = self.folder / "sshd.log"
        with log.open("w") as file:
            self._init = subprocess.Popen(
                ["nsenter", f"--net=/run/netns/{self.namespace}", *prefix, *spaces, *script],
                env={"PATH": "/usr/sbin:/usr/bin"},
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
            )
        wait_until(lambda: "Server listening" in log.read_text() or self._init.poll() is not None)
        assert self._init.poll() is None, log.read_text()

    def power_off(self):
        if self._init:
            self._init.kill()
            self._init.wait()
            self._init = None
            wait_until(lambda: not self.processes())

    def processes(self, name=None):
        return self._bed.processes(self.namespace, name)

    def run(self, script):
        subprocess.run(
            ["nsenter", "--mount", "--target", str(self.processes("sshd")[0]), "sh", "-c", script], check=True
        )

    def cut_connections(self):
        for pid in self.processes("sshd"):
            with contextlib.suppress(OSError):
                if b"listener" not in Path(f"/proc/{pid}/cmdline").read_bytes():
                    os.kill(pid, signal.SIGKILL)

    def jobs(self):
        return list(self.home.glob(".local/state/rockslab/jobs/*"))


class Bed:
    def __init__(self, size):
        self.path = Path(tempfile.mkdtemp(prefix="fleet", dir="/var/tmp"))
        self.namespace = f"rockslab-{uuid.uuid4().hex[:8]}"
        self.hosts = [Host(self, number) for number in range(1, size + 1)]
        self.groups = {}
        self.lab = Lab(self.path / "control")
        self.lab.variables |= {"cache_dir": None, "state_dir": None, "lock_name": None, "rocksdb": "system"}
        self.lab.prefix = ["nsenter", f"--net=/run/netns/{self.namespace}"]

    def __enter__(self):
        try:
            self._make()
        except BaseException:
            self.__exit__()
            raise
        return self

    def _make(self):
        shared = self.path / "shared"
        (shared / "sudoers.d").mkdir(parents=True)
        (shared / "sudoers.d/bench").write_text("bench ALL=(ALL) NOPASSWD: ALL\n")
        (shared / "passwd").write_text(Path("/etc/passwd").read_text() + f"bench:x:{UID}:{UID}::/home/bench:/bin/sh\n")
        (shared / "shadow").write_text("root:*:20000::::::\nbench:*:20000::::::\n")
        (shared / "hosts").write_text("".join(f"{host.address} {host.name}\n" for host in self.hosts))
        (shared / "sshd_config").write_text(SSHD_CONFIG)
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", shared / "key"], check=True)
        self.ssh_options = f"-F /dev/null -i {shared}/key -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null"
        self.lab.path.mkdir()
        ip("netns", "add", self.namespace)
        ip("-n", self.namespace, "link", "add", "lan", "up", "type", "bridge")
        ip("-n", self.namespace, "address", "add", "10.213.0.1/24", "dev", "lan")
        for host in self.hosts:
            host.plug_in()

    def __exit__(self, *_):
        for host in self.hosts:
            host.power_off()
        for pid in self.processes(self.namespace):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        for namespace in (*(host.namespace for host in self.hosts), self.namespace):
            subprocess.run(["ip", "netns", "delete", namespace], capture_output=True)
        shutil.rmtree(self.path)

    def processes(self, namespace, name=None):
        """The ids of the processes in one of the bed's own namespaces."""
        found = []
        for pid in subprocess.run(["ip", "netns", "pids", namespace], capture_output=True, text=True).stdout.split():
            with contextlib.suppress(OSError):
                if name is None or Path(f"/proc/{pid}/comm").read_text().startswith(name):
                    found.append(int(pid))
        return found

    def inventory(self):
        everyone = {
            "ansible_user": "bench",
            "ansible_ssh_common_args": self.ssh_options,
            "ansible_python_interpreter": "/usr/bin/python3",
        }
        groups = {name: {"hosts": dict.fromkeys(host.name for host in hosts)} for name, hosts in self.groups.items()}
        hosts = {host.name: host.variables for host in self.hosts}
        path = self.path / "inventory.yml"
        path.write_text(
            yaml.safe_dump({"all": {"vars": everyone, "hosts": hosts, "children": groups}}, sort_keys=False)
        )
        return path

    def scenario(self, text, name="fleet"):
        (self.path / f"{name}.yml").write_text(text)
        self.lab.variables["scenarios"] = self.path / f"{name}.yml"

    def start(self, playbook, *arguments, **variables):
        return self.lab.start(f"playbooks/{playbook}", "-i", self.inventory(), *arguments, **variables)

    def play(self, playbook, *arguments, **variables):
        return self.lab.finish(self.start(playbook, *arguments, **variables))


def wait_until(condition, seconds=600):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.1)
