"""Builds that differ are never pooled, and what differs stands beside the verdict."""

import pytest

from rockslab.results.digest import digest_of
from tests.benchmarks.generated_fleet import Machine, generate
from tests.comparison.digests import ask, groups

GCC, CLANG = "g++ (Debian 12.2.0-14) 12.2.0", "Debian clang version 14.0.6"
USUAL = {
    "assertions": "off",
    "libraries": "libjemalloc.so.2 libc.so.6",
    "allocator": "jemalloc",
    "compiler": GCC,
    "compiler flags": "-O2 -march=native",
}
GLIBC = {"libraries": "libc.so.6", "allocator": "glibc"}
TCMALLOC = {"libraries": "libtcmalloc_minimal.so.4 libc.so.6", "allocator": "tcmalloc"}


def recorded(*facts, day=1, hosts="a", **variables):
    """A run whose builds, in their order, recorded these facts."""
    results = generate([Machine(name) for name in hosts], day, repeats=3, **variables)

    def described(record):
        pairs = zip(record.builds.items(), facts, strict=True)
        return record.but(builds={title: build.but(facts=USUAL | own) for (title, build), own in pairs})

    return results.but(hosts=tuple(host.but(record=described(host.record)) for host in results.hosts))


def compared(*runs, **question):
    return ask(*map(digest_of, runs), **question)


def test_a_build_with_assertions_and_without_jemalloc_is_named_beside_the_verdict():
    found = compared(recorded({}, GLIBC | {"assertions": "on"}, rocksdb="7.8.3,system"))
    assert found.answer.caveats[0] == (
        "The builds differ in assertions (RocksDB 7.8.3: off; RocksDB system: on), "
        "allocator (RocksDB 7.8.3: jemalloc; RocksDB system: glibc). This may explain the result."
    )


@pytest.mark.parametrize(
    ("variable", "facts"),
    [
        ("allocator", {"jemalloc": {}, "glibc": GLIBC, "tcmalloc": TCMALLOC}),
        ("compiler", {"g++": {}, "clang++": {"compiler": CLANG}}),
        ("compiler", {"g++-12": {}, "g++-13": {"compiler": "g++ 13.1.0"}}),
        ("cxxflags", {"default": {}, "-DNPERF_CONTEXT": {"compiler flags": "-O2 -march=native -DNPERF_CONTEXT"}}),
    ],
)
def test_each_build_of_one_run_is_a_side(variable, facts):
    found = compared(recorded(*facts.values(), rocksdb="7.8.3", **{variable: ",".join(facts)}))
    assert {name: group.samples for name, group in groups(found).items()} == {
        f"RocksDB 7.8.3 {name}": 3 for name in facts
    }


@pytest.mark.parametrize("hosts", ["ab", "cd"], ids=["same hosts", "other hosts"])
@pytest.mark.parametrize(
    ("before", "after", "variables", "names"),
    [
        ({}, GLIBC, {"allocator": "glibc"}, ("allocator=jemalloc", "allocator=glibc")),
        (GLIBC, TCMALLOC, {"allocator": "tcmalloc"}, ("allocator=glibc", "allocator=tcmalloc")),
        ({}, {"compiler": CLANG}, {"compiler": "clang++"}, ("compiler=gcc", "compiler=clang")),
        ({}, {"compiler flags": "-O2 -march=native -O1"}, {"cxxflags": "-O1"}, ("cxxflags=unset", "cxxflags=-O1")),
    ],
)
def test_runs_with_different_builds_of_one_commit_are_never_pooled(before, after, variables, names, hosts):
    runs = (
        recorded(before, hosts="ab", rocksdb="7.8.3"),
        recorded(after, day=2, hosts=hosts, rocksdb="7.8.3", **variables),
    )
    samples = {name: group.samples for name, group in groups(compared(*runs)).items()}
    assert samples == {f"RocksDB 7.8.3 ({name})": 6 for name in names}
    assert len(compared(*runs, by="cpu_model").rankings) == 2


def test_one_build_under_two_names_is_pooled():
    found = compared(recorded({}, GLIBC, allocator="jemalloc,glibc"), recorded({}, day=2))
    assert sorted(group.samples for group in groups(found).values()) == [3, 6]


def test_hosts_with_their_own_versions_of_a_compiler_are_compared_and_the_versions_are_named():
    found = compared(recorded({}), recorded({"compiler": "g++ 13.1.0"}, day=2, hosts="b"))
    assert f"The builds differ in compiler (a: {GCC}; b: g++ 13.1.0)" in " ".join(found.answer.caveats)
