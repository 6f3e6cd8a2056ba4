"""One real run of the playbook; its raw files when they are spoilt; and the guards of the suite that it built."""

import hashlib
import json
import shutil
import subprocess
from pathlib import Path

import pytest

from rockslab.engines.jmh.output import read_file
from rockslab.report.terminal import show_results
from rockslab.results.derive import derive
from rockslab.results.store import RunFolder

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not (shutil.which("mvn") and shutil.which("javac")), reason="needs a JDK and Maven"),
]
SMALL = {"keyCount": 50, "valueSize": 100, "multiGetSize": 7, "columnFamilyTestType": "2_column_families"}


@pytest.fixture(scope="module")
def played(module_lab):
    flags = "methods=get warmup=1 warmup_iterations=1 iterations=1 forks=2 prof=gc"
    return module_lab.play("bench_java.yml", scenarios="java-get", repeats=1, duration=1, flags=flags)


@pytest.fixture
def copy(played, tmp_path):
    return shutil.copytree(played.folder, tmp_path / played.folder.name)


def derived(folder):
    return derive(RunFolder(folder))


def rewrite(folder, name, change):
    """The first step ran 7.8.3."""
    (path,) = folder.glob(f"*/raw/0001-*/{name}")
    path.chmod(0o644)
    path.write_text(change(path.read_text()))


def test_both_releases_give_valid_results_from_the_library_that_was_asked_for(played):
    assert played.code == 0, played.output
    found = [(one["rocksdb"], one["details"]["version"], one["valid"]) for one in played.measurements]
    assert found == [("7.8.3", "7.8.3", True), ("7.10.2", "7.10.2", True)]


def test_the_gc_profiler_shows_that_get_allocates_its_value(played):
    allocated = [one["metrics"]["allocated_bytes_per_op"] for one in played.measurements]
    assert allocated == pytest.approx([32768, 32768], rel=0.05)


def test_the_ratio_stands_beside_the_published_one(played):
    before, after = (one["metrics"]["ops_per_sec"] for one in played.measurements)
    (line,) = (line for line in played.output.splitlines() if line.endswith("3.46"))
    assert f" {after / before:.2f} " in line
    assert not any(one["published"] for one in played.measurements)


def test_the_page_has_the_charts_and_each_jars_hash(played):
    page = (played.folder / "report.html").read_text()
    builds = json.loads((played.folder / "localhost/builds.json").read_text()).values()
    jars = {build["hashes"]["lib/rocksdbjni.jar"] for build in builds if "lib/rocksdbjni.jar" in build["hashes"]}
    charts_of_the_figures = page.partition("<h2>Figures")[2].count('<figure class="bars"')
    assert (charts_of_the_figures, len(jars)) == (2, 2)
    assert all(jar in page for jar in jars)


def test_parse_reads_the_raw_file(played, module_lab):
    (raw,) = played.folder.glob("*/raw/0001-*/jmh.json")
    (result,) = json.loads(module_lab.cli("parse", "--json", raw).stdout)
    assert result["ops_per_sec"] == played.measurements[0]["metrics"]["ops_per_sec"]


def without_a_fork(text):
    results = json.loads(text)
    results[0]["primaryMetric"]["rawData"].pop()
    return json.dumps(results)


@pytest.mark.parametrize(
    ("name", "change", "problem"),
    [
        ("stdout", lambda text: text.replace("loaded RocksDB 7.8.3", "loaded RocksDB 6.1.2"), "loaded RocksDB 6.1.2"),
        ("stdout", lambda text: text + "java.lang.OutOfMemoryError: Java heap space\n", "OutOfMemoryError"),
        ("jmh.json", lambda text: "[]", "no result"),
        ("jmh.json", lambda text: text[:200], "breaks off"),
        ("jmh.json", without_a_fork, "not 1 in each of 2 forks"),
    ],
)
def test_a_spoilt_step_is_invalid_and_gives_no_ratio(copy, name, change, problem):
    rewrite(copy, name, change)
    results = derived(copy)
    assert [one.valid for one in results.measurements] == [False, True]
    assert problem in " ".join(results.measurements[0].problems)
    assert "Before and after" not in show_results(results)


