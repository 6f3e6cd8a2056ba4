"""Findings are declared once, are made rightly, and reach results.json with their codes."""

import ast
import json
import re
from collections import Counter
from string import Formatter

import pytest

from rockslab import PACKAGE
from rockslab.findings import UNCODED, Code, Finding, declared, with_ranges, without_figures
from rockslab.findings.clauses import longer_duration
from rockslab.findings.warnings import Warn
from tests.stored.commands import cli
from tests.stored.test_format import unpacked


@pytest.fixture(scope="module")
def uses():
    """Each mention of a code in the package, with the names of its values where it is called."""
    tables = {type(code).__name__: type(code) for code in declared().values()}
    mentions = []
    for path in PACKAGE.rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text())))
        calls = {node.func: node for node in nodes if isinstance(node, ast.Call)}
        for node in nodes:
            if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") in tables:
                names = {keyword.arg for keyword in calls[node].keywords} if node in calls else None
                mentions.append((tables[node.value.id][node.attr], names))
            elif isinstance(node, ast.Call) and getattr(node.func, "id", "") == "because":  # In rockslab/host/.
                mentions.append((declared()[node.args[0].value], {keyword.arg for keyword in node.keywords}))
    return mentions


def test_no_two_findings_share_a_code():
    declared()
    codes = Counter(code.code for table in Code.__subclasses__() for code in table)
    assert [code for code, count in codes.items() if count > 1] == []


def test_every_code_is_used(uses):
    assert set(declared().values()) - {code for code, _ in uses} == set()


def test_each_finding_is_given_the_values_that_its_words_name(uses):
    for code, names in uses:
        needed = {name for _, name, _, _ in Formatter().parse(code.words) if name}
        assert names is None or None in names or needed <= names, code


def test_no_code_searches_the_words_of_a_finding():
    searches = re.compile(r"\.(text|reason)\.(startswith|endswith|partition|split|lower)\(|\.reason [!=]=")
    assert [path.name for path in PACKAGE.rglob("*.py") if searches.search(path.read_text())] == []


def test_findings_that_differ_in_their_figures_give_one_text_with_ranges():
    swapped = [Warn.HOST_SWAPPED(swapped_bytes=size) for size in (2 << 30, 900 << 20)]
    assert with_ranges(swapped).startswith("The host swapped 900.0 MiB–2.0 GiB.")
    few = [Warn.FEW_REQUESTS(least=100, advice=longer_duration(factor)) for factor in (2, 9)]
    assert without_figures(few[0]) == without_figures(few[1])
    assert with_ranges(few).endswith(
        "Under 100 requests were timed, so p99 is only the slowest of them. Make `duration` 2–9 times as long."
    )
    assert without_figures(Warn.DRIVE_HOT(drive="nvme0n1")) != without_figures(Warn.DRIVE_HOT(drive="nvme1n1"))


def test_an_older_releases_sentences_that_differ_in_their_figures_are_alike():
    busy = [Finding.uncoded("warning", f"Other programs used {cpus} CPUs.") for cpus in (0.2, 1.5)]
    assert without_figures(busy[0]) == without_figures(busy[1]) != without_figures(Finding.uncoded("warning", "Hot."))


def test_a_users_braces_stay_text():
    assert "{drive.__class__}" in Warn.DRIVE_HOT(drive="{drive.__class__}").text


def test_a_code_of_a_later_release_is_shown_by_its_stored_words():
    later = [Finding(code="new", kind="warning", values={"x": x}, text=f"It was {x}.") for x in (1, 2)]
    assert with_ranges(later) == "It was 1."


def test_an_old_run_gets_codes_beside_its_sentences(tmp_path):
    measurements = json.loads(cli("export", unpacked("11.8-nvme", tmp_path), "--json").stdout)["measurements"]
    for measurement in measurements:
        assert [finding["text"] for finding in measurement["findings"]] == measurement["warnings"]
    assert "target-missed" in {finding["code"] for each in measurements for finding in each["findings"]}
    assert UNCODED not in {finding["code"] for each in measurements for finding in each["findings"]}
    sized = [change for change in measurements[0]["deviations"] if change["name"] == "keys"]
    assert [(change["code"], change["values"]) for change in sized] == [("size", {"size": "quick"})]
