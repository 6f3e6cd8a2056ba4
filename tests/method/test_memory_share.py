"""Data is where the scenario means it to be, at every size and on every engine."""

import pytest

from rockslab.engines.raw import DATA_IS
from rockslab.errors import LabError
from tests.planning import GIB, host, planned
from tests.real_steps import judged_series
from tests.said import codes

ABOUT_A_DRIVE = ["flash-readrandom", "nvme-99-1-disk", "standard-readrandom", "ycsb-c", "mixgraph"]


def reads(scenario, hosts=None, **variables):
    """The last step of each series."""
    return [list(series.steps.values())[-1] for series in planned(scenario, hosts, baseline=False, **variables)]


def memory_of(command):
    """The limit of its cgroup, or the block cache of its direct reads."""
    if limit := command.conditions.get("memory_limit"):
        return limit["bytes"]
    if "use_direct_reads=true" in command.flags.get("options", ""):
        return int(command.flags["options"].partition("capacity=")[2].partition(";")[0].partition("}")[0])
    assert command.flags["use_direct_reads"] == "1"
    return int(command.flags["cache_size"])


@pytest.mark.parametrize("size", ["quick", "fit"])
@pytest.mark.parametrize("scenario", ABOUT_A_DRIVE)
def test_a_scenario_about_a_drive_reads_it_with_the_same_memory_and_threads_on_all_hosts(scenario, size):
    small, large = host(memory=8 * GIB, cpus=2, free=40 * GIB), host(memory=512 * GIB, cpus=64)
    on_small, on_large = reads(scenario, [small, large], size=size), reads(scenario, [large, small], size=size)
    for ours, theirs in zip(on_small, on_large, strict=True):
        assert ours.expect[DATA_IS] in ("on-disk", "mixed")
        assert int(ours.flags["threads"]) == int(theirs.flags["threads"]) >= 8
        assert memory_of(theirs) <= small.memory_bytes
        is_held_by_the_host = not ours.conditions and memory_of(theirs) * 1.1 >= small.memory_bytes
        assert is_held_by_the_host or memory_of(ours) == memory_of(theirs)


@pytest.mark.parametrize("scenario", ["standard-readrandom", "ycsb-c", "flash-readrandom"])
def test_the_share_is_a_sweep_on_every_engine(scenario):
    by_engine = {}
    for series in planned(scenario, baseline=False, keys="20M", memory_share="10%,40%,all"):
        by_engine.setdefault(series.engine, []).append(list(series.steps.values())[-1])
    for tenth, more, cached in by_engine.values():
        assert memory_of(more) == pytest.approx(4 * memory_of(tenth))
        assert (list(cached.conditions), cached.expect[DATA_IS]) == (["warm_cache"], "in-memory")


def test_without_a_cgroup_rocksdb_reads_directly_and_a_run_with_leveldb_says_that_it_cannot_judge_the_drive():
    hosts = [host().but(can_limit_memory=False)]
    (alone,) = reads("standard-readrandom", hosts, keys="20M")
    assert (alone.flags["use_direct_reads"], alone.expect[DATA_IS]) == ("1", "on-disk")
    for command in reads("flash-readrandom", hosts, keys="20M"):
        assert "cannot-judge-drive" in codes(command.findings)


def test_the_plan_says_before_the_start_that_zfs_keeps_its_own_cache():
    facts = host()
    (series,) = planned("ycsb-c", [facts.but(volumes=(facts.volumes[0].but(fstype="zfs"),))], baseline=False)
    assert "cannot-judge-drive" in codes(next(iter(series.steps.values())).findings)


def test_a_scenario_of_format_1_keeps_its_share(tmp_path):
    (tmp_path / "mine.yml").write_text("extends: ycsb-c\nextra: {memory_share: 0.25}")
    assert (
        reads(tmp_path / "mine.yml", keys="9M")[0].conditions
        == reads("ycsb-c", keys="9M", memory_share="25%")[0].conditions
    )


@pytest.mark.parametrize(
    ("scenario", "variables", "message"),
    [
        ("ycsb-c", {"memory_share": "half"}, "neither a share of the data such as 10%"),
        ("ycsb-c", {"memory_share": "1"}, "Write 1% or 100%"),
        ("inmem-point-10k", {"memory_share": "10%"}, "applies `memory_share`"),
        ("standard-readrandom", {"memory_share": "all", "variant": "direct"}, "direct reads bypass it"),
    ],
)
def test_a_share_that_cannot_be_applied_is_refused(scenario, variables, message):
    with pytest.raises(LabError, match=message):
        planned(scenario, **variables)


def test_each_result_says_where_its_data_was(tmp_path, db_bench):
    variables = {"keys": "100k", "duration": 1, "threads": 2, "memory_share": "10%,all"}
    on_disk, cached = (steps["run"] for steps in judged_series(tmp_path, db_bench, "standard-readrandom", **variables))
    if "cannot-judge-drive" in codes(on_disk.raw.command.findings):
        pytest.skip("needs pytest's folder on a block device")
    assert [step.readings[0].details["data_seen"] for step in (on_disk, cached)] == ["on-disk", "in-memory"]
    assert on_disk.readings[0].metrics["device_reads_per_lookup"] == pytest.approx(0.9, abs=0.15)


def test_a_quick_sweep_with_a_cached_point_grows_so_that_all_points_read_through_the_page_cache():
    tenth, cached = reads("standard-readrandom", memory_share="10%,all")
    assert "use_direct_reads" not in tenth.flags
    assert tenth.conditions["memory_limit"]["bytes"] == pytest.approx(0.1 * int(cached.flags["num"]) * 420)


def test_a_small_leveldb_maps_no_more_of_its_files_than_the_published_one():
    _, leveldb = reads("flash-readrandom", keys="10M")
    assert leveldb.env == {"LEVELDB_MAPPED_FILES": "10"}


@pytest.mark.parametrize(("scenario", "is_cold"), [("nvme-99-1-disk", True), ("nvme-read-mem", False)])
def test_the_paced_driver_drops_what_its_load_cached_unless_the_data_is_to_be_in_memory(scenario, is_cold):
    (series,) = planned(scenario, baseline=False)
    assert [("--cold_start=1" in step.argv) for step in series.steps.values()] == [is_cold]
