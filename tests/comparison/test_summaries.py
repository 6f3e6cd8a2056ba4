"""A summary fits a screen, in the terminal and in Markdown, and exports take several runs."""

import csv
import io
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from rockslab.phrases import show_micros
from rockslab.report.markdown import as_markdown
from rockslab.report.page import report_html
from rockslab.report.remarks import Remark
from rockslab.report.summary import Summary
from rockslab.report.table import Row, Table, show_table
from rockslab.report.terminal import show_results
from rockslab.results.derive import derive
from tests.benchmarks.generated_fleet import Machine, generate, store
from tests.comparison.test_outputs import cli
from tests.stored.test_verdicts import RUNS, unpacked

NAMES = sorted(path.name.removesuffix(".tar.xz") for path in RUNS.glob("*.tar.xz"))


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    return {name: derive(unpacked(name, tmp_path_factory.mktemp("run"))) for name in NAMES}


@pytest.mark.parametrize("name", NAMES)
def test_a_summary_has_at_most_one_table_and_fits_a_screen(stored, monkeypatch, name):
    monkeypatch.setenv("COLUMNS", "110")
    text = show_results(stored[name])
    assert text.count("\n──") == any(measurement.valid for measurement in stored[name].measurements)
    assert len(text.splitlines()) <= 40
    assert "waits for each operation" not in text


@pytest.mark.parametrize("name", NAMES)
def test_a_narrow_terminal_loses_no_figure_of_the_full_summary(stored, monkeypatch, name):
    figures = {}
    for width in (500, 60):
        monkeypatch.setenv("COLUMNS", str(width))
        text = show_results(stored[name], in_full=True)
        assert max(len(line) for line in text.splitlines() if "`" not in line and " " in line.strip()) <= width
        figures[width] = set(re.findall(r"(?<!\S)[\d,.]+%?(?!\S)", text))
    assert figures[500] <= figures[60]


cells = st.text("ab1, ", max_size=45)


@given(
    st.integers(1, 9).flatmap(lambda count: st.lists(st.tuples(*[cells] * count), min_size=2, max_size=4)), st.data()
)
def test_no_table_is_wider_than_the_terminal_or_loses_a_character(rows, data):
    width, text_columns = data.draw(st.integers(46, 120)), data.draw(st.integers(0, len(rows[0])))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COLUMNS", str(width))
        text = show_table(Table("", rows[0], [Row(row) for row in rows[1:]], text_columns=text_columns))
    assert max(map(len, text.splitlines()), default=0) <= width
    assert text.count("1") >= str(rows).count("1")


def test_a_published_suite_leads_with_our_figure_beside_the_published_one(stored):
    results = stored["7.8.3-example"]
    opening = "inmem-point-10k gave 615,063 ops/s, beside a published 7,054,002 ops/s for different work."
    assert show_results(results).split("\n\n")[1].startswith(opening)
    page = report_html(results)
    assert '<circle class="published"' in page
    assert f"ansible-playbook rockslab.lab.bench -e rerun={results.run.id}" in page


def test_a_paced_load_that_reached_its_target_has_its_p99_in_the_one_table(stored):
    (host,) = stored["paced-stalls"].hosts
    (missed,) = host.measurements
    reached = missed.but(details=missed.details | {"target_reached": True})
    assert "8.36 s" not in show_results(stored["paced-stalls"])
    assert "23,599  8.36 s" in show_results(stored["paced-stalls"].but(hosts=(host.but(measurements=(reached,)),)))


def test_a_comparable_figure_gets_its_ratio(stored):
    (host,) = stored["7.8.3-example"].hosts
    comparable = host.but(measurements=tuple(measurement.but(comparable=True) for measurement in host.measurements))
    text = show_results(stored["7.8.3-example"].but(hosts=(comparable,)))
    assert "gave 615,063 ops/s, which is 0.09× the published 7,054,002 ops/s." in text


@pytest.mark.parametrize(("speed", "unit", "other_unit"), [(1.8, "%", "×"), (2.2, "×", "%")])
def test_a_change_and_its_interval_have_one_unit(tmp_path, speed, unit, other_unit):
    run = store(generate([Machine("old"), Machine("new", speed)], noise=0.15, repeats=4), tmp_path)
    answer = json.loads(cli("compare", run, "--by", "host", "--json"))["answer"]
    low, high = answer["sides"][0]["standing"]["interval"]
    assert low < 2 < high
    sentence = answer["sentences"][0].replace("95%", "")
    assert (sentence.count(unit), sentence.count(other_unit)) == (3, 0)


@pytest.mark.parametrize(
    ("micros", "shown"),
    [(0, "0 µs"), (0.5, "0.500 µs"), (99.97, "100 µs"), (999.7, "1.00 ms"), (250_000, "250 ms"), (8_355_054, "8.36 s")],
)
def test_a_time_has_the_unit_that_people_use(micros, shown):
    assert show_micros(micros) == shown


def test_markdown_is_short_and_has_a_table(stored):
    text = cli("show", stored["fleet-ab-sweep"].path, "--format", "markdown")
    assert len(text.splitlines()) < 30
    assert MarkdownIt().enable("table").render(text).count("<table>") == 1


@given(st.text("`<b>*\\[](x) \n", max_size=20))
def test_markdown_keeps_the_labs_code_and_a_users_text_is_no_markup(name):
    summary = Summary("run", [f"Host {name} is slow. Raise `keys`."], [], [Remark("warning", name, "Raise `repeats`.")])
    html = MarkdownIt().render(as_markdown(summary))
    assert "Raise <code>repeats</code>." in html
    assert set(re.findall(r"<(\w+)", html)) == {"h3", "p", "ul", "li", "code"}


def test_an_export_of_several_runs_tells_their_rows_apart(stored):
    drives, example = stored["two-drives-cached"], stored["7.8.3-example"]
    rows = list(csv.DictReader(io.StringIO(cli("export", drives.path, example.path, drives.path))))
    assert [row["run"] for row in rows] == [drives.run.id] * 10 + [example.run.id]
    about = {(row["host"], row["group"], row["size"], row["keys"]) for row in rows}
    assert about == {
        ("fast", "drive_fast", "quick", "500000"),
        ("slow", "drive_slow", "quick", "500000"),
        ("localhost", "", "quick", "200000"),
    }
    assert len({row["drive"] for row in rows}) == 3
    documents = json.loads(cli("export", drives.path, example.path, "--json"))
    assert [document["run"] for document in documents] == [drives.run.id, example.run.id]
    assert len(cli("export", drives.path, example.path, "--format", "tsv").splitlines()) == 12
