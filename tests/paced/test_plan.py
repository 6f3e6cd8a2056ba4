import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rockslab import ROOT
from rockslab.engines.rocksdb.option_values import CACHE_CAPACITY, read_options, write_options
from rockslab.errors import LabError
from rockslab.plan.facts import Facts, Volume
from rockslab.plan.planner import make_plan, refuse_shortages
from rockslab.plan.request import make_request
from rockslab.plan.sizing import size_request
from rockslab.request.catalog import select
from rockslab.request.settings import Settings
from tests.said import codes

GB = 10**9
OPTIONS_FILE = """\
[Version]
  rocksdb_version=7.8.3
  options_file_version=1.1
[DBOptions]
  max_open_files=321
[CFOptions "default"]
  write_buffer_size=5242880
[TableOptions/BlockBasedTable "default"]
  block_size=16384
"""


def plan(scenario="nvme-90-10-disk", memory=256 * GB, kind="nvme", variables=(), **settings):
    volume = Volume(offer="data_dir", path="/mnt/nvme", kind=kind, free_bytes=2000 * GB)
    host = Facts(cores=24, threads=48, memory_bytes=memory, memory_available_bytes=memory * 19 // 20, volumes=(volume,))
    request = make_request(Settings(scenarios=str(scenario), engine_variables=dict(variables), **settings))
    works = size_request(request, [host])
    refuse_shortages(works, host)
    return make_plan("run", request, works, host, builds={}).series[0]


def command(*arguments, **settings):
    return next(iter(plan(*arguments, **settings).steps.values()))


def options_of(planned):
    return read_options(planned.flags["options"])


def test_the_scenarios_hold_every_figure_of_the_published_tables():
    rows = (line.split() for line in (ROOT / "tests/paced/data/published.tsv").read_text().splitlines())
    figures = {name: figures for name, *figures in rows}
    scenarios = select(["nvme"])
    assert len(scenarios) == 4
    for scenario in scenarios:
        theirs = list(map(float, figures[scenario.name]))
        flags, published = command(scenario.name, size="published").flags, dict(scenario.steps["workload"].published)
        assert published.pop("target_ops_per_sec") == int(flags["rate"])
        ours = [float(flags[name]) for name in ("keys", "rate", "write_percent", "duration")]
        ours += [value / 1000 if name.endswith("_us") else value for name, value in published.items()]
        assert ours == pytest.approx(theirs)


def test_the_published_size_runs_the_published_options_and_is_comparable():
    series = plan(size="published")
    assert [found for found in series.deviations if found.effect == "major"] == []
    assert options_of(command(size="published")) == {
        "block_based_table_factory.block_size": str(8 << 10),
        "block_based_table_factory.block_cache.capacity": str(1 << 30),
        "block_based_table_factory.block_cache.num_shard_bits": "6",
        "block_based_table_factory.filter_policy": "bloomfilter:10:false",
        "compression": "kSnappyCompression",
        "write_buffer_size": str(64 << 20),
        "max_write_buffer_number": "8",
        "min_write_buffer_number_to_merge": "4",
        "target_file_size_base": str(128 << 20),
        "level0_file_num_compaction_trigger": "2",
        "max_open_files": "5000",
        "allow_mmap_reads": "true",
        "max_background_compactions": "10",
        "max_background_flushes": "2",
    }


@pytest.mark.parametrize(("size", "memory"), [("quick", 8 * GB), ("fit", 16 * GB), ("published", 256 * GB)])
def test_memory_is_held_to_the_published_share_of_the_data(size, memory):
    planned = command(size=size, memory=memory)
    held_to = planned.conditions.get("memory_limit", {"bytes": memory})["bytes"]
    assert held_to / (int(planned.flags["keys"]) * 4000) == pytest.approx(64 / 120, rel=0.001)


def test_an_in_memory_scenario_has_no_limit_and_needs_memory_for_its_data():
    assert command("nvme-read-mem", size="published").conditions == {"warm_cache": {}}
    with pytest.raises(LabError, match=r"needs 2\d\.\d GiB of memory"):
        plan("nvme-read-mem", size="published", memory=16 * GB)


def test_the_published_size_takes_the_published_machine_and_refuses_a_smaller_one():
    assert plan(size="published", memory=64 * GB)
    with pytest.raises(LabError, match="of memory"):
        plan(size="published", memory=32 * GB)


def test_a_share_too_small_for_the_driver_is_the_block_cache_of_direct_reads():
    planned = command(keys="20k")
    assert planned.conditions == {}
    assert options_of(planned)["use_direct_reads"] == "true"
    assert int(options_of(planned)[CACHE_CAPACITY]) == pytest.approx(80e6 * 64 / 120, rel=0.001)


def test_where_the_user_rules_direct_reads_out_the_limit_is_raised_and_said():
    small = {"keys": "10k", "variables": {"rocksdb_options": "allow_mmap_reads=true"}}
    (memory,) = [found for found in plan(**small).deviations if found.what == "memory"]
    assert memory.effect == "major"
    assert command(**small).conditions["memory_limit"]["bytes"] > 100 << 20
    assert codes(command(**small).findings) == ["cannot-judge-drive"]


@pytest.mark.parametrize(
    ("name", "typed", "flag", "value"),
    [
        *[("rate", typed, "rate", "50000") for typed in (50000, "50k", "50,000", "5e4", "50K ops/s")],
        *[("p99_limit", typed, "p99_limit_us", "1500") for typed in ("1.5ms", "1500us", "1500 µs", "0.0015s")],
        *[("write_percent", typed, "write_percent", "2.5") for typed in (2.5, "2.5%", "2.5 %")],
        *[("distribution", typed, "distribution", "zipfian") for typed in ("zipfian", "Zipf")],
        ("value_size", "4KiB", "value_size", "4096"),
    ],
)
def test_settings_work_as_people_type_them_as_a_variable_or_as_a_flag(name, typed, flag, value):
    assert command(variables={name: typed}).argv == command(flags={name: typed}).argv
    assert f"--{flag}={value}" in command(variables={name: typed}).argv
    assert name in [found.what for found in plan(variables={name: typed}).deviations]


@pytest.mark.parametrize(
    "added",
    [
        "use_direct_reads=True; allow_mmap_reads=false; block_based_table_factory={block_cache=1.5G};",
        {"use_direct_reads": True, "allow_mmap_reads": False, "block_based_table_factory": {"block_cache": "1536 MB"}},
    ],
)
def test_added_options_join_the_scenarios(added):
    changed = options_of(command(variables={"rocksdb_options": added})).items() - options_of(command()).items()
    assert dict(changed) == {
        "use_direct_reads": "true",
        "allow_mmap_reads": "false",
        "block_based_table_factory.block_cache.capacity": str(1536 << 20),
    }


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_options_file_replaces_the_scenarios_options_but_for_the_cache(tmp_path, driver, encoding):
    (tmp_path / "my OPTIONS").write_text(OPTIONS_FILE, encoding=encoding, newline="\r\n")
    planned = command(variables={"options_file": tmp_path / "my OPTIONS"})
    sent = tmp_path / planned.flags["options_file"]
    sent.write_text(planned.files[sent.name])

    ran = driver.run(options_file=sent, options=planned.flags["options"], duration=0.1)
    assert ran.workload.begun.cache_bytes == int(
        options_of(command())["block_based_table_factory.block_cache.capacity"]
    )
    used = set(max(driver.db.glob("OPTIONS-*")).read_text().split())
    assert {"max_open_files=321", "write_buffer_size=5242880", "block_size=16384", "allow_mmap_reads=false"} <= used


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"variables": {"p99_limit": 2}}, "with its unit, such as 500us or 2ms"),
        ({"variables": {"write_percent": 120}}, "less than or equal to 100"),
        ({"variables": {"write_percent": "nan"}}, "write_percent"),
        ({"variables": {"distribution": "unifrom"}}, "Did you mean 'uniform'"),
        ({"variables": {"rocksdb_options": "a={b=1"}}, "never closed"),
        ({"variables": {"rocksdb_options": "a=1,b=2"}}, "is no RocksDB option"),
        ({"variables": {"rocksdb_options": "wal_dir=/var/lib/db"}}, "The lab chooses wal_dir"),
        ({"variables": {"rocksdb_options": "a={" * 100}}, "nest deeper"),
        ({"variables": {"rocksdb_options": "a=1;" * 10_000}}, "the limit"),
        ({"variables": {"options_file": "/no/OPTIONS"}}, "cannot be read"),
        ({"variables": {"options_file": ROOT / "ansible.cfg"}}, "is neither a [heading] nor name=value"),
        ({"flags": "write_precent=1"}, "Did you mean 'write_percent'"),
        ({"flags": "db=/"}, "There is no key 'db'"),
        ({"keys": 3}, "reads keys of its own"),
        ({"rocksdb": "5.18"}, "needs RocksDB 6.0 or later"),
        ({"rocksdb": "/usr/bin/db_bench"}, "needs a library"),
    ],
)
def test_bad_settings_are_refused_with_the_cause(settings, message):
    with pytest.raises(LabError, match=re.escape(message)):
        plan(**settings)


def test_a_drives_scenario_on_a_tmpfs_says_that_it_cannot_judge_the_drive():
    assert codes(command(kind="tmpfs").findings) == ["cannot-judge-drive"]


def test_later_steps_use_the_first_ones_database(tmp_path):
    scenario = tmp_path / "two.yml"
    scenario.write_text("engine: paced\nflags: {keys: 1k}\nsteps: {a: {flags: {rate: 10}}, b: {flags: {rate: 20}}}")
    assert [step.flags.get("load") for step in plan(scenario).steps.values()] == [None, "0"]
    scenario.write_text(scenario.read_text().replace("rate: 20", "value_size: 20"))
    with pytest.raises(LabError, match="all need the same `value_size`"):
        plan(scenario)


@given(st.text("ab1K.=;{} \n", max_size=40))
def test_an_options_string_is_refused_or_survives_being_written_again(text):
    try:
        once = write_options(read_options(text))
    except LabError:
        return
    assert write_options(read_options(once)) == once
