"""The facts in which some hosts differ from others."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import median
from typing import NamedTuple

from rockslab.analysis.comparison.facts import show_fact
from rockslab.analysis.comparison.model import Difference
from rockslab.results.host_facts import Fact

# These differ between any two machines, or explain no speed.
_NO_CAUSE = re.compile(r"serial|hostname|uuid|wwn|eui|(^|_)id$|address|uptime|^price$|^drive_(name|path|device)$")
# Readings, which are never quite equal; a setting differs as soon as it is another.
_TEMPERATURE = re.compile("temperature|celsius")
_READING = re.compile(f"{_TEMPERATURE.pattern}|memory_gib")
_READING_TOLERANCE = 0.1


class Usual(NamedTuple):
    """What most of some hosts have. For a reading: the median, and the range of all but the odd ones."""

    value: Fact | None
    span: tuple[float, float] | None = None

    def excludes(self, value: Fact | None) -> bool:
        if self.span and isinstance(self.value, int | float):
            if not isinstance(value, int | float):
                return False
            far = abs(value - self.value) > _READING_TOLERANCE * abs(self.value)
            return far and not self.span[0] <= value <= self.span[1]
        return value != self.value


def usual_facts(hosts: Sequence[Mapping[str, Fact]], names: Sequence[str]) -> dict[str, Usual]:
    """A fact on which no majority agrees is left out."""
    usual = {}
    for name in (name for name in names if not _NO_CAUSE.search(name)):
        values = [facts.get(name) for facts in hosts]
        numbers = sorted(value for value in values if isinstance(value, int | float)) if _READING.search(name) else []
        if 2 * len(numbers) > len(values):
            odd = len(numbers) // 50
            usual[name] = Usual(median(numbers), (numbers[odd], numbers[-1 - odd]))
        else:
            counts = Counter(tuple(value) if isinstance(value, list) else value for value in values)
            value, count = counts.most_common(1)[0]
            if 2 * count > len(values):
                usual[name] = Usual(list(value) if isinstance(value, tuple) else value)
    return usual


def differences(facts: Mapping[str, Fact], usual: Mapping[str, Usual]) -> list[Difference]:
    return [
        Difference(name, show_fact(facts.get(name)), show_fact(peers.value))
        for name, peers in usual.items()
        if peers.excludes(facts.get(name))
    ]


def separating_facts(groups: Sequence[Sequence[Mapping[str, Fact]]]) -> list[str]:
    """The facts in which the usual host of one group differs from that of another."""
    names = list(dict.fromkeys(name for hosts in groups for name in hosts[0]))
    usual = [usual_facts(hosts, names) for hosts in groups]
    return [
        name
        for name in names
        if any(
            name in item and name in other and item[name].excludes(other[name].value)
            for item in usual
            for other in usual
        )
    ]


def changed_facts(before: Mapping[str, Fact], after: Mapping[str, Fact]) -> list[str]:
    """Of one host, between two runs."""
    changed = [name for name, value in after.items() if before.get(name, value) != value]
    return [name for name in changed if not (_NO_CAUSE.search(name) or _TEMPERATURE.search(name))]
