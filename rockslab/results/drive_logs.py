"""What each drive's own log says of a step: the difference between a reading before it and one after."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from rockslab.findings import Finding
from rockslab.findings.warnings import Warn
from rockslab.metrics import DRIVE_WRITE_AMP

Figures = dict[str, float]

_TEMPERATURES = ("start_temperature_celsius", "temperature_celsius")
_NVME_UNIT_BYTES = 512_000
_NVME_COUNTERS = {
    "written_bytes": {"data_units_written": _NVME_UNIT_BYTES},
    "read_bytes": {"data_units_read": _NVME_UNIT_BYTES},
    "throttle_events": {"thm_temp1_trans_count": 1, "thm_temp2_trans_count": 1},
    "throttled_seconds": {"thm_temp1_total_time": 1, "thm_temp2_total_time": 1},
    "overheated_seconds": {"warning_temp_time": 60, "critical_comp_time": 60},
    # `num_err_log_entries` also counts every optional command that a drive turns down.
    "errors": {"media_errors": 1},
}
_NVME_ALARMS = (
    "few spare blocks",
    "a temperature out of range",
    "degraded reliability",
    "read-only media",
    "a failed backup of its cache",
)
# A drive's buffer holds less than this. Outside these ratios, its OCP log counts in another unit than bytes.
_LEAST_BYTES_FOR_A_RATIO = 1e9
_PLAUSIBLE_RATIOS = (0.1, 100)
# Reallocated sectors, uncorrectable errors, and errors on the cable. Other attributes differ from maker to maker.
_ATA_ERRORS = (5, 187, 198, 199)


class DriveLog(NamedTuple):
    drive: str
    roles: list[str]
    figures: Figures
    """Only what the drive offers."""
    alarms: list[str]
    absent: str
    """Why there are no figures."""
    outside: tuple[str, ...] = ()
    """Namespaces of the same NVMe controller that are not in the volume. The figures include them."""


def _at(log: object, *keys: str) -> Any:
    for key in keys:
        log = log.get(key) if isinstance(log, Mapping) else None
    return log


def _number(value: object) -> float | None:
    """nvme-cli writes wide counters as text in some releases, and some fields as objects in others."""
    text = str(value.get("value") if isinstance(value, Mapping) else value).replace(",", "")
    return float(text) if re.fullmatch(r"-?[0-9]{1,39}(\.[0-9]+)?(e\+?[0-9]{1,2})?", text) else None


def _total(*terms: tuple[object, float]) -> float | None:
    amounts = [number * unit for value, unit in terms if (number := _number(value)) is not None]
    return sum(amounts) if amounts else None


def _nvme(log: object) -> tuple[dict[str, float | None], list[str]]:
    figures = {
        name: _total(*((_at(log, key), unit) for key, unit in terms.items())) for name, terms in _NVME_COUNTERS.items()
    }
    # The NVMe specification gives 0 the meaning "not reported" here.
    figures |= {name: None for name in ("written_bytes", "read_bytes") if not figures[name]}
    kelvin, bits = _number(_at(log, "temperature")), int(_number(_at(log, "critical_warning")) or 0)
    figures["temperature_celsius"] = kelvin - 273 if kelvin else None
    return figures, [alarm for bit, alarm in enumerate(_NVME_ALARMS) if bits >> bit & 1]


def _media_written_bytes(ocp_log: object) -> int | None:
    """The counter has 128 bits. nvme-cli has two spellings of its name."""
    counter = _at(ocp_log, "Physical media units written") or _at(ocp_log, "physical_media_units_written")
    high, low = _at(counter, "hi"), _at(counter, "lo")
    return (high << 64) + low if isinstance(high, int) and isinstance(low, int) else None


def _smartctl(log: object) -> tuple[dict[str, float | None], list[str]]:
    pages = _at(log, "ata_device_statistics", "pages") or ()
    statistics = {row.get("name"): row.get("value") for page in pages for row in page.get("table", ())}
    attributes = {row.get("id"): _at(row, "raw", "value") for row in _at(log, "ata_smart_attributes", "table") or ()}
    sector, scsi = _number(_at(log, "logical_block_size")) or 512, _at(log, "scsi_error_counter_log")
    figures = {
        name: _total((statistics.get(f"Logical Sectors {ata}"), sector), (_at(scsi, way, "gigabytes_processed"), 1e9))
        for name, ata, way in (("written_bytes", "Written", "write"), ("read_bytes", "Read", "read"))
    }
    figures["overheated_seconds"] = _total((statistics.get("Time in Over-Temperature"), 60))
    figures["errors"] = _total(
        *((attributes.get(number), 1) for number in _ATA_ERRORS),
        *((_at(scsi, way, "total_uncorrected_errors"), 1) for way in ("read", "write")),
        (_at(log, "scsi_grown_defect_list"), 1),
    )
    # A SCSI drive without a sensor reads 0.
    figures["temperature_celsius"] = _number(_at(log, "temperature", "current")) or None
    return figures, ["a failed health check"] if _at(log, "smart_status", "passed") is False else []


def _difference(name: str, record: Mapping[str, Any]) -> DriveLog:
    readings = [record.get(when, {"absent": "the step was cut short"}) for when in ("before", "after")]
    if absent := next((reading["absent"] for reading in readings if "absent" in reading), ""):
        return DriveLog(name, record["roles"], {}, [], absent)
    (before, _), (after, alarms) = (
        (_nvme if reading["reader"] == "nvme" else _smartctl)(reading["log"]) for reading in readings
    )
    figures: Figures = {}
    for figure, last in after.items():
        first = before[figure]
        if first is None or last is None:
            continue
        if figure == "temperature_celsius":
            figures |= {"start_temperature_celsius": first, figure: last}
        elif last >= first:  # A counter that was reset tells nothing.
            figures[figure] = round(last - first)
    first, last = (_media_written_bytes(reading.get("ocp_log")) for reading in readings)
    if first is not None and last is not None and last >= first:
        figures["media_written_bytes"] = last - first
    return DriveLog(name, record["roles"], figures, alarms, "" if figures else "it offers no SMART figures")


def read_logs(record: Mapping[str, Any]) -> list[DriveLog]:
    """`record` is that of rockslab/host/conditions/drive_logs.py."""
    controllers: dict[tuple[str, ...], list[str]] = {}
    for name, drive in record.items():
        controllers.setdefault(tuple(drive.get("namespaces") or [name]), []).append(name)
    return [
        _of_controller(namespaces, {name: record[name] for name in used}) for namespaces, used in controllers.items()
    ]


def _of_controller(namespaces: tuple[str, ...], used: Mapping[str, Any]) -> DriveLog:
    """Each namespace of an NVMe controller answers with the whole controller's log, so one of them speaks for all."""
    roles = list(dict.fromkeys(role for drive in used.values() for role in drive["roles"]))
    outside = tuple(name for name in namespaces if name not in used or set(used[name]["roles"]) != set(roles))
    return _difference(" + ".join(used), next(iter(used.values())))._replace(roles=roles, outside=outside)


