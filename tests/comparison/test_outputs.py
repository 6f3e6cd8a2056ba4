import csv
import io
import json
import re
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt

from rockslab.cli import lab as rockslab
from rockslab.errors import LabError
from rockslab.findings.warnings import Missed, Warn
from rockslab.report.page import report_html
from rockslab.report.terminal import show_results
from tests.benchmarks.fleet_report import fleet
from tests.benchmarks.generated_fleet import Machine, generate, store

MARKUP = "<img src=x onerror=\"document.title='ran'\"> $a^b$ | *c* [d](http://e) \x1b[2J"
FORMULA = "=1+1"


def cli(*arguments):
    return CliRunner().invoke(rockslab, list(map(str, arguments)), catch_exceptions=False).stdout


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    machines = [Machine(f"h{at}", facts={"cpu_model": MARKUP if at < 4 else FORMULA}) for at in range(6)]
    machines += [
        Machine(MARKUP, 0.5, {"cpu_model": MARKUP}, drive={"firmware": MARKUP}),
        Machine(FORMULA, error=MARKUP),
    ]
    return store(generate(machines, repeats=2), tmp_path_factory.mktemp("runs"))


def test_json_has_the_groups_the_outlier_and_the_dead_host(awkward):
    found = json.loads(cli("compare", awkward, "--json"))
    (ranking,) = found["rankings"]
    assert {group["name"]: group["samples"] for group in ranking["groups"]} == {MARKUP: 10, FORMULA: 4}
    assert ranking["outliers"][0]["host"] == MARKUP
    assert {"fact": "drive_firmware", "value": MARKUP, "peers": "1.0"} in ranking["outliers"][0]["differences"]
    assert found["hosts"][FORMULA]["troubles"] == [f"unreachable. {MARKUP}"]


def test_names_cannot_steer_the_terminal(awkward):
    text = cli("compare", awkward) + cli("compare", awkward, "--facts")
    assert "[d](http://e)  [2J" in text
    assert "\x1b" not in text


@pytest.mark.parametrize(("form", "count"), [("csv", 2), ("hosts-csv", 8)])
def test_names_are_no_formulas_in_csv(awkward, form, count):
    rows = list(csv.DictReader(io.StringIO(cli("compare", awkward, "--format", form))))
    cells = {cell for row in rows for cell in row.values()}
    assert len(rows) == count
    assert f"'{FORMULA}" in cells
    assert FORMULA not in cells


def test_names_are_no_markup_in_markdown(awkward):
    html = MarkdownIt().enable("table").render(cli("compare", awkward, "--format", "markdown"))
    assert not re.search("<(img|a|em)\\b", html)
    assert re.search(r"<td[^>]*>&lt;img .* \$a\^b\$ \| \*c\* \[d\]\(http://e\)  \[2J</td>", html)


def test_names_are_no_markup_in_the_page(awkward, browser):
    page = browser.new_page()
    page.goto("file://" + cli("report", awkward, "--by", "cpu_model").strip())
    assert page.locator("img, body a").count() == 0
    assert page.locator(".outliers td").first.text_content() == MARKUP
    page.close()


def test_a_copy_of_a_run_adds_no_samples(awkward, tmp_path):
    copy = shutil.copytree(awkward, tmp_path / "copy")
    once, twice = (json.loads(cli("compare", *runs, "--json")) for runs in ([awkward], [awkward, copy, awkward]))
    assert once["rankings"] == twice["rankings"]


def test_a_report_never_overwrites_what_is_no_page(awkward):
    with pytest.raises(LabError, match="Nothing was changed"):
        cli("report", awkward, "-o", awkward / "results.json")


def test_a_run_without_results_is_refused_with_the_reason(tmp_path):
    with pytest.raises(LabError, match=r"a: unreachable\. No route"):
        cli("compare", store(generate([Machine("a", error="No route")]), tmp_path))


@pytest.fixture(scope="module")
def big_run():
    return generate(fleet(500))


