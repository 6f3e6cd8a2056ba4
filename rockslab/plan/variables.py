"""All variables, the lab's and the engines', and which of them a scenario applies."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from rockslab.engines import engine_named, engine_names
from rockslab.engines.preconditioning import ON_A_DRIVE
from rockslab.errors import LabError
from rockslab.findings import Finding
from rockslab.findings.notes import Note
from rockslab.phrases import listed
from rockslab.plan.instances import can_run_instances
from rockslab.plan.memory import can_share_memory
from rockslab.plan.settling import can_settle
from rockslab.plan.sweep import with_variants
from rockslab.request.model import Scenario
from rockslab.request.settings import HostSettings, MachineSettings, PlaybookSettings, Settings
from rockslab.request.variables import (
    CACHING,
    INSTANCES,
    OWN_WAL,
    SETTLING,
    TIME_LIMIT,
    VARIANTS,
    Aspect,
    Feature,
    Variable,
)


@cache
def engine_variables() -> dict[str, Variable]:
    """Two engines share a variable by inheriting its field."""
    variables: dict[str, Variable] = {}
    for engine in engine_names():
        for name, variable in engine_named(engine).variables.declared().items():
            earlier = variables[name].engines if name in variables else ()
            variables[name] = replace(variable, engines=(*earlier, engine))
    return variables


@cache
def lab_variables() -> dict[str, Variable]:
    return Settings.declared() | HostSettings.declared() | MachineSettings.declared() | PlaybookSettings.declared()


@cache
def all_variables() -> dict[str, Variable]:
    """This imports every engine."""
    return lab_variables() | engine_variables()


def settings_from(given: Mapping[str, Any]) -> Settings:
    """`given` may hold any of the lab's variables. An engine's are checked when a scenario applies them."""
    of_run = {name: value for name, value in given.items() if name in Settings.declared()}
    of_engines = {name: value for name, value in given.items() if name not in lab_variables()}
    return Settings.read(of_run | {"engine_variables": of_engines}, "Variables")


def variables_of(settings: Settings, *aspects: Aspect) -> dict[str, Any]:
    """Those that repeat these aspects of a run, for a printed command. All of an engine's variables are of the work."""
    variables = {}
    for name, value in settings.as_variables().items():
        aspect = lab_variables()[name].aspect if name in lab_variables() else Aspect.WORK
        if aspect in aspects:
            variables[name] = value
    return variables


def applied_by(scenario: Scenario, settings: Settings) -> Settings:
    """Without the variables that this scenario does not apply."""
    return settings.without(unapplied(scenario, settings, settings.as_variables()))


def unapplied(scenario: Scenario, settings: Settings, names: Iterable[str]) -> list[str]:
    declared = _declared_for(scenario)
    needs = {name: declared[name].needs for name in names if name in declared}
    features = _features(scenario, settings) if any(needs.values()) else set()
    return [name for name in names if name not in needs or needs[name] not in (None, *features)]


def _declared_for(scenario: Scenario) -> dict[str, Variable]:
    variables = dict(lab_variables())
    for engine in scenario.engines():
        variables |= engine_named(engine).variables.declared()
    return variables


def _features(scenario: Scenario, settings: Settings) -> set[Feature]:
    features: set[Feature] = set()
    if any(name in ways for ways in scenario.variants.values() for name in settings.variant):
        features.add(VARIANTS)
    if any(step.time_limit for step in scenario.steps.values()):
        features.add(TIME_LIMIT)
    if can_run_instances(scenario, settings):
        features.add(INSTANCES)
    if scenario.storage.get("data") != "tmpfs":
        features.add(ON_A_DRIVE)
    if "wal" in scenario.storage:
        features.add(OWN_WAL)
    if settings.memory_share == ("no",) or can_share_memory(scenario, settings):
        features.add(CACHING)
    for _, varied in with_variants(scenario, settings):
        if can_settle(varied, settings):
            features.add(SETTLING)
        for engine in varied.engines():
            steps = [step.flags for step in varied.steps_of(engine).values()]
            features |= engine_named(engine).features(steps, settings)
    return features


def refuse_unapplied(scenarios: Collection[Scenario], settings: Collection[Settings], asked: Iterable[str]) -> None:
    """Of the variables in `asked`, each must be applied by some scenario on some host."""
    idle = list(asked)
    for of_host in settings:
        for scenario in scenarios:
            idle = unapplied(scenario, of_host, idle)
    if idle:
        raise LabError("\n".join(map(_refusal, idle)))


def _refusal(name: str) -> str:
    needs = needs_in_words(all_variables()[name])
    return f"No scenario of this run applies `{name}`, which needs {needs}. Leave it out, or choose other scenarios."


def notes_on_unapplied(scenarios: Collection[Scenario], settings: Settings, of_host: list[str]) -> list[Finding]:
    """One for each variable that some of the scenarios do not apply. `of_host` names the host's own variables."""
    given = [*settings.as_variables(), *of_host]
    left_out: dict[str, list[str]] = {}
    for scenario in scenarios:
        for name in unapplied(scenario, settings, given):
            left_out.setdefault(name, []).append(scenario.name)
    return [
        Note.NOT_APPLIED(variable=name, scenarios=listed(names, 8), needs=needs_in_words(all_variables()[name]))
        for name, names in left_out.items()
        if name in all_variables()  # A later release may have stored another.
    ]


def needs_in_words(variable: Variable) -> str:
    """Empty for a variable that every scenario applies."""
    if variable.needs:
        return variable.needs.words
    return f"the engine {' or '.join(variable.engines)}" if variable.engines else ""
