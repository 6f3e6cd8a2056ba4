"""Real runs on releases from 2.6 to 11.8. The verdicts in runs/expected.json are model-labelled."""

import json
import tarfile
from pathlib import Path

import pytest

from rockslab.engines.metrics import metrics_among
from rockslab.results.derive import derive
from rockslab.results.digest import read_digest
from rockslab.results.store import RunFolder

RUNS = Path(__file__).with_name("runs")
INVALID = json.loads((RUNS / "expected.json").read_text())


def unpacked(name, path):
    with tarfile.open(RUNS / f"{name}.tar.xz") as archive:
        archive.extractall(path)
    return RunFolder(next(path.iterdir()))


@pytest.fixture(scope="module", params=INVALID)
def stored(request, tmp_path_factory):
    return request.param, derive(unpacked(request.param, tmp_path_factory.mktemp("run")))


def test_a_stored_run_gets_its_right_verdicts(stored):
    name, results = stored
    assert results.measurements
    assert sorted({found.scenario for found in results.measurements if not found.valid}) == INVALID[name]


def test_every_metric_of_a_stored_run_is_declared(stored):
    _, results = stored
    for host in results.hosts:
        for measurement in (*host.measurements, *host.baselines, *host.trials):
            names = [*measurement.metrics, *measurement.published]
            assert [metric.name for metric in metrics_among(measurement.engine, names)] == names


def test_a_comparison_does_not_use_the_wrong_verdicts_that_a_run_was_stored_with(tmp_path):
    digest = read_digest(unpacked("c90d446-inmem", tmp_path))
    assert "Database shutdown" not in repr(digest)
