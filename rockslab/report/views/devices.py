"""The drives under the measurements: what their own logs say, and how much of fio's figures each step used."""

import posixpath
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from rockslab.diagnosis.model import of_repeats
from rockslab.engines import measures_storage
from rockslab.findings import of_kind, without_figures
from rockslab.metrics import BYTES, CELSIUS, COUNT, MB_PER_SECOND, SECONDS, SHARE, Metric
from rockslab.phrases import show_micros, show_seconds
from rockslab.report.figures import Line, column, figures_table, measured_line, namer
from rockslab.report.table import ABSENT, Table
from rockslab.results.model import HostResults, Measurement, Results
from rockslab.results.repeats import figure_of, grouped, repeats

_LOG_COLUMNS = (
    column("written_bytes", "written", BYTES),
    column("read_bytes", "read", BYTES),
    column("temperatures", "°C", CELSIUS),
    column("throttling", "throttled", SECONDS),
    column("errors", "errors", COUNT),
)
_LOG_NOTE = (
    "From each drive's SMART or NVMe log. The figures cover the whole step and all programs. "
    "– means that the log has no such figure."
)


class _Rate(NamedTuple):
    """A measurement's counter as a rate, and the step and the metric of the baseline that it is compared with."""

    column: Metric
    counter: str
    per_unit: float
    step: str
    metric: str
    is_rate_already: bool = False

    @property
    def share(self) -> Metric:
        return column(f"{self.column.name}_share", "of fio", SHARE)


_RATES = (
    _Rate(column("reads", "reads/s", COUNT), "data_device_reads", 1, "randread", "ops_per_sec"),
    _Rate(column("read", "read MB/s", MB_PER_SECOND), "data_device_read_bytes", 1e6, "seqread", "io_mb_per_sec"),
    _Rate(
        column("written", "written MB/s", MB_PER_SECOND), "data_device_written_bytes", 1e6, "seqwrite", "io_mb_per_sec"
    ),
)
_SYNCS = _Rate(column("syncs", "syncs/s", COUNT), "syncs_per_sec", 1, "fsync", "ops_per_sec", is_rate_already=True)
_LATENCIES = {"oneread": "a single read", "fsync": "a sync"}
_USE_NOTE = (
    "The table compares the device's own counters with a short fio run on the same volume. I/O that stayed in the page "
    "cache is not counted. A share can exceed 100%, and threads that wait for each request use only a small share."
)


def tables(measurements: list[Measurement], results: Results) -> list[Table]:
    logged = [measurement for measurement in measurements if measurement.details.get("drive_logs")]
    logs = [_drive_logs(logged, results)] if logged else []
    return [*logs, _use_of_the_device(results)] if results.baselines else logs


def _drive_logs(logged: list[Measurement], results: Results) -> Table:
    # The readings of one step share its log.
    steps = [readings[0].but(benchmark="") for readings in grouped(logged, lambda each: (each.host, each.raw)).values()]
    name = namer(steps, "scenario", "step")
    is_repeated = any(step.repeat > 1 for step in steps)
    lines, silent = [], []
    for step in steps:
        label = f"{name(step)} #{step.repeat}" if is_repeated else name(step)
        of_host = f" of {step.host}" if len(results.hosts) > 1 else ""
        for log in step.details["drive_logs"]:
            if log["absent"]:
                silent.append(f"No log from {log['drive']}{of_host}: {log['absent']}.")
            else:
                labels = [label, log["drive"], ", ".join(log["roles"])]
                lines.append(Line(labels, _logged_figures(log["figures"]), "" if step.valid else "invalid"))
    notes = [_LOG_NOTE if lines else "", *dict.fromkeys(silent)]
    table = figures_table("What the drives logged", ["step", "drive", "holds"], _LOG_COLUMNS, lines, *notes)
    return table._replace(is_folded=True)


def _logged_figures(logged: dict[str, Any]) -> dict[str, float | str]:
    figures = dict(logged)
    if "start_temperature_celsius" in logged:
        figures["temperatures"] = f"{logged['start_temperature_celsius']:.0f} → {logged['temperature_celsius']:.0f}"
    figures["throttling"] = show_seconds(logged["throttled_seconds"]) if "throttled_seconds" in logged else ABSENT
    if events := logged.get("throttle_events"):
        figures["throttling"] += f" ({events:,.0f}×)"
    return figures


