import pytest

from rockslab.results.digest import digest_of
from tests.benchmarks.generated_fleet import Machine, generate
from tests.comparison.digests import ask, groups

THREE = [Machine(name) for name in "abc"]


def digest(day, machines=THREE, **variables):
    return digest_of(generate(machines, day, **variables))


def with_build(results, **changes):
    def changed(record):
        return record.but(builds={title: build.but(**changes) for title, build in record.builds.items()})

    return digest_of(results.but(hosts=tuple(host.but(record=changed(host.record)) for host in results.hosts)))


def test_other_days_seeds_and_paths_are_the_same_work():
    results = generate(THREE, 2, repeats=2)
    document = results.model_dump_json(exclude_computed_fields=True)
    moved = results.model_validate_json(document.replace("/db", "/elsewhere/db"))
    assert groups(ask(digest(1), digest_of(moved), by="cpu_model"))["Generated CPU"].samples == 9


@pytest.mark.parametrize(
    ("variables", "label"),
    [({"keys": "3M"}, "num=3000000"), ({"flags": "bloom_bits=7"}, "bloom_bits=7"), ({"duration": 77}, "duration=77")],
)
def test_other_work_is_kept_apart_until_that_is_the_question(variables, label):
    runs = digest(1), digest(2, **variables)
    for by in ("", "host", "run", "build"):
        found = ask(*runs, by=by)
        assert [sum(group.samples for group in ranking.groups) for ranking in found.rankings] == [3, 3]
        assert label in found.rankings[1].title
        assert "did different work" in found.notes[0]
    assert any(label in name and group.contrast.interval for name, group in groups(ask(*runs, by="work")).items())


def test_releases_are_compared_though_their_flags_are_translated():
    runs = digest(1, rocksdb="7.8.3"), digest(2, [one._replace(speed=2) for one in THREE], rocksdb="published")
    found = ask(*runs)
    assert found.by == ("build",)
    assert found.rankings[0].groups[0].contrast[2:] == ("faster", "above", "paired hosts")
    assert "the builds got other flags" in found.notes[0]
    assert "--by build" in ask(*runs, by="cpu_model").notes[0]


def test_native_builds_of_one_commit_are_the_same_work():
    runs = [
        with_build(
            generate([Machine(f"{cpu}{at}", facts={"cpu_model": cpu}) for at in range(2)], day),
            hashes={"bin/db_bench": cpu * 64},
            facts={"compiler flags": f"-march={cpu}"},
        )
        for day, cpu in ((1, "a"), (2, "b"))
    ]
    assert set(groups(ask(*runs))) == {"a", "b"}


@pytest.mark.parametrize("change", [{"commit": "f" * 40}, {"facts": {"assertions": "on"}}])
def test_another_build_under_the_same_title_is_never_pooled(change):
    runs = digest(1), with_build(generate(THREE, 2), **change)
    assert [group.samples for group in groups(ask(*runs)).values()] == [3, 3]
    assert len(ask(*runs, by="host").rankings) == 2
