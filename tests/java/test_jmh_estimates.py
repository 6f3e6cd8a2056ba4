import random
from statistics import fmean

import pytest

from rockslab.report.views.jmh import Estimate, Timed, ratio, verdict

PUBLISHED = Estimate(2.55, (2.48, 2.62))


def timed(forks):
    """One repeat, whose score is the mean of its forks."""
    return Timed(fmean(forks), forks)


def test_the_interval_of_a_ratio_holds_the_truth_95_times_in_100():
    draw = random.Random(1)
    intervals = [
        ratio(timed([draw.gauss(100, 8) for _ in range(4)]), timed([draw.gauss(250, 5) for _ in range(4)])).interval
        for _ in range(2000)
    ]
    assert sum(low <= 2.5 <= high for low, high in intervals) / 2000 == pytest.approx(0.95, abs=0.015)


def test_one_fork_gives_a_ratio_but_no_interval():
    assert ratio(timed([100.0]), timed([100.0, 300.0])) == (pytest.approx(2.0), None)


@pytest.mark.parametrize(
    ("interval", "published", "expected"),
    [
        (None, PUBLISHED, "needs 2 forks"),
        ((2.4, 2.7), PUBLISHED, "faster; fits published"),
        ((1.02, 1.1), PUBLISHED, "faster; below published"),
        ((0.9, 1.1), PUBLISHED, "no clear change; below published"),
        ((3.0, 3.5), PUBLISHED, "faster; above published"),
        ((0.5, 9.0), PUBLISHED, "too noisy to judge"),
        ((0.7, 0.9), None, "slower"),
    ],
)
def test_a_verdict_claims_no_more_than_the_interval_shows(interval, published, expected):
    assert verdict(Estimate(1.0, interval), published) == expected
