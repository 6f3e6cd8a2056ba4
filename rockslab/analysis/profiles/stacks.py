"""A profile: the call stacks that perf sampled in a step, each with its weight."""

import re
from collections import Counter
from collections.abc import Iterable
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
        own: Counter[str] = Counter()
        for stack, weight in self.weights.items():
            own[stack[-1]] += weight
        return own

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
