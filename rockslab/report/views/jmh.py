"""RocksJava: each way of reading with its interval, and before and after beside the published ratios."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from rockslab.engines.jmh.matrix import extra_families
from rockslab.engines.jmh.published import AS_PUBLISHED, FIRST_RELEASE_AFTER, SHAPE, before_and_after, published_rows
from rockslab.phrases import show_bytes
from rockslab.report import jmh_estimates as estimates
from rockslab.report.figures import Chart
from rockslab.report.jmh_estimates import Estimate
from rockslab.report.table import ABSENT, Row, Table, cell
from rockslab.results.model import Measurement, Results
from rockslab.results.repeats import grouped, typical

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_Item = TypeVar("_Item")
_MOST_CHARTED = 24
_WORDS = {
    "columnFamilyTestType": lambda text: f"1 + {extra} families" if (extra := extra_families(text)) else "one family",
    "keyCount": lambda text: f"{int(text):,} keys",
    "keySize": lambda text: f"keys of {_size(text)}",
    "valueSize": lambda text: f"values of {_size(text)}",
    "blockCacheSize": lambda text: f"{_size(text)} cache",
    "compression": lambda text: "no compression" if text == "none" else f"{text} compression",
}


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


def _size(text: str) -> str:
    return show_bytes(int(text)).replace(".0 ", " ")


def _library(measurement: Measurement) -> str:
    return measurement.build.removeprefix("RocksJava ")


def _has_fix(group: list[Measurement]) -> bool:
    version = next((measurement.details["version"] for measurement in group if "version" in measurement.details), "")
    return tuple(map(int, re.findall(r"\d+", version))) >= FIRST_RELEASE_AFTER


def _forks(group: list[Measurement]) -> list[float]:
    return [
        rate for measurement in group if measurement.valid for rate in measurement.details.get("fork_ops_per_sec", ())
    ]


def _varying(parameters: Sequence[Mapping[str, str]]) -> list[str]:
    return [name for name in _WORDS if len({parameter[name] for parameter in parameters if name in parameter}) > 1]


def _words(parameters: Mapping[str, str], names: Sequence[str]) -> list[str]:
    return [_WORDS[name](parameters[name]) for name in names if name in parameters]


def _method(name: str, parameters: Mapping[str, str]) -> str:
    return name + (f" × {int(parameters['multiGetSize']):,}" if "multiGetSize" in parameters else "")


def _cases(measurements: list[Measurement]) -> list[_Case]:
    """A name holds only what tells its case from the others."""
    varying = _varying([measurement.parameters for measurement in measurements])
    steps = grouped(
        measurements, lambda measurement: (measurement.benchmark, tuple(measurement.parameters.items()))
    ).values()
    clash = any(len({(measurement.scenario, measurement.step) for measurement in same}) > 1 for same in steps)
    hosts = len({measurement.host for measurement in measurements}) > 1

    def name(measurement: Measurement) -> str:
        where = ([measurement.host] if hosts else []) + ([measurement.scenario, measurement.step] if clash else [])
        return " · ".join(
            [*where, _method(measurement.benchmark, measurement.parameters), *_words(measurement.parameters, varying)]
        )

    by_identity = grouped(measurements, lambda measurement: (name(measurement), tuple(measurement.parameters.items())))
    return [
        _Case(label, dict(sorted(grouped(group, _library).items(), key=lambda item: _has_fix(item[1]))))
        for (label, _), group in by_identity.items()
    ]


def _changes(cases: list[_Case], results: Results) -> Iterator[_Change]:
    for case in cases:
        (baseline, before), *others = case.libraries.items()
        first = before[0]
        rows = before_and_after(results.run.request.scenarios[first.scenario], first.benchmark, first.parameters)
        for library, after in others:
            if _forks(before) and _forks(after):
                spans_fix = not _has_fix(before) and _has_fix(after)
                published = estimates.published_ratio(*rows) if rows and spans_fix else None
                ours = estimates.ratio(_forks(before), _forks(after))
                yield _Change(
                    case.name,
                    (baseline, library),
                    ours,
                    published,
                    estimates.saved_us(estimates.mean(_forks(before)).value, ours),
                    estimates.saved_us(rows[0].ops_per_sec, published).value if rows and published else None,
                    all(first.parameters.get(name, value) == value for name, value in AS_PUBLISHED.items()),
                )


def _interval(estimate: Estimate, form: str) -> str:
    return " – ".join(format(bound, form) for bound in estimate.interval) if estimate.interval else ABSENT


def tables(measurements: list[Measurement], results: Results) -> list[Table]:
    cases = _cases(measurements)
    found = [_rates(cases, measurements), *_ratios(cases, results), _published(measurements, results)]
    return [table for table in found if table.rows]


def _rates(cases: list[_Case], measurements: list[Measurement]) -> Table:
    columns = ["method", "library", "calls/s", "95% interval", "keys/s", "forks", "B/call"]
    if not any("allocated_bytes_per_op" in measurement.metrics for measurement in measurements):
        columns.pop()
    rows = []
    for case in cases:
        for index, (library, group) in enumerate(case.libraries.items()):
            if forks := _forks(group):
                rate, batch = estimates.mean(forks), int(group[0].parameters.get("multiGetSize", 1))
                form = ",.0f" if rate.value >= 100 else ".2f"
                spoilt = "" if all(measurement.valid for measurement in group) else " valid"
                cells = [
                    cell(rate.value, form),
                    _interval(rate, form),
                    cell(rate.value * batch),
                    f"{len(forks)}{spoilt}",
                ]
                cells.append(cell(typical(group, "allocated_bytes_per_op")))
            else:
                cells = [
                    "absent" if any(measurement.details.get("absent") for measurement in group) else "invalid",
                    *[ABSENT] * 4,
                ]
            cells = ["" if index else case.name, library, *cells]
            rows.append(Row(cells[: len(columns)], "invalid" if cells[2] == "invalid" else ""))
    parameters = [measurement.parameters for measurement in measurements if measurement.parameters] or [{}]
    shared = _words(parameters[0], [name for name in _WORDS if name not in _varying(parameters)])
    note = "A call of a method × N reads N keys. Geometric means and intervals are over the valid forks."
    return Table("RocksJava reads", columns, rows, (f"With {', '.join(shared)}. " if shared else "") + note, 2)


def _ratios(cases: list[_Case], results: Results) -> Iterator[Table]:
    for (before, after), changes in grouped(_changes(cases, results), lambda change: change.libraries).items():
        rows = [
            Row(
                [
                    change.name,
                    estimates.verdict(change.ours, change.published),
                    f"{change.ours.value:.2f}",
                    _interval(change.ours, ".2f"),
                    cell(change.published.value if change.published else None, ".2f"),
                ]
            )
            for change in changes
        ]
        notes = [f"The ratio is calls/s with {after} over calls/s with {before}."]
        if any(change.published for change in changes):
            notes.append("The published ratios are a best case from another machine; docs/java.md says why.")
        if any(change.published and not change.is_set_up_as_published for change in changes):
            notes.append("They were measured with Snappy and a cache of 8 MiB, and ours were not.")
        if before.endswith("from source") != after.endswith("from source"):
            notes.append("Only one of the two was compiled for this CPU, which moves the ratio too.")
        columns = ["method", "verdict", "ratio", "95% interval", "published"]
        yield Table(f"Before and after: {before} → {after}", columns, rows, " ".join(notes), text_columns=2)
        saved = [
            Row([name, f"{ours.value:.2f}", _interval(ours, ".2f"), cell(published, ".2f")])
            for name, *_, ours, published, _ in changes
        ]
        columns = ["method", "µs saved", "95% interval", "published"]
        note = "A time below 0 means that the call became slower."
        yield Table(f"Time saved for each call: {before} → {after}", columns, saved, note)


def _published(measurements: list[Measurement], results: Results) -> Table:
    scenarios = [
        results.run.request.scenarios[name] for name in grouped(measurements, lambda measurement: measurement.scenario)
    ]
    data_set = [name for name in SHAPE if name in _WORDS]
    ran = {tuple(map(measurement.parameters.get, data_set)) for measurement in measurements}
    every = dict.fromkeys(row for scenario in scenarios for row in published_rows(scenario))
    found = [row for row in every if tuple(map(row.params().get, data_set)) in ran]
    varying = _varying([row.params() for row in found])
    rows = [
        Row(
            [
                " · ".join([_method(row.method, row.params()), *_words(row.params(), varying)]),
                row.stage.replace("_", " "),
                "empty method" if row.is_empty_method else "",
                cell(row.ops_per_sec),
                f"± {row.error:,.0f}",
            ]
        )
        for row in found
    ]
    note = (
        "From another machine, so none is compared with ours. Where the batch is not smaller "
        "than the key count, the published suite timed a method that reads nothing."
    )
    columns = ["method", "stage", "", "calls/s", "99.9% error"]
    return Table("Published figures for the same data", columns, rows, note, text_columns=3, in_terminal=False)


def charts(measurements: list[Measurement], results: Results) -> list[Chart]:
    cases = _cases(measurements)
    # Those with a published ratio come first, so that a long run's chart still shows them.
    changes = sorted(_changes(cases, results), key=lambda change: not change.published)
    timed = [case for case in cases if any(map(_forks, case.libraries.values()))]
    return [*_chart("Before and after", _draw_ratios, changes), *_chart("Keys read", _draw_rates, timed)]


def _chart(title: str, draw: Callable[[list[_Item], "Axes"], None], items: list[_Item]) -> Iterator[Chart]:
    if shown := items[:_MOST_CHARTED]:
        more = f" The first {len(shown)} of {len(items)}." if len(items) > len(shown) else ""
        note = "Lines are 95% intervals, cut off at the edge." + more
        yield Chart(title, partial(draw, shown), note, height_inches=1 + 0.38 * len(shown))


def _whiskers(estimate: Estimate) -> list[list[float]] | None:
    return [[abs(bound - estimate.value)] for bound in estimate.interval] if estimate.interval else None


def _label_rows(axes: "Axes", names: list[str], xlabel: str, largest: float) -> None:
    """The axis follows the `largest` figure, so that one wild interval cannot squeeze all the others."""
    axes.locator_params(axis="x", nbins=6)
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel=xlabel, xlim=(0, 1.3 * largest), ylim=(len(names) - 0.5, -0.5))
    axes.grid(visible=False, axis="y")
    handles, labels = axes.get_legend_handles_labels()
    unique = dict(zip(labels, handles, strict=True))
    axes.legend(unique.values(), unique.keys(), loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False)


def _draw_ratios(changes: list[_Change], axes: "Axes") -> None:
    pairs = list(dict.fromkeys(change.libraries for change in changes))
    axes.axvline(1, color="#999", linewidth=1)
    for row, (_, libraries, ours, published, *_) in enumerate(changes):
        colour = f"C{pairs.index(libraries)}"
        axes.errorbar(ours.value, row, xerr=_whiskers(ours), fmt="o", color=colour, label=" → ".join(libraries))
        if published:
            axes.plot(published.value, row, "D", color="#555", markerfacecolor="none", label="published")
    largest = max(
        1, *(estimate.value for change in changes for estimate in (change.ours, change.published) if estimate)
    )
    _label_rows(axes, [change.name for change in changes], "calls/s after over calls/s before", largest)


def _draw_rates(cases: list[_Case], axes: "Axes") -> None:
    libraries = list(dict.fromkeys(library for case in cases for library in case.libraries))
    height, largest = 0.8 / len(libraries), 0.0
    for row, case in enumerate(cases):
        for library, group in case.libraries.items():
            if forks := _forks(group):
                batch, slot = int(group[0].parameters.get("multiGetSize", 1)), libraries.index(library)
                keys = estimates.mean([rate * batch for rate in forks])
                largest = max(largest, keys.value)
                place = row - 0.4 + (slot + 0.5) * height
                axes.barh(place, keys.value, height, xerr=_whiskers(keys), color=f"C{slot}", label=library)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    _label_rows(axes, [case.name for case in cases], "keys/s", largest)
