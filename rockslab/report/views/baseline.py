"""How much of its device each measurement used, as a share of what fio got from the device in the same run."""

import posixpath
import re
from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from rockslab.diagnosis.evidence import show_us
from rockslab.diagnosis.wording import of_repeats
from rockslab.engines import engine_named
from rockslab.report.figures import Chart, namer
from rockslab.report.table import ABSENT, Row, Table, cell
from rockslab.results.model import HostResults, Measurement, Results
from rockslab.results.repeats import repeats, typical


class _Rate(NamedTuple):
    """A measurement's metric, and the step and the metric of the baseline that it is compared with."""

    heading: str
    counter: str
    unit: float
    step: str
    metric: str
    form: str

    def of(self, metrics: dict[str, float]) -> float | None:
        seconds = 1 if self.counter.endswith("_per_sec") else metrics.get("sampled_seconds")
        return metrics[self.counter] / seconds / self.unit if seconds and self.counter in metrics else None


_RATES = (
    _Rate("reads/s", "data_device_reads", 1, "randread", "ops_per_sec", ",.0f"),
    _Rate("read MB/s", "data_device_read_bytes", 1e6, "seqread", "mb_per_sec", ",.1f"),
    _Rate("written MB/s", "data_device_written_bytes", 1e6, "seqwrite", "mb_per_sec", ",.1f"),
)
_SYNCS = _Rate("syncs/s", "syncs_per_sec", 1, "fsync", "ops_per_sec", ",.0f")
_LATENCIES = {"oneread": "a single read", "fsync": "a sync"}
_NOTE = (
    "The table compares the device's own counters with a short fio run on the same volume. I/O that stayed in the page "
    "cache is not counted. A share can exceed 100%, and threads that wait for each request use only a small share."
)


def _by_volume(host: HostResults) -> Iterator[tuple[list[Measurement], list[Measurement]]]:
    """Each volume's baseline, and the valid measurements whose data was on that volume."""
    folders = {
        (series.scenario, command.step): posixpath.dirname(series.places["data"].path)
        for series in (host.record.plan.series if host.record else ())
        for command in series.steps.values()
        if "data" in series.places and series.places["data"].kind != "tmpfs"
    }

    def on(folder: str, measurements: tuple[Measurement, ...]) -> list[Measurement]:
        return [found for found in measurements if folders.get((found.scenario, found.step)) == folder]

    measured = tuple(
        found for found in host.measurements if found.valid and not engine_named(found.engine).measures_storage
    )
    for folder in dict.fromkeys(folders[found.scenario, found.step] for found in host.baselines if host.record):
        yield on(folder, host.baselines), on(folder, measured)


def _figure(baseline: list[Measurement], step: str, metric: str) -> float | None:
    return typical([measurement for measurement in baseline if measurement.benchmark == step], metric)


def _cells(group: list[Measurement], baseline: list[Measurement], rate: _Rate) -> tuple[str, str]:
    rates = [used for measurement in group if (used := rate.of(measurement.metrics)) is not None]
    if not rates:
        return ABSENT, ABSENT
    peak = _figure(baseline, rate.step, rate.metric)
    return cell(median(rates), rate.form), cell(median(rates) / peak if peak else None, ".1%")


def _limiter(group: list[Measurement]) -> str:
    diagnosis = of_repeats(measurement.diagnosis for measurement in group)
    return ABSENT if diagnosis.limited_by == "unknown" else diagnosis.phrase


def _latencies(label: str, baseline: list[Measurement]) -> str:
    micros = {request: _figure(baseline, step, "micros_per_op") for step, request in _LATENCIES.items()}
    found = [f"{request} took {show_us(mean)}" for request, mean in micros.items() if mean]
    return f"For {label}, {' and '.join(found)}." if found else ""


def _doubts(label: str, baseline: list[Measurement]) -> str:
    if failed := next((measurement for measurement in baseline if not measurement.valid), None):
        return f"{label} failed: {' '.join(failed.problems)}"
    kinds = {re.sub(r"[\d.,]+", "", warning): warning for measurement in baseline for warning in measurement.warnings}
    return f"Warning ({label}): {' '.join(kinds.values())}" if kinds else ""


def tables(measurements: list[Measurement], results: Results) -> list[Table]:
    name, rows, notes = namer(results.measurements, "scenario"), [], [_NOTE]
    rates = [*_RATES, *([_SYNCS] if any(_SYNCS.counter in found.metrics for found in results.measurements) else [])]
    for host in results.hosts:
        for baseline, measured in _by_volume(host):
            for group in repeats(measured):
                used = [text for rate in rates for text in _cells(group, baseline, rate)]
                rows.append(Row([name(group[0]), _limiter(group), *used]))
            volume = baseline[0].step.partition(" ")[0]
            label = f"fio on {host.name} · {volume}" if len(results.hosts) > 1 else f"fio on {volume}"
            peaks = [cell(_figure(baseline, rate.step, rate.metric), rate.form) for rate in rates]
            style = "published" if all(measurement.valid for measurement in baseline) else "invalid"
            rows.append(Row([label, ABSENT, *(text for peak in peaks for text in (peak, ABSENT))], style))
            notes += [_latencies(label, baseline), _doubts(label, baseline)]
    columns = ["scenario", "limited by", *(heading for rate in rates for heading in (rate.heading, "of fio"))]
    return [Table("Use of the device", columns, rows, " ".join(filter(None, notes)), text_columns=2)]


def charts(measurements: list[Measurement], results: Results) -> list[Chart]:
    return []
