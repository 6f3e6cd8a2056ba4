"""Qualification: each volume's figures, its verdict, and its way to steady state."""

from collections.abc import Iterator
from functools import partial

from rockslab.engines import measures_storage
from rockslab.engines.fio import thresholds
from rockslab.engines.fio.commands import PRECONDITION
from rockslab.engines.fio.metrics import ALIASES, COLUMNS, IOPS, PRECONDITIONING
from rockslab.engines.raw import Command
from rockslab.host.runner import steady
from rockslab.phrases import show_bytes
from rockslab.report.charts import MOST_COLOURS, Axis, Band, Chart, ChartTrace, colour
from rockslab.report.figures import Line, figures_table, measured_line, published_line
from rockslab.report.table import ABSENT, Row, Table
from rockslab.results.model import HostResults, Measurement, Results
from rockslab.results.repeats import grouped, repeats


def tables(measurements: list[Measurement], results: Results) -> list[Table]:
    steps = [measurement for measurement in measurements if _job(measurement) != PRECONDITION]
    every = [_verdicts(steps, results), _figures(steps, results), _steady_states(_rounds(measurements), results)]
    return [table for table in every if table.rows]


def charts(measurements: list[Measurement], results: Results) -> list[Chart]:
    rounds = _rounds(measurements)
    if not rounds:
        return []
    traces, bands = [], []
    for index, measurement in enumerate(rounds[:MOST_COLOURS]):
        rates = [rate for _, rate in measurement.timelines["ops_per_sec"]]
        traces.append(ChartTrace(list(enumerate(rates, 1)), colour(index), _volume(measurement, results), marker="dot"))
        mean, half = measurement.metrics["ops_per_sec"], steady.MOST_RANGE / 2
        window = len(rates) - steady.WINDOW + 1, len(rates)
        bands.append(Band(colour(index), x=window, y=(mean * (1 - half), mean * (1 + half))))
    most_rounds = max(len(trace.points) for trace in traces)
    x = Axis("round", [(number, str(number)) for number in range(1, most_rounds + 1)])
    note = "The band is as tall as the range that counts as steady."
    if len(rounds) > MOST_COLOURS:
        note += f" The first {MOST_COLOURS} of {len(rounds)}."
    title = "Random writes on the way to steady state"
    return [Chart(title, x, Axis(IOPS.caption, from_zero=True), traces, bands, note)]


def _volume(measurement: Measurement, results: Results) -> str:
    words = [measurement.host] if len(results.hosts) > 1 else []
    if len(results.run.request.scenarios) > 1:
        words.append(measurement.scenario)
    words.append(measurement.parameters.get("volume") or measurement.step.partition(" ")[0])
    return " · ".join(words)


def _job(measurement: Measurement) -> str:
    return measurement.benchmark if measurement.parameters else measurement.step.split(" ", 1)[-1]


def _rounds(measurements: list[Measurement]) -> list[Measurement]:
    return [measurement for measurement in measurements if _job(measurement) == PRECONDITION and measurement.valid]


def _requests(measurement: Measurement) -> str:
    if not (flags := measurement.details.get("flags")):
        return ABSENT
    return f"{show_bytes(int(flags['bs'])).replace('.0', '')} × {int(flags['iodepth']) * int(flags['numjobs'])}"


def _figures(measurements: list[Measurement], results: Results) -> Table:
    lines = []
    for volume, on_volume in grouped(measurements, partial(_volume, results=results)).items():
        for group in repeats(on_volume):
            first = group[0]
            label = f"{volume} (raw)" if first.details.get("on") == "raw drive" else volume
            lines.append(measured_line([label, _job(first), _requests(first)], group))
            if first.published and lines[-1].figures:
                lines.append(published_line([_job(first), ABSENT], first.published, group))
    return figures_table("Storage", ["volume", "step", "requests"], COLUMNS, lines, *_notes(measurements, results))


def _notes(measurements: list[Measurement], results: Results) -> Iterator[str]:
    yield "Requests: their size, and how many are in flight. For fsync, the latencies are those of the sync alone."
    sources = set()
    for scenario in results.run.request.scenarios.values():
        if scenario.source and measures_storage(scenario.engine):
            sources.add(scenario.source.title)
    if sources and any(measurement.published for measurement in measurements):
        yield f"Published: {', '.join(sorted(sources))}."
    if all(measurement.valid and not measurement.details.get("thresholds") for measurement in measurements):
        yield "No `thresholds` are set, so nothing is judged."


def _verdicts(measurements: list[Measurement], results: Results) -> Table:
    """From the plan, so that a threshold whose step never ran is listed too."""
    by_step = grouped(measurements, lambda measurement: (measurement.host, measurement.scenario, measurement.step))
    rows: list[Row] = []
    for host in results.hosts:
        prefix = f"{host.name} · " if len(results.hosts) > 1 else ""
        for scenario, command in _planned(host):
            group = by_step.get((host.name, scenario, command.step), [])
            rows += _judged(prefix + command.expect.get("volume", ""), command, group)
    passes = sum(not row.style for row in rows)
    title = f"Thresholds: {'PASS' if passes == len(rows) else 'FAIL'}, {passes} of {len(rows)} met"
    note = "The worst repeat is judged." if any(measurement.repeat > 1 for measurement in measurements) else ""
    return Table(title, ["volume", "step", "verdict", "threshold", "measured"], rows, note, text_columns=4)


def _planned(host: HostResults) -> Iterator[tuple[str, Command]]:
    for series in host.record.plan.series if host.record else ():
        if series.repeat == 1:
            for command in series.steps.values():
                yield series.scenario, command


def _judged(volume: str, command: Command, group: list[Measurement]) -> Iterator[Row]:
    for figure, limit in command.expect.get("thresholds", {}).items():
        metric = ALIASES[figure]
        seen = [repeat.metrics[metric.name] for repeat in group if repeat.valid and metric.name in repeat.metrics]
        worst = max(seen, key=metric.direction.loss, default=None)
        is_met = len(seen) == len(group) and thresholds.is_met(figure, limit, worst)
        verdict = "pass" if is_met else "FAIL" if group else "not run"
        measured = ABSENT if worst is None else f"{worst:,.1f}"
        cells = [volume, command.expect["job"], verdict, thresholds.in_words(figure, limit), measured]
        yield Row(cells, "" if is_met else "invalid")


def _steady_states(rounds: list[Measurement], results: Results) -> Table:
    lines = []
    for measurement in rounds:
        state = "reached" if measurement.details["steady"] else "not reached"
        lines.append(Line([_volume(measurement, results), state], measurement.metrics))
    note = (
        f"Of the last {steady.WINDOW} rounds of random writes. Steady: their range is within {steady.MOST_RANGE:.0%} "
        f"of their mean, and the fitted line moves by at most {steady.MOST_SLOPE:.0%} of it."
    )
    return figures_table("Preconditioning", ["volume", "steady state"], PRECONDITIONING, lines, note)
