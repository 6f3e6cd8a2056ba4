"""Traces, mixgraph and forks, on a real db_bench."""

import hashlib
import re
import struct
import subprocess

import pytest

from rockslab.engines.abilities import Target
from rockslab.engines.db_bench import trace
from rockslab.engines.rocksdb.user_options import user_options
from rockslab.errors import LabError
from rockslab.plan import stored
from rockslab.plan.request import make_request
from rockslab.plan.sizing import size_request
from rockslab.request.model import BASELINE
from rockslab.request.settings import Settings
from tests.planning import host, planned
from tests.real_steps import judged_series, judged_steps
from tests.said import codes

LOAD = "timed: no, flags: {benchmarks: %s}"


def bench(db_bench, folder, *flags):
    subprocess.run([db_bench, f"--db={folder}", "--num=2000", *flags], check=True, capture_output=True)


def digest(folder):
    return {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in folder.iterdir()}


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.mark.slow
def test_a_trace_is_replayed_on_a_copy_of_the_given_database(lab, db_bench):
    database, recorded = lab.path / "theirs", lab.path / "my.trace"
    bench(db_bench, database, "--benchmarks=fillseq,flush", "--key_size=24")
    before = digest(database)
    mix = ("--benchmarks=fillseq,readrandomwriterandom", "--key_size=24", f"--trace_file={recorded}")
    bench(db_bench, lab.path / "traced", mix[0].replace("fillseq,", ""), *mix[1:])
    assert trace.summary(recorded).requests == 2000

    played = lab.play("playbooks/bench.yml", trace=recorded, trace_db=database, rocksdb="system")
    assert played.code == 0, played.output
    (metrics,) = [found["metrics"] for found in played.measurements]
    assert (metrics["hit_rate"], metrics["lookups_per_thread"]) == (1, 1800)
    assert metrics["ops_per_sec"] * metrics["seconds"] == pytest.approx(2000, rel=0.3)
    assert digest(database) == before
    assert re.search(r"data: up to \d\d\.\d MiB", played.output), "the copy needs no more room than the database"
    bench(db_bench, other := lab.path / "other", "--benchmarks=fillseq,flush")
    (missed,) = lab.play("playbooks/bench.yml", trace=recorded, trace_db=other, rocksdb="system").measurements
    assert "trace-missed-data" in [finding["code"] for finding in missed["findings"]]
    missing = lab.play("playbooks/bench.yml", "--check", trace=recorded, trace_db=lab.path / "gone", rocksdb="system")
    assert (missing.code, "gone holds no RocksDB database" in missing.output) == (2, True), missing.output


@pytest.mark.parametrize(("header_bytes", "record_bytes"), [(0, 1), (2**32 - 1, 1), (16, 2**32 - 1)])
def test_a_trace_with_an_impossible_length_is_refused(tmp_path, header_bytes, record_bytes):
    header = struct.pack("<QBI", 1, 1, header_bytes) + b"feedcafedeadbeef"
    (tmp_path / "trace").write_bytes(header + struct.pack("<QBI", 2, 3, record_bytes) + b"x")
    with pytest.raises(LabError, match="damaged"):
        trace.summary(tmp_path / "trace")


def test_the_advice_for_a_short_step_names_what_sets_its_length(tmp_path, db_bench):
    bench(db_bench, tmp_path / "traced", "--benchmarks=readrandom", f"--trace_file={tmp_path / 'trace'}")
    (replay,) = planned("replay", trace=str(tmp_path / "trace"), baseline=False)
    (load,), (read,) = (planned(name, baseline="no") for name in ("standard-fillseq", "standard-readrandom"))
    baseline, _ = planned(
        "standard-readrandom",
        [host().but(targets=(Target(scenario=BASELINE, name="", path="/scratch", room_bytes=1 << 40),))],
    )
    advice = [list(series.steps.values())[-1].how_to_lengthen(3) for series in (replay, load, baseline, read)]
    assert codes(advice) == ["longer-trace", "more-keys", "longer-than-baseline", "longer-duration"]


def test_a_rerun_of_two_options_files_needs_a_copy_of_each(tmp_path, db_bench):
    files = []
    for name in ("a", "b", "copy-of-a", "copy-of-b"):
        bench(db_bench, tmp_path / name, "--benchmarks=fillseq")
        files.append(str(max((tmp_path / name).glob("OPTIONS-*"))))
    request = make_request(Settings(scenarios="standard-readrandom", flags={"options_file": files[:2]}))
    works = size_request(request, [host()])

    def rerun(**variables):
        return stored.again(request, works, Settings(engine_variables=variables))[1]

    for too_few in ({}, {"options_file": files[2]}):
        with pytest.raises(LabError, match=f"in this order: -e options_file={files[0]},{files[1]}"):
            rerun(**too_few)
    again = rerun(options_file=",".join(files[2:]))
    assert [user_options(work, work.steps["run"].flags).path for work in again] == files[2:]


def test_a_rerun_takes_the_users_file_whatever_the_stored_scenario_claims():
    request = make_request(Settings(scenarios="standard-readrandom", baseline=False))
    (work,) = size_request(request, [host()])
    theirs = work.but(settings=work.settings.but(engine_variables={"trace_db": "/theirs"}))
    _, (again,) = stored.again(request, [theirs], Settings(engine_variables={"trace_db": "/mine"}))
    assert again.settings.engine_variables == {"trace_db": "/mine"}


