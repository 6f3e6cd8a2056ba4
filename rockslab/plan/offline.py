"""Plans without a host, for `rockslab render` and `rockslab scenarios`."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from rockslab.engines.engine import Work
from rockslab.host.probe.limits import meminfo, memory_limit_bytes
from rockslab.host.probe.machine import physical_cores
from rockslab.plan.facts import Facts, Volume
from rockslab.plan.model import Plan
from rockslab.plan.planner import make_plan
from rockslab.plan.request import Request
from rockslab.plan.sizing import size_request
from rockslab.request.model import STORAGE_KINDS
from rockslab.text import user_path


def offline_plan(request: Request, stored: Sequence[Work] = (), host: str = "") -> Plan:
    """A budget does not choose the size here."""
    facts = offline_facts(host)
    return make_plan("run", request, size_request(request, [facts], stored), facts, builds={})


def offline_facts(host: str = "") -> Facts:
    """A host with this machine's CPUs, memory and free space, and every kind of storage."""
    memory, cpus, free = meminfo(), len(os.sched_getaffinity(0)), shutil.disk_usage(_scratch_filesystem()).free
    volumes = tuple(
        Volume(offer="inventory", path=f"/mnt/{kind}", mount_point=kind, kind=kind, promised_kind=kind, free_bytes=room)
        for kind in STORAGE_KINDS
        for room in [memory["MemTotal"] if kind == "tmpfs" else free]
    )
    return Facts(
        name=host,
        cores=physical_cores(),
        threads=cpus,
        memory_bytes=memory_limit_bytes(),
        memory_available_bytes=min(memory["MemAvailable"], memory_limit_bytes()),
        volumes=volumes,
    )


def _scratch_filesystem() -> Path:
    state = user_path(os.environ.get("XDG_STATE_HOME") or "~/.local/state").absolute()
    return next(path for path in (state, *state.parents) if path.exists())
