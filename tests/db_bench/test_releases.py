"""Where a release differs from its neighbours: in its flags, in what it can run, and in what it prints."""

import json

import pytest

from rockslab.engines.db_bench import ENGINE
from rockslab.engines.raw import RawStep
from rockslab.errors import LabError
from rockslab.findings import texts
from rockslab.plan.offline import offline_plan
from rockslab.plan.request import make_request
from rockslab.request.settings import Settings
from tests.planning import flags_of


def plan(scenario, **variables):
    given = {"scenarios": str(scenario), "baseline": False} | variables
    return offline_plan(make_request(Settings.read(given, "Variables")))


@pytest.fixture
def own(tmp_path):
    def planned(*steps, head="", **variables):
        lines = [f"  s{index}: {{flags: {{{flags}}}}}\n" for index, flags in enumerate(steps)]
        (tmp_path / "own.yml").write_text(f"{head}\nsteps:\n" + "".join(lines))
        return plan(tmp_path / "own.yml", **{"size": "published"} | variables)

    return planned


def test_the_published_commit_skips_the_seek_and_says_why(lab):
    done = lab.cli("render", "inmem", "--rocksdb", "published")
    assert "seekrandom" not in done.stdout
    assert done.stdout.count("readwhilewriting") == 4
    assert "skipped: inmem-prefix-seek read: RocksDB c90d446 cannot seek in PlainTable" in done.stderr


def test_a_run_with_nothing_left_is_an_error():
    with pytest.raises(LabError, match=r"(?s)nothing is left to run.*cannot seek"):
        plan("inmem-prefix-seek", rocksdb="published")


def test_a_skipped_step_costs_only_the_steps_that_need_its_data(own):
    existing = "use_existing_db: 1, benchmarks: "
    steps = ["benchmarks: fillseq", existing + "multiscan", existing + "readrandom"]
    steps += [existing + "ingestexternalfile", existing + "readseq", "benchmarks: fillrandom"]
    found = own(*steps, rocksdb="7.8.3,11.8")
    assert [(skip.step, skip.rocksdb) for skip in found.skipped] == [("s1", "7.8.3"), ("s3", "7.8.3"), ("s4", "7.8.3")]
    old, new = map(flags_of, found.series)
    assert (list(old), len(new)) == (["s0", "settle", "s2", "s5"], 7)
    assert old["s2"]["seed"] == new["s2"]["seed"]


def test_transactions_are_skipped_on_the_releases_that_crash_in_them():
    skipped = plan("standard", rocksdb="7.8.3,11.8").skipped
    assert [skip.rocksdb for skip in skipped if skip.scenario == "standard-randomtransaction"] == ["7.8.3", "11.8.1"]


@pytest.mark.parametrize("scenario", ["nvme-99-1-disk", "java-get"])
def test_a_release_that_is_too_old_for_an_engine_is_skipped_beside_a_newer_one(scenario):
    found = plan(scenario, rocksdb="5.17,7.8.3")
    assert {series.rocksdb for series in found.series} == {"7.8.3"}
    assert {skip.rocksdb for skip in found.skipped} == {"5.17.2"}


@pytest.mark.parametrize(("release", "in_load"), [("2.8", True), ("3.0", False), ("3.8", False), ("3.9", True)])
def test_a_load_leaves_wal_dir_out_where_it_would_not_start(release, in_load):
    (series,) = plan("inmem-point-10k", rocksdb=release).series
    load, _, read = series.steps.values()
    for argv in (load.argv, *(inspection.argv for inspection in load.inspections.values())):
        assert any(word.startswith("--wal_dir") for word in argv) == in_load
    assert "wal_dir" in read.flags
    assert any(found.what == "wal_dir (load)" for found in series.deviations) != in_load


@pytest.mark.parametrize("scenario", ["inmem-point-10k", "inmem-prefix-80k"])
def test_a_quick_writer_fills_level_0_several_times(scenario):
    load, _, read = flags_of(plan(scenario).series[0]).values()
    written = int(read["benchmark_write_rate_limit"]) * int(read["duration"])
    assert written / int(read["write_buffer_size"]) / int(read["level0_file_num_compaction_trigger"]) > 2.5
    assert load["write_buffer_size"] == str(4 << 20)


def test_the_write_rate_limits_only_the_background_writer(own):
    limited = "writes_per_second: 100, batch_size: 4, benchmarks: "
    found = own(limited + "fillrandom", limited + "readwhilewriting, use_existing_db: 1", rocksdb="6.7,6.8")
    limits = [[flags.get("benchmark_write_rate_limit") for flags in flags_of(s).values()] for s in found.series]
    assert limits == [[None, None, str(100 * 116 * 4)], [None, None, str(100 * 116)]]
    with pytest.raises(LabError, match="would also limit fillrandom"):
        own(limited + "'fillrandom,readwhilewriting'")


def test_a_limit_in_bytes_also_holds_an_old_background_writer(own):
    (series,) = own("benchmarks: readwhilewriting, benchmark_write_rate_limit: 11600", rocksdb="4.3").series
    assert flags_of(series)["s0"]["writes_per_second"] == "100"


