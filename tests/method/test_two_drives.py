"""Two hosts that differ only in their drive, one of which is throttled. The lab must name the other, and the reason."""

import json
from pathlib import Path

import pytest

from tests.paced.driver import require_compiler
from tests.throttled_drives import LEFT_TO_THE_HOSTS, local_hosts

SUITES = ["standard-readrandom", "ycsb-c", "nvme-99-1-disk"]


@pytest.fixture
def fleet(lab, db_bench):
    require_compiler()
    hosts = {"fast": {"price": 400}, "slow": {"price": 250, "limits": {"read_iops": 1000}}}
    with local_hosts(lab, hosts) as inventory:
        yield inventory


@pytest.mark.parametrize(
    "work",
    [
        pytest.param({"keys": "40k", "duration": 2}, marks=pytest.mark.slow, id="little work"),
        pytest.param({}, marks=pytest.mark.nightly, id="the default work"),
    ],
)
def test_the_faster_drive_wins_because_the_other_is_limited_by_its_reads(lab, fleet, work):
    own = LEFT_TO_THE_HOSTS | {"rocksdb": "system"}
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
