"""From two readings of a drive's log to figures and warnings. The logs are made up, in the programs' formats."""

import pytest

from rockslab.findings import texts
from rockslab.results.drive_logs import log_metrics, log_warnings, read_logs
from tests.said import codes

NVME = {
    "critical_warning": 0,
    "temperature": 313,
    "data_units_read": "5",
    "data_units_written": "1000",
    "media_errors": "0",
    "num_err_log_entries": "3",
    "warning_temp_time": 1,
    "thm_temp1_trans_count": 4,
    "thm_temp1_total_time": 10,
}


def drive(reader, before, after, role="data"):
    return {"roles": [role], "before": {"reader": reader, "log": before}, "after": {"reader": reader, "log": after}}


def nvme(**changes):
    return drive("nvme", NVME, NVME | changes)


def test_array_sums_its_drives_and_shows_the_hottest():
    logs = read_logs({"a": nvme(data_units_written="1,010", temperature=333), "b": nvme(data_units_written=1002)})
    metrics = log_metrics(logs)
    assert metrics["data_smart_written_bytes"] == 12 * 512_000
    assert (metrics["data_smart_start_temperature_celsius"], metrics["data_smart_temperature_celsius"]) == (40, 60)
    assert codes(log_warnings(logs)) == []


@pytest.mark.parametrize("other", [nvme(data_units_written=7), nvme() | {"after": {"absent": "nvme failed"}}])
def test_array_has_no_total_when_one_of_its_drives_gives_none(other):
    assert "data_smart_written_bytes" not in log_metrics(read_logs({"a": nvme(), "b": other}))


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"thm_temp1_trans_count": 5, "thm_temp1_total_time": 100}, "a throttled itself for 1 min 30 s"),
        ({"thm_temp1_trans_count": 5}, "a throttled itself because"),
        ({"warning_temp_time": 2}, "a was above its warning temperature"),
        ({"media_errors": "2"}, "a logged new errors (2)"),
        ({"critical_warning": 6}, "a temperature out of range and degraded reliability"),
        ({"critical_warning": {"value": 1}}, "few spare blocks"),
    ],
)
def test_trouble_in_an_nvme_log_is_a_warning(changes, said):
    (warning,) = texts(log_warnings(read_logs({"a": nvme(**changes)})))
    assert said in warning


def test_command_that_the_drive_turned_down_is_no_error():
    assert codes(log_warnings(read_logs({"a": nvme(num_err_log_entries="4")}))) == []


def test_sata_drive_counts_in_its_own_sectors_and_only_by_standard_counters():
    def log(count):
        return {
            "logical_block_size": 4096,
            "smart_status": {"passed": count < 5},
            "ata_device_statistics": {"pages": [{}, {"table": [{"name": "Logical Sectors Written", "value": count}]}]},
            "ata_smart_attributes": {"table": [{"id": n, "raw": {"value": count}} for n in (1, 199, 242)]},
        }

    (found,) = read_logs({"sda": drive("smartctl", log(2), log(5))})
    assert (found.figures, found.alarms) == ({"written_bytes": 3 * 4096, "errors": 3}, ["a failed health check"])


def test_scsi_drive_counts_in_gigabytes():
    def log(gigabytes):
        written = {"gigabytes_processed": gigabytes, "total_uncorrected_errors": 1}
        return {"scsi_error_counter_log": {"write": written}, "temperature": {"current": 0}}

    (found,) = read_logs({"sda": drive("smartctl", log("6082.745"), log("6083.000"))})
    assert found.figures == {"written_bytes": 255_000_000, "errors": 0}


@pytest.mark.parametrize("reader", ["nvme", "smartctl"])
@pytest.mark.parametrize("log", [{}, [], None, {"error": "Invalid Log Page"}, {"temperature": "nan"}])
def test_log_without_figures_says_so_and_gives_no_zeros(reader, log):
    logs = read_logs({"a": drive(reader, log, log)})
    assert (logs[0].absent, log_metrics(logs)) == ("it offers no SMART figures", {})


def namespace(role="data", of=("n1", "n2")):
    return drive("nvme", NVME, NVME | {"data_units_written": 1010}, role) | {"namespaces": list(of)}


def test_namespaces_of_one_controller_are_counted_once():
    logs = read_logs({"n1": namespace(), "n2": namespace(), "other": namespace(of=["other"])})
    assert [log.drive for log in logs] == ["n1 + n2", "other"]
    assert (log_metrics(logs)["data_smart_written_bytes"], codes(log_warnings(logs))) == (20 * 512_000, [])


@pytest.mark.parametrize("record", [{"n1": namespace()}, {"n1": namespace(), "n2": namespace("wal")}])
def test_namespace_outside_the_volume_is_named(record):
    (warning,) = texts(log_warnings(read_logs(record)))
    assert "whole controller's" in warning
    assert warning.endswith("n2.")


def test_drive_that_does_not_report_its_bytes_shows_none_and_not_zero():
    silent = NVME | {"data_units_read": 0, "data_units_written": 0}
    assert not [name for name in log_metrics(read_logs({"a": drive("nvme", silent, silent)})) if "bytes" in name]
