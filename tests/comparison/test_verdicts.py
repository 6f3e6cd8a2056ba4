import pytest

from rockslab.errors import LabError
from tests.comparison.digests import MEAN_100, NEAR_100, ask, groups, host, kind, run, times


def test_kinds_are_found_and_ranked_without_being_asked_for():
    found = ask(run(kind("A", NEAR_100, price=50) | kind("B", times(1.5), cores=8, price=100)))
    b, a = groups(found).values()
    assert found.by == ("cpu_model",)
    assert (a.median, a.contrast, b.median, b.contrast.verdict) == (100, None, 150, "faster")
    assert (a.per_core, a.per_price) == pytest.approx((MEAN_100 / 4, MEAN_100 / 50))
    assert (b.per_core, b.per_price) == pytest.approx((1.5 * MEAN_100 / 8, 1.5 * MEAN_100 / 100))
    assert b.contrast.interval[0] < b.contrast.ratio == pytest.approx(1.5)
    assert "also differ in cores (A: 4; B: 8)" in found.answer.caveats[0]


def test_the_baseline_can_be_named():
    found = ask(run(kind("Xeon 6338", NEAR_100) | kind("EPYC 9354", times(2))), baseline="epyc")
    assert groups(found)["Xeon 6338"].contrast.verdict == "slower"


def test_one_sample_gives_no_verdict():
    contrast = groups(ask(run({"a": host(100), "b": host(*times(2))})))["b"].contrast
    assert contrast == (pytest.approx(2, rel=1e-4), None, "cannot tell", "cannot tell", "one sample")


def test_one_host_speaks_for_itself_and_not_for_its_kind():
    hosts = run({"a": host(*NEAR_100), "b": host(*times(2), cpu_model="B")})
    found = ask(hosts, by="cpu")
    assert groups(found)["B"].contrast[2:] == ("faster", "above", "repeats")
    assert repr(found).count("the verdict is about these machines") == 1
    assert groups(ask(hosts, by="host"))["b"].contrast[2:] == ("faster", "above", "repeats")


def test_hosts_that_are_in_both_groups_are_compared_with_themselves():
    speeds = {"a": (100, 103), "b": (200, 207), "c": (400, 411)}
    before, after = (
        run({name: host(pair[at], kernel=f"6.{at}") for name, pair in speeds.items()}, f"day{at}") for at in (0, 1)
    )
    assert groups(ask(before, after, by="kernel"))["6.1"].contrast[2:] == ("faster", "above", "paired hosts")
    assert "kernel changed between runs that are pooled, on a, b, c." in ask(before, after, by="host").notes[0]


def test_more_comparisons_widen_the_interval():
    two = kind("A", NEAR_100) | kind("B", times(1.013))
    many = two | {name: one for letter in "CDEFG" for name, one in kind(letter, NEAR_100).items()}
    assert groups(ask(run(two)))["B"].contrast.verdict == "faster"
    assert groups(ask(run(many)))["B"].contrast.verdict == "cannot tell"


def test_equal_digits_and_zeros_give_no_verdict():
    assert groups(ask(run(kind("A", [1e4] * 3) | kind("B", [9999.9] * 3))))["B"].contrast.verdict == "cannot tell"
    found = groups(ask(run(kind("A", NEAR_100) | kind("B", [0, 0, 50]))))["B"]
    assert (found.median, found.contrast.basis) == (0, "a value of zero")


@pytest.mark.parametrize(
    ("metrics", "chosen", "verdict"),
    [
        ("ops_per_sec p99_us seconds", "ops_per_sec", "faster"),
        ("ops_per_sec target_ops_per_sec read_response_p99_us", "read_response_p99_us", "slower"),
        (
            "ops_per_sec target_ops_per_sec highest_ops_per_sec_within_limit",
            "highest_ops_per_sec_within_limit",
            "faster",
        ),
        ("seconds sampled_seconds", "seconds", "slower"),
        ("operations_done seconds_to_limit", "operations_done", "faster"),
    ],
)
def test_each_benchmark_has_a_main_metric_with_a_direction(metrics, chosen, verdict):
    a, b = ([dict.fromkeys(metrics.split(), value) for value in times(factor)] for factor in (1, 2))
    found = ask(run(kind("A", a) | kind("B", b)))
    assert (found.rankings[0].metric, groups(found)["B"].contrast.verdict) == (chosen, verdict)
    assert next(iter(groups(found))) == ("B" if verdict == "faster" else "A")


