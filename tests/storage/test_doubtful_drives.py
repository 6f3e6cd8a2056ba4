"""Whatever keeps the lab from knowing that a drive is free makes it occupied, also right before a write."""

import contextlib
import os
import subprocess

import pytest

from rockslab.host import Refusal, programs
from rockslab.host.conditions import Scope, raw_drive, trim
from rockslab.host.disks import contents, drives, openers, provisioner, volumes
from rockslab.machine.storage import guard, inventory, provisioning
from rockslab.machine.storage.facts import Drive, Survey


def refusal(device):
    """Despite a confirmed wipe."""
    named = inventory.NamedDrive(path=device)
    return guard.refusal(named, Drive.model_validate(drives.describe_path(device)), guard.Wipe(names=(device,)))


@contextlib.contextmanager
def held_open(device):
    with open(device, "rb") as file:
        holder = subprocess.Popen(["sleep", "600"], stdin=file)
    try:
        yield
    finally:
        holder.kill()
        holder.wait()


def test_drive_whose_end_cannot_be_read_is_refused_although_wipefs_lists_nothing(bed, monkeypatch):
    device = bed.drive("failing")
    fail_reads_beyond(monkeypatch, 20 << 20)
    assert "cannot be read (Input/output error)" in refusal(device)


def fail_reads_beyond(monkeypatch, offset):
    fault = f"""
import os
def seek(device, offset, whence, real=os.lseek):
    if offset > {offset}:
        raise OSError(5, os.strerror(5))
    real(device, offset, whence)
os.lseek = seek
"""
    monkeypatch.setattr(contents, "_READER", fault + contents._READER)


def test_drive_is_read_without_dd(bed, monkeypatch):
    """The dd of the Rust coreutils fails on iflag=direct."""
    device = bed.drive("blank")
    replace_program(bed, monkeypatch, "dd", "exit 1")
    assert refusal(device) is None


def replace_program(bed, monkeypatch, name, script):
    (program := bed.folder / name).write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    find = programs.find
    monkeypatch.setattr(programs, "find", lambda wanted: script and str(program) if wanted == name else find(wanted))


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("", "the host lacks the program wipefs"),
        ("exec sleep 600", "wipefs got no answer from it"),
        ("echo '{}'", "does not understand"),
        ("echo offset type", "does not understand"),
        ("exit 3", "wipefs ended with status 3"),
    ],
)
@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning")
def test_blank_drive_is_refused_when_wipefs_gives_no_answer(bed, monkeypatch, script, reason):
    device = bed.drive("blank")
    assert refusal(device) is None
    replace_program(bed, monkeypatch, "wipefs", script)
    if "sleep" in script:
        monkeypatch.setattr(contents, "_read", lambda device, extents: b"")
        monkeypatch.setattr(contents, "PATIENCE_SECONDS", 0.1)
    assert reason in refusal(device)


def test_process_that_cannot_be_examined_may_hold_the_drive(bed, monkeypatch):
    device, readlink = bed.drive("blank"), os.readlink

    def denied(path):
        if str(path).startswith(f"/proc/{os.getpid()}/fd/"):
            raise PermissionError(13, "Permission denied")
        return readlink(path)

    monkeypatch.setattr(os, "readlink", denied)
    assert f"may be in use (the open files of {openers.title(os.getpid())} cannot be listed" in refusal(device)


def test_raw_drive_that_was_opened_after_the_check_is_left_alone(bed):
    facts = drives.describe_path(device := bed.drive("raw", prepare='mkfs.ext4 -q "$1"'))
    facts |= {"fstab": "/dev/null", "journal": str(bed.journal), "confirmations": []}
    before = bed.checksum(device)
    with held_open(device), pytest.raises(Refusal, match=r"open: sleep \(process"), contextlib.ExitStack() as stack:
        stack.enter_context(raw_drive.around_step(facts, Scope("", {})))
    assert bed.checksum(device) == before


def test_nothing_is_trimmed_while_its_drive_is_open_or_after_it_was_unmounted(bed):
    device = bed.drive("volume", prepare='mkfs.ext4 -q "$1"; mkdir volume; mount "$1" volume')
    point = str(bed.folder / "volume")

    def trimmed():
        with trim.around_step({"mount_points": [point]}, step := Scope("", {})):
            return step.records["trim"][point]

    assert "trimmed" in trimmed()
    with held_open(device), pytest.raises(Refusal, match="open: sleep"):
        trimmed()
    bed.sh("umount volume")
    with pytest.raises(Refusal, match="nothing was trimmed"):
        trimmed()


def test_volume_whose_drive_was_opened_or_failed_after_the_check_is_not_erased(bed, monkeypatch):
    device = bed.drive("volume")
    where = {"journal": str(bed.journal), "fstab": str(bed.fstab), "lock_name": bed.lab.variables["lock_name"]}
    wanted = inventory.volumes({"v": bed.volume("v", device)})

    def survey():
        return volumes.survey(**provisioning.questions(wanted), **where)

    provisioner.provision(provisioning.plan(wanted, Survey.model_validate(survey()), guard.Wipe()).plain(), **where)
    order = {"volumes": survey()["provisioned"]}
    with monkeypatch.context() as patch:
        fail_reads_beyond(patch, 0)
        with pytest.raises(Refusal, match="changed after it was checked"):
            provisioner.teardown(order, **where)
    with held_open(device), pytest.raises(Refusal, match="open: sleep"):
        provisioner.teardown(order, **where)
    assert [found["type"] for found in contents.signatures(device)] == ["ext4"]
    provisioner.teardown(order, **where)
    assert contents.signatures(device) == []


def test_drive_is_counted_once_and_is_in_use_when_its_second_path_is_open(bed):
    first, other, second = bed.drive("twice"), bed.drive("other"), bed.attach(bed.folder / "twice.img")
    assert drives.distinct([path[5:] for path in (first, other, second)]) == [first[5:], other[5:]]
    with held_open(second):
        assert "is in use by sleep" in refusal(first)
