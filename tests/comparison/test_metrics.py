import shutil

import pytest

from rockslab.engines import engine_names
from rockslab.engines.metrics import main_metric, metric_named, metrics_among
from rockslab.metrics import COUNT, NEUTRAL, declare
from rockslab.report.views import throughput
from rockslab.results.derive import derive
from tests.benchmarks.generated_fleet import Machine, generate
from tests.stored.test_verdicts import unpacked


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
        "p99.9": "12.0 µs",
    }


def test_an_old_run_without_raw_files_gives_fios_figures_under_their_present_names(tmp_path):
    folder = unpacked("11.8-nvme", tmp_path)
    derived = [baseline.metrics for baseline in derive(folder).baselines]
    for raw in folder.path.glob("*/raw"):
        shutil.rmtree(raw)
    stored = [baseline.metrics for baseline in derive(folder).baselines]
    assert stored == derived
    assert stored[0].keys() >= {"io_mb_per_sec", "p99_9_us"}
    assert stored[0].keys().isdisjoint({"mb_per_sec", "p999_us"})
