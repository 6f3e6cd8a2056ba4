"""The paced load: throughput and both latencies beside the published tables, and the load curve."""

from collections.abc import Callable, Iterator
from typing import Any

from rockslab.engines.paced.latency import PERCENTILES
from rockslab.engines.paced.operations import OPERATIONS
from rockslab.engines.paced.records import Kind
from rockslab.report import paced_charts
from rockslab.report.figures import Chart, median_note, namer, published_label, valid_share
from rockslab.report.paced_charts import kinds_of, latencies_by_operation, show_ms
from rockslab.report.table import ABSENT, Row, Table, cell
from rockslab.report.views import db_bench
from rockslab.results.model import Measurement, Results
from rockslab.results.repeats import grouped, repeats, typical

_THROUGHPUT = {
    "target_ops_per_sec": ("target", ",.0f"),
    "ops_per_sec": ("ops/s", ",.0f"),
    **{f"{operation}s_per_sec": (f"{operation}s/s", ",.0f") for operation in OPERATIONS},
    "read_mb_per_sec": ("read MB/s", ",.1f"),
    "write_mb_per_sec": ("write MB/s", ",.1f"),
}
_CURVE_COLUMNS = {"service_p99_us": "service p99", "response_p50_us": "response p50", "response_p99_us": "response p99"}


def tables(measurements: list[Measurement], results: Results) -> list[Table]:
    found = [
        _throughput(measurements),
        _latency(measurements, "service", "From sending a request to its answer, so queueing does not count."),
        _latency(measurements, "response", "From the moment at which a request was due, so queueing counts."),
        _highest_rates(measurements),
        _latency_at_highest_rates(measurements),
        _curve_points(measurements),
    ]
    return [table for table in found if table.rows]


def charts(measurements: list[Measurement], results: Results) -> list[Chart]:
    valid = [measurement for measurement in measurements if measurement.valid]
    found = []
    for scenario, group in grouped(valid, lambda measurement: measurement.scenario).items():
        found += paced_charts.load_curve(scenario, group) + paced_charts.percentiles(scenario, group)
    # On one scale with those in memory, the runs on disk would lie flat on the axis.
    for place, group in grouped(valid, lambda measurement: measurement.details["data_claimed"]).items():
        where = f", {place.replace('-', ' ')}" if place else ", paced"
        found += [chart._replace(title=chart.title + where) for chart in db_bench.charts(group, results)]
    return found


def _steps(measurements: list[Measurement]) -> Iterator[tuple[list[Measurement], str]]:
    """The measurements of each step, and the label for its published row."""
    for same_step in grouped(measurements, lambda measurement: (measurement.scenario, measurement.step)).values():
        yield same_step, published_label(measurement.comparable for measurement in same_step)


def _agreed(group: list[Measurement], detail: str, word: Callable[[object], str]) -> str:
    values = {measurement.details[detail] for measurement in group if measurement.valid}
    return "varies" if len(values) > 1 else ABSENT if values == {None} else word(values.pop())


def _throughput(measurements: list[Measurement]) -> Table:
    name, rows = namer(measurements, "scenario"), []
    for same_step, label_of_published in _steps(measurements):
        for group in repeats(same_step):
            label = name(group[0]) + valid_share(group)
            if not any(measurement.valid for measurement in group):
                rows.append(Row([label, "invalid", *[ABSENT] * (len(_THROUGHPUT) + 1)], "invalid"))
                continue
            place = _agreed(group, "data_seen", lambda seen: str(seen).replace("-", " "))
            reached = _agreed(group, "target_reached", lambda reached: "yes" if reached else "NO")
            figures = [cell(typical(group, metric), form) for metric, (_, form) in _THROUGHPUT.items()]
            rows.append(Row([label, place, reached, *figures]))
        if published := same_step[0].published:
            figures = [cell(published.get(metric), form) for metric, (_, form) in _THROUGHPUT.items()]
            target = published.get("target_ops_per_sec")
            reached = ABSENT if not target else "yes" if published.get("ops_per_sec", 0) >= 0.99 * target else "no"
            rows.append(Row([label_of_published, ABSENT, reached, *figures], "published"))
    columns = ["scenario", "data was", "reached", *(heading for heading, _ in _THROUGHPUT.values())]
    note = "Where the data was is judged from the device's reads. MB/s counts the workload's values, never the load's."
    table = Table("Paced load", columns, rows, note, text_columns=3)
    return table.with_notes(median_note(measurements)).without_empty_columns()


