"""The operations, keys and sizes that the real driver sends."""

import itertools
from collections import Counter
from functools import cache

import numpy as np
import pytest
from scipy import stats

from rockslab.engines.paced.measure import reading_of
from rockslab.engines.paced.shares import OF_MIX
from rockslab.report.views import paced as view
from rockslab.results.model import Measurement
from tests.paced.test_driver import ldb, pairs_in
from tests.paced.test_plan import command
from tests.paced.trace import calls_in
from tests.said import codes

YCSB = {"key_format": "ycsb", "duration": 0.2}
SIGNIFICANT = 1e-6

# From YCSB 0.17.0's own client with BasicDB: the first keys of a load, and the most popular keys in a million
# zipfian reads of 1,000 records.
FIRST_KEYS = ["user6284781860667377211", "user8517097267634966620", "user1820151046732198393"]
MOST_POPULAR = {"user1573987489603120213": 0.0385, "user5817347222824138717": 0.0197, "user4153387984724034032": 0.016}


@cache
def key_of(index):
    state = 0xCBF29CE484222325
    for byte in index.to_bytes(8, "little"):
        state = (state ^ byte) * 0x100000001B3 % 2**64
    return f"user{min(state, 2**64 - state)}"


@pytest.fixture
def traced(driver, tmp_path):
    """Runs until RocksDB has recorded enough calls, however busy the machine is."""

    def run(fewest_calls, **flags):
        for attempt in itertools.count():
            driver.db, trace = tmp_path / f"db{attempt}", tmp_path / f"trace{attempt}"
            ran = driver.run(**YCSB | {"trace_file": trace, "duration": 0.2 * 2**attempt} | flags)
            assert ran.status == 0, ran.stderr
            if len(calls := calls_in(trace)) >= fewest_calls:
                return ran.workload, calls

    return run


def is_plausible(count, total, share):
    return stats.binomtest(count, total, share).pvalue > SIGNIFICANT


@pytest.mark.parametrize(
    ("scenario", "shares"),
    [
        ("ycsb-a", {"read": 0.5, "update": 0.5}),
        ("ycsb-b", {"read": 0.95, "update": 0.05}),
        ("ycsb-c", {"read": 1}),
        ("ycsb-d", {"read": 0.95, "insert": 0.05}),
        ("ycsb-e", {"scan": 0.95, "insert": 0.05}),
        ("ycsb-f", {"read": 0.5, "rmw": 0.5}),
    ],
)
def test_each_scenario_sends_the_mix_of_its_ycsb_workload(traced, scenario, shares):
    planned = command(scenario, keys=1000, threads=2).flags
    workload, calls = traced(2000, **{name: planned[name] for name in planned.keys() - {"db", "duration"}})
    sent = Counter(workload.requests)
    assert sent.keys() == shares.keys()
    assert all(is_plausible(sent[name], sent.total(), share) for name, share in shares.items())
    assert Counter(call.name for call in calls) == Counter(
        get=sent["read"] + sent["update"] + 2 * sent["rmw"],
        put=sent["update"] + sent["rmw"] + sent["insert"],
        seek=sent["scan"],
    )
    assert planned["distribution"] == ("latest" if scenario == "ycsb-d" else "scrambled")


@pytest.mark.parametrize(
    ("operation", "pattern"), [("update", "get put"), ("rmw", "get get put"), ("overwrite", "put")]
)
def test_an_operation_on_an_existing_key_makes_its_calls_on_one_key_and_changes_the_value(
    traced, driver, tmp_path, operation, pattern
):
    driver.run(**YCSB, db=tmp_path / "loaded", workload=False, keys=20)
    _, calls = traced(1000, mix=operation, threads=1, keys=20, rate=10_000)
    names = pattern.split()
    for at in range(0, len(calls), len(names)):
        assert calls[at : at + len(names)] == [(name, calls[at].key) for name in names]
    before, after = pairs_in(tmp_path / "loaded"), pairs_in(driver.db)
    assert before.keys() == after.keys()
    assert not before.items() & after.items()


def test_threads_load_and_insert_the_keys_of_ycsb_without_a_gap_and_never_miss_the_latest(driver):
    ran = driver.run(**YCSB, threads=8, mix="read:50+insert:50", distribution="latest", value_size=8)
    assert ran.status == 0
    assert [key_of(index) for index in range(3)] == FIRST_KEYS
    assert set(pairs_in(driver.db)) == set(map(key_of, range(1000 + ran.workload.requests["insert"])))


@pytest.mark.parametrize("operation", ["read", "scan"])
def test_scrambled_keys_are_as_popular_as_the_same_keys_in_ycsb(traced, operation):
    _, calls = traced(20_000, mix=operation, distribution="scrambled", scan_length=1)
    drawn = Counter(call.key for call in calls)
    assert [key for key, _ in drawn.most_common(2)] == list(MOST_POPULAR)[:2]
    assert {key: drawn[key] / len(calls) for key in MOST_POPULAR} == pytest.approx(MOST_POPULAR, abs=0.006)
    assert len(drawn) > 990


