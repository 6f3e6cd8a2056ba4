"""How much of its device each measurement used, as a share of what fio got from it in the same run."""

import posixpath
import re
from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from rockslab.engines import engine_named
from rockslab.report.cells import cell
from rockslab.report.figures import Chart, namer
from rockslab.report.table import ABSENT, Row, Table
from rockslab.results.model import HostResults, Measurement, Results
from rockslab.results.repeats import repeats, typical


class _Rate(NamedTuple):
    """A device counter, and the baseline's step and metric that it is held against."""

    heading: str
    counter: str
    unit: float
    step: str
    metric: str
    form: str


_RATES = (
    _Rate("reads/s", "data_device_reads", 1, "randread", "ops_per_sec", ",.0f"),
    _Rate("read MB/s", "data_device_read_bytes", 1e6, "seqread", "mb_per_sec", ",.1f"),
    _Rate("written MB/s", "data_device_written_bytes", 1e6, "seqwrite", "mb_per_sec", ",.1f"),
)
_NOTE = (
    "The device's own counters, beside a short fio run on the same volume: 4 KiB random reads, and sequential "
    "reads and writes. What the page cache answered or still holds is not counted. A share can pass 100%."
)


def _by_volume(host: HostResults) -> Iterator[tuple[list[Measurement], list[Measurement]]]:
    """Each volume's baseline, and the valid measurements whose data was on it."""
    folders = {
        (series.scenario, command.step): posixpath.dirname(series.places["data"].path)
        for series in (host.record.plan.series if host.record else ())
        for command in series.steps.values()
        if "data" in series.places and series.places["data"].kind != "tmpfs"
    }
    measured = [
        measurement
        for measurement in host.measurements
        if measurement.valid and not engine_named(measurement.engine).measures_storage
    ]
    for folder in dict.fromkeys(
        folders[measurement.scenario, measurement.step] for measurement in host.baselines if host.record
    ):
        yield (
            [
                measurement
                for measurement in host.baselines
                if folders[measurement.scenario, measurement.step] == folder
            ],
            [
                measurement
                for measurement in measured
                if folders.get((measurement.scenario, measurement.step)) == folder
            ],
        )


def _peak(baseline: list[Measurement], rate: _Rate) -> float | None:
    return typical([measurement for measurement in baseline if measurement.benchmark == rate.step], rate.metric)


def _cells(group: list[Measurement], baseline: list[Measurement], rate: _Rate) -> tuple[str, str]:
    counted = [
        measurement.metrics
        for measurement in group
        if rate.counter in measurement.metrics and measurement.metrics["sampled_seconds"]
    ]
    if not counted:
        return ABSENT, ABSENT
    used = median(metrics[rate.counter] / metrics["sampled_seconds"] / rate.unit for metrics in counted)
    peak = _peak(baseline, rate)
    return cell(used, rate.form), cell(used / peak if peak else None, ".1%")


def _doubts(label: str, baseline: list[Measurement]) -> str:
    if failed := next((measurement for measurement in baseline if not measurement.valid), None):
        return f"{label} failed: {' '.join(failed.problems)}"
    kinds = {re.sub(r"[\d.,]+", "", warning): warning for measurement in baseline for warning in measurement.warnings}
    return f"Warning ({label}): {' '.join(kinds.values())}" if kinds else ""


def tables(measurements: list[Measurement], results: Results) -> list[Table]:
    name, rows, notes = namer(results.measurements, "scenario"), [], [_NOTE]
    for host in results.hosts:
        for baseline, measured in _by_volume(host):
            for group in repeats(measured):
                rows.append(Row([name(group[0]), *(text for rate in _RATES for text in _cells(group, baseline, rate))]))
            volume = baseline[0].step.partition(" ")[0]
            label = f"fio on {host.name} · {volume}" if len(results.hosts) > 1 else f"fio on {volume}"
            peaks = [text for rate in _RATES for text in (cell(_peak(baseline, rate), rate.form), ABSENT)]
            rows.append(
                Row([label, *peaks], "published" if all(measurement.valid for measurement in baseline) else "invalid")
            )
            notes.append(_doubts(label, baseline))
    columns = ["scenario", *(heading for rate in _RATES for heading in (rate.heading, "of fio"))]
    return [Table("Use of the device", columns, rows, " ".join(filter(None, notes)))]


def charts(measurements: list[Measurement], results: Results) -> list[Chart]:
    return []
