"""A loop device and cgroups of the test's own, on which plant.sh can limit a step."""

import contextlib
import os
import shlex
import subprocess
import uuid
from pathlib import Path

import pytest

from rockslab.host.files import read
from rockslab.host.runner import cgroups


def _run(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


@contextlib.contextmanager
def loop_drive(folder):
    """Yields the mount point of a new filesystem, and the number of its device."""
    if os.geteuid() or not os.access("/dev/loop-control", os.W_OK):
        pytest.skip("loop devices need root")
    with contextlib.ExitStack() as cleanup:
        with (image := folder / "drive.img").open("wb") as file:
            file.truncate(512 << 30)  # It is sparse. The plan asks for room for the fastest possible writer.
        cleanup.callback(image.unlink)
        device = _run("losetup", "--find", "--show", image)
        cleanup.callback(_run, "losetup", "--detach", device)
        # Without a journal, a sync is a fixed number of writes.
        _run("mkfs.ext4", "-q", "-O", "^has_journal", "-N", "1000", "-E", "lazy_itable_init=0", device)
        (mount := folder / "drive").mkdir()
        _run("mount", device, mount)
        cleanup.callback(_run, "umount", mount)
        number = os.stat(device).st_rdev
        yield mount, f"{os.major(number)}:{os.minor(number)}"


@contextlib.contextmanager
def bed(folder):
    """Yields the directory for the data, and the command prefix that plants the limits."""
    is_version_1 = Path("/sys/fs/cgroup/blkio/blkio.throttle.read_iops_device").exists()
    if not (is_version_1 or {"cpu", "memory", "io"} <= set(read("/sys/fs/cgroup/cgroup.subtree_control").split())):
        pytest.skip("needs the cgroup controllers of CPU, memory and I/O, enabled at the root")
    with contextlib.ExitStack() as cleanup:
        mount, device = cleanup.enter_context(loop_drive(folder))
        variables = {"MOUNT": mount, "DEVICE": device}
        name = f"rockslab-{uuid.uuid4().hex}"
        groups = {"all": f"/sys/fs/cgroup/{name}"}
        if is_version_1:
            groups = {"cpu": f"/sys/fs/cgroup/cpu/{name}", "memory": next(cgroups.candidates()).path}
        for controller, path in groups.items():
            os.mkdir(path)
            cleanup.callback(cgroups.remove, path)
            variables[f"GROUP_OF_{controller}"] = path
        # In the prefix itself the lab would hide these values, and so print no experiment.
        settings = [f"{name}={value}" for name, value in variables.items()]
        command = shlex.join(["env", *settings, "sh", str(Path(__file__).with_name("plant.sh"))])
        (script := folder / "planter.sh").write_text(f'exec {command} "$@"\n')
        planter = ["sh", str(script)]
        # Other programs will get this device number, so no limit may outlive the test.
        cleanup.callback(_run, *planter, "true")
        yield mount, planter
