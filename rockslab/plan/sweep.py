"""Sweeps: a list of values, or of variants, becomes one point for each combination."""

from itertools import product
from math import prod
from typing import NamedTuple

from rockslab.engines import engine_named
from rockslab.errors import LabError
from rockslab.scenario.model import Scenario, Variant
from rockslab.scenario.settings import Settings
from rockslab.values import listed_values

MAX_POINTS = 256


class Point(NamedTuple):
    """A scenario and settings that hold no list any more."""

    scenario: Scenario
    settings: Settings
    values: dict[str, str]
    """By flag, or by the variants' axis. Empty where nothing is swept or chosen."""


def points(scenario: Scenario, settings: Settings) -> list[Point]:
    chosen = {axis: [one for one in settings.variant if one in ways] for axis, ways in scenario.variants.items()}
    chosen = {axis: ways for axis, ways in chosen.items() if ways}
    found = [
        point
        for variants in _combinations(chosen)
        for point in _of_flags(_varied(scenario, variants), settings, variants)
    ]
    _refuse_too_many(len(found))
    return found


def _refuse_too_many(count: int) -> None:
    if count > MAX_POINTS:
        raise LabError(f"The sweep has {count:,} points; the limit is {MAX_POINTS}. Give fewer values.")


def _combinations(axes: dict[str, list[str]]) -> list[dict[str, str]]:
    _refuse_too_many(prod(map(len, axes.values())))
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def _varied(scenario: Scenario, chosen: dict[str, str]) -> Scenario:
    for axis, ways in scenario.variants.items():
        variant = ways.get(chosen.get(axis, "")) or next(iter(ways.values()), Variant())
        steps = {
            name: step.but(flags=step.flags | variant.steps.get(name, {})) for name, step in scenario.steps.items()
        }
        scenario = scenario.but(flags=scenario.flags | variant.flags, steps=steps)
    return scenario.but(variants={axis: {} for axis in scenario.variants})


def _lists(scenario: Scenario, flags: dict[str, str]) -> dict[str, list[str]]:
    engine, lists = engine_named(scenario.engine), {}
    for name, text in flags.items():
        values = listed_values(text, always=name == engine.threads_flag) if engine.sweeps(name) else []
        if len(values) > 1:
            _refuse_too_many(len(values))
            lists[name] = list(dict.fromkeys(engine.normalise({name: value}).get(name, value) for value in values))
    return lists


def _of_flags(scenario: Scenario, settings: Settings, variants: dict[str, str]) -> list[Point]:
    engine, written = engine_named(scenario.engine), dict[str, list[str]]()
    for step in scenario.steps_of(scenario.engine).values():
        for name, values in _lists(scenario, step.flags).items():
            if written.setdefault(name, values) != values:
                raise LabError(f"Two steps sweep {name} over different values. Give both the same list.")
    asked = _lists(scenario, settings.flags)
    threads = engine.threads_flag or "threads"
    counts = {threads: list(map(str, settings.thread_counts))} if settings.thread_counts else {}
    if counts and not engine.threads_flag:
        raise LabError(f"{scenario.engine} has no threads to sweep. Leave `threads` out.")
    variables = {
        threads: settings.threads or counts,
        engine.keys_flag: settings.keys,
        engine.duration_flag: settings.duration,
    }
    free = {name: values for name, values in written.items() if not (name in settings.flags or variables.get(name))}
    found = []
    for point in _combinations(free | counts | asked):
        own = {name: point[name] if name in free else values[0] for name, values in written.items()}
        single = settings.but(
            flags=settings.flags | {name: point[name] for name in asked},
            threads=int(point[threads]) if counts else settings.threads,
            thread_counts=(),
        )
        found.append(Point(_with_values(scenario, own), single, variants | point))
    return found


def _with_values(scenario: Scenario, values: dict[str, str]) -> Scenario:
    def single(flags: dict[str, str]) -> dict[str, str]:
        return flags | {name: values[name] for name in _lists(scenario, flags) if name in values}

    steps = {name: step.but(flags=single(step.flags)) for name, step in scenario.steps.items()}
    return scenario.but(flags=single(scenario.flags), steps=steps)
