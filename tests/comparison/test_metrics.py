import pytest

from rockslab.engines import engine_names
from rockslab.engines.metrics import main_metric, metric_named, metrics_among
from rockslab.metrics import COUNT, NEUTRAL, declare
from rockslab.report.views import throughput
from tests.benchmarks.generated_fleet import Machine, generate


def test_a_name_is_declared_once_among_all_engines():
    for engine in engine_names():
        assert metrics_among(engine, ["ops_per_sec"]) == [metric_named("ops_per_sec")]
    with pytest.raises(ValueError, match="declared twice"):
        declare("keys_per_sec", "keys", COUNT)


def test_a_name_says_nothing_of_what_is_better():
    assert metric_named("of_a_later_release_per_sec").direction == NEUTRAL
    assert main_metric("of_a_later_release", ["of_a_later_release_per_sec"]) is None


def test_each_bandwidth_has_its_own_unit():
    assert [metric_named(name).heading for name in ("mb_per_sec", "io_mb_per_sec")] == ["MiB/s", "MB/s"]


def test_the_default_view_takes_its_columns_from_the_engine():
    results = generate([Machine("a")])
    measured = results.measurements[0].but(engine="fio", metrics={"p99_9_us": 12, "hit_rate": 1}, published={})
    (table,) = throughput.tables([measured], results)
    assert dict(zip(table.columns, table.rows[0].cells, strict=True)) == {
        "scenario": "inmem-point-10k",
        "p99.9 µs": "12.0",
    }
