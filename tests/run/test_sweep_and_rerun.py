"""One real sweep: its shared load, its curve, its audit, and a repeat of it from a copy."""

import json
import re
import shutil

import pytest

from rockslab.errors import LabError
from rockslab.plan import stored
from rockslab.request.settings import Settings
from rockslab.results import provenance
from rockslab.results.store import RunFolder

SCENARIO = """
storage: {data: tmpfs}
flags: {num: 20k, write_buffer_size: 256KiB}
steps:
  load: {timed: no, flags: {benchmarks: fillseq}}
  write:
    flags: {benchmarks: overwrite, use_existing_db: 1}
    published: {writes_stored: 20000}
"""


@pytest.fixture(scope="module")
def swept(module_lab, db_bench):
    (module_lab.path / "writes.yml").write_text(SCENARIO)
    scenario = module_lab.path / "writes.yml"
    played = module_lab.play("playbooks/bench.yml", scenarios=scenario, rocksdb="system", threads="1,2,3")
    assert played.code == 0, played.output
    return played


@pytest.fixture
def mailed(swept, tmp_path):
    return shutil.copytree(swept.folder, tmp_path / "mailed")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_each_point_starts_from_the_database_that_one_load_left(swept):
    outcomes = [json.loads(path.read_text()) for path in sorted(swept.folder.glob("*/raw/*-load/outcome.json"))]
    assert [one.get("shared_with") for one in outcomes] == [None, "0001-writes-load", "0001-writes-load"]
    logs = [(swept.folder / one["raw"] / "LOG").read_text() for one in swept.measurements]
    assert [re.search(r"last_sequence is (\d+)", log)[1] for log in logs] == ["20000"] * 3
    assert len({re.search(r"SST files in .*", log)[0] for log in logs}) == 1
    assert [one["metrics"]["writes_stored"] for one in swept.measurements] == [20_000, 40_000, 60_000]


def test_the_points_are_told_apart_and_drawn(swept):
    assert [one["parameters"] for one in swept.measurements] == [{"threads": count} for count in "123"]
    assert "Scaling: writes" in swept.in_full
    assert "each dot is a valid repeat" in (swept.folder / "report.html").read_text()


def test_a_copy_is_verified_and_left_unchanged(lab, mailed):
    before = {path: path.read_bytes() for path in mailed.rglob("*") if path.is_file()}
    done = lab.cli("verify", mailed, "--json")
    found = json.loads(done.stdout)
    assert (done.returncode, found["intact"], found["measurements"]) == (0, True, 3)
    assert {one["verdict"] for one in found["figures"]} == {"not comparable"}
    assert [reason.partition(":")[0] for reason in found["figures"][1]["reasons"]][:2] == ["threads", "build"]
    assert before == {path: path.read_bytes() for path in mailed.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("damage", "code", "message"),
    [
        (lambda run: edit(next(run.glob("*/raw/*write/stdout")), "ops/sec", "0 ops/sec"), 1, "stdout was changed"),
        (lambda run: next(run.glob("*/raw/*write/LOG")).unlink(), 1, "LOG is missing"),
        (
            lambda run: edit(run / "results.json", '"writes_stored": 40000', '"writes_stored": 1'),
            1,
            "raw files give 40000",
        ),
        (lambda run: edit(run / "localhost/plan.json", "--num=20000", "--num=90000"), 1, "not the plan's"),
        (lambda run: (run / "localhost/raw/link").symlink_to(run.parent), 2, "is a link"),
    ],
)
def test_verify_names_what_was_changed(lab, mailed, damage, code, message):
    damage(mailed)
    done = lab.cli("verify", mailed)
    assert (done.returncode, message in done.stdout + done.stderr) == (code, True)


@pytest.mark.slow
def test_a_rerun_does_the_same_work_whatever_the_stored_plan_says_and_compares_the_two(lab, swept, mailed):
    program = swept.measurements[0]["commands"][0][0]
    edit(mailed / "localhost/plan.json", program, "/usr/bin/false")
    again = lab.play("playbooks/bench.yml", rerun=mailed)
    assert again.code == 0, again.output

    def flags(played):
        return [[word for argv in one["commands"] for word in argv[2:]] for one in played.measurements]

    assert flags(again) == flags(swept)
    assert "in 2 runs, by run" in again.output
    assert "kept apart" not in again.output
    assert (again.folder / "comparison.html").exists()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"kind": "system"', '"kind": "binary"', "runs nothing on a stored run's word"),
        ('"kind": "system"', '"kind": "source"', "runs nothing on a stored run's word"),
        ('"use_existing_db": "1"', '"cache_uri": "../../x"', "may not choose a path"),
        ('"engine_variables": {}', '"engine_variables": {"leveldb": "/tmp/program"}', "may not choose a path"),
    ],
)
def test_a_stored_run_chooses_no_program_and_no_path(mailed, old, new, message):
    edit(mailed / "run.json", old, new)
    run = RunFolder(mailed).run()
    with pytest.raises(LabError, match=message):
        stored.again(run.request, run.works, Settings())


def test_a_rerun_takes_no_variable_that_would_change_the_work(mailed):
    run = RunFolder(mailed).run()
    with pytest.raises(LabError, match="`keys` cannot be set"):
        stored.again(run.request, run.works, Settings(keys=5))


def test_a_run_from_elsewhere_resumes_only_with_the_plan_that_the_lab_would_make(mailed):
    provenance.refuse_foreign(RunFolder(mailed), Settings())
    record = RunFolder(mailed).host("localhost").record()
    with pytest.raises(LabError, match="storage that you have not named"):
        provenance.refuse_foreign_storage(RunFolder(mailed), record, record.facts.but(volumes=()))
    edit(mailed / "localhost/plan.json", "/bin/db_bench", "/bin/other")
    with pytest.raises(LabError, match="not the one that the lab would make"):
        provenance.refuse_foreign(RunFolder(mailed), Settings())
