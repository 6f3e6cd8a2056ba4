"""Deletes, MultiGet, absent keys, batches, syncs, and the keys and values that a copy of a database needs."""

import re

import pytest

from rockslab.engines.paced.measure import reading_of
from tests.paced.test_driver import ldb

SHARED = {"key_format": "random", "duration": 30}


def keys_in(driver):
    return ldb(driver.db, "scan", "--no_value").splitlines()


@pytest.mark.parametrize("key_format", ["per-thread", "ycsb", "random", "ordered"])
def test_deletes_remove_keys_while_other_threads_read_and_scan_without_a_fault(driver, key_format):
    mix = "read:20+scan:10+multiget:10+absent:10+insert:20+delete:30"
    ran = driver.run(key_format=key_format, mix=mix, threads=4, keys=2000, requests=4000, batch_size=3, duration=30)
    assert ran.status == 0, ran.stderr
    requests = ran.workload.requests
    assert sum(requests.values()) == 4000
    assert len(keys_in(driver)) == 2000 + 3 * (requests["insert"] - requests["delete"])


def test_more_deletes_than_keys_leave_one_key(driver):
    assert driver.run(**SHARED, mix="delete:90+read:10", keys=100, requests=1000).status == 0
    assert len(keys_in(driver)) == 1


def test_a_multiget_checks_each_of_its_keys_and_counts_each_as_a_lookup(driver):
    ran = driver.run(**SHARED, mix="multiget", multiget_keys=7, requests=100)
    assert (ran.workload.total("lookups"), ran.workload.total("read_bytes")) == (700, 700 * 200)
    ldb(driver.db, "delete", keys_in(driver)[0].strip())
    ran = driver.run(**SHARED, load=False, mix="multiget", multiget_keys=100, requests=1000)
    assert "requests-missed" in {problem.code for problem in reading_of(ran.output).problems}


def test_an_absent_key_lies_among_the_others_and_is_a_fault_if_it_is_found(driver):
    assert driver.run(**SHARED, mix="absent", keys=2, requests=100).workload.total("read_bytes") == 0
    ldb(driver.db, "put", f"{keys_in(driver)[0].strip()}!", "value")
    assert "never wrote" in driver.run(**SHARED, load=False, mix="absent", keys=2, requests=100).output.faults[0]


@pytest.mark.parametrize(
    ("flags", "wal_share", "sync_share"), [({"sync_percent": 25}, 1, 0.25), ({"wal": False}, 0, 0)]
)
def test_rocksdb_counts_the_batches_and_the_syncs_that_were_asked_for(driver, flags, wal_share, sync_share):
    flags = flags | {"threads": 1, "rate": 200, "options": "stats_dump_period_sec=1"}
    driver.run(**SHARED, mix="insert", batch_size=10, requests=450, **flags)
    counts = r"writes: (\d+) writes, (\d+) keys.*\nCumulative WAL: (\d+) writes, (\d+) syncs"
    writes, keys, wal_writes, syncs = map(int, re.findall(counts, (driver.db / "LOG").read_text())[-1])
    assert writes > 100
    assert keys == pytest.approx(10 * writes, abs=10)
    assert (wal_writes, syncs) == pytest.approx((writes * wal_share, writes * sync_share), abs=2)


@pytest.mark.parametrize("ratio", [0.25, 0.6, 1])
def test_values_compress_to_their_ratio(driver, ratio):
    ran = driver.run(value_size=2000, compression_ratio=ratio, options="compression=kLZ4Compression", workload=False)
    assert ran.output.compacted.file_bytes == pytest.approx(1000 * 2000 * ratio, abs=1000 * 60)


@pytest.mark.parametrize("key_format", ["random", "ordered"])
def test_keys_have_their_size_and_prefix_and_only_ordered_ones_are_inserted_at_the_end(driver, key_format):
    flags = {"key_format": key_format, "key_size": 40, "key_prefix": 12}
    driver.run(**flags, workload=False)
    loaded = keys_in(driver)
    driver.run(**flags, load=False, mix="insert", requests=100, duration=30)
    keys = keys_in(driver)
    assert (len(keys), {len(key.strip()) for key in keys}, {key[:12] for key in keys}) == (1100, {40}, {"." * 12})
    assert (keys[:1000] == loaded) == (key_format == "ordered")
