"""The rules together, on whole suites."""

import pytest

from rockslab.diagnosis import experiments
from rockslab.plan.budget import sized
from rockslab.plan.planner import make_plan
from rockslab.plan.request import make_request
from rockslab.request.settings import Settings
from rockslab.results.diagnoses import Diagnoser
from rockslab.results.store import HostRecord, Run
from tests.planning import flags_of, host
from tests.rules.simulation import ledger_of, plan_of, play

READ = "standard-readrandom"
ALL_RULES = {"threads": "best", "precision": "2%", "duration": "auto"}


def plan_in_budget(**variables):
    request = make_request(Settings.read({"baseline": False} | variables, "Variables"))
    request, works = sized(request, [host()], paces={})
    return make_plan("run", request, works, host(), builds={})


@pytest.mark.parametrize("suite", ["inmem", "flash", pytest.param("standard", marks=pytest.mark.slow), "nvme", "ycsb"])
def test_all_four_rules_combine(suite):
    plan = plan_in_budget(scenarios=suite, budget="12h", **ALL_RULES)
    assert {rule.kind for rule in plan.rules} == {"peak", "steady", "precision", "budget"}


@pytest.mark.parametrize(
    ("suite", "rules", "kinds"),
    [("java", {"threads": "best"}, {"peak", "precision", "budget"}), ("qualify", {}, {"precision", "budget"})],
)
def test_a_suite_that_times_its_own_warm_up_takes_the_other_rules(suite, rules, kinds):
    plan = plan_in_budget(scenarios=suite, budget="12h", precision="2%", **rules)
    assert {rule.kind for rule in plan.rules} == kinds


def test_a_later_repeat_is_listed_once_and_runs_what_the_first_chose_with_its_own_seeds():
    plan = plan_of(scenarios=READ, repeats=3, **ALL_RULES)
    assert [series.repeat for series in plan.series if series.repeat > 1] == [2, 3]
    for chosen in (series for series in plan.series if series.is_candidate):
        others = {series.name for series in plan.series if series.choice and series is not chosen}
        later = plan.as_decided(others).series[-1]
        duration, threads = chosen.choice["duration"], chosen.choice["threads"]
        every = f"stats_interval_seconds={max(1, duration // 60)}"
        fixed = plan_of(scenarios=READ, repeats=3, threads=threads, duration=duration, flags=every)
        assert flags_of(later)["run"] == flags_of(fixed.series[-1])["run"]
        assert (later.choice, list(later.steps)) == (chosen.choice, list(plan.series[-1].steps))
        assert f"--threads={threads}" in list(later.steps.values())[-1].argv


def test_duration_auto_keeps_a_result_when_the_budget_has_no_time_for_a_longer_step():
    plan = plan_in_budget(scenarios=READ, budget="1m", duration="auto", memory_share="no")
    ran, decisions = play(plan, lambda _: {"rates": [1], "trend": -0.2}, lambda series: series.choice["duration"] + 2)
    assert [series.choice["duration"] for series in ran] == [20, 20]
    assert (decisions[0].falls_short, decisions[0].reason.code) == (True, "duration-over-budget")


def test_duration_auto_leaves_time_for_the_scenarios_after_it():
    plan = plan_in_budget(scenarios=f"{READ},standard-fwdrange,standard-revrange", budget="4m", duration="auto")
    ran, _ = play(plan, lambda _: {"rates": [1], "trend": -0.2}, lambda series: series.choice["duration"] + 2)
    assert sum(series.choice["duration"] + 2 for series in ran if series.repeat == 1) < 230


def test_a_trial_that_failed_does_not_count_as_no_gain():
    def reading_of(series):
        threads = series.choice["threads"]
        return threads not in (32, 64) and {"rates": [threads]}

    ran, (decision,) = play(plan_of(scenarios=READ, threads="best"), reading_of)
    assert (ran[-1].choice["threads"], decision.falls_short) == (128, True)
    assert decision.reason.values["failed"] == ["32", "64"]


@pytest.mark.parametrize(("was_killed_before", "postpones"), [(False, True), (True, False)])
def test_a_killed_trial_gets_one_more_attempt(was_killed_before, postpones):
    plan = plan_of(scenarios=READ, threads="best", precision="2%")
    ledger, first = ledger_of(plan), plan.series[0].name
    ledger.rows[first]["was_killed_before"] = was_killed_before
    ledger.record(first, 1, {}, was_killed=True)
    assert [decision.postpones for _, decision in ledger.decisions()] == [True] * postpones


def test_try_repeats_duration_auto_and_the_keys_that_a_budget_chose():
    request = make_request(Settings.read({"scenarios": READ, "budget": "1h", "duration": "auto"}, "Variables"))
    request, works = sized(request, [host()], paces={})
    record = HostRecord(facts=host(), builds={}, plan=make_plan("run", request, works, host(), builds={}))
    run, series = Run.begin(request, ["localhost"]).but(works=tuple(works)), record.plan.series[0]
    rerun = Diagnoser("localhost", record, run, is_own=True)._rerun(series, list(series.steps.values())[-1])
    words = experiments.command(rerun, {}).split()
    assert {"duration=auto", f"keys={flags_of(series)['run']['num']}"} <= set(words)
