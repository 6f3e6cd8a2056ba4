"""A user's options, against what a real db_bench says that it ran with."""

import subprocess

import pytest

from rockslab.engines import engine_named
from rockslab.engines.db_bench import given_options
from rockslab.engines.rocksdb import in_force
from rockslab.engines.rocksdb.option_values import CACHE_CAPACITY, FILTER
from rockslab.errors import LabError
from tests.planning import planned
from tests.real_steps import judged, judged_steps, planned_here
from tests.said import codes

LOAD = {"load": "flags: {benchmarks: fillseq}"}
# These tests plan without a build, and only a build tells db_bench's own defaults for these.
NEED_A_BUILD = ("delayed_write_rate", "hard_pending_compaction_bytes_limit", "listeners")


def loaded(folder, db_bench, shared="", **variables):
    folder.mkdir(exist_ok=True)
    return judged_steps(folder, db_bench, LOAD, "7.8.3", f"num: 2000, {shared}", **variables)["load"]


def test_a_databases_own_file_is_used_without_its_paths(tmp_path, db_bench):
    theirs = ["--write_buffer_size=70000", "--num_column_families=2", f"--wal_dir={tmp_path / 'their-wal'}"]
    subprocess.run([db_bench, f"--db={tmp_path / 'theirs'}", "--benchmarks=fillseq", "--num=9", *theirs], check=True)
    before = {path: path.read_bytes() for path in (tmp_path / "their-wal").iterdir()}
    given = {"options_file": str(tmp_path / "theirs"), "column_family": "column_family_name_000001"}
    step = loaded(tmp_path, db_bench, "write_buffer_size: 1M, cache_size: 1M", **given)
    options = in_force.recorded(step.raw.folder)
    assert step.readings[0].problems == ()
    assert (options["write_buffer_size"], options[CACHE_CAPACITY]) == ("70000", str(1 << 20))
    assert {path: path.read_bytes() for path in (tmp_path / "their-wal").iterdir()} == before


@pytest.mark.parametrize("scenario", ["standard-readrandom", "inmem-prefix-10k", "flash-seq", "mixgraph"])
def test_an_option_without_a_flag_changes_no_other_option(tmp_path, db_bench, scenario):
    """The lab then gives db_bench a file in place of all flags."""
    recorded = []
    for name, typed in (("flags", ""), ("file", "paranoid_file_checks=true")):
        (folder := tmp_path / name).mkdir()
        series = planned_here(folder, scenario, keys=2000, rocksdb_options=typed)[0]
        (step,) = judged(series.but(steps=dict([next(iter(series.steps.items()))])), folder, db_bench).values()
        assert ("options_file" in step.raw.command.flags) == bool(typed)
        recorded.append(in_force.recorded(step.raw.folder))
    of_flags, of_file = recorded
    changed = {name: value for name, value in of_file.items() - of_flags.items() if name not in NEED_A_BUILD}
    assert changed == {"paranoid_file_checks": "true"}


def test_an_option_that_was_not_in_force_makes_the_result_invalid(tmp_path, db_bench):
    (deaf := tmp_path / "db_bench").write_text(f'#!/bin/sh\nexec {db_bench} "$@" --compression_type=snappy')
    deaf.chmod(0o755)
    (reading,) = loaded(tmp_path, deaf, rocksdb_options="compression=kNoCompression").readings
    assert codes(reading.problems) == ["options-not-in-force"]
    assert reading.problems[0].values["differences"] == ("compression=kSnappyCompression for kNoCompression",)


def test_an_option_that_rocksdb_corrects_is_named_and_the_result_is_valid(tmp_path, db_bench):
    step = loaded(tmp_path, db_bench, rocksdb_options="max_write_buffer_number=1")
    assert step.readings[0].problems == ()
    assert [finding.values for finding in given_options.differences(step.raw)] == [
        {"differences": ("max_write_buffer_number=2 for 1",)}
    ]


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("db_write_buffer_size=8388608", "db_write_buffer_size"),
        ("block_based_table_factory={metadata_block_size=8388608}", "block_based_table_factory.metadata_block_size"),
    ],
)
def test_an_option_is_in_force_although_its_flag_would_not_set_it(tmp_path, db_bench, typed, name):
    step = loaded(tmp_path, db_bench, rocksdb_options=typed)
    assert step.readings[0].problems == ()
    assert in_force.recorded(step.raw.folder)[name] == "8388608"


def test_a_flag_that_rocksdb_does_not_record_is_no_difference(tmp_path, db_bench):
    step = loaded(tmp_path, db_bench, flags="db_write_buffer_size=8M")
    assert given_options.differences(step.raw) == []
    assert not engine_named("db_bench").only_sets_options("db_write_buffer_size")


def test_switching_ribbon_filters_off_asks_for_no_filter(tmp_path, db_bench):
    assert given_options.differences(loaded(tmp_path, db_bench, flags="use_ribbon_filter=0").raw) == []


def test_a_table_format_that_a_newer_release_raises_is_named(tmp_path, db_bench):
    step = loaded(tmp_path, db_bench, flags="format_version=2")
    name = "block_based_table_factory.format_version"
    assert codes(in_force.differences(step.raw, {name: "0"}, chosen=[name])) == ["options-adjusted"]


def test_a_filter_and_a_cache_are_in_force_with_flags_and_with_a_file(tmp_path, db_bench):
    typed = "block_based_table_factory={filter_policy=bloomfilter:7:false;block_cache=3M}"
    for name, other in (("flags", ""), ("file", ";paranoid_file_checks=true")):
        options = in_force.recorded(loaded(tmp_path / name, db_bench, rocksdb_options=typed + other).raw.folder)
        assert (options[FILTER], options[CACHE_CAPACITY]) == ("bloomfilter:7:false", str(3 << 20))


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"rocksdb_options": "write_bufer_size=1M"}, "Did you mean 'write_buffer_size'"),
        ({"rocksdb_options": "block_size=8k"}, r"Write block_based_table_factory=\{block_size=8192\}"),
        ({"rocksdb_options": "compression=zstd"}, "not one of RocksDB's names"),
        ({"rocksdb_options": "max_open_files=many"}, "not a whole number"),
        ({"rocksdb_options": "memtable_max_range_deletions=1"}, "RocksDB 7.8.3 does not take"),
        ({"rocksdb_options": "max_open_files=9", "flags": "open_files=10,20"}, "would measure the same each time"),
        ({"column_family": "users"}, "applies `column_family`, which needs an OPTIONS file"),
    ],
)
def test_options_that_would_not_be_in_force_are_refused_in_the_plan(variables, message):
    with pytest.raises(LabError, match=message):
        planned("standard-readrandom", **variables)
