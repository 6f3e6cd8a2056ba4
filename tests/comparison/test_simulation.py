"""Seeded simulations of the comparison. With -s they print the rates that docs/compare.md gives."""

import random
from math import sqrt

import pytest

from rockslab.comparison.groups import Members, trial
from rockslab.comparison.metrics import sense_of
from rockslab.comparison.outliers import odd_places
from rockslab.comparison.samples import Sample
from rockslab.comparison.statistics import median_interval
from rockslab.results.steadiness import late_change
from tests.comparison.digests import CASE, ask, groups, host, run


def rate(what, happens, trials):
    chance = random.Random(1)
    share = sum(bool(happens(chance)) for _ in range(trials)) / trials
    print(f"{what}: {share:.1%} of {trials:,}")
    return share


def draw(chance, count, speed=1.0, noise=0.02):
    return [chance.gauss(1000 * speed, 1000 * speed * noise) for _ in range(count)]


def verdicts(*kinds):
    """Each kind is a list of hosts' repeats. Two kinds skip the sorting into groups, which takes most of the time."""
    if len(kinds) > 2:
        hosts = {f"{k}.{h}": host(*one, cpu_model=str(k)) for k, kind in enumerate(kinds) for h, one in enumerate(kind)}
        contrasts = [group.contrast for group in groups(ask(run(hosts), by="cpu_model")).values() if group.contrast]
    else:
        theirs, ours = (members(name, kind) for name, kind in zip("AB", kinds, strict=True))
        contrasts = [trial(ours, theirs, by_host=False).contrast(1, sense_of("ops_per_sec"))]
    return {contrast.verdict for contrast in contrasts} - {"cannot tell"}


def members(name, kind):
    samples = [
        Sample(f"{name}{at}", "run", CASE, entry, {}) for at, one in enumerate(kind) for entry in host(*one).entries
    ]
    return Members(name, samples, "ops_per_sec")


def measured_once(values):
    return [[value] for value in values]


@pytest.mark.parametrize(
    ("sizes", "trials"), [((5, 5), 3000), ((2, 8), 1000), ((3, 4), 1000), ((20, 20), 1000), ((5,) * 6, 500)]
)
def test_equal_kinds_are_called_different_at_most_5_percent_of_the_time(sizes, trials):
    def differ(chance):
        return verdicts(*(measured_once(draw(chance, size)) for size in sizes))

    assert rate(f"equal kinds of {sizes} hosts called different", differ, trials) <= 0.05


def test_repeats_do_not_pass_for_more_hosts():
    def differ(chance):
        return verdicts(*([draw(chance, 5, level / 1000, 0.002) for level in draw(chance, 5)] for _ in "AB"))

    assert rate("equal kinds with 5 close repeats a host called different", differ, 1000) <= 0.05


def test_5_percent_at_2_percent_noise_with_5_hosts_a_side_is_found_85_percent_of_the_time():
    def found(chance):
        return verdicts(measured_once(draw(chance, 5)), measured_once(draw(chance, 5, 1.05))) == {"faster"}

    assert rate("5% found", found, 3000) >= 0.85


@pytest.mark.parametrize("count", [3, 6, 30])
def test_the_interval_holds_the_true_median(count):
    def holds(chance):
        low, high = median_interval([chance.lognormvariate(0, 0.3) for _ in range(count)])
        return low <= 1 <= high

    assert 0.94 <= rate(f"interval of {count} holds the median", holds, 2000) <= 0.98


@pytest.mark.parametrize("count", [3, 6, 20, 60])
def test_healthy_hosts_are_seldom_called_outliers(count):
    assert rate(f"an outlier among {count} healthy", lambda chance: odd_places(draw(chance, count)), 1000) <= 0.015


def test_a_host_20_percent_slow_among_ten_is_found():
    def found(chance):
        return 0 in odd_places([*draw(chance, 1, 0.8), *draw(chance, 9)])

    assert rate("20% slow among 10 found", found, 1000) >= 0.95


def timeline(chance, points, noise, memory=0.0, shape=lambda share: 1):
    wander, line = chance.gauss(0, noise), []
    for point in range(1, points + 1):
        wander = memory * wander + chance.gauss(0, noise * sqrt(1 - memory**2))
        line.append((point / 2, 1000 * shape(point / points) * max(0, 1 + wander)))
    return tuple(line)


@pytest.mark.parametrize(("points", "memory", "most"), [(20, 0, 0.005), (20, 0.5, 0.03), (60, 0.7, 0.02)])
def test_a_noisy_steady_rate_is_seldom_flagged(points, memory, most):
    def flagged(chance):
        return late_change(timeline(chance, points, 0.2, memory))

    assert rate(f"steady, {points} points, correlation {memory}, flagged", flagged, 1000) <= most


@pytest.mark.parametrize(
    ("name", "shape"), [("slope", lambda share: 1 - 0.4 * share), ("cliff", lambda share: 1 if share < 0.7 else 0.6)]
)
def test_a_rate_that_still_falls_is_flagged(name, shape):
    assert rate(name, lambda chance: (late_change(timeline(chance, 60, 0.04, 0, shape)) or 0) < 0, 300) >= 0.9
