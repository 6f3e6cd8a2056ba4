"""The question that a user most likely has, found from what varied."""

from collections.abc import Sequence
from typing import NamedTuple

from rockslab.analysis.comparison.facts import HARDWARE, FactReader
from rockslab.analysis.comparison.samples import Sample
from rockslab.results.digest import Case
from rockslab.results.repeats import grouped

_MOST_SIDES_TO_READ = 8
_MEMORY = "memory_gib"
# Equal machines report slightly different amounts of memory.
UNLIKE_MEMORY = 1.25


class Grouping(NamedTuple):
    by: tuple[str, ...]
    """The facts that name the sides."""
    within: tuple[str, ...] = ()
    """The facts that name kinds of host. Each kind gets its own rankings."""


def default_grouping(facts: FactReader, samples: Sequence[Sample]) -> Grouping:
    # One sample stands for all the repeats of a measurement.
    distinct = {(sample.case, sample.entry.work, id(sample.facts)): sample for sample in samples}.values()
    cases = list(grouped(distinct, lambda sample: sample.case).values())
    hosts = {sample.host for sample in distinct}
    hardware = _telling_hardware(facts, cases) if len(hosts) > 1 else ()
    kinds = _names_of_kinds(facts, cases, hardware)
    on_one_host = [found for case in cases for found in grouped(case, lambda sample: sample.host).values()]

    if _varies(facts, "build", cases):
        if _varies(facts, "build", on_one_host):
            return Grouping(("build",), kinds if hardware else ())
        return Grouping((*kinds, "build"))
    settings = _varied_settings(facts, samples)
    if kinds:
        return Grouping(kinds)
    if settings and not _varies(facts, "run", cases):
        return Grouping(settings)
    if len(hosts) > _MOST_SIDES_TO_READ:
        return Grouping(settings)
    return Grouping(next(((fact,) for fact in ("host", "run") if _varies(facts, fact, cases)), ()))


def _varies(facts: FactReader, fact: str, sets: Sequence[Sequence[Sample]]) -> bool:
    read = facts.reader(fact)
    return any(len(found) > 1 and len(set(map(read, found))) > 1 for found in sets)


def _varied_settings(facts: FactReader, samples: Sequence[Sample]) -> tuple[str, ...]:
    """The variants and swept flags that have several values in one step."""
    by_case: dict[Case, Sample] = {sample.case: sample for sample in samples} if facts.settings else {}
    steps = list(grouped(by_case.values(), lambda sample: (sample.case.scenario, sample.case.step)).values())
    return tuple(fact for fact in facts.settings if _varies(facts, fact, steps))


def _split(facts: FactReader, names: Sequence[str], sets: Sequence[Sequence[Sample]]) -> list[list[Sample]]:
    parts = [list(found) for found in sets]
    for read in map(facts.reader, names):
        parts = [part for found in parts for part in grouped(found, read).values()]
    return parts


def _telling_hardware(facts: FactReader, sets: Sequence[Sequence[Sample]]) -> tuple[str, ...]:
    """The first facts that are enough to keep all unlike hosts apart."""
    # The scenarios of a suite mostly ran on the same hosts.
    parts = list({tuple(id(sample.facts) for sample in found): list(found) for found in sets}.values())
    telling = []
    for fact in HARDWARE:
        if any(map(_has_unlike_memory, parts)) if fact == _MEMORY else _varies(facts, fact, parts):
            telling.append(fact)
            parts = _split(facts, [fact], parts)
    return tuple(telling)


def _has_unlike_memory(samples: Sequence[Sample]) -> bool:
    sizes = [size for sample in samples if isinstance(size := sample.facts.get(_MEMORY), int | float)]
    return bool(sizes) and max(sizes) > UNLIKE_MEMORY * min(sizes)


def _names_of_kinds(facts: FactReader, cases: list[list[Sample]], hardware: tuple[str, ...]) -> tuple[str, ...]:
    """The user's own names are preferred: inventory groups, if no group mixes hardware, and then host names."""
    kinds = max((len(_split(facts, hardware, [found])) for found in cases), default=0)
    if _varies(facts, "groups", cases):
        groups = max(len(facts.values("groups", found)) for found in cases)
        is_readable = groups <= max(kinds, _MOST_SIDES_TO_READ)
        if is_readable and not _telling_hardware(facts, _split(facts, ["groups"], cases)):
            return ("groups",)
    if hardware and kinds <= _MOST_SIDES_TO_READ:
        is_one_host_each = not _varies(facts, "host", _split(facts, hardware, cases))
        if is_one_host_each and not _telling_hardware(facts, _split(facts, ["host"], cases)):
            return ("host",)
    return hardware
