"""The paced load: throughput and both latencies beside the published tables, the percentiles, and the load curve."""

from collections.abc import Iterator, Mapping, Sequence
from math import ceil, floor, log10
from typing import Any

from rockslab.engines.paced.latency import PERCENTILES
from rockslab.engines.paced.metrics import COLUMNS, HIGHEST_RATE, LATENCIES, LATENCY, TARGET
from rockslab.engines.paced.records import KINDS, Kind
from rockslab.engines.paced.shares import OPERATIONS
from rockslab.metrics import OPS_PER_SEC
from rockslab.report.charts import Axis, Band, Chart, ChartTrace, colour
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
from rockslab.report.table import ABSENT, Table
from rockslab.results.model import Measurement, Results
from rockslab.results.repeats import figures_of, grouped, repeats

_MOST_DRAWN = 5
_LIMIT = column("p99_limit_us", "p99 limit, ms", LATENCY)
_CURVE_COLUMNS = (
    column("service_p99_us", "service p99", LATENCY),
    column("response_p50_us", "response p50", LATENCY),
    column("response_p99_us", "response p99", LATENCY),
)
_CURVE_TRACES = {
    "response_p99_us": ChartTrace((), "", "response time, p99", "dashed", "dot"),
    "service_p99_us": ChartTrace((), "", "service time, p99", "solid", "dot"),
    "response_p50_us": ChartTrace((), "", "response time, p50", "dotted"),
}


def tables(measurements: list[Measurement], results: Results) -> list[Table]:
    every = [
        _throughput(measurements),
        _latency(measurements, "service", "From sending a request to its answer, so queueing does not count."),
        _latency(measurements, "response", "From the moment at which a request was due, so queueing counts."),
        _highest_rates(measurements),
        _latency_at_highest_rates(measurements),
        _curve_points(measurements),
    ]
    return [table for table in every if table.rows]


def charts(measurements: list[Measurement], results: Results) -> list[Chart]:
    valid = [measurement for measurement in measurements if measurement.valid]
    every = []
    for scenario, of_scenario in grouped(valid, lambda measurement: measurement.scenario).items():
        if with_curve := _with_curve(of_scenario):
            every.append(_load_curve(scenario, with_curve))
        every.append(_percentiles(scenario, of_scenario))
    return every


def _kinds_of(measurement: Measurement) -> tuple[Kind, ...]:
    """Without a target rate no request is ever late, so the response times would only repeat the service times."""
    return KINDS if TARGET.name in measurement.metrics else ("service",)


def _with_curve(measurements: list[Measurement]) -> list[Measurement]:
    return [measurement for measurement in measurements if measurement.valid and "curve" in measurement.details]


