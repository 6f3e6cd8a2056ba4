"""A verdict claims only what the run exercised."""

import pytest

from rockslab.analysis.comparison.gate import judge
from rockslab.analysis.comparison.model import AnswerKind
from rockslab.results.digest import read_digest
from tests.comparison.digests import CASE, NEAR_100, WORK, ask, groups, host, run, times, with_entries
from tests.said import codes
from tests.stored.test_verdicts import unpacked


def test_two_drives_that_both_read_from_the_cache_get_no_verdict_on_price(tmp_path):
    """A real run, on drives of 27,517 and 1,022 reads/s."""
    answer = ask(read_digest(unpacked("two-drives-cached", tmp_path))).answer
    assert answer.sentences[0].startswith("No side used its drive")
    assert "price" not in " ".join(answer.sentences)
    assert "only-a-trial" in codes(answer.findings)
    assert "size=fit" in " ".join(answer.caveats)


@pytest.mark.parametrize(("data_seen", "is_priced"), [("in-memory", False), ("on-disk", True)])
def test_a_price_is_judged_if_the_drives_were_used(data_seen, is_priced):
    hosts = {
        "fast": host(*times(2), drive_model="A", price=400),
        "slow": host(*times(1), drive_model="B", price=250),
    }
    used = {name: with_entries(digest, data_seen=data_seen) for name, digest in hosts.items()}
    assert ("price" in " ".join(ask(run(used)).answer.sentences)) == is_priced


@pytest.mark.parametrize(("configurations", "sides"), [("aab", ["style=x = style=y", "style=z"]), ("abc", None)])
def test_settings_that_led_to_the_same_options_are_one_side(configurations, sides):
    names, entries = "xyz", []
    for case, name in enumerate(names):
        entries += with_entries(host(*times(1 + case)), case=case, work=name).entries
    digest = run({"a": host()._replace(entries=entries)})._replace(
        cases=[(CASE._replace(parameters=(("style", name),)), {"style": name}) for name in names],
        works={name: WORK._replace(flags={"style": name}, asked={"style": name}) for name in names},
        axes=("style",),
        configurations=dict(zip(names, configurations, strict=True)),
    )
    comparison = ask(digest)
    assert sorted(groups(comparison)) == (sides or ["style=x", "style=y", "style=z"])
    assert ("equal-options" in codes(comparison.findings)) == bool(sides)


def test_stalls_against_none_get_a_verdict():
    hosts = {"calm": host(0, 0, 0, metric="stall_share"), "stalled": host(0.77, 0.78, 0.79, metric="stall_share")}
    comparison = ask(run(hosts), metric="stall_share", baseline="calm")
    assert comparison.answer.kind is AnswerKind.WINNER
    assert comparison.answer.sentences[0].startswith("calm wins")
    assert judge(comparison, 0.05).exit_status == 1


def test_one_stall_in_five_runs_against_none_cannot_be_told_and_none_against_none_is_equal():
    for stalls, verdict in (((0, 0, 0.3, 0, 0), "cannot tell"), ((0, 0, 0), "equal")):
        hosts = {"calm": host(0, 0, 0, metric="stall_share"), "other": host(*stalls, metric="stall_share")}
        assert groups(ask(run(hosts), metric="stall_share", baseline="calm"))["other"].contrast.verdict == verdict


def paced(rates, target):
    """The queue of a side that misses its target grows, and its p99 says little."""
    return host(
        *(
            {"ops_per_sec": min(rate, target), "target_ops_per_sec": target, "read_response_p99_us": 1e7 - rate}
            | ({"missed_ops_per_sec": target - rate} if rate < target else {})
            for rate in rates
        )
    )


@pytest.mark.parametrize(
    ("target", "metric"), [(50, "read_response_p99_us"), (150, "ops_per_sec"), (900, "ops_per_sec")]
)
def test_sides_are_ranked_by_throughput_if_any_missed_its_target(target, metric):
    digest = run({"a": paced(NEAR_100, target), "b": paced(times(2), target)})
    (ranking,) = ask(digest._replace(cases=[(CASE._replace(engine="paced"), {})])).rankings
    assert ranking.metric == metric


def test_writes_are_ranked_with_their_debt():
    def writer(factor, drained_factor):
        return host(
            *({"ops_per_sec": rate * factor, "drained_ops_per_sec": rate * drained_factor} for rate in NEAR_100)
        )

    answer = ask(run({"honest": writer(1, 1), "deferring": writer(3.4, 0.8)})).answer
    assert answer.sentences[0].startswith("honest wins")


def test_readers_beside_writers_of_other_speeds_are_said_to_be():
    def readers(writes):
        return host(*({"ops_per_sec": rate, "writes_stored": 9, "writes_per_sec": writes} for rate in NEAR_100))

    assert "writers-differ" in codes(ask(run({"a": readers(1000), "b": readers(3000)})).answer.findings)
    assert "writers-differ" not in codes(ask(run({"a": readers(1000), "b": readers(1010)})).answer.findings)
