"""A bare Debian 13 behind a real sshd, with real apt and sudo."""

import json
import os
import re

import pytest

from tests.lab import read_until

pytestmark = pytest.mark.nightly

ROCKSDB = "9.10.0" if os.environ.get("FROM_SOURCE") == "yes" else "system"
SMALL = {"keys": "20k", "duration": 1, "repeats": 1}
ON_DISK = SMALL | {"scenarios": "standard-fillseq", "rocksdb": "system", "baseline": True, "duration": None}
HOLD_THE_LOCK = """
python3 -c 'import fcntl, sys; lock = open("/var/lib/dpkg/lock-frontend", "w"); fcntl.lockf(lock, fcntl.LOCK_EX)
print(flush=True); sys.stdin.read()'
"""


def facts_of(played):
    (record,) = played.folder.glob("*/facts.json")
    return json.loads(record.read_text())


def test_the_in_memory_suite_runs_from_a_bare_system_whose_package_manager_is_busy(lab, bare, start):
    before = bare.packages()
    with bare.holding(HOLD_THE_LOCK):
        process = start(bare, "bench_inmem", rocksdb=ROCKSDB, **SMALL)
        read_until(process, "another package manager is running")
        assert bare.packages() == before
    played = lab.finish(process)
    assert played.code == 0, played.output
    assert len({measurement["scenario"] for measurement in played.measurements}) == 5
    assert all(measurement["valid"] for measurement in played.measurements)
    assert "trixie" in facts_of(played)["os"]
    added = bare.packages() - before
    assert not added & {"python3-apt", "fio", "maven", "rocksdb-tools" if ROCKSDB != "system" else "g++"}


def test_the_doctor_changes_nothing_and_its_command_makes_the_host_ready(lab, bare, play):
    files = "find / -xdev -type f -not -path '/var/log/*' -not -name '*.pyc' -printf '%p %s %T@\\n' | sort"
    before = bare.run(files)
    played = play(bare, "doctor")
    assert played.code == 2
    assert re.search(r"^db: not ready\. It lacks g\+\+, make, .*snappy\.h", played.output, re.MULTILINE), played.output
    assert bare.run(files) == before
    assert not lab.results_dir.exists()
    bare.run(re.search(r"Run: (sudo apt-get.*)", played.output)[1])
    played = play(bare, "doctor")
    assert played.code == 0, played.output
    assert "db: ready (Debian GNU/Linux 13 (trixie)" in played.output


def test_the_doctor_says_how_to_install_a_missing_python(bare, play):
    bare.run("rm /usr/bin/python3*")
    played = play(bare, "doctor")
    assert played.code == 2
    assert re.search(r"db: not ready\. It lacks Python .* Run: sudo apt-get .* python3$", played.output, re.MULTILINE)


def test_a_jdk_and_maven_are_installed_for_the_java_suite_once(bare, play):
    played = play(bare, "install", scenarios="java-get")
    assert played.code == 0, played.output
    assert "db: installing default-jdk-headless maven\n" in played.output
    again = play(bare, "install", scenarios="java-get")
    assert (again.code, "installing" in again.output) == (0, False)


def test_a_sudo_that_needs_a_terminal_is_named_with_the_line_that_fixes_it(bare, play):
    bare.write("/etc/sudoers.d/a-terminal", "Defaults requiretty\n", 0o440)
    played = play(bare, "install", scenarios="inmem", rocksdb="system")
    assert played.code == 2
    assert "you must have a tty to run sudo" in played.output
    assert "-K" not in played.output
    bare.write("/etc/sudoers.d/b-fix", re.search(r"`(Defaults:.*?)`", played.output)[1] + "\n", 0o440)
    played = play(bare, "install", scenarios="inmem", rocksdb="system")
    assert played.code == 0, played.output


def test_a_run_in_the_login_users_home_goes_on_when_fio_cannot_be_installed(bare, play):
    bare.write("/etc/apt/preferences.d/no-fio", "Package: fio\nPin: release *\nPin-Priority: -1\n")
    bare.run("install -d -o lab /home/lab/data")
    played = play(bare, "bench", data_dir="~/data", **ON_DISK)
    assert played.code == 0, played.output
    assert "no installation candidate" in facts_of(played)["without_baseline"]["text"]
    assert "Warning (db): The run goes on without the disk baseline." in played.output
    assert [measurement["valid"] for measurement in played.measurements] == [True]
    assert facts_of(played)["volumes"][0]["path"] == "/home/lab/data"

    bare.run("rm /etc/apt/preferences.d/no-fio")
    resumed = play(bare, "bench", data_dir="~/data", resume="latest")
    assert (resumed.code, "installing" in resumed.output) == (0, False), resumed.output
    played = play(bare, "bench", data_dir="~/data", **ON_DISK)
    assert "db: installing fio\n" in played.output
    assert {baseline["valid"] for baseline in played.results["baselines"]} == {True}


def test_another_linux_is_told_what_to_install_and_runs_once_that_is_there(bare, play):
    bare.pretend_to_be("opensuse-leap", "openSUSE Leap", "15.6")
    before = bare.packages()
    played = play(bare, "bench", **ON_DISK)
    assert played.code == 2
    assert "db: The host lacks db_bench.\nThe lab cannot install packages on this openSUSE Leap" in played.output
    assert (played.folder, bare.packages()) == (None, before)
    bare.run("apt-get update; apt-get install -y --no-install-recommends rocksdb-tools")
    played = play(bare, "bench", **ON_DISK)
    assert played.code == 0, played.output
    assert "The host lacks fio 3.5 or later" in facts_of(played)["without_baseline"]["text"]
