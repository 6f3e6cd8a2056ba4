"""Plans without a host, for `rockslab render` and `rockslab scenarios`."""

import os
from collections.abc import Sequence

from rockslab.engines.engine import Work
from rockslab.plan.facts import Facts, Volume
from rockslab.plan.model import Plan
from rockslab.plan.planner import make_plan
from rockslab.plan.request import Request
from rockslab.plan.sizing import size_request
from rockslab.scenario.model import STORAGE_KINDS


def imagined_plan(request: Request, stored: Sequence[Work] = ()) -> Plan:
    """For a host with this machine's CPUs and memory, and every kind of storage."""
    memory, cpus = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"), os.cpu_count() or 1
    volumes = tuple(
        Volume(offer="inventory", path=f"/mnt/{kind}", kind=kind, promised_kind=kind, free_bytes=2**62)
        for kind in STORAGE_KINDS
    )
    facts = Facts(cores=cpus, threads=cpus, memory_bytes=memory, memory_available_bytes=memory, volumes=volumes)
    return make_plan("run", request, size_request(request, [facts], stored), facts, builds={})
