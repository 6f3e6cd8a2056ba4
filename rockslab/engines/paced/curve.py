"""The load curve: latency against throughput, and the highest rate that keeps p99 within the user's limit."""

from collections.abc import Iterator
from typing import NamedTuple

from rockslab.engines.paced.latency import Latency
from rockslab.engines.paced.records import Output, Workload
from rockslab.findings import Finding
from rockslab.findings.clauses import longer_duration
from rockslab.findings.warnings import Warn

# Below this, p99 is decided by a handful of requests.
_FEWEST_REQUESTS = 1000


class CurvePoint(NamedTuple):
    """Each latency is that of the operation for which it is highest."""

    target_ops_per_sec: float
    ops_per_sec: float
    response_p50_us: float
    response_p99_us: float
    service_p99_us: float
    reached: bool
    within_limit: bool
    fewest_requests: int
    by_operation: dict[str, dict[str, float]] = {}
    """The same three latencies of each operation."""


class Curve(NamedTuple):
    p99_limit_us: float
    points: list[CurvePoint]
    """By target rate."""

    @property
    def best(self) -> CurvePoint | None:
        return next((point for point in reversed(self.points) if point.within_limit), None)

    def warnings(self) -> Iterator[Finding]:
        limit_ms, best = self.p99_limit_us / 1000, self.best
        if best is None:
            yield Warn.NO_RATE_WITHIN_LIMIT(limit_ms=limit_ms, ops_per_sec=self.points[0].target_ops_per_sec)
            return
        if best is self.points[-1]:
            yield Warn.CURVE_TOO_LOW(limit_ms=limit_ms)
        if broken := [point for point in self.points[: self.points.index(best)] if not point.within_limit]:
            lowest_rate = broken[0].target_ops_per_sec
            yield Warn.CURVE_UNEVEN(limit_ms=limit_ms, ops_per_sec=lowest_rate, advice=longer_duration(3))
        if best.fewest_requests < _FEWEST_REQUESTS:
            advice = longer_duration(_FEWEST_REQUESTS / max(1, best.fewest_requests))
            yield Warn.CURVE_HAS_FEW_REQUESTS(requests=best.fewest_requests, advice=advice)


def curve_of(output: Output) -> Curve | None:
    """The first workload is the scenario's own and the second finds the capacity. The points follow."""
    if not output.start:
        return None
    limit_us = output.start.p99_limit_ns / 1000
    points = [_point(workload, limit_us) for workload in output.workloads[2:] if workload.finished]
    return Curve(limit_us, sorted(points, key=lambda point: point[:-1])) if points else None


def _latencies_us(workload: Workload, operation: str) -> dict[str, float]:
    response, service = (Latency.of(workload, operation, kind).table_us() for kind in ("response", "service"))
    return {"response_p50_us": response["p50"], "response_p99_us": response["p99"], "service_p99_us": service["p99"]}


def _point(workload: Workload, limit_us: float) -> CurvePoint:
    def worst(name: str) -> float:
        return max((latencies[name] for latencies in by_operation.values()), default=0)

    requests = {operation: count for operation, count in workload.requests.items() if count}
    by_operation = {operation: _latencies_us(workload, operation) for operation in requests}
    reached = bool(workload.finished and workload.finished.reached)
    return CurvePoint(
        target_ops_per_sec=workload.begun.target_ops_per_sec,
        ops_per_sec=round(workload.ops_per_sec, 1),
        response_p50_us=worst("response_p50_us"),
        response_p99_us=worst("response_p99_us"),
        service_p99_us=worst("service_p99_us"),
        reached=reached,
        within_limit=reached and worst("response_p99_us") <= limit_us,
        fewest_requests=min(requests.values(), default=0),
        by_operation=by_operation,
    )
