import pytest

from tests.production.databases import MIB, written


@pytest.fixture(scope="session")
def stalled(tmp_path_factory):
    """A database of two families whose flushes wait for a rate limiter. Its last compaction names two keys."""
    flags = {"num_column_families": 2, "max_write_buffer_number": 2, "rate_limiter_bytes_per_sec": 8 * MIB}
    flags |= {"benchmarks": "fillrandom,compact", "num": 30_000, "batch_size": 5, "stats_dump_period_sec": 1}
    return written(tmp_path_factory.mktemp("production") / "private-place", **flags)
