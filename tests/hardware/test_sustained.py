"""`rate=sustained` against limits that are planted on compaction and on the device."""

import contextlib

import pytest

from rockslab.errors import LabError
from tests.hardware.planted import LIMIT_BYTES_PER_SEC, RAISED_TRIGGERS, SLOW_COMPACTION, Tree
from tests.planning import flags_of, planned
from tests.real_steps import judged_series
from tests.throttled_drives import throttled_drive

# Compaction may write 8 MB/s, and each byte goes through a flush and at least one compaction.
TINY_TREE = (
    "write_buffer_size=131072;target_file_size_base=131072;max_bytes_for_level_base=524288;"
    "min_write_buffer_number_to_merge=1;level0_file_num_compaction_trigger=4;rate_limiter_bytes_per_sec=8000000;"
)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("instances", "options"), [(1, TINY_TREE), (2, TINY_TREE + RAISED_TRIGGERS)], ids=["plain", "raised"]
)
def test_the_result_is_the_confirmed_rate_and_not_the_burst(tmp_path, paced_binary, instances, options):
    work = {"keys": 5000, "value_size": 1000, "mix": "overwrite", "threads": 2, "duration": 1, "memory_share": "no"}
    own = {"rate": "sustained", "instances": instances, "rocksdb_options": options, "rocksdb": "system"}
    (steps,) = judged_series(tmp_path, paced_binary, "ycsb-a", **work, **own)
    (reading,) = steps["workload"].readings
    assert reading.problems == ()
    sustained = reading.metrics["sustained_ops_per_sec"]
    assert 200 < sustained / instances < 4000
    assert reading.metrics["burst_ops_per_sec"] > 2 * sustained
    assert reading.metrics["ops_per_sec"] == pytest.approx(sustained, rel=0.1)
    assert reading.metrics["write_slowdowns"] + reading.metrics["write_stops"] == 0
    assert max(size for _, size in reading.timelines["debt_bytes"]) > 0
    holding = [point for point in reading.details["curve"]["points"] if point["within_limit"]]
    assert holding[-1]["target_ops_per_sec"] == sustained
    assert reading.saturation.waited_for_compaction


@pytest.mark.nightly
@pytest.mark.parametrize("limited", ["compaction", "device"])
def test_the_rate_holds_for_ten_trials_and_a_quarter_more_does_not(tmp_path, paced_binary, limited):
    slow_device = throttled_drive(tmp_path, write_bps=LIMIT_BYTES_PER_SEC)
    with slow_device if limited == "device" else contextlib.nullcontext(tmp_path) as folder:
        tree = Tree(paced_binary, folder, SLOW_COMPACTION if limited == "compaction" else "")
        found = tree.run("sustained", 4).sustained
        assert tree.holds(found.ops_per_sec, 10 * found.trial_s), found
        assert not tree.holds(1.25 * found.ops_per_sec, 10 * found.trial_s), found


@pytest.mark.nightly
def test_raising_the_stall_triggers_gains_nothing(tmp_path, paced_binary):
    rates = {}
    for name, options in (("usual", ""), ("raised", RAISED_TRIGGERS)):
        (tmp_path / name).mkdir()
        rates[name] = Tree(paced_binary, tmp_path / name, SLOW_COMPACTION + options).run("sustained", 4).sustained
    # Each answer may be one step of the search off.
    assert rates["raised"].ops_per_sec < 1.1**2 * rates["usual"].ops_per_sec, rates


def test_a_trial_of_threads_runs_unpaced_and_the_chosen_count_searches():
    series = planned("ycsb-a", rate="Sustained", p99_limit="5ms", threads="best", baseline=False)
    by_role = {each.trial: flags_of(each)["workload"] for each in series}
    assert (by_role[True]["rate"], "p99_limit_us" in by_role[True]) == ("0", False)
    assert (by_role[False]["rate"], by_role[False]["p99_limit_us"]) == ("sustained", "5000")


@pytest.mark.parametrize(
    ("variables", "said"),
    [
        ({"rate": "sustaned"}, "sustained"),
        ({"rate": "sustained", "rocksdb_options": "disable_auto_compactions=true"}, "has compaction off"),
        ({"rate": "sustained", "duration": "auto"}, "waits for a steady state by itself"),
    ],
)
def test_a_search_that_cannot_give_an_answer_is_refused(variables, said):
    with pytest.raises(LabError, match=said):
        planned("ycsb-a", **variables)
