"""A drive's life, from the inventory's `endurance` and the bytes that the device took."""

import pytest

from rockslab.engines.abilities import Target
from rockslab.errors import LabError
from rockslab.plan.facts import Tuning, Volume
from rockslab.plan.request import make_request
from rockslab.plan.variables import settings_from
from rockslab.request.endurance import rated_bytes
from rockslab.request.model import BASELINE
from rockslab.request.settings import HostSettings
from rockslab.results.drive_logs import log_metrics, read_logs
from rockslab.results.wear import Wear
from tests.diagnosis.bed import loop_drive
from tests.planning import GIB, host, planned
from tests.real_steps import judged, planned_here
from tests.said import codes
from tests.tuning.test_drive_logs import nvme

CAPACITY_BYTES = 2 * 10**12


@pytest.mark.parametrize(
    ("typed", "terabytes"),
    [
        ("7000TB", 7000),
        ("7,000 TBW", 7000),
        ("7 PB", 7000),
        ("7.3pbw", 7300),
        ("1 DWPD", 3650),
        ("0.3dwpd for 3 years", 657),
        ("3 DWPD (5 years)", 10950),
    ],
)
def test_endurance_is_read_as_data_sheets_give_it(typed, terabytes):
    endurance = HostSettings.among({"endurance": typed}).endurance
    assert HostSettings.among({"endurance": endurance}).endurance == endurance
    assert rated_bytes(endurance, CAPACITY_BYTES) == pytest.approx(terabytes * 1e12)


@pytest.mark.parametrize("typed", [7000, "0TB", "1 DWPD for 0 years", "long", "-3TB"])
def test_endurance_without_a_unit_or_an_amount_is_refused(typed):
    with pytest.raises(LabError, match="Write it as 7000TB"):
        HostSettings.among({"endurance": typed})


def test_life_follows_from_the_bytes_that_a_real_device_took(tmp_path, paced_binary):
    """1 MB/s goes through the WAL and one flush, so the device takes one or two times that."""
    work = {"keys": 100_000, "value_size": 1000, "mix": "overwrite", "rate": 1000, "duration": 3, "memory_share": "no"}
    with loop_drive(tmp_path) as (mount, _):
        (series,) = planned_here(mount, "ycsb-a", rocksdb="system", distribution="uniform", **work)
        by_step = judged(series, mount, paced_binary)
        series = series.but(places={"data": series.places["data"].but(drives=("loop",))})
        facts = host().but(endurance="100 TB", drives={"loop": {"size_bytes": GIB}})
        (reading,) = Wear(facts).added_to(series, by_step)["workload"].readings
    years_at_1_mb_per_sec = 100e12 / 1e6 / 86_400 / 365
    assert years_at_1_mb_per_sec / 2.5 < reading.metrics["drive_life_years"] < 1.02 * years_at_1_mb_per_sec
    assert 0.1 < reading.metrics["capacity_written"] < 0.5  # The load of 100 MB, and its compaction.
    assert reading.details["drive_state"] == "as found"
    assert "life-from-few-writes" in codes(reading.warnings)


@pytest.mark.parametrize(
    ("name", "media_bytes", "ratio"),
    [
        ("Physical media units written", 3 * 5.12e9, 3),
        ("physical_media_units_written", 3 * 5.12e9, 3),
        ("Physical media units written", 3 * 5.12e9 / 512_000, None),
        ("another log", 3 * 5.12e9, None),
    ],
)
def test_the_ocp_log_gives_the_write_amplification_in_the_drive_if_it_counts_bytes(name, media_bytes, ratio):
    record = nvme(data_units_written=11_000)
    record["before"]["ocp_log"] = {name: {"hi": 0, "lo": 2**64 - 1}}
    record["after"]["ocp_log"] = {name: {"hi": 1, "lo": int(media_bytes) - 1}}
    assert log_metrics(read_logs({"a": record})).get("drive_write_amp") == ratio


def host_with_a_volume(is_the_labs=True, options="rw", **facts):
    volume = Volume(
        offer="inventory",
        path="/mnt/nvme",
        mount_point="/mnt/nvme",
        kind="nvme",
        promised_kind="nvme",
        fstype="xfs",
        options=options,
        free_bytes=100 * GIB,
        own_mount=is_the_labs,
    )
    target = Target(scenario=BASELINE, name="nvme", path=volume.path, room_bytes=100 * GIB, dedicated=is_the_labs)
    return host().but(volumes=(volume, *host().volumes), targets=(target,), **facts)


@pytest.mark.parametrize("scenario", ["nvme-99-1-disk", "standard-readrandom"])
def test_a_rocksdb_run_first_fills_the_labs_volume_and_writes_until_it_is_steady(scenario):
    baseline, measured = planned(scenario, [host_with_a_volume()], precondition=True, baseline=False)
    commands = {command.step: command for command in baseline.steps.values()}
    assert int(commands["nvme layout"].flags["size"]) > 85 * GIB
    assert "steady_state" in commands["nvme precondition"].conditions
    assert measured.places["data"].mount_point == "/mnt/nvme"


@pytest.mark.parametrize(
    ("facts", "said"),
    [
        ({"is_the_labs": False}, "the lab did not make /mnt/nvme"),
        ({"options": "rw,discard"}, "would undo `precondition`"),
        ({"tuning": Tuning(trimmed=("/mnt/nvme",))}, "would undo `precondition`"),
    ],
)
def test_preconditioning_that_may_not_run_or_would_not_last_is_refused(facts, said):
    with pytest.raises(LabError, match=said):
        planned("nvme-99-1-disk", [host_with_a_volume(**facts)], precondition=True)


def test_preconditioning_is_refused_for_data_in_memory():
    with pytest.raises(LabError, match="applies `precondition`"):
        make_request(settings_from({"scenarios": "inmem-point-10k", "precondition": True}))
