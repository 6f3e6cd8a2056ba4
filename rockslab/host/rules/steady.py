"""`duration=auto`: run the first repeat with longer and longer durations, and keep the first that is steady."""

from typing import List, Optional

from rockslab.host import Json
from rockslab.host.rules import Decision, because, pending


def decide(rule: Json, rows: List[Json]) -> Optional[Decision]:
    candidates = [row for row in rows if row["choice"] and not row["trial"]]
    seconds = min(map(_duration, candidates), default=0)
    shortest = [row for row in candidates if _duration(row) == seconds]
    longer = [row for row in candidates if _duration(row) > seconds]
    first = [row for row in shortest if row["repeat"] == 1]
    if not first or pending(first):
        return None
    trend = _steepest_trend(first)
    if not trend:
        return Decision(longer, because("duration-chosen", seconds=seconds))
    seen = {"seconds": seconds, "direction": "rose" if trend > 0 else "fell", "change": abs(trend)}
    if not longer:
        return Decision([], because("duration-at-longest", **seen), falls_short=True)
    if not _has_time(rule, first, more_seconds=min(map(_duration, longer)) - seconds):
        return Decision(longer, because("duration-over-budget", **seen), falls_short=True)
    return Decision(shortest, because("duration-raised", **seen), is_final=False)


def _duration(row: Json) -> int:
    return int(row["choice"]["duration"])


def _steepest_trend(rows: List[Json]) -> float:
    """0 if every step was steady."""
    trends = [0.0]
    for row in rows:
        trends += [reading["trend"] for reading in row["readings"].values() if reading["trend"]]
    return max(trends, key=abs)


def _has_time(rule: Json, first: List[Json], more_seconds: int) -> bool:
    if rule.get("seconds") is None:
        return True
    needed = sum(row["seconds"] + more_seconds * len(row["readings"]) for row in first)
    return bool(rule["seconds_used"] + needed <= rule["seconds"])
