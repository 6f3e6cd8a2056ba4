import json
from pathlib import Path

import pytest

from rockslab.host import Refusal, builder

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
    for change in ({"commit": "b"}, {"files": {"source.txt": "v2"}}, {"script": SCRIPT + "#"}):
        assert builder.look_up(recipe | change, str(tmp_path))["record"] is None
    (tmp_path / "TOOLCHAIN").write_text("gcc 13")
    assert builder.look_up(recipe, str(tmp_path))["record"] is None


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
    assert builder.look_up(recipe, str(tmp_path))["record"] is None
    build(recipe, tmp_path)
    assert program.read_text() == "v1"
