"""`threads=best`: try rising counts of threads, and keep the smallest count whose rate is near the highest."""

import math
from typing import List, Optional

from rockslab.host import Json
from rockslab.host.rules import Decision, pending


def _score(rule: Json, trial: Json) -> float:
    """The geometric mean over the steps. A trial in which a step failed scores 0."""
    readings = [trial["readings"].get(step, {}).get("rates") for step in rule["steps"]]
    if not all(readings):
        return 0.0
    logs = [math.log(rate) for rates in readings for rate in rates]
    return math.exp(sum(logs) / len(logs))


def decide(rule: Json, rows: List[Json]) -> Optional[Decision]:
    trials = [row for row in rows if row["trial"]]
    scores = {row["choice"]["threads"]: _score(rule, row) for row in trials if row["ended"]}
    if not scores:
        return None
    best = min(count for count, score in scores.items() if score >= (1 - rule["tolerance"]) * max(scores.values()))
    larger = [count for count in scores if count > best]
    if pending(trials) and (max(scores) < rule["tries_at_least"] or len(larger) < rule["patience"]):
        return None
    left_out = pending(trials) + [row for row in rows if not row["trial"] and row["choice"]["threads"] != best]
    tried = ", ".join(map(str, sorted(scores)))
    if not scores[best]:
        return Decision(left_out, f"threads=best is {best}, because every trial failed.", falls_short=True)
    if not larger:
        reason = f"threads=best is {best}, the most that the lab tries. The rate was still rising, so try more threads."
        return Decision(left_out, reason, falls_short=True)
    return Decision(left_out, f"threads=best is {best}, after trials with {tried}.")
