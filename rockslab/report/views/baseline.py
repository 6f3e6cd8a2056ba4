"""How much of its device each measurement used, as a share of what fio got from it in the same run."""

import posixpath
from statistics import median

from rockslab.report.figures import ABSENT, Chart, Row, Table, cell, grouped, namer, repeats, typical
from rockslab.results.model import HostResults, Measurement, Results

# A device counter, what it is divided by, and the baseline's step and metric to hold it against.
_RATES = (
    ("data_device_reads", 1, "randread", "ops_per_sec", ",.0f"),
    ("data_device_read_bytes", 1e6, "seqread", "mb_per_sec", ",.1f"),
    ("data_device_written_bytes", 1e6, "seqwrite", "mb_per_sec", ",.1f"),
)
_COLUMNS = ["scenario", "reads/s", "of fio", "read MB/s", "of fio", "written MB/s", "of fio"]


def _volumes(host: HostResults) -> dict[tuple[str, str], str]:
    """The folder that each step's data was in, by scenario and step."""
    return {
        (series.scenario, command.step): posixpath.dirname(series.places["data"].path)
        for series in (host.record.plan.series if host.record else ())
        for command in series.steps.values()
        if "data" in series.places and series.places["data"].kind != "tmpfs"
    }


def _rate(group: list[Measurement], counter: str, unit: float) -> float | None:
    counted = [one.metrics for one in group if one.valid and counter in one.metrics]
    rates = [found[counter] / found["sampled_seconds"] / unit for found in counted if found["sampled_seconds"]]
    return median(rates) if rates else None


def _row(label: str, group: list[Measurement], peaks: list[float | None]) -> Row:
    cells = [label]
    for (counter, unit, _, _, form), peak in zip(_RATES, peaks, strict=True):
        rate = _rate(group, counter, unit)
        cells += [cell(rate, form), cell(rate / peak if rate is not None and peak else None, ".0%")]
    return Row(cells)


def tables(measurements: list[Measurement], results: Results) -> list[Table]:
    name, rows, doubts = namer(results.measurements, "scenario"), [], []
    for host in results.hosts:
        volumes = _volumes(host)
        on_volume = grouped(host.measurements, lambda one, volumes=volumes: volumes.get((one.scenario, one.step)))  # type: ignore[misc]
        for volume in dict.fromkeys(volumes[one.scenario, one.step] for one in host.baselines):
            steps = [one for one in host.baselines if volumes[one.scenario, one.step] == volume]
            peaks = [
                typical([one for one in steps if one.benchmark == step], metric) for _, _, step, metric, _ in _RATES
            ]
            label = f"fio on {' · '.join([host.name] * (len(results.hosts) > 1) + [steps[0].step.partition(' ')[0]])}"
            cells = [text for peak, rate in zip(peaks, _RATES, strict=True) for text in (cell(peak, rate[-1]), ABSENT)]
            rows.append(Row([label, *cells], "published" if all(one.valid for one in steps) else "invalid"))
            used = [group for group in repeats(on_volume.get(volume, [])) if any(one.valid for one in group)]
            rows += [_row(name(group[0]), group, peaks) for group in used if group[0].engine != "fio"]
            failed = next((one for one in steps if not one.valid), None)
            said = failed.problems if failed else dict.fromkeys(text for one in steps for text in one.warnings)
            doubts += [f"{label}{' failed' if failed else ''}: {text}" for text in said]
    note = (
        "The device's own counters, beside a short fio run on the same volume: 4 KiB random reads, and sequential "
        "reads and writes. What the page cache answered or still holds is not counted. A share can pass 100%."
    )
    return [Table("Use of the device", _COLUMNS, rows, " ".join([note, *doubts]))]


def charts(measurements: list[Measurement], results: Results) -> list[Chart]:
    return []
