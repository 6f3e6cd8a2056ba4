"""Seeded nightly series with 2% noise of several kinds. Run as a module, it prints the table in docs/performance.md."""

import numpy as np

from rockslab.analysis.history.levels import find_levels

RUNS, NOISE, STEP = 100, 0.02, 0.05


def normal(chance):
    return chance.normal(0, NOISE, RUNS)


def skewed(chance):
    """A run is often a little slow, and seldom fast."""
    return NOISE * (1 - chance.exponential(1, RUNS))


def outliers(chance):
    """One run in 25 loses 10% to 40%."""
    return normal(chance) + np.log1p(-chance.uniform(0.1, 0.4, RUNS) * (chance.random(RUNS) < 0.04))


def drift(chance):
    """The level moves steadily by 3%, up or down."""
    return normal(chance) + np.linspace(0, chance.choice([-0.03, 0.03]), RUNS)


def correlated(chance):
    """Each night keeps 30% of the previous night's deviation."""
    values = normal(chance)
    for night in range(1, RUNS):
        values[night] = 0.3 * values[night - 1] + np.sqrt(1 - 0.3**2) * values[night]
    return values


TARGETED_KINDS = (normal, skewed, outliers, drift)
KINDS = (*TARGETED_KINDS, correlated)


def steps_in(logs):
    return [found.first for found in find_levels(1e6 * np.exp(logs)).segments[1:] if not found.is_gradual]


def false_alarm_rate(kind, trials, seed=0):
    chance = np.random.default_rng(seed)
    return np.mean([bool(steps_in(kind(chance))) for _ in range(trials)])


def placing_rate(kind, trials, seed=0):
    """The step goes up or down, and has at least 10 runs on each side."""
    chance, placed = np.random.default_rng(seed), 0
    for _ in range(trials):
        at, size = chance.integers(10, RUNS - 9), np.log1p(chance.choice([-STEP, STEP]))
        placed += any(abs(found - at) <= 1 for found in steps_in(kind(chance) + size * (np.arange(RUNS) >= at)))
    return placed / trials