def _use_of_the_device(results: Results) -> Table:
    name = namer(results.measurements, "scenario")
    has_syncs = any(_SYNCS.counter in measurement.metrics for measurement in results.measurements)
    rates = [*_RATES, _SYNCS] if has_syncs else list(_RATES)
    lines, notes = [], [_USE_NOTE]
    for host in results.hosts:
        for baseline, measured in _by_volume(host):
            peaks = _peaks(baseline, rates)
            for group in repeats(measured):
                lines.append(measured_line([name(group[0]), _limiter(group)], group, partial(_used, rates, peaks)))
            volume = baseline[0].parameters.get("volume", baseline[0].step)
            label = f"fio on {host.name} · {volume}" if len(results.hosts) > 1 else f"fio on {volume}"
            is_valid = all(measurement.valid for measurement in baseline)
            lines.append(Line([label, ABSENT], peaks, "published" if is_valid else "invalid"))
            notes += [_latencies(label, baseline), _doubts(label, baseline)]
    columns = [metric for rate in rates for metric in (rate.column, rate.share)]
    table = figures_table("Use of the device", ["scenario", "limited by"], columns, lines, *notes)
    return table._replace(is_folded=True)


def _by_volume(host: HostResults) -> Iterator[tuple[list[Measurement], list[Measurement]]]:
    """Each volume's baseline, and the valid measurements whose data was on that volume."""
    if not host.record:
        return
    folders = {}
    for series in host.record.plan.series:
        if "data" in series.places and series.places["data"].kind != "tmpfs":
            for command in series.steps.values():
                folders[series.scenario, command.step] = posixpath.dirname(series.places["data"].path)

    def folder_of(measurement: Measurement) -> str | None:
        return folders.get((measurement.scenario, measurement.step))

    compared = [each for each in host.measurements if each.valid and not measures_storage(each.engine)]
    measured = grouped(compared, folder_of)
    for folder, baseline in grouped(host.baselines, folder_of).items():
        yield baseline, measured.get(folder, [])


def _of_baseline(baseline: list[Measurement], step: str, metric: str) -> float | None:
    return figure_of([measurement for measurement in baseline if measurement.benchmark == step], metric)


def _peaks(baseline: list[Measurement], rates: list[_Rate]) -> dict[str, float]:
    peaks = {rate.column.name: _of_baseline(baseline, rate.step, rate.metric) for rate in rates}
    return {name: peak for name, peak in peaks.items() if peak is not None}


def _used(rates: list[_Rate], peaks: dict[str, float], measurement: Measurement) -> dict[str, float]:
    figures = {}
    for rate in rates:
        seconds = 1 if rate.is_rate_already else measurement.metrics.get("sampled_seconds")
        if seconds and rate.counter in measurement.metrics:
            used = measurement.metrics[rate.counter] / seconds / rate.per_unit
            figures[rate.column.name] = used
            if peak := peaks.get(rate.column.name):
                figures[rate.share.name] = used / peak
    return figures


def _limiter(group: list[Measurement]) -> str:
    diagnosis = of_repeats(measurement.diagnosis for measurement in group)
    return ABSENT if diagnosis.limited_by == "unknown" else diagnosis.phrase


def _latencies(label: str, baseline: list[Measurement]) -> str:
    clauses = []
    for step, request in _LATENCIES.items():
        if micros := _of_baseline(baseline, step, "micros_per_op"):
            clauses.append(f"{request} took {show_micros(micros)}")
    return f"For {label}, {' and '.join(clauses)}." if clauses else ""


def _doubts(label: str, baseline: list[Measurement]) -> str:
    if failed := next((measurement for measurement in baseline if not measurement.valid), None):
        return f"{label} failed: {' '.join(failed.problems)}"
    warnings = [warning for measurement in baseline for warning in of_kind("warning", measurement.findings)]
    kinds = {without_figures(warning): warning.text for warning in warnings}
    return f"Warning ({label}): {' '.join(kinds.values())}" if kinds else ""
