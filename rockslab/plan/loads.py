"""Loading once for all the works that would load the same database."""

from collections.abc import Iterable
from itertools import takewhile
from typing import Any, TypeVar

from rockslab.engines import engine_named
from rockslab.engines.abilities import SharesLoads
from rockslab.engines.engine import Needs, Work
from rockslab.findings.deviations import Because
from rockslab.plan.facts import Facts
from rockslab.plan.instances import needs_of
from rockslab.plan.model import Series, SharedLoad
from rockslab.plan.sizing import shortages_for

_Member = TypeVar("_Member", bound=tuple[Work, *tuple[Any, ...]])


def load_steps(work: Work) -> list[str]:
    """The untimed steps at the start, if others follow them."""
    names = list(takewhile(lambda name: not work.steps[name].timed, work.steps))
    return names if work.shares_load and len(names) < len(work.steps) else []


def _identity(work: Work) -> str:
    engine, steps = engine_named(work.engine), [work.steps[name] for name in load_steps(work)]
    if not isinstance(engine, SharesLoads):
        return ""
    flags = [engine.flags_that_shape_data(step.flags) for step in steps]
    if not flags or None in flags:
        return ""
    limits = [step.time_limit for step in steps]
    around = [sorted(work.scenario.storage.items()), sorted(work.settings.engine_variables.items())]
    return repr(
        [work.engine, work.settings.instances, around, limits, [sorted(flag.items()) for flag in flags if flag]]
    )


def alike(works: Iterable[_Member]) -> list[list[_Member]]:
    """Groups the works that have the same load. A group takes the position of its first work."""
    groups: dict[object, list[_Member]] = {}
    for index, member in enumerate(works):
        groups.setdefault(_identity(member[0]) or index, []).append(member)
    return list(groups.values())


def shared(series: list[Series], works: list[Work], facts: Facts) -> list[Series]:
    """Every series gets the first series' load and seed, so a host with no room for a copy does the same work."""
    count, first = len(load_steps(works[0])), series[0]
    loading, needs = list(first.steps.values())[:count], _needs_with_a_copy(works)
    changes: dict[str, object] = {}
    # A load that begins with a TRIM prepares the drive as well as the database.
    if not loading[0].conditions and not shortages_for(needs, works[0], facts):
        engine, load = engine_named(first.engine), {name: works[0].steps[name] for name in load_steps(works[0])}
        assert isinstance(engine, SharesLoads)
        seconds = needs_of(works[0].but(steps=load)).seconds
        changes["shared_load"] = SharedLoad(
            name=first.name, steps=count, immutable=engine.immutable_files, guessed_seconds=seconds
        )
        places = {}
        for role, place in first.places.items():
            space_bytes = needs.space_bytes[role]
            places[role] = place.but(space_bytes=space_bytes, tmpfs_bytes=space_bytes if place.tmpfs_bytes else 0)
        changes["places"] = places
    return [_loading_like(first, planned, count).but(**changes) for planned in series]


def _loading_like(first: Series, series: Series, count: int) -> Series:
    pairs = list(zip(series.steps, first.steps.values(), strict=False))[:count]
    steps = {name: command.but(step=series.steps[name].step) for name, command in pairs}
    seeds = {command.step: command.flags.get("seed", "") for command in steps.values()}
    deviations = []
    for deviation in series.deviations:
        if deviation.is_because(Because.SEED) and deviation.step in seeds:
            deviation = deviation.but(ours=seeds[deviation.step])
        deviations.append(deviation)
    return series.but(steps=series.steps | steps, deviations=tuple(deviations))


def _needs_with_a_copy(works: Iterable[Work]) -> Needs:
    """The copy shares its table files with the database, until compactions have replaced them all."""
    needs = [needs_of(work) for work in works]
    space = {role: 2 * max(other.space_bytes[role] for other in needs) for role in needs[0].space_bytes}
    return Needs(max(other.memory_bytes for other in needs), space, 0)