def log_metrics(logs: list[DriveLog]) -> Figures:
    """For each role, the sum over its drives and the hottest one. A figure that one of them lacks is left out."""
    metrics = {}
    for role in dict.fromkeys(role for log in logs for role in log.roles):
        members = [log.figures for log in logs if role in log.roles]
        for name in (name for name in members[0] if all(name in figures for figures in members)):
            of_drives = [figures[name] for figures in members]
            metrics[f"{role}_smart_{name}"] = max(of_drives) if name in _TEMPERATURES else sum(of_drives)
    return metrics | _write_amp_inside(metrics)


def _write_amp_inside(metrics: Figures) -> Figures:
    taken, stored = (metrics.get(f"data_smart_{name}", 0) for name in ("written_bytes", "media_written_bytes"))
    if taken < _LEAST_BYTES_FOR_A_RATIO or not _PLAUSIBLE_RATIOS[0] <= stored / taken <= _PLAUSIBLE_RATIOS[1]:
        return {}
    return {DRIVE_WRITE_AMP.name: round(stored / taken, 3)}


def log_warnings(logs: list[DriveLog]) -> Iterator[Finding]:
    for log in logs:
        if log.outside and log.figures.keys() & {"written_bytes", "read_bytes"}:
            yield Warn.CONTROLLER_SHARED(drive=log.drive, others=log.outside)
        if seconds := log.figures.get("throttled_seconds"):
            yield Warn.DRIVE_THROTTLED_FOR(drive=log.drive, seconds=seconds)
        elif log.figures.get("throttle_events"):
            yield Warn.DRIVE_THROTTLED(drive=log.drive)
        elif log.figures.get("overheated_seconds"):
            yield Warn.DRIVE_HOT(drive=log.drive)
        if errors := log.figures.get("errors"):
            yield Warn.DRIVE_ERRORS(drive=log.drive, errors=errors)
        if log.alarms:
            yield Warn.DRIVE_ALARM(drive=log.drive, alarms=" and ".join(log.alarms))
