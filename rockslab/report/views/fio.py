"""Qualification: each volume's figures, its verdict, and its way to steady state."""

from functools import partial
from typing import TYPE_CHECKING

from rockslab.engines import engine_named
from rockslab.engines.fio import thresholds
from rockslab.engines.fio.commands import PRECONDITION
from rockslab.host.runner import steady
from rockslab.phrases import show_bytes
from rockslab.report.figures import Chart, median_note, published_label
from rockslab.report.table import ABSENT, Row, Table, cell
from rockslab.results.model import Measurement, Results
from rockslab.results.repeats import grouped, repeats, typical

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_COLUMNS = {
    "ops_per_sec": ("IOPS", ",.0f"),
    "mb_per_sec": ("MB/s", ",.1f"),
    "p50_us": ("p50 µs", ",.0f"),
    "p99_us": ("p99 µs", ",.0f"),
    "p999_us": ("p99.9 µs", ",.0f"),
    "max_us": ("max µs", ",.0f"),
}
_MOST_LINES = 10


def _volume(measurement: Measurement, results: Results) -> str:
    name = measurement.parameters.get("volume") or measurement.step.partition(" ")[0]
    words = ([measurement.host] if len(results.hosts) > 1 else []) + (
        [measurement.scenario] if len(results.run.request.scenarios) > 1 else []
    )
    return " · ".join([*words, name])


def _job(measurement: Measurement) -> str:
    return measurement.benchmark if measurement.parameters else measurement.step.split(" ", 1)[-1]


def _requests(measurement: Measurement) -> str:
    if not (flags := measurement.details.get("flags")):
        return ABSENT
    return f"{show_bytes(int(flags['bs'])).replace('.0', '')} × {int(flags['iodepth']) * int(flags['numjobs'])}"


def tables(measurements: list[Measurement], results: Results) -> list[Table]:
    steps = [measurement for measurement in measurements if _job(measurement) != PRECONDITION]
    rounds = [measurement for measurement in measurements if _job(measurement) == PRECONDITION and measurement.valid]
    found = [_verdicts(steps, results), _figures(steps, results), _steady_states(rounds, results)]
    return [table for table in found if table.rows]


def _figures(measurements: list[Measurement], results: Results) -> Table:
    rows = []
    for volume, same_volume in grouped(measurements, partial(_volume, results=results)).items():
        for group in repeats(same_volume):
            first = group[0]
            names = [
                volume + (" (raw)" if first.details.get("on") == "raw drive" else ""),
                _job(first),
                _requests(first),
            ]
            if not any(measurement.valid for measurement in group):
                rows.append(Row([*names, "invalid", *[ABSENT] * (len(_COLUMNS) - 1)], "invalid"))
                continue
            rows.append(Row([*names, *(cell(typical(group, name), form) for name, (_, form) in _COLUMNS.items())]))
            if first.published:
                label = published_label(measurement.comparable for measurement in group)
                figures = [cell(first.published.get(name), form) for name, (_, form) in _COLUMNS.items()]
                rows.append(Row([label, _job(first), ABSENT, *figures], "published"))
    notes = ["Requests: their size, and how many are in flight. For fsync, the latencies are those of the sync alone."]
    if sources := {
        scenario.source.title
        for scenario in results.run.request.scenarios.values()
        if engine_named(scenario.engine).measures_storage and scenario.source
    }:
        notes += (
            [f"Published: {', '.join(sorted(sources))}."]
            if any(measurement.published for measurement in measurements)
            else []
        )
    if not any(measurement.details.get("thresholds") for measurement in measurements) and all(
        measurement.valid for measurement in measurements
    ):
        notes.append("No `thresholds` are set, so nothing is judged.")
    columns = ["volume", "step", "requests", *(heading for heading, _ in _COLUMNS.values())]
    return Table("Storage", columns, rows, text_columns=3).with_notes(*notes, median_note(measurements))


