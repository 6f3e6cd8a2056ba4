"""The charts of the paced view: latency by percentile, and latency against throughput."""

from functools import partial
from itertools import count
from math import ceil, log10
from typing import TYPE_CHECKING, Any

from rockslab.engines.paced.latency import PERCENTILES
from rockslab.engines.paced.operations import OPERATIONS
from rockslab.engines.paced.records import KINDS, Kind
from rockslab.report.figures import Chart, namer
from rockslab.results.model import Measurement
from rockslab.results.repeats import grouped, repeats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_DRAWN = 5
_DASHES = {"service": "-", "response": "--"}
_CURVE_LINES = (
    ("response_p99_us", "o--", "response time, p99"),
    ("service_p99_us", ".-", "service time, p99"),
    ("response_p50_us", ":", "response time, p50"),
)


def show_ms(microseconds: float) -> str:
    """To the microsecond, as the published tables are, from a microsecond up to a second."""
    decimals = 4 if microseconds < 1 else 3 if microseconds < 1e6 else 0
    return f"{microseconds / 1000:,.{decimals}f}"


def kinds_of(measurement: Measurement) -> tuple[Kind, ...]:
    """Without a target rate no request is ever late, so the response times would only repeat the service times."""
    return KINDS if "target_ops_per_sec" in measurement.metrics else ("service",)


def latencies_by_operation(point: dict[str, Any]) -> dict[str, dict[str, float]]:
    """Results of release 0.1.0 hold only the worse of reads and writes."""
    return point.get("by_operation") or {"worst": point}


def middle_repeats(measurements: list[Measurement]) -> list[Measurement]:
    """Of each measurement's repeats, the one with the median result: distributions have no median of their own."""

    def result(measurement: Measurement) -> float:
        return measurement.metrics.get("highest_ops_per_sec_within_limit", measurement.metrics["ops_per_sec"])

    return [sorted(group, key=result)[(len(group) - 1) // 2] for group in repeats(measurements)]


def percentiles(scenario: str, measurements: list[Measurement]) -> list[Chart]:
    shown, note = _shown(measurements)
    if any("response" in kinds_of(measurement) for measurement in shown):
        note = f"The gap between a dashed line and its solid one is time spent waiting to be sent. {note}"
    return [Chart(f"Latency by percentile: {scenario}", partial(_draw_percentiles, shown), note)]


def load_curve(scenario: str, measurements: list[Measurement]) -> list[Chart]:
    shown, note = _shown([measurement for measurement in measurements if "curve" in measurement.details])
    note = f"A cross marks the highest p99 at a target that was not reached. {note}"
    return [Chart(f"Load curve: {scenario}", partial(_draw_curves, shown), note)] if shown else []


def _shown(measurements: list[Measurement]) -> tuple[list[Measurement], str]:
    middle = middle_repeats(measurements)
    notes = ["Of repeats, the middle one is drawn."] if len(middle) < len(measurements) else []
    notes += [f"The first {_MOST_DRAWN} of {len(middle)}."] if len(middle) > _MOST_DRAWN else []
    return middle[:_MOST_DRAWN], " ".join(notes)


def _label(measurements: list[Measurement], item: Measurement, what: str) -> str:
    return " · ".join(filter(None, (namer(measurements)(item), what)))


def _latency_axis(axes: "Axes") -> None:
    def tick(microseconds: float, _: object) -> str:
        scale, unit = (1e6, "s") if microseconds >= 1e6 else (1e3, "ms") if microseconds >= 1e3 else (1, "µs")
        return f"{microseconds / scale:g} {unit}"

    axes.set_yscale("log")
    low, high = axes.get_ylim()
    axes.set_ylim(10 ** (log10(low) // 1), 10 ** ceil(log10(high)))
    axes.yaxis.set_major_formatter(tick)
    axes.minorticks_off()


def _nines(percent: float) -> float:
    return -log10(1 - percent / 100)


def _draw_percentiles(measurements: list[Measurement], axes: "Axes") -> None:
    operations = [
        name for name in OPERATIONS if any(f"{name}_service" in shown.details["requests"] for shown in measurements)
    ]
    for index, measurement in enumerate(measurements):
        for offset, operation in enumerate(operations):
            for kind in kinds_of(measurement):
                if spectrum := measurement.details["spectra_us"].get(f"{operation}_{kind}"):
                    nines, latencies = zip(*((_nines(percent), value) for percent, value in spectrum), strict=True)
                    label = _label(measurements, measurement, f"{operation}, {kind} time")
                    axes.plot(
                        nines, latencies, _DASHES[kind], color=f"C{len(operations) * index + offset}", label=label
                    )
    for offset, operation in enumerate(operations):
        published = {
            _nines(percent): value
            for rank, percent in PERCENTILES.items()
            if percent < 100 and (value := measurements[0].published.get(f"{operation}_service_{rank}_us"))
        }
        if published:
            label = f"{operation}, published service time"
            axes.plot(list(published), list(published.values()), "o", color=f"C{offset}", fillstyle="none", label=label)
    ticks = range(max(3, int(axes.get_xlim()[1])) + 1)
    labels = ["0", "50%", *(f"{100 - 100 / 10**nines:.{max(0, nines - 2)}f}%" for nines in ticks[1:])]
    axes.set_xticks([0, _nines(50), *ticks[1:]], labels)
    axes.set(xlabel="percentile", xlim=(-0.05, None))
    _latency_axis(axes)


def _draw_curves(measurements: list[Measurement], axes: "Axes") -> None:
    colours = (f"C{index}" for index in count())
    for measurement in measurements:
        points = measurement.details["curve"]["points"]
        reached = [
            (operation, {"ops_per_sec": point["ops_per_sec"]} | latencies)
            for point in points
            if point["reached"]
            for operation, latencies in latencies_by_operation(point).items()
        ]
        colour = next(colours)
        for index, (operation, pairs) in enumerate(grouped(reached, lambda pair: pair[0]).items()):
            own = next(colours) if index else colour
            for name, style, what in _CURVE_LINES:
                rates, latencies = ([figures[key] for _, figures in pairs] for key in ("ops_per_sec", name))
                label = _label(measurements, measurement, f"{operation}, {what}")
                axes.plot(rates, latencies, style, color=own, label=label)
        for point in points:
            if not point["reached"]:
                axes.plot(point["ops_per_sec"], point["response_p99_us"], "x", color=colour)
        if best := measurement.metrics["highest_ops_per_sec_within_limit"]:
            axes.axvline(
                best,
                color=colour,
                linewidth=4,
                alpha=0.25,
                label=_label(measurements, measurement, f"{best:,.0f} ops/s holds"),
            )
    limit_us = measurements[0].details["curve"]["p99_limit_us"]
    axes.axhline(limit_us, color="#b3261e", linewidth=1, label=f"p99 limit, {limit_us / 1000:g} ms")
    axes.set(xlabel="ops/s", xlim=(0, None))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    _latency_axis(axes)
