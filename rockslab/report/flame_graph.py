"""A profile as the frames of a flame graph, which templates/report/profile.html.j2 draws as nested boxes."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from rockslab.analysis.profiles.difference import Differential
from rockslab.analysis.profiles.stacks import KERNEL_MARK, Profile, Stack, function_name

_NARROWEST = 0.002
"""Of the whole graph: about two pixels. Narrower frames would only make the page large."""


class Frame(NamedTuple):
    name: str
    width: float
    """As a share of its caller's width."""
    kind: str
    """`rocksdb`, `kernel` or `other`; in a differential graph `more`, `less` or `same`."""
    strength: float
    """Of the colour, from 0 to 1."""
    hint: str
    callees: list["Frame"]


def flame_graph(profile: Profile) -> Frame:
    return _Builder(profile, None).frame(())


def differential_graph(differential: Differential, widths: Profile) -> Frame:
    """`widths` is either of the two profiles. The colour is always the change from before to after."""
    return _Builder(widths, differential).frame(())


def _with_callees(weights: Mapping[Stack, int]) -> Counter[Stack]:
    totals: Counter[Stack] = Counter()
    for stack, weight in weights.items():
        for depth in range(len(stack) + 1):
            totals[stack[:depth]] += weight
    return totals


class _Builder:
    def __init__(self, profile: Profile, differential: Differential | None) -> None:
        self._totals = _with_callees(profile.weights)
        self._callees: dict[Stack, list[Stack]] = {}
        for stack, weight in sorted(self._totals.items()):
            if stack and weight >= _NARROWEST * self._totals[()]:
                self._callees.setdefault(stack[:-1], []).append(stack)
        self._differential = differential
        self._changes = {found.function: found for found in differential.changes()} if differential else {}
        self._largest = max((abs(found.change) for found in self._changes.values()), default=0)

    def frame(self, stack: Stack) -> Frame:
        symbol, weight = stack[-1] if stack else "all", self._totals[stack]
        kind = "kernel" if symbol.endswith(KERNEL_MARK) else "rocksdb" if "rocksdb::" in symbol else "other"
        hint, strength = f"{function_name(symbol)}: {weight / self._totals[()]:.1%} with its callees", 1.0
        if self._differential:
            kind = "same"
            # A thread may have the name of a function.
            if len(stack) > 1 and (found := self._changes.get(symbol)):
                kind, strength = "more" if found.change > 0 else "less", abs(found.change) / self._largest
                hint += f". Its own cost went from {found.before:,.1f} to {found.after:,.1f} {self._differential.unit}"
        return Frame(
            name=symbol.removesuffix(KERNEL_MARK).replace("rocksdb::", ""),
            width=weight / self._totals[stack[:-1]],
            kind=kind,
            strength=strength,
            hint=hint,
            callees=[self.frame(callee) for callee in self._callees.get(stack, ())],
        )
