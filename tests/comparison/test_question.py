"""The question is found from what varied."""

import pytest

from rockslab.report.terminal import show_results
from rockslab.results.digest import digest_of
from tests import planning
from tests.benchmarks.generated_fleet import Machine, generate, generate_for
from tests.comparison.digests import MEAN_100, NEAR_100, ask, groups, host, run, times, with_entries

LOANERS = {
    "small-1": host(199, 204, 196, cores=1, data_storage="disk", groups=["small"]),
    "big-1": host(199, 195, 203, cores=2, data_storage="disk", groups=["big"]),
    "memory-1": host(34_893, 35_500, 34_100, cores=2, data_storage="tmpfs", groups=["memory"]),
}


def without_groups(hosts):
    return {name: found._replace(facts=found.facts | {"groups": []}) for name, found in hosts.items()}


def test_inventory_groups_of_one_host_each_get_a_verdict():
    found = ask(run(LOANERS))
    assert list(groups(found)) == ["memory", "small", "big"]
    assert found.answer.sentences[0].startswith("memory wins in generated: it is 174× as fast as small (95% interval")
    assert repr(found).count("the verdict is about these machines") == 1


def test_unlike_hosts_without_groups_keep_their_names():
    assert list(groups(ask(run(without_groups(LOANERS))))) == ["memory-1", "small-1", "big-1"]


def test_an_inventory_group_that_mixes_a_disk_and_a_tmpfs_is_not_pooled():
    mixed = {
        f"{name}{copy}": found._replace(facts=found.facts | {"groups": [f"rack{copy}"]})
        for name, found in LOANERS.items()
        for copy in (1, 2)
    }
    assert set(groups(ask(run(mixed)))) == {"1 core · disk", "2 cores · disk", "2 cores · tmpfs"}


@pytest.mark.parametrize(
    ("variables", "sides"),
    [
        ({"threads": "1,2,4"}, {"threads=1", "threads=2", "threads=4"}),
        ({"rocksdb": "7.8.3,9.10.0"}, {"RocksDB 7.8.3", "RocksDB 9.10.0"}),
        ({"scenarios": "standard-readrandom", "variant": "buffered,direct"}, {"io=buffered", "io=direct"}),
    ],
)
def test_swept_values_builds_and_variants_each_get_intervals_and_verdicts(variables, sides):
    results = generate_for({"a": planning.host()}, repeats=3, baseline=False, **variables)
    found = ask(digest_of(results), precision=0.1)
    assert set(groups(found)) == sides
    assert all(group.interval for group in groups(found).values())
    assert {side.standing.verdict for side in found.answer.sides} == {"baseline", "equal within 10%"}


def test_a_swept_value_without_a_valid_result_is_named():
    results = generate([Machine("a")], threads="1,2,4", repeats=2)
    measurements = [found.but(valid=found.point["threads"] != "4") for found in results.measurements]
    found = ask(digest_of(results.but(hosts=(results.hosts[0].but(measurements=tuple(measurements)),))))
    assert "Left out, with no valid result at all: threads=4." in found.answer.caveats


def test_hosts_that_chose_their_own_threads_are_compared_and_the_counts_are_shown():
    hosts = {"small": planning.host(cpus=4), "big": planning.host(cpus=16)}
    found = ask(digest_of(generate_for(hosts, threads="cores", repeats=3)))
    assert {name: group.threads for name, group in groups(found).items()} == {"big": (16,), "small": (4,)}
    assert found.answer.winner == "big"
    assert "Each host chose its own number of threads (big: 16; small: 4)." in found.answer.caveats


def test_hosts_that_were_given_different_threads_did_different_work():
    runs = [digest_of(generate([Machine(f"h{count}")], count, threads=count, repeats=2)) for count in (1, 2)]
    found = ask(*runs)
    assert not found.answer
    assert "kept apart: threads=1 | threads=2" in found.notes[0]


def test_per_core_divides_by_the_cores_that_the_step_could_use():
    hosts = {
        name: with_entries(host(*times(threads), cores=cores), threads=threads)
        for name, cores, threads in (("small", 2, 2), ("held back", 64, 2), ("crowded", 4, 8))
    }
    per_core = {name: group.per_core for name, group in groups(ask(run(hosts))).items()}
    assert per_core == pytest.approx({"small": MEAN_100, "held back": MEAN_100, "crowded": 2 * MEAN_100})


def test_a_step_without_a_threads_flag_has_one_thread(tmp_path):
    (tmp_path / "plain.yml").write_text("steps: {write: {flags: {benchmarks: fillrandom, num: 1000}}}")
    results = generate([Machine("a")], scenarios=str(tmp_path / "plain.yml"), baseline=False)
    (group,) = groups(ask(digest_of(results))).values()
    assert group.per_core == group.median
    assert show_results(results).count(f"{group.median:,.0f}") == 3  # The answer, the rate, and the rate per core.


def test_background_threads_count_as_cores_as_far_as_they_were_busy():
    busy = host(*({"ops_per_sec": value, "cpus_used": 4} for value in NEAR_100), cores=16)
    assert groups(ask(run({"a": with_entries(busy, threads=1)})))["a"].per_core == pytest.approx(MEAN_100 / 4)
