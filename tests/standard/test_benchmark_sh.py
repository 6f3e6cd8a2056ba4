"""The standard suite against RocksDB's own script, from the source package."""

import json
import os
import subprocess
import tarfile

import pytest

from rockslab.build import source
from rockslab.build.pin import resolve
from rockslab.build.recipe import rocksdb_recipe
from rockslab.engines.db_bench import ENGINE
from rockslab.engines.db_bench.program import normalise
from rockslab.errors import LabError
from rockslab.importer.gflags import read_arguments
from rockslab.importer.scenario import import_text
from rockslab.phrases import show_pairs
from rockslab.request.catalog import load, select
from rockslab.results.report_tsv import COLUMNS
from tests.planning import GIB, flags_of, host, planned

SCENARIOS = [one.name.removeprefix("standard-") for one in select(["standard"])]
LOADS = {"bulkload": "bulkload", "fillseq": "fillseq_disable_wal", "fillseq-wal": "fillseq_enable_wal"}
# These have no load, or no duration.
APART = (
    "filluniquerandom",
    "overwritesome",
    "randomtransaction",
    "universal-compaction",
    "waitforcompaction",
    "flush-mt-l0",
)
OF_THE_LAB = ("db", "wal_dir", "seed", "report_file", "undefok")
TRANSACTIONS_THAT_RUN = {"rocksdb": "system", "flags": "enable_pipelined_write=0"}


@pytest.fixture(scope="module")
def script():
    """Less what watches the machine, which would end other people's processes with killall."""
    try:
        archive = source.fetch(rocksdb_recipe(resolve("9.10.0")).source, source.default_cache()).path
    except LabError:
        pytest.skip("needs the source package of RocksDB 9.10.0")
    with tarfile.open(archive) as tar:
        text = tar.extractfile(next(one for one in tar if one.name.endswith("/tools/benchmark.sh"))).read().decode()
    start = 'echo "===== Benchmark ====="'
    assert start in text
    return text.replace(start, "start_stats() { :; }; stop_stats() { :; }; get_cmd() { :; }\n" + start)


def run(script, folder, jobs, **variables):
    places = {"DB_DIR": folder / "db", "WAL_DIR": folder / "db", "OUTPUT_DIR": folder / "out"}
    env = {"PATH": os.environ["PATH"]} | places | variables
    return subprocess.run(
        ["bash", "-c", script, "benchmark.sh", jobs], cwd=folder, env=env, capture_output=True, text=True
    )


def comparable(flags):
    return normalise({name: value for name, value in flags.items() if name not in OF_THE_LAB})


@pytest.mark.parametrize("io", ["buffered", "direct"])
@pytest.mark.parametrize("compaction", ["leveled", "universal", "blob"])
def test_our_flags_are_those_that_the_script_passes(script, tmp_path, compaction, io):
    (tmp_path / "db_bench").write_text('#!/bin/sh\necho "$@" >> calls\n')
    (tmp_path / "db_bench").chmod(0o755)
    quiet = script.replace("function summarize_result {", "function summarize_result { return;")
    variables = {"COMPACTION_STYLE": compaction} | ({"USE_O_DIRECT": "1"} if io == "direct" else {})
    timed = [name for name in SCENARIOS if name not in (*LOADS, *APART)]
    run(quiet, tmp_path, ",".join(LOADS.values()), **variables)
    run(quiet, tmp_path, ",".join(timed), DURATION="1800", **variables)
    calls = [
        comparable(read_arguments(line.split(), str, [])) for line in (tmp_path / "calls").read_text().splitlines()
    ]
    bulkload, compact, fillseq, with_wal, *others = calls
    theirs = {"bulkload": [bulkload, compact], "fillseq": [fillseq], "fillseq-wal": [with_wal]}
    theirs |= {name: [fillseq, flags] for name, flags in zip(timed, others, strict=True)}

    big = [host(free=10**6 * GIB)]
    series = planned("standard", big, size="published", rocksdb="9.10.0", variant=[compaction, io], baseline="no")
    ours = {one.scenario.removeprefix("standard-"): list(map(comparable, flags_of(one).values())) for one in series}
    assert {name: flags for name, flags in ours.items() if name not in APART} == theirs


@pytest.mark.parametrize("name", APART)
def test_the_other_jobs_get_the_scripts_flags_too(script, tmp_path, name):
    (tmp_path / "db_bench").write_text('#!/bin/sh\necho "$@" >> calls\n')
    (tmp_path / "db_bench").chmod(0o755)
    quiet = script.replace("function summarize_result {", "function summarize_result { return;")
    universal = {"COMPACTION_STYLE": "universal"} if name.startswith("universal") else {}
    run(quiet, tmp_path, name.replace("-", "_"), **universal, **({"WRITES": "12500000"} if "some" in name else {}))
    calls = [read_arguments(line.split(), str, []) for line in (tmp_path / "calls").read_text().splitlines()]
    theirs = [
        comparable({flag: call[flag] for flag in call if flag != "compaction_measure_io_stats"}) for call in calls
    ]
    # Every release build crashes in randomtransaction.
    asked = TRANSACTIONS_THAT_RUN if name == "randomtransaction" else {"rocksdb": "9.10.0"}
    (series,) = planned(f"standard-{name}", [host(free=10**7 * GIB)], size="published", baseline="no", **asked)
    ours = [comparable(step.flags) for step in series.steps.values() if step.timed]
    if name == "randomtransaction":  # The script gives it no end.
        assert (ours[0].pop("duration"), ours[0].pop("enable_pipelined_write")) == ("1800", "0")
    assert ours == theirs


