"""What kind of machine a host is: its CPU, whether it is virtual, and its cloud.

All of it comes from /proc and /sys. No cloud's metadata service is asked.
"""

import os
import re
from typing import List

from rockslab.host import Json
from rockslab.host.files import read

ARM_CORES = {
    # (implementer, part): the name that lscpu prints. The comments name servers that have the core.
    ("0x41", "0xd03"): "Cortex-A53",
    ("0x41", "0xd05"): "Cortex-A55",
    ("0x41", "0xd07"): "Cortex-A57",
    ("0x41", "0xd08"): "Cortex-A72",  # Graviton
    ("0x41", "0xd0b"): "Cortex-A76",
    ("0x41", "0xd0c"): "Neoverse-N1",  # Graviton2, Ampere Altra
    ("0x41", "0xd40"): "Neoverse-V1",  # Graviton3
    ("0x41", "0xd41"): "Cortex-A78",
    ("0x41", "0xd49"): "Neoverse-N2",  # Yitian 710
    ("0x41", "0xd4f"): "Neoverse-V2",  # Graviton4, Grace, Axion
    ("0x41", "0xd84"): "Neoverse-V3",
    ("0x41", "0xd8e"): "Neoverse-N3",
    ("0x43", "0x0af"): "ThunderX2-99xx",
    ("0x46", "0x001"): "A64FX",
    ("0x48", "0xd01"): "Kunpeng-920",
    ("0x6d", "0xd49"): "Azure-Cobalt-100",
    ("0xc0", "0xac3"): "Ampere-1",
    ("0xc0", "0xac4"): "Ampere-1a",
}

_CLOUDS = (
    # The DMI field, a pattern for its value, and the cloud.
    ("sys_vendor", "Amazon EC2", "AWS"),
    ("bios_version", r".*\.amazon", "AWS"),  # Instances on Xen.
    ("product_name", "Google Compute Engine", "Google Cloud"),
    ("chassis_asset_tag", "7783-7084-3265-9085-8269-3286-77", "Azure"),  # The other fields are those of any Hyper-V.
    ("chassis_asset_tag", r"OracleCloud\.com", "Oracle Cloud"),
    ("product_name", "Alibaba Cloud ECS", "Alibaba Cloud"),
    ("sys_vendor", "DigitalOcean", "DigitalOcean"),
    ("sys_vendor", "Hetzner", "Hetzner"),
)

# Arm has no CPU flag for a hypervisor. These match the DMI vendor and product, or the device tree's `compatible`.
_VIRTUAL_MACHINES = (
    r"Amazon EC2 (?!\S*\.metal)",  # The product is the instance type, and those without a hypervisor say so.
    "Google Compute Engine",
    "Virtual Machine",  # Hyper-V, Azure, and QEMU's own name for its Arm board.
    "Alibaba Cloud ECS",
    "QEMU|KVM|OpenStack|VMware|Xen|Parallels|VirtualBox|Apple Virtualization|Cloud Hypervisor|Hetzner vServer",
    "linux,dummy-virt|xen,xenvm",  # Guests that boot without firmware, such as Firecracker's.
)


def dmi(*fields: str) -> str:
    return " ".join(filter(None, (read("/sys/class/dmi/id/" + field) for field in fields)))


def _cpuinfo(field: str) -> List[str]:
    """The field's value for each CPU."""
    values = re.findall(rf"^{field}[ \t]*:(.*)", read("/proc/cpuinfo"), re.MULTILINE)
    return [" ".join(value.split()) for value in values]


def cpu_model() -> str:
    """Some Arm kernels also print a `model name`, but it is the same for every core, so the core's numbers win."""
    cores = zip(_cpuinfo("CPU implementer"), _cpuinfo("CPU part"))
    names = {ARM_CORES.get(core, "Arm implementer {} part {}".format(*core)) for core in cores}
    return " + ".join(sorted(names or set(_cpuinfo("model name")[:1]))) or "unknown"


def is_virtual() -> bool:
    flags = _cpuinfo("flags")
    if flags:
        return "hypervisor" in flags[0].split()
    board = dmi("sys_vendor", "product_name") or read("/sys/firmware/devicetree/base/compatible")
    return any(re.search(pattern, board) for pattern in _VIRTUAL_MACHINES)


def cloud() -> Json:
    """Of these clouds, only AWS writes the instance type into DMI."""
    return {
        "cloud": next((name for field, pattern, name in _CLOUDS if re.fullmatch(pattern, dmi(field))), ""),
        "instance_type": dmi("product_name") if dmi("sys_vendor") == "Amazon EC2" else "",
    }


def physical_cores() -> int:
    """Those that this process may use."""
    cpus = os.sched_getaffinity(0)
    return len({read(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list", str(cpu)) for cpu in cpus})
