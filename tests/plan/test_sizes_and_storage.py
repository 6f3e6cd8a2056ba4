import re

import pytest

from rockslab.errors import LabError
from tests.planning import GIB, flags_of, host, planned


def majors(series):
    return {found.what for found in series.deviations if found.effect == "major"}


def test_a_quick_run_keeps_the_shape_of_the_tree():
    read = flags_of(planned("inmem-point-80k", [host(cpus=4)])[0])["read"]
    buffer, level = int(read["write_buffer_size"]), int(read["max_bytes_for_level_base"])
    assert int(read["num"]) * 120 > 20 * buffer
    assert (level / buffer, buffer / int(read["hash_bucket_count"])) == (8, 128)
    assert (read["duration"], read["threads"]) == ("10", "4")


def test_the_published_machine_can_run_the_published_size_and_it_is_comparable():
    (series,) = planned("inmem-point-80k", [host(memory=144 * GIB)], size="published")
    assert not majors(series)
    assert 73e9 < series.places["data"].tmpfs_bytes < 110e9
    assert series.memory_bytes < 16 * GIB, "the unused block cache must not count"


def test_fit_keeps_the_ratio_of_data_to_memory_on_the_smallest_host():
    hosts = [host(memory=512 * GIB, cpus=64), host(memory=36 * GIB, cpus=8)]
    read = flags_of(planned("inmem-point-80k", hosts, size="fit")[0])["read"]
    assert (read["num"], read["threads"], read["duration"]) == ("131000000", "8", "7200")


def test_a_full_host_does_not_shrink_the_work_of_the_others():
    hosts = [host(memory=36 * GIB), host(memory=36 * GIB, free=0)]
    assert flags_of(planned("inmem-point-80k", hosts, size="fit")[0])["read"]["num"] == "131000000"


def test_a_disk_too_small_for_size_fit_is_told_the_room_that_would_do():
    with pytest.raises(LabError, match=r"needs [\d.]+ GiB") as refusal:
        planned("nvme-90-10-disk", [host(memory=24 * GIB, free=GIB)], size="fit")
    needed = float(re.search(r"needs ([\d.]+) GiB", str(refusal.value))[1])
    assert needed < 5
    assert planned("nvme-90-10-disk", [host(memory=24 * GIB, free=round((needed + 0.1) * GIB))], size="fit")


def test_a_short_host_is_refused_with_the_numbers():
    with pytest.raises(LabError, match=r"needs 103\.1 GiB of memory .* the host has 24\.0 GiB"):
        planned("inmem-point-80k", [host(memory=24 * GIB)], size="published")
    with pytest.raises(LabError, match=r"needs 32\.0 MiB in /scratch, which has 1\.0 MiB free"):
        planned("inmem-point-80k", [host(free=2**20)])


@pytest.mark.parametrize("free_gib", [20, 70, 300])
@pytest.mark.parametrize("suite", ["inmem", "flash", "nvme", "standard", "wiki-2022", "mixgraph"])
def test_size_fit_never_plans_what_it_then_refuses(suite, free_gib):
    assert planned(suite, [host(memory=24 * GIB, cpus=2, free=free_gib * GIB)], size="fit", baseline="no")


def test_size_fit_keeps_realistic_buffers_and_files():
    (series,) = planned("standard-readrandom", [host(memory=24 * GIB, free=80 * GIB)], size="fit", baseline="no")
    read = flags_of(series)["run"]
    assert int(read["num"]) > 100_000_000
    assert int(read["write_buffer_size"]) == int(read["target_file_size_base"]) == 128 << 20


def test_overrides_are_deviations_and_leave_the_load_alone():
    (series,) = planned("inmem-point-80k", size="published", threads="3", duration="1m", flags="histogram=1")
    load, read = flags_of(series).values()
    assert (load["threads"], "duration" in load, read["threads"], read["duration"]) == ("1", False, "3", "60")
    assert majors(series) == {"threads", "duration", "histogram"}


def test_a_wal_disk_that_does_not_spin_is_a_deviation():
    assert majors(planned("inmem-point-80k", [host(kind="nvme")], size="published")[0]) == {"WAL storage"}


def test_without_leave_to_mount_the_data_goes_to_dev_shm_and_it_is_said():
    (series,) = planned("inmem-point-80k", [host(can_mount=False)])
    assert series.places["data"].path.startswith("/dev/shm/")
    assert not series.places["data"].tmpfs_bytes
    assert any(found.ours == "/dev/shm" for found in series.deviations)
