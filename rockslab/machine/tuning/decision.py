"""Holding what is wanted against what a host offers. Whatever it cannot give is refused before anything changes."""

import re
from collections.abc import Iterator
from typing import Any

from rockslab.errors import LabError, nearest
from rockslab.findings.deviations import Because, Deviation
from rockslab.host.probe.knobs import OF_HOST
from rockslab.machine.tuning.wanted import Wanted, numbers, show_numbers
from rockslab.model import Model
from rockslab.plan.facts import Facts, Tuning, Volume


class Knob(Model):
    present: bool = False
    writable: bool = False
    choices: tuple[str, ...] = ()


class Node(Model):
    cpus: str
    available_bytes: int


class DriveKnobs(Model):
    scheduler: Knob
    read_ahead: Knob
    discards: bool
    log_reader: str
    """The program that can read its log; empty where it keeps none."""


class Offered(Model):
    knobs: dict[str, Knob]
    cpus: tuple[int, ...]
    nodes: dict[int, Node]
    drives: dict[str, DriveKnobs]
    """By the kernel's name."""
    programs: tuple[str, ...]
    """Those installed, of the ones that tuning and the drives' logs need."""


_PACKAGES = {"fstrim": "util-linux", "numactl": "numactl", "nvme": "nvme-cli", "smartctl": "smartmontools"}
_NAME_ONE = "Name one in `storage`, `data_dir` or `wal_dir`"


def tuned(
    facts: Facts, wanted: Wanted, offered: Offered, way_to_root: str = "Add -K to give the sudo password."
) -> Facts:
    """The host as it will be during the run."""
    named = [volume for volume in facts.volumes if volume.named and volume.drives]
    if problems := list(_problems(facts, wanted, offered, named, way_to_root)):
        raise LabError("\n".join([*(f"tuning.{key}: {text}" for key, text in problems), "Nothing was changed."]))
    of_host, of_drives = _of_host(wanted), _of_drives(wanted)
    trimmed = [volume.path for volume in named if wanted.trim and not _why_not_trimmed(volume, offered)]
    of_steps = _of_steps(wanted, offered, trimmed)
    drives = _drives_of(named)
    tuning = Tuning(
        of_host=of_host,
        of_drives=of_drives,
        cpus=_cpus(wanted, offered),
        memory_policy=_memory_policy(wanted),
        drop_caches=wanted.drop_caches,
        trimmed=tuple(trimmed),
        drive_logs=wanted.drive_logs,
        packages=_packages(facts, wanted, offered, drives),
        deviations=tuple(_changes(facts, wanted, offered, named, of_steps)),
    )
    return facts.but(
        tuning=tuning,
        system=facts.system | of_host | of_steps,
        drives={name: drive | (of_drives if name in drives else {}) for name, drive in facts.drives.items()},
        memory_available_bytes=_available_bytes(facts, wanted, offered),
    )


def _drives_of(volumes: list[Volume]) -> list[str]:
    return list(dict.fromkeys(name for volume in volumes for name in volume.drives))


def _of_host(wanted: Wanted) -> dict[str, str]:
    return {key: str(value) for key in OF_HOST if (value := getattr(wanted, key)) is not None}


