"""RocksJava: each way of reading with its interval, and before and after beside the published ratios.

The intervals come from the forks. Iterations of one JVM share its compiled code and its memory layout, so JMH's own
interval, which takes them as independent, is too narrow for a comparison.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from rockslab.analysis.comparison.statistics import Interval, LogRatio, independent, paired
from rockslab.engines.jmh.matrix import extra_families
from rockslab.engines.jmh.metrics import ALLOCATED_BYTES_PER_OP, KEYS_PER_SEC
from rockslab.engines.jmh.published import (
    AS_PUBLISHED,
    FIRST_RELEASE_AFTER,
    SHAPE,
    PublishedRow,
    before_and_after,
    published_rows,
)
from rockslab.metrics import COUNT, FACTOR, OPS_PER_SEC, Metric
from rockslab.phrases import show_bytes
from rockslab.report.charts import Bar, BarChart
from rockslab.report.figures import Line, column, figures_table, measured_line
from rockslab.report.table import ABSENT, Table
from rockslab.results.model import Measurement, Results
from rockslab.results.repeats import figure_of, grouped

_MOST_CHARTED = 24
_WORDS = {
    "columnFamilyTestType": lambda text: f"1 + {extra} families" if (extra := extra_families(text)) else "one family",
    "keyCount": lambda text: f"{int(text):,} keys",
    "keySize": lambda text: f"keys of {_size(text)}",
    "valueSize": lambda text: f"values of {_size(text)}",
    "blockCacheSize": lambda text: f"{_size(text)} cache",
    "compression": lambda text: "no compression" if text == "none" else f"{text} compression",
}
_CALLS = OPS_PER_SEC.headed("calls/s")
_INTERVAL = column("interval", "95% interval", FACTOR)
_FORKS = column("forks", "forks", COUNT)
_RATIO = column("ratio", "ratio", FACTOR)
_SAVED = column("saved", "µs saved", FACTOR)
_PUBLISHED = column("published", "published", FACTOR)
_ERROR = column("error", "99.9% error", COUNT)


class Estimate(NamedTuple):
    value: float
    interval: Interval | None = None
    """None where there are too few forks."""

    def times(self, factor: float) -> "Estimate":
        return Estimate(self.value * factor, self.interval and (self.interval[0] * factor, self.interval[1] * factor))

    def cells(self, metric: Metric) -> dict[str, float | str]:
        bounds = " – ".join(map(metric.show, self.interval)) if self.interval else ABSENT
        return {metric.name: self.value, _INTERVAL.name: bounds}


class Timed(NamedTuple):
    """One method with one library, over its valid repeats."""

    calls_per_sec: float
    """The summary of the repeats, as in every other view."""
    forks: Sequence[float]

    @property
    def estimate(self) -> Estimate:
        if len(self.forks) < 2:
            return Estimate(self.calls_per_sec)
        return _around(self.calls_per_sec, paired(self.forks, [1.0] * len(self.forks)))


def _around(value: float, of_forks: LogRatio) -> Estimate:
    """The value, with an interval that is relatively as wide as that of the forks."""
    low, high = of_forks.interval(comparisons=1)
    return Estimate(1, (low / of_forks.ratio, high / of_forks.ratio)).times(value)


def ratio(before: Timed, after: Timed) -> Estimate:
    value = after.calls_per_sec / before.calls_per_sec
    if min(len(before.forks), len(after.forks)) < 2:
        return Estimate(value)
    return _around(value, independent(after.forks, before.forks))


def _saved_us(before_per_sec: float, change: Estimate) -> Estimate:
    """The time that a call takes less afterwards. Unlike the ratio, it does not depend on the rest of the read."""

    def saved(ratio: float) -> float:
        return 1e6 / before_per_sec * (1 - 1 / ratio)

    return Estimate(saved(change.value), change.interval and (saved(change.interval[0]), saved(change.interval[1])))


def _published_ratio(before: PublishedRow, after: PublishedRow) -> Estimate:
    """The report gives no forks, so the bounds are the extremes that its two errors allow."""
    low = (after.ops_per_sec - after.error) / (before.ops_per_sec + before.error)
    high = (after.ops_per_sec + after.error) / (before.ops_per_sec - before.error)
    return Estimate(after.ops_per_sec / before.ops_per_sec, (low, high))


def verdict(ours: Estimate, published: Estimate | None) -> str:
    if not ours.interval:
        return "needs 2 forks"
    low, high = ours.interval
    change = "faster" if low > 1 else "slower" if high < 1 else "no clear change"
    if not published or not published.interval:
        return change
    if high < published.interval[0]:
        return f"{change}; below published"
    if low > published.interval[1]:
        return f"{change}; above published"
    return "too noisy to judge" if low <= 1 <= high else f"{change}; fits published"


class _Case(NamedTuple):
    """One method on one data set and host, with its measurements by library, the baseline first."""

    name: str
    libraries: dict[str, list[Measurement]]


class _Change(NamedTuple):
    name: str
    libraries: tuple[str, str]
    ours: Estimate
    published: Estimate | None
    saved_us: Estimate
    published_saved_us: float | None
    is_set_up_as_published: bool
    is_one_compiled_here: bool


def tables(measurements: list[Measurement], results: Results) -> list[Table]:
    cases = _cases(measurements)
    every = []
    for libraries, changes in grouped(_changes(cases, results), lambda change: change.libraries).items():
        every += [_ratios(*libraries, changes), _savings(*libraries, changes)]
    every += [_rates(cases, measurements), _published(measurements, results)]
    return [table for table in every if table.rows]


def charts(measurements: list[Measurement], results: Results) -> list[BarChart]:
    cases = _cases(measurements)
    every = [_chart_of_ratios(list(_changes(cases, results))), _chart_of_rates(cases)]
    return [chart for chart in every if chart.bars]


def _size(text: str) -> str:
    return show_bytes(int(text)).replace(".0 ", " ")


def _library(measurement: Measurement) -> str:
    return measurement.build.removeprefix("RocksJava ")


def _has_fix(group: list[Measurement]) -> bool:
    version = next((measurement.details["version"] for measurement in group if "version" in measurement.details), "")
    return tuple(map(int, re.findall(r"\d+", version))) >= FIRST_RELEASE_AFTER


def _is_compiled_here(measurement: Measurement, results: Results) -> bool:
    """A released jar has no commit."""
    record = next(host.record for host in results.hosts if host.name == measurement.host)
    build = record.builds.get(measurement.build) if record else None
    return bool(build and build.commit)


def _timed(group: list[Measurement]) -> Timed | None:
    forks = [rate for repeat in group if repeat.valid for rate in repeat.details.get("fork_ops_per_sec", ())]
    calls_per_sec = figure_of(group, OPS_PER_SEC.name)
    return Timed(calls_per_sec, forks) if calls_per_sec else None


def _varying(parameters: Sequence[Mapping[str, str]]) -> list[str]:
    return [name for name in _WORDS if len({parameter[name] for parameter in parameters if name in parameter}) > 1]


def _words(parameters: Mapping[str, str], names: Sequence[str]) -> list[str]:
    return [_WORDS[name](parameters[name]) for name in names if name in parameters]


def _method(name: str, parameters: Mapping[str, str]) -> str:
    return name + (f" × {int(parameters['multiGetSize']):,}" if "multiGetSize" in parameters else "")


def _cases(measurements: list[Measurement]) -> list[_Case]:
    """A name holds only what tells its case from the others."""
    varying = _varying([measurement.parameters for measurement in measurements])
    alike = grouped(measurements, lambda each: (each.benchmark, tuple(each.parameters.items()))).values()
    is_in_several_steps = any(len({(each.scenario, each.step) for each in same}) > 1 for same in alike)
    several_hosts = len({measurement.host for measurement in measurements}) > 1

    def identity(measurement: Measurement) -> tuple[str, tuple[tuple[str, str], ...]]:
        words = [measurement.host] if several_hosts else []
        if is_in_several_steps:
            words += [measurement.scenario, measurement.step]
        words += [_method(measurement.benchmark, measurement.parameters), *_words(measurement.parameters, varying)]
        return " · ".join(words), tuple(measurement.parameters.items())

    cases = []
    for (name, _), of_case in grouped(measurements, identity).items():
        libraries = sorted(grouped(of_case, _library).items(), key=lambda library: _has_fix(library[1]))
        cases.append(_Case(name, dict(libraries)))
    return cases


def _changes(cases: list[_Case], results: Results) -> Iterator[_Change]:
    for case in cases:
        (baseline, old), *others = case.libraries.items()
        first, before = old[0], _timed(old)
        rows = before_and_after(results.run.request.scenarios[first.scenario], first.benchmark, first.parameters)
        is_as_published = all(first.parameters.get(name, value) == value for name, value in AS_PUBLISHED.items())
        for library, new in others:
            if not (before and (after := _timed(new))):
                continue
            ours = ratio(before, after)
            published = published_saved_us = None
            if rows and _has_fix(new) and not _has_fix(old):
                published = _published_ratio(*rows)
                published_saved_us = _saved_us(rows[0].ops_per_sec, published).value
            yield _Change(
                name=case.name,
                libraries=(baseline, library),
                ours=ours,
                published=published,
                saved_us=_saved_us(before.calls_per_sec, ours),
                published_saved_us=published_saved_us,
                is_set_up_as_published=is_as_published,
                is_one_compiled_here=_is_compiled_here(first, results) != _is_compiled_here(new[0], results),
            )


def _rates(cases: list[_Case], measurements: list[Measurement]) -> Table:
    lines = []
    for case in cases:
        for index, (library, group) in enumerate(case.libraries.items()):
            lines.append(_line_of_rates(["" if index else case.name, library], group))
    parameters = [measurement.parameters for measurement in measurements if measurement.parameters] or [{}]
    shared = _words(parameters[0], [name for name in _WORDS if name not in _varying(parameters)])
    return figures_table(
        "RocksJava reads",
        ["method", "library"],
        [_CALLS, _INTERVAL, KEYS_PER_SEC, _FORKS, ALLOCATED_BYTES_PER_OP],
        lines,
        f"With {', '.join(shared)}." if shared else "",
        "A call of a method × N reads N keys. The intervals are over the valid forks.",
    )


def _line_of_rates(labels: list[str], group: list[Measurement]) -> Line:
    line = measured_line(labels, group)
    if timed := _timed(group):
        forks = f"{len(timed.forks)}" + ("" if all(repeat.valid for repeat in group) else " valid")
        return line._replace(figures={**line.figures, **timed.estimate.cells(_CALLS), _FORKS.name: forks})
    if any(repeat.details.get("absent") for repeat in group):
        return Line(labels, {_CALLS.name: "absent"})
    return line


def _ratios(before: str, after: str, changes: list[_Change]) -> Table:
    lines = []
    for change in changes:
        published = {_PUBLISHED.name: change.published.value} if change.published else {}
        labels = [change.name, verdict(change.ours, change.published)]
        lines.append(Line(labels, {**change.ours.cells(_RATIO), **published}))
    notes = [f"The ratio is calls/s with {after} over calls/s with {before}."]
    if any(change.published for change in changes):
        notes.append("The published ratios are a best case from another machine; docs/suites.md says why.")
    if any(change.published and not change.is_set_up_as_published for change in changes):
        notes.append("They were measured with Snappy and a cache of 8 MiB, and ours were not.")
    if any(change.is_one_compiled_here for change in changes):
        notes.append("Only one of the two was compiled for this CPU, which moves the ratio too.")
    title = f"Before and after: {before} → {after}"
    return figures_table(title, ["method", "verdict"], [_RATIO, _INTERVAL, _PUBLISHED], lines, *notes)


def _savings(before: str, after: str, changes: list[_Change]) -> Table:
    lines = []
    for change in changes:
        figures = change.saved_us.cells(_SAVED)
        if change.published_saved_us is not None:
            figures[_PUBLISHED.name] = change.published_saved_us
        lines.append(Line([change.name], figures))
    title, note = f"Time saved for each call: {before} → {after}", "A time below 0 means that the call became slower."
    return figures_table(title, ["method"], [_SAVED, _INTERVAL, _PUBLISHED], lines, note)


def _published(measurements: list[Measurement], results: Results) -> Table:
    data_set = [name for name in SHAPE if name in _WORDS]
    ran = {tuple(map(measurement.parameters.get, data_set)) for measurement in measurements}
    rows = []
    for scenario in dict.fromkeys(measurement.scenario for measurement in measurements):
        for row in published_rows(results.run.request.scenarios[scenario]):
            if row not in rows and tuple(map(row.params().get, data_set)) in ran:
                rows.append(row)
    varying = _varying([row.params() for row in rows])
    lines = []
    for row in rows:
        name = " · ".join([_method(row.method, row.params()), *_words(row.params(), varying)])
        labels = [name, row.stage.replace("_", " "), "empty method" if row.is_empty_method else ""]
        lines.append(Line(labels, {_CALLS.name: row.ops_per_sec, _ERROR.name: f"± {row.error:,.0f}"}))
    note = (
        "From another machine, so none is compared with ours. Where the batch is not smaller "
        "than the key count, the published suite timed a method that reads nothing."
    )
    title = "Published figures for the same data"
    return figures_table(title, ["method", "stage", ""], [_CALLS, _ERROR], lines, note)._replace(is_folded=True)


def _chart_of_ratios(changes: list[_Change]) -> BarChart:
    several_pairs = len({change.libraries for change in changes}) > 1
    bars = []
    # Those with a published ratio come first, so that a long run's chart still shows them.
    for change in sorted(changes, key=lambda change: not change.published)[:_MOST_CHARTED]:
        name = f"{change.name} · {' → '.join(change.libraries)}" if several_pairs else change.name
        bar = Bar(name, change.ours.value, f"{change.ours.value:.2f}×", interval=change.ours.interval)
        if change.published:
            bar = bar._replace(published=change.published.value, verdict=f"published: {change.published.value:.2f}×")
        bars.append(bar)
    pair = f": {' → '.join(changes[0].libraries)}" if changes and not several_pairs else ""
    note = "Calls/s after, over calls/s before. The dashed line is no change, and a ring is the published ratio."
    return BarChart(f"Before and after{pair}", bars, f"{note} {_note_on_bars(len(changes))}", reference=1)


def _chart_of_rates(cases: list[_Case]) -> BarChart:
    timed_cases = [case for case in cases if any(map(_timed, case.libraries.values()))]
    bars = []
    for case in timed_cases[:_MOST_CHARTED]:
        for index, (library, group) in enumerate(case.libraries.items()):
            if timed := _timed(group):
                keys = timed.estimate.times(int(group[0].parameters.get("multiGetSize", 1)))
                is_baseline = not index and len(case.libraries) > 1
                bar = Bar(f"{case.name} · {library}", keys.value, KEYS_PER_SEC.show(keys.value))
                bars.append(bar._replace(interval=keys.interval, is_muted=is_baseline))
    return BarChart("Keys read each second", bars, _note_on_bars(len(timed_cases)))


def _note_on_bars(count: int) -> str:
    note = "The thin line is the 95% interval, cut off at the edge."
    return f"{note} The first {_MOST_CHARTED} of {count}." if count > _MOST_CHARTED else note
