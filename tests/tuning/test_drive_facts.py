"""A drive's link and temperature, from a made-up sysfs: QEMU's drives have neither."""

import pytest

from rockslab.host.disks import filesystems

FUNCTION = {
    "config": "",
    "numa_node": "1",
    "current_link_speed": "8.0 GT/s PCIe",
    "current_link_width": "2",
    "max_link_speed": "16.0 GT/s PCIe",
    "max_link_width": "4",
    "nvme/nvme0/transport": "pcie",
    "nvme/nvme0/hwmon3/temp1_input": "41850",
}


@pytest.mark.parametrize("parent", ["pci/nvme/nvme0", "subsystem"])
def test_link_and_temperature_are_found_with_and_without_multipath(host, parent):
    tree = host.folder / "sysfs"
    files = {f"pci/{name}": text for name, text in FUNCTION.items()}
    files |= {f"{parent}/firmware_rev": "2B2QEXM7  ", "block/nvme0n1/size": "8"}
    for name, text in files.items():
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        (tree / name).write_text(text + "\n")
    (tree / "block/nvme0n1/device").symlink_to(tree / parent)
    if parent == "subsystem":
        (tree / "subsystem/nvme0").symlink_to(tree / "pci/nvme/nvme0")
    host.run("mount", "--bind", tree / "block", "/sys/class/block")
    assert host.call("probe.hardware", "drive('nvme0n1', 'nvme0n1', {})") == {
        "medium": "nvme",
        "firmware": "2B2QEXM7",
        "size_bytes": 4096,
        "sector_bytes": 512,
        "numa_node": "1",
        "temperature_celsius": 42,
        "pcie_speed": "8.0 GT/s",
        "pcie_width": 2,
        "pcie_max_speed": "16.0 GT/s",
        "pcie_max_width": 4,
    }


def test_a_btrfs_on_two_drives_has_both(tmp_path, monkeypatch):
    for device in ("sdy", "sdz"):
        (tmp_path / "1234/devices" / device).mkdir(parents=True)
    monkeypatch.setattr(filesystems, "_BTRFS", str(tmp_path))
    monkeypatch.setattr(filesystems, "block_device", lambda path: "sdz")
    assert filesystems.describe(str(tmp_path))["drives"] == ["sdy", "sdz"]
