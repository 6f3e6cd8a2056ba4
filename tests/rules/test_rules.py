"""Each rule, on a real plan with rates and times that the test chooses."""

import random
from math import exp

import pytest

from rockslab.errors import LabError
from rockslab.host.runner.rates import warm_up
from rockslab.plan.budget import sized
from rockslab.plan.planner import make_plan
from rockslab.plan.request import make_request
from rockslab.report.plan_summary import show_plan
from rockslab.request.settings import Settings
from rockslab.results.decisions import read_decision
from tests.planning import GIB, flags_of, host, planned
from tests.rules.simulation import plan_of, play

READ = "standard-readrandom"


def threads_of(series):
    return int(flags_of(series)["run"]["threads"])


@pytest.mark.parametrize(
    ("rate_at", "best", "most_tried", "falls_short"),
    [
        (lambda threads: min(threads, 8), 8, 64, False),
        (lambda threads: {1: 10, 2: 6, 4: 7, 8: 9, 16: 14, 32: 20}.get(threads, 15), 32, 128, False),
        (lambda threads: 100 + threads / 100, 1, 64, False),
        (lambda threads: threads, 128, 128, True),
    ],
    ids=["a plateau", "a dip before the peak", "a gain too small to count", "still rising"],
)
def test_threads_best_measures_with_the_fewest_threads_near_the_peak(rate_at, best, most_tried, falls_short):
    plan = plan_of(scenarios=READ, threads="best", repeats=2)
    ran, (decision,) = play(plan, lambda series: {"rates": [rate_at(threads_of(series))]})
    assert [threads_of(series) for series in ran if not series.trial] == [best, best]
    assert (max(map(threads_of, ran)), decision.falls_short) == (most_tried, falls_short)


def test_a_count_of_threads_that_fails_is_not_chosen():
    plan = plan_of(scenarios=READ, threads="best")
    ran, _ = play(plan, lambda series: threads_of(series) <= 4 and {"rates": [threads_of(series)]})
    assert threads_of(ran[-1]) == 4


@pytest.mark.parametrize(
    ("needs", "durations", "falls_short"),
    [(0, [20, 20], False), (100, [20, 60, 180, 180], False), (1000, [20, 60, 180, 540, 540], True)],
)
def test_duration_auto_keeps_the_first_duration_that_is_steady(needs, durations, falls_short):
    plan = plan_of(scenarios=READ, duration="auto", memory_share="no", repeats=2)
    ran, decisions = play(
        plan, lambda series: {"rates": [1], "trend": -0.2 if series.choice["duration"] < needs else 0}
    )
    assert [int(flags_of(series)["run"]["duration"]) for series in ran] == durations
    assert decisions[-1].falls_short == falls_short


def test_duration_auto_tries_no_duration_whose_writes_would_outgrow_the_disk(tmp_path):
    (tmp_path / "grows.yml").write_text("steps: {add: {flags: {benchmarks: appendrandom, num: 1000, duration: 10}}}")
    series = planned(tmp_path / "grows.yml", [host(free=12 * GIB)], duration="auto", baseline=False)
    assert [found.choice["duration"] for found in series] == [20, 60, 180]


def test_precision_gives_the_repeats_to_the_noisy_scenario():
    plan, dice = plan_of(scenarios=f"{READ},standard-fwdrange", precision="2%"), random.Random(1)
    ran, decisions = play(plan, lambda series: {"rates": [exp(dice.gauss(0, 0.001 if series.work else 0.2))]})
    assert [sum(series.work == work for series in ran) for work in (0, 1)] == [40, 4]
    assert [decision.falls_short for decision in decisions] == [False, True]


def test_precision_does_not_go_on_with_a_step_that_always_fails():
    ran, (decision,) = play(plan_of(scenarios=READ, precision="2%"), lambda series: None)
    assert (len(ran), decision.falls_short) == (4, True)


def test_precision_is_not_reached_while_one_of_two_builds_always_fails():
    plan = plan_of(scenarios=READ, precision="2%", rocksdb="7.8.3,9.10.0")
    ran, (decision,) = play(plan, lambda series: "7.8.3" in series.build and {"rates": [1000]})
    assert (len(ran), decision.falls_short) == (8, True)


