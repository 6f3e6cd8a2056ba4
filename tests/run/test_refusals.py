import os
import re
import shlex
import sys

import pytest


def untouched(lab):
    return [path.name for path in lab.path.iterdir() if path.name != "ansible"] == []


def test_the_published_size_is_refused_with_the_memory_needed_and_present(lab):
    if os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") > 103 * 2**30:
        pytest.skip("this machine could run it")
    played = lab.play("bench_inmem.yml", "-e", "size=published")
    assert played.code == 2
    assert re.search(r"needs 103\.1 GiB of memory .* the host has [\d.]+ GiB", played.output)
    assert untouched(lab)


def test_check_mode_prints_the_plan_names_the_inventorys_idle_variables_and_changes_nothing(lab, tmp_path_factory):
    inventory = tmp_path_factory.mktemp("inventory") / "hosts.ini"
    local = f"ansible_connection=local ansible_python_interpreter={sys.executable}"
    inventory.write_text(f"localhost {local} rate=20k thresholds=randread_iops=5")
    played = lab.play("bench_inmem.yml", "--check", "-v", "-i", inventory, "-e", "rocksdb=9.10")
    assert played.code == 0, played.output
    assert re.findall(r"`(\w+)` does not apply to inmem-", " ".join(played.output.split())) == ["rate"]
    assert "inmem-prefix-seek on RocksDB 9.10.0" in played.output
    assert "--benchmarks=seekrandomwhilewriting" in played.output
    assert untouched(lab)


def test_a_misspelt_variable_in_the_inventory_is_pointed_out(lab):
    (lab.path / "hosts.ini").write_text("localhost ansible_connection=local data_dri=/mnt rack=7")
    played = lab.play("bench_inmem.yml", "-i", lab.path / "hosts.ini", size="quik")
    assert re.findall(r"sets '(\w+)'.*? mean '(\w+)'", " ".join(played.output.split())) == [("data_dri", "data_dir")]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-e", "repeat=3"], "Did you mean 'repeats'"),
        (["-e", "size=quik"], "Did you mean 'quick'"),
        (["-e", "rate=20k"], "No scenario of this run applies `rate`"),
        (["-e", "data_dir=/no/such/mount"], "is not a folder that can be written"),
        (["-i", ","], "No host was named"),
    ],
)
def test_bad_input_fails_before_anything_changes(lab, arguments, message):
    played = lab.play("bench_inmem.yml", *arguments)
    assert played.code == 2
    assert message in played.output
    assert untouched(lab)


def test_a_variable_that_the_lab_does_not_know_gets_a_warning(lab):
    played = lab.play("bench_inmem.yml", "-e", "foobar=1", size="quik")
    assert "[WARNING]: The lab has no variable 'foobar'" in played.output


@pytest.mark.slow
@pytest.mark.parametrize(("variable", "flag"), [("duration=60,120", "duration"), ("keys=100,200", "num")])
def test_the_sweep_that_a_refusal_offers_works_as_printed(lab, variable, flag):
    advice = re.search(r"or (-e .*) for a sweep", lab.play("bench_inmem.yml", "-e", variable).output)[1]
    played = lab.play("bench_standard.yml", "--check", "-v", *shlex.split(advice), scenarios="standard-readrandom")
    assert played.code == 0, played.output
    assert all(f"--{flag}={value} " in played.output for value in variable.partition("=")[2].split(","))
