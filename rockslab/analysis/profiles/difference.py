"""The functions whose cost differs most between the profiles of two builds."""

from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

from rockslab.analysis.profiles.stacks import Profile

# In standard errors of the sampling. A profile has hundreds of functions, and chance should name none of them.
_BEYOND_CHANCE = 4


class FunctionChange(NamedTuple):
    function: str
    before: float
    after: float
    """The function's own cost, in the unit of the `Differential`."""

    @property
    def change(self) -> float:
        return self.after - self.before


class Differential(NamedTuple):
    before: Profile
    after: Profile

    @property
    def is_per_operation(self) -> bool:
        """Costs for each operation are preferred to shares: if one function grows, the share of every other falls."""
        return bool(self.before.operations and self.after.operations and self.before.unit == self.after.unit)

    @property
    def unit(self) -> str:
        return f"{self.after.unit}/op" if self.is_per_operation else "% of CPU"

    def scale(self, profile: Profile) -> float:
        """What turns a weight of one of the two profiles into a cost in `unit`."""
        return 1 / profile.operations if self.is_per_operation and profile.operations else 100 / profile.total

    def changes(self) -> list[FunctionChange]:
        """The largest first. A change that the sampling alone could explain is left out."""
        before, after = (
            {name: weight * scale for name, weight in profile.by_function().items()}
            for profile, scale in zip(self, map(self.scale, self), strict=True)
        )
        # A function's samples are a Poisson count, so the variance of its cost is that cost times one sample's.
        sample_costs = sum(profile.total * self.scale(profile) / profile.samples for profile in self)
        found = [FunctionChange(name, before.get(name, 0), after.get(name, 0)) for name in before | after]
        sure = [
            function
            for function in found
            if abs(function.change) > _BEYOND_CHANCE * sqrt(sample_costs * (function.before + function.after) / 2)
        ]
        return sorted(sure, key=lambda function: -abs(function.change))


def differentials(profiles: Sequence[Profile]) -> list[Differential]:
    """Each build against the first build that ran the same step on the same host."""
    first: dict[tuple[str, str], Profile] = {}
    pairs = [Differential(first.setdefault((profile.host, profile.title), profile), profile) for profile in profiles]
    return [pair for pair in pairs if pair.before.build != pair.after.build]
