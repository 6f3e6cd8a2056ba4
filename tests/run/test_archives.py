import hashlib
import io
import tarfile

import pytest

from rockslab.errors import LabError
from rockslab.results.raw_files import intact_steps, receive
from rockslab.results.store import HostFolder, folder_name


def packed(tmp_path, name, kind=tarfile.REGTYPE):
    with tarfile.open(tmp_path / "archive.tgz", "w:gz") as archive:
        member = tarfile.TarInfo(name)
        member.type, member.size, member.linkname = kind, 4 * (kind == tarfile.REGTYPE), str(tmp_path)
        archive.addfile(member, io.BytesIO(b"data"))
    (tmp_path / "run/host").mkdir(parents=True, exist_ok=True)
    return (
        tmp_path / "archive.tgz",
        {name: hashlib.sha256(b"data").hexdigest()},
        HostFolder("host", tmp_path / "run/host"),
    )


def files(tmp_path):
    return sorted(str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*") if not path.is_dir())


@pytest.mark.parametrize("name", ["../out", "raw/../../out", "raw/step/../../../../out", "{}/out", "plan.json"])
def test_an_archive_cannot_write_outside_its_folder(tmp_path, name):
    with pytest.raises(LabError, match="no raw file"):
        receive(*packed(tmp_path, name.format(tmp_path)))
    assert files(tmp_path) == ["archive.tgz"]


@pytest.mark.parametrize("kind", [tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE])
def test_an_archive_brings_only_plain_files(tmp_path, kind):
    with pytest.raises(LabError, match="no raw file"):
        receive(*packed(tmp_path, "raw/step/stdout", kind))


def test_a_copy_that_differs_is_not_stored_and_a_stored_one_never_changes(tmp_path):
    archive, hashes, host = packed(tmp_path, "raw/step/stdout")
    with pytest.raises(LabError, match="differ"):
        receive(archive, hashes | {"raw/step/stdout": "0"}, host)
    assert files(tmp_path) == ["archive.tgz"]
    receive(archive, hashes, host)
    (host.path / "raw/step/stdout").write_text("first")
    receive(archive, hashes, host)
    assert (host.path / "raw/step/stdout").read_text() == "first"


def test_host_names_become_distinct_plain_folder_names():
    names = ["db1", "db/1", "db 1", "..", "../db1", "run.json", "<b>", "数据库", "x" * 300]
    folders = [folder_name(name) for name in names]
    assert folders[0] == "db1"
    assert len(set(folders)) == len(names)
    assert not [name for name in folders if "/" in name or name.startswith(".") or name == "run.json" or len(name) > 80]


def test_a_damaged_copy_is_asked_for_again_and_moved_aside(tmp_path):
    archive, hashes, host = packed(tmp_path, "raw/step/outcome.json")
    receive(archive, hashes, host)
    assert intact_steps(host) == ["step"]
    (host.path / "raw/step/outcome.json").write_text("edited")
    assert intact_steps(host) == []
    receive(archive, hashes, host, repair=True)
    assert intact_steps(host) == ["step"]
    assert [path.read_text() for path in host.path.glob("raw/step.damaged-*/*")] == ["edited"]
