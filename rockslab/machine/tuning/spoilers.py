"""What would spoil a measurement on a host, each with what to do about it."""

from collections.abc import Iterator

from rockslab.findings import Finding
from rockslab.findings.hosts import HostWarning
from rockslab.model import Model
from rockslab.plan.facts import Facts

_BUSY_CPUS = 0.5
_BUSY_PROCESS_CPUS = 0.1
_STOLEN_SHARE = 0.02
_BUSY_DRIVE_SHARE = 0.1


class Activity(Model):
    """What rockslab/host/probe/activity.py saw while the lab ran nothing."""

    busy_cpus: float = 0
    stolen_cpus: float = 0
    cpus_by_process: dict[str, float] = {}
    busy_share_by_drive: dict[str, float] = {}


def spoilers(facts: Facts, activity: Activity) -> list[Finding]:
    """`facts` are those of the host as the run would tune it."""
    return [*_of_settings(facts), *_of_neighbours(facts, activity), *_of_links(facts)]


def _of_settings(facts: Facts) -> Iterator[Finding]:
    governor = facts.system.get("governor", "not offered")
    if governor not in ("performance", "not offered"):
        yield HostWarning.GOVERNOR_FOLLOWS_LOAD(governor=governor)
    if facts.swap_bytes:
        yield HostWarning.SWAP_ON(swap_bytes=facts.swap_bytes)


def _of_neighbours(facts: Facts, activity: Activity) -> Iterator[Finding]:
    if activity.busy_cpus >= _BUSY_CPUS:
        ranked = sorted(activity.cpus_by_process.items(), key=lambda pair: -pair[1])
        names = [name if name.isprintable() else repr(name) for name, cpus in ranked if cpus >= _BUSY_PROCESS_CPUS]
        if names:
            yield HostWarning.OTHERS_USE_CPUS(cpus=activity.busy_cpus, processes=names)
        else:
            yield HostWarning.UNSEEN_WORK_USES_CPUS(cpus=activity.busy_cpus)
    if (share := activity.stolen_cpus / facts.threads) >= _STOLEN_SHARE:
        yield HostWarning.GUESTS_USE_CPUS(share=share)
    for name, share in activity.busy_share_by_drive.items():
        if share >= _BUSY_DRIVE_SHARE:
            yield HostWarning.OTHERS_USE_DRIVE(drive=name, share=min(share, 1))


def _of_links(facts: Facts) -> Iterator[Finding]:
    for name, drive in facts.drives.items():
        if not {"pcie_speed", "pcie_max_speed"} <= drive.keys():
            continue
        speed, max_speed = drive["pcie_speed"], drive["pcie_max_speed"]
        width, max_width = drive["pcie_width"], drive["pcie_max_width"]
        if float(speed.split()[0]) < float(max_speed.split()[0]) or width < max_width:
            yield HostWarning.PCIE_LINK_SLOW(
                drive=name, speed=speed, width=width, max_speed=max_speed, max_width=max_width
            )
