"""The load curve: latency against throughput, and the highest rate that keeps p99 within the user's limit."""

from typing import NamedTuple

from rockslab.engines.paced.latency import Latency
from rockslab.engines.paced.records import Output, Workload
from rockslab.phrases import longer_duration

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

    def doubts(self) -> list[str]:
        limit, best = f"{self.p99_limit_us / 1000:g} ms", self.best
        if best is None:
            lowest = self.points[0].target_ops_per_sec
            return [f"No rate kept p99 within {limit}, not even {lowest:,.0f} ops/s. Raise p99_limit."]
        found = []
        if best is self.points[-1]:
            found.append(f"Every higher rate is untried: p99 was still within {limit} at the top of the load curve.")
        if broken := [point for point in self.points[: self.points.index(best)] if not point.within_limit]:
            found.append(
                f"p99 also passed {limit} at {broken[0].target_ops_per_sec:,.0f} ops/s, below the highest rate that "
                "held it. Stalls that do not come from load set this tail, so use a quieter host if you can. "
                + longer_duration(3)
            )
        if best.fewest_requests < _FEWEST_REQUESTS:
            advice = longer_duration(_FEWEST_REQUESTS / max(1, best.fewest_requests))
            found.append(f"The load curve's best p99 rests on {best.fewest_requests} requests. {advice}")
        return found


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
