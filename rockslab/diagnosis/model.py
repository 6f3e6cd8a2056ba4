"""What limited a measurement, the reasons to believe it, and how the terminal and the page word that."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

from rockslab.model import Model

Limiter = Literal[
    "cpu",
    "device-read",
    "device-write",
    "sync",
    "write-stall",
    "memory",
    "contention",
    "rate-limit",
    "throttled",
    "unknown",
]

PHRASES: dict[Limiter, str] = {
    "cpu": "CPU",
    "device-read": "device reads",
    "device-write": "device writes",
    "sync": "syncs",
    "write-stall": "write stalls",
    "memory": "memory",
    "contention": "contention between threads",
    "rate-limit": "a rate limit",
    "throttled": "CPU throttling",
    "unknown": "an unknown cause",
}
"""Each completes the words "limited by"."""


class Diagnosis(Model):
    limited_by: Limiter = "unknown"
    phrase: str = PHRASES["unknown"]
    evidence: tuple[str, ...] = ()
    """Whole sentences, the most important first. There are none if the engine's work cannot be diagnosed."""
    runner_up: Limiter | None = None
    experiment: str = ""
    """The command that would confirm the limiter, or that would help to find an unknown one."""
    expectation: str = ""
    """A sentence on what the experiment shows if the diagnosis is right."""
    account: dict[str, float] = {}
    """Where the measured threads' time went: shares by activity, largest first, whose sum is 1. It may be empty."""


def headline(diagnosis: Diagnosis) -> str:
    return "limiter unknown" if diagnosis.limited_by == "unknown" else f"limited by {diagnosis.phrase}"


def runner_up_line(diagnosis: Diagnosis) -> str:
    return f"Runner-up: {PHRASES[diagnosis.runner_up]}." if diagnosis.runner_up else ""


def of_repeats(diagnoses: Iterable[Diagnosis]) -> Diagnosis:
    """The diagnosis that stands for the repeats of a measurement. Repeats that name different limiters give none."""
    repeats = list(diagnoses)
    named = Counter(diagnosis.limited_by for diagnosis in repeats if diagnosis.limited_by != "unknown")
    if len(named) > 1:
        votes = ", ".join(f"{PHRASES[limiter]} in {count}" for limiter, count in named.most_common())
        return Diagnosis(
            evidence=(f"The repeats had different limiters: {votes}.",), runner_up=named.most_common()[0][0]
        )
    limiter = next(iter(named)) if 2 * named.total() >= len(repeats) > 0 else "unknown"
    return next((diagnosis for diagnosis in repeats if diagnosis.limited_by == limiter), Diagnosis())
