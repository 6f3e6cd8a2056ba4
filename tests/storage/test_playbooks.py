import os
import re
from pathlib import Path

import pytest

from rockslab.host import Refusal, drives, lock

PGDATA = 'mkfs.ext4 -q -L pgdata "$1"'


def succeeds(done):
    assert done.returncode == 0, done.stdout
    return " ".join(done.stdout.split())


def fails(done):
    assert done.returncode != 0, done.stdout
    return " ".join(done.stdout.split())


def signatures(lab, device):
    return lab.sh('wipefs --noheadings --output TYPE,LABEL "$1"', device).split()


def test_volumes_are_made_once_and_teardown_restores_the_host(lab):
    old, bystander = lab.drive("old", 320, PGDATA), lab.drive("bystander", prepare=PGDATA)
    fstab, before, untouched = lab.fstab.read_text(), lab.checksum(old), lab.checksum(bystander)
    storage = {
        "data": lab.volume("it's $(here)", {"path": old, "wipe": "yes"}, filesystem="xfs"),
        "ram": {"kind": "tmpfs", "size": "8M", "path": str(lab.folder / "mnt/ram")},
    }

    said = succeeds(lab.play("provision", storage, "--check", "--diff"))
    assert f'ERASE {old}, 320.0 MiB, which holds an ext4 filesystem labelled "pgdata"' in said
    assert "`wipe` says no" in fails(lab.play("provision", storage, "-e", "wipe=false"))
    assert (lab.checksum(old), lab.fstab.read_text(), lab.journal.exists()) == (before, fstab, False)

    succeeds(lab.play("provision", storage))
    assert lab.mounted() == [volume["path"] for volume in storage.values()]
    assert lab.sh("findmnt --tab-file fstab --noheadings --output FSTYPE").split() == ["proc", "xfs", "tmpfs"]
    assert re.search(r"\bchanged=0\b", succeeds(lab.play("provision", storage)))

    succeeds(lab.play("teardown", None))
    assert (lab.mounted(), lab.fstab.read_text(), signatures(lab, old)) == ([], fstab, [])
    assert not lab.journal.parent.exists()
    assert not (lab.folder / "mnt").exists()
    assert lab.checksum(bystander) == untouched


def test_teardown_keeps_a_volume_with_the_users_files_even_when_it_is_not_mounted(lab):
    device = lab.drive("data")
    storage = {"data": lab.volume("data", {"path": device, "wipe": True})}
    succeeds(lab.play("provision", storage))
    Path(storage["data"]["path"], "thesis.tex").write_text("years of work")
    lab.sh('umount "$1"', device)

    assert "files that the lab did not make: 'thesis.tex'" in fails(lab.play("teardown", storage))
    assert lab.sh('debugfs -R "cat thesis.tex" "$1" 2>&-', device) == "years of work"
    succeeds(lab.play("teardown", storage, "-e", "wipe=data"))
    assert signatures(lab, device) == []


def test_teardown_follows_a_provisioning_that_was_killed_halfway(lab):
    first, second = lab.drive("first"), lab.drive("second", 320)
    third = lab.drive("third", prepare=PGDATA)
    before, fstab = lab.checksum(third), lab.fstab.read_text()
    lab.sh(
        "mkdir bin; printf '#!/bin/sh\\n%s \"$@\"; kill -9 $PPID' $(command -v mkfs.xfs) >bin/mkfs.xfs; chmod +x bin/*"
    )
    storage = {
        "first": lab.volume("first", first),
        "second": lab.volume("second", second, filesystem="xfs"),
        "third": lab.volume("third", {"path": third, "wipe": True}),
    }
    fails(lab.play("provision", storage, path_first=lab.folder / "bin"))
    assert signatures(lab, second) == ["xfs", "rockslab"]

    # Somebody has since put the first drive to use.
    lab.sh('mkfs.ext4 -qF -L theirs "$1"', first)
    reused = lab.checksum(first)
    assert f"leave {first} alone" in succeeds(lab.play("teardown", storage))
    assert (lab.checksum(first), signatures(lab, second), lab.checksum(third)) == (reused, [], before)
    assert (lab.fstab.read_text(), lab.journal.exists()) == (fstab, False)


def test_nothing_is_provisioned_while_a_benchmark_holds_the_host(lab):
    device = lab.drive("data")
    with lock.held(lab.lock_name, "the run nightly"):
        assert "in use by the run nightly" in fails(lab.play("provision", {"data": lab.volume("data", device)}))
    assert signatures(lab, device) == []


def test_directories_that_exist_are_taken_as_they_are(lab):
    home = lab.folder / "home"
    home.mkdir(mode=0o700)
    (home / "diary").write_text("mine")
    (lab.folder / "link").symlink_to(home)
    storage = {"home": str(home), "link": str(lab.folder / "link")}
    assert re.search(r"\bchanged=0\b", succeeds(lab.play("provision", storage)))
    assert (os.listdir(home), home.stat().st_mode & 0o7777, lab.journal.exists()) == (["diary"], 0o700, False)


def test_drive_that_changes_between_the_check_and_the_write_is_refused(lab):
    device = lab.drive("data")
    facts = drives.describe_path(device, str(lab.fstab))
    drives.require_unchanged(facts, str(lab.fstab))
    lab.sh(PGDATA, device)
    with pytest.raises(Refusal, match="changed after it was checked"):
        drives.require_unchanged(facts, str(lab.fstab))
