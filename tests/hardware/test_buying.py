"""`bench_hardware.yml` on two loop devices. Each host has a CPU of its own, as two machines would."""

import json
import os
import time

import pytest

from tests.paced.driver import require_compiler
from tests.throttled_drives import LEFT_TO_THE_HOSTS, local_hosts

pytestmark = pytest.mark.nightly
BUDGET_SECONDS = 600
# The budget leaves the driver's build aside.
BUILD_SECONDS = 60


def answer_for(lab, hosts):
    require_compiler()
    cpus = sorted(os.sched_getaffinity(0))
    if len(cpus) < len(hosts):
        pytest.skip("needs a CPU for each host")
    pinned = {name: hosts[name] | {"tuning": {"cpus": str(cpu)}} for name, cpu in zip(hosts, cpus, strict=False)}
    with local_hosts(lab, pinned) as inventory:
        started = time.monotonic()
        played = lab.play(
            "bench_hardware.yml", "-i", inventory, budget=BUDGET_SECONDS, rocksdb="system", **LEFT_TO_THE_HOSTS
        )
        seconds = time.monotonic() - started
    print(f"{played.output}\nIt took {seconds:.0f} s.")
    assert played.code == 0
    assert seconds < BUDGET_SECONDS + BUILD_SECONDS
    return json.loads(lab.cli("compare", played.folder, "--json").stdout)["answer"]


def test_the_drive_that_is_not_throttled_wins_within_the_budget(lab):
    fast = {"price": 400, "endurance": "7000TB"}
    slow = {"price": 250, "endurance": "1400TB", "limits": {"read_iops": 3000, "write_bps": 30_000_000}}
    assert answer_for(lab, {"fast": fast, "slow": slow})["winner"] == "fast"


def test_two_equal_drives_have_no_winner(lab):
    assert answer_for(lab, {"one": {}, "two": {}})["winner"] == ""
