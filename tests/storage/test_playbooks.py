import os
import re
import shlex
from pathlib import Path

import pytest

from rockslab.host import Refusal, lock
from rockslab.host.disks import drives

PGDATA = 'mkfs.ext4 -q -L pgdata "$1"'


def succeeds(done):
    assert done.code == 0, done.output
    return " ".join(done.output.split())


def fails(done):
    assert done.code != 0, done.output
    return " ".join(done.output.split())


def signatures(bed, device):
    return bed.sh('wipefs --noheadings --output TYPE,LABEL "$1"', device).split()


def test_volumes_are_made_once_and_teardown_restores_the_host(bed):
    old, bystander = bed.drive("old", 320, PGDATA), bed.drive("bystander", prepare=PGDATA)
    fstab, before, untouched = bed.fstab.read_text(), bed.checksum(old), bed.checksum(bystander)
    storage = {
        "data": bed.volume("it's $(here)", {"path": bed.link(old), "wipe": "yes"}, filesystem="xfs"),
        "ram": {"kind": "tmpfs", "size": "8M", "path": str(bed.folder / "mnt/ram")},
    }

    said = succeeds(bed.play("provision", storage, "--check", "--diff"))
    assert f'ERASE {old}, 320.0 MiB, which holds an ext4 filesystem labelled "pgdata"' in said
    assert "`wipe` says no" in fails(bed.play("provision", storage, "-e", "wipe=false"))
    assert (bed.checksum(old), bed.fstab.read_text(), bed.journal.exists()) == (before, fstab, False)

    succeeds(bed.play("provision", storage))
    assert bed.mounted() == [volume["path"] for volume in storage.values()]
    assert bed.sh("findmnt --tab-file fstab --noheadings --output FSTYPE").split() == ["proc", "xfs", "tmpfs"]
    assert re.search(r"\bchanged=0\b", succeeds(bed.play("provision", storage)))

    succeeds(bed.play("teardown", None))
    assert (bed.mounted(), bed.fstab.read_text(), signatures(bed, old)) == ([], fstab, [])
    assert not bed.journal.exists()
    assert not (bed.folder / "mnt").exists()
    assert bed.checksum(bystander) == untouched


def test_wipe_left_in_the_inventory_spares_what_a_colleague_has_put_on_the_drive_since(bed):
    device = bed.drive("shared", prepare=PGDATA)
    storage = {"data": bed.volume("data", {"path": bed.link(device), "wipe": True})}
    succeeds(bed.play("provision", storage))
    succeeds(bed.play("teardown", storage))
    assert bed.refusal(device) is None, "what the lab has erased is blank"

    bed.sh('mkfs.ext4 -qF -L theirs "$1"', device)
    before = bed.checksum(device)
    said = fails(bed.play("provision", storage))
    assert "`wipe: true` has been used for this drive before" in said
    assert bed.checksum(device) == before

    advice = shlex.split(re.search(r"pass `(-e wipe=\S+)`", said)[1])
    succeeds(bed.play("provision", storage, *advice))
    assert signatures(bed, device) == ["ext4", "rockslab"]


def test_encrypted_drive_without_a_header_is_not_formatted(bed):
    device = bed.drive("plain", prepare='head -c 40M /dev/urandom >"$1"')
    before = bed.checksum(device)
    assert "holds data without a signature" in fails(bed.play("provision", {"data": bed.volume("data", device)}))
    assert bed.checksum(device) == before


def test_teardown_keeps_a_volume_with_the_users_files_even_when_it_is_not_mounted(bed):
    device = bed.drive("data")
    storage = {"data": bed.volume("data", device)}
    succeeds(bed.play("provision", storage))
    Path(storage["data"]["path"], "thesis.tex").write_text("years of work")
    bed.sh('umount "$1"', device)

    assert "files that the lab did not make: 'thesis.tex'" in fails(bed.play("teardown", storage))
    assert bed.sh('debugfs -R "cat thesis.tex" "$1" 2>&-', device) == "years of work"
    succeeds(bed.play("teardown", storage, "-e", "wipe=data"))
    assert signatures(bed, device) == []


def test_teardown_follows_a_provisioning_that_was_killed_halfway(bed, monkeypatch):
    first, second = bed.drive("first"), bed.drive("second", 320)
    third = bed.drive("third", prepare=PGDATA)
    before, fstab = bed.checksum(third), bed.fstab.read_text()
    bed.sh(
        "mkdir bin; printf '#!/bin/sh\\n%s \"$@\"; kill -9 $PPID' $(command -v mkfs.xfs) >bin/mkfs.xfs; chmod +x bin/*"
    )
    storage = {
        "first": bed.volume("first", first),
        "second": bed.volume("second", second, filesystem="xfs"),
        "third": bed.volume("third", {"path": bed.link(third), "wipe": True}),
    }
    monkeypatch.setenv("PATH", str(bed.folder / "bin"), prepend=os.pathsep)
    fails(bed.play("provision", storage))
    assert signatures(bed, second) == ["xfs", "rockslab"]

    # Somebody has since put the first drive to use.
    bed.sh('mkfs.ext4 -qF -L theirs "$1"', first)
    reused = bed.checksum(first)
    assert f"leave {first} alone" in succeeds(bed.play("teardown", storage))
    assert (bed.checksum(first), signatures(bed, second), bed.checksum(third)) == (reused, [], before)
    assert (bed.fstab.read_text(), bed.journal.exists()) == (fstab, False)


def test_nothing_is_provisioned_while_a_benchmark_holds_the_host(bed):
    device = bed.drive("data")
    with lock.held(bed.lab.variables["lock_name"], "the run nightly"):
        assert "in use by the run nightly" in fails(bed.play("provision", {"data": bed.volume("data", device)}))
    assert signatures(bed, device) == []


def test_directories_that_exist_are_taken_as_they_are(bed):
    home = bed.folder / "home"
    home.mkdir(mode=0o700)
    (home / "diary").write_text("mine")
    (bed.folder / "link").symlink_to(home)
    storage = {"home": str(home), "link": str(bed.folder / "link")}
    assert re.search(r"\bchanged=0\b", succeeds(bed.play("provision", storage)))
    assert (os.listdir(home), home.stat().st_mode & 0o7777, bed.journal.exists()) == (["diary"], 0o700, False)


def test_drive_that_changes_between_the_check_and_the_write_is_refused(bed):
    device = bed.drive("data")
    facts = drives.describe_path(device, str(bed.fstab))
    drives.require_unchanged(facts, str(bed.fstab))
    bed.sh(PGDATA, device)
    with pytest.raises(Refusal, match="changed after it was checked"):
        drives.require_unchanged(facts, str(bed.fstab))
