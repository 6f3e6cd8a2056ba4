import shutil

import pytest

from rockslab import ROOT
from rockslab.analysis.comparison.gate import judge
from rockslab.build.recipe import Build
from rockslab.engines import engine_named
from rockslab.errors import LabError
from rockslab.findings.problems import Problem
from rockslab.report.comparison_tables import options_tables
from rockslab.values import share
from tests.comparison.digests import WORK, ask, host, run

STEADY = (99, 100, 101, 100, 100)


def gate(after, threshold=0.05, metric="ops_per_sec", before=STEADY):
    runs = (run({"a": host(*values, metric=metric)}, name) for name, values in (("before", before), ("after", after)))
    found = judge(ask(*runs, by="run", metric=metric), threshold)
    return len(found.regressions), len(found.doubts)


def times(factor):
    return [value * factor for value in STEADY]


@pytest.mark.parametrize(
    "metric",
    [
        *("write_amp", "space_amp", "device_write_amp", "total_write_amp", "write_stops", "write_slowdowns"),
        *("allocated_bytes_per_op", "device_reads_per_lookup", "database_bytes", "stall_seconds"),
    ],
)
def test_more_of_a_cost_is_a_regression(metric):
    assert [gate(times(factor), metric=metric) for factor in (0.8, 1.2)] == [(0, 0), (1, 0)]


def test_only_a_sure_loss_beyond_the_threshold_is_a_regression():
    assert [gate(times(factor)) for factor in (0.9, 0.98, 1.2)] == [(1, 0), (0, 0), (0, 0)]
    assert [gate(times(factor), metric="p99_us") for factor in (0.9, 1.2)] == [(0, 0), (1, 0)]
    assert gate([60, 130, 90, 70, 110]) == (0, 1)


@pytest.mark.parametrize(("after", "status"), [(times(1), 0), (times(0.9), 1), ([60, 130, 90, 70, 110], 3), ([1], 3)])
def test_a_gate_that_cannot_tell_has_a_status_of_its_own(after, status):
    runs = run({"a": host(*STEADY)}, "before"), run({"a": host(*after)}, "after")
    assert judge(ask(*runs, by="run"), 0.05).exit_status == status


def test_a_gate_that_could_not_fail_is_refused():
    with pytest.raises(LabError, match="two sides"):
        judge(ask(run({"a": host(*STEADY)})), 0.05)


def test_a_side_whose_measurements_are_invalid_fails_the_gate():
    broken = host(1)
    broken.entries[0] = broken.entries[0]._replace(metrics={}, problems=(Problem.NO_RESULT(),))
    found = judge(ask(run({"a": host(*STEADY)}, "before"), run({"a": broken}, "after"), by="run"), 0.05)
    assert "It printed no result." in found.regressions[0]


@pytest.mark.parametrize("text", ["5%", "5", "0.05", " 5,0 %"])
def test_a_threshold_reads_as_people_type_it(text):
    assert share(text) == 0.05


def test_options_that_differ_between_builds_are_listed_and_paths_are_not(tmp_path):
    old = next(ROOT.glob("results/example/*/raw/*read"))
    new = shutil.copytree(old, tmp_path / "new")
    text = (
        (old / "OPTIONS")
        .read_text()
        .replace("wal_dir=", "wal_dir=/other")
        .replace("allow_compaction=true", "allow_compaction=false")
    )
    (new / "OPTIONS").write_text(text.replace("[DBOptions]", "[DBOptions]\n  newer=1"))
    digests = []
    for name, folder, cache in (("old", old, 8), ("new", new, 32)):
        digest = run({"a": host(*STEADY)}, name)
        digest.hosts["a"].entries[:] = [entry._replace(work=name) for entry in digest.hosts["a"].entries]
        options = engine_named("db_bench").options_in_force(
            folder, {}, Build(title=name, facts={"flag": f"cache_size int64 {cache}"})
        )
        work = WORK._replace(build_title=name, build={"commit": name})
        digests.append(digest._replace(works={name: work}, options={name: options}))
    (table,) = options_tables(ask(*digests))
    assert [row.cells for row in table.rows] == [
        ["--cache_size", "8", "32"],
        ["compaction_options_fifo.allow_compaction", "true", "false"],
    ]
    assert table.note.endswith("Only in new: newer.")
