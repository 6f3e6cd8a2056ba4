"""The tuner's search, on a simulated host whose truth is known."""

import random
from math import exp, prod
from typing import NamedTuple

import pytest

from rockslab.analysis.tuner.search import OptionSearch
from rockslab.errors import LabError

HOUR = 3600


class Change(NamedTuple):
    knob: str
    factor: float = 1
    is_indicated: bool = False


class Host:
    """Each trial takes ten seconds. The host's speed drifts from run to run, and each trial has its own noise."""

    def __init__(self, seed, changes, noise=0.05, speed=None):
        self.random, self.changes, self.noise = random.Random(seed), changes, noise
        self.speed = speed or (lambda side: prod(change.factor for change in side))
        self.runs, self.trials = [], 0

    def proposals(self, side):
        return [change for change in self.changes if change.knob not in {taken.knob for taken in side}]

    def is_possible(self, side):
        return bool(side)

    def measure(self, sides, repeats, stage):
        self.runs.append((stage, list(sides)))
        self.trials += len(sides) * repeats
        drift = exp(self.random.gauss(0, 0.15))
        return [[self.speed(side) * drift * self.luck() for _ in range(repeats) if self.speed(side)] for side in sides]

    def luck(self):
        return exp(self.random.gauss(0, self.noise))

    def seconds_spent(self):
        return 15 * len(self.runs) + 10 * self.trials

    def seconds_for(self, trials):
        return 15 + 10 * trials


class HostWithHiccups(Host):
    def luck(self):
        return super().luck() * (0.6 if self.random.random() < 0.1 else 1)


IDLE = [Change(f"idle {number}", is_indicated=number < 3) for number in range(8)]
PLANTED = [Change("a", 1.6, True), Change("b", 1.3), Change("c", 1.2)]


def knobs(tuned):
    return {change.knob for change in tuned.changes}


@pytest.mark.parametrize(("kind", "noise"), [(Host, 0.01), (Host, 0.05), (Host, 0.2), (HostWithHiccups, 0.03)])
def test_a_configuration_that_cannot_be_improved_is_seldom_said_to_gain(kind, noise):
    claims = sum(bool(OptionSearch(kind(seed, IDLE, noise), HOUR).run().changes) for seed in range(1000))
    print(f"{kind.__name__}, noise {noise:.0%}: {claims} claims in 1,000")
    assert claims <= 50


def test_planted_gains_are_found_and_idle_changes_are_dropped():
    searches = [OptionSearch(Host(seed, [*PLANTED, *IDLE[:5], Change("bad", 0.7)]), HOUR).run() for seed in range(200)]
    assert sum(knobs(tuned) >= {"a", "b", "c"} for tuned in searches) >= 180
    assert sum(len(knobs(tuned) - {"a", "b", "c"}) for tuned in searches) <= 0.1 * 5 * len(searches)
    assert not any("bad" in knobs(tuned) for tuned in searches)


def test_the_interval_holds_the_true_gain_of_the_winner_although_the_winner_was_chosen_for_its_luck():
    searches = [OptionSearch(Host(seed, [Change("a", 1.08), *IDLE], 0.08), HOUR).run() for seed in range(400)]
    confirmed = [tuned for tuned in searches if tuned.interval]
    holding = [tuned for tuned in confirmed if tuned.interval[0] < 1.08 and tuned.interval[1] > 1]
    assert len(confirmed) > 100
    assert len(holding) >= 0.94 * len(confirmed)


def test_a_gain_that_another_fault_hides_is_found_in_a_later_round():
    def speed(side):
        taken = {change.knob for change in side}
        return 1 if "first" not in taken else 3 if "second" in taken else 1.5

    tuned = OptionSearch(Host(1, [Change("second"), Change("first")], 0.005, speed), HOUR).run()
    assert knobs(tuned) == {"first", "second"}
    assert tuned.ratio == pytest.approx(3, rel=0.03)


def test_changes_that_together_double_the_speed_are_not_raced_one_by_one_against_the_slow_original():
    host = Host(1, [Change("a", 3, True), Change("b", 2, True), Change("idle", 1, True)], 0.01)
    assert knobs(OptionSearch(host, HOUR).run()) == {"a", "b"}
    assert [stage for stage, sides in host.runs if () in sides] == ["original", "confirmation"]


def test_of_two_changes_that_stand_in_for_each_other_one_is_kept():
    either = [Change("a", is_indicated=True), Change("b", is_indicated=True), Change("c", is_indicated=True)]

    def speed(side):
        taken = {change.knob for change in side}
        return (2 if taken & {"a", "b"} else 1) * (1.5 if "c" in taken else 1)

    assert knobs(OptionSearch(Host(1, either, 0.005, speed), HOUR).run()) in ({"a", "c"}, {"b", "c"})


def test_a_change_that_is_ruled_out_is_never_chosen():
    assert knobs(OptionSearch(Host(1, [Change("invalid", 0, True), *PLANTED], 0.01), HOUR).run()) == {"a", "b", "c"}


@pytest.mark.parametrize("budget", range(170, 900, 30))
def test_a_search_keeps_to_its_budget_and_always_ends_with_a_fresh_comparison(budget):
    host = Host(budget, [*PLANTED, *IDLE], 0.02)
    tuned = OptionSearch(host, budget).run()
    assert host.seconds_spent() <= budget
    assert "a" in knobs(tuned)
    assert host.runs[-1] == ("confirmation", [(), tuned.changes])
    assert tuned.ran_out_of_time or knobs(tuned) >= {"a", "b", "c"}


def test_a_budget_too_short_to_confirm_anything_is_refused_after_one_trial():
    host = Host(1, PLANTED)
    with pytest.raises(LabError, match=r"cannot both find a change and confirm it\. A usual search needs budget=10m"):
        OptionSearch(host, 100).run()
    assert host.trials == 1