def _middle(group: list[Measurement]) -> Measurement:
    """Distributions and curves have no summary, so the repeat with the middle result stands for them."""

    def result(measurement: Measurement) -> float:
        return measurement.metrics.get(HIGHEST_RATE.name, measurement.metrics[OPS_PER_SEC.name])

    return sorted(group, key=result)[(len(group) - 1) // 2]


def _throughput(measurements: list[Measurement]) -> Table:
    name = namer(measurements, "scenario")
    lines = []
    for of_step in by_step(measurements):
        for group in repeats(of_step):
            place = where_data_was(group)
            reached = agreed(group, "target_reached", lambda reached: "yes" if reached else "NO")
            lines.append(measured_line([name(group[0]) + valid_share(group), place, reached], group))
        if published := of_step[0].published:
            lines.append(published_line([ABSENT, _reached_as_published(published)], published, of_step))
    note = "Where the data was is judged from the device's reads. MB/s counts the workload's values, never the load's."
    return figures_table("Paced load", ["scenario", "data was", "reached"], COLUMNS, lines, note)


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


def _highest_rates(measurements: list[Measurement]) -> Table:
    def with_limit(measurement: Measurement) -> dict[str, float]:
        return measurement.metrics | {_LIMIT.name: measurement.details["curve"]["p99_limit_us"]}

    name = namer(measurements, "scenario")
    lines = [measured_line([name(group[0])], group, with_limit) for group in repeats(_with_curve(measurements))]
    note = "The highest rate that was reached with the response-time p99 of every operation within the limit."
    return figures_table("Highest rate within the p99 limit", ["scenario"], [_LIMIT, HIGHEST_RATE], lines, note)


def _lines_of_point(point: dict[str, Any], labels: list[str]) -> Iterator[Line]:
    """A line for each operation. Only the first has what they share."""
    by_operation = point["by_operation"] or {ABSENT: {}}  # At this point no request was answered.
    for index, (operation, latencies) in enumerate(by_operation.items()):
        if index:
            yield Line([*[""] * len(labels), operation], {**latencies, TARGET.name: "", OPS_PER_SEC.name: ""})
        else:
            yield Line([*labels, operation], point | latencies, "first")


def _latency_at_highest_rates(measurements: list[Measurement]) -> Table:
    name = namer(measurements, "scenario")
    groups = repeats(_with_curve(measurements))
    lines: list[Line] = []
    for measurement in map(_middle, groups):
        if holding := [point for point in measurement.details["curve"]["points"] if point["within_limit"]]:
            lines += _lines_of_point(holding[-1], [name(measurement)])
    note = "Of repeats, the middle one is shown." if any(len(group) > 1 for group in groups) else ""
    return figures_table("Latency at that rate, ms", ["scenario", "op"], _CURVE_COLUMNS, lines, note)


def _curve_points(measurements: list[Measurement]) -> Table:
    name = namer(measurements, "scenario")
    lines: list[Line] = []
    for measurement in map(_middle, repeats(_with_curve(measurements))):
        for point in measurement.details["curve"]["points"]:
            verdict = "holds" if point["within_limit"] else "p99 too high" if point["reached"] else "not reached"
            lines += _lines_of_point(point, [name(measurement), verdict])
    headings, columns = ["scenario", "verdict", "op"], [TARGET, OPS_PER_SEC, *_CURVE_COLUMNS]
    table = figures_table("Points of the load curve", headings, columns, lines, "Latencies are in ms.")
    return table._replace(in_terminal=False)


def _drawn(measurements: list[Measurement]) -> tuple[dict[str, list[Measurement]], str]:
    """The repeats of the measurements that a chart has room for, by the start of their labels, and a note."""
    groups = repeats(measurements)
    notes = ["Of repeats, the middle one is drawn."] if len(groups) < len(measurements) else []
    if len(groups) > _MOST_DRAWN:
        notes.append(f"The first {_MOST_DRAWN} of {len(groups)}.")
    name = namer([group[0] for group in groups[:_MOST_DRAWN]])
    return {f"{name(group[0])} · ".removeprefix(" · "): group for group in groups[:_MOST_DRAWN]}, " ".join(notes)


def _latency_axis(traces: Sequence[ChartTrace], *other_us: float) -> Axis:
    latencies = [latency for trace in traces for _, latency in trace.points if latency > 0]
    latencies = [*latencies, *other_us] or [1]
    lowest, highest = floor(log10(min(latencies))), ceil(log10(max(latencies)))
    ticks = []
    for power in range(lowest, max(highest, lowest + 1) + 1):
        scale, unit = (6, "s") if power >= 6 else (3, "ms") if power >= 3 else (0, "µs")
        ticks.append((10.0**power, f"{10.0 ** (power - scale):g} {unit}"))
    return Axis(ticks=ticks, is_log=True, margin=0)


def _nines(percent: float) -> float:
    return -log10(1 - percent / 100)


def _percentiles(scenario: str, measurements: list[Measurement]) -> Chart:
    groups, note = _drawn(measurements)
    shown = {prefix: _middle(group) for prefix, group in groups.items()}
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
    return Chart(f"Latency by percentile: {scenario}", _nines_axis(traces), _latency_axis(traces), traces, note=note)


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


def _load_curve(scenario: str, measurements: list[Measurement]) -> Chart:
    groups, note = _drawn(measurements)
    traces, bands, colours_used = [], [], 0
    for prefix, group in groups.items():
        points = _middle(group).details["curve"]["points"]
        first_colour = colour(colours_used)
        curves = _reached_by_operation(points)
        for offset, (operation, reached) in enumerate(curves.items()):
            for latency, look in _CURVE_TRACES.items():
                through = [(figures["ops_per_sec"], figures[latency]) for figures in reached]
                label = f"{prefix}{operation}, {look.label}"
                traces.append(look._replace(points=through, colour=colour(colours_used + offset), label=label))
        colours_used += max(1, len(curves))
        missed = [(point["ops_per_sec"], point["response_p99_us"]) for point in points if not point["reached"]]
        traces.append(ChartTrace(missed, first_colour, line="", marker="cross"))
        if best := figures_of(group)[HIGHEST_RATE.name]:
            bands.append(Band(first_colour, f"{prefix}{HIGHEST_RATE.show(best)} ops/s holds", x=(best, best)))
    limit_us = measurements[0].details["curve"]["p99_limit_us"]
    bands.append(Band("bad", f"p99 limit, {limit_us / 1000:g} ms", y=(limit_us, limit_us)))
    note = f"A cross marks the highest p99 at a target that was not reached. {note}"
    x = Axis(OPS_PER_SEC.caption, from_zero=True)
    return Chart(f"Load curve: {scenario}", x, _latency_axis(traces, limit_us), traces, bands, note)


def _reached_by_operation(points: list[dict[str, Any]]) -> dict[str, list[dict[str, float]]]:
    """Each operation's latencies, with the rate of all operations, at each target that was reached."""
    curves: dict[str, list[dict[str, float]]] = {}
    for point in points:
        if point["reached"]:
            for operation, latencies in point["by_operation"].items():
                curves.setdefault(operation, []).append({"ops_per_sec": point["ops_per_sec"]} | latencies)
    return curves
