"""The Java suite itself, on a real JVM with a real rocksdbjni."""

import hashlib
import shutil
import subprocess

import pytest

from rockslab.engines.jmh.output import read_file

SMALL = {"keyCount": 50, "valueSize": 100, "multiGetSize": 7, "columnFamilyTestType": "2_column_families"}


@pytest.fixture
def jmh(suite, tmp_path):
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
    assert facts["jar_sha256"] == hashlib.sha256((prefix / "lib/rocksdbjni.jar").read_bytes()).hexdigest()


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
    (tmp_path / "db/rockslab-data-set").write_text("3 x 60 x (128 + 100)")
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
