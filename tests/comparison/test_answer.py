"""One answer, and statistics that do not mislead."""

from statistics import geometric_mean

import pytest

from rockslab.errors import LabError
from rockslab.report.comparison_tables import tables
from tests.comparison.digests import NEAR_100, ask, groups, host, kind, run, suite, times, with_entries

SPEEDS = {
    "old": {"read": NEAR_100, "write": times(10), "scan": NEAR_100},
    "new": {"read": times(2), "write": times(40), "scan": times(0.5)},
}


def standing(found, name):
    return next(side for side in found.answer.sides if side.name == name).standing


def test_several_scenarios_give_a_geometric_mean_with_wins_and_losses():
    found = ask(suite(SPEEDS))
    ratio, (low, high), *rest = standing(found, "new")
    assert ratio == pytest.approx(4 ** (1 / 3))
    assert low < ratio < high
    assert rest == ["faster", "above", 2, 1]
    assert found.answer.sentences == [
        "new wins over 3 scenarios: it is 58.7% faster than old "
        "(95% interval: +56.9% to +60.6%; surely better in 2 of 3 and worse in 1 of 3)."
    ]


def test_weights_can_change_the_winner():
    found = ask(suite(SPEEDS), weights="s*=3;write=0")
    assert standing(found, "new").ratio == pytest.approx(2**0.25 * 0.5**0.75)
    assert (found.answer.winner, found.answer.weights) == ("old", {"read": 0.25, "scan": 0.75})
    assert "Left out on all sides: write (the weight is 0)." in found.answer.caveats


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        *((text, "not SCENARIO=NUMBER") for text in ("read", "read=-1", "read=nan", "read=inf", "=2")),
        ("raed=2", "Did you mean 'read'"),
        ("*=0", "Every scenario has the weight 0"),
    ],
)
def test_a_bad_weight_is_explained(weights, message):
    with pytest.raises(LabError, match=message):
        ask(suite(SPEEDS), weights=weights)


def test_the_slower_side_can_win_for_its_price():
    found = ask(suite(SPEEDS, facts={"old": {"price": 1000}, "new": {"price": 4000}})).answer
    ratio, (low, high), *rest = found.sides[0].per_price
    assert (found.winner, rest) == ("new", ["slower", "below", 0, 2])
    assert ratio == pytest.approx(4 ** (1 / 3) / 4)
    assert low < ratio < high
    assert found.sentences[-1].startswith("For each unit of price, old wins: it gives 2.52× as much as new")


def test_a_scenario_that_is_invalid_on_one_side_is_left_out_on_all():
    found = ask(suite(SPEEDS | {"broken": SPEEDS["old"] | {"write": [None] * 5}}))
    assert standing(found, "new").ratio == pytest.approx(1)
    assert "Left out on all sides: write (no valid result for broken)." in found.answer.caveats


def test_a_side_that_no_full_ranking_has_is_named():
    speeds = {"a": {"read": NEAR_100, "write": NEAR_100}, "b": {"read": times(2)}, "c": {"write": times(9)}}
    assert "The answer leaves out c, with no valid result" in " ".join(ask(suite(speeds)).answer.caveats)


def test_the_winner_must_surely_beat_every_other_side():
    hosts = {"a": host(*NEAR_100), "b": host(*times(0.9)), "noisy": host(30, 80, 200)}
    found = ask(run(hosts)).answer
    assert [side.name for side in found.sides] == ["a", "b", "noisy"]
    assert not found.winner
    assert found.sentences[0].startswith("The lab cannot tell a and noisy apart")
    assert "b is 10.0% slower than a" in found.sentences[0]


def test_the_reason_is_the_limiter_and_the_cost_that_changed_most():
    def side(rate, sync_us, limiter):
        costs = {"foreground_cpu_us_per_op": 20, "sync_wait_us_per_op": sync_us}
        return with_entries(host(*({"ops_per_sec": value} | costs for value in times(rate))), limited_by=limiter)

    _, reason = ask(run({"disk": side(2, 5000, "sync"), "tmpfs": side(300, 10, "cpu")})).answer.sentences
    assert reason.startswith("tmpfs is limited by CPU; disk is limited by syncs. For disk against tmpfs, ")
    assert "for syncs (5.00 ms against 10.0 µs)" in reason
    assert len(ask(run({"disk": side(2, 5000, "unknown"), "tmpfs": side(300, 10, "unknown")})).answer.sentences) == 1


