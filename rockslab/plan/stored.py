"""A stored run as a request. It may come from anyone, so it is data: it names no program, no source and no path."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cache
from typing import Any

from rockslab import redaction, values
from rockslab.build.pin import Pin, known_release, resolve
from rockslab.command_lines import extra_variables
from rockslab.engines.engine import Work
from rockslab.errors import LabError
from rockslab.plan.model import Series
from rockslab.plan.on_host import normalised
from rockslab.plan.request import Request, baseline_for, pins_of
from rockslab.plan.variables import all_variables, engine_variables, settings_from, unapplied
from rockslab.request.catalog import select
from rockslab.request.model import BASELINE, Scenario
from rockslab.request.settings import Settings
from rockslab.request.variables import Aspect

_PLACED_BY_THE_LAB = ("db", "wal_dir")


@cache
def _path_variables() -> tuple[str, ...]:
    return tuple(name for name, variable in engine_variables().items() if variable.names_a_file)


def refuse_changes(stored: Settings, given: Settings) -> None:
    """An inventory may still hold the values with which the run was made."""
    before, now = stored.as_variables(with_defaults=True), given.as_variables(with_defaults=True)
    for name in sorted(now.keys() & {*given.model_fields_set, *given.engine_variables}):
        if all_variables()[name].is_fixed_by_rerun and now[name] != before.get(name):
            raise LabError(
                f"rerun repeats the stored work exactly, so `{name}` cannot be set. Leave one of the two out."
            )


def choices_in(given: Settings) -> Settings:
    """Without the variables that decide the work. One that runs code stays, to say that the user trusts that value."""
    choices = {}
    for name, value in given.as_variables(with_defaults=True).items():
        variable = all_variables()[name]
        is_set = name in given.model_fields_set or name in given.engine_variables
        if is_set and (variable.runs_code or not variable.is_fixed_by_rerun):
            choices[name] = value
    return settings_from(choices)


def again(stored: Request, works: Iterable[Work], given: Settings, is_own: bool = False) -> tuple[Request, list[Work]]:
    """The same work, with builds that this lab chose. The user's own variables replace what cannot be trusted.

    `is_own` says that this control node began the run.
    """
    refuse_changes(stored.settings, given)
    scenarios = {name: scenario for name, scenario in stored.scenarios.items() if _is_wanted(scenario, given)}
    stored = stored.but(scenarios=scenarios)
    works = [_checked(work) for work in works if work.scenario.name in scenarios and work.repeats > 0]
    if not works:
        raise LabError("That run has none of these scenarios. Start rockslab.lab.bench, without `scenarios`.")
    _refuse_paths(stored, works, given)
    for name in _path_variables():
        if len(_files_named(works, name)) > 1:
            works = _with_a_file_for_each(works, name, given)
            given = given.without([name])
    if not is_own:
        _refuse_programs(stored, works, given)

    settings = _with_choices(stored.settings, given)
    baseline = baseline_for(settings, scenarios)
    pins = pins_of(settings, [baseline] if baseline else []) | _pins_again(stored, settings, given)
    if not all(pins.get(work.scenario.name) for work in works):
        raise LabError("That run's works do not match its scenarios. Ask for a fresh copy.")
    request = Request(
        settings=settings,
        by_host=tuple(group.but(settings=_with_choices(group.settings, given)) for group in stored.by_host),
        scenarios=scenarios,
        pins=pins,
        baseline=baseline,
    )
    return request, [_work_again(work, given) for work in works]


def _with_choices(stored: Settings, given: Settings) -> Settings:
    """`scenarios` only narrows the stored ones. The run keeps its compiler and baseline unless the user sets them."""
    chosen = {
        name: getattr(given, name) for name, variable in Settings.declared().items() if variable.aspect is Aspect.RUN
    }
    chosen["scenarios"] = stored.scenarios
    chosen["compiler"] = given.compiler or stored.compiler
    if "baseline" not in given.model_fields_set:
        chosen["baseline"] = stored.baseline
    return stored.but(**chosen, engine_variables=stored.engine_variables | own_files(given))


def _work_again(work: Work, given: Settings) -> Work:
    """Each file that the work names gives way to the user's, whatever its stored scenario claims to apply."""
    named = {*work.settings.engine_variables, *(flag for step in work.steps.values() for flag in step.flags)}
    idle = unapplied(work.scenario, given, given.as_variables())
    settings = _with_choices(work.settings, given.without(set(idle) - named))
    return work.but(settings=settings.but(rocksdb_repo=""))


