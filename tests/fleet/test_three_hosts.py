"""db1 is reached directly, db2 through db1 as a jump host, and db3 is dead."""

import json

import pytest

from tests.fleet.bed import UID, Bed, wait_until

SCENARIO = """
storage: {data: tmpfs}
flags: {num: 5000}
steps:
  load: {timed: no, flags: {benchmarks: fillseq}}
  read: {flags: {benchmarks: readrandom, use_existing_db: 1, duration: 4, threads: 8, benchmark_read_rate_limit: 20000}}
"""


@pytest.fixture(scope="module")
def bed():
    with Bed(3) as bed:
        first, second, _ = bed.hosts
        first.boot()
        second.boot("taskset", "-c", "0")
        jump = f"-o ProxyCommand='ssh {bed.ssh_options} -W %h:%p bench@{first.address}'"
        second.variables |= {
            "ansible_ssh_common_args": f"{bed.ssh_options} {jump}",
            "ansible_become_password": "hunter2",
        }
        bed.scenario(SCENARIO)
        yield bed


@pytest.fixture(scope="module")
def played(bed):
    process = bed.start("bench.yml")
    wait_until(
        lambda: process.poll() is not None or any((job / "raw/0002-fleet-read").exists() for job in bed.hosts[0].jobs())
    )
    bed.hosts[0].cut_connections()
    return bed.lab.finish(process)


def test_a_dead_host_costs_one_host_and_a_dropped_connection_none(played):
    assert [(one["host"], one["valid"]) for one in played.measurements] == [("db1", True), ("db2", True)], played.output
    assert (played.code, played.results["state"]) == (4, "partial")
    assert played.results["hosts"]["db3"]["state"] == "unreachable"
    for text in (played.output.partition("PLAY RECAP")[2], (played.folder / "report.html").read_text()):
        assert "db3" in text
        assert "Connection refused" in " ".join(text.split())


def test_all_hosts_do_the_work_of_the_smallest(played):
    assert all("--threads=1" in one["commands"][-1] for one in played.measurements)


def test_a_login_user_with_sudo_gets_a_private_tmpfs_and_keeps_a_clean_home(played, bed):
    for host in bed.hosts[:2]:
        facts = json.loads((played.folder / host.name / "facts.json").read_text())
        plan = json.loads((played.folder / host.name / "plan.json").read_text())
        assert (facts["hostname"], facts["root"]) == (host.name, True)
        assert plan["series"][0]["places"]["data"]["tmpfs_bytes"]
        assert not host.jobs()
        assert {path.lstat().st_uid for path in host.home.rglob("*")} == {UID}


def test_no_password_or_key_reaches_the_results(played):
    stored = b"".join(path.read_bytes() for path in played.folder.rglob("*") if path.is_file())
    assert b"hunter2" not in stored
    assert b"PRIVATE KEY" not in stored


@pytest.mark.nightly
def test_a_host_without_root_joins_when_the_run_is_resumed(played, bed):
    bed.hosts[2].boot()
    bed.hosts[2].variables["ansible_become"] = False
    resumed = bed.play("bench.yml", "--limit", "db3", resume=played.folder.name)
    assert (resumed.code, resumed.results["state"]) == (0, "complete"), resumed.output
    assert [one["host"] for one in resumed.measurements] == ["db1", "db2", "db3"]
    assert "--threads=1" in resumed.measurements[2]["commands"][-1]
    assert "/dev/shm" in [found["ours"] for found in resumed.measurements[2]["deviations"]]
