"""Raw-device runs, on loop devices that the tests make."""

import contextlib
import hashlib
import json
import subprocess
from pathlib import Path

import pytest

from rockslab.host import Refusal
from rockslab.host.conditions import Scope, raw_drive
from rockslab.host.disks import contents, drives

EXT4 = 'mkfs.ext4 -q -L pgdata "$1"'
SMALL = {"duration": 1}


def checksum(device):
    return hashlib.sha1(Path(device).read_bytes()).hexdigest()


def test_one_refusal_leaves_every_drive_unchanged(lab, fio, loop_device):
    blank, occupied, promised = loop_device(), loop_device(EXT4), loop_device()
    mounted = loop_device(f'{EXT4}; mkdir mnt; mount -o ro "$1" mnt')
    (lab.path / "alias").symlink_to(blank)
    before = [checksum(device) for device in (blank, occupied, promised, mounted)]
    named = [blank, occupied, {"path": mounted, "wipe": True}, promised, lab.path / "alias", lab.path / "missing"]
    played = lab.play(
        "playbooks/qualify.yml",
        raw_drives=named,
        storage={"flash": {"kind": "disk", "drives": promised, "path": lab.path / "flash"}},
        storage_journal=lab.path / "journal",
        storage_fstab=lab.path / "fstab",
        **SMALL,
    )
    assert played.code != 0
    for reason in (
        f'{occupied} holds an ext4 filesystem labelled "pgdata"',
        f"{mounted} is mounted at {lab.path}/mnt",
        f"{promised} is a drive of the volume flash",
        f"{blank} is named twice",
        "missing is not a drive of this host",
        "Nothing was changed.",
    ):
        assert reason in played.output
    assert "will overwrite" not in played.output
    assert [checksum(device) for device in (blank, occupied, promised, mounted)] == before


@pytest.mark.nightly
def test_wipe_false_overrules_the_inventory(lab, fio, loop_device):
    before = checksum(device := loop_device(EXT4))
    played = lab.play("playbooks/qualify.yml", "-e", "wipe=false", raw_drives=[{"path": device, "wipe": True}], **SMALL)
    assert played.code != 0
    assert "`wipe` says no" in played.output
    assert checksum(device) == before


def only_small_writes(lab):
    (scenario := lab.path / "short.yml").write_text("extends: qualify\nsteps: {randread: , seqread: , seqwrite: }")
    return scenario


@pytest.mark.slow
def test_a_confirmed_drive_is_measured_passes_and_is_left_blank(lab, fio, loop_device):
    device = loop_device(EXT4)
    variables = {"raw_drives": device, "wipe": device, "thresholds": f"{device}.randwrite_iops=1"}
    played = lab.play("playbooks/qualify.yml", scenarios=only_small_writes(lab), **variables, **SMALL)
    assert played.code == 0, played.output
    assert f'fio will overwrite {device}, which holds an ext4 filesystem labelled "pgdata"' in played.output
    assert "Thresholds: PASS, 1 of 1 met" in played.output
    assert f"--filename={device}" in played.measurements[0]["commands"][-1]
    assert contents.signatures(device) == []
    assert drives.describe_path(device, journal=str(lab.variables["storage_journal"]))["left_by_lab"]


@pytest.mark.nightly
def test_preconditioning_writes_the_whole_drive_twice_and_then_in_rounds(lab, fio, loop_device):
    variables = {"raw_drives": loop_device(), "precondition": "yes"}
    played = lab.play("playbooks/qualify.yml", scenarios=only_small_writes(lab), **variables, **SMALL)
    assert played.code == 0, played.output
    rounds, _, _ = played.measurements
    assert 5 <= rounds["metrics"]["rounds"] == len(rounds["timelines"]["ops_per_sec"]) <= 25
    assert rounds["details"]["steady"] or rounds["metrics"]["rounds"] == 25
    layout = json.loads(next(played.folder.glob("*/raw/*layout/stdout")).read_text())
    assert layout["jobs"][0]["write"]["io_bytes"] == 2 * (20 << 20)
    assert "Random writes on the way to steady state" in (played.folder / "report.html").read_text()


@pytest.fixture
def step_on(tmp_path):
    where = {"fstab": "/dev/null", "journal": str(tmp_path / "storage.json"), "confirmations": []}
    return lambda device, facts: raw_drive.around_step(facts | where, Scope(device, {}))


def test_data_that_another_program_wrote_between_two_steps_is_left_alone(loop_device, step_on):
    facts = drives.describe_path(device := loop_device())
    for step in (b"first", b"second"):
        with step_on(device, facts), open(device, "wb") as drive:
            drive.write(step)
    with open(device, "wb") as drive:
        drive.write(b"a database")
    with pytest.raises(Refusal, match="changed after it was checked"), contextlib.ExitStack() as stack:
        stack.enter_context(step_on(device, facts))


def test_a_drive_that_was_filled_after_the_check_is_left_alone(loop_device, step_on):
    facts = drives.describe_path(device := loop_device())
    subprocess.run(["mkfs.ext4", "-q", device], check=True)
    before = checksum(device)
    with pytest.raises(Refusal, match="changed after it was checked"), contextlib.ExitStack() as stack:
        stack.enter_context(step_on(device, facts))
    assert checksum(device) == before


def test_nobody_can_format_a_drive_during_a_step(loop_device, step_on):
    with step_on(device := loop_device(), drives.describe_path(device)):
        assert subprocess.run(["mkfs.ext4", "-q", device], capture_output=True).returncode != 0
