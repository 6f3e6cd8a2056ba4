"""Plans for made-up hosts."""

from rockslab.plan.facts import Facts, Volume
from rockslab.plan.planner import make_plan, refuse_shortages
from rockslab.plan.request import make_request
from rockslab.plan.sizing import size_request
from rockslab.plan.variables import settings_from

GIB = 2**30


def host(memory=256 * GIB, cpus=32, free=4096 * GIB, kind="spinning", can_mount=True):
    volumes = (
        Volume(offer="default", path="/scratch", kind=kind, fstype="xfs", free_bytes=free),
        Volume(offer="shm", path="/dev/shm", mount_point="/dev/shm", kind="tmpfs", free_bytes=memory // 2),
    )
    return Facts(
        cores=cpus,
        threads=cpus,
        memory_bytes=memory,
        memory_available_bytes=memory,
        can_mount=can_mount,
        volumes=volumes,
    )


def planned(scenarios, hosts=None, **variables):
    """The series of the first host."""
    hosts = hosts or [host()]
    request = make_request(settings_from({"scenarios": str(scenarios)} | variables))
    works = size_request(request, hosts)
    refuse_shortages(works, hosts[0])
    return make_plan("run", request, works, hosts[0], builds={}).series


def flags_of(series):
    return {command.step: command.flags for command in series.steps.values()}
