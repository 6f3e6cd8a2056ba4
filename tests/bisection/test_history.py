import pytest

from rockslab.analysis.bisection.history import between
from rockslab.build import git
from rockslab.errors import LabError
from tests.bisection.repository import Repository


@pytest.fixture
def repository(tmp_path):
    """v1.0 sits on a branch of its own, as RocksDB's releases do."""
    made = Repository(tmp_path / "repository")
    made.commit("base")
    made.git("switch", "--create", "release")
    made.commit("fix")
    made.git("tag", "v1.0")
    made.git("switch", "--create", "topic", "main")
    made.commit("topic")
    made.git("switch", "main")
    made.commit("one")
    made.git("merge", "--no-ff", "--message", "merge", "topic")
    return made


def test_the_line_runs_through_the_merge_base_and_takes_a_merge_whole(repository):
    history = between(repository.path, "1.0", "main")
    assert ([history.subjects[commit] for commit in history.commits], history.base) == (
        ["fix", "base", "one", "merge"],
        1,
    )
    assert list(between(repository.path, "topic", "main").subjects.values()) == ["topic", "merge"]


@pytest.mark.parametrize(("bad", "message"), [("main", "same commit"), ("--all", "no commit, tag or branch")])
def test_ends_that_make_no_search_are_refused(repository, bad, message):
    with pytest.raises(LabError, match=message):
        between(repository.path, "main", bad)


def test_a_repository_that_is_no_folder_is_cloned_with_its_tags(repository, tmp_path):
    repository.git("bundle", "create", tmp_path / "all.bundle", "--all")
    clone = git.clone_of(str(tmp_path / "all.bundle"), tmp_path / "clones")
    assert len(between(clone, "1.0", "main").commits) == 4
