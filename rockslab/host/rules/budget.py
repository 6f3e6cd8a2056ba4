"""`budget=2h`: start a repeat of a work only if there is time to end it on every build."""

from typing import Dict, List, Optional, Tuple

from rockslab.host import Json
from rockslab.host.rules import Decision, because, pending

_RECENT = 3


def decide(rule: Json, rows: List[Json]) -> Optional[Decision]:
    """The first repeat always starts. Its time is the estimate for the second."""
    waiting = pending(rows)
    begun = {(row["work"], row["repeat"]) for row in rows if row["ended"]}
    if not waiting or waiting[0]["repeat"] <= 1 or (waiting[0]["work"], waiting[0]["repeat"]) in begun:
        return None
    work, repeat = waiting[0]["work"], waiting[0]["repeat"]
    begun.add((work, repeat))
    promised = [row for row in waiting if (row["work"], row["repeat"]) in begun or not row["repeat"]]
    needed = _seconds_for(promised, rows)
    if rule["seconds_used"] + needed <= rule["seconds"]:
        return None
    reason = because("budget-limited-repeats", repeats=repeat - 1, noun="repeat" if repeat == 2 else "repeats")
    return Decision([row for row in waiting if row["work"] == work and row["repeat"]], reason, is_final=False)


def _seconds_for(promised: List[Json], rows: List[Json]) -> float:
    """Each series is taken to last as long as the longest of its recent repeats."""
    times: Dict[Tuple[int, str], List[float]] = {}
    for row in rows:
        if row["ended"] and not row["trial"]:
            times.setdefault((row["work"], row["build"]), []).append(row["seconds"])
    return sum(max(times.get((row["work"], row["build"]), [0])[-_RECENT:]) for row in promised)
