"""What would spoil a measurement on a host, each with what to do about it."""

from collections.abc import Iterator

from rockslab.model import Model
from rockslab.phrases import listed, show_bytes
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


def spoilers(facts: Facts, activity: Activity) -> list[str]:
    """`facts` are those of the host as the run would tune it."""
    return [*_of_settings(facts), *_of_neighbours(facts, activity), *_of_links(facts)]


def _of_settings(facts: Facts) -> Iterator[str]:
    governor = facts.system.get("governor", "not offered")
    if governor not in ("performance", "not offered"):
        yield (
            f"The CPU governor is {governor}, so the clock speed follows the load. "
            "Add -e '{tuning: {governor: performance}}' to the run."
        )
    if facts.swap_bytes:
        yield f"{show_bytes(facts.swap_bytes)} of swap is on, so data in memory may move to disk. Run: sudo swapoff -a"


def _of_neighbours(facts: Facts, activity: Activity) -> Iterator[str]:
    if activity.busy_cpus >= _BUSY_CPUS:
        ranked = sorted(activity.cpus_by_process.items(), key=lambda pair: -pair[1])
        names = [name if name.isprintable() else repr(name) for name, cpus in ranked if cpus >= _BUSY_PROCESS_CPUS]
        who = listed(names) or "short-lived processes, or ones that the lab cannot see"
        yield f"Other work keeps {activity.busy_cpus:.1f} CPUs busy: {who}. Stop it, or wait for it."
    if (share := activity.stolen_cpus / facts.threads) >= _STOLEN_SHARE:
        yield f"The hypervisor gives {share:.0%} of the CPU time to other guests. Use an instance with dedicated CPUs."
    for name, share in activity.busy_share_by_drive.items():
        if share >= _BUSY_DRIVE_SHARE:
            yield f"Other work keeps the drive {name} busy {min(share, 1):.0%} of the time. Stop it, or wait for it."


def _of_links(facts: Facts) -> Iterator[str]:
    for name, drive in facts.drives.items():
        if not {"pcie_speed", "pcie_max_speed"} <= drive.keys():
            continue
        now, most = ((drive[f"{key}speed"], drive[f"{key}width"]) for key in ("pcie_", "pcie_max_"))
        if float(now[0].split()[0]) < float(most[0].split()[0]) or now[1] < most[1]:
            yield (
                f"The PCIe link of {name} runs at {now[0]} x{now[1]}, and the device can do {most[0]} x{most[1]}. "
                "Check its slot, its cable and the firmware's settings."
            )
