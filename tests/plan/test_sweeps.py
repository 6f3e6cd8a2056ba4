import pytest

from rockslab.errors import LabError
from rockslab.values import listed_values
from tests.planning import GIB, flags_of, host, planned


def read_flag(series, name):
    return [flags_of(one)["read"][name] for one in series]


def point(series):
    return list(series.steps.values())[-1].point


def loads(series):
    return len({one.shared_load.name if one.shared_load else id(one) for one in series})


@pytest.mark.parametrize("threads", ["1,128", "1, 128", [1, 128], "[1,128]"])
def test_a_list_of_threads_runs_each_on_one_load(threads):
    series = planned("inmem-point-10k", threads=threads)
    assert read_flag(series, "threads") == [point(one)["threads"] for one in series] == ["1", "128"]
    assert flags_of(series[0])["load"] == flags_of(series[1])["load"]
    assert loads(series) == 1


@pytest.mark.parametrize(
    "flags",
    ["value_size=[100,400],sync=0", "--value_size=100, 400", {"value_size": [100, 400]}, "value_size=[100,400]"],
)
def test_a_flag_that_shapes_the_data_gets_a_load_for_each_value(flags):
    series = planned("inmem-point-10k", flags=flags, threads="1,2")
    assert (sorted(read_flag(series, "value_size")), loads(series)) == (["100", "100", "400", "400"], 2)


@pytest.mark.parametrize("text", ["10,240", "1,000,000", "134,217,728", "2,500", "65,536", "1,024"])
def test_a_number_with_thousands_separators_is_no_sweep(text):
    assert listed_values(text) == [text]


def test_no_size_bends_a_value_that_the_scenario_sweeps(tmp_path):
    path = tmp_path / "own.yml"
    path.write_text("extends: standard-readrandom\nflags: {threads: [1, 64], cache_size: [1G, 2G]}")
    series = planned(path, [host(cpus=2)], baseline="no")
    assert [{name: flags_of(one)["run"][name] for name in point(one)} for one in series] == [
        point(one) for one in series
    ]
    assert (len(series), loads(series)) == (4, 1)
    assert [point(one) for one in planned(path, threads=3, flags="cache_size=1M", baseline="no")] == [{}]


def test_the_in_memory_scenarios_load_twice_where_there_is_room_and_do_the_same_work_where_there_is_not():
    roomy, tight = (planned("inmem-p*0k", [host(memory=gib * GIB)], size="published") for gib in (512, 144))
    assert (loads(roomy), loads(tight), loads(planned("inmem-p*0k", share_loads="no"))) == (2, 4, 4)
    assert list(map(flags_of, roomy)) == list(map(flags_of, tight))


def test_a_step_that_a_sweep_leaves_alone_runs_once_and_is_not_labelled_with_it():
    series = planned("standard-fillseq,standard-readrandom", threads="2,4", baseline="no")
    assert list(map(point, series)) == [{}, {"threads": "2"}, {"threads": "4"}]
    series = planned("flash-seq", flags="bloom_bits=5,10", baseline="no")
    assert [(one.engine, *point(one).values()) for one in series] == [
        ("db_bench", "5"),
        ("leveldb",),
        ("db_bench", "10"),
    ]


def test_builds_take_turns_and_never_share_a_load():
    series = planned("inmem-point-10k", rocksdb="7.8.3,9.10.0", repeats=2, threads="1,2")
    assert [one.rocksdb for one in series[::2]] == ["7.8.3", "9.10.0", "9.10.0", "7.8.3"]
    assert loads(series) == 4


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"threads": list(range(1, 300))}, "the limit is 256"),
        ({"flags": {name: list(range(1, 100)) for name in ("reads", "seed", "writes", "sync")}}, "limit|neither"),
        ({"variant": "univresal"}, "Did you mean 'universal'"),
        ({"threads": "1,two"}, "not a whole number"),
    ],
)
def test_a_bad_sweep_is_refused(variables, message):
    with pytest.raises(LabError, match=message):
        planned("standard-readrandom", **variables)
