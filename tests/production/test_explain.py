"""`rockslab explain` on a database's LOG, in the forms in which people have one."""

import gzip
import json
import re
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rockslab import ROOT
from rockslab.errors import LabError
from rockslab.importer.from_log import import_log
from rockslab.report.log_explanation import LogExplanation
from tests.paced.driver import Driver
from tests.production.databases import MIB, summary_of, written
from tests.stored.commands import cli

STAMP = r"(?m)^(\d{4})/(\d\d)/(\d\d)-(\d\d:\d\d:\d\d)\.(\d{3})(\d{3}) (\w+) "
PREFIXES = {
    "ceph": lambda text: re.sub(STAMP, r"\1-\2-\3T\4.\5+0100 \7  4 rocksdb: ", text),
    "tikv": lambda text: re.sub(STAMP, r"[\1/\2/\3 \4.\5 +08:00][\7][INFO] ", text),
    "glog": lambda text: re.sub(STAMP, r"I\2\3 \4.\5\6 \7 engine.cc:120] ", text),
    "log4j": lambda text: re.sub(STAMP, r"\1-\2-\3 \4,\5 INFO  org.apache.flink.RocksDB [] - ", text),
    "journal": lambda text: re.sub("(?m)^", "Mar  1 00:00:00 db7 server[12]: ", text.rstrip()),
    "kubectl": lambda text: re.sub("(?m)^", "2001-03-01T00:00:00.123456789Z ", text.rstrip()),
}
COUNTED = (
    "release",
    "column_families",
    "flushes",
    "compactions",
    "stall_lines",
    "mean_value_bytes",
    "dumps",
    "write_amp",
)


def facts(place):
    return LogExplanation(summary_of(place)).plain()


def codes(found):
    return sorted((advice["code"], advice["family"]) for advice in found["advice"])


def test_the_facts_are_those_that_a_plain_count_and_the_files_give(stalled):
    text, found = (stalled / "LOG").read_text(), facts(stalled)
    assert found["column_families"] == ["column_family_name_000001", "default"]
    assert found["flushes"] == text.count('"flush_finished"') > 10
    assert found["compactions"] == text.count('"compaction_finished"') > 0
    assert found["stall_lines"]["memtables_stop"] == len(re.findall(r"Stopping writes .* \d+ immutable", text)) > 2
    assert (found["mean_key_bytes"], found["mean_value_bytes"], found["deletion_share"]) == (16, 400, 0)
    sizes = sum(family["size_bytes"] for family in found["families"].values())
    assert sizes == sum(file.stat().st_size for file in stalled.glob("*.sst"))


@pytest.mark.slow
def test_the_time_of_the_stalls_is_the_one_that_rocksdb_counted(tmp_path):
    flags = {"max_write_buffer_number": 2, "rate_limiter_bytes_per_sec": 4 * MIB, "stats_dump_period_sec": 1}
    written(tmp_path / "db", num=25_000, **flags)
    text = (tmp_path / "db/LOG").read_text()
    (tmp_path / "LOG").write_text(text[: text.index("Interval writes", text.rindex("Cumulative stall"))])
    counted = float(re.findall(r"Cumulative stall: 00:00:([\d.]+)", text)[-1])
    log = summary_of(tmp_path / "LOG")
    # RocksDB counts a stall only when it has ended.
    assert 0.5 < counted <= log.stalled_seconds + 0.1
    assert log.stalled_seconds <= 1.1 * counted + 0.1 + log.busiest.stalls["memtables"].longest_seconds


