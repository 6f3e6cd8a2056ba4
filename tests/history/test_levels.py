import numpy as np
import pytest

from rockslab.analysis.history.levels import find_levels
from tests.history import simulation
from tests.history.simulation import RUNS, steps_in


def noisy(*levels, seed=0):
    return np.log(levels) + np.random.default_rng(seed).normal(0, 0.01, len(levels))


# The target is 90%. A rate from 150 trials has a standard error of 2.4 points, so the quick case allows two of them.
@pytest.mark.parametrize(("trials", "least"), [(150, 0.85), pytest.param(2000, 0.9, marks=pytest.mark.nightly)])
@pytest.mark.parametrize("kind", simulation.TARGETED_KINDS)
def test_a_step_of_5_percent_in_noise_of_2_percent_is_placed_within_one_run(kind, trials, least):
    assert simulation.placing_rate(kind, trials) >= least


@pytest.mark.parametrize("trials", [100, pytest.param(2000, marks=pytest.mark.nightly)])
@pytest.mark.parametrize("kind", simulation.KINDS)
def test_a_flat_series_seldom_raises_an_alarm(kind, trials):
    assert simulation.false_alarm_rate(kind, trials) <= 0.05


@pytest.mark.parametrize(
    ("levels", "steps"),
    [
        ([1] * 3 + [0.8] * 3 + [1] * 3, [3, 6]),
        ([1] * 4 + [0.8] * 2 + [1] * 3, [4, 6]),
        ([1] * 50 + [0.8] * 2, [50]),
        ([1] * 50 + [0.8], []),
        ([1] * 4 + [0.5] + [1] * 4, []),
        ([1] * 10 + [0.9] * 10 + [0.8] * 10 + [0.7] * 10, [10, 20, 30]),
        ([1] * 20 + [100] * 20 + [95] * 20, [20, 40]),
    ],
)
def test_clear_changes_are_found_exactly(levels, steps):
    assert steps_in(noisy(*levels)) == steps


@pytest.mark.parametrize("place", range(9))
def test_an_odd_run_is_the_only_outlier_wherever_it_is(place):
    assert find_levels(np.exp(noisy(*(0.7 if at == place else 1 for at in range(9))))).outliers == [place]


@pytest.mark.parametrize("count", range(1, 8))
def test_equal_values_are_one_level(count):
    (segment,) = find_levels([5.0] * count).segments
    assert segment.level == pytest.approx(5)


@pytest.mark.parametrize("total", [0.1, 0.3])
def test_a_steady_decline_is_found_but_is_mostly_no_step(total):
    chance = np.random.default_rng(0)
    declines = [simulation.normal(chance) - np.linspace(0, total, RUNS) for _ in range(20)]
    assert all(len(find_levels(np.exp(logs)).segments) > 1 for logs in declines)
    assert sum(bool(steps_in(logs)) for logs in declines) <= 5


def test_the_true_place_is_nearly_always_within_the_reported_range():
    chance = np.random.default_rng(0)
    series = (np.exp(simulation.normal(chance) - 0.05 * (np.arange(RUNS) >= 60)) for _ in range(60))
    last_segments = [find_levels(values).segments[-1] for values in series]
    assert sum(found.surely_before < 60 <= found.surely_within for found in last_segments) >= 58


def test_a_few_runs_have_the_figure_that_a_comparison_gives_them():
    (level,) = find_levels([100, 100, 70]).segments
    assert level[2] == pytest.approx((100 * 100 * 70) ** (1 / 3))
