import os
import re
import subprocess
import sys

import pytest
import yaml

from rockslab.host.probe import activity
from rockslab.machine.tuning.spoilers import Activity, spoilers
from rockslab.plan.facts import Facts
from tests.systems.chroot import free_port

LINK = {"pcie_speed": "16.0 GT/s", "pcie_width": 4, "pcie_max_speed": "16.0 GT/s", "pcie_max_width": 4}
CALM = Facts(
    cores=4,
    threads=4,
    memory_bytes=2**34,
    memory_available_bytes=2**34,
    volumes=(),
    system={"governor": "performance"},
    drives={"nvme0n1": LINK, "vda": {}},
)


def test_a_calm_host_has_no_warning():
    assert spoilers(CALM, Activity(busy_cpus=0.1, busy_share_by_drive={"nvme0n1": 0.01})) == []
    assert spoilers(CALM.but(system={"governor": "not offered"}), Activity()) == []


@pytest.mark.parametrize(
    ("changes", "seen", "warning"),
    [
        ({"system": {"governor": "performance, powersave"}}, {}, "{tuning: {governor: performance}}"),
        ({"swap_bytes": 2**31}, {}, "2.0 GiB of swap"),
        ({"drives": {"nvme0n1": LINK | {"pcie_speed": "8.0 GT/s"}}}, {}, "at 8.0 GT/s x4, and the device can do 16.0"),
        ({"drives": {"nvme0n1": LINK | {"pcie_width": 2}}}, {}, "at 16.0 GT/s x2"),
        ({}, {"busy_cpus": 2, "cpus_by_process": {"sshd (pid 1)": 0.01, "mysqld (pid 7)": 2}}, "busy: mysqld (pid 7)."),
        ({}, {"stolen_cpus": 0.4}, "10% of the CPU time"),
        ({}, {"busy_share_by_drive": {"nvme0n1": 0.5}}, "nvme0n1 busy 50%"),
    ],
)
def test_each_cause_of_a_spoilt_measurement_has_its_own_warning(changes, seen, warning):
    (finding,) = spoilers(CALM.but(**changes), Activity(**seen))
    assert warning in finding.text


def test_a_busy_process_is_seen():
    with subprocess.Popen(["sh", "-c", "while :; do :; done"]) as busy:
        try:
            seen = Activity.model_validate(activity.look([]))
        finally:
            busy.kill()
    assert f"sh (pid {busy.pid})" in seen.cpus_by_process
    assert seen.busy_cpus > 0


def local(**variables):
    return {"ansible_connection": "local", "ansible_python_interpreter": sys.executable} | variables


def test_each_host_gets_its_line_and_nothing_is_written(lab, db_bench):
    hosts = {
        "good": local(),
        "unmounted": local(data_dir=str(lab.path / "absent")),
        "no-python": local(ansible_python_interpreter=str(lab.path / "python3")),
        "dead": {"ansible_host": "127.0.0.1", "ansible_port": free_port(), "ansible_ssh_retries": 0},
    }
    (lab.path / "hosts.yml").write_text(yaml.safe_dump({"all": {"hosts": hosts}}))
    played = lab.play("playbooks/doctor.yml", "-i", lab.path / "hosts.yml", rocksdb="system", keys="10k")
    lines = dict(re.findall(r"^([\w-]+): (.*)", played.output, re.MULTILINE))
    assert played.code == 2
    assert lines["good"].startswith("ready (")
    assert re.match(r"not ready\. data_dir=.* Create or mount it", lines["unmounted"])
    assert re.match(r"not ready\. It lacks .*/python3\.", lines["no-python"])
    assert lines["dead"].startswith("not ready. It cannot be reached")
    assert sorted(os.listdir(lab.path)) == ["ansible", "hosts.yml"]


def test_a_missing_compiler_is_refused_before_anything_changes(lab):
    played = lab.play("bench_inmem.yml", compiler="g++-99")
    assert played.code == 2
    assert "the compiler that `compiler` names (g++-99)" in played.output
    assert os.listdir(lab.path) == ["ansible"]
