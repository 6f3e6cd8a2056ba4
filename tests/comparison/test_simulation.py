"""Seeded simulations of the comparison. With -s they print the rates that docs/performance.md gives."""

import random
from math import exp, sqrt

import pytest

from rockslab.analysis.comparison.groups import Members, trial
from rockslab.analysis.comparison.outliers import odd_places
from rockslab.analysis.comparison.samples import Sample
from rockslab.analysis.comparison.statistics import level
from rockslab.metrics import SPEED
from rockslab.results.steadiness import late_change
from tests.comparison.digests import CASE, ask, groups, host, run, suite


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
        contrasts = [trial(ours, theirs).contrast(1, SPEED, None)]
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
def test_the_interval_holds_the_true_geometric_mean(count):
    def holds(chance):
        low, high = level({unit: [chance.lognormvariate(0, 0.3)] for unit in range(count)}).interval()
        return low <= 1 <= high

    assert 0.94 <= rate(f"interval of {count} holds the true figure", holds, 8000) <= 0.98


NOISES = {
    "normal": lambda chance: chance.gauss(1000, 20),
    "skewed": lambda chance: 1000 * exp(-chance.expovariate(50)),
    "outliers": lambda chance: chance.gauss(1000, 20) * (0.7 if chance.random() < 0.1 else 1),
}


def at_most_5_percent(what, happens, trials=4000):
    """A true rate of exactly 5% passes, within two standard errors of the simulation."""
    assert rate(what, happens, trials) <= 0.05 + 2 * sqrt(0.05 * 0.95 / trials)


def differs(found):
    return any(side.standing.verdict in ("faster", "slower") for side in found.answer.sides)


@pytest.mark.nightly
@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("repeats", [3, 10])
def test_two_equal_machines_are_seldom_called_different(repeats, noise):
    def differ(chance):
        return verdicts(*([[NOISES[noise](chance) for _ in range(repeats)]] for _ in "AB"))

    at_most_5_percent(f"equal machines with {repeats} repeats and {noise} noise called different", differ)


@pytest.mark.nightly
def test_one_host_is_seldom_called_different_from_five_of_its_kind():
    def differ(chance):
        return verdicts(*([draw(chance, 3, level / 1000, 0.005) for level in draw(chance, size)] for size in (1, 5)))

    at_most_5_percent("one host called different from five of its kind", differ)


@pytest.mark.nightly
def test_three_equal_machines_seldom_have_a_winner():
    def has_winner(chance):
        return ask(run({name: host(*draw(chance, 3)) for name in "abc"})).answer.winner

    at_most_5_percent("a winner among 3 equal machines", has_winner, 2000)


@pytest.mark.nightly
@pytest.mark.parametrize(("hosts", "shared"), [(1, 0), (1, 0.05), (4, 0), (4, 0.05)])
def test_equal_sides_seldom_differ_over_five_scenarios(hosts, shared):
    """`shared` noise hits all scenarios alike: a slow host, or with one host a slow repeat."""

    def speeds(chance):
        levels = draw(chance, 3, noise=shared) if hosts == 1 else draw(chance, 1, noise=shared) * 3
        return {f"s{at}": [level * chance.gauss(1, 0.01 * at) for level in levels] for at in range(1, 6)}

    def differ(chance):
        facts = {f"{side}{at}": {"cpu_model": side} for side in "AB" for at in range(hosts)}
        return differs(ask(suite({name: speeds(chance) for name in facts}, facts=facts), by="cpu_model"))

    at_most_5_percent(f"equal sides of {hosts} over 5 scenarios, shared noise {shared}, called different", differ, 2000)


@pytest.mark.nightly
def test_a_gap_of_2_percent_is_seldom_called_equal_within_2_percent():
    def is_equal(chance):
        sides = members("A", [draw(chance, 10, 1.02, 0.01)]), members("B", [draw(chance, 10, 1, 0.01)])
        return trial(*sides).contrast(1, SPEED, 0.02).verdict.startswith("equal")

    at_most_5_percent("a gap of 2% called equal within 2%", is_equal)


@pytest.mark.nightly
def test_the_advised_repeats_mostly_give_the_verdict():
    def is_settled(chance):
        advice = ""
        while not advice.startswith("about"):
            ours, theirs = draw(chance, 4, 1.03), draw(chance, 4)
            advice = (
                ""
                if verdicts([theirs], [ours])
                else trial(members("A", [ours]), members("B", [theirs])).to_settle(1, None)
            )
        more = int(advice.split()[1])
        return verdicts([theirs + draw(chance, more)], [ours + draw(chance, more, 1.03)]) == {"faster"}

    assert rate("a gap of 3% settled by the advised repeats", is_settled, 2000) >= 0.75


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
