import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rockslab.engines.db_bench import ENGINE
from rockslab.engines.db_bench.output import Tick, results
from rockslab.engines.db_bench.timeline import throughput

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
    assert dict(throughput(ticks)) == {second: 200 if second <= 20 else 150 for second in range(1, 41)}