def _verdicts(measurements: list[Measurement], results: Results) -> Table:
    """From the plan, so that a threshold whose step never ran is listed too."""
    rows = []
    for host in results.hosts:
        planned = [series for series in (host.record.plan.series if host.record else ()) if series.repeat == 1]
        for series, command in [(first, step) for first in planned for step in first.steps.values()]:
            identity = (host.name, series.scenario, command.step)
            group = [
                measurement
                for measurement in measurements
                if (measurement.host, measurement.scenario, measurement.step) == identity
            ]
            volume = " · ".join(([host.name] if len(results.hosts) > 1 else []) + [command.expect.get("volume", "")])
            for metric, limit in command.expect.get("thresholds", {}).items():
                seen = [
                    measurement.metrics[metric]
                    for measurement in group
                    if measurement.valid and metric in measurement.metrics
                ]
                worst = (max if metric.endswith("_us") else min)(seen, default=None)
                passed = len(seen) == len(group) and thresholds.is_met(metric, limit, worst)
                verdict = "pass" if passed else "FAIL" if group else "not run"
                cells = [
                    volume,
                    command.expect["job"],
                    verdict,
                    thresholds.in_words(metric, limit),
                    cell(worst, ",.1f"),
                ]
                rows.append(Row(cells, "" if passed else "invalid"))
    passes = sum(not row.style for row in rows)
    title = f"Thresholds: {'PASS' if passes == len(rows) else 'FAIL'}, {passes} of {len(rows)} met"
    note = "The worst repeat is judged." if any(measurement.repeat > 1 for measurement in measurements) else ""
    return Table(title, ["volume", "step", "verdict", "threshold", "measured"], rows, note, text_columns=4)


def _steady_states(measurements: list[Measurement], results: Results) -> Table:
    forms = {"rounds": ".0f", "ops_per_sec": ",.0f", "range_share": ".1%", "slope_share": ".1%"}
    rows = [
        Row(
            [_volume(measurement, results), "reached" if measurement.details["steady"] else "not reached"]
            + [cell(measurement.metrics[name], form) for name, form in forms.items()]
        )
        for measurement in measurements
    ]
    note = (
        f"Of the last {steady.WINDOW} rounds of random writes. Steady: their range is within {steady.MOST_RANGE:.0%} "
        f"of their mean, and the fitted line moves by at most {steady.MOST_SLOPE:.0%} of it."
    )
    columns = ["volume", "steady state", "rounds", "IOPS", "range", "slope"]
    return Table("Preconditioning", columns, rows, note, text_columns=2)


def _draw_rounds(measurements: list[Measurement], results: Results, axes: "Axes") -> None:
    for index, measurement in enumerate(measurements[:_MOST_LINES]):
        rates = [rate for _, rate in measurement.timelines["ops_per_sec"]]
        mean, half = measurement.metrics["ops_per_sec"], steady.MOST_RANGE / 2
        axes.plot(range(1, len(rates) + 1), rates, "o-", color=f"C{index}", label=_volume(measurement, results))
        last = [len(rates) - steady.WINDOW + 1, len(rates)]
        axes.fill_between(last, mean * (1 - half), mean * (1 + half), color=f"C{index}", alpha=0.15, linewidth=0)
    axes.set(xlabel="round", ylabel="IOPS", ylim=(0, axes.get_ylim()[1] * 1.05))
    axes.locator_params(axis="x", integer=True)
    axes.yaxis.set_major_formatter("{x:,.0f}")


def charts(measurements: list[Measurement], results: Results) -> list[Chart]:
    rounds = [measurement for measurement in measurements if _job(measurement) == PRECONDITION and measurement.valid]
    note = "The band is as tall as the range that counts as steady."
    note += f" The first {_MOST_LINES} of {len(rounds)}." if len(rounds) > _MOST_LINES else ""
    return (
        [Chart("Random writes on the way to steady state", partial(_draw_rounds, rounds, results), note)]
        if rounds
        else []
    )
