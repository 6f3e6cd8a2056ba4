"""Loop devices, and a lab on this machine whose journal, fstab, lock and mount points are all its own."""

import contextlib
import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from rockslab.host.disks import drives, mounts
from rockslab.machine.storage import guard
from rockslab.machine.storage.facts import Drive
from rockslab.machine.storage.inventory import NamedDrive
from tests.lab import Lab


class Bed:
    def __init__(self, folder, cleanup):
        self.folder = folder
        self.cleanup = cleanup
        self.fstab = folder / "fstab"
        self.fstab.write_text("# the user's own\nproc  /proc\tproc defaults 0 0\n")
        self.journal = folder / "state/storage.json"
        self.lab = Lab(folder / "lab")

    def sh(self, script, *arguments):
        command = ["sh", "-ec", script, "sh", *map(str, arguments)]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, cwd=self.folder).stdout.strip()

    def drive(self, name, size_mib=40, prepare=""):
        """A new loop device. `prepare` is a script in which $1 is the device."""
        with (self.folder / f"{name}.img").open("wb") as image:
            image.truncate(size_mib << 20)
        device = self.attach(self.folder / f"{name}.img")
        self.sh(prepare, device)
        return device

    def attach(self, file):
        device = self.sh('losetup --find --show "$1"', file)
        self.cleanup.callback(self.sh, 'blockdev --setrw "$1"; losetup --detach "$1"', device)
        return device

    def link(self, device):
        """A name that cannot move, as udev gives to a drive with a serial."""
        link = Path("/dev/disk/by-id", f"rockslab-test-{os.getpid()}-{Path(device).name}")
        for folder in (link.parent.parent, link.parent):
            if not folder.exists():
                folder.mkdir()
                self.cleanup.callback(folder.rmdir)
        link.symlink_to(device)
        self.cleanup.callback(link.unlink)
        return str(link)

    def refusal(self, device, wipe=None):
        """What the guard says of a drive."""
        drive = Drive.model_validate(drives.describe_path(device, str(self.fstab), str(self.journal)))
        return guard.refusal(NamedDrive(path=device), drive, guard.Wipe.read(wipe))

    def checksum(self, device):
        with open(device, "rb") as file:
            return hashlib.file_digest(file, "sha1").hexdigest()

    def mounted(self):
        return [mount.path for mount in mounts.mounted() if mount.path.startswith(f"{self.folder}/")]

    def volume(self, name, *members, **more):
        path = str(self.folder / "mnt" / name)
        return {"kind": "disk", "drives": list(members), "filesystem": "ext4", "path": path} | more

    def play(self, playbook, storage, *arguments):
        host = {
            "ansible_connection": "local",
            "ansible_python_interpreter": sys.executable,
            "storage": storage,
            "storage_journal": str(self.journal),
            "storage_fstab": str(self.fstab),
        }
        inventory = self.folder / "inventory.json"
        inventory.write_text(json.dumps({"all": {"hosts": {"here": host}}}))
        return self.lab.play(f"playbooks/{playbook}.yml", "-i", inventory, *arguments)


@contextlib.contextmanager
def _bed(folder):
    if os.geteuid() or not os.access("/dev/loop-control", os.W_OK):
        pytest.skip("loop devices need root")
    with contextlib.ExitStack() as cleanup:
        bed = Bed(folder, cleanup)
        # Shared, as all mounts are under systemd. Or another test's mount namespace would keep copies of ours alive.
        if subprocess.run(["mount", "--bind", "--make-shared", folder, folder], capture_output=True).returncode:
            pytest.skip("mounting is not allowed here")
        cleanup.callback(bed.sh, 'umount --lazy "$1"', folder)
        try:
            yield bed
            bed.lab.check_printed_commands()
        finally:
            for path in reversed(bed.mounted()):
                bed.sh('umount --lazy "$1"', path)


@pytest.fixture
def bed(tmp_path):
    with _bed(tmp_path) as made:
        yield made


@pytest.fixture(scope="module")
def module_bed(tmp_path_factory):
    with _bed(tmp_path_factory.mktemp("lab")) as made:
        yield made
