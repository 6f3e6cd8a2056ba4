"""The rates that a search tried, with their latencies, and the highest that can be held for ever."""

from collections.abc import Iterator
from typing import NamedTuple

from rockslab.engines.paced.latency import Latency
from rockslab.engines.paced.records import Output, Workload
from rockslab.findings import Finding
from rockslab.findings.clauses import longer_duration
from rockslab.findings.warnings import Warn

# Below this, p99 is decided by a handful of requests.
_FEWEST_REQUESTS = 1000
HOLDS = "holds"
VERDICTS = {
    HOLDS: "holds",
    "over-limit": "p99 too high",
    "debt-grew": "debt grew",
    "not-reached": "not reached",
    "near-a-stall": "near a stall",
    "stalled": "stalled",
    "unconfirmed": "failed its hold",
}
"""The words for each verdict of the driver. The last is for a trial that passed, at a rate which failed later."""


class CurvePoint(NamedTuple):
    """Each latency is that of the operation for which it is highest."""

    target_ops_per_sec: float
    ops_per_sec: float
    response_p50_us: float
    response_p99_us: float
    service_p99_us: float
    reached: bool
    within_limit: bool
    verdict: str
    seconds: float
    fewest_requests: int
    by_operation: dict[str, dict[str, float]] = {}
    """The same three latencies of each operation."""


class Curve(NamedTuple):
    p99_limit_us: float
    """0 where there is none."""
    points: list[CurvePoint]
    """By target rate. The rates are those of all instances together."""
    highest_ops_per_sec: float
    """Of one instance. It is 0 if no rate held."""

    def warnings(self) -> Iterator[Finding]:
        limit_ms = self.p99_limit_us / 1000
        holding = [point for point in self.points if point.within_limit]
        if not self.highest_ops_per_sec:
            lowest = self.points[0]
            if lowest.verdict == "over-limit":
                yield Warn.NO_RATE_WITHIN_LIMIT(limit_ms=limit_ms, ops_per_sec=lowest.target_ops_per_sec)
            else:
                yield Warn.NO_RATE_HELD(ops_per_sec=lowest.target_ops_per_sec, verdict=VERDICTS[lowest.verdict])
        if not (self.p99_limit_us and holding):
            return
        best = holding[-1]
        if broken := [point for point in self.points[: self.points.index(best)] if point.verdict == "over-limit"]:
            lowest_rate = broken[0].target_ops_per_sec
            yield Warn.CURVE_UNEVEN(limit_ms=limit_ms, ops_per_sec=lowest_rate, advice=longer_duration(3))
        if best.fewest_requests < _FEWEST_REQUESTS:
            advice = longer_duration(_FEWEST_REQUESTS / max(1, best.fewest_requests))
            yield Warn.CURVE_HAS_FEW_REQUESTS(requests=best.fewest_requests, advice=advice)


def curve_of(output: Output) -> Curve | None:
    """The first release of the driver judged no point, and confirmed none."""
    start = output.start
    if not start or (output.workloads and output.workloads[0].begun.purpose and not output.sustained):
        return None
    limit_us = start.p99_limit_ns / 1000
    paced = [workload for workload in output.workloads[1:] if workload.begun.target_ops_per_sec and workload.finished]
    points = [_point(workload, limit_us, start.instances) for workload in paced]
    if not points:
        return None
    if output.sustained:
        highest = output.sustained.ops_per_sec
        points = [_unconfirmed_above(highest * start.instances, point) for point in points]
    else:
        highest = max((point.target_ops_per_sec for point in points if point.within_limit), default=0)
    return Curve(limit_us, sorted(points, key=lambda point: (point.target_ops_per_sec, point.seconds)), highest)


def _unconfirmed_above(highest: float, point: CurvePoint) -> CurvePoint:
    is_too_high = point.within_limit and point.target_ops_per_sec > highest
    return point._replace(within_limit=False, verdict="unconfirmed") if is_too_high else point


def _latencies_us(workload: Workload, operation: str) -> dict[str, float]:
    response, service = (Latency.of(workload, operation, kind).table_us() for kind in ("response", "service"))
    return {"response_p50_us": response["p50"], "response_p99_us": response["p99"], "service_p99_us": service["p99"]}


def _point(workload: Workload, limit_us: float, instances: int) -> CurvePoint:
    def worst(name: str) -> float:
        return max((latencies[name] for latencies in by_operation.values()), default=0)

    assert workload.finished
    requests = {operation: count for operation, count in workload.requests.items() if count}
    by_operation = {operation: _latencies_us(workload, operation) for operation in requests}
    reached, verdict = workload.finished.reached, workload.finished.verdict
    if verdict not in VERDICTS:
        verdict = "not-reached" if not reached else "over-limit" if worst("response_p99_us") > limit_us else HOLDS
    return CurvePoint(
        target_ops_per_sec=workload.begun.target_ops_per_sec * instances,
        ops_per_sec=round(workload.ops_per_sec * instances, 1),
        response_p50_us=worst("response_p50_us"),
        response_p99_us=worst("response_p99_us"),
        service_p99_us=worst("service_p99_us"),
        reached=reached,
        within_limit=verdict == HOLDS,
        verdict=verdict,
        seconds=round(workload.elapsed_s, 1),
        fewest_requests=min(requests.values(), default=0),
        by_operation=by_operation,
    )
