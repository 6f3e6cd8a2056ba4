"""Sweeps: a list of values, or of variants, becomes one point for each combination."""

from collections.abc import Iterable, Iterator
from itertools import product
from math import prod
from typing import NamedTuple

from rockslab.engines import engine_named
from rockslab.errors import LabError
from rockslab.findings import Finding
from rockslab.findings.notes import Note
from rockslab.plan.on_host import normalised
from rockslab.request.model import Scenario, Variant
from rockslab.request.settings import Settings
from rockslab.values import Ambiguous, has_doubtful_commas, listed_values

MAX_POINTS = 256
MAX_STEPS = 10_000


class Point(NamedTuple):
    """A scenario and settings that hold no list any more."""

    scenario: Scenario
    settings: Settings
    values: dict[str, str]
    """By flag, or by the variants' axis. Empty where nothing is swept or chosen."""
    notes: tuple[Finding, ...] = ()
    """How each value was read whose commas could mean two things."""
    chosen_flags: tuple[str, ...] = ()
    """As in `Work`."""


def points(scenario: Scenario, settings: Settings) -> list[Point]:
    every: list[Point] = []
    for of_variables in _combinations(swept_variables(scenario, settings)):
        single = settings
        for name, value in of_variables.items():
            single = single.with_value(name, value)
        for variants, varied in with_variants(scenario, settings):
            for point in _of_flags(varied, single, variants | of_variables, len(every)):
                swept = [name for name in point.values if name not in variants | of_variables]
                chosen = [*_flags_of_axes(scenario, variants), *swept, *settings.flags]
                every.append(point._replace(chosen_flags=tuple(dict.fromkeys(chosen))))
    return every


def swept_variables(scenario: Scenario, settings: Settings) -> dict[str, list[str]]:
    """Those that have several values."""
    lists = {}
    for variables in (settings, settings.of(engine_named(scenario.engine).variables)):
        for name, variable in variables.declared().items():
            if variable.is_swept and len(values := dict.fromkeys(getattr(variables, name))) > 1:
                lists[name] = list(values)
    return lists


def _flags_of_axes(scenario: Scenario, axes: Iterable[str]) -> Iterator[str]:
    for axis in axes:
        for variant in scenario.variants[axis].values():
            for flags in (variant.flags, *variant.steps.values()):
                yield from flags


def with_variants(scenario: Scenario, settings: Settings) -> list[tuple[dict[str, str], Scenario]]:
    """Each combination of the chosen variants, and the scenario with their flags."""
    chosen = {axis: [name for name in settings.variant if name in ways] for axis, ways in scenario.variants.items()}
    combinations = _combinations({axis: ways for axis, ways in chosen.items() if ways})
    return [(variants, _varied(scenario, variants)) for variants in combinations]


def refuse_too_many_steps(count: int) -> None:
    if count > MAX_STEPS:
        raise LabError(f"The run has over {MAX_STEPS:,} steps, the limit. Split it, or lower `repeats`.")


def _refuse_too_many_points(count: int) -> None:
    if count > MAX_POINTS:
        raise LabError(f"The sweep has {count:,} points; the limit is {MAX_POINTS}. Give fewer values.")


def _combinations(axes: dict[str, list[str]]) -> list[dict[str, str]]:
    _refuse_too_many_points(prod(map(len, axes.values())))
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
        if "," not in text or engine.unswept_flags.fullmatch(name):
            continue
        values = listed_values(text, always=name == engine.threads_flag)
        if len(values) > 1:
            _refuse_too_many_points(len(values))
            normal = (normalised(scenario.engine, {name: value}).get(name, value) for value in values)
            lists[name] = list(dict.fromkeys(normal))
    return lists


def _variables_by_flag(scenario: Scenario, settings: Settings) -> dict[str, object]:
    """The flags that `threads`, `keys` and `duration` set. `flags` may not give one of them another value."""
    engine = engine_named(scenario.engine)
    if settings.thread_counts and not engine.threads_flag:
        raise LabError(f"{scenario.engine} has no threads to sweep. Leave `threads` out.")
    by_flag: dict[str, object] = {}
    for variable, flag, value in (
        ("threads", engine.threads_flag, ",".join(map(str, settings.thread_counts)) or settings.threads),
        ("keys", engine.keys_flag, settings.keys),
        ("duration", engine.duration_flag, settings.duration),
    ):
        if not (flag and value):
            continue
        by_flag[flag] = value
        if flag in settings.flags:
            both = {flag: settings.flags[flag]}
            if ",".join(_lists(scenario, both).get(flag) or normalised(scenario.engine, both).values()) != str(value):
                raise LabError(f"{variable}={value} and flags={flag}={both[flag]} disagree. Give only one of them.")
    return by_flag


def _of_flags(scenario: Scenario, settings: Settings, variants: dict[str, str], points_before: int) -> list[Point]:
    engine, steps = engine_named(scenario.engine), scenario.steps_of(scenario.engine)
    written: dict[str, list[str]] = {}
    for step in steps.values():
        for name, values in _lists(scenario, step.flags).items():
            if written.setdefault(name, values) != values:
                raise LabError(f"Two steps sweep {name} over different values. Give both the same list.")
    asked, by_variable = _lists(scenario, settings.flags), _variables_by_flag(scenario, settings)
    threads = {str(count): count for count in settings.thread_counts}
    counts = {str(engine.threads_flag): list(threads)} if threads else {}
    free = {name: values for name, values in written.items() if name not in settings.flags | by_variable}
    combinations = _combinations(free | counts | asked)
    _refuse_too_many_points(points_before + len(combinations))
    refuse_too_many_steps((points_before + len(combinations)) * len(steps))
    notes = tuple(dict.fromkeys(_notes_on_commas(scenario, settings)))
    made = []
    for point in combinations:
        written_values = {name: point[name] if name in free else values[0] for name, values in written.items()}
        single = settings.but(
            flags=settings.flags | {name: point[name] for name in asked},
            threads=threads[point[str(engine.threads_flag)]] if threads else settings.threads,
            thread_counts=(),
        )
        made.append(Point(_with_values(scenario, written_values), single, variants | point, notes))
    return made


def _notes_on_commas(scenario: Scenario, settings: Settings) -> Iterator[Finding]:
    engine = engine_named(scenario.engine)
    for step in scenario.steps_of(scenario.engine).values():
        for name, typed in (step.flags | settings.flags).items():
            if not has_doubtful_commas(typed) or name == engine.threads_flag or engine.unswept_flags.fullmatch(name):
                continue
            number, values = typed.replace(",", ""), listed_values(typed)
            # In a scenario's file, format 1 fixes the reading.
            if len(values) == 2 and name in settings.flags:
                raise Ambiguous(f"{name}={typed}", number, f"[{typed}] for a sweep")
            if len(values) > 1:
                yield Note.COMMAS_READ_AS_LIST(name=name, typed=typed, values=values, number=number)
            else:
                yield Note.COMMAS_READ_AS_NUMBER(name=name, typed=typed, number=number)


def _with_values(scenario: Scenario, values: dict[str, str]) -> Scenario:
    def single(flags: dict[str, str]) -> dict[str, str]:
        return flags | {name: values[name] for name in _lists(scenario, flags) if name in values}

    steps = {name: step.but(flags=single(step.flags)) for name, step in scenario.steps.items()}
    return scenario.but(flags=single(scenario.flags), steps=steps)
