"""Putting the turns of a loop together again, as repeats or as a sweep. Any other loop keeps a step for each turn."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from math import prod

from rockslab.engines.db_bench.workload import LISTS
from rockslab.importer.notes import Notes
from rockslab.importer.steps import Pasted
from rockslab.results.repeats import grouped

Turns = list[Pasted]
"""One command of a loop's body, once for each turn."""


def without_repeats(steps: Sequence[Pasted], notes: Notes) -> list[Pasted]:
    def fold(commands: list[Turns]) -> list[Pasted] | None:
        if any((step.flags, step.paths) != (turns[0].flags, turns[0].paths) for turns in commands for step in turns):
            return None
        if repeated := [turns[0].call.line for turns in commands if len(turns) > 1]:
            notes.add("A loop only repeats the command. Set `repeats` for that.", *repeated)
        return [replace(turns[0], turns=len(turns)) for turns in commands]

    return _folded(steps, fold)


def as_sweep(steps: Sequence[Pasted]) -> list[Pasted]:
    """Each point of a sweep runs the whole scenario, so only a single loop can become one. A point has no figures."""
    looped = [step for step in steps if step.call.loop]
    has_own_databases = len({step.paths.get("db") for step in looped}) > 1
    if len({step.call.loop for step in looped}) != 1 or (has_own_databases and len(looped) < len(steps)):
        return list(steps)
    return _folded(steps, _sweep) if not any(step.published for step in steps) else list(steps)


def _folded(steps: Sequence[Pasted], fold: Callable[[list[Turns]], list[Pasted] | None]) -> list[Pasted]:
    found: list[Pasted] = []
    for own in grouped(enumerate(steps), lambda pair: pair[1].call.loop or -1 - pair[0]).values():
        loop = [step for _, step in own]
        # One call of benchmark.sh gives several commands.
        commands = grouped(loop, lambda step: (step.call.site, step.flags.get("benchmarks")))
        is_regular = loop[0].call.loop and len({step.call.site for step in loop}) == len(commands)
        found += (fold(list(commands.values())) if is_regular else None) or loop
    return found


def _sweep(commands: list[Turns]) -> list[Pasted] | None:
    """The turns must be every combination of the values, and a flag must have the same values wherever it varies."""
    axes: dict[str, list[str]] = {}
    steps = []
    for turns in commands:
        if any(step.flags.keys() != turns[0].flags.keys() for step in turns):
            return None
        values = {name: list(dict.fromkeys(step.flags[name] for step in turns)) for name in turns[0].flags}
        swept = {name: own for name, own in values.items() if len(own) > 1}
        if any(axes.setdefault(name, own) != own or name in LISTS for name, own in swept.items()):
            return None
        steps.append(replace(turns[0], swept=swept))
    is_plain = all(re.fullmatch(r"-?[\w.]+", value) for own in axes.values() for value in own)
    return steps if axes and is_plain and prod(map(len, axes.values())) == max(map(len, commands)) else None
