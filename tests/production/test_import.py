"""The scenario that `rockslab import` writes from a LOG."""

import re

import pytest
import yaml

from rockslab.engines.rocksdb.option_values import CACHE_CAPACITY, FILTER, read_options
from rockslab.errors import LabError
from tests.planning import planned
from tests.production.databases import MIB, written
from tests.stored.commands import cli


def imported(*arguments):
    text = cli("import", *arguments).stdout
    return yaml.load(text, yaml.BaseLoader), set(re.findall(r"(\w+): .*# GUESS", text)), text


def mix_of(scenario):
    parts = scenario["steps"]["workload"]["flags"]["mix"].split(" + ")
    return {part.split("% ")[1]: float(part.split("% ")[0]) for part in parts}


def test_it_has_the_originals_options_sizes_and_batches_and_marks_its_guesses(stalled):
    scenario, guessed, _ = imported(stalled, "--column-family", "column_family_name_000001")
    flags, options = scenario["flags"], read_options(scenario["flags"]["options"])
    assert (scenario["rocksdb"], flags["key_size"], flags["value_size"]) == ("7.8.3", "16", "400")
    assert float(flags["compression_ratio"]) == pytest.approx(0.5, abs=0.06)
    assert scenario["steps"]["workload"]["flags"]["batch_size"] == "5"
    assert (options["write_buffer_size"], options[CACHE_CAPACITY]) == (str(MIB), str(64 * MIB))
    assert (options["compression"], options[FILTER]) == ("kLZ4Compression", "bloomfilter:10:false")
    assert int(options["rate_limiter_bytes_per_sec"]) == pytest.approx(8 * MIB, rel=0.35)
    assert guessed - {"rate", "distribution"} == {"options", "threads", "mix"}
    assert scenario["original"]["column_family"] == "column_family_name_000001"


@pytest.mark.slow
def test_syncs_deletes_and_with_statistics_the_reads_are_taken_from_the_log(tmp_path):
    flags = {"num": 3000, "deletes": 1000, "reads": 1500}
    flags |= {"benchmarks": "fillseq,deleteseq,readmissing,flush,waitforcompaction", "batch_size": 50, "sync": 1}
    written(tmp_path / "db", statistics=1, stats_dump_period_sec=1, **flags)
    scenario, _, _ = imported(tmp_path / "db/LOG")
    mix, workload = mix_of(scenario), scenario["steps"]["workload"]["flags"]
    writes = sum(mix.get(name, 0) for name in ("insert", "overwrite", "delete"))
    assert (workload["batch_size"], workload["sync_percent"]) == ("50", "100")
    assert mix["delete"] / writes == pytest.approx(0.25, abs=0.02)
    assert mix["absent"] / writes == pytest.approx(1500 / 80, rel=0.05)


def test_a_quick_run_of_a_large_copy_keeps_the_shape_of_its_tree(tmp_path):
    (tmp_path / "copy.yml").write_text(
        "engine: paced\nflags: {keys: 16M, options: 'write_buffer_size=64M;soft_pending_compaction_bytes_limit=16G'}\n"
        "steps: {work: {flags: {mix: overwrite, requests: 32M, duration: 1h}}}\nsizes: {quick: {keys: 2M}}"
    )
    (command,) = planned(tmp_path / "copy.yml", baseline=False, value_size=100)[-1].steps.values()
    options = read_options(command.flags["options"])
    assert command.flags["requests"] == "4000000"
    assert [int(options[name]) // MIB for name in sorted(options)] == [32, 2048, 8, 8]


def test_a_familys_name_stays_text(stalled, tmp_path):
    name = "a: {{ b }} #c"
    (tmp_path / "LOG").write_text((stalled / "LOG").read_text().replace("column_family_name_000001", name))
    scenario, _, text = imported(tmp_path / "LOG", "--column-family", name)
    assert scenario["original"]["column_family"] == name
    (tmp_path / "copy.yml").write_text(text)
    assert "--mix=" in cli("render", tmp_path / "copy.yml").stdout


def test_commands_with_a_quoted_log_are_imported_as_commands(stalled, tmp_path):
    stalls = [line for line in (stalled / "LOG").read_text().splitlines() if "Stopping writes" in line]
    (tmp_path / "mail.txt").write_text("\n".join(["./db_bench --benchmarks=fillrandom --num=1000", "", *stalls]))
    assert list(imported(tmp_path / "mail.txt")[0]["steps"]) == ["fillrandom"]


def test_the_variables_of_the_workload_leave_the_step_alone_that_ages_the_tree(tmp_path):
    (tmp_path / "copy.yml").write_text(
        "engine: paced\nsteps:\n  age: {timed: no, flags: {mix: overwrite, requests: 1000}}\n"
        "  work: {flags: {mix: read}}"
    )
    age, work = planned(tmp_path / "copy.yml", baseline=False, rate="sustained", mix="insert")[-1].steps.values()
    assert [(step.flags["mix"], step.flags.get("rate")) for step in (age, work)] == [
        ("overwrite", None),
        ("insert", "sustained"),
    ]


def test_a_log_that_cannot_be_copied_is_refused(stalled, tmp_path):
    with pytest.raises(LabError, match="Did you mean 'default'"):
        cli("import", stalled, "--column-family", "defualt")
    with pytest.raises(LabError, match="shows no flush"):
        cli("import", written(tmp_path / "idle", num=1))


@pytest.mark.slow
def test_a_run_shows_the_copy_beside_the_original_and_explain_gives_it_the_same_advice(lab):
    stalled = written(lab.path / "db", num=70_000, max_write_buffer_number=2, rate_limiter_bytes_per_sec=6 * MIB)
    (lab.path / "copy.yml").write_text(lab.cli("import", stalled / "LOG").stdout)
    played = lab.play("playbooks/bench.yml", scenarios=lab.path / "copy.yml", rocksdb="system")
    assert played.code == 0, played.output
    assert re.search(r"The copy (is like|differs from) the original.*\n.*write amplification", played.output)
    assert played.measurements[0]["details"]["likeness"]["original"]["stall_share"] > 0.1
    assert "Writes stalled because memtables were waiting" in lab.cli("explain", played.folder).stdout