@pytest.mark.parametrize(
    "variables",
    [
        {"NUM_KEYS": "900000", "NUM_THREADS": "3", "DURATION": "60", "VALUE_SIZE": "50", "CACHE_SIZE": "1000000"},
        {"COMPACTION_STYLE": "universal", "USE_O_DIRECT": "1", "UNIVERSAL_MAX_SIZE_AMP": "150", "WRITES": "500"},
        {"COMPACTION_STYLE": "blob", "COMPRESSION_TYPE": "lz4", "MIN_BLOB_SIZE": "64", "DB_BENCH_NO_SYNC": "1"},
        {"MB_WRITE_PER_SEC": "2", "WRITE_BUFFER_SIZE_MB": "16", "CACHE_INDEX_AND_FILTER_BLOCKS": "1"},
    ],
)
def test_a_call_of_the_script_imports_as_the_commands_that_it_runs(script, tmp_path, variables):
    (tmp_path / "db_bench").write_text('#!/bin/sh\necho "$@" >> calls\n')
    (tmp_path / "db_bench").chmod(0o755)
    quiet = script.replace("function summarize_result {", "function summarize_result { return;")
    jobs = "bulkload,fillseq_disable_wal,overwrite,readrandom,fwdrange,readwhilewriting,mergerandom"
    run(quiet, tmp_path, jobs, **variables)
    theirs = [read_arguments(line.split(), str, []) for line in (tmp_path / "calls").read_text().splitlines()]
    for flags in theirs:
        if flags["benchmarks"].startswith("fillseq"):
            flags.pop("duration", None)
    (tmp_path / "paste").write_text(f"{show_pairs(variables)} tools/benchmark.sh {jobs}")
    (tmp_path / "paste.yml").write_text(import_text(tmp_path / "paste", "paste", tmp_path).text)
    ours = [step.flags for step in load(tmp_path / "paste.yml").steps_of("db_bench").values()]
    assert list(map(comparable, ours)) == list(map(comparable, theirs))


@pytest.mark.slow
def test_what_the_script_writes_is_parsed_and_imported(script, tmp_path, db_bench, lab):
    (tmp_path / "db_bench").symlink_to(db_bench)
    small = {"NUM_KEYS": "5000", "NUM_THREADS": "2", "CACHE_SIZE": "1000000"}
    (tmp_path / "printed").write_text(run(script, tmp_path, "fillseq_disable_wal,readrandom", **small).stdout)
    logs, table = (list(ENGINE.parse(tmp_path / name)) for name in ("printed", "out/report.tsv"))
    assert [one["benchmark"] for one in logs + table] == [
        "fillseq",
        "readrandom",
        "fillseq.wal_disabled.v400",
        "readrandom.t2",
    ]
    for log, row in zip(logs, table, strict=True):
        assert (row["ops_per_sec"], row["mb_per_sec"]) == (log["ops_per_sec"], log["mb_per_sec"])
        assert row["p99_us"] == pytest.approx(log["p99_us"], abs=0.5)
    assert "\t".join(COLUMNS) in (tmp_path / "out/report.tsv").read_text().splitlines()

    (tmp_path / "theirs.yml").write_text(lab.cli("import", tmp_path / "printed").stdout)
    played = lab.play("playbooks/bench.yml", scenarios=tmp_path / "theirs.yml", rocksdb="system", size="published")
    assert [(one["valid"], one["published"]["ops_per_sec"]) for one in played.measurements] == [
        (True, log["ops_per_sec"]) for log in logs
    ]


def test_the_suite_runs_on_one_load_and_exports_the_scripts_table(lab, db_bench):
    scenarios = "standard-fillseq,standard-revrange,standard-readwhilemerging"
    played = lab.play("bench_standard.yml", scenarios=scenarios, rocksdb="system", keys="20k", duration=1)
    assert played.code == 0, played.output
    assert played.output.count("shares an earlier load") == 2, "the load and its settling"
    (lab.path / "report.tsv").write_text(lab.cli("export", played.folder, "--format", "tsv").stdout)
    rows = json.loads(lab.cli("parse", lab.path / "report.tsv", "--json").stdout)
    assert [row["benchmark"] for row in rows] == ["fillseq", "revrange", "readwhilemerging"]
    assert [row["ops_per_sec"] for row in rows] == [one["metrics"]["ops_per_sec"] for one in played.measurements]
    assert set(rows[1]) >= {"lsm_sz", "c_wsecs", "p99_us", "max_us", "Nstall", "uptime", "version"}


@pytest.mark.nightly
@pytest.mark.parametrize("variant", ["leveled", "universal,direct", "blob"])
def test_every_workload_is_valid_on_a_release_build(lab, variant):
    played = lab.play("bench_standard.yml", cache_dir=None, variant=variant, keys="100k", duration=1)
    assert played.code == 0, played.output
    assert [one["valid"] for one in played.measurements] == [True] * (len(SCENARIOS) + 9)
    assert [skip["scenario"] for skip in played.results["skipped"]] == ["standard-randomtransaction"]


@pytest.mark.nightly
def test_transactions_really_crash_and_the_two_ways_around_it_are_valid(lab, db_bench):
    for kind in ("transaction_db", "optimistic_transaction_db"):
        command = [db_bench, f"--db={lab.path}/db", "--benchmarks=randomtransaction", "--num=10000", "--threads=2"]
        assert subprocess.run([*command, f"--{kind}"], capture_output=True, cwd=lab.path).returncode < 0
    for flags in ("transaction_db=0", "enable_pipelined_write=0"):
        asked = {"scenarios": "standard-randomtransaction", "flags": flags}
        played = lab.play("playbooks/bench.yml", rocksdb="system", duration=1, **asked)
        assert [one["valid"] for one in played.measurements] == [True], played.output
