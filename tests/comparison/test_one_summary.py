"""Fourteen repeats near 100 and two slow ones have one figure, whichever view shows them."""

import csv
import io
import json
import re
from math import exp, log
from statistics import geometric_mean, median

import pytest
from scipy.stats import trim_mean

from rockslab.analysis.comparison.reproduction import verdicts
from rockslab.report.explanation import explanation_as_json, show_explanation
from rockslab.report.page import report_html
from rockslab.report.terminal import show_results
from rockslab.report.views import fio, flash, jmh, paced, sweep, throughput
from rockslab.results.repeats import summary
from tests.benchmarks.generated_fleet import Machine, generate, store
from tests.comparison.test_outputs import cli

RATES = [97, 97, 98, 98, 99, 99, 99, 99, 100, 103, 104, 105, 106, 107, 50, 60]
FIGURE = exp(trim_mean([log(rate) for rate in RATES], 0.2))
OTHER_SUMMARIES = (median(RATES), geometric_mean(RATES), sum(RATES) / len(RATES))


def run_of(*hosts, **variables):
    results = generate([Machine(name) for name in hosts], repeats=len(RATES), **variables)

    def with_rates(host):
        repeats = [each.but(metrics={"ops_per_sec": RATES[each.repeat - 1]}) for each in host.measurements]
        return host.but(measurements=tuple(repeats))

    return results.but(hosts=tuple(map(with_rates, results.hosts)))


def assert_shows_only_the_figure(text):
    numbers = set(re.findall(r"\d+\.\d+", text))
    assert f"{FIGURE:.2f}" in numbers
    assert numbers.isdisjoint(f"{other:.2f}" for other in OTHER_SUMMARIES)


@pytest.mark.parametrize("hosts", ["a", "ab", "abcdef"])
def test_the_terminal_the_page_and_explain_show_it(hosts):
    results = run_of(*hosts)
    page = re.sub(r"(?s)<(script|style|svg).*?</\1>", "", report_html(results))
    for text in (show_results(results), page, show_explanation(results)):
        assert_shows_only_the_figure(text)
    assert explanation_as_json(results)["measurements"][0]["ops_per_sec"] == pytest.approx(FIGURE)


@pytest.mark.parametrize("view", [throughput, flash, paced, fio, jmh], ids=lambda view: view.__name__)
def test_the_view_of_each_engine_shows_it(view):
    results = run_of("a")
    details = {"data_seen": None, "target_reached": None, "fork_ops_per_sec": [90, 110]}
    measurements = [measurement.but(details=details) for measurement in results.measurements]
    assert_shows_only_the_figure(repr(view.tables(measurements, results)))


def test_the_curve_of_a_sweep_goes_through_it():
    results = run_of("a", threads="1,2")
    (chart,) = sweep.charts(results.measurements, results)
    assert [rate for _, rate in chart.traces[0].points] == pytest.approx([FIGURE, FIGURE])
    assert_shows_only_the_figure(repr(chart.table))


def test_verify_judges_it():
    (verdict,) = (each for each in verdicts(run_of("a").measurements) if each.metric == "ops_per_sec")
    assert verdict.ours == pytest.approx(FIGURE)


@pytest.mark.parametrize("hosts", ["a", "ab"])
def test_history_json_and_csv_hold_it_and_a_median_holds_a_median(tmp_path, hosts):
    folder = store(run_of(*hosts), tmp_path)
    (track,) = json.loads(cli("history", "--results-dir", tmp_path, "--json"))["measurements"]
    assert list(track["values"].values()) == pytest.approx([FIGURE])
    group = json.loads(cli("compare", folder, "--json"))["rankings"][0]["groups"][0]
    of_group, of_host = (
        next(csv.DictReader(io.StringIO(cli("compare", folder, "--format", form)))) for form in ("csv", "hosts-csv")
    )
    for row in (group, group["hosts"]["a"], of_group, of_host):
        assert (float(row["estimate"]), float(row["median"])) == pytest.approx((FIGURE, median(RATES)))
    assert geometric_mean([float(of_group["estimate_low"]), float(of_group["estimate_high"])]) == pytest.approx(FIGURE)


@pytest.mark.parametrize(("values", "figure"), [([100], 100), ([0.1] * 3, 0.1), ([0, 4, 90], 4), ([0, 0, 7], 0)])
def test_equal_values_are_kept_exactly_and_with_a_zero_the_median_stands_in(values, figure):
    assert summary(values) == figure
