"""What the samples show about a step: the CPU, memory and disks that it used, and any disturbance on the host."""

import signal
from collections.abc import Iterator, Mapping
from typing import Any

from rockslab.engines.raw import COUNTERS, RawStep, why_uncounted
from rockslab.findings import Finding
from rockslab.findings.clauses import Clause
from rockslab.findings.problems import Problem
from rockslab.findings.warnings import Warn
from rockslab.results.drive_logs import log_metrics, log_warnings, read_logs

_FULL_BYTES = 1 << 20
_NOTICEABLE_QUOTA_SHARE = 0.01


class Usage:
    def __init__(self, raw: RawStep, window: tuple[float, float] | None) -> None:
        self._raw = raw
        self._conditions = raw.outcome.get("conditions", {})
        self._logs = read_logs(self._conditions.get("drive_logs", {}))
        start, end = window or (0.0, float("inf"))
        # Samples fall between the window's ends, so a short window may hold too few.
        inside = [sample for sample in raw.samples if start <= sample["seconds"] <= end]
        self._samples = inside if len(inside) >= 3 else raw.samples
        roles = raw.outcome.get("stored", {})
        self._uncounted = {role: reason for role in roles if (reason := why_uncounted(raw.samples, role))}

    def _growth(self, name: str, role: str | None = None) -> float | None:
        readings: list[dict[str, Any]] = [sample["disks"][role] if role else sample for sample in self._samples]
        counts = [reading[name] for reading in readings if name in reading]
        return counts[-1] - counts[0] if len(counts) > 1 else None

    def metrics(self) -> dict[str, float]:
        metrics: dict[str, float | None] = {}
        user, kernel, seconds = (self._growth(name) or 0.0 for name in ("user_seconds", "kernel_seconds", "seconds"))
        if user + kernel and seconds:
            metrics["cpu_user_share"] = round(user / (user + kernel), 4)
            metrics["cpu_kernel_share"] = round(kernel / (user + kernel), 4)
            metrics["cpus_used"] = round((user + kernel) / seconds, 2)
        metrics["peak_resident_bytes"] = max(
            (sample.get("resident_bytes", 0) for sample in self._samples), default=None
        )
        for role, stored in self._raw.outcome.get("stored", {}).items():
            name = "database" if role == "data" else role
            if not self._raw.data_is_elsewhere:
                metrics[f"{name}_bytes"] = sum(kind["size_bytes"] for kind in stored.values())
            for counter in COUNTERS if role not in self._uncounted else ():
                metrics[f"{role}_device_{counter}"] = self._growth(counter, role)
        metrics["sampled_seconds"] = round(seconds, 3)
        return {name: value for name, value in metrics.items() if value is not None} | log_metrics(self._logs)

    def problems(self) -> list[Finding]:
        ending = self._bad_ending()
        return [ending, *self.faults_of_host()] if ending else self.faults_of_host()

    def faults_of_host(self) -> list[Finding]:
        full_roles = set()
        for sample in self._raw.samples:
            full_roles |= {role for role, disk in sample["disks"].items() if disk["free_bytes"] < _FULL_BYTES}
        return [*self._clock_jump(), *(Problem.FILESYSTEM_FULL(role=role) for role in sorted(full_roles))]

    def _clock_jump(self) -> Iterator[Finding]:
        """db_bench and fio measure time with the wall clock, so a change of that clock falsifies their results."""
        offsets = [sample.get("clock_offset_seconds", 0) for sample in self._raw.samples] or [0]
        jump = max(offsets) - min(offsets)
        if self._raw.command.timed and jump > max(0.01, 0.002 * self._raw.outcome.get("seconds", 0)):
            yield Problem.CLOCK_JUMPED(seconds=jump)

    def _bad_ending(self) -> Finding | None:
        raw, code = self._raw, self._raw.outcome.get("exit_code", 0)
        if raw.status == "hung":
            return Problem.HUNG(seconds=raw.outcome["seconds"])
        if raw.status != "failed":
            return None
        if "error" in raw.outcome:
            return Problem.NOT_STARTED(error=raw.outcome["error"])
        if (limit := self._conditions.get("memory_limit", {})).get("oom_kills"):
            return Problem.OVER_MEMORY_LIMIT(limit_bytes=limit["bytes"])
        if code == -signal.SIGKILL and raw.samples and raw.samples[-1]["oom_kills"] > raw.samples[0]["oom_kills"]:
            return Problem.OUT_OF_MEMORY()
        stderr = raw.telling_instance.lines("stderr")
        said = [line.strip() for line in stderr if line.strip() and "ops/second" not in line]
        output = Clause.LAST_OUTPUT(output=" | ".join(said[-2:])[-400:]) if said else ""
        if code < 0:
            return Problem.KILLED(signal=-code, signal_name=str(signal.strsignal(-code)), output=output)
        return Problem.EXITED(exit_code=code, output=output)

    def warnings(self) -> Iterator[Finding]:
        yield from self._disturbances()
        yield from state_warnings(self._conditions.get("host_state", {}), self._raw.outcome.get("seconds", 0))
        for role, why in self._uncounted.items():
            yield Warn.DEVICE_UNCOUNTED(role=role, why=why)
        yield from log_warnings(self._logs)

    def _disturbances(self) -> Iterator[Finding]:
        if swapped_bytes := self._growth("swapped_bytes"):
            yield Warn.HOST_SWAPPED(swapped_bytes=swapped_bytes)
        if (seconds := self._growth("seconds") or 0.0) < 2:
            return
        user, kernel, idle, stolen = (
            (self._growth(f"host_{state}_seconds") or 0) / seconds for state in ("user", "kernel", "idle", "stolen")
        )
        # Kernel time outside the process is mostly its own writeback, so only user time shows other programs.
        others = user - (self._growth("user_seconds") or 0) / seconds
        if others > max(0.15, 0.02 * (user + kernel + idle)):
            yield Warn.HOST_BUSY(cpus=round(others, 3))
        # Only a CPU that has work can be withheld, so idle CPUs do not count.
        if stolen > max(0.06, 0.03 * (user + kernel)):
            yield Warn.CPUS_STOLEN(cpus=round(stolen, 3))

    def details(self) -> dict[str, Any]:
        return {"drive_logs": [log._asdict() for log in self._logs]} if self._logs else {}


def state_warnings(record: Mapping[str, Any], seconds: float) -> Iterator[Finding]:
    """CPUs that were held back, and knobs that moved. `record` is that of rockslab/host/conditions/host_state.py."""
    if "after" not in record:
        return
    before, after = record["before"], record["after"]
    if after["thermal_events"] > before["thermal_events"]:
        yield Warn.CPUS_HOT()
    held = [last - before["quota_seconds"].get(path, last) for path, last in after["quota_seconds"].items()]
    if max(held, default=0) > _NOTICEABLE_QUOTA_SHARE * seconds:
        yield Warn.CPU_QUOTA()
    for knob, first in before["knobs"].items():
        last, expected = after["knobs"].get(knob, first), record["expected"].get(knob, first)
        if last != first:
            yield Warn.KNOB_MOVED(knob=knob, before=first, after=last)
        elif first != expected:
            yield Warn.KNOB_NOT_AS_RECORDED(knob=knob, value=first, recorded=expected)