def _pins_again(stored: Request, settings: Settings, given: Settings) -> dict[str, tuple[Pin, ...]]:
    if given.rocksdb:
        return pins_of(settings, stored.scenarios.values())
    return {name: tuple(_trusted(pin, given) for pin in stored.pins.get(name, ())) for name in stored.scenarios}


def _is_wanted(scenario: Scenario, given: Settings) -> bool:
    wanted = given.scenarios or ("*",)
    return scenario.name != BASELINE and any(
        fnmatchcase(scenario.name, text) or text == scenario.suite for text in wanted
    )


def _checked(work: Work) -> Work:
    if not work.steps:
        raise LabError(f"That run's {work.scenario.name} has no steps. Ask for a fresh copy.")
    return work.but(
        steps={name: step.but(flags=normalised(work.engine, step.flags)) for name, step in work.steps.items()}
    )


def own_files(given: Settings) -> dict[str, Any]:
    return {name: value for name, value in given.engine_variables.items() if name in _path_variables()}


def _trusted(pin: Pin, given: Settings) -> Pin:
    """Building a commit runs its Makefile, and a git host serves any fork's commits under upstream's address."""
    if pin.kind == "system":
        return resolve("system")
    if pin.kind == "source" and (release := known_release(pin.commit)):
        varied = pin.model_dump(include={"label", "allocator", "compiler", "cxxflags"})
        return resolve(release.commit if pin.by_commit else release.name, given.rocksdb_repo).but(**varied)
    what = f"the program {pin.path}" if pin.kind == "binary" else f"commit {pin.commit}, which is no release"
    trusting = extra_variables(rocksdb=pin.path or pin.commit, rocksdb_repo=pin.repo)
    raise LabError(
        f"That run used {what}. The lab runs nothing on a stored run's word. If you trust it, add: {trusting}"
    )


def _refuse_paths(stored: Request, works: Iterable[Work], given: Settings) -> None:
    for name, value in _settings(stored, works):
        if name in _PLACED_BY_THE_LAB or (name in _path_variables() and name in given.engine_variables):
            continue
        names_a_file = name in _path_variables() and not re.fullmatch(r"v?[\d.]*\d", str(value))
        if names_a_file or any(sign in str(value) for sign in ("/", "..", "~")):
            advice = _how_to_name(works, name) if name in _path_variables() else "It cannot be repeated."
            raise LabError(f"That run sets {name} to {value!r:.200}, and a stored run may not choose a path. {advice}")


def _files_named(works: Iterable[Work], name: str) -> list[str]:
    """A sweep, the steps of a scenario and the hosts of a fleet may each have a file of their own."""
    paths = []
    for work in works:
        for step in work.steps.values():
            if path := work.settings.engine_variables.get(name) or step.flags.get(name):
                paths.append(str(path))
    return list(dict.fromkeys(paths))


def _how_to_name(works: Iterable[Work], name: str) -> str:
    paths = _files_named(works, name)
    which = "your copy of the file" if len(paths) == 1 else f"your copies of its {len(paths)} files, in this order"
    return f"If you trust it, name {which}: {extra_variables(**{name: paths})}"


def _with_a_file_for_each(works: list[Work], name: str, given: Settings) -> list[Work]:
    theirs, ours = _files_named(works, name), values.names(given.engine_variables.get(name, ""))
    if len(ours) != len(theirs):
        raise LabError(f"That run has {len(theirs)} values of {name}. {_how_to_name(works, name)}")
    copies = dict(zip(theirs, ours, strict=True))

    def replaced(given_values: dict[str, Any]) -> dict[str, Any]:
        return {key: copies.get(value, value) if key == name else value for key, value in given_values.items()}

    return [
        work.but(
            settings=work.settings.but(engine_variables=replaced(work.settings.engine_variables)),
            steps={step_name: step.but(flags=replaced(step.flags)) for step_name, step in work.steps.items()},
        )
        for work in works
    ]


