"""The real perf on the real db_bench, once as it is and once with a slow function planted in it."""

import csv
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from rockslab.analysis.profiles.recorded import recorded_in
from rockslab.analysis.profiles.stacks import differentials
from rockslab.host.conditions.cpu_profile import try_recording
from rockslab.results.derive import derive
from rockslab.results.store import RunFolder

SCENARIO = """
storage: {data: tmpfs}
flags: {num: 20k, cache_size: 0, compression_type: none, write_buffer_size: 1MiB, threads: 1}
steps:
  load: {timed: no, flags: {benchmarks: "fillseq,flush"}}
  read: {flags: {benchmarks: readrandom, use_existing_db: 1, duration: 1}}
"""


def script(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


@pytest.fixture(scope="module")
def perf():
    if not shutil.which("perf") or try_recording()["complaint"]:
        pytest.skip("needs perf (linux-perf), and the permission to record with it")


@pytest.fixture(scope="module")
def played(module_lab, db_bench, perf):
    compiler, library = shutil.which("g++") or pytest.skip("needs g++"), module_lab.path / "planted.so"
    subprocess.run(
        [
            compiler,
            "-O1",
            "-fno-omit-frame-pointer",
            "-shared",
            "-fPIC",
            "-o",
            library,
            Path(__file__).with_name("planted.cc"),
        ],
        check=True,
    )
    slow = script(module_lab.path / "slow/db_bench", f'LD_PRELOAD={library} exec {db_bench} "$@"')
    (module_lab.path / "reads.yml").write_text(SCENARIO)
    played = module_lab.play(
        "playbooks/bench.yml", scenarios=module_lab.path / "reads.yml", rocksdb=f"system,{slow}", profile="cpu"
    )
    assert played.code == 0, played.output
    return played


@pytest.mark.slow
def test_the_planted_function_is_the_first_line_of_the_differential_profile(played):
    (differential,) = differentials(recorded_in(derive(RunFolder(played.folder))).profiles)
    first = differential.changes()[0]
    assert (first.function, first.before, differential.is_per_operation) == ("planted_slow_function", 0, True)
    assert f"{first.function} changed most" in " ".join(played.output.split())
    assert played.in_full.partition("Functions that changed most")[2].splitlines()[3].startswith(first.function)


@pytest.mark.slow
def test_the_profiled_repeat_is_no_measurement(played, module_lab):
    assert "2 of 2 valid" in played.output
    assert [measurement["repeat"] for measurement in played.measurements] == [1, 1]
    assert len(list(csv.DictReader((played.folder / "results.csv").read_text().splitlines()))) == 2
    assert len(list(played.folder.glob("*/raw/profile-*/stacks.folded"))) == 2
    assert not list(played.folder.rglob("perf.data*"))
    assert module_lab.cli("verify", played.folder).returncode == 0


@pytest.mark.slow
def test_the_flame_graph_marks_the_planted_function_and_zooms(played, browser):
    page = browser.new_page()
    page.goto((played.folder / "report.html").as_uri())
    graph = page.locator(".flame").first
    frame = max(graph.locator(".more", has_text="planted_slow").all(), key=lambda found: found.bounding_box()["width"])
    whole, before = graph.bounding_box()["width"], frame.bounding_box()["width"]
    frame.click()
    assert before < frame.bounding_box()["width"] == pytest.approx(whole, abs=2)
    graph.locator("span").first.click()
    assert frame.bounding_box()["width"] == before


@pytest.mark.nightly
def test_resume_runs_only_the_profiles_that_are_missing(played, module_lab, tmp_path):
    kept = shutil.copytree(played.folder, tmp_path / "kept")
    hashes = played.folder / "localhost/hashes.json"
    *_, last = sorted(played.folder.glob("localhost/raw/profile-*"))
    shutil.rmtree(last)
    hashes.write_text(json.dumps({k: v for k, v in json.loads(hashes.read_text()).items() if last.name not in k}))
    assert "There is no profile" in " ".join(module_lab.cli("show", played.folder).stdout.split())
    resumed = module_lab.play("playbooks/bench.yml", resume=played.folder.name)
    assert "planted_slow_function" in resumed.output
    assert resumed.measurements == json.loads((kept / "results.json").read_text())["measurements"]


def test_a_host_that_forbids_perf_is_refused_before_the_start(lab, db_bench, monkeypatch):
    script(
        lab.path / "bin/perf",
        '[ "$1" = --version ] || { echo "Error: No permission to enable cycles." >&2; exit 255; }',
    )
    monkeypatch.setenv("PATH", f"{lab.path / 'bin'}:{os.environ['PATH']}")
    played = lab.play("bench_inmem.yml", rocksdb="system", profile="cpu", rockslab_become=False)
    assert "profile=cpu cannot record on this host" in played.output
    assert (played.code, list(lab.path.glob("results/*/*/raw"))) == (2, [])


@pytest.mark.nightly
def test_a_host_without_perf_is_told_which_package_it_needs(lab, db_bench, monkeypatch):
    script(lab.path / "bin/perf", "exit 127")
    monkeypatch.setenv("PATH", f"{lab.path / 'bin'}:{os.environ['PATH']}")
    played = lab.play("bench_inmem.yml", "--check", rocksdb="system", profile="cpu", scenarios="inmem-point-10k")
    assert any("perf" in line and "install" in line for line in played.output.splitlines()), played.output
