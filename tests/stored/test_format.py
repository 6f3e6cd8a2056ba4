"""The stored format is a contract. The archives are real runs that the first release stored."""

import json
import shutil
import tarfile
from pathlib import Path

import pytest

from rockslab import ROOT
from rockslab.engines import engine_names
from rockslab.errors import LabError
from rockslab.model import Model
from rockslab.report.publish import write_results
from rockslab.request.settings import Settings
from rockslab.results.derive import derive
from rockslab.results.store import RunFolder
from rockslab.results.stored_results import StoredResults
from tests.stored.commands import cli, said

ARCHIVES = Path(__file__).with_name("runs")
RUNS = ["2.7-flash", "11.8-nvme", "java", "fleet-ab-sweep"]
"""Together they have every engine, a sweep, two builds and two hosts."""


def unpacked(name, folder):
    with tarfile.open(ARCHIVES / f"{name}.tar.xz") as archive:
        archive.extractall(folder)
    return next(folder.glob("*/run.json")).parent


def load(path):
    return json.loads(path.read_text())


def exported(run):
    return json.loads(cli("export", run, "--json").stdout)


def test_the_stored_runs_cover_every_engine(tmp_path):
    documents = [load(unpacked(name, tmp_path / name) / "results.json") for name in RUNS]
    engines = {found["engine"] for results in documents for found in results["measurements"] + results["baselines"]}
    assert engines == set(engine_names())


@pytest.mark.parametrize("name", RUNS)
def test_a_run_of_the_first_release_opens_whole(tmp_path, name):
    run = unpacked(name, tmp_path)
    stored, derived = load(run / "results.json"), exported(run)
    assert stored.keys() - derived.keys() == {"digest_2"}
    for before, after in zip(stored["measurements"], derived["measurements"], strict=True):
        assert before.keys() <= after.keys()
        assert [before[key] for key in ("raw", "commands", "point")] == [
            after[key] for key in ("raw", "commands", "point")
        ]
    assert f"of {len(stored['measurements'])} valid" in said("show", run)
    assert len(cli("export", run).stdout.splitlines()) == len(stored["measurements"]) + 1
    assert "is intact" in said("verify", run)
    compared = json.loads(cli("compare", run, "--json").stdout)
    assert compared["rankings"]
    cli("report", run)
    assert all(found["scenario"] in (run / "report.html").read_text() for found in stored["measurements"])
    assert "is intact" in said("verify", run)
    assert json.loads(cli("compare", run, "--json").stdout) == compared


@pytest.mark.parametrize("name", RUNS)
@pytest.mark.parametrize("removed", ["*/raw", "*/"])
def test_a_run_of_the_first_release_opens_without_its_raw_files(tmp_path, name, removed):
    run = unpacked(name, tmp_path)
    for folder in list(run.glob(removed)):
        shutil.rmtree(folder)
    stored = load(run / "results.json")["measurements"]
    assert [found["metrics"] for found in exported(run)["measurements"]] == [found["metrics"] for found in stored]
    assert all("stored in results.json" in said(command, run) for command in ("show", "compare"))


def with_new_keys(value, document):
    """Adds a key to each object of the document that the lab reads as a record. Other objects map names to values."""
    if isinstance(value, Model):
        fields = {key: with_new_keys(getattr(value, key, None), item) for key, item in document.items()}
        return fields | {"added_later": {"x": [1]}}
    if isinstance(value, dict):
        return {key: with_new_keys(value.get(key), item) for key, item in document.items()}
    if value and isinstance(value, tuple) and isinstance(document, list):
        return [with_new_keys(*pair) for pair in zip(value, document, strict=True)]
    return document


@pytest.mark.parametrize("name", RUNS)
def test_keys_of_a_later_release_are_ignored_at_every_depth(tmp_path, name):
    run = unpacked(name, tmp_path)
    before, results = exported(run), derive(RunFolder(run))
    files = {run / "run.json": results.run, run / "results.json": StoredResults(run).document}
    for host in results.hosts:
        parts = dict(host.record) | {"status": host.status, "hashes": host.status}
        files |= {run / host.name / f"{part}.json": value for part, value in parts.items()}
    for path, value in files.items():
        path.write_text(json.dumps(with_new_keys(value, load(path)) | {"added_later": 1}))
    assert (run / "run.json").read_text().count("added_later") > 10
    assert exported(run) == before
    assert "is intact" in said("verify", run)
    assert json.loads(cli("compare", run, "--json").stdout)["rankings"]


def test_what_a_user_wrote_still_refuses_a_misspelt_key():
    with pytest.raises(LabError, match="Did you mean 'repeats'"):
        Settings.read({"repaets": 2}, "Variables")


@pytest.mark.parametrize("command", ["show", "report", "compare", "export", "verify"])
def test_a_newer_format_asks_for_an_upgrade(tmp_path, command):
    run = shutil.copytree(ROOT / "results/example", tmp_path / "20260101T000000Z-new")
    for path in (run / "run.json", run / "results.json"):
        path.write_text(path.read_text().replace('"format_version": 1', '"format_version": 2'))
    with pytest.raises(LabError, match="has format 2, and this rockslab reads up to 1"):
        cli(command, run)
    assert "needs a newer rockslab" in said("list", "--results-dir", tmp_path)


@pytest.mark.parametrize(("is_current", "code"), [(True, 1), (False, 0)])
def test_another_verdict_is_a_fault_unless_an_earlier_release_gave_it(tmp_path, is_current, code):
    run = unpacked("7.8.3-example", tmp_path)
    if is_current:
        write_results(RunFolder(run), derive(RunFolder(run)))
    path = run / "results.json"
    path.write_text(path.read_text().replace('"comparable": false', '"comparable": true'))
    verified = cli("verify", run)
    assert (verified.exit_code, "comparable is True, but the raw files give False" in verified.stdout) == (code, True)