@pytest.fixture(scope="module")
def suite(played):
    """The prefix that the run built for 7.8.3, and all that the run recorded of it."""
    build = RunFolder(played.folder).host("localhost").record().builds["RocksJava 7.8.3"]
    return Path(build.prefix), build.facts | build.hashes


@pytest.fixture
def jmh(suite, tmp_path):
    """The suite alone, on small data."""
    prefix, _ = suite

    def run(*arguments, fail_on_error="true", forks="0", **params):
        jvm = [prefix / "bin/java", "-cp", f"{prefix}/lib/*", f"-Djava.library.path={prefix}/lib"]
        jvm += [f"-Drockslab.db={tmp_path}/db", f"-Djava.io.tmpdir={tmp_path}", "org.openjdk.jmh.Main"]
        options = ["-foe", fail_on_error, "-f", forks, "-wi", "0", "-i", "1", "-r", "50ms"]
        options += ["-rf", "json", "-rff", tmp_path / "jmh.json"]
        options += [f"-p{name}={value}" for name, value in (SMALL | params).items()]
        return subprocess.run([*jvm, *options, *arguments], capture_output=True, text=True, check=False)

    return run


def test_the_record_has_the_jars_hash_and_the_version_that_the_library_reports(suite):
    prefix, facts = suite
    assert facts["version"] == "7.8.3"
    assert facts["lib/rocksdbjni.jar"] == hashlib.sha256((prefix / "lib/rocksdbjni.jar").read_bytes()).hexdigest()


def test_every_method_reads_the_right_bytes_with_and_without_families(jmh, suite, tmp_path):
    done = jmh(columnFamilyTestType="no_column_family,2_column_families")
    assert done.returncode == 0, done.stdout
    methods = suite[1]["methods"].split()
    assert len(methods) == 5
    assert sorted(score.method for score in read_file(tmp_path / "jmh.json")) == sorted(methods * 2)


def test_a_batch_as_large_as_the_data_is_refused(jmh):
    done = jmh("multiGet10", multiGetSize=50)
    assert done.returncode
    assert "smaller than keyCount (50)" in done.stdout


def test_missing_keys_fail_the_run(jmh, tmp_path):
    assert jmh("preallocatedGet").returncode == 0
    (tmp_path / "db/rockslab-data-set").write_text("3 x 60 x (128 + 100), snappy")
    done = jmh("preallocatedGet", keyCount=60)
    assert done.returncode
    assert "a key that was loaded is not found" in done.stdout


@pytest.mark.skipif(not shutil.which("ldb"), reason="needs RocksDB's ldb")
def test_one_wrong_value_fails_every_method_before_it_is_timed(jmh, tmp_path):
    assert jmh("preallocatedGet").returncode == 0
    key, value = (3).to_bytes(4).ljust(128, b"0"), b"0" * 100
    subprocess.run(["ldb", f"--db={tmp_path}/db", "--hex", "put", f"0x{key.hex()}", f"0x{value.hex()}"], check=True)
    done = jmh(fail_on_error="false", forks="1")
    assert done.stdout.count("the wrong bytes for key 3 of family 0") == 5
    assert read_file(tmp_path / "jmh.json") == []


def test_a_folder_with_other_files_is_left_alone(jmh, tmp_path):
    (tmp_path / "db").mkdir()
    (tmp_path / "db/CURRENT").write_text("somebody's database")
    done = jmh("preallocatedGet")
    assert done.returncode
    assert "holds files that this suite did not write" in done.stdout
    assert [path.name for path in (tmp_path / "db").iterdir()] == ["CURRENT"]
