"""What sets a host apart from one that should be its twin: firmware, links and the kernel's settings.

Names are flat and values plain. What the host does not tell is left out.
"""

import glob
import os
import re
from typing import Dict, List

from rockslab.host import Json
from rockslab.host.disks import drives, media
from rockslab.host.files import read
from rockslab.host.probe import knobs, machine

_NODES = "/sys/devices/system/node"
_OFF_ON = {"0": "off", "1": "on"}


def _known(facts: Json) -> Json:
    return {name: value for name, value in facts.items() if value not in ("", None)}


def _first_file(*patterns: str) -> str:
    return next((read(path) for pattern in patterns for path in sorted(glob.glob(pattern))), "")


def in_force(files: List[str], owed: Dict[str, str]) -> str:
    """`owed` are the values that a killed run has yet to put back, which happens before the next one starts."""
    return ", ".join(sorted({owed.get(path) or knobs.value(path) for path in files} - {""}))


def numa_nodes() -> Json:
    """Each node's CPUs, and the memory that it could give."""
    nodes = {}
    for node in glob.glob(_NODES + "/node[0-9]*"):
        number = os.path.basename(node)[len("node") :]
        sizes_kib = re.findall(r"(?:MemFree|ctive\(file\)|SReclaimable): +(\d+)", read(node + "/meminfo"))
        nodes[number] = {"cpus": read(node + "/cpulist"), "available_bytes": 1024 * sum(map(int, sizes_kib))}
    return nodes


def system(memory_bytes: int, owed: Dict[str, str]) -> Json:
    frequency = knobs.CPUS + "/cpu0/cpufreq/"
    no_turbo, top_khz = read(knobs.CPUS + "/intel_pstate/no_turbo"), read(frequency + "scaling_max_freq")
    facts: Json = {knob: in_force(files, owed) for knob, files in knobs.of_host().items()}
    facts.update(
        machine.cloud(),
        governor=facts["governor"] or "not offered",
        io_uring={"0": "on", "1": "restricted", "2": "off"}.get(read("/proc/sys/kernel/io_uring_disabled"), ""),
        frequency_driver=read(frequency + "scaling_driver"),
        max_frequency_mhz=int(top_khz) // 1000 if top_khz.isdigit() else None,
        turbo={"0": "on", "1": "off"}.get(no_turbo) or _OFF_ON.get(read(knobs.CPUS + "/cpufreq/boost")),
        smt=_OFF_ON.get(read(knobs.CPUS + "/smt/active")),
        microcode=", ".join(sorted(set(re.findall(r"^microcode\s*: (\S+)", read("/proc/cpuinfo"), re.MULTILINE)))),
        mitigations="".join(re.findall(r"\bmitigations=(\S+)", read("/proc/cmdline"))[-1:]) or "default",
        clocksource=read("/sys/devices/system/clocksource/clocksource0/current_clocksource"),
        machine=machine.dmi("sys_vendor", "product_name"),
        bios=machine.dmi("bios_vendor", "bios_version", "bios_date"),
        numa_nodes=len(numa_nodes()) or 1,
        numa_balancing=_OFF_ON.get(read("/proc/sys/kernel/numa_balancing")),
        # Twins differ by the few pages that their firmware keeps.
        memory_gib=round(memory_bytes / 2**30),
    )
    return _known(facts)


def _pci_function(device: str) -> str:
    """The nearest PCI device above a drive: itself for NVMe, else its adapter."""
    # With NVMe multipath a drive hangs from a virtual subsystem, which links to its controllers.
    controllers = sorted(glob.glob(device + "/nvme[0-9]*/transport"))
    path = os.path.realpath(os.path.dirname(controllers[0]) if controllers else device)
    while path != "/" and not os.path.exists(path + "/config"):
        path = os.path.dirname(path)
    return path


def _link(function: str, kind: str) -> Json:
    speed, width = (read(f"{function}/{kind}_link_{name}") for name in ("speed", "width"))
    prefix = "pcie_" if kind == "current" else "pcie_max_"
    if not (speed[:1].isdigit() and width.isdigit() and 0 < int(width) <= 32):
        return {}
    return {prefix + "speed": speed.replace(" PCIe", ""), prefix + "width": int(width)}


def drive(name: str, above: str, owed: Dict[str, str]) -> Json:
    """`above` is the device that holds the filesystem, such as an array. Its read-ahead is the one that counts."""
    node = "/sys/class/block/" + name
    device, function = node + "/device", _pci_function(node + "/device")
    millidegrees = _first_file(*(f"{device}/{way}hwmon[0-9]*/temp1_input" for way in ("", "hwmon/", "nvme[0-9]*/")))
    numa_node = read(function + "/numa_node")
    facts: Json = {
        "model": read(device + "/model"),
        "medium": media.medium(name),
        "firmware": _first_file(device + "/firmware_rev", device + "/rev"),
        "serial": drives.serial_of(name),
        "size_bytes": int(read(node + "/size", "0")) * 512,
        "sector_bytes": int(read(node + "/queue/logical_block_size", "512")),
        "scheduler": in_force(knobs.scheduler_files(name), owed),
        "read_ahead_kib": in_force([knobs.queue_file(above, "read_ahead_kb")], owed),
        "max_sectors_kib": read(node + "/queue/max_sectors_kb"),
        "write_cache": read(node + "/queue/write_cache"),
        "numa_node": numa_node if numa_node.isdigit() else "",
        "temperature_celsius": round(int(millidegrees) / 1000) if millidegrees.isdigit() else None,
    }
    return _known(dict(facts, **_link(function, "current"), **_link(function, "max")))