@pytest.mark.parametrize("program", PREFIXES)
def test_another_programs_line_prefix_changes_nothing(stalled, tmp_path, program):
    (tmp_path / "app.log").write_text(PREFIXES[program]((stalled / "LOG").read_text()))
    found, plain = facts(tmp_path / "app.log"), facts(stalled)
    assert {name: found[name] for name in COUNTED} == {name: plain[name] for name in COUNTED}
    assert codes(found) == codes(plain)
    assert found["seconds"] == pytest.approx(plain["seconds"], abs=0.01)
    assert summary_of(tmp_path / "app.log").stalled_seconds == pytest.approx(summary_of(stalled).stalled_seconds, 0.1)


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_a_log_that_was_saved_on_windows_gives_the_same(stalled, tmp_path, encoding, newline):
    (tmp_path / "LOG.txt").write_text((stalled / "LOG").read_text(), encoding, newline=newline)
    shutil.copy(max(stalled.glob("OPTIONS-*")), tmp_path)
    assert facts(tmp_path / "LOG.txt") == facts(stalled)


def test_rolled_logs_are_read_as_one_and_the_last_alone_still_has_its_options(tmp_path):
    (tmp_path / "in.ini").write_text(
        "[Version]\nrocksdb_version=7.8.3\noptions_file_version=1.1\n[DBOptions]\nmax_log_file_size=60000\n"
        '[CFOptions "default"]\nwrite_buffer_size=1048576\n'
    )
    folder = written(tmp_path / "db", options_file=tmp_path / "in.ini", num=50_000)
    logs = list(folder.glob("LOG*"))
    assert len(logs) > 2
    assert facts(folder)["flushes"] == sum(log.read_text().count('"flush_finished"') for log in logs)
    assert not summary_of(folder).options_changed
    alone = summary_of(Path(shutil.copy(folder / "LOG", tmp_path / "LOG")))
    assert alone.families["default"].options["write_buffer_size"] == str(MIB)


@pytest.mark.slow
@settings(max_examples=30)
@given(st.data())
def test_a_log_may_be_cut_anywhere_and_have_a_damaged_line(stalled, tmp_path_factory, data):
    text = (stalled / "LOG").read_text()
    start, hole, end = sorted(data.draw(st.integers(0, 1000)) * len(text) // 1000 for _ in range(3))
    cut = tmp_path_factory.getbasetemp() / "cut.log"
    cut.write_text(text[start:hole] + text[hole + 77 : end])
    try:
        log = summary_of(cut)
        explanation = LogExplanation(log)
        assert "Over time" in explanation.html() or not log.flushes
        assert explanation.plain()["flushes"] == pytest.approx(cut.read_text().count('"flush_finished"'), abs=2)
        assert "would refuse" not in " ".join(import_log(log, "", "", None).notes)
    except LabError as error:
        assert re.search("is empty|part of a LOG|no LOG of|shows no flush", str(error))  # noqa: PT017


def test_at_the_log_level_warn_stalls_are_counted_and_their_length_is_unknown(stalled, tmp_path):
    stalls = [line for line in (stalled / "LOG").read_text().splitlines(keepends=True) if "[default] Stopping" in line]
    (tmp_path / "LOG").write_text("".join(sorted(stalls * 10)))
    found = facts(tmp_path / "LOG")
    assert (found["stall_share"], found["stall_lines"]["memtables_stop"]) == (None, 10 * len(stalls))
    assert found["advice"][0]["values"]["extent"]["code"] == "stalls-of-unknown-length"


def test_a_fault_that_other_options_have_since_cured_is_not_reported(tmp_path):
    folder = written(tmp_path / "db", bloom_bits=0, benchmarks="fillseq", num=100_000)
    assert ("no-filter", "default") in codes(facts(folder))
    written(folder, use_existing_db=1, benchmarks="overwrite", num=100_000, writes=10_000)
    found = facts(folder)
    assert ("no-filter", "default") not in codes(found)
    assert "after-new-options" in {unknown["code"] for unknown in found["unknown"]}
    assert found["flushes"] == (folder / "LOG").read_text().count('"flush_finished"')


def test_an_option_that_was_set_later_has_its_later_value(driver_with_compaction_off):
    text = (driver_with_compaction_off / "LOG").read_text()
    (driver_with_compaction_off / "cut").write_text(text[: text.rindex("SetOptions() on column family")])
    for name, value in (("cut", "false"), ("LOG", "true")):
        assert (
            summary_of(driver_with_compaction_off / name).families["default"].options["disable_auto_compactions"]
            == value
        )


@pytest.fixture
def driver_with_compaction_off(paced_binary, tmp_path):
    """The driver switches compaction on for its drain, and then off again."""
    assert Driver(paced_binary, tmp_path / "db").run(mix="insert", options="disable_auto_compactions=true").status == 0
    return tmp_path / "db"


def test_no_page_is_written_into_a_database_in_which_the_command_runs(stalled, tmp_path, monkeypatch):
    (tmp_path / "CURRENT").touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("rockslab.results.folders.CHECKOUT", None)
    page = Path(json.loads(cli("explain", stalled / "LOG", "--json").stdout)["report"])
    assert page.is_file()
    assert [path.name for path in tmp_path.iterdir()] == ["CURRENT"]
    shutil.rmtree(page.parent.parent)


def test_the_command_changes_nothing_in_the_directory_and_copies_no_key_or_path(stalled, lab):
    def state():
        return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in (stalled, *stalled.iterdir())}

    assert "private-place" in (stalled / "LOG").read_text()
    before = state()
    text = lab.cli("explain", stalled, "--results-dir", lab.results_dir).stdout
    plain = json.loads(
        lab.cli("explain", "-", "--json", "-o", lab.path / "a.html", input=(stalled / "LOG").read_text()).stdout
    )
    assert state() == before
    assert "Writes stalled because memtables were waiting for a flush." in text
    assert "rate_limiter: Raise the rate" in text
    for output in (text, json.dumps(plain), Path(plain["report"]).read_text()):
        assert "private-place" not in output
        assert "30303030" not in output


