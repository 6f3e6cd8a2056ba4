"""What a drive is and what it counts, from a made-up sysfs, and the deviations and notes that follow."""

import json
import sys

import pytest

from rockslab.engines.raw import Command, RawStep
from rockslab.findings import texts
from rockslab.plan import storage
from rockslab.plan.facts import Facts, Volume
from rockslab.results.usage import Usage

SCSI = "pci/host0/target0/lun"
RAID = {"../../scsi_host/host0/proc_name": "megaraid_sas", "vendor": "DELL"}
# A drive's name, the place of its device, that device's files, and its medium. All but `sdssd` claim to rotate.
DRIVES = [
    ("nvme0n1", "nvme0", {"model": "SAMSUNG MZQL21T9HCJR-00A07", "transport": "pcie"}, "nvme"),
    ("nvme1n1", "nvme1", {"model": "Amazon EC2 NVMe Instance Storage"}, "nvme"),
    ("nvme2n1", "nvme2", {"model": "Amazon Elastic Block Store              "}, "network"),
    ("nvme3n1", "nvme3", {"model": "nvme_card"}, "nvme"),
    ("nvme4n1", "nvme4", {"model": "nvme_card-pd"}, "network"),
    ("nvme5n1", "nvme5", {"model": "MSFT NVMe Accelerator v1.0"}, "network"),
    ("nvme6n1", "nvme-subsys6", {"model": "Linux", "nvme6/transport": "tcp"}, "network"),
    ("nvme7n1", "nvme7", {"model": "QEMU NVMe Ctrl"}, "virtual"),
    ("vda", "virtio0", {}, "virtual"),
    ("sda", SCSI, {"model": "PersistentDisk"}, "network"),
    ("sdb", SCSI, {"model": "Virtual disk"}, "virtual"),
    ("sdc", "host0/session1/target0/lun", {"model": "LUN"}, "network"),
    ("sdd", SCSI, {"model": "ST4000NM0035", "vendor": "ATA"}, "spinning"),
    ("sde", SCSI, RAID | {"model": "PERC H730P", "vpd_pgb1": "\0\0\0\0\0\0"}, "hardware-raid"),
    ("sdf", SCSI, RAID | {"vpd_pgb1": "\0\0\0\0\x1c\x20"}, "spinning"),
    ("sdg", SCSI, RAID | {"vendor": "ATA"}, "spinning"),
    ("sdssd", SCSI, {"model": "INTEL SSDSC2KB96"}, "ssd"),
]


def cover_sysfs(host, files):
    for name, text in files.items():
        (path := (host.folder / "sysfs" / name).resolve()).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text + "\n")
    host.run("mount", "--bind", host.folder / "sysfs/block", "/sys/class/block")


def test_each_drive_is_named_for_what_it_is(host):
    files = {f"block/{name}/queue/rotational": str(int(name != "sdssd")) for name, *_ in DRIVES}
    files |= {f"{name}/{place}/{file}": text for name, place, own, _ in DRIVES for file, text in own.items()}
    cover_sysfs(host, files)
    for name, place, *_ in DRIVES:
        (host.folder / f"sysfs/block/{name}/device").symlink_to(host.folder / "sysfs" / name / place)
    expected = {name: medium for name, *_, medium in DRIVES}
    script = f"from rockslab.host.disks.media import medium; print(*map(medium, {list(expected)}))"
    assert dict(zip(expected, host.run(sys.executable, "-c", script).split(), strict=True)) == expected


def test_multipath_namespace_counts_the_sum_of_its_paths_and_a_drive_without_iostats_nothing(host):
    stat = "{0} 0 {0} 0 {0} 0 {0} 0 0 0 0"
    counts = {"nvme0n1": 0, "nvme0c0n1": 1, "nvme0c1n1": 2, "nvme0c0n11": 4, "nvme0c0n2": 8, "sda": 16}
    files = {f"block/{name}/stat": stat.format(count) for name, count in counts.items()}
    cover_sysfs(host, files | {"block/sda/queue/iostats": "0", "block/sda/mq/0": ""})
    summed = {"reads": 3, "read_bytes": 1536, "writes": 3, "written_bytes": 1536}
    assert host.call("disks.counters", "Counters('nvme0n1').read()") == summed
    assert host.call("disks.counters", "Counters('sda').read()") == {"uncounted": "`queue/iostats` of sda is 0"}


def counted(count):
    return dict.fromkeys(("reads", "read_bytes", "writes", "written_bytes"), count)


@pytest.mark.parametrize(
    ("disks", "figure", "reason"),
    [
        ([counted(5), counted(5)], 0, None),
        ([{}, {}], None, None),
        ([counted(0), counted(0)], None, "this kernel keeps no count for it"),
        ([counted(5), counted(1), counted(9)], None, "its counters were reset during the step"),
        ([counted(5), counted(6), {"uncounted": "it went away"}], None, "it went away"),
    ],
)
def test_counter_that_cannot_be_trusted_is_left_out_with_a_note(tmp_path, disks, figure, reason):
    (tmp_path / "outcome.json").write_text('{"status": "finished", "stored": {"data": {}}}')
    samples = [{"seconds": index / 10, "disks": {"data": disk}} for index, disk in enumerate(disks)]
    (tmp_path / "samples.jsonl").write_text("".join(json.dumps(sample) + "\n" for sample in samples))
    usage = Usage(RawStep(Command(step="step", argv=()), tmp_path), None)
    assert usage.metrics().get("data_device_reads") == figure
    assert list(texts(usage.warnings())) == (
        [f"The I/O figures of the data device are left out: {reason}."] if reason else []
    )


@pytest.mark.parametrize(
    ("asked", "kind", "medium", "ours"),
    [
        ("nvme", "nvme", "nvme", None),
        ("nvme", "disk", "network", "xfs on network block storage"),
        ("spinning", "disk", "virtual", "xfs on a virtual disk"),
        ("spinning", "disk", "hardware-raid", "xfs on a volume of a RAID controller"),
        ("raid0", "raid0", "ssd", None),
        ("raid0", "raid0", "network", "xfs on a software RAID0, each member network block storage"),
        ("disk", "disk", "network", None),
    ],
)
def test_storage_that_is_not_what_was_published_is_a_deviation_whatever_the_inventory_says(asked, kind, medium, ours):
    volume = Volume(offer="inventory", path="/v", kind=kind, promised_kind=asked, free_bytes=1, fstype="xfs")
    facts = Facts(cores=1, threads=1, memory_bytes=1, memory_available_bytes=1, volumes=(volume.but(drives=("d",)),))
    choice = storage.choose("data", asked, facts.but(drives={"d": {"medium": medium}}))
    assert [found.ours for found in storage.deviations("data", asked, choice)] == ([ours] if ours else [])
