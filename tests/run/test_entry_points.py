"""The commands and playbooks that no other quick test runs."""

import json
import os
import re
import shutil
from subprocess import DEVNULL

import pytest

from rockslab import ROOT
from rockslab.request.catalog import shipped_names
from tests import entry_points
from tests.bisection.repository import Repository


def test_scenarios_lists_every_shipped_scenario_with_its_needs(lab):
    table, listing = lab.cli("scenarios"), json.loads(lab.cli("scenarios", "--json").stdout)
    assert (table.returncode, [name for name in shipped_names() if name not in table.stdout]) == (0, [])
    assert all(size["space_bytes"] > 0 for scenario in listing for size in scenario["sizes"].values())


def test_the_standard_suite_plans_on_the_newest_release_and_settles_where_it_can(lab):
    played = lab.play("bench_standard.yml", "--check", "-v", rocksdb="11.8", settle="10%")
    assert played.code == 0, played.output
    assert "skipped: standard-randomtransaction run: RocksDB 11.8.1 crashes" in played.output
    assert re.search(r"`settle` does not apply to [\w, -]*standard-fillseq,", played.output)
    assert "overwrite-some" in played.output


@pytest.mark.slow
def test_pipelined_transactions_are_skipped_on_a_build_with_assertions(lab, db_bench):
    asked = {"scenarios": "standard-fillseq,standard-randomtransaction", "keys": 1000, "baseline": False}
    played = lab.play("playbooks/bench.yml", rocksdb="system", **asked)
    assert played.code == 0, played.output
    assert [skip["scenario"] for skip in played.results["skipped"]] == ["standard-randomtransaction"]


@pytest.mark.parametrize(
    ("playbook", "command"),
    [
        ("bench_flash.yml", "--benchmarks=fillrandom"),
        ("bench_hardware.yml", "For a budget of 1 h"),
        ("bench_nvme.yml", "/paced --db="),
        ("bench_ycsb.yml", "/paced --db="),
        ("bench_java.yml", "keyCount="),
        ("playbooks/qualify.yml", "--output-format="),
    ],
)
def test_a_suite_that_takes_long_is_planned(lab, playbook, command):
    played = lab.play(playbook, "--check", "-v")
    assert (played.code, command in played.output) == (0, True), played.output


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["explain", "example"], "limited by"),
        (["compare", "example"], "615,063"),
        (["history", ROOT / "results/example"], "inmem-point-10k"),
        (["completion", "bash"], "_rockslab_completion"),
    ],
)
def test_a_command_works_on_the_example(lab, arguments, said):
    done = lab.cli(*arguments)
    assert (done.returncode, said in done.stdout) == (0, True), done.stdout + done.stderr


def test_report_writes_the_page_of_a_mailed_run(lab):
    mailed = shutil.copytree(
        ROOT / "results/example", lab.path / "mailed", ignore=shutil.ignore_patterns("report.html")
    )
    assert lab.cli("report", mailed).returncode == 0
    assert "inmem-point-10k" in (mailed / "report.html").read_text()


def test_the_doctor_finds_this_machine_ready_and_nothing_is_there_to_stop(lab, db_bench):
    assert "localhost: ready" in lab.play("playbooks/doctor.yml", rocksdb="system").output
    assert "there is nothing to stop" in lab.play("playbooks/stop.yml").output


def test_build_says_where_the_program_is(lab, db_bench):
    played = lab.play("playbooks/build.yml", rocksdb="system")
    assert (played.code, "RocksDB system is in" in played.output) == (0, True), played.output


def test_bisect_stops_at_an_end_that_does_not_build(root, lab):
    """A search that succeeds needs builds of RocksDB, so it is in tests/bisection."""
    repository = Repository(lab.path / "rocksdb")
    (repository.path / "Makefile").write_text("$(error broken)")
    good, bad = repository.commit("Good"), repository.commit("Bad")
    own = [f"-e{name}={lab.variables[name]}" for name in ("cache_dir", "state_dir", "lock_name")]
    where = ["--repo", repository.path, "--results-dir", lab.results_dir, *own]
    environment = os.environ | {"XDG_CACHE_HOME": str(lab.path / "cache")}
    done = lab.cli("bisect", "standard-fillseq", "--good", good, "--bad", bad, *where, env=environment, stdin=DEVNULL)
    assert (done.returncode, "Both ends must build and run" in done.stderr) == (2, True), done.stderr
    entry_points.note("bisect")
