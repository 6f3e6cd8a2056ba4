import json
import os
import shutil
import signal
import subprocess

import pytest

from tests.fleet.bed import wait_until
from tests.lab import read_until

pytestmark = pytest.mark.slow

LEVELDB = "engine: leveldb\nsteps: {load: {flags: {benchmarks: fillseq, num: 20000}}}"


def kill(lab, process):
    os.killpg(process.pid, signal.SIGKILL)
    lab.finish(process)


def test_it_is_killed_during_the_run(victim):
    kill(victim.lab, victim.start())
    played = victim.assert_works(resume="latest")
    assert not list(played.folder.glob("*/raw/*.2"))


def test_it_is_killed_during_the_collection(victim):
    process = victim.start()
    (step,) = victim.lab.path.glob("state/jobs/*/raw/*-write")
    with (step / "large").open("wb") as file:
        file.truncate(400 << 20)
    wait_until(lambda: list(victim.lab.results_dir.glob("*/*/.arriving-*/raw")))
    kill(victim.lab, process)
    played = victim.assert_works("playbooks/collect.yml")
    assert next(played.folder.rglob("large")).stat().st_size == 400 << 20
    shutil.rmtree(played.folder)


def test_it_is_killed_during_a_build_and_the_caches_rot(lab, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(lab.path / "control"))
    (lab.path / "level.yml").write_text(LEVELDB)
    lab.variables["scenarios"] = lab.path / "level.yml"
    process = lab.start("playbooks/bench.yml")
    read_until(process, "building LevelDB")
    wait_until(lambda: list(lab.path.glob("cache/builds/*/work/**/*.o")))
    kill(lab, process)
    joined = lab.play("playbooks/bench.yml")
    assert (joined.code, joined.measurements[0]["valid"]) == (0, True), joined.output

    (program,), (download,) = lab.path.glob("cache/builds/*/prefix/bin/*"), lab.path.glob("control/*/sources/*.tar.gz")
    whole = download.read_bytes()
    for path in (program, download):
        path.write_bytes(path.read_bytes()[:5000])
    mended = lab.play("playbooks/bench.yml")
    assert (mended.code, mended.measurements[0]["valid"]) == (0, True), mended.output
    assert "built LevelDB" in mended.output
    assert download.read_bytes() == whole


def test_the_results_folder_is_read_only(victim, mount):
    results = mount("results", "ro")
    refused = victim.lab.play("playbooks/bench.yml")
    assert (refused.code, "The results cannot be written" in refused.output) == (2, True)
    assert not (victim.lab.path / "state").exists()
    subprocess.run(["mount", "-o", "remount,rw", results], check=True)
    victim.assert_works()


def test_the_results_folder_fills_up(victim, mount):
    results = mount("results", "size=5m")
    process = victim.start()
    subprocess.run(["dd", "if=/dev/zero", f"of={results}/filler", "bs=4k"], capture_output=True)
    full = victim.lab.finish(process)
    assert (full.code, "They are safe on the host" in full.output) == (2, True), full.output
    (results / "filler").unlink()
    victim.assert_works("playbooks/collect.yml")


def test_paths_hold_spaces_quotes_and_braces(victim):
    odd = victim.lab.path / "a b'c\"d $HOME;{{ 6*7 }}[x]é"
    odd.mkdir()
    shutil.copy(victim.lab.path / "three.yml", odd)
    paths = {name: odd / name for name in ("results_dir", "cache_dir", "state_dir")}
    paths |= {"data_dir": odd, "scenarios": odd / "three.yml", "label": "{{ 6*7 }} <b>"}
    file = victim.lab.path / "paths.yml"
    file.write_text("".join(f"{name}: !unsafe {json.dumps(str(path))}\n" for name, path in paths.items()))
    victim.lab.results_dir = odd / "results_dir"
    played = victim.lab.play("playbooks/bench.yml", "-e", f"@{file}")
    assert (played.code, [one["valid"] for one in played.measurements]) == (0, [True] * 3), played.output
    assert f"--db={odd}/rockslab-" in played.measurements[0]["commands"][0][1]
    assert "{{ 6*7 }} &lt;b&gt;" in (played.folder / "report.html").read_text()
    assert not list(victim.lab.path.glob("*42*"))
    templated = victim.lab.play("playbooks/bench.yml", data_dir="/mnt/{{ nowhere }}")
    assert (templated.code, "nowhere" in templated.output, "undefined" in templated.output) == (2, True, True)


def test_the_locale_writes_decimal_commas(victim):
    (victim.lab.path / "locales").mkdir()
    command = ["localedef", "-i", "de_DE", "-f", "UTF-8", victim.lab.path / "locales/de_DE.UTF-8"]
    if subprocess.run(command, capture_output=True).returncode:
        pytest.skip("needs the locales package")
    victim.lab.prefix = ["env", f"LOCPATH={victim.lab.path}/locales", "LC_ALL=de_DE.UTF-8", "LANGUAGE=de"]
    assert subprocess.check_output([*victim.lab.prefix, "printf", "%.1f", "1"]) == b"1,0"
    played = victim.assert_works()
    assert played.measurements[1]["metrics"]["seconds"] == pytest.approx(3, abs=1)
