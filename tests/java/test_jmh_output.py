"""The samples are real output of the suite; all-modes.txt comes from a German locale and an ASCII console."""

import json
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rockslab.engines.jmh.output import read_file
from rockslab.errors import LabError

SAMPLES = Path(__file__).parent / "samples"
TABLE = """\
Benchmark                      (keyCount)  (multiGetSize)   Mode  Cnt      Score      Error  Units
GetBenchmarks.get                    1000             N/A  thrpt   25  43496.578 ± 5743.090  ops/s
MultiGetBenchmarks.multiGet10        1000             100  thrpt   25   8089.363 ±    8.772  ops/s
"""


def read_scores(text):
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "output").write_bytes(text.encode())
        return read_file(Path(folder) / "output")


def sample(name):
    return (SAMPLES / name).read_text(encoding="utf-8")


def test_parse_shows_the_parameters_that_tell_the_rows_apart(lab):
    heading, _, get, multi_get = lab.cli("parse", "-", input=TABLE).stdout.splitlines()
    assert heading.split()[:5] == ["benchmark", "mode", "keyCount", "ops_per_sec", "ops_per_sec_error"]
    assert (heading.split().index("multiGetSize"), "1000") == (multi_get.split().index("100"), get.split()[2])


def test_a_table_gives_calls_and_for_a_batch_keys_too():
    get, batch = (score.plain() for score in read_scores(TABLE))
    assert get == {
        "benchmark": "GetBenchmarks.get",
        "mode": "thrpt",
        "params": {"keyCount": "1000"},
        "ops_per_sec": 43496.578,
        "ops_per_sec_error": 5743.09,
        "samples": 25,
    }
    assert (batch["ops_per_sec"], batch["keys_per_sec"]) == (8089.363, pytest.approx(808936.3))


@pytest.mark.parametrize(("name", "results"), [("two-forks", 2), ("all-modes", 4)])
def test_the_table_and_the_json_of_one_run_agree(name, results):
    from_text, from_json = read_scores(sample(f"{name}.txt")), read_scores(sample(f"{name}.json"))
    assert len(from_json) == results
    for text, exact in zip(from_text, from_json, strict=True):
        assert (text.benchmark, text.params, text.mode) == (exact.benchmark, exact.params, exact.mode)
        assert text.score == pytest.approx(exact.score, abs=0.001)
        assert text.error == pytest.approx(exact.error, abs=0.001)
        assert text.allocated_bytes_per_op == pytest.approx(exact.allocated_bytes_per_op, abs=0.001)
        assert text.plain().get("p99_us") == pytest.approx(exact.plain().get("p99_us"), abs=1)


def test_units_are_converted_and_a_time_is_never_taken_for_a_rate():
    scores = {score.mode: score for score in read_scores(sample("all-modes.json"))}
    assert scores["thrpt"].plain()["ops_per_sec"] == pytest.approx(scores["thrpt"].score * 1000)
    assert scores["avgt"].plain()["micros_per_op"] == pytest.approx(scores["avgt"].score * 1000)
    assert "ops_per_sec" not in scores["avgt"].plain()


def test_an_error_of_nan_is_no_error_and_stays_out_of_json():
    single = read_scores(sample("all-modes.json"))[0]
    assert '"scoreError": "NaN"' in sample("all-modes.json")
    assert single.error is None
    assert "NaN" not in json.dumps(single.plain())


@pytest.mark.parametrize(
    "mangle",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text.rstrip(),
        lambda text: text.replace("±", "?"),
        lambda text: text.replace("±", "Â±"),
        lambda text: text.replace("±", "+-"),
        lambda text: text.replace("  ", "\t"),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: text.replace(".578", ",578").replace(".090", ",090"),
        lambda text: "".join(f"> {line}\n\n" for line in text.splitlines()),
        lambda text: "".join(f"2024-05-01T10:00:00Z \x1b[1m[info]\x1b[0m {line}  \n" for line in text.splitlines()),
    ],
)
def test_a_table_survives_consoles_logs_and_mail(mangle):
    assert read_scores(mangle(TABLE)) == read_scores(TABLE)


def test_each_table_of_a_page_is_read_by_its_own_header():
    page = TABLE + "\nAfter:\n\nBenchmark (valueSize) Mode Cnt Score Error Units\nA.b 128 thrpt 5 1.5 ± 0.1 ops/s\n"
    assert [dict(score.params) for score in read_scores(page)][1:] == [
        {"keyCount": "1000", "multiGetSize": "100"},
        {"valueSize": "128"},
    ]


def test_a_row_that_lacks_a_column_is_refused():
    with pytest.raises(LabError, match="Line 2 does not fit"):
        read_scores(TABLE.replace("N/A", ""))


def test_json_that_was_cut_off_is_refused():
    with pytest.raises(LabError, match="breaks off"):
        read_scores(sample("two-forks.json")[:3000])


def test_other_tools_output_is_not_taken_for_jmh():
    assert not read_scores("readrandom   :       1.0 micros/op 1000000 ops/sec;")
    assert not read_scores('[{"benchmark": "readrandom"}]')


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.integers(0, len(TABLE)))
def test_a_table_cut_anywhere_gives_only_true_figures(length):
    figures = []
    with suppress(LabError):
        figures = [score.plain().get("ops_per_sec") for score in read_scores(TABLE[:length])]
    assert figures == [43496.578, 8089.363][: len(figures)]
