"""The sentences on why two sides differ."""

import pytest

from rockslab.diagnosis.differences import why_they_differ

ONE_THREAD = {"measured_threads": 1, "ops_per_sec": 3000, "cpu_wait_us_per_op": 5, "read_wait_us_per_op": 300}
MANY_THREADS = {"measured_threads": 32, "cpu_wait_us_per_op": 20_000, "read_wait_us_per_op": 60}


@pytest.mark.parametrize(("ops_per_sec", "reason"), [(6000, "device reads"), (1500, "a free CPU")])
def test_the_waits_of_more_threads_explain_only_a_loss(ops_per_sec, reason):
    threads, wait = why_they_differ(MANY_THREADS | {"ops_per_sec": ops_per_sec}, ONE_THREAD)
    assert threads == "The number of threads differs: 1 against 32."
    assert f"waiting for {reason}" in wait
