"""What the paced driver's charts share: which measurements they draw, and an axis of latencies."""

from collections.abc import Sequence
from math import ceil, floor, log10

from rockslab.engines.paced.metrics import HIGHEST_RATE, SUSTAINED
from rockslab.metrics import OPS_PER_SEC
from rockslab.report.charts import Axis, ChartTrace
from rockslab.report.figures import namer
from rockslab.results.model import Measurement
from rockslab.results.repeats import repeats

_MOST_DRAWN = 5


def middle(group: list[Measurement]) -> Measurement:
    """Distributions and curves have no summary, so the repeat with the middle result stands for them."""

    def result(measurement: Measurement) -> float:
        names = (metric.name for metric in (SUSTAINED, HIGHEST_RATE, OPS_PER_SEC))
        return next(measurement.metrics[name] for name in names if name in measurement.metrics)

    return sorted(group, key=result)[(len(group) - 1) // 2]


def drawn(measurements: list[Measurement]) -> tuple[dict[str, list[Measurement]], str]:
    """The repeats of the measurements that a chart has room for, by the start of their labels, and a note."""
    groups = repeats(measurements)
    notes = ["Of repeats, the middle one is drawn."] if len(groups) < len(measurements) else []
    if len(groups) > _MOST_DRAWN:
        notes.append(f"The first {_MOST_DRAWN} of {len(groups)}.")
    name = namer([group[0] for group in groups[:_MOST_DRAWN]])
    return {f"{name(group[0])} · ".removeprefix(" · "): group for group in groups[:_MOST_DRAWN]}, " ".join(notes)


def latency_axis(traces: Sequence[ChartTrace], *other_us: float) -> Axis:
    latencies = [latency for trace in traces for _, latency in trace.points if latency > 0]
    latencies = [*latencies, *other_us] or [1]
    lowest, highest = floor(log10(min(latencies))), ceil(log10(max(latencies)))
    ticks = []
    for power in range(lowest, max(highest, lowest + 1) + 1):
        scale, unit = (6, "s") if power >= 6 else (3, "ms") if power >= 3 else (0, "µs")
        ticks.append((10.0**power, f"{10.0 ** (power - scale):g} {unit}"))
    return Axis(ticks=ticks, is_log=True, margin=0)
