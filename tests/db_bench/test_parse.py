import json
import textwrap
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from rockslab.engines.db_bench import ENGINE
from rockslab.engines.db_bench.output import Tick, results
from rockslab.engines.pasted import clean_lines
from rockslab.engines.raw import Reading
from rockslab.engines.rocksdb.timing import with_throughput

SAMPLES = Path(__file__).with_name("samples")


@pytest.mark.parametrize("encoding", [None, "utf-16", "utf-8-sig"])
@pytest.mark.parametrize("sample", sorted(SAMPLES.glob("*.txt")), ids=lambda path: path.stem)
def test_samples_read_right(tmp_path, sample, encoding):
    expected = json.loads(sample.with_suffix(".json").read_text())
    if encoding:
        (tmp_path / "saved").write_bytes(sample.read_bytes().decode().encode(encoding))
    found = list(ENGINE.parse(tmp_path / "saved" if encoding else sample))
    assert [{name: one.get(name) for name in wanted} for one, wanted in zip(found, expected, strict=True)] == expected


@given(st.data())
def test_a_cut_off_output_never_reads_as_another_number(data):
    text = (SAMPLES / "histograms-and-statistics.txt").read_text()
    marks = [index for index in range(len(text)) if text.startswith(("micros/op", "Percentiles"), index)]
    cut = data.draw(st.sampled_from(marks)) + data.draw(st.integers(-20, 110))
    for part, whole in zip(results(text[:cut].splitlines(True)), results(text.splitlines(True)), strict=False):
        assert all(whole[name] == value for name, value in part.items() if name != "histograms")


def test_the_command_reads_a_pipe_and_refuses_a_file_with_no_result(lab):
    piped = lab.cli("parse", "-", "--json", input=(SAMPLES / "release-2.8.txt").read_text())
    assert json.loads(piped.stdout)[0]["ops_per_sec"] == 4553529
    refused = lab.cli("parse", SAMPLES / "refused-flags.txt")
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "holds no benchmark result" in refused.stderr


def test_throughput_over_time_sums_threads_that_report_at_their_own_pace():
    ticks = [Tick(1, 100 * second, 0, second) for second in range(1, 41)] + [Tick(2, 2000, 0, 20), Tick(2, 3000, 0, 40)]
    assert dict(with_throughput(Reading(benchmark=""), ticks).timelines["ops_per_sec"]) == {
        second: 200 if second <= 20 else 150 for second in range(1, 41)
    }


def parsed(tmp_path, text, encoding="utf-8"):
    (tmp_path / "pasted").write_bytes(text.encode(encoding))
    return list(ENGINE.parse(tmp_path / "pasted"))


@given(
    sample=st.sampled_from(sorted(SAMPLES.glob("[hmr]*.txt"))),
    margin=st.sampled_from(
        ["", "> ", ">> ", "&gt; ", "2026-03-01T10:00:00.1234567Z ", "[10:00:00] ", "\x1b[32m", "    "]
    ),
    space=st.sampled_from([" ", "\xa0", "&nbsp;"]),
    end=st.sampled_from(["\n", "\r\n", "<br>\n", "\x1b[0m\n", "\n\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"]),
    width=st.sampled_from([64, 72, 80, 1000]),
)
def test_the_way_that_a_text_came_changes_no_figure(tmp_path_factory, sample, margin, space, end, encoding, width):
    assume((encoding, space) != ("utf-16-le", "\xa0"))  # Without a BOM, plain spaces are what tells UTF-16.
    lines = [
        part
        for line in sample.read_text().splitlines()
        for part in (textwrap.wrap(line, width) if "micros/op" in line or "Percentiles" in line else [line])
    ]
    text = "".join(margin + line.replace(" ", space) + end for line in lines)
    assert parsed(tmp_path_factory.getbasetemp(), text, encoding) == list(ENGINE.parse(sample))


def test_statistics_go_with_the_result_before_them():
    fill, read = ENGINE.parse(SAMPLES / "histograms-and-statistics.txt")
    assert "statistics" not in fill
    assert (read["statistics"]["rocksdb.memtable.hit"], read["statistics"]["rocksdb.db.get.micros"]["p100"]) == (
        31650,
        87,
    )
    assert (read["totals"]["ingest_gb"], read["totals"]["stalls"], read["max_us"]) == (0.01, 0, 168)


