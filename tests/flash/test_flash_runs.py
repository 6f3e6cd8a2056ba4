"""The real playbook, with the distribution's RocksDB and LevelDB built by its recipe."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from rockslab.build import source
from rockslab.build.recipe import script_of
from rockslab.engines.leveldb.program import SOURCE
from rockslab.errors import LabError

pytestmark = pytest.mark.slow

KEYS, ENTRY_BYTES = 30_000, 816
# With fewer reads, a busy machine can finish them before the writer of readwhilewriting has started.
FLAGS = {"flags": "reads=20000", "leveldb_flags": "histogram=1,reads=20000", "threads": 1}


@pytest.fixture(scope="module")
def suite(module_lab, db_bench):
    try:
        source.fetch(SOURCE, source.default_cache())
    except LabError as error:
        pytest.skip(f"needs LevelDB's source: {error}")
    # The user's build cache, so that LevelDB is compiled only when its recipe has changed.
    played = module_lab.play("bench_flash.yml", cache_dir=None, rocksdb="system", keys=KEYS, **FLAGS)
    assert played.code == 0, played.output
    return played


@pytest.fixture(scope="module")
def leveldb(suite):
    words = by_step(suite)["seq", "leveldb-load"]["commands"][0]
    return next(Path(word) for word in words if word.endswith("/db_bench"))


def by_step(played):
    return {(one["scenario"].removeprefix("flash-"), one["step"]): one for one in played.measurements}


def metrics(played, *step):
    return by_step(played)[step]["metrics"]


def test_both_engines_give_valid_results_in_all_scenarios(suite):
    assert {step: one["valid"] for step, one in by_step(suite).items()} == {
        ("random", "rocksdb-load"): True,
        ("random", "rocksdb-compact"): True,
        ("random", "leveldb-load"): True,
        ("seq", "rocksdb-load"): True,
        ("seq", "leveldb-load"): True,
        ("overwrite", "rocksdb-overwrite"): True,
        ("overwrite", "leveldb-overwrite"): True,
        **{
            (test, f"{engine}-read"): True
            for test in ("readrandom", "readwhilewriting")
            for engine in ("rocksdb", "leveldb")
        },
    }


def test_a_run_in_a_directory_says_that_it_is_not_comparable(suite):
    assert not any(one["comparable"] for one in suite.measurements)
    assert "Not comparable" in suite.output
    assert all("data storage" in [found["what"] for found in one["deviations"]] for one in suite.measurements)


def test_leveldb_is_a_release_build_with_snappy(leveldb):
    facts = json.loads((leveldb.parents[2] / "record.json").read_text())["facts"]
    assert [facts[name] for name in ("version", "assertions", "optimization", "snappy")] == ["1.23", "off", "on", "on"]
    assert "libjemalloc" in facts["libraries"]


def test_every_write_step_has_figures_that_agree_with_each_other(suite):
    for one in suite.measurements:
        if one["benchmark"] != "compact" and not one["step"].endswith("-read"):
            found = one["metrics"]
            assert found["put_bytes"] == KEYS * ENTRY_BYTES
            assert found["ops_per_sec"] * found["seconds"] == pytest.approx(KEYS, rel=0.05)
            assert found["ops_per_sec"] * ENTRY_BYTES / 2**20 == pytest.approx(found["mb_per_sec"], rel=0.02, abs=0.1)
            assert found["p50_us"] <= found["p99_us"] <= found["p99_99_us"]
            assert found["write_stops"] >= 0


def test_load_and_compaction_are_timed_apart_and_together(suite):
    load, compaction = metrics(suite, "random", "rocksdb-load"), metrics(suite, "random", "rocksdb-compact")
    assert compaction["total_seconds"] >= load["seconds"] + compaction["seconds"]
    size_mib = compaction["database_bytes"] / 2**20
    assert compaction["total_mb_per_sec"] == pytest.approx(size_mib / compaction["total_seconds"], abs=0.06)


def test_amplification_is_what_the_arithmetic_of_a_bulk_load_says(suite):
    """The compaction writes each distinct key once more, and 63% of random keys are distinct."""
    load, compaction = metrics(suite, "random", "rocksdb-load"), metrics(suite, "random", "rocksdb-compact")
    # A flush drops the repeats within its memtables, and how many memtables it takes at once depends on timing.
    assert 0.63 < load["write_amp"] < 1
    assert compaction["total_write_amp"] - load["write_amp"] == pytest.approx(0.64, abs=0.02)
    assert compaction["space_amp"] == pytest.approx(1.02, abs=0.03)
    assert load["space_amp"] == pytest.approx(load["write_amp"] / 0.632, abs=0.03)
    # LevelDB may close with one memtable both in its WAL and in a table.
    assert 1 < metrics(suite, "seq", "leveldb-load")["space_amp"] < 1.2


def test_the_report_has_both_engines_beside_the_published_figures(suite):
    page = (suite.folder / "report.html").read_text()
    for text in ("LevelDB 1.23", "together", "1 h 43 min", "2,000,000 keys in 24 h", "17,763", "11.6 ms", "760.0 GiB"):
        assert text in page
        assert text in suite.in_full
    summary = suite.output.partition("PLAY RECAP")[2]
    assert len(summary.splitlines()) < 45
    assert "126,000 ops/s" in summary


def test_parse_reads_leveldbs_output(module_lab, suite):
    one = by_step(suite)["seq", "leveldb-load"]
    (parsed,) = json.loads(module_lab.cli("parse", "--json", suite.folder / one["raw"] / "stdout").stdout)
    assert (parsed["benchmark"], parsed["mb_per_sec"]) == ("fillseq", one["metrics"]["mb_per_sec"])


@pytest.mark.nightly
def test_a_time_limit_gives_a_count_and_spoils_only_what_needs_the_whole_load(lab, leveldb):
    given = {"rocksdb": "system", "leveldb": leveldb, "keys": "10M", "flags": "value_size=8", "time_limit": "1s"}
    played = lab.play("bench_flash.yml", scenarios="flash-seq,flash-overwrite", **given)
    steps = by_step(played)
    for engine in ("rocksdb", "leveldb"):
        timed, untimed = steps["seq", f"{engine}-load"], steps["overwrite", f"{engine}-load"]
        assert timed["valid"]
        assert not {"ops_per_sec", "mb_per_sec", "seconds"} & set(timed["metrics"])
        assert f"{timed['metrics']['operations_done']:,.0f} keys in " in played.output
        assert "untimed step stopped at its time limit" in untimed["problems"][0]
        assert not steps["overwrite", f"{engine}-overwrite"]["valid"]
    cut = steps["seq", "leveldb-load"]
    counts = re.findall(r"finished (\d+) ops", (played.folder / cut["raw"] / "stderr").read_text())
    assert cut["metrics"]["operations_done"] == max(map(int, counts), default=0)


def test_rocksdbs_db_bench_is_not_taken_for_leveldbs(tmp_path, db_bench):
    recipe, env = (
        ["sh", "-c", script_of("leveldb"), "leveldb"],
        os.environ | {"BINARY": db_bench, "PREFIX": str(tmp_path)},
    )
    subprocess.run([*recipe, "build"], cwd=tmp_path, env=env, check=True)
    done = subprocess.run([*recipe, "describe"], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 1
    assert "does not run as LevelDB's db_bench" in done.stderr
