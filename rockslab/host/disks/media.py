"""What kind of hardware a drive is. Its name and the kernel's `rotational` flag do not tell.

Cloud volumes appear as NVMe drives, and Linux takes a SCSI disk to rotate unless the disk says otherwise.
"""

import glob
import os
import re

from rockslab.host.files import read

WORDS = {
    "nvme": "a local NVMe drive",
    "ssd": "a SATA or SAS flash drive",
    "spinning": "a spinning disk",
    "network": "network block storage",
    "virtual": "a virtual disk",
    "hardware-raid": "a volume of a RAID controller",
    "unknown": "a drive of an unknown kind",
}

# The medium, the fact that shows it, and a pattern for that fact. The first row that matches counts.
_SIGNS = (
    ("network", "model", r"Amazon Elastic Block Store"),
    ("network", "model", r"nvme_card-pd|PersistentDisk"),  # Google Cloud. Its local SSDs are `nvme_card`.
    ("network", "model", r"MSFT NVMe Accelerator"),  # Azure. Its local SSDs are `Microsoft NVMe Direct Disk`.
    ("network", "model", r"^BlockVolume"),  # Oracle Cloud
    ("network", "transport", r"tcp|rdma|fc"),  # NVMe over Fabrics
    ("network", "path", r"/session\d+/|/rport-\d"),  # iSCSI and Fibre Channel
    ("network", "name", r"^(rbd|nbd|drbd)\d"),
    ("virtual", "model", r"^(QEMU|VBOX|VMware) |^Virtual [Dd]isk"),  # The last is of VMware and Hyper-V.
    ("virtual", "transport", r"loop"),
    ("virtual", "name", r"^(vd|xvd|loop|zram|ram|zd|ublk)"),
    ("nvme", "name", r"^nvme"),
    ("spinning", "rpm", r"^\d{4,}$"),
    ("ssd", "rpm", r"^1$"),  # SCSI's value for a medium that does not rotate
    # A drive that the controller passes through says `ATA` or its speed. A volume hides what it is made of.
    ("hardware-raid", "adapter", r"^(megaraid_sas|hpsa|smartpqi|aacraid|arcmsr|3w-\w+) (?!ATA$)"),
    ("spinning", "rotational", r"1"),
    ("ssd", "rotational", r"0"),
)


def medium(name: str) -> str:
    """A key of `WORDS`, for the whole drive with this kernel name."""
    node = "/sys/class/block/" + name
    device = os.path.realpath(node + "/device")
    # With NVMe multipath, the device is a subsystem that links to its controllers.
    transports = [device + "/transport", *glob.glob(device + "/nvme[0-9]*/transport")]
    adapter = re.match(r".*/(host\d+)/", device)
    driver = read(f"{adapter.group(0)}scsi_host/{adapter.group(1)}/proc_name") if adapter else ""
    facts = {
        "name": name,
        "path": device,
        "model": read(device + "/model"),
        "transport": " ".join(map(read, transports)),
        "adapter": f"{driver} {read(device + '/vendor')}",
        "rpm": _rotation_rate(device),
        "rotational": read(node + "/queue/rotational"),
    }
    for shown, fact, pattern in _SIGNS:
        if re.search(pattern, facts[fact]):
            return shown
    return "unknown"


def _rotation_rate(device: str) -> str:
    """From the SCSI page of block device characteristics, where the kernel shows it."""
    try:
        with open(device + "/vpd_pgb1", "rb") as page:
            return str(int.from_bytes(page.read()[4:6], "big"))
    except OSError:
        return ""


def storage_kind(medium_name: str) -> str:
    """The kind of storage, as scenarios ask for it, that a drive of this medium gives."""
    return medium_name if medium_name in ("nvme", "spinning") else "disk"
