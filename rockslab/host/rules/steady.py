"""`duration=auto`: run the first repeat with longer and longer durations, and keep the first that is steady."""

from typing import List, Optional

from rockslab.host import Json
from rockslab.host.rules import Decision, pending


def decide(rule: Json, rows: List[Json]) -> Optional[Decision]:
    rows = [row for row in rows if not row["trial"]]
    seconds = min((row["choice"]["duration"] for row in rows), default=0)
    shortest = [row for row in rows if row["choice"]["duration"] == seconds]
    longer = [row for row in rows if row["choice"]["duration"] > seconds]
    first = [row for row in shortest if row["repeat"] == 1]
    if not first or pending(first):
        return None
    trends = [reading["trend"] for row in first for reading in row["readings"].values() if reading["trend"]]
    if not trends:
        return Decision(longer, f"duration=auto is {seconds} s.")
    trend = max(trends, key=abs)
    seen = f"In {seconds} s the rate did not settle: it still {'rose' if trend > 0 else 'fell'} by {abs(trend):.0%}."
    if longer:
        return Decision(shortest, f"{seen} The step runs again, for longer.", is_final=False)
    return Decision([], f"{seen} That is the longest that duration=auto tries at this size.", falls_short=True)
