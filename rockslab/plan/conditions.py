"""A host's tuning, and the checks that it stays in force, as the runner's conditions."""

from collections.abc import Mapping
from typing import Any

from rockslab.engines.abilities import Target
from rockslab.host.probe.knobs import OF_HOST
from rockslab.plan.facts import Facts, Volume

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
