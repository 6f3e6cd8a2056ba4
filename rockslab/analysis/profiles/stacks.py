"""A profile, which is the call stacks that perf sampled in a step, and the difference between two profiles."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from math import sqrt
from typing import NamedTuple

KERNEL_MARK = "_[k]"
# These vary between builds of the same code: a compiler's copies of a function, and a library's version.
_OF_THE_BUILD = re.compile(r" \[clone [^\]]*\]|\.(isra|constprop|part|cold|lto_priv|llvm)\b(\.\d+)*|(?<=\.so)[.\d]+")

Stack = tuple[str, ...]
"""The thread's name, then the functions from the outermost to the one that was running."""


class Profile(NamedTuple):
    host: str
    title: str
    """The scenario, the step and its point in a sweep."""
    build: str
    step: str
    weights: dict[Stack, int]
    unit: str
    """Of the weights: `cycles`, or `ns` on the software clock."""
    samples: int
    operations: float | None = None
    has_kernel: bool = True
    file: str = ""
    """The stacks in the folded format, from the run's directory."""

    @property
    def total(self) -> int:
        return sum(self.weights.values())

    def by_function(self) -> Counter[str]:
        """Each function's own weight, without the functions that it calls."""
        weights: Counter[str] = Counter()
        for stack, weight in self.weights.items():
            weights[stack[-1]] += weight
        return weights

    @property
    def unnamed_share(self) -> float:
        """The share of the weight in code that has no symbol."""
        return sum(weight for name, weight in self.by_function().items() if name.startswith("[")) / self.total


def read_stacks(lines: Iterable[str]) -> dict[Stack, int]:
    """From the folded format. Threads of one pool count as one, and so do neighbouring frames without a symbol."""
    weights: Counter[Stack] = Counter()
    for line in lines:
        text, _, weight = line.rstrip("\n").rpartition(" ")
        thread, *frames = _OF_THE_BUILD.sub("", text).split(";")
        stack = [thread.rstrip("0123456789 ") or thread]
        for frame in frames:
            if not (frame.startswith("[") and frame == stack[-1]):
                stack.append(frame)
        weights[tuple(stack)] += int(weight)
    return dict(weights)


def function_name(frame: str) -> str:
    return f"{frame.removesuffix(KERNEL_MARK)} (kernel)" if frame.endswith(KERNEL_MARK) else frame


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
        functions = [FunctionChange(name, before.get(name, 0), after.get(name, 0)) for name in before | after]
        sure = [
            function
            for function in functions
            if abs(function.change) > _BEYOND_CHANCE * sqrt(sample_costs * (function.before + function.after) / 2)
        ]
        return sorted(sure, key=lambda function: -abs(function.change))


def differentials(profiles: Sequence[Profile]) -> list[Differential]:
    """Each build against the first build that ran the same step on the same host."""
    first: dict[tuple[str, str], Profile] = {}
    pairs = [Differential(first.setdefault((profile.host, profile.title), profile), profile) for profile in profiles]
    return [pair for pair in pairs if pair.before.build != pair.after.build]
