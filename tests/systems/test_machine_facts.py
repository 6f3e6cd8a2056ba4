"""The CPU, the hypervisor and the cloud, from made-up /proc and /sys files. test_arm_guest.py reads real ones."""

import pytest

from rockslab.host.probe import machine
from rockslab.results import older_formats

X86 = "model name\t: AMD EPYC 9R14   96-Core\nflags\t\t: fpu sse2 {}\n"


def arm(*cores):
    return "".join(
        f"model name\t: ARMv8 Processor rev 1 (v8l)\nCPU implementer\t: {implementer}\nCPU part\t: {part}\n\n"
        for implementer, part in cores
    )


@pytest.fixture
def host_with(monkeypatch):
    def pretend(cpuinfo, compatible="", **dmi):
        files = {"/proc/cpuinfo": cpuinfo, "/sys/firmware/devicetree/base/compatible": compatible}
        files |= {f"/sys/class/dmi/id/{field}": value for field, value in dmi.items()}
        monkeypatch.setattr(machine, "read", lambda path: files.get(path, ""))

    return pretend


@pytest.mark.parametrize(
    ("cpuinfo", "name"),
    [
        (X86.format(""), "AMD EPYC 9R14 96-Core"),
        (arm(("0x41", "0xd0c"), ("0x41", "0xd0c")), "Neoverse-N1"),
        (arm(("0x6d", "0xd49")), "Azure-Cobalt-100"),
        (arm(("0x41", "0xd0b"), ("0x41", "0xd05")), "Cortex-A55 + Cortex-A76"),
        (arm(("0x99", "0xd0c")), "Arm implementer 0x99 part 0xd0c"),
        ("cpu\t: POWER9\n", "unknown"),
    ],
)
def test_a_cpu_is_named_by_its_model_or_its_core(host_with, cpuinfo, name):
    host_with(cpuinfo)
    assert machine.cpu_model() == name


@pytest.mark.parametrize(
    ("board", "virtual", "cloud", "instance_type"),
    [
        ({"sys_vendor": "Amazon EC2", "product_name": "i4g.2xlarge"}, True, "AWS", "i4g.2xlarge"),
        ({"sys_vendor": "Amazon EC2", "product_name": "m8g.metal-24xl"}, False, "AWS", "m8g.metal-24xl"),
        ({"sys_vendor": "Xen", "product_name": "HVM domU", "bios_version": "4.11.amazon"}, True, "AWS", ""),
        ({"sys_vendor": "Google", "product_name": "Google Compute Engine"}, True, "Google Cloud", ""),
        ({"sys_vendor": "Microsoft Corporation", "product_name": "Virtual Machine"}, True, "", ""),
        ({"sys_vendor": "GIGABYTE", "product_name": "R272-P30-00"}, False, "", ""),
        ({"compatible": "linux,dummy-virt\0"}, True, "", ""),
        ({"compatible": "raspberrypi,5-model-b\0brcm,bcm2712\0"}, False, "", ""),
    ],
)
def test_the_firmware_of_an_arm_host_tells_its_hypervisor_and_cloud(host_with, board, virtual, cloud, instance_type):
    host_with(arm(("0x41", "0xd0c")), **board)
    assert (machine.is_virtual(), machine.cloud()) == (virtual, {"cloud": cloud, "instance_type": instance_type})


@pytest.mark.parametrize(("flag", "virtual"), [("hypervisor", True), ("", False)])
def test_on_x86_the_cpu_flag_decides_whether_a_host_is_virtual(host_with, flag, virtual):
    host_with(X86.format(flag), sys_vendor="Google", product_name="Google Compute Engine")
    assert machine.is_virtual() == virtual


def test_a_stored_part_number_is_read_as_the_name_of_its_core():
    stored = {"facts": {"cpu_model": "CPU part 0xd49"}, "plan": {}}
    assert older_formats.host_record(stored)["facts"]["cpu_model"] == "Neoverse-N2"