def test_hosts_with_equal_medians_do_not_give_an_interval_of_no_width():
    hosts = {"a": host(351, 359.5, 368), "b": host(352, 359.5, 367)}
    (group,) = groups(ask(run(hosts), by="cpu_model")).values()
    assert group.interval[0] < 351 < 368 < group.interval[1]


def test_the_change_is_the_ratio_of_the_figures_that_are_shown():
    # The medians are 64,915 and 62,426, and the geometric means are in the other order.
    baseline, other = [56_000, 64_915, 66_000], [61_000, 62_426, 70_500]
    found = ask(run({"a": host(*baseline), "b": host(*other)}))
    table = tables(found)[0]
    shown = {row.cells[1]: dict(zip(table.columns, row.cells, strict=True)) for row in table.rows}
    assert [shown[name]["mean"] for name in "ab"] == [f"{geometric_mean(side):,.0f}" for side in (baseline, other)]
    assert shown["b"]["change"] == f"{geometric_mean(other) / geometric_mean(baseline) - 1:+.1%}" == "+3.8%"
    for group in groups(found).values():
        assert geometric_mean(group.interval) == pytest.approx(group.estimate)


@pytest.mark.parametrize("by", ["", "groups", "host", "kernel"])
def test_both_hosts_of_the_winning_kind_are_no_outliers(by):
    usual = {f"old{at}": host(value, groups=["old"], kernel="6.1") for at, value in enumerate(NEAR_100 * 2)}
    winners = {f"new{at}": host(value, groups=["new"], kernel="6.8") for at, value in enumerate([300, 303])}
    assert not ask(run(usual | winners), by=by).rankings[0].outliers


def test_equal_within_the_precision_is_not_the_same_as_cannot_tell():
    quiet, noisy = (
        run({"a": host(*values), "b": host(*times(1.001, values))}) for values in (NEAR_100, [90, 100, 110])
    )
    assert groups(ask(quiet, precision=0.02))["b"].contrast.verdict == "equal within 2%"
    assert "b and a are equal within 2%" in ask(quiet._replace(precision=0.02)).answer.sentences[0]
    assert groups(ask(noisy, precision=0.02))["b"].contrast.verdict == "cannot tell"
    assert ask(quiet).answer.sentences[0].endswith("but `rockslab compare --precision 2%` calls them equal.")


def test_a_run_that_could_stop_early_gets_wider_intervals():
    found = run({"a": host(*NEAR_100), "b": host(*times(1.013))})
    assert groups(ask(found))["b"].contrast.verdict == "faster"
    assert groups(ask(found._replace(alpha=0.01)))["b"].contrast.verdict == "cannot tell"


def test_cannot_tell_says_how_many_more_repeats_or_hosts_would_settle_it():
    noisy = [95, 100, 105]
    found = ask(run({"a": host(*noisy), "b": host(*times(1.08, noisy))}))
    assert found.answer.sentences[0].endswith("At this gap, a verdict needs about 5 more repeats.")
    assert (
        groups(ask(run({"a": host(*noisy * 3), "b": host(*times(1.08, noisy * 3))})))["b"].contrast.verdict == "faster"
    )
    assert groups(ask(run(kind("A", noisy) | kind("B", times(1.08, noisy)))))["B"].to_settle == "about 5 more hosts"


def tree_warnings(ours, theirs):
    hosts = {"a": with_entries(host(*NEAR_100), tree=ours), "b": with_entries(host(*times(2)), tree=theirs)}
    return [text for text in ask(run(hosts)).answer.caveats if "LSM tree" in text]


def test_sides_that_started_from_different_trees_get_a_warning():
    (warning,) = tree_warnings((12, 4, 0), (0, 4, 30))
    assert "(a: 12 in L0, 4 in L1; b: 4 in L1, 30 in L2)" in warning


@pytest.mark.parametrize(("ours", "theirs"), [((0, 4, 40), (0, 5, 38)), ((20, 4), (21, 4)), ((), (3, 4))])
def test_similar_or_unknown_trees_get_no_warning(ours, theirs):
    assert not tree_warnings(ours, theirs)
