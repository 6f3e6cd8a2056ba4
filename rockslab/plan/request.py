"""A request: what a user asked for, checked, with every `rocksdb` resolved once for all hosts."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache

from rockslab import values
from rockslab.build.pin import Pin, resolve, variations
from rockslab.build.recipe import Recipe
from rockslab.engines import engine_named
from rockslab.errors import LabError, Unsupported, unknown
from rockslab.model import Model
from rockslab.plan.settling import refuse_if_nothing_settles
from rockslab.request.catalog import select
from rockslab.request.model import Scenario
from rockslab.request.settings import FOR_EACH_HOST, Settings

BASELINE = "disk baseline"
"""The name of the fio scenario that goes with a disk benchmark."""


class OwnSettings(Model):
    hosts: tuple[str, ...]
    settings: Settings


class Request(Model):
    settings: Settings
    """The settings of the first host."""
    by_host: tuple[OwnSettings, ...] = ()
    """Empty where all hosts have the same settings."""
    scenarios: dict[str, Scenario]
    pins: dict[str, tuple[Pin, ...]]
    """By scenario."""
    baseline: Scenario | None = None
    diffs: dict[str, str] = {}
    """By commit: the uncommitted changes of each working tree that the run measures."""

    def for_host(self, name: str) -> "Request":
        return self.but(settings=next((own.settings for own in self.by_host if name in own.hosts), self.settings))

    def with_baseline(self) -> list[Scenario]:
        """The scenarios in the order of running."""
        return [*filter(None, [self.baseline]), *self.scenarios.values()]

    def builds(self, scenario: str, engine: str) -> list[tuple[Pin, Recipe]]:
        """One pin for each different build, so an engine that is no RocksDB runs once in an A/B run."""
        found: dict[str, tuple[Pin, Recipe]] = {}
        for pin, recipe in self._recipes_by_pin(scenario, engine):
            if isinstance(recipe, Recipe):
                found.setdefault(recipe.title, (pin, recipe))
        return list(found.values())

    def unsupported(self, scenario: str, engine: str) -> list[tuple[Pin, str]]:
        """The pins that the engine cannot be built with, each with the reason."""
        return [(pin, reason) for pin, reason in self._recipes_by_pin(scenario, engine) if isinstance(reason, str)]

    def _recipes_by_pin(self, scenario: str, engine: str) -> Iterator[tuple[Pin, Recipe | str]]:
        for pin in self.pins[scenario]:
            try:
                yield (
                    pin,
                    engine_named(engine)
                    .recipe(pin, self.settings)
                    .with_compiler(pin.compiler or self.settings.compiler),
                )
            except Unsupported as reason:
                yield pin, str(reason)

    def recipes(self) -> list[tuple[Recipe, str | None]]:
        """Every recipe in the order of building, with the engine whose program it makes."""
        found: dict[str, tuple[Recipe, str | None]] = {}
        for scenario in self.with_baseline():
            for engine in scenario.engines():
                found |= {recipe.title: (recipe, None) for recipe in engine_named(engine).inputs(self.settings)}
                for _, recipe in self.builds(scenario.name, engine):
                    for needed in recipe.with_needs():
                        found.setdefault(needed.title, (needed, None))
                    found[recipe.title] = (recipe, engine)
        return list(found.values())


def wants_baseline(scenario: Scenario) -> bool:
    return scenario.storage.get("data") != "tmpfs" and engine_named(scenario.engine).wants_baseline


def baseline_for(settings: Settings, scenarios: dict[str, Scenario]) -> Scenario | None:
    if BASELINE in scenarios:
        raise LabError(f"The lab has a scenario of its own called {BASELINE!r}. Give yours another `name`.")
    try:
        wanted = values.truth(settings.engine_variables.get("baseline", True))
    except LabError as error:
        raise LabError(f"Variables: `baseline`: {error}") from None
    return select(["_baseline"])[0] if wanted and any(map(wants_baseline, scenarios.values())) else None


def settings_by_host(settings: Mapping[str, Settings]) -> tuple[OwnSettings, ...]:
    """Groups the hosts that have equal settings. A variable that names the run or its builds may not differ."""
    (first_host, first), groups = next(iter(settings.items())), dict[str, list[str]]()
    for host, own in settings.items():
        for name in Settings.model_fields:
            if name not in FOR_EACH_HOST and getattr(own, name) != getattr(first, name):
                raise LabError(
                    f"`{name}` differs between {first_host} and {host}, but a run has only one. Set it once."
                )
        groups.setdefault(own.model_dump_json(), []).append(host)
    found = tuple(OwnSettings(hosts=tuple(hosts), settings=settings[hosts[0]]) for hosts in groups.values())
    return found if len(found) > 1 else ()


def make_request(settings: Settings, by_host: tuple[OwnSettings, ...] = ()) -> Request:
    if not settings.scenarios and settings.engine_variables.get("trace"):
        settings = settings.but(scenarios=("replay",))
    if not settings.scenarios:
        raise LabError("No scenario is named. Add -e scenarios=NAME; `rockslab scenarios` lists them.")
    scenarios = {scenario.name: scenario for scenario in select(settings.scenarios)}
    variants = {name for scenario in scenarios.values() for ways in scenario.variants.values() for name in ways}
    chosen = [name for own in (settings, *(group.settings for group in by_host)) for name in own.variant]
    if wrong := [name for name in chosen if name not in variants]:
        raise unknown("variant of these scenarios called", wrong[0], variants)
    for own in (settings, *(group.settings for group in by_host)):
        refuse_if_nothing_settles(scenarios.values(), own)
    baseline = baseline_for(settings, scenarios)
    pins = pins_of(settings, [*filter(None, [baseline]), *scenarios.values()])
    diffs = {pin.commit: pin.diff for of_scenario in pins.values() for pin in of_scenario if pin.diff}
    return Request(settings=settings, by_host=by_host, scenarios=scenarios, pins=pins, baseline=baseline, diffs=diffs)


def pins_of(settings: Settings, scenarios: Iterable[Scenario]) -> dict[str, tuple[Pin, ...]]:
    resolve_once = cache(resolve)
    pins = {}
    for scenario in scenarios:
        published = scenario.source.rocksdb if scenario.source else ""
        needs_none = all(engine_named(name).measures_storage for name in scenario.engines())
        wanted = ("system",) if needs_none else settings.rocksdb or scenario.rocksdb
        found = [resolve_once(text, settings.rocksdb_repo, published) for text in wanted]
        ways = ((), (), ()) if needs_none else (settings.allocator, values.names(settings.compiler), settings.cxxflags)
        pins[scenario.name] = tuple(varied for pin in found for varied in variations(pin, *ways))
    return pins
