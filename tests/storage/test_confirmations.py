"""What counts as blank, what a confirmation is good for, and what no confirmation overrides."""

import re

import pytest

from rockslab.host.disks import boot, drives, erasures
from rockslab.machine.storage import guard
from rockslab.machine.storage.facts import Drive
from rockslab.machine.storage.inventory import NamedDrive
from tests.storage.test_occupied_drives import HOLDING, md_superblock

EXT4 = 'mkfs.ext4 -qF "$1"'
LVM = 'vgcreate -qq --config "global{activation=0} backup{backup=0 archive=0}" --devices "$1" vg-data "$1" 2>&-'
CONTAINERS = {"lvm": LVM, "luks": HOLDING["luks"][0], "raid": HOLDING["raid"][0], "ext4": EXT4}


def describe(bed, path):
    return Drive.model_validate(drives.describe_path(path, str(bed.fstab), str(bed.journal)))


@pytest.mark.parametrize("offset_mib", [0, 7, 100, 333, 511])
def test_a_little_data_without_a_signature_is_found_wherever_it_lies(bed, offset_mib):
    device = bed.drive("raw", 512, f'head -c 2M /dev/urandom | dd of="$1" bs=1M seek={offset_mib} 2>&- || true')
    assert "holds data without a signature" in bed.refusal(device)


@pytest.mark.parametrize("byte", [r"\0", r"\377"])
def test_uniform_bytes_are_blank(bed, byte):
    assert bed.refusal(bed.drive("new", prepare=f"head -c 40M /dev/zero | tr '\\0' '{byte}' >$1")) is None


def test_confirmation_that_the_refusal_prints_is_for_that_content_only(bed):
    device = bed.drive("data", prepare=EXT4)
    confirmation = re.search(r"-e wipe=(\S+)`", bed.refusal(device))[1]
    assert bed.refusal(device, wipe=confirmation) is None
    bed.sh(EXT4, device)
    assert "holds an ext4 filesystem" in bed.refusal(device, wipe=confirmation)


def test_confirmation_by_name_is_not_used_twice(bed):
    device = bed.drive("data", prepare=EXT4)
    wipe = guard.Wipe(names=(device,))
    assert bed.refusal(device, wipe=device) is None
    drive = describe(bed, device)
    erasures.note_used(drive.plain(), wipe.confirmations(NamedDrive(path=device), drive), str(bed.journal))
    assert "has been used for this drive before" in bed.refusal(device, wipe=device)


def test_wipe_in_the_inventory_needs_a_name_that_cannot_move(bed):
    device = bed.drive("data", prepare=EXT4)
    fixed, movable, own = bed.link(device), bed.folder / "movable", bed.folder / "own"
    movable.symlink_to(device)
    own.symlink_to(fixed)

    def refusal(path, wipe):
        return guard.refusal(NamedDrive(path=str(path), wipe=wipe), describe(bed, str(path)), guard.Wipe())

    for path, wipe in ((device, True), (device, device), (movable, True)):
        assert "can be another drive after any boot" in refusal(path, wipe)
    for path, wipe in ((fixed, True), (device, fixed), (own, True)):
        assert refusal(path, wipe) is None


def with_line(bed, container, table, line):
    (bed.folder / "superblock").write_bytes(md_superblock())
    device = bed.drive(container, prepare=CONTAINERS[container])
    uuid = describe(bed, device).signatures[0].uuid
    (bed.folder / table).write_text(line.format(uuid=uuid, device=device) + "\n")
    return device


@pytest.mark.parametrize(
    ("container", "table", "line", "reason"),
    [
        ("lvm", "fstab", "/dev/mapper/vg--data-data /data xfs defaults 0 2", "is listed in fstab for /data"),
        ("lvm", "fstab", "/dev/vg-data/data /data xfs nofail 0 2", "is listed in fstab for /data"),
        ("lvm", "fstab", "UUID=1234 /data xfs defaults 0 2", "may hold UUID=1234, which fstab lists for /data"),
        ("lvm", "crypttab", "vault /dev/vg-data/data none luks", "is listed in crypttab for vault"),
        ("luks", "crypttab", "vault UUID={uuid}", "is listed in crypttab for vault"),
        ("luks", "fstab", "/dev/mapper/vault /data xfs defaults 0 2", "may hold /dev/mapper/vault"),
        ("raid", "fstab", "/dev/md0 /data xfs defaults 0 2", "may hold /dev/md0"),
        ("ext4", "crypttab", "vault /dev/null /key:UUID={uuid} luks", "is listed in crypttab for vault"),
        ("ext4", "fstab", "/dev/null /data xfs logdev={device} 0 2", "is listed in fstab for /data"),
    ],
)
def test_drive_that_the_next_boot_needs_is_refused_despite_a_confirmation(bed, container, table, line, reason):
    device = with_line(bed, container, table, line)
    assert reason in bed.refusal(device, wipe=device)


@pytest.mark.parametrize(
    ("container", "line"),
    [
        ("lvm", "/dev/mapper/vg-data /data xfs defaults 0 2"),
        ("raid", "/dev/md0 /data xfs nofail 0 2"),
        ("raid", "server:/export /data nfs defaults 0 0"),
        ("ext4", "/dev/md0 /data xfs defaults 0 2"),
    ],
)
def test_line_that_does_not_need_the_drive_leaves_it_free(bed, container, line):
    device = with_line(bed, container, "fstab", line)
    assert bed.refusal(device, wipe=device) is None


def test_unused_physical_volume_of_an_active_group_is_refused(bed, monkeypatch):
    device = bed.drive("spare", prepare=LVM)
    assert bed.refusal(device, wipe=device) is None
    monkeypatch.setattr(boot, "mapped_names", lambda: ["vg--data-root"])
    assert "belongs to the active LVM volume group vg-data" in bed.refusal(device, wipe=device)
