"""Reading what a real fio prints."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rockslab.engines import engine_named
from rockslab.engines.fio import output, text_output
from rockslab.errors import LabError


@pytest.fixture(scope="module")
def reads(run_fio):
    """Two jobs that are not grouped, with a depth that psync cannot have, in both formats."""
    return run_fio("--rw=randread", "--numjobs=2", "--ioengine=psync", "--iodepth=16", "--output-format=normal,json")


@pytest.fixture(scope="module")
def report(reads):
    return next(output.documents(reads.splitlines(keepends=True)))


def parsed(text):
    return output.results(text.splitlines(keepends=True))


def test_notes_before_and_inside_the_json_are_passed_over(run_fio):
    text = run_fio("--rw=randread", "--ioengine=psync", "--iodepth=16", "--output-format=json")
    assert text.startswith("note:")
    assert parsed(text)[0]["io_bytes"] == 1 << 20
    assert parsed(text.replace('  "jobs"', 'fio: terminating on signal 2\n  "jobs"')) == parsed(text)


def test_json_that_was_saved_again_reads_the_same(reads, report):
    assert parsed(json.dumps(report, indent=2, sort_keys=True)) == parsed(json.dumps(report)) == parsed(reads)


def test_jobs_that_are_not_grouped_are_summed(reads, report):
    (result,) = parsed(reads)
    jobs = [job["read"] for job in report["jobs"]]
    assert len(jobs) == 2
    assert result["ops_per_sec"] == pytest.approx(jobs[0]["iops"] + jobs[1]["iops"], abs=0.001)
    assert result["p99_us"] == max(job["clat_ns"]["percentile"]["99.000000"] for job in jobs) / 1000
    assert "slowest" in result["note"]


def test_bandwidth_is_in_millions_of_bytes_though_fio_counts_kibibytes(reads):
    (result,) = parsed(reads)
    (older,) = parsed(re.sub(r'"bw_bytes" : \d+,', "", reads))
    assert result["mb_per_sec"] == pytest.approx(result["ops_per_sec"] * 4096 / 1e6, rel=1e-3)
    assert older["mb_per_sec"] == pytest.approx(result["mb_per_sec"], rel=1e-3)


def test_an_idle_direction_gives_no_result(reads, report):
    assert "percentile" not in report["jobs"][0]["write"]["clat_ns"]
    assert [result["direction"] for result in parsed(reads)] == ["read"]


def test_the_depth_of_psync_is_one_whatever_was_asked(reads):
    assert parsed(reads)[0]["iodepth"] == 1


def test_a_mixed_job_with_syncs_gives_each_its_own_latencies(run_fio):
    text = run_fio("--rw=randrw", "--fdatasync=16", "--output-format=normal,json")
    (job,) = next(output.documents(text.splitlines(keepends=True)))["jobs"]
    results, as_text = parsed(text), text_output.results(line.lstrip(" |") for line in text.splitlines())
    assert [one["direction"] for one in results] == [one["direction"] for one in as_text] == ["read", "write", "sync"]
    assert results[2]["p99_us"] == job["sync"]["lat_ns"]["percentile"]["99.000000"] / 1000
    assert as_text[2]["micros_per_op"] == pytest.approx(results[2]["micros_per_op"], rel=0.01)


def test_the_default_report_reads_as_the_json_does(reads, tmp_path):
    (tmp_path / "out").write_text(re.sub(r"(?ms)^\{$.*^\}$", "", reads))
    (result,), (exact,) = engine_named("fio").parse(tmp_path / "out"), parsed(reads)
    for name in ("ops_per_sec", "mb_per_sec", "micros_per_op"):
        assert result[name] == pytest.approx(exact[name], rel=0.02)
    assert result["p99_us"] == pytest.approx(exact["p99_us"], abs=1, rel=0.02)
    assert result["iodepth"] == 1


def test_interim_reports_count_once_and_separate_runs_each(run_fio):
    text = run_fio("--rw=read", "--time_based", "--runtime=1500ms", "--status-interval=1", "--output-format=json")
    assert text.count("fio version") > 1
    assert [result["seconds"] for result in parsed(text)] == [pytest.approx(1.5, abs=0.4)]
    assert len(parsed("".join(run_fio("--rw=read", "--output-format=json") for _ in range(2)))) == 2


def test_version_2_counts_kibibytes_and_microseconds():
    read = {"io_bytes": 400, "bw": 400, "iops": 100, "runtime": 1000}
    read["clat"] = {"max": 900, "mean": 250.0, "percentile": {"99.000000": 800}}
    (result,) = parsed(json.dumps({"fio version": "fio-2.2.8", "jobs": [{"jobname": "a", "groupid": 0, "read": read}]}))
    assert (result["io_bytes"], result["mb_per_sec"], result["p99_us"]) == (409600, 0.4096, 800)


def test_a_job_that_failed_shows_its_error(run_fio):
    text = run_fio("--rw=read", "--direct=1", "--bs=100", "--output-format=json")
    assert parsed(text)[0]["error"] == 22


@given(st.floats(0, 1))
def test_json_that_is_cut_off_is_refused(report, share):
    text = json.dumps(report, indent=1)
    with pytest.raises(LabError, match="cut off"):
        parsed(text[: 20 + int(share * (len(text) - 21))])


@pytest.mark.parametrize("jobs", ["7", "[7]", "[{}]", '[{"jobname": "a", "groupid": 0, "read": {"io_bytes": "x"}}]'])
def test_json_of_another_shape_is_refused(jobs):
    with pytest.raises(LabError, match="not JSON as fio writes it"):
        parsed(f'{{"fio version": "fio-3.33", "jobs": {jobs}}}')


def test_parse_reads_a_report_that_came_by_mail(lab, reads, tmp_path):
    (tmp_path / "mail").write_bytes("".join(f"> {line}\r\n" for line in reads.splitlines()).encode("utf-16"))
    assert json.loads(lab.cli("parse", tmp_path / "mail", "--json").stdout) == parsed(reads)


def test_another_programs_output_is_left_to_its_engine(tmp_path):
    (tmp_path / "out").write_text('readrandom : 4.2 micros/op 238000 ops/sec;\n{"jobs": []}\n')
    assert engine_named("fio").parse(tmp_path / "out") == []
