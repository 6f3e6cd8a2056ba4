"""Two hosts that differ only in their drive, one of which is throttled. The lab must name the other, and the reason."""

import contextlib
import json
from pathlib import Path

import pytest

from tests.diagnosis.bed import loop_drive
from tests.paced.driver import require_compiler

THROTTLE = Path("/sys/fs/cgroup/blkio/blkio.throttle.read_iops_device")
SLOW_READS_PER_SEC = 1000
SUITES = ["standard-readrandom", "ycsb-c", "nvme-99-1-disk"]


@pytest.fixture
def fleet(lab, db_bench):
    require_compiler()
    if not THROTTLE.exists():
        pytest.skip("needs version 1 of the cgroup controller of I/O")
    with contextlib.ExitStack() as cleanup:
        hosts = {}
        for name, price in (("fast", 400), ("slow", 250)):
            (folder := lab.path / name).mkdir()
            mount, device = cleanup.enter_context(loop_drive(folder))
            hosts[name] = {
                "data_dir": str(mount),
                "state_dir": str(folder / "state"),
                "cache_dir": str(folder / "cache"),
                "lock_name": f"{lab.variables['lock_name']}-{name}",
                "price": price,
            }
        # Other programs will get this device number, so the limit may not outlive the test.
        cleanup.callback(THROTTLE.write_text, f"{device} 0")
        THROTTLE.write_text(f"{device} {SLOW_READS_PER_SEC}")
        local = {"ansible_connection": "local", "ansible_python_interpreter": "{{ ansible_playbook_python }}"}
        (lab.path / "fleet.yml").write_text(json.dumps({"all": {"vars": local, "hosts": hosts}}))
        yield lab.path / "fleet.yml"


@pytest.mark.parametrize(
    "work",
    [
        pytest.param({"keys": "40k", "duration": 2}, marks=pytest.mark.slow, id="little work"),
        pytest.param({}, marks=pytest.mark.nightly, id="the default work"),
    ],
)
def test_the_faster_drive_wins_because_the_other_is_limited_by_its_reads(lab, fleet, work):
    own = {"rocksdb": "system", "state_dir": None, "cache_dir": None, "lock_name": None}
    played = lab.play("playbooks/bench.yml", "-i", fleet, scenarios=SUITES, repeats=3, **own, **work)
    assert played.code == 0, played.output
    for measurement in played.measurements:
        seen = measurement["details"]["data_seen"]
        if measurement["host"] == "slow":
            assert (seen, measurement["limited_by"]) == ("on-disk", "device-read")
        else:
            # Each thread of the NVMe suite has its own keys. On a fast drive, one may get them all cached.
            assert seen == "on-disk" or (seen, measurement["scenario"]) == ("mixed", "nvme-99-1-disk")
    comparison = json.loads(lab.cli("compare", played.folder, "--by", "host", "--baseline", "slow", "--json").stdout)
    for ranking in comparison["rankings"]:
        best = ranking["groups"][0]
        assert (best["name"], best["contrast"]["verdict"]) == ("fast", "faster"), ranking["title"]
    assert len(comparison["rankings"]) == len(SUITES)
    for note in played.folder.rglob("cgroup.json"):
        assert not Path(json.loads(note.read_text())).exists()
    said = " ".join(played.output.split())
    assert "fast wins" in said
    assert "For each unit of price, fast wins" in said
    assert "This is only a trial" in said