def batches(rate_at, noise, dice):
    return [rate_at(index) * exp(dice.gauss(0, noise)) for index in range(20)]


def test_a_planted_warm_up_is_cut_and_a_flat_rate_is_steady_and_a_falling_one_is_not():
    dice = random.Random(1)
    for _ in range(50):
        warm = warm_up(batches(lambda index: 0.5 if index < 5 else 1, 0.01, dice), 2)
        assert (10 <= warm.seconds <= 20, warm.is_steady) == (True, True)
        assert warm.later_rate_share == pytest.approx(1 / 0.875, rel=0.02)
        assert warm_up(batches(lambda index: 1, 0.01, dice), 2).is_steady
        assert not warm_up(batches(lambda index: 1 - index / 80, 0.01, dice), 2).is_steady


def within_budget(scenarios=READ, paces=None, **variables):
    variables |= {"scenarios": scenarios, "baseline": False}
    request, works = sized(make_request(Settings.read(variables, "Variables")), [host()], paces or {})
    return make_plan("run", request, works, host(), builds={})


@pytest.mark.parametrize("slowness", [0.2, 1, 4])
def test_a_budget_is_mostly_used_and_never_passed_even_if_the_guess_was_wrong(slowness):
    def seconds_of(series):
        timed = int(flags_of(series)["run"]["duration"])
        return timed + slowness * (series.guessed_seconds - timed)

    ran, _ = play(within_budget(budget="1h"), lambda series: {"rates": [1]}, seconds_of)
    assert 0.7 * 3600 <= sum(map(seconds_of, ran)) <= 3600


def test_a_budget_keeps_what_the_user_set_and_says_what_it_chose():
    plan = within_budget(budget="1h", keys="1M", size="quick")
    assert flags_of(plan.series[0])["load"]["num"] == "1000000"
    assert "the lab chose steps of 7 min" in plan.findings[0].text
    assert "gave up the scenario's duration of 30 min" in plan.findings[1].text


def test_a_host_that_was_slow_in_an_earlier_run_gets_fewer_keys():
    plans = [within_budget(budget="1h", paces={READ: pace}) for pace in (1, 8)]
    usual, slow = (int(flags_of(plan.series[0])["load"]["num"]) for plan in plans)
    assert usual == 8 * slow


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"budget": "2"}, "2 s is too short"),
        ({"budget": "5m", "duration": "10m"}, "budget=5 min is too short: one repeat takes about 10 min"),
        ({"precision": "2%", "repeats": 1}, "needs at least 2 repeats"),
        ({"duration": "auto", "flags": "duration=5"}, "disagree"),
        ({"duration": "auto", "scenarios": "standard-fillseq"}, "needs a step that runs for a time"),
    ],
)
def test_what_no_rule_can_do_is_refused(variables, message):
    with pytest.raises(LabError, match=message):
        within_budget(**variables)


def test_check_leads_with_time_and_space_and_has_commands_only_when_asked():
    plan = plan_of(scenarios=READ, precision="2%")
    short, full = (show_plan(plan, in_full=True, with_commands=wanted) for wanted in (False, True))
    assert short.splitlines()[1].split()[:4] == ["scenario", "repeats", "time", "space"]
    assert short.splitlines()[3].split()[:4] == [READ, "4", "to", "40"]
    assert ("--benchmarks" in short, "--benchmarks" in full) == (False, True)


@pytest.mark.parametrize(
    ("stored", "reason"),
    [
        (
            {"code": "threads-chosen", "values": {"best": 2, "tried": ["1", "2", "4"]}},
            "threads=best is 2, after trials with 1, 2, 4.",
        ),
        ({"reason": "An older release wrote this."}, "An older release wrote this."),
        ({"code": "of-a-later-release", "values": {"x": 1}}, "of-a-later-release"),
    ],
)
def test_a_stored_decision_has_its_words(stored, reason):
    assert read_decision({"kind": "peak"} | stored, "decision-0001").reason == reason