def test_a_page_is_not_put_beside_the_log_even_if_the_user_stands_there(stalled, monkeypatch):
    monkeypatch.setattr("rockslab.results.folders.CHECKOUT", None)
    monkeypatch.chdir(stalled)
    page = Path(json.loads(cli("explain", "LOG", "--json").stdout)["report"])
    assert not page.is_relative_to(stalled)
    shutil.rmtree(page.parents[1])


def test_a_file_that_is_no_log_is_called_what_it_is(stalled, tmp_path):
    (tmp_path / "empty").touch()
    (tmp_path / "LOG.gz").write_bytes(gzip.compress((stalled / "LOG").read_bytes()))
    files = {
        tmp_path / "empty": "is empty",
        tmp_path / "LOG.gz": "is compressed",
        max(stalled.glob("OPTIONS-*")): "is an OPTIONS file",
        next(stalled.glob("*.sst")): "is a binary file",
        next(stalled.glob("MANIFEST-*")): "is a binary file",
        ROOT / "tests/db_bench/samples/histograms-and-statistics.txt": "is the output of a benchmark",
        ROOT / "LICENSE": "is text, but no LOG",
        ROOT / "docs": "holds neither a run nor a LOG",
        tmp_path / "LOG": "There is no file or run",
    }
    for path, words in files.items():
        with pytest.raises(LabError, match=words):
            cli("explain", path, "--results-dir", tmp_path / "results")
    assert not (tmp_path / "results").exists()
    with pytest.raises(LabError, match=r"is the LOG of a RocksDB database.*rockslab explain"):
        cli("parse", stalled / "LOG")


@pytest.mark.slow
def test_the_page_draws_flushes_compactions_and_stalls_on_one_axis_and_keeps_a_name_as_text(stalled, browser, tmp_path):
    name = "<img src=x onerror=alert(1)>"
    (tmp_path / "LOG").write_text((stalled / "LOG").read_text().replace("column_family_name_000001", name))
    cli("explain", tmp_path / "LOG", "-o", tmp_path / "page.html")
    page, errors = browser.new_page(), []
    page.on("pageerror", errors.append)
    page.goto((tmp_path / "page.html").as_uri())
    lanes = [title.split(" %")[0].split(" running")[0] for title in page.locator(".lane b").all_inner_texts()]
    assert lanes[1:4] == ["Write stalls", "Compactions", "Flushes"]
    assert name in page.inner_text("body")
    assert (errors, page.locator("img").count()) == ([], 0)
