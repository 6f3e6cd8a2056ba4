"""The runner's conditions: a host's tuning, the checks that it stays in force, and the repeat under perf."""

from collections.abc import Mapping, Sequence
from typing import Any

from rockslab.engines import measures_storage
from rockslab.engines.abilities import Target
from rockslab.engines.raw import Command
from rockslab.errors import LabError
from rockslab.host.probe.knobs import OF_HOST
from rockslab.plan.facts import Facts, Volume
from rockslab.plan.model import Series

Conditions = dict[str, Any]


def of_plan(facts: Facts) -> Conditions:
    tuning = facts.tuning
    conditions: Conditions = {}
    if tuning.of_host or tuning.of_drives:
        volumes = [
            {"path": volume.path, "mount_point": volume.mount_point, "fstype": volume.fstype}
            for volume in facts.volumes
            if tuning.of_drives and volume.named and volume.drives
        ]
        conditions["tuned_knobs"] = {"values": tuning.of_host | tuning.of_drives, "volumes": volumes}
    if tuning.cpus or tuning.memory_policy:
        conditions["pinning"] = {"cpus": tuning.cpus, "memory_policy": tuning.memory_policy}
    if tuning.drop_caches:
        conditions["cold_caches"] = {}
    return conditions


def of_first_step(facts: Facts, volumes: Mapping[str, Volume]) -> Conditions:
    points = sorted({volume.path for volume in volumes.values()} & set(facts.tuning.trimmed))
    return {"trim": {"mount_points": points}} if points else {}


def of_series(facts: Facts, volumes: Mapping[str, Volume], target: Target | None = None) -> Conditions:
    """`volumes` are those that the series uses, by role."""
    roles = [role for role, volume in volumes.items() if volume.named and volume.drives]
    expected = {knob: facts.system[knob] for knob in OF_HOST if knob in facts.system}
    expected |= {f"{role} {knob}": value for role in roles for knob, value in facts.tuning.of_drives.items()}
    raw = [target.drive["device"].removeprefix("/dev/")] if target and target.drive else []
    logs = {"drive_logs": {"roles": roles, "raw": raw}} if (roles or raw) and facts.tuning.drive_logs else {}
    return logs | {"host_state": {"expected": expected}}


PROFILE = "cpu_profile"
# A sample takes about 200 bytes on the host, and this many tell apart shares of 0.1%.
_WANTED_SAMPLES = 200_000
_LOWEST_HZ, _HIGHEST_HZ = 9, 999


def profiled_repeat(measured: Sequence[Series], facts: Facts) -> tuple[Series, ...]:
    """The first repeat again, with the same seeds, and with each timed step under perf."""
    chosen = [
        series for series in measured if series.repeat == 1 and not series.trial and not measures_storage(series.engine)
    ]
    if not chosen:
        raise LabError("profile=cpu profiles a database, but these scenarios measure only storage. Leave it out.")
    if any(command.processes > 1 for series in chosen for command in series.steps.values()):
        raise LabError("profile=cpu follows one process, so it cannot run with `instances`. Leave one of the two out.")
    return tuple(_profiled(series, facts) for series in chosen)


def _profiled(series: Series, facts: Facts) -> Series:
    steps = {
        f"profile-{name}": _under_perf(command, series, facts) if command.timed else command
        for name, command in series.steps.items()
    }
    load = series.shared_load and series.shared_load.but(name=f"profile-{series.shared_load.name}")
    return series.but(steps=steps, shared_load=load)


def _under_perf(command: Command, series: Series, facts: Facts) -> Command:
    """A long step on a large host is sampled less often, so that its recording stays small."""
    seconds = series.guessed_seconds / sum(step.timed for step in series.steps.values())
    frequency_hz = int(_WANTED_SAMPLES / max(1, seconds * facts.usable_threads))
    # An odd frequency does not keep step with a timer of the program.
    arguments = {"frequency_hz": min(_HIGHEST_HZ, max(_LOWEST_HZ, frequency_hz)) | 1}
    return command.but(conditions=command.conditions | {PROFILE: arguments})
