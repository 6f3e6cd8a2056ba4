"""The rules that a plan hands to the runner, as data. rockslab/host/rules/ applies them."""

from typing import Literal

from rockslab.model import Model


class _Rule(Model):
    work: int | None = None
    build: str | None = None
    """The rule governs the series of this work and build. None means all."""


class PeakRule(_Rule):
    kind: Literal["peak"] = "peak"
    steps: tuple[str, ...]
    """The steps whose rates count."""
    tries_at_least: int
    """Writers often lose speed with a few threads and gain with many, so the trials always go up to this count."""
    tolerance: float = 0.03
    """More threads must gain more than this share."""
    patience: int = 2
    """The trials end when so many larger counts have gained nothing."""


class SteadyRule(_Rule):
    kind: Literal["steady"] = "steady"
    seconds: float | None = None
    """With a budget: the time from the start of the run by which the work's first repeat must have ended."""


class PrecisionRule(_Rule):
    kind: Literal["precision"] = "precision"
    precision: float
    looks: tuple[int, ...]
    critical: tuple[float, ...]
    """Student's t at the corrected level, for 1, 2, 3 and more degrees of freedom."""


class BudgetRule(_Rule):
    kind: Literal["budget"] = "budget"
    seconds: float


Rule = PeakRule | SteadyRule | PrecisionRule | BudgetRule
