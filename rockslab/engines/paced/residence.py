"""Where a scenario says that its data lives, and whether the device's reads bear that out."""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import Field

from rockslab.engines.paced.records import Workload
from rockslab.findings import Finding
from rockslab.findings.deviations import Because, Deviation
from rockslab.findings.warnings import Warn
from rockslab.model import Model
from rockslab.request.model import Scenario
from rockslab.values import one_of

# With 64 GB of memory for 120 GB of data, uniform reads miss the page cache at least 47% of the time.
ON_DISK_FROM = 0.2
IN_MEMORY_UP_TO = 0.002
_PAGE_BYTES = 4096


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
    because = Because.DATA_ELSEWHERE(reads_per_lookup=per_lookup)
    return [Deviation.of("where the data was", claim, seen(per_lookup), because)]


def warnings(claim: str | None, workload: Workload, limit: dict[str, Any]) -> Iterator[Finding]:
    """`limit` is what rockslab/host/conditions/memory_limit.py recorded."""
    per_lookup = device_reads_per_lookup(workload)
    if claim and per_lookup is not None and seen(per_lookup) != claim:
        if claim == "on-disk":
            yield Warn.NOT_ON_DISK(reads_per_lookup=per_lookup, least=ON_DISK_FROM)
        else:
            yield Warn.NOT_IN_MEMORY(reads_per_lookup=per_lookup)
    elif claim == "on-disk" and not names_a_device(workload):
        yield Warn.READS_COUNTED_AS_PAGES()
    if claim and per_lookup is None:
        yield Warn.NO_LOOKUP(place=claim.replace("-", " "))
    if why := limit.get("unavailable"):
        yield Warn.MEMORY_NOT_LIMITED(why=why)
