"""Where a scenario says that its data lives, and whether the device's reads bear that out."""

from typing import Annotated, Any

from pydantic import Field

from rockslab.engines.paced.records import Workload
from rockslab.findings.deviations import Deviation
from rockslab.model import Model
from rockslab.request.model import Scenario
from rockslab.values import one_of

# With 64 GB of memory for 120 GB of data, uniform reads miss the page cache at least 47% of the time.
ON_DISK_FROM = 0.2
IN_MEMORY_UP_TO = 0.002
_PAGE_BYTES = 4096
_MISPLACED = {
    "on-disk": f"The run was NOT on disk: {{}}, where {ON_DISK_FROM} or more is expected. Its figures owe more to the "
    "page cache than to the drive. Raise `keys`, keep them uniform, and see that memory can be limited.",
    "in-memory": "The run was NOT in memory: {}. Lower `keys`, or free memory on the host.",
}


class Claim(Model):
    """A scenario's `extra`."""

    data_is: Annotated[str, one_of("place for the data", ("in-memory", "on-disk"))] | None = None
    memory_share: Annotated[float, Field(gt=0, le=1000)] | None = None
    """Memory, as a share of the loaded data. A cgroup holds the step to it."""

    @classmethod
    def of(cls, scenario: Scenario) -> "Claim":
        return cls.read(scenario.extra, f"{scenario.name}: `extra`")


def device_reads_per_lookup(workload: Workload) -> float | None:
    """The device counts every process's reads, so it is believed only as far as this process fetched pages."""
    if not workload.total("lookups"):
        return None
    reads = workload.total("process_read_bytes") / _PAGE_BYTES
    if names_a_device(workload):
        reads = min(reads, workload.total("device_reads"))
    return reads / workload.total("lookups")


def names_a_device(workload: Workload) -> bool:
    """A device that shows no I/O at all while the process fetched pages keeps no count."""
    if any(second.device_reads is None for second in workload.seconds):
        return False
    return bool(
        workload.total("device_reads") or workload.total("device_writes") or not workload.total("process_read_bytes")
    )


def seen(per_lookup: float) -> str:
    return "on-disk" if per_lookup >= ON_DISK_FROM else "in-memory" if per_lookup <= IN_MEMORY_UP_TO else "mixed"


def deviations(claim: str | None, workload: Workload) -> list[Deviation]:
    """A run whose data was not where the scenario says did other work, whatever its plan was."""
    per_lookup = device_reads_per_lookup(workload)
    if claim is None or per_lookup is None or seen(per_lookup) == claim:
        return []
    reason = f"{per_lookup:.3f} device reads for each lookup"
    return [Deviation(what="where the data was", published=claim, ours=seen(per_lookup), reason=reason)]


def doubts(claim: str | None, workload: Workload, limit: dict[str, Any]) -> list[str]:
    """`limit` is what rockslab/host/conditions/memory_limit.py recorded."""
    found = [_MISPLACED[wrong.published].format(wrong.reason) for wrong in deviations(claim, workload)]
    if claim == "on-disk" and not found and not names_a_device(workload):
        found.append("No block device counts this folder's I/O, so reads were counted as pages, read-ahead included.")
    if claim and device_reads_per_lookup(workload) is None:
        found.append(f"The run made no lookup, so nothing shows that its data was {claim.replace('-', ' ')}.")
    if reason := limit.get("unavailable"):
        found.append(f"Memory could not be limited, so the page cache was free to hold all data: {reason}")
    return found
