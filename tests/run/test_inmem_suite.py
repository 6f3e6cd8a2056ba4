import json
import shlex
import shutil
from pathlib import Path

import pytest

from rockslab.results.store import FORMAT_VERSION

LABEL = "=1+1 <script>alert(1)</script>"


@pytest.fixture(scope="module")
def played(module_lab, db_bench):
    mounts = Path("/proc/mounts").read_text()
    (module_lab.path / "it's a $disk").mkdir()
    played = module_lab.play(
        "bench_inmem.yml",
        rocksdb="system",
        keys="50k",
        duration="1",
        label=LABEL,
        wal_dir=module_lab.path / "it's a $disk",
        rocksdb_repo="https://robot:hunter2@git.example.org/rocksdb.git?token=hunter2",
    )
    assert played.code == 0, played.output
    assert str(module_lab.path) not in mounts
    return played


def test_the_suite_gives_five_valid_results_from_table_files(played):
    assert len(played.measurements) == 5
    for one in played.measurements:
        assert (one["valid"], one["comparable"], one["metrics"]["hit_rate"]) == (True, False, 1)
        assert one["metrics"]["cpu_user_share"] + one["metrics"]["cpu_kernel_share"] == pytest.approx(1, abs=0.001)
        assert json.loads((played.folder / one["raw"] / "outcome.json").read_text())["stored"]["data"]["sst"]["files"]
        assert "built with assertions" in [found["ours"] for found in one["deviations"]]


def test_the_output_ends_with_the_published_figures_and_the_report(played):
    assert "4,553,529" in played.output.partition("PLAY RECAP")[2]
    assert played.output.splitlines()[-1] == f"Report: {played.folder}/report.html"


def test_nothing_is_left_behind(played, module_lab):
    assert str(module_lab.path) not in Path("/proc/mounts").read_text()
    assert sorted(path.name for path in (module_lab.path / "state").rglob("*")) == ["jobs", "scratch"]
    assert not list((module_lab.path / "it's a $disk").iterdir())
    assert not list(Path("/dev/shm").glob(f"*{played.folder.name}*"))


def test_no_credential_reaches_the_results(played):
    assert not [path for path in played.folder.rglob("*") if path.is_file() and b"hunter2" in path.read_bytes()]


def test_a_mailed_run_opens_whole_from_its_raw_files(played, module_lab, tmp_path):
    copy = shutil.copytree(played.folder, tmp_path / "mailed", ignore=shutil.ignore_patterns("results.*", "report.*"))
    assert json.loads(module_lab.cli("show", copy, "--json").stdout)["measurements"] == played.measurements
    assert module_lab.cli("export", copy).stdout == (played.folder / "results.csv").read_text()
    (copy / "run.json").write_text(json.dumps({"format_version": FORMAT_VERSION + 1}))
    assert "Upgrade it" in module_lab.cli("show", copy).stderr


def test_runs_are_listed_and_found_by_label(played, module_lab):
    where = ("--results-dir", module_lab.results_dir)
    (entry,) = json.loads(module_lab.cli("list", "--json", *where).stdout)
    assert (entry["run"], entry["state"], entry["valid"]) == (played.folder.name, "complete", 5)
    assert module_lab.cli("show", LABEL, *where).stdout == module_lab.cli("show", "latest", *where).stdout != ""
    assert module_lab.cli("show", "lastest", *where).returncode == 2


def test_the_report_works_offline_in_a_browser(played, browser):
    page = browser.new_context(offline=True, permissions=["clipboard-read", "clipboard-write"]).new_page()
    trouble = []
    page.on("pageerror", trouble.append)
    page.on("dialog", trouble.append)
    page.on("request", lambda request: request.url.startswith(("file:", "data:")) or trouble.append(request.url))
    page.goto((played.folder / "report.html").as_uri())
    assert LABEL in page.inner_text("h1")
    table, first = page.locator("details[open] table.figures").first.inner_text(), played.measurements[0]
    assert all(figure in table for figure in (f"{first['metrics']['ops_per_sec']:,.0f}", "7,054,002", "440,875"))
    assert page.locator("figure svg").first.is_visible()
    page.get_by_text("What differs, and the exact commands").click()
    step = page.locator("details.step").first
    step.locator("summary").click()
    assert "not comparable" in step.inner_text()
    step.locator("button").last.click()
    step.get_by_text("Copied").wait_for()
    assert shlex.split(page.evaluate("navigator.clipboard.readText()")) == first["commands"][-1]
    assert not trouble
