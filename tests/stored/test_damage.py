"""A stored run that lost files, or gained some, is never misread and never loses more."""

import json
import shutil

import pytest

from rockslab import ROOT
from rockslab.errors import LabError
from rockslab.results.folders import label_slug
from rockslab.results.store import RunFolder
from tests.stored.commands import cli, said

READ = "localhost/raw/0002-inmem-point-10k-read"
(STORED,) = json.loads((ROOT / "results/example/results.json").read_text())["measurements"]
RATE = STORED["metrics"]["ops_per_sec"]


@pytest.fixture
def run(tmp_path):
    return shutil.copytree(ROOT / "results/example", tmp_path / "x")


def rates(run):
    measurements = json.loads(cli("show", run, "--json").stdout)["measurements"]
    return [measurement["valid"] and measurement["metrics"]["ops_per_sec"] for measurement in measurements]


def derived_files(run):
    return [(run / name).read_bytes() for name in ("results.json", "results.csv")]


def falsify(stdout):
    stdout.write_text(stdout.read_text().replace(f"{RATE:.0f} ops/sec", f"9{RATE:.0f} ops/sec"))


DAMAGE = {
    f"{READ}/stdout is empty": lambda run: (run / READ / "stdout").write_text(""),
    f"{READ}/outcome.json is empty": lambda run: (run / READ / "outcome.json").write_text(""),
    f"{READ}/samples.jsonl is missing": lambda run: (run / READ / "samples.jsonl").unlink(),
    f"{READ} is missing": lambda run: shutil.rmtree(run / READ),
    "load/LOG is missing": lambda run: next(run.glob("*/raw/*-load/LOG")).unlink(),
    "localhost/raw is missing": lambda run: shutil.rmtree(run / "localhost/raw"),
    "localhost/hashes.json is missing": lambda run: (run / "localhost/hashes.json").unlink(),
    "localhost/hashes.json cannot be read": lambda run: (run / "localhost/hashes.json").write_text(""),
}


@pytest.mark.parametrize("fault", DAMAGE)
def test_a_lost_file_is_named_and_the_stored_results_are_shown(run, fault):
    DAMAGE[fault](run)
    assert rates(run) == [RATE]
    assert all(fault in said(command, run) for command in ("show", "export", "verify"))
    assert "stored in results.json" in said("show", run)
    assert cli("verify", run).exit_code == 1


@pytest.mark.parametrize("fault", DAMAGE)
def test_without_stored_results_a_damaged_step_is_invalid(run, fault):
    DAMAGE[fault](run)
    (run / "results.json").unlink()
    assert set(rates(run)) == {False}
    assert fault in said("show", run)


@pytest.mark.parametrize("name", ["stdout", "outcome.json", "samples.jsonl"])
def test_a_changed_file_is_named_and_its_step_is_invalid(run, name):
    path, before = run / READ / name, derived_files(run)
    falsify(path) if name == "stdout" else path.write_text("{]}\n")
    assert rates(run) == [False]
    assert all(f"{READ}/{name} was changed" in said(command, run) for command in ("show", "export", "verify"))
    cli("report", run)
    assert derived_files(run) == before


@pytest.mark.parametrize("removed", [["localhost/raw"], ["localhost/raw", "localhost/hashes.json"], ["localhost"]])
def test_a_run_without_raw_files_keeps_its_results_and_says_so(run, removed):
    cli("report", run)
    before, compared = derived_files(run), json.loads(cli("compare", run, "--json").stdout)
    for path in (run / name for name in removed):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    assert cli("report", run).exit_code == 0
    assert derived_files(run) == before
    assert rates(run) == [RATE]
    assert json.loads(cli("compare", run, "--json").stdout) == compared
    assert f"{RATE:.0f}" in cli("export", run, "--format", "tsv").stdout
    assert cli("verify", run).exit_code == 1
    for text in (said("show", run), said("compare", run), (run / "report.html").read_text()):
        assert "stored in results.json" in text


def test_results_that_cannot_be_read_are_not_overwritten_either(run):
    shutil.rmtree(run / "localhost/raw")
    (run / "results.json").write_text((run / "results.json").read_text()[:-50])
    before = derived_files(run)
    cli("report", run)
    assert derived_files(run) == before


@pytest.mark.parametrize("suffix", [".bak", ".0", ".2", " copy"])
def test_a_stray_folder_is_ignored(run, suffix):
    falsify(shutil.copytree(run / READ, run / f"{READ}{suffix}") / "stdout")
    (run / READ / "notes.txt").write_text("mine")
    assert rates(run) == [RATE]
    verified = cli("verify", run)
    assert (verified.exit_code, f"{READ}{suffix}" in verified.stdout, "notes.txt" in verified.stdout) == (0, True, True)


def labelled(root, second, label, name):
    """As the first release named it, with nothing but the label's ASCII in the folder's name."""
    run = shutil.copytree(ROOT / "results/example", root / f"20260101T00000{second}Z-{name}")
    stored = json.loads((run / "run.json").read_text())
    stored["id"], stored["request"]["settings"]["label"] = run.name, label
    (run / "run.json").write_text(json.dumps(stored))
    return run.name


def test_labels_in_any_script_stay_apart(tmp_path):
    labels = {"v2 до": "v2", "v2 после": "v2", "基线": "run", "新版": "run", "c++": "c", "c": "c", "caf\xe9": "caf"}
    names = {label: labelled(tmp_path, second, label, labels[label]) for second, label in enumerate(labels)}

    def opened(label):
        return json.loads(cli("show", label, "--json", "--results-dir", tmp_path).stdout)["run"]

    assert {label: opened(label) for label in labels} == names
    assert opened("cafe\u0301") == opened("caf") == names["caf\xe9"]
    assert "v2 до" in said("list", "--results-dir", tmp_path)
    with pytest.raises(LabError, match="There is no run 'v2 потом'"):
        opened("v2 потом")
    with pytest.raises(LabError, match="'v2 до', 'v2 после'"):
        opened("v2")


def test_the_names_of_new_runs_differ_where_their_labels_do():
    labels = ["v2 до", "v2 после", "v2", "基线", "新版", "x" * 70 + "a", "x" * 70 + "b"]
    names = [label_slug(label) for label in labels]
    assert len(set(names)) == len(labels)
    assert all(name.isascii() and len(name) <= 60 for name in names)
    assert label_slug("my run") == "my-run"


def test_a_run_takes_the_next_free_name(run, tmp_path):
    begun = RunFolder(run).run()
    names = [begun.with_folder(tmp_path / "results").id for _ in range(3)]
    assert names[0] == begun.id
    assert sorted(path.name for path in (tmp_path / "results").iterdir()) == names


def test_two_runs_with_one_name_both_count_and_a_copy_counts_once(run, tmp_path):
    copy, other = (shutil.copytree(run, tmp_path / name) for name in ("copy", "other"))
    (other / "run.json").write_text(json.dumps(json.loads((run / "run.json").read_text()) | {"uuid": "other"}))

    def values(*runs):
        (group,) = json.loads(cli("compare", *runs, "--by", "host", "--json").stdout)["rankings"][0]["groups"]
        return group["hosts"]["localhost"]["values"]

    assert (values(run, copy), values(run, other)) == ([RATE], [RATE, RATE])
