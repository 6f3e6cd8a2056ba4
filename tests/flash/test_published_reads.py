"""Tests 4 and 5 of the flash report, and the mixgraph paper, against their published commands."""

import csv
from pathlib import Path

import pytest

from rockslab.engines.db_bench.program import normalise
from tests.planning import GIB, flags_of, host, planned

with Path(__file__).with_name("published").joinpath("reads-and-mixgraph.tsv").open() as table:
    PUBLISHED = {
        (row["step"], row["engine"]): dict(word[2:].split("=") for word in row["flags"].split())
        for row in csv.DictReader(table, delimiter="\t")
    }


def without(flags, *names):
    return {name: value for name, value in flags.items() if name not in ("db", *names)}


@pytest.mark.parametrize(("scenario", "test"), [("flash-readrandom", "test4"), ("flash-readwhilewriting", "test5")])
def test_the_published_size_and_release_give_the_published_flags(scenario, test):
    # The published command of test 5 names no threads for LevelDB, and a cache that its flag cannot hold.
    changed = {"threads": "32", "cache_size": str(2**31 - 1)}
    for series in planned(scenario, [host(free=9000 * GIB)], size="published", rocksdb="published", baseline="no"):
        for name, flags in flags_of(series).items():
            engine, _, step = name.partition("-")
            expected = PUBLISHED[f"{test}-{step}", engine]
            if (test, engine) == ("test5", "leveldb"):
                expected |= {key: changed[key] for key in changed if expected[key] in ("$t", "17179869184")}
            assert without(flags) == expected


def test_paced_mixgraph_has_the_papers_flags():
    (series,) = planned("mixgraph", size="published", variant="paced", baseline="no")
    ours = without(flags_of(series)["mix"], "seed", "stats_interval", "value_size")
    assert ours == normalise(PUBLISHED["mixgraph-prefix-dist", "rocksdb"]) | {"sine_mix_rate": "1", "threads": "1"}