def test_latest_keys_follow_zipfs_law_from_the_newest_insert(traced):
    _, calls = traced(20_000, mix="read:95+insert:5", distribution="latest", threads=1)
    indexes, ranks, counts = {key_of(index): index for index in range(1000)}, [], []
    for call in calls:
        if call.name == "put":
            indexes[call.key] = len(indexes)
        else:
            ranks.append(len(indexes) - indexes[call.key])
            counts.append(len(indexes))
    zeta = np.cumsum(np.arange(1, len(indexes) + 1) ** -0.99)
    edges = [1, 2, 3, 10, 100, 1000]
    shares = np.diff([0, *(np.mean(zeta[edge - 1] / zeta[np.array(counts) - 1]) for edge in edges), 1])
    seen = np.bincount(np.searchsorted(edges, ranks))
    assert stats.chisquare(seen, shares * len(ranks)).pvalue > SIGNIFICANT


def test_values_have_the_sizes_that_were_asked_for_and_keep_them_under_another_seed(driver):
    flags = YCSB | {"keys": 4000, "value_size": "10:70+101-104:20+900:10"}
    driver.run(**flags, workload=False)
    before = {key: len(value) // 2 - 1 for key, value in pairs_in(driver.db).items()}
    shares = {10: 0.7, 101: 0.05, 102: 0.05, 103: 0.05, 104: 0.05, 900: 0.1}
    sizes = Counter(before.values())
    assert sizes.keys() == shares.keys()
    assert all(is_plausible(sizes[size], 4000, share) for size, share in shares.items())

    assert driver.run(**flags, load=False, seed=2, mix="update:50+scan:50").status == 0
    assert {key: len(value) // 2 - 1 for key, value in pairs_in(driver.db).items()} == before


def test_bandwidth_counts_the_bytes_of_the_values_that_were_really_touched(traced, driver):
    workload, calls = traced(1000, mix="read:50+overwrite:50", value_size="8-500", distribution="scrambled")
    sizes = {key: len(value) // 2 - 1 for key, value in pairs_in(driver.db).items()}
    for name, counter in (("get", "read_bytes"), ("put", "written_bytes")):
        assert workload.total(counter) == sum(sizes[call.key] for call in calls if call.name == name)


@pytest.mark.parametrize("key_format", ["ycsb", "per-thread"])
def test_a_scan_reads_its_length_or_up_to_the_last_key(traced, driver, key_format):
    workload, calls = traced(500, mix="scan", scan_length=30, keys=100, key_format=key_format)
    left = {key: 100 - place for place, key in enumerate(sorted(pairs_in(driver.db)))}
    assert workload.total("scanned_rows") == sum(min(30, left[call.key]) for call in calls)
    assert workload.total("read_bytes") == 200 * workload.total("scanned_rows")


def test_scans_of_1_to_100_rows_have_50_rows_on_average(traced):
    workload, calls = traced(3000, mix="scan", keys=20_000, value_size=8)
    assert workload.total("scanned_rows") / len(calls) == pytest.approx(50.4, abs=2.5)


@pytest.mark.parametrize("operation", ["update", "rmw", "scan"])
@pytest.mark.parametrize(
    ("damage", "fault"), [(["delete", FIRST_KEYS[0]], "misses"), (["put", FIRST_KEYS[0], "x" * 200], "corrupt")]
)
def test_each_operation_that_reads_notices_a_lost_or_damaged_record(driver, operation, damage, fault):
    driver.run(**YCSB, workload=False, keys=3)
    ldb(driver.db, *damage)
    ran = driver.run(**YCSB | {"duration": 0.1}, load=False, keys=3, mix=operation, rate=1000)
    assert ran.status == 1
    assert ran.workload.total(fault) > 0
    assert FIRST_KEYS[0] in ran.output.faults[0]


def test_a_scan_notices_a_foreign_key(driver):
    driver.run(**YCSB, workload=False, keys=3)
    ldb(driver.db, "put", "user9x", "value")
    assert "never wrote" in driver.run(**YCSB, load=False, keys=3, mix="scan").output.faults[0]


def test_a_trace_never_replaces_a_file(driver, tmp_path):
    (tmp_path / "trace").write_text("precious")
    assert driver.run(trace_file=tmp_path / "trace").status == 2
    assert (tmp_path / "trace").read_text() == "precious"


def test_every_operation_has_its_own_response_times_and_load_curve_in_results_tables_and_charts(driver):
    mix = "read:20+update:10+insert:10+scan:10+rmw:10+overwrite:10+delete:10+multiget:10+absent:10"
    ran = driver.run(**YCSB | {"duration": 0.1}, mix=mix, rate=2000, p99_limit_us=10**6)
    found = reading_of(ran.output)
    assert found.problems == ()
    assert "no-filter" not in codes(found.warnings)
    for operation in OF_MIX:
        assert found.metrics[f"{operation}_response_p50_us"] >= found.metrics[f"{operation}_service_p50_us"] > 0
    assert sum(found.metrics[f"{name}s_per_sec"] for name in OF_MIX) == pytest.approx(
        found.metrics["ops_per_sec"], 0.01
    )
    points = found.details["curve"]["points"]
    for point in points:
        assert point["response_p99_us"] == max(own["response_p99_us"] for own in point["by_operation"].values())

    names = dict.fromkeys(("host", "scenario", "step", "engine", "rocksdb", "build", "benchmark"), "x")
    shown = [Measurement(**names, repeat=1, valid=True, metrics=found.metrics, details=found.details)]
    tables = {table.title: table for table in view.tables(shown, None)}
    for title in ("Response time, ms", "Rates that were tried"):
        assert {row.cells[tables[title].columns.index("op")] for row in tables[title].rows} == set(OF_MIX)
    drawn = [part.label for part in view.charts(shown, None)[1].legend]
    assert all(f"{operation}, response time" in drawn for operation in OF_MIX)
