"""Real runs with a planted limiter. `make test-all ONLY=tests/diagnosis` prints the table in docs/performance.md."""

import json
import shlex
import subprocess

import pytest

from rockslab import ROOT
from tests.diagnosis.bed import bed
from tests.diagnosis.plants import PLANTS, SLOW_SYNC
from tests.lab import BIN
from tests.paced.driver import require_compiler

pytestmark = pytest.mark.nightly
BY_NAME = {plant.name: plant for plant in PLANTS}


@pytest.fixture(scope="module")
def play(module_lab, db_bench):
    require_compiler()
    with bed(module_lab.path) as (mount, planter):

        def play(plants, prefix=(), **variables):
            files = [module_lab.path / f"{plant.name}.yml" for plant in plants]
            for file, plant in zip(files, plants, strict=True):
                file.write_text(json.dumps(plant.scenario))
            # The usual cache keeps the paced driver from one start of this test to the next.
            own = {"data_dir": mount, "command_prefix": [*prefix, *planter], "cache_dir": None, "rocksdb": "system"}
            # Each plant gets the threads that it asks for, and a database that no other plant has evicted.
            own |= {"size": "published", "share_loads": False}
            played = module_lab.play("playbooks/bench.yml", scenarios=files, **own, **variables)
            assert played.code == 0, played.output
            return played

        yield play


@pytest.fixture(scope="module")
def planted(play):
    return play(PLANTS)


def test_nine_in_ten_planted_limiters_are_named_and_none_wrongly(planted, capsys):
    named = {found["scenario"]: found for found in planted.measurements}
    with capsys.disabled():
        print(f"\n{planted.folder}")
        for plant in PLANTS:
            found = named[plant.name]
            activity, share = next(iter(found["diagnosis"]["account"].items()), ("", 0))
            print(f"| `{plant.limiter}` | {plant.name} | `{found['limited_by']}` | {share:.0%} {activity} |")
    answers = {plant.name: named[plant.name]["limited_by"] for plant in PLANTS}
    assert {name: answer for name, answer in answers.items() if answer not in (BY_NAME[name].limiter, "unknown")} == {}
    unknown = [name for name, answer in answers.items() if answer == "unknown"]
    assert len(unknown) <= 0.1 * len(PLANTS), "Too many are unknown. Is the machine busy?"


def test_every_account_adds_up_and_so_do_the_times_of_an_operation(planted):
    parts = ("foreground_cpu", "cpu_wait", "throttled", "read_wait", "write_wait", "sync_wait", "stall", "lock_wait")
    for found in planted.measurements:
        metrics = found["metrics"]
        assert sum(found["diagnosis"]["account"].values()) == pytest.approx(1)
        total = sum(metrics[f"{part}_us_per_op"] for part in (*parts, "rate_limit", "unexplained"))
        assert total == pytest.approx(1e6 * metrics["measured_threads"] / metrics["ops_per_sec"], rel=0.01)


def test_the_costs_match_what_was_planted(planted):
    metrics = {found["scenario"]: found["metrics"] for found in planted.measurements}
    assert metrics["paced-direct"]["device_reads_per_op"] == pytest.approx(1, rel=0.15)
    assert metrics["direct-reads"]["device_read_us"] == pytest.approx(1000, rel=0.25)
    quota = metrics["reads-under-quota"]
    assert quota["cpu_us_per_op"] * quota["ops_per_sec"] == pytest.approx(0.3e6, rel=0.15)


def test_the_summary_names_the_stall_and_its_cause(planted):
    said = " ".join(planted.in_full.split()).lower()
    assert "limited by write stalls" in said
    assert "of the time, mostly because level 0 had too many files" in said


def test_a_drive_with_slow_syncs_is_not_shown_as_idle_and_the_experiment_confirms_it(play, module_lab):
    slow_drive = ["env", *(f"{name}={value}" for name, value in SLOW_SYNC.items())]
    played = play([BY_NAME["synced-writes"]], slow_drive, baseline=True)
    (found,) = played.measurements
    of_fio = next(step["metrics"] for step in played.results["baselines"] if step["benchmark"] == "fsync")
    assert found["limited_by"] == "sync"
    assert found["metrics"]["sync_us"] == pytest.approx(of_fio["micros_per_op"], rel=0.3)
    table = played.in_full.partition("Use of the device")[2].splitlines()
    assert float(next(line for line in table if line.startswith("synced-writes")).split()[-1].rstrip("%")) > 70

    program, *arguments = shlex.split(found["diagnosis"]["experiment"])
    own = json.dumps(module_lab.variables | {"label": "experiment"})
    subprocess.run([BIN / program, *arguments, "-e", own], cwd=ROOT, check=True, stdin=subprocess.DEVNULL)
    explained = json.loads(
        module_lab.cli("explain", "experiment", "--results-dir", module_lab.results_dir, "--json").stdout
    )
    assert explained["measurements"][0]["ops_per_sec"] > 20 * found["metrics"]["ops_per_sec"]
