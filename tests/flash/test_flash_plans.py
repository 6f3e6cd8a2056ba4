"""The commands that the flash scenarios give, and the input that they refuse."""

import re
import shlex
from pathlib import Path
from string import Template

import pytest

from rockslab.build.recipe import Build
from rockslab.engines.leveldb import program
from rockslab.errors import LabError
from rockslab.plan.offline import offline_plan
from rockslab.plan.request import make_request
from rockslab.request.catalog import select
from rockslab.request.settings import Settings
from tests.planning import planned

COMMANDS = {
    "flash-random": ["random-rocksdb-load", "random-rocksdb-compact", "random-leveldb"],
    "flash-seq": ["seq-rocksdb", "seq-leveldb"],
    "flash-overwrite": ["seq-rocksdb", "overwrite-rocksdb", "seq-leveldb", "overwrite-leveldb"],
}


def flags_of(command):
    return sorted(word for word in shlex.split(command)[1:] if not word.startswith("--db="))


def published(name):
    assignments, _, command = (Path(__file__).parent / f"published/flash-{name}.txt").read_text().rpartition(";")
    return flags_of(Template(command).substitute(dict(re.findall(r"(\w+)=(\d+)", assignments))))


def plan(scenario="flash-overwrite", leveldb=None, leveldb_flags=None, **variables):
    own = {name: value for name, value in {"leveldb": leveldb, "leveldb_flags": leveldb_flags}.items() if value}
    given = {"scenarios": str(scenario), "engine_variables": own, "baseline": False} | variables
    return offline_plan(make_request(Settings.read(given, "Variables")))


def steps(planned):
    return {command.step: command for series in planned.series for command in series.steps.values()}


@pytest.mark.parametrize("scenario", COMMANDS)
def test_published_size_and_release_give_exactly_the_published_flags(lab, scenario):
    done = lab.cli("render", scenario, "--size", "published", "--rocksdb", "published")
    assert [flags_of(line) for line in done.stdout.splitlines()] == [published(name) for name in COMMANDS[scenario]]


def test_the_published_figures_agree_with_each_other():
    scenarios = {scenario.name: scenario.steps for scenario in select(["flash"])}
    random = scenarios["flash-random"]["rocksdb-compact"].published
    assert random["database_bytes"] == 504730832 * 1024
    assert round(random["database_bytes"] / 2**20 / random["total_seconds"]) == random["total_mb_per_sec"] == 80
    overwrite = scenarios["flash-overwrite"]["rocksdb-overwrite"].published
    assert 1e9 / overwrite["seconds"] == pytest.approx(overwrite["ops_per_sec"], rel=0.001)
    assert 1e6 / overwrite["micros_per_op"] == pytest.approx(overwrite["ops_per_sec"], rel=0.001)
    for step in scenarios["flash-seq"].values():
        size_mib, seconds = step.published["database_bytes"] / 2**20, step.published["seconds"]
        assert size_mib / seconds == pytest.approx(step.published["mb_per_sec"], rel=0.03)


def test_both_engines_shrink_to_the_same_keys_and_values_and_keep_their_published_buffers_in_proportion():
    for name, command in steps(plan(keys="100k")).items():
        buffer_mib = 8 if name == "leveldb-overwrite" else 4
        assert (command.flags["num"], command.flags["write_buffer_size"]) == ("100000", str(buffer_mib << 20))
        assert command.flags["compression_ratio"] == "1.0"


def test_leveldb_runs_once_in_a_run_of_two_rocksdb_releases():
    builds = [series.build for series in plan("flash-seq", rocksdb="7.8.3,9.10.0").series]
    assert sorted(builds) == ["LevelDB 1.23", "RocksDB 7.8.3", "RocksDB 9.10.0"]


def test_flags_that_shape_an_entry_reach_both_engines_and_others_only_rocksdb():
    planned = plan(flags="value_size=1K,key_size=24,max_background_compactions=2")
    leveldb = steps(planned)["leveldb-overwrite"].flags
    assert (leveldb["value_size"], leveldb["key_prefix"]) == ("1024", "8")
    assert "max_background_compactions" not in leveldb
    assert "value_size: 800 → 1024 (you set it)" in map(str, planned.series[-1].deviations)


@pytest.mark.parametrize(
    "typed", ["histogram=1,block_size=8192", "--histogram --block_size 8K", {"histogram": True, "block_size": "8KiB"}]
)
def test_leveldb_flags_are_read_as_people_type_them(typed):
    assert {"--histogram=1", "--block_size=8192"} <= set(steps(plan(leveldb_flags=typed))["leveldb-overwrite"].argv)


def test_threads_leave_the_loads_alone():
    threads = {name: command.flags["threads"] for name, command in steps(plan(threads=2, settle="no")).items()}
    assert threads == {"rocksdb-load": "1", "rocksdb-overwrite": "2", "leveldb-load": "1", "leveldb-overwrite": "2"}


def test_the_time_limit_is_a_day_unless_the_size_or_the_user_sets_it():
    def limits(**variables):
        return {command.time_limit_seconds for command in steps(plan(settle="no", **variables)).values()}

    assert (limits(size="published"), limits(), limits(time_limit="48h")) == ({86400}, {120}, {172800})


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"keys": "3G"}, "num.*is out of range"),
        ({"leveldb_flags": "write_buffer_size=1.5G"}, "is out of range"),
        ({"leveldb_flags": "histogramm=1"}, "Did you mean 'histogram'"),
        ({"leveldb_flags": "db=/home"}, "The lab chooses --db"),
        ({"leveldb_flags": "num=5"}, "Use `keys`"),
        ({"leveldb_flags": "compression_ratio=half"}, "not a number"),
        ({"flags": "key_size=8"}, "keys of under 16 bytes"),
        ({"leveldb": "1.22"}, "neither 1.23.*nor a full path"),
    ],
)
def test_bad_input_is_refused_with_its_cause(variables, message):
    with pytest.raises(LabError, match=message):
        plan(**variables)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("benchmarks: overwrite, use_existing_db: 1", "overwrite an empty database"),
        ("benchmarks: fillseq, use_existing_db: 1", "skips every fill"),
        ("benchmarks: readseq", "not one of fillseq"),
        ("num: 5", "names no benchmark"),
    ],
)
def test_a_leveldb_step_that_would_mean_nothing_is_refused(tmp_path, flags, message):
    (tmp_path / "mine.yml").write_text(f"engine: leveldb\nsteps:\n  only:\n    flags: {{{flags}}}\n")
    with pytest.raises(LabError, match=message):
        planned(tmp_path / "mine.yml")


@pytest.mark.parametrize("fault", [{"snappy": "off"}, {"assertions": "on"}, {"optimization": "off"}])
def test_a_faulty_build_is_refused_and_a_faulty_binary_is_not_comparable(fault):
    binary = Build(title="LevelDB", built=True, facts=fault)
    program.vet(binary)
    assert [deviation.effect for deviation in program.deviations(binary)] == ["major"]
    with pytest.raises(LabError, match=next(iter(fault))):
        program.vet(binary.but(commit=program.SOURCE.commit))
