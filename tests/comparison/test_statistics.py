from math import exp, log

import pytest
from scipy import stats

from rockslab.analysis.comparison import statistics
from rockslab.engines.raw import Command, Reading
from rockslab.results import steadiness

OURS, THEIRS = [103, 99, 108, 104, 110, 101], [98, 97, 100, 95, 99, 96]


def logs(values):
    return [log(value) for value in values]


@pytest.mark.parametrize(
    ("ours", "theirs", "trim"), [(OURS, THEIRS, 0), (OURS[:5], THEIRS, 0), (OURS * 3 + [5], THEIRS * 4, 0.2)]
)
def test_the_ratio_of_independent_groups_has_scipys_interval(ours, theirs, trim):
    expected = stats.ttest_ind(logs(ours), logs(theirs), equal_var=False, trim=trim).confidence_interval(1 - 0.05 / 3)
    assert statistics.independent(ours, theirs).interval(3) == pytest.approx([exp(end) for end in expected])


def test_the_paired_ratio_has_scipys_interval():
    expected = stats.ttest_rel(logs(OURS), logs(THEIRS)).confidence_interval()
    assert statistics.paired(OURS, THEIRS).interval(1) == pytest.approx([exp(end) for end in expected])


def test_variation_within_hosts_is_kept_apart_from_that_between_them():
    steady_hosts_that_differ = [[exp(level)] * 3 for level in (-0.1, 0, 0.1)]
    assert statistics.variation(steady_hosts_that_differ) == pytest.approx((0, 0.1))
    assert statistics.variation([[exp(-0.1), 1, exp(0.1)]] * 4) == pytest.approx((0.1, 0))
    assert statistics.variation([[1.0]]) == (None, None)


def test_outliers_do_not_hide_each_other():
    assert sorted(statistics.extremes(logs([50, 51, 52, *OURS, *THEIRS]), 0.01)) == [0, 1, 2]


def unsteady(benchmark, rates, seconds=60, **expect):
    timeline = tuple((seconds * (index + 1) / len(rates), rate) for index, rate in enumerate(rates))
    reading = Reading(benchmark=benchmark, timelines={"ops_per_sec": timeline})
    return steadiness.warnings(Command(step="step", argv=(), expect=expect), reading)


FALLING = list(range(1000, 400, -10))


def test_a_falling_rate_gets_a_warning_with_its_size():
    assert "fell by 66%" in unsteady("readwhilewriting", FALLING)[0].text
    assert "rose by" in unsteady("paced", FALLING[::-1])[0].text


def test_loads_warm_ups_small_drifts_and_very_short_steps_get_none():
    assert not unsteady("fillrandom", FALLING)
    assert not unsteady("write", FALLING, steady=False)
    assert not unsteady("readrandom", [100, 400, 700] + [1000] * 57)
    assert not unsteady("readrandom", list(range(1000, 940, -1)))
    assert not unsteady("readrandom", FALLING, seconds=3)
    assert not unsteady("readrandom", [0] * 60)