def _refuse_programs(stored: Request, works: Iterable[Work], given: Settings) -> None:
    """A variable such as LD_PRELOAD or JAVA_TOOL_OPTIONS runs any code, and so does a compiler that others chose."""
    if names := [name for work in works for step in work.steps.values() for name in step.env]:
        raise LabError(
            f"That run sets {names[0]} in a step's environment, and a run from elsewhere may not. "
            "If you trust it, copy its scenario from run.json into a file, and run that."
        )
    pins = [pin for of_scenario in stored.pins.values() for pin in of_scenario]
    named = [settings.compiler for settings in _all_settings(stored, works)] + [pin.compiler for pin in pins]
    for compiler in {name for text in named for name in text.split(",")} - set(given.compiler.split(",")):
        if not re.fullmatch(r"((g|clang)\+\+(-\d+)?)?", compiler):
            raise LabError(
                f"That run was built with {compiler}. If you trust it, add: {extra_variables(compiler=compiler)}"
            )
    # Flags such as -fplugin and -B make the compiler run other code.
    for flags in {*(pin.cxxflags for pin in pins), *stored.settings.cxxflags} - set(given.cxxflags):
        if not re.fullmatch(r"default|(-(O\w|m[\w=.+-]+|flto) ?)*", flags):
            raise LabError(f"That run was built with {flags}. If you trust it, set the same cxxflags.")


def _all_settings(stored: Request, works: Iterable[Work]) -> list[Settings]:
    return [stored.settings, *(group.settings for group in stored.by_host), *(work.settings for work in works)]


def _settings(stored: Request, works: Iterable[Work]) -> Iterator[tuple[str, Any]]:
    """Each value that may reach a command. A variable that is read as a number, such as `50k/s`, is no path."""
    for settings in _all_settings(stored, works):
        for name, value in settings.engine_variables.items():
            variable = engine_variables().get(name)
            if not variable or variable.type not in (int, float, bool):
                yield name, value
    for work in works:
        for step in work.steps.values():
            yield from step.flags.items()


HiddenValues = dict[str, dict[str, dict[str, str]]]
"""By scenario, step and the variable's name."""


def hidden_values(request: Request, works: Iterable[Work]) -> HiddenValues:
    """A stored run holds no secret of a step's `env`, so they are read from its scenarios again.

    It refuses a run whose scenario files no longer have them.
    """
    values: HiddenValues = {}
    for work in works:
        for step_name, step in work.steps.items():
            for name, stored in step.env.items():
                if stored.startswith(redaction.HIDDEN):
                    of_step = values.setdefault(work.scenario.name, {}).setdefault(step_name, {})
                    of_step[name] = of_step.get(name) or _from_file(request, work, step_name, name)
    return values


def _from_file(request: Request, work: Work, step_name: str, name: str) -> str:
    lack = f"That run does not hold the value of {name} in the `env` of {work.scenario.name}, as it may be a secret."
    try:
        scenarios = {scenario.name: scenario for scenario in select(request.settings.scenarios)}
    except LabError as error:
        raise LabError(f"{lack} The lab reads it from the scenario's file again. {error}") from None
    scenario = scenarios.get(work.scenario.name)
    step = scenario and scenario.steps.get(step_name)
    value = step.env.get(name) if step else None
    if value is None or redaction.environment_value(name, value) != work.steps[step_name].env[name]:
        raise LabError(f"{lack} The scenario's file no longer has that value. Put it back, or start a new run.")
    return value


def with_hidden_values(series: Series, values: HiddenValues) -> Series:
    by_step = values.get(series.scenario, {})
    steps = {}
    for name, command in series.steps.items():
        env = dict(command.env)
        for variable, stored in command.env.items():
            if stored.startswith(redaction.HIDDEN):
                env[variable] = by_step[command.step_among(by_step)][variable]
        steps[name] = command.but(env=env)
    return series.but(steps=steps)
