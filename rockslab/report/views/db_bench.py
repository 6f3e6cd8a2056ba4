"""Throughput beside the published figures."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from rockslab.analysis.comparison.metrics import usable_cores
from rockslab.phrases import show_bytes
from rockslab.report.figures import Chart, median_note, namer, published_label, valid_share
from rockslab.report.table import ABSENT, Row, Table, cell
from rockslab.results.model import Measurement, Results
from rockslab.results.repeats import grouped, repeats, typical

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_COLUMNS: dict[str, tuple[str, str | Callable[[float], str]]] = {
    "ops_per_sec": ("ops/s", ",.0f"),
    "ops_per_sec_per_core": ("per core", ",.0f"),
    "micros_per_op": ("µs/op", ",.3f"),
    "seconds": ("seconds", ",.2f"),
    "p99_us": ("p99 µs", ",.1f"),
    **{f"{kind}_p99_us": (f"{kind} p99 µs", ",.1f") for kind in ("read", "write", "seek", "merge", "delete")},
    "hit_rate": ("found", ".0%"),
    "writes_per_sec": ("writes/s", ",.0f"),
    "writes_asked_per_sec": ("asked", ",.0f"),
    "cpu_user_share": ("user", ".1%"),
    "cpu_kernel_share": ("kernel", ".1%"),
    "database_bytes": ("size", show_bytes),
}
_MOST_LINES = 10


def _cells(figures: dict[str, float | None], cores: int | None, threads: int = 0) -> list[str]:
    rate = figures.get("ops_per_sec")
    per_core = rate / usable_cores(cores, threads, figures.get("cpus_used")) if rate and cores else None
    figures = figures | {"ops_per_sec_per_core": per_core}
    figures |= {"seconds": None} if rate else {}  # A compaction has only its time.
    return [cell(figures.get(metric), form) for metric, (_, form) in _COLUMNS.items()]


def _published_threads(measurement: Measurement) -> int:
    changed = [found.published for found in measurement.deviations if found.what == "threads"]
    return next((int(text) for text in changed if text.isdigit()), measurement.threads)


def tables(measurements: list[Measurement], results: Results) -> list[Table]:
    name = namer(measurements, "scenario")
    cores = {host.name: host.record.facts.usable_cores for host in results.hosts if host.record}
    rows = []
    for same_step in grouped(
        measurements, lambda measurement: (measurement.scenario, measurement.step, measurement.benchmark)
    ).values():
        for group in repeats(same_step):
            first = group[0]
            label = name(first) + valid_share(group)
            figures = {metric: typical(group, metric) for metric in (*_COLUMNS, "cpus_used")}
            if not any(measurement.valid for measurement in group):
                rows.append(Row([label, "invalid", *[ABSENT] * (len(_COLUMNS) - 1)], "invalid"))
            elif (done := typical(group, "operations_done")) is not None:
                rows.append(Row([label, f"{done:,.0f} ops by the time limit", *_cells(figures, None)[1:]]))
            else:
                rows.append(Row([label, *_cells(figures, cores.get(first.host), first.threads)]))
        if published := same_step[0].published:
            source = results.run.request.scenarios[same_step[0].scenario].source
            label = published_label(measurement.comparable for measurement in same_step)
            cells = _cells(dict(published), source.machine.cores if source else None, _published_threads(same_step[0]))
            rows.append(Row([label, *cells], "published"))
    headings = ["scenario", *(heading for heading, _ in _COLUMNS.values())]
    note = (
        "ops/s counts the measured threads, not a background writer. Per core divides it by the cores they could use."
    )
    return [Table("Throughput", headings, rows, note).with_notes(median_note(measurements)).without_empty_columns()]


def draw_throughput(measurements: list[Measurement], name: Callable[[Measurement], str], axes: "Axes") -> None:
    for index, group in enumerate(repeats(measurements)[:_MOST_LINES]):
        for measurement in group:
            seconds, rates = zip(*measurement.timelines["ops_per_sec"], strict=True)
            axes.plot(seconds, rates, color=f"C{index}", label=name(measurement) if measurement is group[0] else None)
    axes.set(xlabel="seconds", ylabel="ops/s", xlim=(0, None), ylim=(0, axes.get_ylim()[1] * 1.05))
    axes.yaxis.set_major_formatter("{x:,.0f}")


def charts(measurements: list[Measurement], results: Results) -> list[Chart]:
    """The page's timeline shows throughput over time."""
    return []