@pytest.mark.slow
def test_a_forks_db_bench_with_a_plug_in_that_keeps_the_data_elsewhere_gives_valid_results(lab, db_bench):
    """The stand-in has a fork's banner and version, which would be a RocksDB without most of today's flags."""
    rename = "sed -u 's/^RocksDB: .*/Speedb:     version 2.8.0/'"
    elsewhere = f'"${{@/--db=*scratch*/--db={lab.path}/elsewhere}}"'
    (fork := lab.path / "db_bench").write_text(f"#!/bin/bash\nexec {db_bench} {elsewhere} 2> >({rename} >&2)")
    fork.chmod(0o755)
    variables = {"scenarios": "standard-readrandom", "keys": 5000, "duration": 1, "flags": "fs_uri=CountedFileSystem"}
    played = lab.play("playbooks/bench.yml", rocksdb=fork, **variables)
    assert [measurement["valid"] for measurement in played.measurements] == [True], played.output
    assert not {"database_bytes", "data_device_reads", "device_reads_per_op"} & played.measurements[0]["metrics"].keys()
    assert '"fork": "Speedb 2.8.0"' in (played.folder / "localhost/builds.json").read_text()
    with pytest.raises(LabError, match="rocksdb=/path/to/db_bench"):
        planned(**variables)


@pytest.mark.parametrize("benchmark", ["readrandom", "readrandomwriterandom"])
def test_a_trace_whose_reads_miss_the_load_is_refused(tmp_path, db_bench, benchmark):
    recorded = tmp_path / "my.trace"
    bench(db_bench, tmp_path / "traced", f"--benchmarks={benchmark}", "--key_size=24", f"--trace_file={recorded}")
    with pytest.raises(LabError, match="asks for a key of the load, so they would read nothing"):
        planned("replay", trace=str(recorded))
    assert planned("replay", trace=str(recorded), flags="key_size=24")


@pytest.mark.parametrize("flag", ["sync", "disable_wal"])
def test_a_replay_refuses_the_write_options_that_it_would_ignore(tmp_path, db_bench, flag):
    bench(db_bench, tmp_path / "traced", "--benchmarks=fillseq", f"--trace_file={tmp_path / 'trace'}")
    with pytest.raises(LabError, match=flag):
        planned("replay", trace=str(tmp_path / "trace"), flags=f"{flag}=1")


def test_a_replay_says_that_its_scans_are_seeks(tmp_path, db_bench):
    bench(db_bench, tmp_path / "traced", "--benchmarks=seekrandom", f"--trace_file={tmp_path / 'trace'}")
    (series,) = planned("replay", trace=str(tmp_path / "trace"), baseline=False)
    assert codes(list(series.steps.values())[-1].findings) == ["scans-replayed-as-seeks"]


def test_paced_mixgraph_keeps_its_pace_from_the_first_second(tmp_path, db_bench):
    (steps,) = judged_series(
        tmp_path, db_bench, "mixgraph", variant="paced", keys="20k", duration=2, flags="sine_d=9000"
    )
    (reading,) = list(steps.values())[-1].readings
    assert reading.problems == ()
    assert reading.metrics["ops_per_sec"] < 11_000


def test_a_trace_is_neither_missing_nor_unused_nor_another_file(tmp_path):
    (tmp_path / "other").write_text("no trace")
    with pytest.raises(LabError, match="Name the file with -e trace"):
        planned("replay")
    with pytest.raises(LabError, match="applies `trace`, which needs a step that replays a trace"):
        planned("mixgraph", trace=str(tmp_path / "other"))
    with pytest.raises(LabError, match="not a RocksDB trace"):
        planned("replay", trace=str(tmp_path / "other"))


@pytest.mark.parametrize(
    ("flags", "ignored"), [("key_dist_a=0", "keyrange_num"), ("sine_d=4500", "sine_d"), ("sync=0", None)]
)
def test_flags_that_mixgraph_ignores_get_a_warning(flags, ignored):
    warnings = list(planned("mixgraph", flags=flags, baseline="no")[0].steps.values())[-1].findings
    assert [ignored in warning.values["flags"] for warning in warnings] == ([True] if ignored else [])


def test_a_mix_on_keys_of_another_size_is_invalid_though_it_finds_its_own_writes(tmp_path, db_bench):
    mix = "flags: {benchmarks: readrandomwriterandom, use_existing_db: 1, key_size: 48, duration: 1}"
    steps = judged_steps(tmp_path, db_bench, {"load": LOAD % "fillrandom", "mix": mix}, "7.8.3", "num: 500")
    (reading,) = steps["mix"].readings
    assert reading.metrics["hit_rate"] > 0.63
    assert reading.problems[0].code == "other-key-size"


def test_a_load_through_a_plug_in_is_not_shared():
    both = planned("standard-readrandom,standard-overwrite", rocksdb="/opt/db_bench", flags="fs_uri=zenfs://dev:a")
    assert [series.shared_load for series in both] == [None, None]
