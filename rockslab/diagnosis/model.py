"""What limited a measurement, and the reasons to believe it."""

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
