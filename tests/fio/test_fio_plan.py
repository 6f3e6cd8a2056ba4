"""Commands, sizes, thresholds and steady state, with no host."""

import json

import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rockslab.engines.abilities import Target
from rockslab.engines.fio.thresholds import misses, read_thresholds
from rockslab.errors import LabError
from rockslab.host.runner import steady
from rockslab.plan.facts import Facts, Volume
from rockslab.plan.offline import offline_plan
from rockslab.plan.planner import make_plan, refuse_shortages
from rockslab.plan.request import make_request
from rockslab.plan.sizing import size_request
from rockslab.plan.variables import settings_from
from rockslab.request.model import BASELINE

GIB = 1 << 30
TARGETS = [Target(scenario="qualify", name=name) for name in ("flash", "wal-1")]


def request(scenario="qualify", engine_variables=None, **settings):
    return make_request(settings_from({"scenarios": [scenario]} | (engine_variables or {}) | settings))


def planned(asked, free_bytes=1000 * GIB, kind="nvme", scenario="qualify", **target):
    volume = Volume(offer="inventory", path="/v", kind=kind, promised_kind=kind, free_bytes=free_bytes)
    aim = Target(scenario=scenario, name="v", path="/v", room_bytes=free_bytes, in_memory=kind == "tmpfs", **target)
    memory = {"memory_bytes": 64 * GIB, "memory_available_bytes": 64 * GIB}
    facts = Facts(cores=8, threads=8, volumes=(volume,), targets=(aim,), **memory)
    works = size_request(asked, [facts])
    refuse_shortages(works, facts)
    return make_plan("run", asked, works, facts, builds={}).series


def flags_of(series):
    return {command.expect["job"]: command.flags for command in series.steps.values()}


def test_everything_that_is_read_is_written_first():
    flags = flags_of(planned(request())[0])
    assert list(flags) == ["layout", "randread", "seqread", "randwrite", "seqwrite", "fsync"]
    assert flags["layout"]["size"] == flags["randread"]["size"] == flags["seqread"]["size"]


def test_a_depth_that_cannot_be_had_is_a_deviation():
    (series,) = planned(request(flags="ioengine=psync"))
    assert flags_of(series)["randread"]["iodepth"] == "1"
    assert "iodepth: 32 → 1 (psync has one request in flight for each job)" in map(str, series.deviations)


def test_a_tmpfs_gets_no_direct_io_and_no_published_figure():
    (series,) = planned(request(engine_variables={"precondition": "yes"}), kind="tmpfs")
    assert {flags["direct"] for flags in flags_of(series).values()} == {"0"}
    assert "precondition" not in flags_of(series)
    assert not any(command.published for command in series.steps.values())


def test_sequential_jobs_do_not_share_a_stretch():
    flags = flags_of(planned(request(flags="numjobs=4,size=64MiB"))[0])
    assert flags["seqread"]["size"] == flags["seqread"]["offset_increment"] == str(16 << 20)
    assert flags["randread"]["size"] == str(64 << 20)


def test_a_small_volume_gets_a_smaller_file_unless_the_size_is_fixed():
    assert flags_of(planned(request(size="fit"), free_bytes=2 * GIB)[0])["layout"]["size"] == str(GIB)
    with pytest.raises(LabError, match=r"needs 40\.0 GiB in /v, which has 2\.0 GiB free"):
        planned(request(size="published"), free_bytes=2 * GIB)


@pytest.mark.parametrize(("dedicated", "gib"), [(True, 892), (False, 32)])
def test_preconditioning_writes_twice_and_fills_only_the_labs_own_volume(dedicated, gib):
    flags = flags_of(planned(request(size="fit", engine_variables={"precondition": "yes"}), dedicated=dedicated)[0])
    assert (flags["layout"]["loops"], flags["layout"]["size"]) == ("2", str(gib * GIB))
    assert list(flags)[3:5] == ["precondition", "randwrite"]


def test_filling_volumes_of_two_sizes_is_the_same_work():
    asked = request(size="fit", engine_variables={"precondition": "yes"})
    small, large = (planned(asked, free_bytes=gib * GIB, dedicated=True)[0].steps.values() for gib in (500, 1000))
    assert [one.flags for one in small] != [one.flags for one in large]
    assert [one.flags | one.expect["meant"] for one in small] == [one.flags | one.expect["meant"] for one in large]


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"flags": "filename=/nowhere"}, "no fio flag in the lab called 'filename'"),
        ({"flags": "exec_prerun=true"}, "no fio flag in the lab called 'exec_prerun'"),
        ({"flags": "iodepth=0"}, "iodepth: 0 is out of range"),
        ({"flags": "bs=4KB"}, "4000 bytes is not a power of two"),
        ({"flags": "bs=64M,size=8M"}, "no room for a block"),
        ({"engine_variables": {"precondition": "perhaps"}}, "`precondition`: 'perhaps' is neither"),
        ({"baseline": "perhaps"}, "`baseline`: 'perhaps' is neither"),
    ],
)
def test_bad_variables_are_refused_before_any_host_is_reached(variables, message):
    with pytest.raises(LabError, match=message):
        offline_plan(request(**variables))


