import csv

import pytest

from rockslab import ROOT
from rockslab.build.pin import resolve
from rockslab.build.recipe import Build
from rockslab.engines.engine import Placement
from rockslab.engines.jmh import ENGINE
from rockslab.engines.jmh.published import before_and_after, published_rows
from rockslab.errors import LabError
from rockslab.plan.facts import Facts
from rockslab.plan.offline import offline_plan
from rockslab.plan.request import make_request
from rockslab.plan.sizing import size_request
from rockslab.request.catalog import select
from rockslab.request.settings import Settings

PUBLISHED = ROOT / "tests/java/samples/published.tsv"
HOST = Facts(cores=1, threads=1, memory_bytes=1 << 32, memory_available_bytes=1 << 32, volumes=())


def request(**variables):
    return make_request(Settings.read({"scenarios": "java"} | variables, "test"))


def plan(**variables):
    return offline_plan(request(**variables))


def commands(**variables):
    return [command for series in plan(**variables).series for command in series.steps.values()]


def option(command, name):
    return command.argv[command.argv.index(name) + 1]


def rows():
    return [row for scenario in select(["java"]) for row in published_rows(scenario)]


def test_the_scenarios_hold_every_published_row():
    with PUBLISHED.open(encoding="utf-8") as table:
        theirs = [
            (stage, name.split(".")[1], kind, *(float(text.replace("N/A", "0")) for text in (*shape, rate, error)))
            for stage, name, kind, *shape, _, rate, error in list(csv.reader(table, delimiter="\t"))[1:]
        ]
    assert len(theirs) == 77
    assert sorted(map(tuple, rows())) == sorted(theirs)


def test_exactly_the_absurd_published_rows_count_as_an_empty_method():
    assert {row.is_empty_method for row in rows() if row.ops_per_sec > 1e8} == {True}
    assert {row.is_empty_method for row in rows() if row.ops_per_sec < 1e8} == {False}


def test_only_the_three_get_methods_have_a_published_ratio():
    pairs = {
        row.method: pair
        for scenario in select(["java"])
        for row in published_rows(scenario)
        if (pair := before_and_after(scenario, row.method, row.params()))
    }
    ratios = {method: round(after.ops_per_sec / before.ops_per_sec, 2) for method, (before, after) in pairs.items()}
    assert ratios == {"get": 3.46, "preallocatedGet": 2.55, "preallocatedByteBufferGet": 2.54}


def test_the_published_size_times_every_real_published_row_with_25_samples():
    planned = commands(size="published", rocksdb="7.10")
    timed = [benchmark for command in planned for benchmark in command.expect["benchmarks"]]
    for row in rows():
        assert ((row.method, row.params()) in timed) != row.is_empty_method
    assert {tuple(option(command, name) for name in ("-f", "-wi", "-w", "-i", "-r")) for command in planned} == {
        ("5", "5", "10000ms", "5", "10000ms")
    }


def test_the_published_size_announces_at_least_the_time_of_its_iterations():
    assert 30 <= sum(series.guessed_seconds for series in plan(size="published").series) / 3600 < 33


def test_by_default_before_and_after_take_turns():
    order = [series.rocksdb for series in plan(scenarios="java-get").series]
    assert order == ["7.8.3", "7.10.2", "7.10.2", "7.8.3"] * 2


@pytest.mark.parametrize(
    "typed",
    [
        "keyCount=1k,2k,valueSize=4KiB,columnFamilyTestType=20,prof=gc",
        "--key_count 1000,2000 --VALUESIZE=4096 --columnFamilyTestType=20_column_families -prof gc",
        {"keyCount": [1000, "2k", 1000], "value-size": "4K", "columnFamilyTestType": 20, "prof": "gc"},
    ],
)
def test_flags_work_as_people_type_them(typed):
    clean = "keyCount=1000,2000 valueSize=4096 columnFamilyTestType=20_column_families prof=gc"
    assert [one.argv for one in commands(flags=typed)] == [one.argv for one in commands(flags=clean)]
    assert option(commands(flags=typed)[0], "-prof") == "gc"


def test_the_common_variables_reach_jmh():
    command = commands(keys="5k", duration="1m", threads="3")[0]
    assert "keyCount=5000" in command.argv
    assert (option(command, "-t"), option(command, "-i"), option(command, "-r")) == ("3", "4", "15000ms")


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"flags": "multiGetSize=1000"}, "nothing to time"),
        ({"keys": "10"}, "nothing to time"),
        ({"flags": "keyCount=1,000"}, "Write 1,000 as 1000"),
        ({"flags": "keyCont=5"}, "Did you mean 'keyCount'"),
        ({"flags": "methods=prealocatedGet"}, "Did you mean 'preallocatedGet'"),
        ({"flags": "valueSize=4"}, "Give a value from 8 to"),
        ({"flags": "prof=gc warmup=0"}, "what the set-up allocates"),
        ({"flags": "forks=0"}, "greater than 0"),
        ({"flags": "columnFamilyTestType=many"}, "like 20_column_families"),
        ({"flags": {"keyCount": list(range(1000, 1501))}}, "the limit is 500"),
        ({"rocksdb": "system"}, "Java cannot load"),
        ({"rocksdb": "2.8"}, "too old"),
        ({"engine_variables": {"rocksdbjni": "sorce"}}, "Did you mean 'source'"),
        ({"rocksdb": "a" * 40, "engine_variables": {"rocksdbjni": "release"}}, "no released jar"),
    ],
)
def test_bad_input_is_refused_before_anything_is_built(variables, message):
    with pytest.raises(LabError, match=message):
        plan(**variables)


@pytest.mark.parametrize(
    ("variables", "from_source"),
    [
        ({"rocksdb": "7.8.3"}, False),
        ({"rocksdb": "7.8.3", "engine_variables": {"rocksdbjni": "source"}}, True),
        ({"rocksdb": "bf2c335184de"}, True),
        ({"rocksdb": "7.8.3", "rocksdb_repo": "/a/fork"}, True),
    ],
)
def test_a_release_means_its_jar_and_a_commit_means_its_source(variables, from_source):
    library, _ = request(**variables).recipes()[0]
    assert (library.source is not None, "JAR_VERSION" not in library.env) == (from_source, from_source)


def test_a_method_that_a_release_lacks_is_not_run_and_is_listed_as_absent():
    (work,) = size_request(request(scenarios="java-multiget"), [HOST])
    build = Build(title="old", built=True, facts={"methods": "get multiGet10", "version": "6.7.3"})
    (command,), deviations = ENGINE.commands(work, Placement(resolve("6.7"), build, {"data": "/db"}, {}, 0, 1))
    assert command.argv[-1] == r"\.(multiGet10)$"
    assert command.expect["absent"] == ["multiGetByteBuffers"]
    assert [found.what for found in deviations if found.ours == "absent"] == ["multiGetByteBuffers"]
