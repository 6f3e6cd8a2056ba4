import io
import shutil
import tarfile

import pytest

from rockslab.build.compilers import refuse_old_compiler
from rockslab.build.source import Archive, rocksdb_version
from rockslab.errors import LabError
from rockslab.host.builder.cache import compiler_macros
from rockslab.request.settings import Settings

pytestmark = pytest.mark.skipif(not shutil.which("g++"), reason="needs g++")


@pytest.fixture
def old_gcc(tmp_path):
    """The real g++, saying that it is GCC 10."""
    path = tmp_path / "g++-10"
    path.write_text('#!/bin/sh\nexec g++ -U__GNUC__ -D__GNUC__=10 "$@"\n')
    path.chmod(0o755)
    return path


@pytest.mark.parametrize("check", [[], ["--check"]])
def test_a_compiler_that_is_too_old_is_refused_before_any_build(lab, old_gcc, check):
    played = lab.play("bench_inmem.yml", *check, rocksdb="7.8.3,10.7", compiler=old_gcc)
    assert played.code == 2
    assert "needs at least GCC 11 or Clang 10" in played.output
    assert not list(lab.path.glob("cache/builds/*"))


def test_the_release_before_takes_that_compiler(old_gcc):
    refuse_old_compiler("g++-10", compiler_macros(str(old_gcc)), (10, 6, 2))
    with pytest.raises(LabError, match=r"g\+\+-10 is GCC 10"):
        refuse_old_compiler("g++-10", compiler_macros(str(old_gcc)), (10, 7))


def test_a_commit_that_is_no_release_is_judged_by_its_own_header(tmp_path):
    header = b"#define ROCKSDB_MAJOR 10\n#define ROCKSDB_MINOR 9\n#define ROCKSDB_PATCH 0\n"
    with tarfile.open(tmp_path / "source.tar.gz", "w:gz") as archive:
        member = tarfile.TarInfo("source/include/rocksdb/version.h")
        member.size = len(header)
        archive.addfile(member, io.BytesIO(header))
    assert rocksdb_version(Archive(tmp_path / "source.tar.gz", "", "")) == (10, 9)


@pytest.mark.parametrize("text", ["g++ -O3", "g++;id", "$(id)", "../g++"])
def test_a_compiler_is_one_program(text):
    with pytest.raises(LabError, match="one program"):
        Settings.read({"compiler": text}, "Variables")
