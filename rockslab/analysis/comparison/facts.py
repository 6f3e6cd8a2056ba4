"""The facts of hosts: choosing samples by them with `--by` and `--only`, and finding the facts that differ."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from statistics import median
from typing import NamedTuple

from rockslab.analysis.comparison.model import Difference
from rockslab.analysis.comparison.samples import Pool, Sample
from rockslab.analysis.comparison.works import build_names
from rockslab.errors import LabError, unknown
from rockslab.phrases import listed
from rockslab.results.host_facts import Fact, fact_name

UNKNOWN = "unknown"
HARDWARE = ("cpu_model", "instance_type", "drive_model", "cores", "data_storage", "drives", "memory_gib")
"""Hosts that differ in any of these are of different kinds."""
SETTING = "setting_"
"""It starts the name of each variant's axis and each swept flag, because `threads` is also a fact of a host."""
_ALL_SETTINGS = ("setting", "settings", "variant", "variants", "sweep", "point")
_OF_THE_SAMPLE = ("host", "run", "build", "work", "scenario", "step", "benchmark", "engine")
_ALIASES = {
    "cpu": "cpu_model",
    "drive": "drive_model",
    "disk": "drive_model",
    "firmware": "drive_firmware",
    "group": "groups",
    "inventory_group": "groups",
    "memory": "memory_gib",
    "memory_bytes": "memory_gib",
    "rocksdb": "build",
    "commit": "build",
    "label": "run",
    "flags": "work",
    "size": "work",
}


def show_fact(value: Fact | None) -> str:
    if isinstance(value, list):
        return " + ".join(value) or "ungrouped"
    if isinstance(value, float):
        return f"{value:.10g}"
    return UNKNOWN if value is None else str(value)


def resolve(kind: str, typed: str, known: Collection[str]) -> str:
    """The name that was meant. Case and separators do not matter, and a word that is unique to a name is enough."""
    wanted = fact_name(typed)
    names = {fact_name(name): name for name in known}
    if typed in known or wanted in names:
        return typed if typed in known else names[wanted]
    matches = [name for plain, name in names.items() if wanted and f"_{wanted}_" in f"_{plain}_"]
    if len(matches) > 1:
        raise LabError(f"The {kind} {typed!r} may mean {listed(sorted(matches), 12)}. Give the whole name.")
    if not matches:
        raise unknown(kind, typed, known)
    return matches[0]


def metrics_meant(typed: Sequence[str], samples: Sequence[Sample]) -> list[str]:
    if not typed:
        return []
    known = {name for sample in samples for name in sample.entry.metrics}
    return list(dict.fromkeys(resolve("metric", name, known) for name in typed))


class FactReader:
    """Reads any fact of the samples of one pool, as text."""

    def __init__(self, pool: Pool) -> None:
        self._builds = build_names(pool.works)
        tables = {id(sample.facts): sample.facts for sample in pool.samples}.values()
        self._tables = list(tables)
        self._axes = {SETTING + fact_name(axis): axis for axis in pool.axes}
        self.settings = tuple(self._axes)
        self.names = sorted({*_OF_THE_SAMPLE, *self.settings, *(name for facts in tables for name in facts)})
        memberships = [set(_groups(facts)) for facts in tables] or [set()]
        self._telling_groups = set.union(*memberships) - set.intersection(*memberships) or memberships[0]

    def names_of(self, typed: str) -> tuple[str, ...]:
        """`variant` and `sweep` stand for every setting that was varied."""
        return self.settings if self.settings and fact_name(typed) in _ALL_SETTINGS else (self.name(typed),)

    def axis(self, fact: str) -> str:
        """The parameter that a setting's fact reads. Empty for other facts."""
        return self._axes.get(fact, "")

    def name(self, typed: str) -> str:
        plain = fact_name(typed).removeprefix("system_")
        if SETTING + plain in self.settings and len({str(facts.get(plain)) for facts in self._tables}) == 1:
            return SETTING + plain
        alias = _ALIASES.get(plain)
        try:
            return resolve("fact", alias if plain not in self.names and alias in self.names else plain, self.names)
        except LabError as error:
            raise LabError(f"{error} `rockslab compare --facts` lists the facts that the runs recorded.") from None

    def reader(self, fact: str) -> Callable[[Sample], str]:
        if fact in ("host", "run"):
            return lambda sample: str(getattr(sample, fact))
        if fact == "build":
            return lambda sample: self._builds[sample.entry.work]
        if fact == "work":
            return lambda sample: sample.entry.work
        if fact in _OF_THE_SAMPLE:
            return lambda sample: str(getattr(sample.case, fact))
        if axis := self.axis(fact):
            return lambda sample: dict(sample.case.parameters).get(axis, "")
        if fact == "groups":
            return lambda sample: show_fact([name for name in _groups(sample.facts) if name in self._telling_groups])
        return lambda sample: show_fact(sample.facts.get(fact))

    def values(self, fact: str, samples: Iterable[Sample]) -> list[str]:
        return list(dict.fromkeys(map(self.reader(fact), samples)))

    def only(self, condition: str, samples: Sequence[Sample]) -> list[Sample]:
        """Naming inventory groups also makes them the only ones that `--by groups` tells apart."""
        typed, equals, wanted = condition.partition("=")
        if not equals or not wanted.strip():
            raise LabError(f"--only {condition!r} is not FACT=VALUE. Write it as in `--only 'scenario=inmem-*'`.")
        fact, patterns = self.name(typed), [part.strip().lower() for part in (wanted, *wanted.split(","))]
        read = self.reader(fact)
        values = [_groups(sample.facts) if fact == "groups" else [read(sample)] for sample in samples]
        known = {value for of_sample in values for value in of_sample}
        chosen = {
            value
            for value in known
            for pattern in patterns
            if value.lower() == pattern or fnmatchcase(value.lower(), pattern)
        }
        if not chosen:
            raise unknown(f"measurement with the {fact}", wanted.strip(), known)
        if fact == "groups" and len(chosen) > 1:
            self._telling_groups = chosen
        return [sample for sample, of_sample in zip(samples, values, strict=True) if chosen.intersection(of_sample)]


def _groups(facts: dict[str, Fact]) -> list[str]:
    groups = facts.get("groups")
    return groups if isinstance(groups, list) else []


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
