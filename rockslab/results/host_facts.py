"""All that a run recorded of a host, as one flat table in which each fact has a name to group by."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from rockslab.results.store import HostRecord

Fact = str | int | float | list[str]
"""Only `groups` is a list."""

_AS_THEY_ARE = ("hostname", "cpu_model", "architecture", "virtual", "os", "kernel", "price")


def fact_name(text: str) -> str:
    return re.sub(r"[\W_]+", "_", text.lower()).strip("_")


def own_groups(record: HostRecord) -> list[str]:
    return sorted(set(record.facts.groups) - {"all", "ungrouped"})


def flat_facts(record: HostRecord) -> dict[str, Fact]:
    facts = record.facts
    places = [(role, place) for series in record.plan.series for role, place in series.places.items()]
    used = {drive for _, place in places for drive in place.drives} & facts.drives.keys()
    drives = [facts.drives[name] for name in sorted(used or facts.drives)]
    builds = [other for build in record.builds.values() for other in (build, *build.needs)]
    pairs: list[tuple[str, Any]] = [
        *((name, getattr(facts, name)) for name in _AS_THEY_ARE),
        ("cores", facts.usable_cores),
        ("threads", facts.usable_threads),
        ("swap_gib", round(facts.swap_bytes / 2**30, 1)),
        ("drives", len(drives) or None),
        *(("drive", drive) for drive in drives),
        *((role, {"storage": place.kind, "filesystem": place.fstype}) for role, place in places),
        *(("compiler", build.facts.get("compiler")) for build in builds),
        # Kernels keep back different amounts of the same memory.
        *({"memory_gib": round(facts.memory_bytes / 2**30)} | facts.system).items(),
    ]
    values: dict[str, list[str | int | float]] = {}
    for name, value in _leaves(pairs):
        values.setdefault(name, []).append(value)
    groups: dict[str, Fact] = {"groups": own_groups(record)}
    return {name: _merged(name, of_fact) for name, of_fact in values.items()} | groups


def _leaves(pairs: Iterable[tuple[str, Any]]) -> Iterator[tuple[str, str | int | float]]:
    for name, value in pairs:
        if isinstance(value, Mapping):
            yield from _leaves((f"{name} {key}", inner) for key, inner in value.items())
        elif isinstance(value, list | tuple):
            yield from _leaves((name, inner) for inner in value)
        elif isinstance(value, bool):
            yield fact_name(name), "yes" if value else "no"
        elif value not in (None, ""):
            yield fact_name(name), value


def _merged(name: str, values: list[str | int | float]) -> Fact:
    """Of several drives' temperatures the highest counts. Other values are all named."""
    distinct = set(values)
    if len(distinct) == 1:
        return values[0]
    if "temperature" in name and not any(isinstance(value, str) for value in distinct):
        return max(values)
    return " + ".join(sorted(map(str, distinct)))
