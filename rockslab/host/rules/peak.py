"""`threads=best`: try rising counts of threads, and keep the smallest count whose rate is near the highest."""

import math
from typing import Dict, Iterable, List, Optional

from rockslab.host import Json
from rockslab.host.rules import Decision, because, pending


def decide(rule: Json, rows: List[Json]) -> Optional[Decision]:
    """A trial that failed says nothing about the rate. One that was killed gets a second attempt, through `resume`."""
    trials = [row for row in rows if row["trial"]]
    scores: Dict[int, float] = {}
    failed = []
    for trial in trials:
        if not trial["ended"]:
            continue
        count, score = trial["choice"]["threads"], _score(rule, trial)
        if score is not None:
            scores[count] = score
        elif trial.get("was_killed") and not trial.get("was_killed_before"):
            return Decision([], because("trial-killed", threads=count), is_final=False, postpones=True)
        else:
            failed.append(count)
    if not (scores or failed):
        return None
    best = _smallest_near_the_top(rule, scores) if scores else min(failed)
    if pending(trials) and not _is_past_the_peak(rule, best, scores):
        return None
    return _choice(best, scores, failed, left_out=pending(trials) + _with_other_counts(best, rows))


def _smallest_near_the_top(rule: Json, scores: Dict[int, float]) -> int:
    good_enough = (1 - rule["tolerance"]) * max(scores.values())
    return min(count for count, score in scores.items() if score >= good_enough)


def _is_past_the_peak(rule: Json, best: int, scores: Dict[int, float]) -> bool:
    larger = [count for count in scores if count > best]
    return bool(len(larger) >= rule["patience"] and max(scores) >= rule["tries_at_least"])


def _with_other_counts(best: int, rows: List[Json]) -> List[Json]:
    return [row for row in rows if not row["trial"] and row["choice"].get("threads", best) != best]


def _choice(best: int, scores: Dict[int, float], failed: List[int], left_out: List[Json]) -> Decision:
    if not scores:
        return Decision(left_out, because("all-trials-failed", best=best), falls_short=True)
    if failed:
        reason = because("some-trials-failed", best=best, tried=_in_order(scores), failed=_in_order(failed))
        return Decision(left_out, reason, falls_short=True)
    if best == max(scores):
        return Decision(left_out, because("peak-not-reached", best=best), falls_short=True)
    return Decision(left_out, because("threads-chosen", best=best, tried=_in_order(scores)))


def _score(rule: Json, trial: Json) -> Optional[float]:
    """The geometric mean over the steps. None for a trial in which a step failed."""
    readings = [trial["readings"].get(step, {}).get("rates") for step in rule["steps"]]
    if not all(readings):
        return None
    logs = [math.log(rate) for rates in readings for rate in rates]
    return math.exp(sum(logs) / len(logs))


def _in_order(counts: Iterable[int]) -> List[str]:
    return [str(count) for count in sorted(counts)]
