"""Two playbooks with one label that begin in the same second."""

import json

import pytest

from tests.lab import Lab

pytestmark = pytest.mark.slow

# Stops the clock that names a run, in the playbook's own process.
FROZEN = """
import datetime, rockslab.results.store as store
class Frozen(datetime.datetime):
    now = classmethod(lambda cls, zone: cls(2026, 1, 1, tzinfo=zone))
store.datetime = Frozen
"""


@pytest.fixture
def twins(tmp_path, db_bench):
    (tmp_path / "sitecustomize.py").write_text(FROZEN)
    (tmp_path / "fill.yml").write_text("steps: {load: {flags: {benchmarks: fillseq, num: 1000}}}")
    labs = [Lab(tmp_path / name) for name in ("first", "second")]
    for lab, keys in zip(labs, (1000, 2000), strict=True):
        lab.prefix = ["env", f"PYTHONPATH={tmp_path}"]
        lab.variables |= {"scenarios": tmp_path / "fill.yml", "rocksdb": "system", "label": "same", "keys": keys}
    return labs


def keys_in(results_dir):
    runs = [json.loads(path.read_text()) for path in results_dir.glob("*/results.json")]
    return sorted(measurement["metrics"]["writes_stored"] for run in runs for measurement in run["measurements"])


def test_in_one_results_dir_they_are_two_runs(twins):
    results_dir = twins[0].results_dir
    processes = [lab.start("playbooks/bench.yml", results_dir=results_dir) for lab in twins]
    played = [lab.finish(process) for lab, process in zip(twins, processes, strict=True)]
    assert [run.code for run in played] == [0, 0], [run.output for run in played]
    assert keys_in(results_dir) == [1000, 2000]
    assert [twins[0].cli("verify", run).returncode for run in results_dir.iterdir()] == [0, 0]


def test_on_one_host_neither_takes_the_job_or_the_folder_of_the_other(twins):
    first, second = twins
    second.variables |= {name: first.variables[name] for name in ("state_dir", "lock_name")}
    assert first.play("playbooks/bench.yml", detach=True).code == 0
    for playbook, message in [("bench.yml", "holds another run"), ("collect.yml", "is another run")]:
        refused = second.play(f"playbooks/{playbook}")
        assert (refused.code, message in " ".join(refused.output.split())) == (2, True), refused.output
    assert first.play("playbooks/collect.yml").code == 0
    assert (keys_in(first.results_dir), keys_in(second.results_dir)) == ([1000], [])
