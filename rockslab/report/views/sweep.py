"""The scaling curve: a sweep's main figure against the swept value."""

import re
from collections.abc import Iterable
from functools import partial
from statistics import geometric_mean
from typing import TYPE_CHECKING, NamedTuple

from rockslab.analysis.comparison.metrics import headline
from rockslab.phrases import show_bytes
from rockslab.report.figures import Chart, namer
from rockslab.report.overview import unit_of
from rockslab.report.table import ABSENT, Row, Table, number
from rockslab.results.model import Measurement, Results
from rockslab.results.repeats import grouped

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LINES = 10


class Sweep(NamedTuple):
    title: str
    axis: str
    metric: str
    lines: dict[str, dict[str, list[Measurement]]]
    """By name, then by the axis's value."""

    @property
    def values(self) -> list[str]:
        values = list(dict.fromkeys(value for line in self.lines.values() for value in line))
        return sorted(values, key=float) if _are_numbers(values) else values

    def label(self, value: str) -> str:
        if value.isdigit() and int(value) % 1024 == 0 and int(value) and re.search("size|bytes", self.axis):
            return show_bytes(int(value)).replace(".0", "")
        return f"{int(value):,}" if value.isdigit() else value


def _are_numbers(values: list[str]) -> bool:
    return all(re.fullmatch(r"-?\d+(\.\d+)?", value) for value in values)


def _sweeps(measurements: list[Measurement]) -> list[Sweep]:
    found = []
    swept = [measurement for measurement in measurements if measurement.point and measurement.valid]
    cases = grouped(swept, lambda measurement: (measurement.scenario, measurement.step, measurement.benchmark))
    for (scenario, step, benchmark), case in cases.items():
        # A run stored by rockslab 0.1.0 may label a step with an axis at only some of its points.
        shared = [name for name in case[0].point if all(name in measurement.point for measurement in case)]
        if not (values := {name: sorted({measurement.point[name] for measurement in case}) for name in shared}):
            continue
        axis = max(values, key=lambda name: (len(values[name]) > 1 and _are_numbers(values[name]), len(values[name])))
        metric = headline(case[0].metrics)
        if len(values[axis]) < 2 or not metric:
            continue
        rest = [
            measurement.but(point={k: v for k, v in measurement.parameters.items() if k != axis})
            for measurement in case
        ]
        lines = grouped(rest, namer(rest))
        several = sum(key[0] == scenario for key in cases) > 1
        title = f"Scaling: {scenario}" + (f" · {step} · {benchmark}" if several else "")
        by_value = {name: grouped(line, partial(_value, axis)) for name, line in lines.items()}
        found.append(Sweep(title, axis, metric, by_value))
    return found


def _value(axis: str, measurement: Measurement) -> str:
    return measurement.parameters[axis]


def _mean(repeats: Iterable[Measurement], metric: str) -> float | None:
    """The estimator of the verdicts, so that the curve agrees with the answer above it."""
    values = [repeat.metrics[metric] for repeat in repeats if metric in repeat.metrics]
    return (geometric_mean(values) if min(values) > 0 else 0) if values else None


def tables(measurements: list[Measurement], results: Results) -> list[Table]:
    return [_table(sweep) for sweep in _sweeps(measurements)]


def _table(sweep: Sweep) -> Table:
    rows, named = [], any(sweep.lines)
    for name, line in sweep.lines.items():
        means = {value: _mean(line.get(value, ()), sweep.metric) for value in sweep.values}
        first = means[sweep.values[0]]
        for index, (value, mean) in enumerate(means.items()):
            ratio = f"{mean / first:.2f}×" if mean and first else ABSENT
            rows.append(Row([*(["" if index else name] if named else []), sweep.label(value), number(mean), ratio]))
    return Table(
        sweep.title, [*([""] if named else []), sweep.axis, sweep.metric, "of the first"], rows, text_columns=1 + named
    )


def charts(measurements: list[Measurement], results: Results) -> list[Chart]:
    note = "The line joins the geometric means; each dot is a valid repeat."
    return [
        Chart(
            sweep.title,
            partial(_draw, sweep),
            note + (f" The first {_MOST_LINES} lines." if len(sweep.lines) > _MOST_LINES else ""),
        )
        for sweep in _sweeps(measurements)
    ]


def _draw(sweep: Sweep, axes: "Axes") -> None:
    values, numeric = sweep.values, _are_numbers(sweep.values)
    places = {value: float(value) if numeric else index for index, value in enumerate(values)}
    for index, (name, line) in enumerate(list(sweep.lines.items())[:_MOST_LINES]):
        means = {places[value]: mean for value in values if (mean := _mean(line.get(value, ()), sweep.metric))}
        style = "-" if numeric else "_"
        axes.plot(list(means), list(means.values()), style, color=f"C{index}", markersize=30, label=name or None)
        dots = [
            (places[value], measurement.metrics.get(sweep.metric))
            for value, group in line.items()
            for measurement in group
        ]
        axes.plot(*zip(*dots, strict=True), "o", color=f"C{index}", alpha=0.6, markersize=5, markeredgewidth=0)
    if numeric and 0 < 16 * float(values[0]) <= float(values[-1]):
        axes.set_xscale("log", base=2)
        axes.minorticks_off()
    ticks = values[:: 1 + len(values) // 16]
    axes.set_xticks([places[value] for value in ticks], list(map(sweep.label, ticks)))
    axes.set(xlabel=sweep.axis, ylabel=unit_of(sweep.metric), ylim=(0, axes.get_ylim()[1] * 1.05))
    axes.margins(x=0.05 if numeric else 0.3)
    axes.yaxis.set_major_formatter("{x:,.10g}")