def _of_drives(wanted: Wanted) -> dict[str, str]:
    settings = {}
    if wanted.scheduler:
        settings["scheduler"] = wanted.scheduler
    if wanted.read_ahead is not None:
        settings["read_ahead_kib"] = str(wanted.read_ahead // 1024)
    return settings


def _available_bytes(facts: Facts, wanted: Wanted, offered: Offered) -> int:
    if not wanted.numa_bind:
        return facts.memory_available_bytes
    return min(facts.memory_available_bytes, sum(offered.nodes[node].available_bytes for node in wanted.numa_bind))


def _changes(
    facts: Facts, wanted: Wanted, offered: Offered, named: list[Volume], of_steps: dict[str, Any]
) -> Iterator[Deviation]:
    for key, value in _of_host(wanted).items():
        yield _change(key, value, f"the host had {facts.system[key]}")
    for key, value in _of_drives(wanted).items():
        for name in _drives_of(named):
            yield _change(key, f"{value} on {name}", f"it had {facts.drives[name].get(key, 'none')}")
    for key, value in of_steps.items():
        remarks = _not_trimmed(named, offered) if key == "trim" else []
        yield _change(key, value, *remarks)


def _change(key: str, value: str, *remarks: str) -> Deviation:
    because = Because.TUNED(remarks="".join(f"; {remark}" for remark in remarks))
    return Deviation.of(f"tuning.{key}", "not stated", value, because, "minor")


def _node_cpus(wanted: Wanted, offered: Offered) -> set[int]:
    lists = [offered.nodes[node].cpus for node in wanted.numa_bind or () if node in offered.nodes]
    return {cpu for cpus in lists if cpus for cpu in numbers(cpus)} & set(offered.cpus)


def _cpus(wanted: Wanted, offered: Offered) -> tuple[int, ...]:
    return wanted.cpus or tuple(sorted(_node_cpus(wanted, offered)))


def _memory_policy(wanted: Wanted) -> str:
    nodes = show_numbers(wanted.numa_bind) if wanted.numa_bind else ""
    if wanted.numa_interleave:
        return f"--interleave={nodes or 'all'}"
    return f"--membind={nodes}" if nodes else ""


def _of_steps(wanted: Wanted, offered: Offered, trimmed: list[str]) -> dict[str, Any]:
    settings = {
        "cpus": show_numbers(_cpus(wanted, offered)),
        "numa": _memory_policy(wanted).lstrip("-"),
        "drop_caches": "before each step" if wanted.drop_caches else "",
        "trim": f"{', '.join(trimmed)} before each new database" if trimmed else "",
    }
    return {key: value for key, value in settings.items() if value}


def _packages(facts: Facts, wanted: Wanted, offered: Offered, drives: list[str]) -> tuple[str, ...]:
    programs = {"numactl"} if _memory_policy(wanted) else set()
    programs |= {"fstrim"} if wanted.trim else set()
    raw = [target.drive["device"].removeprefix("/dev/") for target in facts.targets if target.drive]
    logged = offered.drives.keys() & {*drives, *raw} if wanted.drive_logs and facts.root else ()
    programs |= {offered.drives[name].log_reader for name in logged}
    return tuple(sorted(_PACKAGES[program] for program in programs - {"", *offered.programs}))


def _why_not_trimmed(volume: Volume, offered: Offered) -> str:
    if volume.mount_point != volume.path and not volume.own_mount:
        return f"{volume.path} is only a folder of the filesystem at {volume.mount_point}, which was not named"
    if not all(offered.drives[name].discards for name in volume.drives):
        return f"the drive under {volume.path} has no TRIM"
    return ""


def _not_trimmed(named: list[Volume], offered: Offered) -> list[str]:
    return [reason for volume in named if (reason := _why_not_trimmed(volume, offered))]


def _problems(
    facts: Facts, wanted: Wanted, offered: Offered, named: list[Volume], way_to_root: str
) -> Iterator[tuple[str, str]]:
    asked = {key: value for key, value in wanted if value is not None and value is not False}
    for key in (*OF_HOST, "scheduler", "read_ahead", "drop_caches", "trim"):
        if key not in asked:
            continue
        if not facts.root:
            yield key, f"It needs root. {way_to_root} Or remove this setting."
        elif key in offered.knobs:
            yield from _of_knob(key, asked[key], offered.knobs[key], "The host")
        else:
            yield from _of_volumes(key, asked[key], offered, named)
    if "read_ahead" in asked:
        for volume in named:
            if volume.fstype == "btrfs" and not volume.own_mount:
                yield "read_ahead", f"{volume.path} is on btrfs, which ignores its drives' read-ahead. Remove it."
    if (wanted.swappiness or 0) > 100 and [int(part) for part in re.findall(r"\d+", facts.kernel)[:2]] < [5, 8]:
        yield "swappiness", f"Linux {facts.kernel} takes no value above 100. Lower it."
    yield from _of_pinning(wanted, offered)


def _of_volumes(key: str, value: object, offered: Offered, named: list[Volume]) -> Iterator[tuple[str, str]]:
    if not named:
        fact = "It is only for volumes that you name, and this host has none on a drive."
        yield key, f"{fact} {_NAME_ONE}, or remove it."
    elif key != "trim":
        for name in _drives_of(named):
            yield from _of_knob(key, value, getattr(offered.drives[name], key), f"The drive {name}")
    elif len(reasons := _not_trimmed(named, offered)) == len(named):
        yield key, f"There is nothing to trim: {'; '.join(reasons)}. Name a mount point on flash, or remove it."


def _of_knob(key: str, value: object, knob: Knob, owner: str) -> Iterator[tuple[str, str]]:
    if not knob.present:
        remark = ", as is usual in a virtual machine" if key == "governor" else ""
        yield key, f"{owner} has no such setting{remark}. Remove it."
    elif not knob.writable:
        yield key, f"{owner} does not let it be changed, as is usual in a container. Remove it."
    elif isinstance(value, str) and value not in knob.choices:
        guess = nearest(value, knob.choices, cutoff=0.6)
        advice = f"Did you mean {guess!r}?" if guess else "Choose one, or load the kernel's module for yours."
        yield key, f"{owner} offers {', '.join(knob.choices)}, but not {value!r}. {advice}"


def _of_pinning(wanted: Wanted, offered: Offered) -> Iterator[tuple[str, str]]:
    if missing := set(wanted.cpus or ()) - set(offered.cpus):
        yield (
            "cpus",
            f"The host offers CPUs {show_numbers(offered.cpus)}, but not {show_numbers(missing)}. Choose among them.",
        )
    if _memory_policy(wanted) and not offered.nodes:
        yield (
            "numa_bind" if wanted.numa_bind else "numa_interleave",
            "The host's kernel has no NUMA support. Remove it.",
        )
    elif missing := set(wanted.numa_bind or ()) - set(offered.nodes):
        nodes = show_numbers(offered.nodes)
        yield "numa_bind", f"The host has NUMA nodes {nodes}, but not {show_numbers(missing)}. Choose among them."
    elif wanted.numa_bind and not _cpus(wanted, offered):
        yield "numa_bind", "Those nodes have no CPU that the lab may use. Name some in `cpus`."