@pytest.mark.parametrize(
    ("header", "row", "stalls"),
    [
        ("Write(GB) W-Amp", "7.5 2.5", "Stalls(count): 3 level0_slowdown, 2 level0_slowdown_with_compaction, "
         "4 stop for pending_compaction_bytes, interval 1 total count"),
        ("Write(GB) WPreComp(GB) W-Amp", "7.5 9.9 2.5", "Write Stall (count): l0-file-count-limit-delays: 3, "
         "total-delays: 3, total-stops: 4"),
    ],
)  # fmt: skip
def test_tables_are_read_by_header_and_stalls_in_both_forms(tmp_path, header, row, stalls):
    table = f"Level Files Size {header} KeyIn\n-----\n  L0 4/1 1.50 GB {row} 12K\n Sum 4/1 1.50 GB {row}\n{stalls}\n"
    (result,) = parsed(tmp_path, f"overwrite : 1.0 micros/op 10 ops/sec;\n{table}")
    assert list(result["compaction"]["default"]) == ["L0"]
    assert (
        result["compaction"]["default"]["L0"].items()
        >= {"Files": 4, "Size": 3 << 29, "W-Amp": 2.5, "KeyIn": 12000}.items()
    )
    assert result["totals"] == {"stalls": 7}


TABLE = "# a comment\nops_sec\tmb_sec\tblob_sz\tp99\ttest\tversion\tjob_id\n9000\tNA\t\t31\treadrandom.t8\t7.10.2\t\n"
ROW = {"benchmark": "readrandom.t8", "ops_per_sec": 9000, "p99_us": 31, "version": "7.10.2"}


def test_a_report_tsv_needs_no_final_newline(tmp_path):
    for table in ("ops/sec\tTest\n9000\treadrandom.t8", "ops_sec\ttest\tgithash\n9000\treadrandom.t8\tbf2c335184"):
        assert parsed(tmp_path, table) == parsed(tmp_path, table + "\n") != []


def test_a_report_tsv_is_read_by_header_and_no_figure_slips_into_another_column(tmp_path):
    assert parsed(tmp_path, TABLE + "failed\t\t\t\toverwrite\t7.10.2\t\n") == [ROW]
    assert parsed(tmp_path, TABLE.replace("\t", ";")) == [ROW]
    assert parsed(tmp_path, TABLE.replace("\t", "  ")) == [{"benchmark": "readrandom.t8", "ops_per_sec": 9000}]
    for saved in ('"9,000"', "9.000", "9 000", "9.0E+03"):
        assert parsed(tmp_path, TABLE.replace("ops_sec", "OPS_SEC").replace("9000", saved)) == [ROW]
    for cut in range(len(TABLE)):
        assert all(one.items() <= ROW.items() for one in parsed(tmp_path, TABLE[:cut]))


@pytest.mark.parametrize("sample", sorted(SAMPLES.glob("*.txt")), ids=lambda path: path.stem)
def test_reading_in_pieces_gives_what_reading_by_line_gives(sample):
    assert list(ENGINE.parse(sample)) == list(results(clean_lines(sample)))


def test_statistics_in_an_unusual_form_lose_none_of_their_neighbours(tmp_path):
    lines = (
        "rocksdb.a COUNT : 1\nrocksdb.b is odd\nrocksdb.c COUNT : 3\nrocksdb.d statistics Percentiles :=> 50 : 2.5 \n"
    )
    (result,) = parsed(tmp_path, f"fillseq : 1.0 micros/op 10 ops/sec;\n{lines}")
    assert result["statistics"] == {"rocksdb.a": 1, "rocksdb.c": 3, "rocksdb.d": {"50": 2.5}}


def test_a_number_of_over_64_bits_is_printed_whole(lab):
    printed = lab.cli("parse", "-", "--json", input=f"fillseq : 1.0 micros/op {'9' * 20} ops/sec;\n" * 11)
    assert [result["ops_per_sec"] for result in json.loads(printed.stdout)] == [10**20 - 1] * 11
