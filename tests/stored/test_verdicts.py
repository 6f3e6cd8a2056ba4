"""Real runs on releases from 2.6 to 11.8. The verdicts in runs/expected.json are model-labelled."""

import json
import tarfile
from pathlib import Path

import pytest

from rockslab.results.derive import derive
from rockslab.results.digest import read_digest
from rockslab.results.store import RunFolder

RUNS = Path(__file__).with_name("runs")
INVALID = json.loads((RUNS / "expected.json").read_text())


def unpacked(name, path):
    with tarfile.open(RUNS / f"{name}.tar.xz") as archive:
        archive.extractall(path)
    return RunFolder(next(path.iterdir()))


@pytest.mark.parametrize("name", INVALID)
def test_a_stored_run_gets_its_right_verdicts(tmp_path, name):
    measurements = derive(unpacked(name, tmp_path)).measurements
    assert measurements
    assert sorted({found.scenario for found in measurements if not found.valid}) == INVALID[name]


def test_a_comparison_does_not_use_the_wrong_verdicts_that_a_run_was_stored_with(tmp_path):
    digest = read_digest(unpacked("c90d446-inmem", tmp_path))
    assert "Database shutdown" not in repr(digest)
