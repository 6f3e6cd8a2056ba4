"""The paced load: throughput and both latencies beside the published tables, and the percentiles."""

from collections.abc import Iterator, Mapping, Sequence
from math import log10

from rockslab.engines.paced.latency import PERCENTILES
from rockslab.engines.paced.metrics import COLUMNS, LATENCIES, TARGET
from rockslab.engines.paced.records import KINDS, Kind
from rockslab.engines.paced.shares import OPERATIONS
from rockslab.metrics import MICROSECONDS, OPS_PER_SEC
from rockslab.report import paced_searches
from rockslab.report.charts import Axis, Chart, ChartTrace, colour
from rockslab.report.figures import (
    Line,
    agreed,
    by_step,
    column,
    figures_table,
    measured_line,
    namer,
    published_line,
    valid_share,
    where_data_was,
)
from rockslab.report.paced_charts import drawn, latency_axis, middle
from rockslab.report.table import ABSENT, Table
from rockslab.results.model import Measurement, Results
from rockslab.results.repeats import figures_of, grouped, repeats

_P99 = column("highest_p99", "p99", MICROSECONDS)


def tables(measurements: list[Measurement], results: Results) -> list[Table]:
    every = [
        *paced_searches.tables(measurements),
        _throughput(measurements),
        _latency(measurements, "service", "From sending a request to its answer, so queueing does not count."),
        _latency(measurements, "response", "From the moment at which a request was due, so queueing counts."),
    ]
    return [table for table in every if table.rows]


def charts(measurements: list[Measurement], results: Results) -> list[Chart]:
    valid = [measurement for measurement in measurements if measurement.valid]
    every = []
    for scenario, of_scenario in grouped(valid, lambda measurement: measurement.scenario).items():
        every += paced_searches.charts(scenario, of_scenario)
        every.append(_percentiles(scenario, of_scenario))
    return every


def _kinds_of(measurement: Measurement) -> tuple[Kind, ...]:
    """Without a target rate no request is ever late, so the response times would only repeat the service times."""
    return KINDS if TARGET.name in measurement.metrics else ("service",)


def _throughput(measurements: list[Measurement]) -> Table:
    name = namer(measurements, "scenario")
    lines = []
    for of_step in by_step(measurements):
        for group in repeats(of_step):
            place = where_data_was(group)
            reached = agreed(group, "target_reached", lambda reached: "yes" if reached else "NO")
            lines.append(measured_line([name(group[0]) + valid_share(group), place, reached], group, _with_highest_p99))
        if published := of_step[0].published:
            lines.append(published_line([ABSENT, _reached_as_published(published)], published, of_step))
    note = "Where the data was is judged from the device's reads. MB/s counts the workload's values, never the load's."
    if any(_P99.name in line.figures for line in lines):
        note += " p99 is that of the slowest operation, with queueing if there is a target."
    after_the_rate = COLUMNS.index(OPS_PER_SEC) + 1
    columns = [*COLUMNS[:after_the_rate], _P99, *COLUMNS[after_the_rate:]]
    return figures_table("Paced load", ["scenario", "data was", "reached"], columns, lines, note)


def _with_highest_p99(measurement: Measurement) -> Mapping[str, float]:
    """A load that missed its target has none, because its queue grew for as long as it ran."""
    kind = _kinds_of(measurement)[-1]
    names = [LATENCIES[operation, kind]["p99"].name for operation in OPERATIONS]
    p99s = [measurement.metrics[name] for name in names if name in measurement.metrics]
    if not p99s or _fell_behind([measurement]):
        return measurement.metrics
    return measurement.metrics | {_P99.name: max(p99s)}


def _reached_as_published(published: Mapping[str, float]) -> str:
    if not (target := published.get(TARGET.name)):
        return ABSENT
    return "yes" if published.get(OPS_PER_SEC.name, 0) >= 0.99 * target else "no"


