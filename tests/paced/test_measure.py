import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from rockslab.engines.paced import ENGINE
from rockslab.engines.paced.curve import Curve, CurvePoint
from rockslab.engines.paced.measure import progress, reading_of
from rockslab.engines.paced.records import read_output
from rockslab.engines.raw import DATA_IS, Command
from rockslab.phrases import show_number
from rockslab.report.views import paced as view
from rockslab.results import residence
from rockslab.results.model import Measurement
from tests.paced.driver import Driver
from tests.said import codes

BLOOM = "block_based_table_factory={filter_policy=bloomfilter:10:false}"


@pytest.fixture(scope="module")
def clean(paced_binary, tmp_path_factory):
    driver = Driver(paced_binary, tmp_path_factory.mktemp("clean"))
    return driver.run(keys=5000, value_size=4000, rate=1000, write_percent=10, duration=1.6, options=BLOOM)


def reading(lines):
    return reading_of(read_output(lines))


def placed(lines, claim, **limit):
    """With the lab's verdict on where the data was."""
    command = Command(step="s", argv=(), expect={DATA_IS: claim})
    raw = SimpleNamespace(command=command, outcome={"conditions": {"memory_limit": limit}})
    return residence.judged(raw, reading(lines), is_on_tmpfs=False)


def with_every_second(ran, **fields):
    records = map(json.loads, ran.stdout.splitlines())
    return [json.dumps(record | fields if record["record"] == "second" else record) for record in records]


def test_the_loads_bytes_never_count_toward_the_workloads_bandwidth(clean):
    found = reading(clean.stdout.splitlines())
    assert found.problems == ()
    assert found.metrics["loaded_bytes"] > 20e6
    assert found.metrics["write_mb_per_sec"] == pytest.approx(100 * 4000 / 1e6, rel=0.05)
    assert found.metrics["read_mb_per_sec"] == pytest.approx(900 * 4000 / 1e6, rel=0.05)
    assert found.window[0] >= found.metrics["load_seconds"] + found.metrics["compaction_seconds"] - 0.002


@pytest.mark.parametrize("fault", ["misses", "failures", "corrupt"])
def test_any_fault_makes_the_run_invalid(clean, fault):
    (problem,) = reading(with_every_second(clean, **{fault: 1})).problems
    assert problem.text.startswith(f"{len(clean.workload.seconds)} ")


def test_a_run_that_was_cut_short_is_invalid_and_keeps_its_figures(clean):
    found = reading(clean.stdout.splitlines()[:-3])
    assert "did not run to its end" in found.problems[0].text
    assert found.metrics["read_service_p50_us"] > 0


@pytest.mark.parametrize(
    "damage", [{"reads": "many"}, {"read_service_ns": "HISTFAAAAsF4AS1T"}, {"read_service_ns": "?"}]
)
def test_a_damaged_record_makes_the_run_invalid(clean, damage):
    assert "is damaged" in reading(with_every_second(clean, **damage)).problems[0].text


@pytest.mark.parametrize(
    ("device_reads", "process_read_bytes", "seen"),
    [(400, 400 * 2**17, "on-disk"), (0, 0, "in-memory"), (10**6, 0, "in-memory"), (20, 20 * 2**19, "mixed")],
    ids=["half the lookups", "none", "another program's", "few, with much read-ahead"],
)
def test_the_datas_place_is_judged_from_the_devices_reads(clean, device_reads, process_read_bytes, seen):
    lines = with_every_second(clean, device_reads=device_reads, process_read_bytes=process_read_bytes)
    for claim in ("on-disk", "in-memory"):
        found = placed(lines, claim)
        assert found.details["data_seen"] == seen
        assert (f"not-{claim}" in codes(found.warnings)) == (seen != claim)
        assert [one.effect for one in found.deviations] == ["major"] * (seen != claim)


def test_device_that_keeps_no_count_gives_no_zeros_and_does_not_put_the_data_in_memory(clean):
    lines = with_every_second(clean, device_reads=0, device_writes=0, process_read_bytes=400 * 4096)
    found = placed(lines, "on-disk")
    assert (found.details["data_seen"], found.deviations) == ("on-disk", ())
    assert "data_device_reads" not in found.metrics


