"""Which steps of a run get a timeline on the page, and their data for templates/report/timeline.js."""

from collections.abc import Hashable
from itertools import zip_longest
from pathlib import Path
from typing import Any

from jinja2.utils import htmlsafe_json_dumps

from rockslab.analysis.comparison.metrics import headline
from rockslab.engines import engine_named
from rockslab.engines.raw import RawStep
from rockslab.report import lanes
from rockslab.report.figures import namer
from rockslab.report.overview import is_fleet
from rockslab.results.model import HostResults, Measurement, Results
from rockslab.results.repeats import grouped

MOST_TIMELINES = 48
"""A timeline takes at most about 35 kB, so all of them take under 2 MB."""


def timelines(results: Results) -> dict[str, Any] | None:
    """None if no step left anything to draw."""
    steps = grouped(
        (measurement for measurement in results.measurements if measurement.raw),
        lambda measurement: measurement.raw,
    )
    candidates = [next((found for found in readings if found.timelines), readings[0]) for readings in steps.values()]
    ranked = _by_kind(candidates, is_fleet(results))
    middles = {group[0].raw for group in ranked}
    invalid = [measurement for measurement in candidates if not measurement.valid]
    valid = [found for turn in zip_longest(*ranked) for found in turn if found]
    # Failures may take half of the places, and any place that is left.
    telling = [*invalid[: MOST_TIMELINES // 2], *valid, *invalid[MOST_TIMELINES // 2 :]]
    chosen = {measurement.raw for measurement in telling[:MOST_TIMELINES]}
    hosts = {host.name: host for host in results.hosts}
    name = namer(candidates, *(["scenario"] if len(results.run.request.scenarios) > 1 else []))
    repeated = any(measurement.repeat > 1 for measurement in candidates)
    shown: list[dict[str, Any]] = []
    for measurement in candidates:
        if measurement.raw in chosen and (drawn := _timeline(measurement, hosts[measurement.host], results.path)):
            words = [name(measurement), f"repeat {measurement.repeat}" if repeated else ""]
            words.append("" if measurement.valid else "invalid")
            drawn["name"] = " · ".join(filter(None, words)) or measurement.scenario
            shown.append(drawn | {"is_middle": measurement.raw in middles, "figure": _figure(measurement)})
    if not shown:
        return None
    rated = [step for step in shown if step["lanes"][0]["title"] == "Throughput"]
    # The page opens with the first work that has a throughput, on the side that had the highest middle result.
    sides = [step for step in rated if step["work"] == rated[0]["work"]] or shown[:1]
    first = max(sides, key=lambda step: (step["is_middle"], step["figure"]))
    return {
        "steps": shown,
        "first": shown.index(first),
        "has_throughput": bool(rated),
        "left_out": len(candidates) - len(chosen),
        "json": htmlsafe_json_dumps({"steps": shown}, separators=(",", ":")),
    }


def _figure(measurement: Measurement) -> float:
    return measurement.metrics.get(headline(measurement.metrics) or "", 0)


def _by_kind(candidates: list[Measurement], fleet: bool) -> list[list[Measurement]]:
    """The valid results of each kind of step: the middle result first, then the others from the extremes inwards."""

    def kind(measurement: Measurement) -> Hashable:
        host = "" if fleet else measurement.host
        return host, measurement.scenario, measurement.step, measurement.build, *measurement.point.values()

    def middle_then_extremes(group: list[Measurement]) -> list[Measurement]:
        ranked = sorted(group, key=_figure)
        middle = ranked.pop(len(ranked) // 2)
        return [middle, *(ranked[index // 2 if index % 2 == 0 else -1 - index // 2] for index in range(len(ranked)))]

    valid = (measurement for measurement in candidates if measurement.valid)
    return list(map(middle_then_extremes, grouped(valid, kind).values()))


def _raw_step(measurement: Measurement, host: HostResults, run_path: Path | None) -> RawStep | None:
    if not (run_path and host.record) or host.damage:
        return None
    folder = run_path / measurement.raw
    step = folder.name.partition(".")[0]
    return RawStep(next(series.steps[step] for series in host.record.plan.series if step in series.steps), folder)


def _timeline(measurement: Measurement, host: HostResults, run_path: Path | None) -> dict[str, Any] | None:
    """Without raw files that can be trusted, there is only the throughput that the results hold."""
    throughput, raw = measurement.timelines.get("ops_per_sec", ()), _raw_step(measurement, host, run_path)
    if raw and len(raw.samples) > 1:
        zero, throughput = engine_named(measurement.engine).throughput_over_time(raw, throughput)
        axis = lanes.time_axis(zero, raw.samples[-1]["seconds"], throughput)
        found = [*lanes.sampled_lanes(axis, raw), *lanes.logged_lanes(axis, raw)]
    elif throughput:
        axis, found = lanes.time_axis(0, throughput[-1][0], throughput), []
    else:
        return None
    if axis.end - axis.first < 2:
        return None
    drawn, idle = [], []
    for lane in [lanes.throughput_lane(axis, throughput), *found]:
        lines = {label: [_rounded(value) for value in values] for label, values in lane.lines.items()}
        if any(any(values) for values in lines.values()):
            drawn.append({"title": lane.title, "unit": lane.unit, "lines": lines})
        elif any(0 in values for values in lines.values()):
            idle.append(lane.title.lower())
    if not drawn:
        return None
    work = f"{measurement.scenario} {measurement.step}"
    side = " ".join([measurement.host, measurement.build, *measurement.point.values()])
    time = {"width": axis.width, "first": axis.first, "warm_up": measurement.metrics.get("warm_up_seconds", 0)}
    return {"work": work, "side": side, "lanes": drawn, "idle": idle} | time


def _rounded(value: float | None) -> float | None:
    """Three significant digits are more than a chart can show."""
    if value is None:
        return None
    short = round(float(f"{value:.3g}"), 3)
    return int(short) if short.is_integer() else short
