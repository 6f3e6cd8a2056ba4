"""A throwaway copy of a system image, running sshd in its own mount, process and host name spaces.

It shares this machine's kernel and network, through which it reaches the package mirror.
"""

import contextlib
import os
import shutil
import socket
import subprocess
from pathlib import Path

import yaml

from tests.fleet.bed import wait_until

SSH_OPTIONS = "-F /dev/null -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -o LogLevel=ERROR"


def free_port():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        return free.getsockname()[1]


def ssh_variables(image, port, user):
    return {
        "ansible_host": "127.0.0.1",
        "ansible_port": port,
        "ansible_user": user,
        "ansible_ssh_private_key_file": str(image / "key"),
        "ansible_ssh_common_args": SSH_OPTIONS,
    }


def write_inventory(lab, **hosts):
    """The hosts keep the lab's folders in their usual places."""
    lab.variables |= {"cache_dir": None, "state_dir": None}
    path = lab.path / "inventory.yml"
    path.write_text(yaml.safe_dump({"all": {"hosts": hosts}}))
    return path


class Chroot:
    def __init__(self, image, folder):
        self.root, self._log = folder / "root", folder / "sshd.log"
        folder.mkdir()
        subprocess.run(["cp", "--archive", "--reflink=auto", image / "root", self.root], check=True)
        self.variables = ssh_variables(image, free_port(), "lab")

    def __enter__(self):
        spaces = ["unshare", "--pid", "--mount", "--uts", "--kill-child"]
        script = [Path(__file__).with_name("boot.sh"), self.root, str(self.variables["ansible_port"])]
        with self._log.open("w") as log:
            self._init = subprocess.Popen(
                [*spaces, *script], env={"PATH": "/usr/sbin:/usr/bin"}, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        wait_until(lambda: "Server listening" in self._log.read_text() or self._init.poll() is not None)
        assert self._init.poll() is None, self._log.read_text()
        self._pid = Path(f"/proc/{self._init.pid}/task/{self._init.pid}/children").read_text().strip()
        return self

    def __exit__(self, *_):
        self._init.kill()
        self._init.wait()
        wait_until(lambda: not os.path.exists(f"/proc/{self._pid}/root/etc"))
        shutil.rmtree(self.root)

    def _command(self, script):
        enter = ["nsenter", "--target", self._pid, "--mount", "--pid", "--uts"]
        return [*enter, "env", "-i", "PATH=/usr/local/bin:/usr/sbin:/usr/bin", "sh", "-ec", script]

    def run(self, script):
        """Run a shell script in the system as root, and return what it printed."""
        done = subprocess.run(self._command(script), stdin=subprocess.DEVNULL, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    @contextlib.contextmanager
    def holding(self, script):
        """Keep a script running. It prints a line when it has begun, and ends when its input does."""
        with subprocess.Popen(self._command(script), stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            assert process.stdout.readline()
            yield

    def write(self, path, text, mode=0o644):
        file = self.root / path.lstrip("/")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.unlink(missing_ok=True)
        file.write_text(text)
        file.chmod(mode)

    def pretend_to_be(self, identifier, name, version):
        self.write("/etc/os-release", f'ID={identifier}\nNAME="{name}"\nVERSION_ID={version}\nPRETTY_NAME="{name}"\n')
        self.run("rm -f /etc/debian_version /usr/lib/os-release")

    def packages(self):
        return set(self.run("dpkg-query --show --showformat '${Package}\\n'").split())
