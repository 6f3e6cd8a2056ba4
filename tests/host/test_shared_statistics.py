import math
import random

import pytest
from scipy import stats

from rockslab.host import statistics


def sample(count, sigma=1.0):
    dice = random.Random(count)
    return [dice.gauss(10, sigma) for _ in range(count)]


@pytest.mark.parametrize("freedom", [1, 1.3, 2, 3, 4.75, 9, 29, 61.2, 400, 5000, 100_000])
def test_students_t_is_scipys(freedom):
    tails = [0.499, 0.4, 0.2, 0.05, 0.025, 0.02, 0.005, 1e-4, 1e-6, 1e-9, 1e-12]
    ours = [statistics.t_quantile(freedom, tail) for tail in tails]
    assert ours == pytest.approx(stats.t.isf(tails, freedom), rel=1e-8)


@pytest.mark.parametrize(("counts", "trim"), [((2, 3), 0), ((5, 14), 0), ((15, 15), 0.2), ((23, 60), 0.2)])
def test_a_difference_is_scipys_welch_test_or_with_many_values_its_yuen_test(counts, trim):
    values = sample(counts[0]), sample(counts[1], sigma=3)[::-1]
    ours, theirs = map(statistics.trimmed_mean, values)
    expected = stats.ttest_ind(*values, equal_var=False, trim=trim)
    assert ours.centre == pytest.approx(stats.trim_mean(values[0], trim))
    t = (ours.centre - theirs.centre) / math.sqrt(ours.variance + theirs.variance)
    assert t == pytest.approx(expected.statistic)
    freedom = statistics.welch_freedom(ours.variance, ours.freedom, theirs.variance, theirs.freedom)
    assert freedom == pytest.approx(expected.df)


def test_a_few_values_against_many_and_values_that_all_agree_have_the_freedom_of_the_smaller_side():
    assert statistics.welch_freedom(0.1, 2, 5.0, 30) == 2
    assert statistics.welch_freedom(0.0, 7, 0.0, 8) == 7


def test_one_value_has_no_error_and_no_freedom():
    assert statistics.trimmed_mean([3.0]) == (3.0, [0.0], 0)


@pytest.mark.parametrize("count", [3, 8, 20])
def test_a_slope_and_its_error_are_scipys(count):
    expected = stats.linregress(range(count), sample(count))
    assert statistics.slope(sample(count)) == pytest.approx((expected.slope, expected.stderr))
