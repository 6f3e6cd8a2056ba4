"""Facts as a way to choose and to name samples: `--by` and `--only`."""

from collections.abc import Callable, Collection, Iterable, Sequence
from fnmatch import fnmatchcase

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
        known = {value for found in values for value in found}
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
        return [sample for sample, found in zip(samples, values, strict=True) if chosen.intersection(found)]


def _groups(facts: dict[str, Fact]) -> list[str]:
    groups = facts.get("groups")
    return groups if isinstance(groups, list) else []