def _latency(measurements: list[Measurement], kind: Kind, note: str) -> Table:
    name = namer(measurements, "scenario")
    lines, any_fell_behind = [], False
    for of_step in by_step(measurements):
        groups = [group for group in repeats(of_step) if any(kind in _kinds_of(repeat) for repeat in group)]
        for operation in OPERATIONS:
            for group in groups:
                if ours := _by_rank(figures_of(group), operation, kind):
                    fell_behind = kind == "response" and _fell_behind(group)
                    any_fell_behind |= fell_behind
                    label = f"{name(group[0])} †" if fell_behind else name(group[0])
                    lines.append(Line([label, operation], ours, repeats=len(group)))
            theirs = _by_rank(of_step[0].published, operation, kind)
            if theirs and any(measurement.valid for measurement in of_step):
                lines.append(published_line([operation], theirs, of_step))
    if any_fell_behind:
        note += " † The target was not reached, so the queue grew for as long as the run lasted."
    columns = [metric._replace(name=rank) for rank, metric in LATENCIES["read", kind].items()]
    return figures_table(f"{kind.capitalize()} time, ms", ["scenario", "op"], columns, lines, note)


def _by_rank(figures: Mapping[str, float], operation: str, kind: Kind) -> dict[str, float]:
    """Each operation has a row of its own, so all operations share the columns."""
    metrics = LATENCIES[operation, kind]
    return {rank: figures[metric.name] for rank, metric in metrics.items() if metric.name in figures}


def _fell_behind(group: list[Measurement]) -> bool:
    return any(measurement.details["target_reached"] is False for measurement in group if measurement.valid)


def _nines(percent: float) -> float:
    return -log10(1 - percent / 100)


def _percentiles(scenario: str, measurements: list[Measurement]) -> Chart:
    groups, note = drawn(measurements)
    shown = {prefix: middle(group) for prefix, group in groups.items()}
    counted = {name for measurement in shown.values() for name in measurement.details["requests"]}
    operations = [operation for operation in OPERATIONS if f"{operation}_service" in counted]
    traces: list[ChartTrace] = []
    for index, (prefix, measurement) in enumerate(shown.items()):
        for offset, operation in enumerate(operations):
            traces += _spectra(measurement, operation, prefix, colour(len(operations) * index + offset))
    for offset, operation in enumerate(operations):
        if published := _published_percentiles(measurements[0], operation):
            label = f"{operation}, published service time"
            traces.append(ChartTrace(published, colour(offset), label, line="", marker="ring"))
    if any(trace.line == "dashed" for trace in traces):
        note = f"The gap between a dashed line and its solid one is time spent waiting to be sent. {note}"
    return Chart(f"Latency by percentile: {scenario}", _nines_axis(traces), latency_axis(traces), traces, note=note)


def _spectra(measurement: Measurement, operation: str, prefix: str, shade: str) -> Iterator[ChartTrace]:
    for kind in _kinds_of(measurement):
        if spectrum := measurement.details["spectra_us"].get(f"{operation}_{kind}"):
            points = [(_nines(percent), latency) for percent, latency in spectrum]
            yield ChartTrace(
                points, shade, f"{prefix}{operation}, {kind} time", "solid" if kind == "service" else "dashed"
            )


def _published_percentiles(measurement: Measurement, operation: str) -> list[tuple[float, float]]:
    published = _by_rank(measurement.published, operation, "service")
    return [(_nines(PERCENTILES[rank]), latency) for rank, latency in published.items() if rank != "max" and latency]


def _nines_axis(traces: Sequence[ChartTrace]) -> Axis:
    most = max((nines for trace in traces for nines, _ in trace.points), default=0)
    ticks = [(0.0, "0"), (_nines(50), "50%")]
    for nines in range(1, max(3, int(most)) + 1):
        ticks.append((nines, f"{100 - 100 / 10**nines:.{max(0, nines - 2)}f}%"))
    return Axis("percentile", ticks, margin=0.02)
