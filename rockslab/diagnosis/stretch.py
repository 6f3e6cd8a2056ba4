"""The samples in which a measurement was under way, and the rates of their counters."""

from functools import cached_property
from itertools import groupby
from typing import Any

from rockslab.engines.raw import RawStep, why_uncounted

_SHORTEST_SECONDS = 0.5
_LEAST_COVERAGE = 0.3


class Stretch:
    def __init__(self, first: dict[str, Any], last: dict[str, Any], counts_device: bool) -> None:
        self.first, self.last = first, last
        self.seconds: float = last["seconds"] - first["seconds"]
        self._counts_device = counts_device

    @classmethod
    def of(cls, raw: RawStep, window: tuple[float, float]) -> "Stretch | None":
        """The longest stretch with the same measured threads, or else the whole window. None if it is too short."""
        start, end = window
        inside = [sample for sample in raw.samples if start <= sample["seconds"] <= end]
        runs = groupby(inside, key=lambda sample: sample.get("threads", {}).get("generation"))
        watched = max((list(run) for generation, run in runs if generation), key=_span, default=[])
        for samples in (watched, inside):
            if _span(samples) >= max(_SHORTEST_SECONDS, _LEAST_COVERAGE * (end - start)):
                return cls(samples[0], samples[-1], not why_uncounted(raw.samples, "data"))
        return None

    def growth(self, *path: str) -> float | None:
        """None for a counter that the host does not have."""
        before, after = (_find(sample, path) for sample in (self.first, self.last))
        return None if before is None or after is None else max(0, after - before)

    def rate(self, *path: str) -> float | None:
        grown = self.growth(*path)
        return None if grown is None else grown / self.seconds

    def device_rate(self, counter: str) -> float | None:
        return self.rate("disks", "data", counter) if self._counts_device else None

    def total_rate(self, *names: str) -> float:
        return sum(self.rate(name) or 0 for name in names)

    @property
    def has_threads(self) -> bool:
        """Old runs lack the counts. A kernel that keeps none shows zeros, even for a thread that was seen running."""
        if self.growth("threads", "generation") != 0:
            return False
        return bool(self.growth("threads", "cpu_seconds") or (self.sightings and not self.sightings.get("running")))

    @cached_property
    def sightings(self) -> dict[str, int]:
        """How often a measured thread was seen running, or in each kind of wait."""
        first, last = (sample["threads"]["seen"] for sample in (self.first, self.last))
        return {wait: count - first.get(wait, 0) for wait, count in last.items()}

    @property
    def cpus_used(self) -> float:
        return self.total_rate("user_seconds", "kernel_seconds")

    @property
    def cpus_busy(self) -> float:
        """On the whole host. It never includes stolen time."""
        return self.total_rate("host_user_seconds", "host_kernel_seconds")

    @property
    def stolen_share(self) -> float:
        """The share of the time in which a CPU had work, and the hypervisor did not run it."""
        stolen = self.total_rate("host_stolen_seconds")
        return stolen and stolen / (stolen + self.cpus_busy)

    @property
    def counts_steal_as_work(self) -> bool:
        """Without CONFIG_PARAVIRT_TIME_ACCOUNTING, a process seems to use more CPU time than its whole host."""
        stolen = self.total_rate("host_stolen_seconds")
        return bool(stolen) and self.cpus_used > self.cpus_busy + stolen / 2

    @property
    def reads_per_sec(self) -> float | None:
        """The device also counts other programs' reads, so they are scaled by the process's share of the bytes."""
        reads, size, of_process = (
            self.device_rate("reads"),
            self.device_rate("read_bytes"),
            self.rate("process_read_bytes"),
        )
        return reads * min(1, of_process / size) if reads and size and of_process is not None else reads

    @property
    def read_bytes_per_sec(self) -> float | None:
        size, of_process = self.device_rate("read_bytes"), self.rate("process_read_bytes")
        return size if size is None or of_process is None else min(size, of_process)


def _span(samples: list[dict[str, Any]]) -> float:
    return samples[-1]["seconds"] - samples[0]["seconds"] if samples else 0


def _find(value: Any, path: tuple[str, ...]) -> float | None:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, int | float) else None
