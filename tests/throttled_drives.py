"""Loop devices with limits that hold for every process, and an inventory with a host on each."""

import contextlib
import json
from pathlib import Path

import pytest

from tests.diagnosis.bed import loop_drive

_CONTROLLER = Path("/sys/fs/cgroup/blkio")
_LOCAL = {"ansible_connection": "local", "ansible_python_interpreter": "{{ ansible_playbook_python }}"}
# For `lab.play`: each host of such an inventory has its own.
LEFT_TO_THE_HOSTS = {"state_dir": None, "cache_dir": None, "lock_name": None}


@contextlib.contextmanager
def throttled_drive(folder, **limits):
    """Yields the mount point. The limits are `read_iops`, `read_bps`, `write_iops` and `write_bps`."""
    if not (_CONTROLLER / "blkio.throttle.read_iops_device").exists():
        pytest.skip("needs version 1 of the cgroup controller of I/O")
    with loop_drive(folder) as (mount, device), contextlib.ExitStack() as cleanup:
        for kind, limit in limits.items():
            setting = _CONTROLLER / f"blkio.throttle.{kind}_device"
            # Other programs will get this device number, so the limit may not outlive the test.
            cleanup.callback(setting.write_text, f"{device} 0")
            setting.write_text(f"{device} {limit}")
        yield mount


@contextlib.contextmanager
def local_hosts(lab, hosts):
    """Yields the inventory. Each host has its variables, and under `limits` those of its drive."""
    with contextlib.ExitStack() as cleanup:
        inventory = {}
        for name, given in hosts.items():
            variables = dict(given)
            folder = lab.path / name
            folder.mkdir()
            mount = cleanup.enter_context(throttled_drive(folder, **variables.pop("limits", {})))
            inventory[name] = variables | {
                "data_dir": str(mount),
                "state_dir": str(folder / "state"),
                "cache_dir": str(folder / "cache"),
                "lock_name": f"{lab.variables['lock_name']}-{name}",
            }
        path = lab.path / "fleet.yml"
        path.write_text(json.dumps({"all": {"vars": _LOCAL, "hosts": inventory}}))
        yield path
