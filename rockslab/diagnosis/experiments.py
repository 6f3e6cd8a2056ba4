"""The one change that would confirm a limiter, as a command."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from rockslab.command_lines import command_line
from rockslab.diagnosis.model import Limiter
from rockslab.diagnosis.observation import Observation


class Rerun(NamedTuple):
    """How to run a measurement's scenario again."""

    variables: Mapping[str, Any]
    host: str = ""
    threads_flag: str = ""
    """It is set for a step that ignores the variable `threads`, such as a load."""


class Experiment(NamedTuple):
    changes: Mapping[str, Any]
    expectation: str


def experiment_for(limiter: Limiter, seen: Observation, is_disturbed: bool) -> Experiment:
    threads, cpus = seen.demand.threads, seen.cpus

    def sweep(*totals: int) -> dict[str, str]:
        counts = {min(max(1, total // seen.raw.command.processes), 1000) for total in totals}
        return {"threads": ",".join(map(str, sorted(counts)))}

    remedies = seen.demand.remedies
    remedy = remedies.get(f"{limiter}: {seen.stall_cause}") or remedies.get(limiter, {})
    if limiter == "unknown" and is_disturbed:
        return Experiment({}, "Stop the other programs first. The limiter should then be clear.")
    if limiter == "cpu" and (seen.demand.writes or cpus == 1):
        return Experiment({"profile": "cpu"}, "The profile shows which functions use the CPU.")
    limit = seen.stretch.last.get("memory_limit_bytes")
    table: dict[Limiter, Experiment] = {
        "cpu": Experiment(
            sweep(min(threads, cpus // 2), cpus, 2 * cpus),
            f"The rate should rise with the threads until all {cpus} CPUs are busy, and no further.",
        ),
        "device-read": Experiment(
            sweep(threads, 4 * threads, 8 * threads),
            "The rate should rise with the threads until the drive or the CPUs are saturated.",
        ),
        "device-write": Experiment(remedy, "The rate should rise without the WAL, or with the data on a faster drive."),
        "sync": Experiment(remedy, "The rate should be far higher without syncs, although a crash then loses writes."),
        "write-stall": Experiment(remedy, "The rate should rise when RocksDB lets the background work fall behind."),
        "memory": Experiment(
            {},
            f"First {'raise the memory limit' if limit else 'free some memory'}, or lower `keys` until the data fits. "
            "The device reads should then stop, and the rate should rise.",
        ),
        "contention": Experiment(sweep(1, threads), "One thread should be about as fast as all threads together."),
        "rate-limit": Experiment(remedy, "The rate should rise without the limit."),
        "throttled": Experiment(
            {}, "First lift the quota, improve the cooling or move to a dedicated host. The rate should then rise."
        ),
        "unknown": Experiment(
            sweep(1, threads, 2 * threads), "The way in which the rate follows the threads narrows the cause down."
        ),
    }
    return table[limiter]


def command(rerun: Rerun, changes: Mapping[str, Any]) -> str:
    """The variable that the experiment changes comes last."""
    if rerun.threads_flag and "threads" in changes:
        changes = {"flags": {rerun.threads_flag: changes["threads"]}}
    variables = dict(rerun.variables)
    for name, value in changes.items():
        variables[name] = _changed(variables.pop(name, None), value)
    if "threads" in changes and "threads" in variables.get("flags", {}):
        variables["flags"] = {flag: value for flag, value in variables["flags"].items() if flag != "threads"}
    words = ["ansible-playbook", "rockslab.lab.bench", *(["--limit", rerun.host] if rerun.host else [])]
    return command_line(words, variables)


def _changed(before: Any, change: Any) -> Any:
    if isinstance(change, dict):
        return {**(before or {}), **change}
    if not change.startswith(";"):
        return change
    earlier = [f"{name}={value}" for name, value in before.items()] if isinstance(before, dict) else [before or ""]
    return (";".join(earlier).rstrip("; ") + change).lstrip(";")
