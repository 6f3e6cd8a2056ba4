"""A stored run as a request. It may come from anyone, so it is data: it names no program, no source and no path."""

from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import Any

from rockslab.build.pin import Pin, known_release, resolve
from rockslab.engines import engine_named
from rockslab.engines.engine import Work
from rockslab.errors import LabError
from rockslab.plan.request import BASELINE, Request, baseline_for, pins_of
from rockslab.scenario.model import Scenario
from rockslab.scenario.settings import Settings

_OWN = ("rerun", "resume", "rocksdb", "rocksdb_repo", "label", "results_dir", "detach")
"""The variables that the user still chooses. The others decide the work."""
_NAMING_FILES = ("leveldb", "options_file")
_PLACED_BY_THE_LAB = ("db", "wal_dir")


def again(stored: Request, works: Iterable[Work], given: Settings) -> tuple[Request, list[Work]]:
    """The same work, with builds that this lab chose. The user's own variables stand in for what cannot be trusted."""
    changed = sorted(given.model_fields_set)
    changed += [name for name in given.engine_variables if name not in (*_NAMING_FILES, "baseline")]
    if wrong := [name for name in changed if name not in (*_OWN, "scenarios", "engine_variables")]:
        name = wrong[0].replace("thread_counts", "threads")
        raise LabError(f"rerun repeats the stored work exactly, so `{name}` cannot be set. Leave one of the two out.")
    stored = stored.but(scenarios={name: one for name, one in stored.scenarios.items() if _is_wanted(one, given)})
    works = [_checked(work) for work in works if work.scenario.name in stored.scenarios and work.repeats > 0]
    if not works:
        raise LabError("That run has none of these scenarios. Start playbooks/bench.yml, without `scenarios`.")
    _refuse_paths(stored, works, given)
    variables = {"engine_variables": stored.settings.engine_variables | given.engine_variables}
    settings = stored.settings.but(**{name: getattr(given, name) for name in _OWN}, **variables)
    baseline = baseline_for(settings, stored.scenarios)
    pins = pins_of(settings, [baseline] if baseline else [])
    if given.rocksdb:
        pins |= pins_of(settings, stored.scenarios.values())
    else:
        pins |= {name: tuple(_trusted(pin, given) for pin in stored.pins.get(name, ())) for name in stored.scenarios}
    if not all(pins.get(work.scenario.name) for work in works):
        raise LabError("That run's works do not match its scenarios. Ask for a fresh copy.")
    request = Request(settings=settings, scenarios=stored.scenarios, pins=pins, baseline=baseline)
    # A work's settings were narrowed to its point of a sweep, so they stay but for what names a file.
    return request, [work.but(settings=work.settings.but(rocksdb_repo="", **variables)) for work in works]


def _is_wanted(scenario: Scenario, given: Settings) -> bool:
    wanted = given.scenarios or ("*",)
    return scenario.name != BASELINE and any(fnmatchcase(scenario.name, one) or one == scenario.suite for one in wanted)


def _checked(work: Work) -> Work:
    if not work.steps:
        raise LabError(f"That run's {work.scenario.name} has no steps. Ask for a fresh copy.")
    normalise = engine_named(work.engine).normalise
    return work.but(steps={name: step.but(flags=normalise(step.flags)) for name, step in work.steps.items()})


def own_files(given: Settings) -> dict[str, Any]:
    return {name: value for name, value in given.engine_variables.items() if name in _NAMING_FILES}


def _trusted(pin: Pin, given: Settings) -> Pin:
    """Building a commit runs its Makefile, and a git host serves any fork's commits under upstream's address."""
    if pin.kind == "system":
        return resolve("system")
    if pin.kind == "source" and (release := known_release(pin.commit)):
        return resolve(release.commit if pin.by_commit else release.name, given.rocksdb_repo)
    what = f"the program {pin.path}" if pin.kind == "binary" else f"commit {pin.commit}, which is no release"
    repo = f" -e rocksdb_repo={pin.repo}" if pin.repo else ""
    raise LabError(
        f"That run used {what}. The lab runs nothing on a stored run's word. "
        f"If you trust it, add: -e rocksdb={pin.path or pin.commit}{repo}"
    )


def _refuse_paths(stored: Request, works: Iterable[Work], given: Settings) -> None:
    for name, value in _settings(stored, works):
        if name in _PLACED_BY_THE_LAB or (name in _NAMING_FILES and name in given.engine_variables):
            continue
        if name == "options_file" or any(sign in str(value) for sign in ("/", "..", "~")):
            advice = f"If you trust it, add -e {name}=PATH." if name in _NAMING_FILES else "It cannot be repeated."
            raise LabError(f"That run sets {name} to {value!r:.200}, and a stored run may not choose a path. {advice}")


def _settings(stored: Request, works: Iterable[Work]) -> Iterator[tuple[str, Any]]:
    yield from ((name, value) for name, value in stored.settings.engine_variables.items() if name != "rate")
    for work in works:
        for step in work.steps.values():
            yield from step.flags.items()
