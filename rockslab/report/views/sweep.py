"""The scaling curve: a sweep's main figure against the swept value."""

import re
from collections import Counter
from typing import NamedTuple

from rockslab.metrics import Metric, Unit
from rockslab.phrases import show_bytes
from rockslab.report.charts import MOST_COLOURS, Axis, Chart, ChartTrace, colour
from rockslab.report.figures import Line, by_step, column, figures_table, namer
from rockslab.report.table import Table
from rockslab.results.model import Measurement, Results
from rockslab.results.repeats import grouped, main_metric_of, summary

_OF_THE_FIRST = column("of_the_first", "of the first", Unit("", "{:.2f}×".format))
_LEAST_RANGE_FOR_LOGARITHMS = 16


class Sweep(NamedTuple):
    title: str
    axis: str
    values: list[str]
    """Of the axis, in order."""
    metric: Metric
    curves: dict[str, dict[str, list[float]]]
    """The figures of the valid repeats, by the curve's name and then by the axis's value."""

    def _label(self, value: str) -> str:
        if value.isdigit() and int(value) % 1024 == 0 and int(value) and re.search("size|bytes", self.axis):
            return show_bytes(int(value)).replace(".0", "")
        return f"{int(value):,}" if value.isdigit() else value

    def _summaries(self, name: str) -> dict[str, float]:
        curve = self.curves[name]
        return {value: summary(curve[value]) for value in self.values if value in curve}

    def table(self) -> Table:
        lines = []
        for name in self.curves:
            summaries = self._summaries(name)
            first = summaries.get(self.values[0])
            for index, value in enumerate(self.values):
                figures = {self.metric.name: summaries[value]} if value in summaries else {}
                if first and summaries.get(value):
                    figures[_OF_THE_FIRST.name] = summaries[value] / first
                lines.append(Line(["" if index else name, self._label(value)], figures))
        as_stored = column(self.metric.name, self.metric.name, Unit("", self.metric.show_alone))
        return figures_table(self.title, ["", self.axis], [as_stored, _OF_THE_FIRST], lines)

    def chart(self, note: str) -> Chart:
        is_numeric = _are_numbers(self.values)
        places = {value: float(value) if is_numeric else index for index, value in enumerate(self.values)}
        traces = []
        for index, name in enumerate(list(self.curves)[:MOST_COLOURS]):
            through = [(places[value], figure) for value, figure in self._summaries(name).items()]
            curve = ChartTrace(through, colour(index), name)
            traces.append(curve if is_numeric else curve._replace(line="", marker="dash"))
            dots = [(places[value], figure) for value, figures in self.curves[name].items() for figure in figures]
            traces.append(ChartTrace(dots, colour(index), line="", marker="dot"))
        x = Axis(self.axis, [(place, self._label(value)) for value, place in places.items()])
        if not is_numeric:
            x = x._replace(margin=0.3)
        elif 0 < _LEAST_RANGE_FOR_LOGARITHMS * float(self.values[0]) <= float(self.values[-1]):
            x = x._replace(is_log=True)
        if len(self.curves) > MOST_COLOURS:
            note += f" The first {MOST_COLOURS} lines."
        return Chart(self.title, x, Axis(self.metric.caption, from_zero=True), traces, note=note, table=self.table())


def tables(measurements: list[Measurement], results: Results) -> list[Table]:
    return [sweep.table() for sweep in sweeps_in(measurements, "Scaling")]


def charts(measurements: list[Measurement], results: Results) -> list[Chart]:
    note = "The line joins the geometric means; each dot is a valid repeat."
    return [sweep.chart(note) for sweep in sweeps_in(measurements, "Scaling")]


def sweeps_in(measurements: list[Measurement], heading: str) -> list[Sweep]:
    steps = by_step(measurement for measurement in measurements if measurement.point and measurement.valid)
    step_counts = Counter(of_step[0].scenario for of_step in steps)
    sweeps = []
    for of_step in steps:
        first = of_step[0]
        axis, values = _main_axis(of_step)
        metric = main_metric_of(of_step)
        if len(values) < 2 or not metric:
            continue
        title = f"{heading}: {first.scenario}"
        if step_counts[first.scenario] > 1:
            title += f" · {first.step} · {first.benchmark}"
        sweeps.append(Sweep(title, axis, values, metric, _curves(of_step, axis, metric)))
    return sweeps


def _are_numbers(values: list[str]) -> bool:
    return all(re.fullmatch(r"-?\d+(\.\d+)?", value) for value in values)


def _main_axis(measurements: list[Measurement]) -> tuple[str, list[str]]:
    """Of the axes that all the measurements have, the one with the most values. Numbers are preferred to words."""
    axes = {}
    for axis in measurements[0].point:
        if all(axis in measurement.point for measurement in measurements):
            values = list(dict.fromkeys(measurement.point[axis] for measurement in measurements))
            axes[axis] = sorted(values, key=float) if _are_numbers(values) else values

    def merit(axis: str) -> tuple[bool, int]:
        return len(axes[axis]) > 1 and _are_numbers(axes[axis]), len(axes[axis])

    main = max(axes, key=merit, default="")
    return main, axes.get(main, [])


def _curves(measurements: list[Measurement], axis: str, metric: Metric) -> dict[str, dict[str, list[float]]]:
    """There is a curve for each host, each build and each combination of the other parameters."""
    off_the_axis = []
    for measurement in measurements:
        others = {name: value for name, value in measurement.parameters.items() if name != axis}
        off_the_axis.append(measurement.but(point=others))
    curves: dict[str, dict[str, list[float]]] = {}
    for name, of_curve in grouped(off_the_axis, namer(off_the_axis)).items():
        curves[name] = {}
        for measurement in of_curve:
            if metric.name in measurement.metrics:
                curves[name].setdefault(measurement.parameters[axis], []).append(measurement.metrics[metric.name])
    return curves
