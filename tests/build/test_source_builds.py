"""Real builds, in the user's own cache: about 15 minutes each on two cores, the first time."""

import json

import pytest

from rockslab.build.pin import resolve
from rockslab.build.recipe import Build
from rockslab.engines.db_bench.program import program_of

pytestmark = pytest.mark.nightly


@pytest.mark.parametrize("release", ["7.8.3", "9.10.0"])
def test_a_release_builds_and_gives_five_valid_results(lab, release):
    played = lab.play("bench_inmem.yml", rocksdb=release, cache_dir=None, keys="200k", duration=2)
    assert played.code == 0, played.output
    assert [one["valid"] for one in played.measurements] == [True] * 5
    (build,) = map(Build.model_validate, json.loads((played.folder / "localhost/builds.json").read_text()).values())
    assert (build.commit, build.facts["version"], build.facts["assertions"]) == (
        resolve(release).commit,
        release,
        "off",
    )
    for library in ("gflags", "jemalloc", "snappy", "libz.", "lz4", "zstd", "liburing"):
        assert library in build.facts["libraries"]
    assert program_of(resolve(release), Build(title="")).flags <= program_of(resolve(release), build).flags
