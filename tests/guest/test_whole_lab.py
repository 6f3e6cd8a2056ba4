"""One host's life, in order: provisioned, rebooted with shuffled names, qualified, benchmarked and torn down."""

import re

import pytest

from tests.guest.machine import FLASH_A, FLASH_B, SPARE, SPINNING

pytestmark = pytest.mark.slow

# Named the risky way. After the reboot, /dev/nvme0n1 is the spare drive, which holds somebody's data.
STORAGE = {
    "flash": {"kind": "raid0", "drives": [{"path": f"/dev/nvme{n}n1", "wipe": True} for n in (0, 1)]},
    "wal": {"kind": "spinning", "drives": SPINNING.by_id, "filesystem": "ext4"},
}


@pytest.fixture(scope="module")
def before(guest):
    guest.run(f"mkfs.ext4 -q -L pgdata {SPARE.by_id}")
    return {"state": guest.state(), "spare": guest.run(f"cksum {SPARE.by_id}")}


def serials_under(guest, path):
    return sorted(guest.run(f"lsblk --inverse --noheadings --output SERIAL $(findmnt -no SOURCE {path})").split())


def test_provisioning_makes_an_aligned_raid0_and_a_wal_disk(guest, play, before):
    play("provision.yml", storage=STORAGE)
    assert serials_under(guest, "/mnt/rockslab/flash") == ["FLASH-A", "FLASH-B"]
    assert serials_under(guest, "/mnt/rockslab/wal") == ["SPINNING"]
    assert "512k chunks" in guest.run("cat /proc/mdstat")
    assert re.search(r"sunit=128 +swidth=256 blks", guest.run("xfs_info /mnt/rockslab/flash"))


def test_provisioning_again_changes_nothing(play):
    assert "changed=0" in play("provision.yml", storage=STORAGE).output


def test_volumes_come_back_after_a_reboot_with_shuffled_names(guest, play):
    guest.run("touch /mnt/rockslab/flash/witness")
    guest.reboot((SPARE, FLASH_B, FLASH_A, SPINNING))
    assert guest.run("lsblk --nodeps --noheadings --output SERIAL /dev/nvme0n1").strip() == "SPARE"
    assert serials_under(guest, "/mnt/rockslab/flash") == ["FLASH-A", "FLASH-B"]
    assert serials_under(guest, "/mnt/rockslab/wal") == ["SPINNING"]
    assert "changed=0" in play("provision.yml", storage=STORAGE).output
    guest.run("rm /mnt/rockslab/flash/witness")


def test_teardown_leaves_the_host_as_it_was(guest, play, before):
    play("teardown.yml", storage=STORAGE)
    assert guest.state() == before["state"]
    assert "changed=0" in play("teardown.yml", storage=STORAGE).output


def test_drive_that_nobody_named_is_untouched(guest, before):
    assert guest.run(f"cksum {SPARE.by_id}") == before["spare"]