def test_the_summary_of_500_hosts_fits_a_screen_and_names_the_sick(big_run):
    text = show_results(big_run)
    assert len(text.splitlines()) < 55
    assert "Host (generated-249, generated-499): unreachable" in text
    assert set(re.findall(r"Outlier \(generated-(\d+)\): It is slower", text)) == {"50", "151", "252", "353", "454"}
    assert "governor is powersave (peers: performance)" in text


def test_the_page_of_500_hosts_is_short_and_sorts_and_filters(big_run, browser):
    page, errors = browser.new_page(viewport={"width": 1200, "height": 800}), []
    page.on("pageerror", lambda error: errors.append(error))
    page.set_content(report_html(big_run))

    def column(index):
        return page.locator(f"#hosts tbody tr:not([hidden]) > td:nth-child({index})").all_text_contents()

    assert page.evaluate("document.body.scrollHeight") < 3500
    assert page.locator("#answer circle").count() == 498
    for descending in (False, True):
        page.locator("#hosts th.number button").first.click()
        *numbers, last_but_one, last = column(4)
        rates = [int(number.replace(",", "")) for number in numbers]
        assert rates == sorted(rates, reverse=descending)
        assert last_but_one == last == "–"
    page.locator("#hosts th button").first.click()
    assert [text.split()[0] for text in column(1)[8:11]] == ["generated-8", "generated-9", "generated-10"]
    page.fill("#host-filter", "POWERSAVE")
    assert column(3) == ["outlier"]
    page.locator("#hosts tr:not([hidden]) summary").click()
    assert page.locator("#hosts dd", has_text="powersave").is_visible()
    assert not errors
    page.close()


def test_one_host_with_repeats_gets_intervals():
    assert "95% interval" in show_results(generate([Machine("a")], repeats=3))


def test_light_commands_and_a_single_measurement_import_nothing_heavy(awkward):
    script = f"""
import sys
from tests.benchmarks.generated_fleet import Machine, generate
from rockslab.cli import lab
from rockslab.report.terminal import show_results
for arguments in (["--help"], ["render", "inmem-point-10k"], ["list", "--results-dir", {str(awkward.parent)!r}]):
    lab(arguments, standalone_mode=False)
show_results(generate([Machine("a")]))
print({{"scipy", "numpy"}} & set(sys.modules))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout.splitlines()[-1] == "set()"


def test_a_fleets_summary_names_every_host_that_fails_a_threshold():
    results = generate(fleet(8))
    failing = []
    for at, host in enumerate(results.hosts[:6]):
        miss = Missed.THRESHOLD_MISSED(step="read", shortfall=f"{at} IOPS is under 9")
        failing.append(host.but(measurements=(host.measurements[0].but(findings=(miss,)),)))
    text = " ".join(show_results(results.but(hosts=(*failing, *results.hosts[6:]))).split())
    assert f"Failed ({', '.join(host.name for host in failing)}): read fails: 0 IOPS is under 9" in text


def test_warnings_that_differ_only_in_their_figures_are_one_with_a_range():
    results = generate([Machine("a"), Machine("b")])
    warnings = (
        Warn.CUT_SHORT(keys=900, seconds=5),
        Warn.CUT_SHORT(keys=1200, seconds=5),
    )
    hosts = [
        host.but(measurements=(host.measurements[0].but(findings=(warning,)),))
        for host, warning in zip(results.hosts, warnings, strict=True)
    ]
    assert "at least 900–1,200 keys in 5 s" in " ".join(show_results(results.but(hosts=tuple(hosts))).split())


def test_json_gives_the_answer_a_kind_and_its_notes_and_caveats_codes(tmp_path):
    run = store(generate([Machine("a"), Machine("b", 2)], repeats=3), tmp_path)
    document = json.loads(cli("compare", run, run, "--json"))
    answer = document["answer"]
    assert (answer["kind"], answer["sides"][0]["standing"]["kind"]) == ("winner", "above")
    for findings, sentences, code in (
        (document["findings"], document["notes"], "run-named-again"),
        (answer["findings"], answer["caveats"], "one-machine-each"),
    ):
        assert [finding["text"] for finding in findings] == sentences
        assert findings[-1]["code"] == code
    assert cli("compare", run, run, "--format", "markdown").count("counts once") == 1
