"""`rockslab tune`, with real runs of db_bench."""

import json

import pytest

from rockslab.analysis.tuner.configuration import Configuration
from rockslab.analysis.tuner.moves import Move
from rockslab.errors import LabError
from rockslab.results.derive import derive
from rockslab.results.store import RunFolder
from tests.planning import planned
from tests.stored.commands import cli

SCENARIO = """
storage: {data: tmpfs}
flags: {num: 20k, value_size: 400, cache_size: 8M, bloom_bits: 10, compression_type: lz4}
steps:
  load: {timed: no, flags: {benchmarks: "fillseq,flush"}}
  read: {flags: {benchmarks: readrandom, use_existing_db: 1, reads: 20k, threads: 1}}
sizes: {quick: {}}
"""
PLANTED = '# Ours.\n[CFOptions "default"]\n  compression=kBZip2Compression  # since 2019\n  write_buffer_size=512K\n'
PLANTED += '[TableOptions/BlockBasedTable "default"]\n  filter_policy=bloomfilter:10:false\n'


def tune(lab, *arguments, **variables):
    (lab.path / "own.yml").write_text(SCENARIO)
    given = {name: value for name, value in lab.variables.items() if name != "results_dir"} | variables
    words = ["--results-dir", lab.results_dir, "-e", json.dumps(given | {"rocksdb": "system"}, default=str)]
    return lab.cli("tune", lab.path / "own.yml", "-o", lab.path / "tuned.ini", *words, *arguments)


def test_no_change_is_a_fine_answer_and_writes_no_file(lab, db_bench):
    done = tune(lab, budget="20m", flags="write_buffer_size=1M")
    assert done.returncode == 0, done.stderr
    assert "No change is worth making" in done.stdout
    assert not (lab.path / "tuned.ini").exists()


@pytest.mark.slow
def test_a_planted_option_is_changed_in_the_users_file_and_a_resumed_search_runs_nothing_again(lab, db_bench):
    (lab.path / "own.ini").write_text(PLANTED)
    variables = {"options_file": lab.path / "own.ini", "flags": "cache_size=2M,reads=5000"}
    done = tune(lab, "--more-space", "100%", **variables)
    assert done.returncode == 0, done.stderr
    assert "kBZip2Compression → kLZ4Compression" in done.stdout
    assert "\n  compression=kLZ4Compression  # since 2019\n" in (lab.path / "tuned.ini").read_text()
    assert (lab.path / "own.ini").read_text() == PLANTED

    runs = sorted(lab.results_dir.glob("tune-*/2*"))
    again = json.loads(tune(lab, "--more-space", "100%", "--json", **variables).stdout)
    assert sorted(lab.results_dir.glob("tune-*/2*")) == runs
    assert again["interval"][0] > 1.5
    assert lab.cli("verify", runs[-1]).returncode == 0


@pytest.mark.slow
def test_a_change_that_was_found_at_a_smaller_size_is_written_for_the_whole_scenario(lab, db_bench):
    small = {"scenarios": "standard-overwrite", "rocksdb": "system", "keys": "20k", "duration": 1}
    results = derive(RunFolder(lab.play("playbooks/bench.yml", **small).folder))
    configuration = Configuration.of(results, results.measurements[-1], keys=0)
    larger = (Move("memtable size", "", factors=(("write_buffer_size", 2),)),)
    assert configuration.in_trials.changes(larger)["write_buffer_size"] == str(8 << 20)
    text = configuration.text_with(larger)
    assert f"\nwrite_buffer_size={256 << 20}\n" in text
    assert f"\nmax_bytes_for_level_base={1 << 30}\n" in text
    assert "\nblock_cache=" not in text  # The lab has sized the cache for the scenario's share of memory.


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["standard"], "takes a single scenario"),
        (["qualify"], "no timed step that runs RocksDB"),
        (["java-get"], "takes no RocksDB options"),
        (["ycsb-a", "--metric", "througput"], "Did you mean 'throughput'"),
        (["standard-overwrite", "--metric", "sustained"], "cannot search for a sustained rate"),
        (["ycsb-a", "-e", "baseline=yes"], "sets `baseline` itself"),
        (["ycsb-a", "-e", "repeats=3"], "sets `repeats` itself"),
        (["ycsb-a", "-e", "rocksdb=7.8.3,9.10"], "only one of each"),
        (["ycsb-a", "-e", "options_file=nowhere.ini"], "cannot be read"),
        (["ycsb-a", "--more-space", "lots"], "Give a percentage"),
        (["ycsb-a", "--budget", "soon"], "soon"),
        (["ycsb-a", "--budget", "1h", "-e", "budget=2h"], "both set the budget"),
        (["ycsb-a", "-o", "mine.ini"], "exists, and is not this search's own"),
        (["ycsb-a", "-o", "nowhere/tuned.ini"], "cannot be written"),
    ],
)
def test_bad_input_is_refused_before_any_run(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.ini").write_text("precious")
    with pytest.raises(LabError, match=message):
        cli("tune", *arguments, "--results-dir", "results")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


@pytest.mark.parametrize("scenario", ["ycsb-a", "standard-overwrite"])
def test_each_option_set_is_a_side_over_the_users_options(scenario):
    sets = "none,max_background_jobs=7;max_open_files=77"
    series = planned(scenario, option_sets=sets, rocksdb_options="max_background_jobs=5", baseline=False)
    commands = [list(each.steps.values())[-1] for each in series]
    assert [command.point["option_sets"] for command in commands] == sets.split(",")
    assert ["max_background_jobs=5" in " ".join(command.argv) for command in commands] == [True, False]
    assert ["open_files=77" in " ".join(command.argv) for command in commands] == [False, True]
