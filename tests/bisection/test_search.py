"""The search, on seeded noise."""

import random
from collections import Counter
from math import exp

import pytest

from rockslab.analysis.bisection.history import History
from rockslab.analysis.bisection.search import Search, UnusableError
from rockslab.report.bisection import Bisection


def search(speeds, seed=0, noise=0.03, broken=(), drift=0.0):
    chance, clock = random.Random(seed), iter(range(10**9))

    def measure(commits, batch):
        for commit in set(commits) & set(map(str, broken)):
            raise UnusableError(commit, "does not build")
        turns = [
            [speeds[int(one)] * exp(chance.gauss(0, noise) + drift * next(clock)) for one in commits] for _ in range(4)
        ]
        return [list(values) for values in zip(*turns, strict=True)]

    return Search([str(place) for place in range(len(speeds))], measure, batches=6).run()


def stepped(at, by=0.9, length=200):
    return [1.0] * at + [by] * (length - at)


@pytest.mark.parametrize("by", [0.9, 1.1])
def test_a_ten_percent_step_at_three_percent_noise_is_found_in_95_percent_of_200_trials(by):
    places = [random.Random(seed).randrange(1, 200) for seed in range(200)]
    outcomes = [search(stepped(at, by), seed) for seed, at in enumerate(places)]
    counts = Counter((one.verdict, one.first_bad == at) for one, at in zip(outcomes, places, strict=True))
    print(counts)
    assert counts["commit", True] >= 190
    assert not counts["commit", False]


def test_without_a_step_there_is_no_culprit():
    verdicts = Counter(search([1.0] * 200, seed).verdict for seed in range(200))
    print(verdicts)
    assert not verdicts["commit"]
    assert verdicts["no difference"] >= 195


def test_a_host_that_slows_down_by_more_than_the_step_does_not_mislead():
    assert search(stepped(150), drift=-0.002)[:3] == ("commit", 149, 150)


def test_commits_that_do_not_build_are_passed():
    assert search(stepped(20), broken=range(60, 140))[:3] == ("commit", 19, 20)


def test_a_step_among_broken_commits_ends_in_their_range():
    assert search(stepped(100), broken=range(98, 102))[:3] == ("range", 97, 102)


def test_a_slope_names_no_commit():
    assert search([1 - place / 1000 for place in range(200)], noise=0.01).verdict == "range"


def test_a_change_on_the_good_ends_own_branch_names_the_commit_that_the_bad_end_lacks():
    commits = list("012345")
    history = History(commits, dict.fromkeys(commits, "<b>"), base=3)
    found = Bisection("s", "ops_per_sec", history, search(stepped(2, length=6)))
    assert (found.plain()["commit"], "lacks it" in found.conclusion()[0]) == ("1", True)
    assert "<b>" not in found.html()