def test_a_metric_that_is_no_speed_is_only_higher_or_lower():
    a, b = ([{"ops_per_sec": 1, "cpus_used": value} for value in times(factor)] for factor in (1, 2))
    found = groups(ask(run(kind("A", a) | kind("B", b)), metric="CPUs used"))["B"]
    assert (found.contrast.verdict, found.per_core) == ("higher", None)


def test_a_run_that_is_named_twice_counts_once():
    once = run({"a": host(100), "b": host(200)})
    twice = ask(once, once)
    assert twice.rankings == ask(once).rankings
    assert "monday was named 2 times, and counts once." in twice.notes


def test_two_machines_called_localhost_stay_two():
    days = [run({"localhost": host(*times(factor), hostname=name)}, name) for factor, name in ((1, "x"), (2, "y"))]
    assert list(groups(ask(*days))) == ["localhost (y)", "localhost (x)"]


def test_inventory_groups_part_the_hosts():
    hosts = {
        f"h{at}": host(value, groups=["fleet", "old" if at < 3 else "new", f"rack{at % 2}"])
        for at, value in enumerate([100, 101, 99, 200, 201, 199])
    }
    assert set(groups(ask(run(hosts), by="groups"))) == {"old + rack0", "old + rack1", "new + rack0", "new + rack1"}
    assert groups(ask(run(hosts), by="group", only="groups=old, new"))["new"].contrast.verdict == "faster"


def outliers(hosts, **question):
    return ask(run(hosts), **question).rankings[0].outliers


@pytest.mark.parametrize("by", ["", "host", "governor", "cpu_model"])
def test_an_outlier_is_named_with_the_facts_that_set_it_apart(by):
    usual = {"governor": "performance", "drive_pcie_width": 4, "memory_gib": 126}
    hosts = {
        f"h{at}": host(value, **usual, drive_serial=f"s{at}", drive_temperature_celsius=38 + at)
        for at, value in enumerate(NEAR_100)
    }
    odd = {"governor": "powersave", "memory_gib": 125, "drive_serial": "z", "drive_temperature_celsius": 75}
    (found,) = outliers(hosts | {"sick": host(70, **usual | odd)} | kind("B", times(0.7)), by=by)
    assert (found.host, found.peers, found.ratio, found.verdict) == ("sick", 5, 0.7, "slower")
    assert found.differences == [("governor", "powersave", "performance"), ("drive_temperature_celsius", "75", "40")]


def test_a_gross_outlier_is_named_among_three_and_a_slight_one_never():
    assert [one.host for one in outliers(kind("A", [100, 110, 40]))] == ["A2"]
    assert not outliers(kind("A", [100] * 9 + [97]))
    assert not outliers(kind("A", [100, 40]))


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ({"by": "kernal"}, "Did you mean 'kernel'"),
        ({"by": "model"}, "may mean cpu_model, drive_model"),
        ({"by": "scenario"}, "ranking of its own"),
        ({"metric": "ops_per_second"}, "Did you mean 'ops_per_sec'"),
        ({"baseline": "Z"}, "There is no group 'Z'"),
        ({"only": "kernel"}, "not FACT=VALUE"),
        ({"only": "kernel=5.*"}, "no measurement with the kernel"),
    ],
)
def test_a_bad_question_is_explained(question, message):
    with pytest.raises(LabError, match=message):
        ask(run(kind("A", NEAR_100, kernel="6.1", drive_model="D")), **question)