def test_the_baseline_comes_first_and_once_and_takes_no_override():
    asked = request("flash-overwrite", repeats=2, duration=77, flags="value_size=50")
    series = planned(asked, scenario=BASELINE)
    assert [one.scenario for one in series].count(BASELINE) == 1
    assert (series[0].scenario, flags_of(series[0])["randread"]["runtime"]) == (BASELINE, "1")


def test_no_baseline_goes_with_memory_or_when_turned_off_or_into_render():
    assert request("flash-seq").baseline
    assert not request("inmem").baseline
    assert not request("flash-seq", baseline="no").baseline
    assert {series.scenario for series in offline_plan(request("flash-seq")).series} == {"flash-seq"}


@pytest.mark.parametrize(
    "given",
    [
        {"wal-1": {"fsync_p99_us": "8ms", "randread_iops": None}, "randread_iops": 150000},
        {"Randread-IOPS": "150,000", "wal-1": {"fsync_p99_us": 8000.0, "randread_iops": "none"}},
        "randread_iops=150,000, wal-1.fsync_p99_us = 8000 µs,wal-1.randread_iops=",
        "randread_iops=1.5e5 wal-1.fsync_p99_us=0.008s wal-1.randread_iops=none",
    ],
)
def test_a_volumes_thresholds_win_over_the_hosts_however_they_are_typed(given):
    assert read_thresholds(given, TARGETS, ["randread", "fsync"]) == [
        {"randread": {"ops_per_sec": 150_000}, "fsync": {}},
        {"randread": {}, "fsync": {"p99_us": 8000}},
    ]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"randread_ops": 1}, "Did you mean 'randread_iops'"),
        ({"flsh": {"randread_iops": 1}}, "Did you mean 'flash'"),
        ({"randread_iops": "2ms"}, "such as 150000 or 150k"),
        ({"randread_iops": -5}, "above 0"),
        ({"randread_iops": 0}, "above 0"),
        ({"randread_p99_us": "1,5ms"}, "above 0"),
        (150000, "Expected `name: value` pairs"),
    ],
)
def test_a_threshold_that_would_judge_nothing_is_refused(given, message):
    with pytest.raises(LabError, match=message):
        read_thresholds(given, TARGETS, ["randread"])


def test_rates_are_floors_latencies_are_ceilings_and_a_missing_figure_fails():
    limits = {"ops_per_sec": 100, "p99_us": 50}
    assert not misses(limits, {"ops_per_sec": 100, "p99_us": 50})
    assert len(misses(limits, {"ops_per_sec": 99, "p99_us": 51})) == len(misses(limits, {})) == 2


@pytest.mark.parametrize(
    ("rates", "is_steady"),
    [
        ([100] * 4, False),
        ([900, 300, 100, 100, 100, 100, 100], True),
        ([95, 110, 90, 110, 95], True),
        ([95, 111, 89, 110, 95], False),
        ([104, 102, 100, 98, 96], True),
        ([106, 103, 100, 97, 94], False),
        ([0] * 5, False),
    ],
)
def test_steady_state_needs_both_a_small_range_and_a_flat_line(rates, is_steady):
    assert steady.is_steady(rates) == is_steady


@given(st.lists(st.integers(1, 10**6), min_size=5, max_size=25))
def test_the_slope_is_that_of_least_squares(rates):
    line = numpy.polynomial.Polynomial.fit(range(5), rates[-5:], 1)
    assert steady.window(rates).slope_share == pytest.approx(abs(line(4) - line(0)) / numpy.mean(rates[-5:]), abs=1e-9)


@pytest.mark.parametrize(("rate", "rounds"), [("$(($1 < 3 ? 900 : 100))", 8), ("$(($1 % 2 * 100 + 100))", 25)])
def test_rounds_end_at_steady_state_or_after_25(rate, rounds, capfd):
    """The stand-in for fio plays a drive whose rate is a function of the seed, and so of the round."""
    report = json.dumps({"jobs": [{"write": {"iops": "RATE"}}]}, indent=1).replace('"RATE"', rate)
    steady.rounds("sh", "-c", f'set -- "${{0#*=}}"; cat <<END\n{report}\nEND', "--randseed=0")
    assert capfd.readouterr().out.count("iops") == rounds
