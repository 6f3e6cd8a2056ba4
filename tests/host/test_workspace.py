import ast
import os

import pytest

from rockslab import ROOT
from rockslab.host import Refusal, lock
from rockslab.host.disks import filesystems
from rockslab.host.probe import survey
from rockslab.host.runner import workspace


def place(path):
    return {"path": str(path), "tmpfs_bytes": 0} | filesystems.mount_of(str(path))


def test_a_scratch_folder_is_removed_and_what_it_links_to_is_not(tmp_path):
    (tmp_path / "home").mkdir()
    (tmp_path / "home/thesis").write_text("precious")
    with workspace.made(place(tmp_path / "scratch")):
        (tmp_path / "scratch/link").symlink_to(tmp_path / "home")
        (tmp_path / "scratch/db/link").symlink_to(tmp_path / "home")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["home", "thesis"]


def test_a_folder_that_the_lab_did_not_make_is_neither_used_nor_deleted(tmp_path, monkeypatch):
    (tmp_path / "theirs").mkdir()
    (tmp_path / "theirs/thesis").write_text("precious")
    (tmp_path / "theirs" / workspace.MARK).write_text("copied-from-another-folder")
    (tmp_path / "copied-from-another-folder").symlink_to(tmp_path / "theirs")
    monkeypatch.chdir(tmp_path / "theirs")
    for path in (tmp_path / "theirs", tmp_path / "copied-from-another-folder"):
        with pytest.raises(Refusal, match="did not make it"), workspace.made(place(path)):
            pass
    workspace.remove("")
    assert (tmp_path / "theirs/thesis").read_text() == "precious"


def test_a_missing_mount_stops_the_work_before_anything_is_made(tmp_path):
    expected = place(tmp_path / "scratch") | {"mount_point": str(tmp_path), "fstype": "xfs"}
    with pytest.raises(Refusal, match=f"should be on the xfs filesystem at {tmp_path}"), workspace.made(expected):
        pass
    assert not os.listdir(tmp_path)


def test_the_second_user_of_a_host_learns_who_holds_it(lab):
    name = lab.variables["lock_name"]
    with lock.held(name, "run 1"), pytest.raises(Refusal, match="in use by run 1"), lock.held(name, "run 2"):
        pass
    assert lock.holder(name) is None


def test_host_code_keeps_to_python_3_6_and_to_itself():
    for path in (ROOT / "rockslab/host").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(), path, feature_version=(3, 6))):
            module = node.module if isinstance(node, ast.ImportFrom) else ""
            assert not module.startswith("rockslab") or module.startswith("rockslab.host"), path
            assert module not in ("dataclasses", "__future__"), path


def test_hosts_that_share_a_home_keep_their_runs_on_a_disk_of_their_own(monkeypatch):
    monkeypatch.setattr(filesystems, "mount_of", lambda path: {"fstype": "nfs4"})
    assert survey.login("", "")["state_dir"] == f"/var/tmp/rockslab-{os.geteuid()}"
    assert survey.login("", "/srv/named")["state_dir"] == "/srv/named"
