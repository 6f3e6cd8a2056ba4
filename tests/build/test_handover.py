"""Handing a build to hosts that share one cache."""

import json
import shutil
from pathlib import Path

import pytest

from rockslab.host import Refusal
from rockslab.host.builder import handover
from rockslab.host.builder.cache import intact_record
from rockslab.host.files import sha256


@pytest.fixture
def packed(tmp_path):
    """An archive and its hash."""
    entry, archive = tmp_path / "built", tmp_path / "build.tgz"
    (program := entry / "prefix/bin/program").parent.mkdir(parents=True)
    program.write_text("a program")
    (entry / "record.json").write_text(json.dumps({"hashes": {"bin/program": sha256(program)}}))
    return archive, handover.pack(str(entry), str(archive))


def test_the_second_host_of_one_machine_leaves_alone_the_build_that_the_first_is_running(tmp_path, packed):
    (archive, digest), entry = packed, tmp_path / "shared"
    first, second = (shutil.copy(archive, handover.archive_path(str(entry), host)) for host in ("db1", "db2"))
    handover.unpack(str(entry), first, digest)
    with (entry / "prefix/bin/program").open() as running:
        handover.unpack(str(entry), second, digest)
        assert Path(f"/proc/self/fd/{running.fileno()}").readlink() == entry / "prefix/bin/program"
    assert intact_record(str(entry))
    assert list(entry.glob("*.tar.gz")) == []


def test_a_damaged_archive_is_refused_and_removed(tmp_path, packed):
    archive, digest = packed
    archive.write_bytes(archive.read_bytes()[:-1])
    with pytest.raises(Refusal, match="damaged on its way"):
        handover.unpack(str(tmp_path / "entry"), str(archive), digest)
    assert not archive.exists()
