import csv
import shlex
from pathlib import Path

import pytest

from rockslab import ROOT
from rockslab.build.releases import releases
from rockslab.errors import LabError
from rockslab.plan.offline import offline_plan
from rockslab.plan.request import make_request
from rockslab.request.catalog import select
from rockslab.request.settings import Settings
from tests.planning import flags_of, planned

PUBLISHED = Path(__file__).with_name("published")


def pairs(command):
    found = dict(word.removeprefix("--").split("=") for word in shlex.split(command)[1:])
    return found | {"db": "", "wal_dir": found["wal_dir"] and ""}


@pytest.mark.parametrize("name", ["inmem-point-80k", "inmem-point-10k", "inmem-prefix-80k", "inmem-prefix-10k"])
def test_the_published_size_and_commit_give_the_published_commands(lab, name):
    printed = lab.cli("render", name, "--size", "published", "--rocksdb", "published").stdout.splitlines()
    assert list(map(pairs, printed)) == [
        pairs((PUBLISHED / f"{name}-{step}.txt").read_text()) for step in ("fill", "read")
    ]


def spans(table):
    order = {release.name: index for index, release in enumerate(releases())}
    with (ROOT / f"rockslab/engines/db_bench/{table}s.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    return {
        name: {row[table] for row in rows if order[row["first"]] <= at <= order[row["last"]]}
        for name, at in order.items()
    }


def cannot_run(scenario):
    if "wait" in scenario or "flush" in scenario:
        return [release.name for release in releases() if release.version < (6, 19)]
    if scenario == "standard-randomtransaction":
        return [release.name for release in releases() if release.version >= (6, 2)]
    if scenario == "inmem-prefix-seek":
        return ("2.6", "2.7", "2.8", "c90d446")
    return ("2.6", "2.7") if scenario.startswith("inmem") else ()


@pytest.mark.slow
@pytest.mark.parametrize(("suites", "oldest"), [(("inmem", "flash"), "2.6"), (("standard",), "6.0.2")])
def test_every_shipped_scenario_renders_only_flags_that_exist_in_every_release(suites, oldest):
    flags, benchmarks = spans("flag"), spans("benchmark")
    flags = {name: flags[name] for name in list(flags)[list(flags).index(oldest) :]}
    names = tuple(one.name for one in select(suites) if one.engine == "db_bench")
    checked = set()
    for size in ("quick", "published"):
        request = make_request(Settings(scenarios=names, size=size, rocksdb=tuple(flags)))
        plan = offline_plan(request)
        for series in plan.series:
            for command in series.steps.values() if series.engine == "db_bench" else ():
                for argv in (command.argv, *(inspection.argv for inspection in command.inspections.values())):
                    given = dict(word[2:].split("=") for word in argv[1:])
                    assert set(given) <= flags[series.rocksdb], (series.scenario, series.rocksdb)
                    assert set(given["benchmarks"].split(",")) <= benchmarks[series.rocksdb]
                checked.add((series.scenario, series.rocksdb))
        skipped = {(skip.scenario, skip.rocksdb) for skip in plan.skipped}
        assert skipped == {(name, release) for name in names for release in cannot_run(name) if release in flags}
    assert len(checked | skipped) == len(names) * len(flags)


@pytest.mark.parametrize(
    ("release", "expected"),
    [
        ("4.3.1", {"writes_per_second": "81920", "perf_level": "0", "max_grandparent_overlap_factor": "10"}),
        ("4.4.1", {"writes_per_second": None, "benchmark_write_rate_limit": "9830400", "disable_data_sync": "1"}),
        (
            "4.13.5",
            {"perf_level": "1", "max_compaction_bytes": str(25 * 2**27), "max_grandparent_overlap_factor": None},
        ),
        ("5.6.2", {"disable_data_sync": None, "allow_concurrent_memtable_write": None, "hard_rate_limit": "2"}),
        ("7.8.3", {"allow_concurrent_memtable_write": "0", "hard_rate_limit": None, "histogram": "0"}),
    ],
)
def test_flags_keep_their_meaning_and_each_change_is_recorded(release, expected):
    (series,) = planned("inmem-point-80k", size="published", rocksdb=release)
    (published,) = planned("inmem-point-80k", size="published", rocksdb="published")
    read, before = flags_of(series)["read"], flags_of(published)["read"]
    assert {name: read.get(name) for name in expected} == expected
    recorded = " ".join(f"{found.what} {found.ours}" for found in series.deviations)
    assert all(name in recorded for name in read | before if read.get(name) != before.get(name))


def test_each_step_and_repeat_has_its_own_seed_and_each_build_the_same():
    series = planned("inmem-point-80k", repeats=2, rocksdb="7.8.3,9.10", settle="no")
    seeds = {(one.rocksdb, one.repeat): [int(flags["seed"]) for flags in flags_of(one).values()] for one in series}
    assert list(seeds) == [("7.8.3", 1), ("9.10.0", 1), ("9.10.0", 2), ("7.8.3", 2)]
    assert seeds["7.8.3", 1] == seeds["9.10.0", 1]
    assert len({seed // 1000 for repeat in (1, 2) for seed in seeds["7.8.3", repeat]}) == 4


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("write_bufer_size=1M", "Did you mean 'write_buffer_size'"),
        ("use_clock_cache=1", "releases 4.13.5 to 7.3.1 have it"),
        ("benchmarks=readrandm", "Did you mean 'readrandom'"),
        ("benchmarks=", "names no benchmark"),
        ("num=0", "would do nothing"),
        ("undefok=x", "hides"),
        ("wal_dir=/shared", "no two databases share"),
        ("backup_dir=/home", "outside the storage"),
        ("use_direct_reads=1", "on a tmpfs"),
        ("hash_bucket_count=1048576", "buckets"),
        ("seek_nexts=5", "prefix_same_as_start"),
        ("use_existing_db=1", "skips every fill"),
        ("sync=1,disable_wal=1", "synced write without a WAL"),
        ("benchmarks=fillsync use_existing_db=0 disable_wal=1", "synced write without a WAL"),
        ("value_size=5G", "past db_bench's limit"),
        ("merge_operator='a\nb'", "line break"),
    ],
)
def test_a_command_that_would_mean_nothing_is_refused(flags, message):
    with pytest.raises(LabError, match=message):
        planned("inmem-point-80k", flags=flags)


def test_a_release_that_ignores_sync_without_a_wal_may_run_it():
    (series,) = planned("inmem-point-80k", flags="sync=1,disable_wal=1", rocksdb="3.5")
    assert {"--sync=1", "--disable_wal=1"} <= set(next(iter(series.steps.values())).argv)


def test_a_load_with_a_duration_is_refused(tmp_path):
    (tmp_path / "s.yml").write_text("steps: {load: {flags: {benchmarks: fillseq, duration: 5}}}")
    with pytest.raises(LabError, match="ignores `duration`"):
        planned(tmp_path / "s.yml")


def test_a_users_text_stays_one_argument_and_a_boolean_keeps_its_value():
    (series,) = planned("inmem-point-80k", flags="--merge_operator '$(id); {{ 1 }}' --sync 0 --nommap_write")
    assert {"--merge_operator=$(id); {{ 1 }}", "--sync=0", "--mmap_write=0"} <= set(
        next(iter(series.steps.values())).argv
    )
