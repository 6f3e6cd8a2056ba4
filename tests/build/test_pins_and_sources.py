import socket
import subprocess
import tarfile

import pytest

from rockslab.build import git, source
from rockslab.build.pin import resolve
from rockslab.build.recipe import Build
from rockslab.build.releases import releases
from rockslab.engines.db_bench import ENGINE
from rockslab.errors import LabError


@pytest.fixture
def repo(tmp_path):
    def run(*arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        return subprocess.check_output(["git", "-C", tmp_path / "repo", *identity, *arguments], text=True).strip()

    (tmp_path / "repo").mkdir()
    run("init", "-q", "-b", "main")
    (tmp_path / "repo/Makefile").write_text("committed")
    run("add", ".")
    run("commit", "-qm", "one")
    run("tag", "-am", "tag", "v99.1.0")
    (tmp_path / "repo/Makefile").write_text("edited since")
    return str(tmp_path / "repo"), run("rev-parse", "HEAD")


@pytest.fixture
def dead_url():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        yield f"http://robot:hunter2@127.0.0.1:{unheard.getsockname()[1]}/rocksdb.git"


def test_every_release_resolves_by_name_series_tag_and_commit():
    for release in releases():
        series = ".".join(map(str, release.version[:2]))
        names = [release.name, release.commit[:10]] + [series, "v" + release.name] * ("." in release.name)
        assert {resolve(name).commit for name in names} == {release.commit}
    assert resolve("7.10").label == "7.10.2"
    assert resolve("published", published="c90d446ee7").commit == "c90d446ee7b87682b1e0ec7e0c778d25a90c6294"


def test_a_branch_a_tag_and_a_short_commit_resolve_in_a_given_repository(repo):
    path, commit = repo
    assert {resolve(name, path).commit for name in ("main", "99.1.0", commit[:8])} == {commit}
    with pytest.raises(LabError, match="Did you mean published"):
        resolve("publishd", path)


def test_the_source_is_the_commit_and_a_damaged_copy_is_fetched_again(repo, dead_url, tmp_path):
    wanted = source.Source(commit=repo[1], repo=dead_url, upstream=repo[0])
    archive = source.fetch(wanted, tmp_path / "cache")
    assert archive.origin == repo[0]
    archive.path.write_bytes(b"rot")
    with tarfile.open(source.fetch(wanted, tmp_path / "cache").path) as tree:
        assert tree.extractfile("source/Makefile").read() == b"committed"


def test_a_source_that_is_nowhere_names_each_place_and_no_password(repo, dead_url, tmp_path):
    with pytest.raises(LabError) as error:
        source.fetch(source.Source(commit="1" * 40, repo=dead_url, upstream=repo[0]), tmp_path / "cache")
    assert all(place in str(error.value) for place in ("127.0.0.1", "source package", repo[0]))
    assert "hunter2" not in str(error.value)


def test_a_server_that_never_answers_is_given_up(monkeypatch):
    monkeypatch.setattr(git, "_ANSWER_SECONDS", 1)
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(LabError, match="no answer in 1 s"):
        git.commit_of(f"git://127.0.0.1:{silent.getsockname()[1]}/x", "main")


def test_a_build_that_lost_a_library_or_kept_its_assertions_is_refused():
    facts = {"supported libraries": "liburing lz4 SNAPPY zlib", "assertions": "off"}
    whole = "libgflags.so.2.2 libjemalloc.so.2 liblz4.so.1 libsnappy.so.1 liburing.so.2 libz.so.1"
    ENGINE.vet(Build(title="R", commit="c", facts=facts | {"libraries": whole}))
    with pytest.raises(LabError, match="without libjemalloc, liburing, libz,"):
        ENGINE.vet(
            Build(title="R", commit="c", facts=facts | {"libraries": "libgflags.so liblz4.so libsnappy.so libzstd.so"})
        )
    with pytest.raises(LabError, match="assertions on"):
        ENGINE.vet(Build(title="R", commit="c", facts=facts | {"libraries": whole, "assertions": "on"}))