def test_a_missing_cgroup_is_said(clean):
    assert "memory-not-limited" in codes(placed(clean.stdout.splitlines(), None, unavailable="no").warnings)


def test_parse_reads_a_pasted_log_and_leaves_other_programs_output_alone(clean, tmp_path):
    (tmp_path / "clean").write_text(clean.stdout)
    (tmp_path / "mail").write_text("Hello,\n" + "".join(f"> {line}\r\n" for line in clean.stdout.splitlines()))
    (tmp_path / "other").write_text('{"fio version": "fio-3.33"}')
    assert ENGINE.parse(tmp_path / "mail") == ENGINE.parse(tmp_path / "clean")
    assert ENGINE.parse(tmp_path / "mail")[0]["ops_per_sec"] == pytest.approx(1000, rel=0.05)
    assert ENGINE.parse(tmp_path / "other") == []


def test_output_of_release_0_1_0_gives_the_figures_that_it_gave_then():
    stored = Path(__file__).with_name("data")
    then = json.loads((stored / "release-0.1.0.parsed.json").read_text())
    (now,) = ENGINE.parse(stored / "release-0.1.0.jsonl")
    assert now == then


def test_progress_follows_the_drivers_stderr(clean):
    command, lines = Command(step="s", argv=(), flags={"duration": "2"}), clean.stderr.splitlines(keepends=True)
    shown = [progress(command, "".join(lines[: count + 1])) for count in range(len(lines))]
    assert [one.fraction for one in shown] == sorted(one.fraction for one in shown)
    assert (shown[0].fraction <= 0.25, shown[-1].fraction) == (True, 1)
    assert shown[-1].ops_per_sec == pytest.approx(1000, rel=0.5)


def test_the_load_curve_closes_in_on_the_highest_rate_within_the_limit_and_is_drawn(driver):
    found = reading_of(driver.run(rate=100, p99_limit_us=50_000, duration=0.2).output)
    points, best = found.details["curve"]["points"], found.metrics["highest_ops_per_sec_within_limit"]
    assert len(points) >= 4
    confirmed = [point for point in points if point["target_ops_per_sec"] == best][-1]
    assert (confirmed["verdict"], confirmed["seconds"] >= 0.6) == ("holds", True)
    assert confirmed["response_p99_us"] <= 50_000
    assert not any(point["within_limit"] for point in points if point["target_ops_per_sec"] > best)
    assert found.metrics["target_ops_per_sec"] == 100

    names = dict.fromkeys(("host", "scenario", "step", "engine", "rocksdb", "build", "benchmark"), "x")
    shown = [Measurement(**names, repeat=1, valid=True, metrics=found.metrics, details=found.details)]
    tables = {table.title: table for table in view.tables(shown, None)}
    assert tables["Highest lasting rate, ops/s"].rows[0].cells[:3] == ["x", "50.000", show_number(best)]
    assert "p99 limit, 50 ms" in [part.label for part in view.charts(shown, None)[0].legend]


def test_a_limit_that_no_rate_can_hold_sends_the_search_downward_and_is_said(driver):
    output = driver.run(p99_limit_us=0.01, duration=0.1).output
    rates = [workload.begun.target_ops_per_sec for workload in output.workloads]
    assert rates[-3:] == pytest.approx([rates[-4] / 2**halvings for halvings in (1, 2, 3)], abs=1)
    assert rates[-1] < 0.02 * output.last_with("capacity").ops_per_sec
    found = reading_of(output)
    assert found.metrics["highest_ops_per_sec_within_limit"] == 0
    assert "No rate kept p99 within" in found.warnings[-1].text


@pytest.mark.parametrize(("lowest", "doubts"), [("holds", []), ("over-limit", ["curve-uneven"])])
def test_a_load_curve_of_a_doubtful_shape_is_said(lowest, doubts):
    verdicts = enumerate([lowest, "holds", "over-limit"], start=1)
    points = [
        CurvePoint(rate, rate, 1, 1, 1, True, verdict == "holds", verdict, 1, 10**6) for rate, verdict in verdicts
    ]
    assert [warning.code for warning in Curve(1000, points, 2).warnings()] == doubts
