"""Objects are shared between commits only where a real compiler would make the same ones."""

import subprocess

import pytest

from rockslab.host.builder import objects

FILES = {"Makefile": "", "a.c": '#include "a.h"\nint a = A;\n', "a.h": "#define A 1\n", "b.c": "int b;\n"}


def tree(folder, changes):
    folder.mkdir()
    for name, text in (FILES | changes).items():
        (folder / name).write_text(text)
    return folder


@pytest.fixture
def builds(tmp_path):
    first = tree(tmp_path / "first", {})
    subprocess.run(["gcc", "-MMD", "-c", "a.c", "b.c"], cwd=first, check=True)
    (tmp_path / "builds/first").mkdir(parents=True)
    objects.keep(str(first), str(tmp_path / "builds/first"), "gcc", ["Makefile"])
    return tmp_path / "builds"


def taken(folder, builds, changes, lineage="gcc"):
    objects.take(str(tree(folder, changes)), str(builds), lineage)
    return sorted(path.stem for path in folder.glob("*.o"))


@pytest.mark.parametrize(
    ("changes", "kept"),
    [({}, ["a", "b"]), ({"b.c": "int c;"}, ["a"]), ({"a.h": "#define A 2"}, ["b"]), ({"Makefile": "#"}, [])],
)
def test_an_object_is_taken_unless_a_file_that_it_came_from_changed(tmp_path, builds, changes, kept):
    assert taken(tmp_path / "next", builds, changes) == kept


def test_a_taken_object_keeps_its_headers_for_the_commit_after(tmp_path, builds):
    taken(tmp_path / "second", builds, {})
    objects.keep(str(tmp_path / "second"), str(builds / "first"), "gcc", ["Makefile"])
    assert taken(tmp_path / "third", builds, {"a.h": "#define A 2"}) == ["b"]


def test_nothing_is_taken_from_another_toolchain_or_a_damaged_store(tmp_path, builds):
    assert taken(tmp_path / "other", builds, {}, lineage="clang") == []
    for path in builds.glob("*/objects/" + "?" * 64):
        path.write_text("rot")
    assert taken(tmp_path / "next", builds, {}) == []
