"""The search for a rate that can be held: its answer, the rates that it tried, the load curve and the debt."""

from collections.abc import Iterator
from typing import Any

from rockslab.engines.paced.curve import HOLDS, VERDICTS
from rockslab.engines.paced.metrics import BURST, HIGHEST_RATE, LATENCY, SUSTAINED, TARGET
from rockslab.engines.raw import DEBT
from rockslab.metrics import OPS_PER_SEC, SECONDS
from rockslab.report.charts import Axis, Band, Chart, ChartTrace, colour
from rockslab.report.figures import Line, column, figures_table, measured_line, namer
from rockslab.report.paced_charts import drawn, latency_axis, middle
from rockslab.report.table import ABSENT, Table
from rockslab.results.model import Measurement
from rockslab.results.repeats import figures_of, repeats

_MIB = 2**20
_LENGTH = column("seconds", "for", SECONDS)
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


def tables(measurements: list[Measurement]) -> list[Table]:
    return [_highest_rates(measurements), _latency_at_highest_rates(measurements), _curve_points(measurements)]


def charts(scenario: str, measurements: list[Measurement]) -> list[Chart]:
    searched = _with_curve(measurements)
    limited = [measurement for measurement in searched if measurement.details["curve"]["p99_limit_us"]]
    indebted = [measurement for measurement in searched if DEBT in measurement.timelines]
    return [*([_load_curve(scenario, limited)] if limited else []), *([_debt(scenario, indebted)] if indebted else [])]


def _with_curve(measurements: list[Measurement]) -> list[Measurement]:
    return [measurement for measurement in measurements if measurement.valid and "curve" in measurement.details]


def _highest_rates(measurements: list[Measurement]) -> Table:
    def with_limit(measurement: Measurement) -> dict[str, float]:
        metrics, limit_us = measurement.metrics, measurement.details["curve"]["p99_limit_us"]
        if not limit_us:
            return metrics
        return metrics | {_LIMIT.name: limit_us, SUSTAINED.name: metrics[HIGHEST_RATE.name]}

    name = namer(measurements, "scenario")
    lines = [measured_line([name(group[0])], group, with_limit) for group in repeats(_with_curve(measurements))]
    note = (
        "The sustained rate was reached with no stall and no growing debt, and with the p99 of every operation within "
        "any limit. The burst is the unpaced rate before compaction falls behind."
    )
    return figures_table("Highest lasting rate, ops/s", ["scenario"], [_LIMIT, SUSTAINED, BURST], lines, note)


def _lines_of_point(point: dict[str, Any], labels: list[str]) -> Iterator[Line]:
    """A line for each operation. Only the first has what they share."""
    by_operation = point["by_operation"] or {ABSENT: {}}  # At this point no request was answered.
    for index, (operation, latencies) in enumerate(by_operation.items()):
        if index:
            yield Line(
                [*[""] * len(labels), operation],
                latencies | dict.fromkeys((TARGET.name, OPS_PER_SEC.name, _LENGTH.name), ""),
            )
        else:
            yield Line([*labels, operation], point | latencies, "first")


def _latency_at_highest_rates(measurements: list[Measurement]) -> Table:
    name = namer(measurements, "scenario")
    groups = repeats(_with_curve(measurements))
    lines: list[Line] = []
    for measurement in map(middle, groups):
        if holding := [point for point in measurement.details["curve"]["points"] if point["within_limit"]]:
            lines += _lines_of_point(holding[-1], [name(measurement)])
    note = "Of repeats, the middle one is shown." if any(len(group) > 1 for group in groups) else ""
    return figures_table("Latency at that rate, ms", ["scenario", "op"], _CURVE_COLUMNS, lines, note)


def _curve_points(measurements: list[Measurement]) -> Table:
    name = namer(measurements, "scenario")
    lines: list[Line] = []
    for measurement in map(middle, repeats(_with_curve(measurements))):
        for point in measurement.details["curve"]["points"]:
            lines += _lines_of_point(point, [name(measurement), VERDICTS.get(point.get("verdict"), ABSENT)])
    headings, columns = ["scenario", "verdict", "op"], [TARGET, OPS_PER_SEC, _LENGTH, *_CURVE_COLUMNS]
    table = figures_table("Rates that were tried", headings, columns, lines, "Latencies are in ms.")
    return table._replace(is_folded=True)


def _load_curve(scenario: str, measurements: list[Measurement]) -> Chart:
    groups, note = drawn(measurements)
    traces, bands, colours_used = [], [], 0
    for prefix, group in groups.items():
        points = middle(group).details["curve"]["points"]
        first_colour = colour(colours_used)
        curves = _reached_by_operation(points)
        for offset, (operation, reached) in enumerate(curves.items()):
            for latency, look in _CURVE_TRACES.items():
                through = [(figures["ops_per_sec"], figures[latency]) for figures in reached]
                label = f"{prefix}{operation}, {look.label}"
                traces.append(look._replace(points=through, colour=colour(colours_used + offset), label=label))
        colours_used += max(1, len(curves))
        missed = [(point["ops_per_sec"], point["response_p99_us"]) for point in points if not is_on_the_curve(point)]
        traces.append(ChartTrace(missed, first_colour, line="", marker="cross"))
        if best := figures_of(group)[HIGHEST_RATE.name]:
            bands.append(Band(first_colour, f"{prefix}{HIGHEST_RATE.show(best)} ops/s holds", x=(best, best)))
    limit_us = measurements[0].details["curve"]["p99_limit_us"]
    bands.append(Band("bad", f"p99 limit, {limit_us / 1000:g} ms", y=(limit_us, limit_us)))
    note = f"A cross marks the highest p99 at a rate that was not reached, or could not last. {note}"
    x = Axis(OPS_PER_SEC.caption, from_zero=True)
    return Chart(f"Load curve: {scenario}", x, latency_axis(traces, limit_us), traces, bands, note)


def is_on_the_curve(point: dict[str, Any]) -> bool:
    """Nothing but its latency stood against its rate."""
    return bool(point["reached"]) and point.get("verdict", HOLDS) in (HOLDS, "over-limit", "unconfirmed")


def _reached_by_operation(points: list[dict[str, Any]]) -> dict[str, list[dict[str, float]]]:
    """Each operation's latencies, with the rate of all operations, at each point of the curve."""
    curves: dict[str, list[dict[str, float]]] = {}
    for point in points:
        if is_on_the_curve(point):
            for operation, latencies in point["by_operation"].items():
                curves.setdefault(operation, []).append({"ops_per_sec": point["ops_per_sec"]} | latencies)
    return curves


def _debt(scenario: str, measurements: list[Measurement]) -> Chart:
    groups, note = drawn(measurements)
    traces, bands = [], []
    for index, (prefix, group) in enumerate(groups.items()):
        measurement = middle(group)
        points = [(seconds, size / _MIB) for seconds, size in measurement.timelines[DEBT]]
        traces.append(ChartTrace(points, colour(index), f"{prefix}debt"))
        if hold := measurement.details.get("hold_seconds"):
            bands.append(Band(colour(index), f"{prefix}the hold that confirmed the rate", x=tuple(hold)))
    x, y = Axis("seconds of the search", from_zero=True), Axis("MiB waiting for compaction", from_zero=True)
    note = f"The search builds the debt up first. A rate holds only if the debt stops growing. {note}"
    return Chart(f"Debt over time: {scenario}", x, y, traces, bands, note)
