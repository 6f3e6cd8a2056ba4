"""A deviation: one way in which a run differs from its scenario as published."""

from typing import Literal

from rockslab.model import Model


class Deviation(Model):
    what: str
    published: str
    ours: str
    reason: str
    effect: Literal["none", "minor", "major"] = "major"
    """`none` keeps the meaning. `minor` may move the number. `major` is other work: the figures are not comparable."""

    def __str__(self) -> str:
        return f"{self.what}: {self.published} → {self.ours} ({self.reason})"
