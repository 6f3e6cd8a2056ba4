import json
import shutil
from pathlib import Path

import pytest

from rockslab.build.pin import resolve
from rockslab.build.recipe import rocksdb_recipe
from rockslab.host import Refusal
from rockslab.host.builder import cache as builder

SCRIPT = """
set -eu
identify() { cat "$TOOLCHAIN"; }
build() {
    [ -f first-half ] || { touch first-half; echo began >> "$LOG"; }
    [ ! -f "$FAULT" ] || exit 1
    mkdir "$PREFIX/bin"
    cp source.txt "$PREFIX/bin/program"
}
describe() { echo "flag: a"; echo "flag: b"; }
"$1"
"""


@pytest.fixture
def recipe(tmp_path):
    (tmp_path / "TOOLCHAIN").write_text("gcc 12")
    env = {name: str(tmp_path / name) for name in ("TOOLCHAIN", "LOG", "FAULT")}
    return {"name": "toy", "title": "Toy", "script": SCRIPT, "files": {"source.txt": "v1"}, "env": env, "commit": "a"}


def build(recipe, cache):
    entry = builder.look_up(recipe, str(cache))["entry"]
    (cache / "order.json").write_text(
        json.dumps({"recipe": recipe, "entry": entry, "source_sha256": None, "origin": ""})
    )
    builder.build(str(cache / "order.json"))
    return builder.look_up(recipe, str(cache))


def test_a_build_is_cached_by_everything_that_affects_it(recipe, tmp_path):
    assert build(recipe, tmp_path)["record"]["facts"] == {"flag": "a\nb"}
    for change in ({"commit": "b"}, {"files": {"source.txt": "v2"}}, {"script": SCRIPT + "true"}):
        assert builder.look_up(recipe | change, str(tmp_path))["record"] is None
    (tmp_path / "TOOLCHAIN").write_text("gcc 13")
    assert builder.look_up(recipe, str(tmp_path))["record"] is None


def test_a_comment_in_a_recipe_costs_no_build(recipe, tmp_path):
    build(recipe, tmp_path)
    assert builder.look_up(recipe | {"script": f"# Why.\n\n{SCRIPT}"}, str(tmp_path))["record"]


def test_a_build_that_is_made_again_says_what_changed(recipe, tmp_path):
    (tmp_path / "TOOLCHAIN").write_text("the compiler: gcc 12")
    build(recipe, tmp_path)
    (tmp_path / "TOOLCHAIN").write_text("the compiler: gcc 13\nlibnuma: 0123456789abcdef")
    assert builder.look_up(recipe | {"files": {"source.txt": "v2"}}, str(tmp_path))["changes"] == [
        "libnuma is new",
        "the compiler was gcc 12 and is gcc 13",
        "the lab's source.txt changed",
    ]
    assert builder.look_up(recipe | {"commit": "b"}, str(tmp_path))["changes"] == []


@pytest.mark.skipif(not shutil.which("g++"), reason="needs g++")
def test_rocksdbs_key_depends_on_neither_the_terminal_nor_the_compilers_other_names(tmp_path, monkeypatch):
    entries = set()
    for columns, compiler in (("80", ""), ("200", ""), ("80", "g++")):
        monkeypatch.setenv("COLUMNS", columns)
        order = rocksdb_recipe(resolve("7.8.3")).with_compiler(compiler).for_host({})
        entries.add(builder.look_up(order, str(tmp_path))["entry"])
    assert len(entries) == 1


def test_an_interrupted_build_continues(recipe, tmp_path):
    (tmp_path / "FAULT").touch()
    with pytest.raises(Refusal, match="stopped with status 1"):
        build(recipe, tmp_path)
    (tmp_path / "FAULT").unlink()
    assert build(recipe, tmp_path)["record"]
    assert (tmp_path / "LOG").read_text() == "began\n"


def test_a_damaged_cache_entry_is_built_again(recipe, tmp_path):
    program = Path(build(recipe, tmp_path)["entry"], "prefix/bin/program")
    program.write_text("rot")
    assert builder.look_up(recipe, str(tmp_path))["changes"] == ["its files were changed or damaged"]
    build(recipe, tmp_path)
    assert program.read_text() == "v1"
