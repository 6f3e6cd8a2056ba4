"""The allocator, the compiler, its flags and a working tree as what an A/B run compares."""

import json
import subprocess
import tarfile

import pytest

from rockslab.build import source
from rockslab.build.pin import resolve
from rockslab.build.recipe import rocksdb_recipe
from rockslab.errors import LabError
from rockslab.plan.request import make_request
from rockslab.request.settings import Settings
from rockslab.results.digest import digest_of
from tests.benchmarks.generated_fleet import Machine, generate
from tests.comparison.digests import ask, groups


def request(**variables):
    return make_request(Settings.read({"scenarios": "inmem-point-10k"} | variables, "Variables"))


def git(folder, *arguments):
    identity = ("-c", "user.name=test", "-c", "user.email=test@localhost")
    return subprocess.run(
        ["git", "-C", folder, *identity, *arguments], check=True, capture_output=True, text=True
    ).stdout


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    folder = tmp_path / "mine"
    (folder / "include/rocksdb").mkdir(parents=True)
    (folder / "include/rocksdb/db.h").write_text("old\n")
    (folder / ".gitignore").write_text("*.o\n")
    for arguments in (("init",), ("add", "."), ("commit", "-m", "Start")):
        git(folder, *arguments)
    return folder


def test_three_allocators_need_one_compilation():
    recipes = [recipe for recipe, _ in request(allocator="jemalloc,glibc,tcmalloc").recipes()]
    assert [(recipe.title, bool(recipe.source)) for recipe in recipes] == [
        ("RocksDB 7.8.3 jemalloc", True),
        ("RocksDB 7.8.3 glibc", False),
        ("RocksDB 7.8.3 tcmalloc", False),
    ]


def test_compilers_and_flags_multiply_and_the_usual_build_keeps_its_recipe():
    recipes = {
        recipe.title: recipe.env
        for recipe, _ in request(compiler="g++,clang++", cxxflags="default,-O3 -Wl,-O1").recipes()
    }
    assert recipes["RocksDB 7.8.3 g++ default"] == {"CXX": "g++"}
    assert recipes["RocksDB 7.8.3 clang++ -O3 -Wl,-O1"] == {"CXX": "clang++", "MORE_CXXFLAGS": "-O3 -Wl,-O1"}
    assert len(recipes) == 4


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"allocator": "glibc", "rocksdb": "system"}, "built already"),
        ({"allocator": "jemaloc"}, "Did you mean 'jemalloc'"),
        ({"cxxflags": "-O3; id"}, "neither `default` nor flags"),
    ],
)
def test_a_variation_that_cannot_be_made_is_refused(variables, message):
    with pytest.raises(LabError, match=message):
        request(**variables)


def test_a_working_tree_is_taken_with_its_changes_and_left_as_it_is(checkout):
    clean = resolve(str(checkout))
    for name, text in (("include/rocksdb/db.h", "new\n"), ("added.cc", "added\n"), ("ignored.o", "object\n")):
        (checkout / name).write_text(text)
    before = {path: path.read_bytes() for path in checkout.rglob("*") if path.is_file()}
    asked = request(rocksdb=str(checkout))
    (pin,) = asked.pins["inmem-point-10k"]
    assert clean.commit != pin.commit == resolve(str(checkout)).commit
    assert "+new" in asked.diffs[pin.commit]
    assert json.dumps(asked.plain()).count("+new") == 1
    with tarfile.open(source.fetch(rocksdb_recipe(pin).source, source.default_cache()).path) as archive:
        assert archive.extractfile("source/added.cc").read() == b"added\n"
        assert "source/ignored.o" not in archive.getnames()
    assert before == {path: path.read_bytes() for path in checkout.rglob("*") if path.is_file()}


def test_a_comparison_tells_a_checkout_from_its_commit_and_names_the_changed_files(checkout):
    clean = generate([Machine("a")], 1, rocksdb=str(checkout), repeats=2, label="clean")
    (checkout / "include/rocksdb/db.h").write_text("new\n")
    changed = generate([Machine("a")], 2, rocksdb=str(checkout), repeats=2, label="changed")
    found = ask(digest_of(clean), digest_of(changed))
    before, after = sorted(groups(found))
    assert f"uncommitted changes ({before}: none; {after}: include/rocksdb/db.h)" in found.answer.caveats[0]


def test_head_of_a_changed_checkout_says_what_it_leaves_out(checkout):
    assert resolve("HEAD", str(checkout)).finding is None
    (checkout / "include/rocksdb/db.h").write_text("new\n")
    assert resolve("HEAD", str(checkout)).finding.code == "changes-left-out"


@pytest.mark.nightly
def test_the_record_proves_which_allocator_ran(lab):
    variables = {"allocator": "jemalloc,glibc,tcmalloc", "keys": "100k", "duration": 1, "cache_dir": None}
    played = lab.play("bench_inmem.yml", scenarios="inmem-point-10k", **variables)
    assert played.code == 0, played.output
    builds = json.loads((played.folder / "localhost/builds.json").read_text())
    assert [build["facts"]["allocator"] for build in builds.values()] == ["jemalloc", "glibc", "tcmalloc"]
