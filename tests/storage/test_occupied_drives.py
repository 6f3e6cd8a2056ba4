"""One run of provision.yml is offered every kind of occupied drive, and a blank one ahead of them all."""

import struct
import subprocess
import sys
from types import SimpleNamespace

import pytest

_LUKS = 'printf key | cryptsetup -q luksFormat --type luks1 --pbkdf-force-iterations 1000 "$1" -'
_GPT = "printf 'label: gpt\\n,\\n' | sfdisk -q --no-reread --no-tell-kernel \"$1\""
_EXT4 = 'mkfs.ext4 -q -L pgdata "$1"'

HOLDING = {
    "ext4": (_EXT4, 'holds an ext4 filesystem labelled "pgdata"'),
    "xfs": ('mkfs.xfs -q -L pgdata "$1"', 'holds an xfs filesystem labelled "pgdata"'),
    "gpt": (_GPT, "holds a GPT partition table"),
    "backup-gpt": (_GPT + '; dd if=/dev/zero of="$1" seek=1 count=33 status=none', "holds a GPT partition table"),
    "mbr": (_GPT.replace("gpt", "dos"), "holds an MBR partition table"),
    "lvm": ('pvcreate -qq --devices "$1" "$1"', "holds an LVM physical volume"),
    "luks": (_LUKS, "holds a LUKS encrypted volume"),
    "swap": ('mkswap -q "$1"', "holds a swap area"),
    "raid": ('dd if=superblock of="$1" bs=4096 seek=1 status=none', "holds a member of a RAID array"),
}
# These are all given `wipe: true`.
IN_USE = {
    "mounted": (_EXT4 + '; mkdir data; mount -o ro "$1" data', "is mounted at"),
    "fstab": (_EXT4.replace("pgdata", "backup") + "; echo LABEL=backup /b ext4 >>fstab", "is listed in fstab for /b"),
    "read-only": ('blockdev --setro "$1"', "is read-only"),
    "open": ("", "is in use by cat (process"),
    "stacked": ("", "is in use by /dev/loop"),
    "second-path": (_EXT4, "is mounted at"),
    "container": (_EXT4, "is in use by the kernel"),
    "own-node": ("", "is in use by cat (process"),
    "own-node-stacked": ("", "is in use by /dev/loop"),
    "mapped": ("", "is in use by python"),
}


# In a mount namespace, this gives the device $1 a node of another name.
_OWN_NODE = "mkdir -p nodes; mount -t tmpfs none nodes; mknod nodes/disk b $(stat -c '0x%t 0x%T' \"$1\")"
_MAP_AND_CLOSE = """
import mmap, os, sys
with open(sys.argv[1], "rb") as device:
    mapping = mmap.mmap(device.fileno(), 4096, prot=mmap.PROT_READ)
os.closerange(3, 100)
print(input(), flush=True)
sys.stdin.read()
"""


def md_superblock():
    """Version 1.2, as mdadm writes it. Making a real one needs the md driver; the guest's tests do that."""
    block = bytearray(4096)
    struct.pack_into("<II8x16s32s", block, 0, 0xA92B4EFC, 1, bytes(range(16)), b"other:0")
    struct.pack_into("<Q", block, 144, 8)
    total = sum(struct.unpack_from("<64I", block))
    struct.pack_into("<I", block, 216, (total + (total >> 32)) & 0xFFFFFFFF)
    return block


@pytest.fixture(scope="module")
def refused(module_bed):
    bed = module_bed
    (bed.folder / "superblock").write_bytes(md_superblock())
    drives = {"blank": bed.drive("blank")}
    for name, (script, _) in (HOLDING | IN_USE).items():
        drives[name] = bed.drive(name, 320 if name == "xfs" else 40, script)
    bed.attach(drives["stacked"])
    bed.sh('mkdir twin; mount -o ro "$1" twin', bed.attach(bed.folder / "second-path.img"))
    stacking = f"{_OWN_NODE}; losetup --find --show nodes/disk"
    stacked = bed.sh('unshare -m sh -ec "$1" sh "$2"', stacking, drives["own-node-stacked"])
    bed.cleanup.callback(bed.sh, 'losetup --detach "$1"', stacked)
    for command in (
        ["sh", "-c", f"exec 3<{drives['open']}; exec cat"],
        ["unshare", "-m", "sh", "-ec", f"mkdir inner; mount -o ro {drives['container']} inner; exec cat"],
        ["unshare", "-m", "sh", "-ec", f"{_OWN_NODE}; exec 3<nodes/disk; exec cat", "sh", drives["own-node"]],
        [sys.executable, "-c", _MAP_AND_CLOSE, drives["mapped"]],
    ):
        user = subprocess.Popen(command, cwd=bed.folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        bed.cleanup.enter_context(user)
        user.stdin.write(b"\n")
        assert user.stdout.readline()

    before = {name: bed.checksum(device) for name, device in drives.items()}
    fstab = bed.fstab.read_text()
    storage = {name: bed.volume(name, {"path": device, "wipe": name in IN_USE}) for name, device in drives.items()}
    done = bed.play("provision", storage)
    return SimpleNamespace(bed=bed, drives=drives, before=before, fstab=fstab, done=done)


@pytest.mark.parametrize("kind", HOLDING | IN_USE)
def test_occupied_drive_is_refused_by_name_with_the_reason_and_keeps_its_checksum(refused, kind):
    device = refused.drives[kind]
    assert refused.done.code != 0
    assert f"{device} {(HOLDING | IN_USE)[kind][1]}" in " ".join(refused.done.output.split())
    assert refused.bed.checksum(device) == refused.before[kind]


def test_one_refusal_leaves_even_the_blank_drive_and_the_host_unchanged(refused):
    bed = refused.bed
    assert "Nothing was changed." in refused.done.output
    assert bed.checksum(refused.drives["blank"]) == refused.before["blank"]
    assert bed.fstab.read_text() == refused.fstab
    assert not bed.journal.parent.exists()
    assert not (bed.folder / "mnt").exists()