def _latency(measurements: list[Measurement], kind: Kind, note: str) -> Table:
    name, rows = namer(measurements, "scenario"), []
    for same_step, label_of_published in _steps(measurements):
        for operation in OPERATIONS:
            metrics = [f"{operation}_{kind}_{rank}_us" for rank in PERCENTILES]
            for group in repeats(same_step):
                shown = any(kind in kinds_of(measurement) for measurement in group)
                if shown and any(ours := [typical(group, metric) for metric in metrics]):
                    label = name(group[0]) + (" †" if kind == "response" and _fell_behind(group) else "")
                    rows.append(Row([label, operation, *(cell(value, show_ms) for value in ours)]))
            if any(measurement.valid for measurement in same_step) and any(
                theirs := list(map(same_step[0].published.get, metrics))
            ):
                rows.append(
                    Row([label_of_published, operation, *(cell(value, show_ms) for value in theirs)], "published")
                )
    if any(row.cells[0].endswith("†") for row in rows):
        note += " † The target was not reached, so the queue grew for as long as the run lasted."
    columns = ["scenario", "op", *(rank.replace("_", ".") for rank in PERCENTILES)]
    return Table(f"{kind.capitalize()} time, ms", columns, rows, note, text_columns=2).with_notes(
        median_note(measurements)
    )


def _fell_behind(group: list[Measurement]) -> bool:
    return any(measurement.details["target_reached"] is False for measurement in group if measurement.valid)


def _swept(measurements: list[Measurement]) -> list[Measurement]:
    return [measurement for measurement in measurements if measurement.valid and "curve" in measurement.details]


def _highest_rates(measurements: list[Measurement]) -> Table:
    name, rows = namer(measurements, "scenario"), []
    for group in repeats(_swept(measurements)):
        limit = show_ms(group[0].details["curve"]["p99_limit_us"])
        rows.append(Row([name(group[0]), limit, cell(typical(group, "highest_ops_per_sec_within_limit"))]))
    note = "The highest rate that was reached with the response-time p99 of every operation within the limit."
    columns = ["scenario", "p99 limit, ms", "ops/s"]
    return Table("Highest rate within the p99 limit", columns, rows, note).with_notes(median_note(measurements))


def _rows_of_point(point: dict[str, Any], first_cells: list[str]) -> Iterator[Row]:
    """A row for each operation. Only the first row repeats what they share."""
    for index, (operation, latencies) in enumerate(latencies_by_operation(point).items()):
        shared = [""] * len(first_cells) if index else first_cells
        yield Row(
            [*shared, operation, *(show_ms(latencies[name]) for name in _CURVE_COLUMNS)], "" if index else "first"
        )


def _latency_at_highest_rates(measurements: list[Measurement]) -> Table:
    name, rows = namer(measurements, "scenario"), list[Row]()
    for measurement in paced_charts.middle_repeats(_swept(measurements)):
        if holding := [point for point in measurement.details["curve"]["points"] if point["within_limit"]]:
            rows += _rows_of_point(holding[-1], [name(measurement)])
    note = "Of repeats, the middle one is shown." if median_note(measurements) else ""
    return Table("Latency at that rate, ms", ["scenario", "op", *_CURVE_COLUMNS.values()], rows, note, text_columns=2)


def _curve_points(measurements: list[Measurement]) -> Table:
    name, rows = namer(measurements, "scenario"), list[Row]()
    for measurement in paced_charts.middle_repeats(_swept(measurements)):
        for point in measurement.details["curve"]["points"]:
            verdict = "holds" if point["within_limit"] else "p99 too high" if point["reached"] else "not reached"
            rates = [cell(point[rate]) for rate in ("target_ops_per_sec", "ops_per_sec")]
            rows += _rows_of_point(point, [name(measurement), verdict, *rates])
    columns = ["scenario", "verdict", "target", "ops/s", "op", *_CURVE_COLUMNS.values()]
    return Table("Points of the load curve", columns, rows, "Latencies are in ms.", text_columns=2, in_terminal=False)
