"""Everything that is known about one measurement, from the host's side and from RocksDB's side."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from rockslab.diagnosis.stretch import Stretch
from rockslab.engines.abilities import Demand
from rockslab.engines.raw import RawStep
from rockslab.engines.rocksdb import log
from rockslab.engines.rocksdb.stall_causes import StallCause


class DriveSpeed(NamedTuple):
    """What the fio baseline got from the volume that holds the data."""

    reads_per_sec: float | None = None
    read_bytes_per_sec: float | None = None
    written_bytes_per_sec: float | None = None
    read_us: float | None = None
    sync_us: float | None = None
    reads_were_bound_by_cpu: bool = False


class Capacity(NamedTuple):
    cpus: int
    memory_bytes: int
    drive: DriveSpeed = DriveSpeed()


@dataclass(frozen=True)
class Observation:
    raw: RawStep
    metrics: Mapping[str, float]
    stretch: Stretch
    demand: Demand
    machine: Capacity
    waited_for_compaction: bool = False
    """As in `Saturation`."""

    @property
    def ops_per_sec(self) -> float:
        return self.metrics["ops_per_sec"]

    @property
    def cpus(self) -> int:
        """The number of CPUs that the program may use."""
        return int(self.stretch.last.get("cpus", self.machine.cpus))

    @property
    def uses_every_cpu(self) -> bool:
        """The time that a hypervisor withheld was not idle either."""
        stolen_share = 0 if self.stretch.counts_steal_as_work else self.stretch.stolen_share
        return self.stretch.cpus_used >= 0.88 * self.cpus * (1 - stolen_share)

    @property
    def cpus_of_others(self) -> float:
        """Those of other programs and of the kernel's own threads, as far as they can be among the program's CPUs."""
        used = self.stretch.cpus_used
        return max(0.0, min(self.stretch.cpus_busy, self.cpus) - used)

    @property
    def kernel_share(self) -> float:
        return self.stretch.total_rate("kernel_seconds") / (self.stretch.cpus_used or 1)

    @property
    def may_be_spinning(self) -> bool:
        """Writers that wait for their turn call sched_yield in a loop, which the kernel counts as work."""
        return self.demand.writes and self.demand.threads > 1 and self._kernel_share_of_threads >= 0.25

    @property
    def _kernel_share_of_threads(self) -> float:
        """Compactions would dilute the share of the whole process. Old runs show only how high it can be."""
        watched, ran, in_kernel = (
            self.stretch.growth("threads", name) for name in ("seconds", "cpu_seconds", "kernel_seconds")
        )
        if not (self.stretch.has_threads and watched and ran):
            return self.kernel_share
        if in_kernel is None:
            in_kernel = self.stretch.total_rate("kernel_seconds") * watched / self.demand.threads
        return min(1.0, in_kernel / ran)

    @property
    def share_of_asked_rate(self) -> float | None:
        return self.ops_per_sec / self.demand.asked_ops_per_sec if self.demand.asked_ops_per_sec else None

    @cached_property
    def logged_stalls(self) -> Counter[StallCause | None]:
        """The number of slowdowns and stops in the step's LOG, by cause."""
        instances = self.raw.instances if self.demand.has_background_work else []
        return sum(map(log.stalls_by_cause, instances), Counter())

    @property
    def stall_cause(self) -> StallCause | None:
        return self.logged_stalls.most_common()[0][0] if self.logged_stalls else None

    @property
    def reported_stall_share(self) -> float | None:
        """RocksDB's own figure, which it prints only when asked for statistics."""
        if "stall_seconds" not in self.metrics or not self.metrics.get("seconds"):
            return None
        return min(1.0, self.metrics["stall_seconds"] / self.metrics["seconds"])

    @property
    def reread_share(self) -> float:
        """The share of the bytes read that the page cache had held, and had dropped because of a memory limit."""
        read = self.stretch.rate("process_read_bytes")
        return min(1.0, self.stretch.total_rate("refaulted_bytes", "evicted_bytes") / read) if read else 0.0

    @property
    def lacks_memory(self) -> bool:
        """Data that is meant to be read from the device does not count: more than the host or `memory_share` holds."""
        size, limit = self.metrics.get("database_bytes", 0), self.stretch.last.get("memory_limit_bytes")
        # The host counts the swapping of all programs. This one has a part in it only if its pages fault.
        read, faulted = self.stretch.total_rate("process_read_bytes"), self.stretch.total_rate("major_faults")
        swaps = bool(faulted) and self.stretch.total_rate("swapped_bytes") > 0.3 * read > 0
        if swaps or not limit:
            return swaps
        is_the_labs = "bytes" in self.raw.outcome.get("conditions", {}).get("memory_limit", {})
        return not is_the_labs and size < self.machine.memory_bytes and self.reread_share >= 0.3

    @property
    def heat_share(self) -> float:
        """The share of the step in which the CPUs slowed themselves down."""
        return self._host_state_share("thermal_seconds")

    @property
    def quota_share(self) -> float:
        """The share of the time in which a CPU quota held the process back. The kernel sums it over the CPUs."""
        held = self.stretch.rate("quota_seconds")
        held = self._host_state_share("quota_seconds") if held is None else held
        return min(1.0, held / min(self.demand.threads, self.cpus))

    def _host_state_share(self, name: str) -> float:
        state = self.raw.outcome.get("conditions", {}).get("host_state", {})
        before, after = (state.get(moment, {}).get(name, {}) for moment in ("before", "after"))
        grown = max((seconds - before.get(key, seconds) for key, seconds in after.items()), default=0)
        return float(grown / (self.raw.outcome.get("seconds") or 1))