def test_perf_level_keeps_its_meaning_across_releases(own):
    found = own("benchmarks: fillseq, perf_level: 4", rocksdb="7.8.3,9.1,5.18,4.5,4.4")
    assert [flags_of(series)["s0"]["perf_level"] for series in found.series] == ["4", "5", "4", "3", "2"]
    unlike = [any(change.what == "perf counters" for change in series.deviations) for series in found.series]
    assert unlike == [False, False, True, True, True]


@pytest.mark.parametrize(
    ("release", "compression", "period", "majors"),
    [("2.6", "zlib", "0", ["flushes"]), ("published", "zlib", "300000000", []), ("3.11", "none", "300000000", [])],
)
def test_the_sequential_flash_load_does_the_published_work_or_says_that_it_cannot(release, compression, period, majors):
    series = next(s for s in plan("flash-seq", rocksdb=release, size="published").series if s.engine == "db_bench")
    flags = flags_of(series)["rocksdb-load"]
    assert (flags["compression_type"], flags["delete_obsolete_files_period_micros"]) == (compression, period)
    assert [change.what for change in series.deviations if change.effect == "major"] == majors


@pytest.mark.parametrize(("release", "ending"), [("4.11", "/db/"), ("4.13", "/db")])
def test_several_databases_stay_inside_the_labs_folder(own, release, ending):
    (series,) = own("benchmarks: fillseq, num_multi_db: 3", rocksdb=release).series
    assert flags_of(series)["s0"]["db"].endswith(ending)


@pytest.mark.parametrize(
    ("flags", "least_bytes"),
    [
        ("benchmarks: fillseq, num: 100M, num_multi_db: 8", 8 * 100e6 * 116),
        ("benchmarks: fillseq, value_size_distribution_type: uniform", 1e6 * 51_250),
        ("benchmarks: fill100K", 1e6 * 100_000),
        ("benchmarks: appendrandom, reads: 1G", 1e9 * 101),
    ],
)
def test_the_space_planned_holds_what_is_written(own, flags, least_bytes):
    assert least_bytes < own(flags).series[0].places["data"].space_bytes < 3 * least_bytes


@pytest.fixture
def printed(own, tmp_path):
    """The reading of a line, as a release that cannot be built here prints it, after a whole load."""

    def reading(flags, stdout, stderr="", release="2.7", seconds=10.5):
        found = own("benchmarks: fillseq", f"use_existing_db: 1, {flags}", rocksdb=release, settle="no")
        load, read = found.series[0].steps.values()
        stored = {"data": {"sst": {"files": 1, "size_bytes": 1}}}
        outcome = {"status": "finished", "seconds": seconds, "open_files_limit": 1024, "stored": stored}
        for name, text in {"outcome.json": json.dumps(outcome), "stdout": stdout + "\n", "stderr": stderr}.items():
            (tmp_path / name).write_text(text)
        return ENGINE.measure(RawStep(read.but(inspections={}), tmp_path), [RawStep(load, tmp_path)])[0]

    return reading


@pytest.mark.parametrize(("found", "valid"), [(2_500_000, True), (400_000, True), (0, False)])
def test_a_setting_in_place_of_the_count_of_lookups_gives_no_hit_rate(printed, found, valid):
    line = f"readrandom : 4.0 micros/op 250000 ops/sec; ({found} of 1000000 found)"
    reading = printed("benchmarks: readrandom, duration: 10", line)
    assert (not reading.problems, "hit_rate" in reading.metrics) == (valid, False)


def test_an_old_seek_is_judged_by_its_reads(printed):
    line = "seekrandom : 4.0 micros/op 250000 ops/sec; (500 of 1000000 found)"
    assert printed("benchmarks: seekrandom, reads: 500", line).metrics["hit_rate"] == 1


def test_a_release_that_prints_no_time_can_still_end_early(printed):
    line = "readrandom : 4.0 micros/op 250000 ops/sec; (510999 of 510999 found)"
    tick = "thread 0: (25000,500000) ops and (250000.0,250000.0) ops/second in (0.100000,2.000000) seconds\n"
    reading = printed("benchmarks: readrandom, duration: 10", line, tick, release="5.18", seconds=2.3)
    assert texts(reading.problems) == ("It ran for 2.0 s of the 10 s asked for. See its stderr.",)


@pytest.mark.parametrize(("release", "seconds"), [("5.18", 8), ("6.0", 2)])
def test_a_compactions_time_is_wall_time_on_every_release(printed, release, seconds):
    banner = f"RocksDB:    version {release}\n"
    reading = printed("benchmarks: compact, threads: 4", "compact : 8000000.0 micros/op 0 ops/sec;", banner, release)
    assert reading.metrics["seconds"] == seconds


def test_the_old_form_of_mixgraph_counts_only_gets(printed):
    line = "mixgraph : 15.6 micros/op 64100 ops/sec; ( Gets:80000 Puts:0 Seek:20000 of 80000 in 100000 found)"
    assert printed("benchmarks: mixgraph", line, release="6.15").metrics["hit_rate"] == 1


def test_the_patch_release_that_debian_11_packages_is_known_and_has_the_flags_of_its_series():
    earlier, last = (plan("inmem-point-10k", rocksdb=name) for name in ("6.11.4", "6.11"))
    assert [series.rocksdb for series in (*earlier.series, *last.series)] == ["6.11.4", "6.11.6"]
    assert [step.flags for step in earlier.series[0].steps.values()] == [
        step.flags for step in last.series[0].steps.values()
    ]
