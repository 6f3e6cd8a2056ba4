"""A target: a volume or a raw drive that is itself measured."""

from typing import Any

from rockslab.engines.engine import Work
from rockslab.model import Model


class Target(Model):
    scenario: str
    name: str
    path: str = ""
    """The volume's folder. A raw drive has none."""
    drive: dict[str, Any] | None = None
    """A raw drive, as the guard saw it."""
    refusal: str = ""
    """Why the guard does not let it be written to."""
    room_bytes: int = 0
    dedicated: bool = False
    """It holds nothing of anyone else's, so it may be filled."""
    in_memory: bool = False
    thresholds: dict[str, dict[str, float]] = {}
    """By step, then by metric."""


class TargetedWork(Work):
    """Only the plan makes one, so no scenario file can aim at a drive."""

    target: Target
