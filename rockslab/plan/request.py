"""A request: what a user asked for, checked, with every `rocksdb` resolved once for all hosts."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache

from rockslab import values
from rockslab.build.pin import Pin, known_release, resolve, variations
from rockslab.build.recipe import Recipe
from rockslab.engines import engine_named, measures_storage
from rockslab.engines.abilities import RecordsOptions, inputs_of
from rockslab.errors import LabError, Unsupported, unknown
from rockslab.model import Model
from rockslab.plan.preconditioning import preconditions
from rockslab.plan.variables import all_variables, applied_by, refuse_unapplied
from rockslab.request.catalog import select
from rockslab.request.model import BASELINE, Scenario
from rockslab.request.settings import Settings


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

    @property
    def preconditions(self) -> bool:
        """The baseline prepares the drives, so no host can go without it."""
        return bool(self.baseline and "randwrite" in self.baseline.steps)

    def for_host(self, name: str) -> "Request":
        for group in self.by_host:
            if name in group.hosts:
                return self.but(settings=group.settings)
        return self

    def with_baseline(self) -> list[Scenario]:
        """The scenarios in the order of running."""
        return [*filter(None, [self.baseline]), *self.scenarios.values()]

    def builds(self, scenario: str, engine: str) -> list[tuple[Pin, Recipe]]:
        """One pin for each different build, so an engine that is no RocksDB runs once in an A/B run."""
        by_title: dict[str, tuple[Pin, Recipe]] = {}
        for pin, recipe in self._recipes_by_pin(scenario, engine):
            if isinstance(recipe, Recipe):
                by_title.setdefault(recipe.title, (pin, recipe))
        return list(by_title.values())

    def unsupported(self, scenario: str, engine: str) -> list[tuple[Pin, str]]:
        """The pins that the engine cannot be built with, each with the reason."""
        return [(pin, reason) for pin, reason in self._recipes_by_pin(scenario, engine) if isinstance(reason, str)]

    def _recipes_by_pin(self, scenario: str, engine: str) -> Iterator[tuple[Pin, Recipe | str]]:
        for pin in self.pins[scenario]:
            try:
                recipe = engine_named(engine).recipe(pin, self.settings)
                yield pin, recipe.with_compiler(pin.compiler or self.settings.compiler)
            except Unsupported as reason:
                yield pin, str(reason)

    def recipes(self) -> list[tuple[Recipe, str | None]]:
        """Every recipe in the order of building, with the engine whose program it makes."""
        by_title: dict[str, tuple[Recipe, str | None]] = {}
        for scenario in self.with_baseline():
            for engine in scenario.engines():
                for recipe in inputs_of(engine_named(engine), applied_by(scenario, self.settings)):
                    by_title[recipe.title] = (recipe, None)
                for _, recipe in self.builds(scenario.name, engine):
                    for needed in recipe.with_needs():
                        by_title.setdefault(needed.title, (needed, None))
                    by_title[recipe.title] = (recipe, engine)
        return list(by_title.values())


def wants_baseline(scenario: Scenario) -> bool:
    return scenario.storage.get("data") != "tmpfs" and engine_named(scenario.engine).wants_baseline


def baseline_for(settings: Settings, scenarios: dict[str, Scenario]) -> Scenario | None:
    if BASELINE in scenarios:
        raise LabError(f"The lab has a scenario of its own called {BASELINE!r}. Give yours another `name`.")
    on_drives = [scenario for scenario in scenarios.values() if wants_baseline(scenario)]
    if any(preconditions(applied_by(scenario, settings)) for scenario in on_drives):
        return select(["_preconditioning"])[0]
    return select(["_baseline"])[0] if settings.baseline and on_drives else None


def settings_by_host(settings: Mapping[str, Settings]) -> tuple[OwnSettings, ...]:
    """Groups the hosts that have equal settings. A variable that names the run or its builds may not differ."""
    groups: dict[str, list[str]] = {}
    for host, of_host in settings.items():
        groups.setdefault(of_host.model_dump_json(), []).append(host)
    first_host, *other_hosts = (hosts[0] for hosts in groups.values())
    if not other_hosts:
        return ()
    first = settings[first_host].as_variables()
    for host in other_hosts:
        other = settings[host].as_variables()
        for name, variable in all_variables().items():
            if not variable.for_each_host and other.get(name) != first.get(name):
                raise LabError(
                    f"`{name}` differs between {first_host} and {host}, but a run has only one. Set it once."
                )
    return tuple(OwnSettings(hosts=tuple(hosts), settings=settings[hosts[0]]) for hosts in groups.values())


def make_request(
    settings: Settings, by_host: tuple[OwnSettings, ...] = (), asked: Collection[str] | None = None
) -> Request:
    """`asked` names the variables that were set for this very run, and so must apply to it. By default, all were."""
    if not settings.scenarios and settings.engine_variables.get("trace"):
        settings = settings.but(scenarios=("replay",))
    if not settings.scenarios:
        raise LabError("No scenario is named. Add -e scenarios=NAME; `rockslab scenarios` lists them.")
    scenarios = {scenario.name: scenario for scenario in select(settings.scenarios)}
    asked = settings.as_variables() if asked is None else asked
    settings = _with_budget_of(scenarios.values(), settings)
    by_host = tuple(group.but(settings=_with_budget_of(scenarios.values(), group.settings)) for group in by_host)
    of_hosts = [group.settings for group in by_host] or [settings]
    for of_host in of_hosts:
        _check(scenarios.values(), of_host)
    refuse_unapplied(scenarios.values(), of_hosts, asked)
    baseline = baseline_for(next(filter(preconditions, of_hosts), settings), scenarios)
    pins = pins_of(settings, [*filter(None, [baseline]), *scenarios.values()])
    diffs = {pin.commit: pin.diff for of_scenario in pins.values() for pin in of_scenario if pin.diff}
    return Request(settings=settings, by_host=by_host, scenarios=scenarios, pins=pins, baseline=baseline, diffs=diffs)


def _with_budget_of(scenarios: Iterable[Scenario], settings: Settings) -> Settings:
    """A scenario's budget is a default. It gives way to the variables `budget` and `size`."""
    budget = max((scenario.budget or 0 for scenario in scenarios), default=0)
    if not budget or settings.budget or "size" in settings.model_fields_set:
        return settings
    return settings.but(budget=budget, size_is_open=True)


def _check(scenarios: Collection[Scenario], settings: Settings) -> None:
    """What can be checked only with the scenarios at hand."""
    variants = {name for scenario in scenarios for ways in scenario.variants.values() for name in ways}
    for name in settings.variant:
        if variants and name not in variants:
            raise unknown("variant of these scenarios called", name, variants)
    for scenario in scenarios:
        engines = [engine_named(name) for name in scenario.engines()]
        for engine in engines:
            settings.of(engine.variables)
        if scenario.extra and not any(engine.reads_extra for engine in engines):
            raise LabError(
                f"{scenario.name} has `{next(iter(scenario.extra))}` in `extra`, "
                f"and {scenario.engine} reads nothing there. Leave `extra` out."
            )


def pins_of(settings: Settings, scenarios: Iterable[Scenario]) -> dict[str, tuple[Pin, ...]]:
    resolve_once = cache(resolve)
    pins = {}
    for scenario in scenarios:
        if all(measures_storage(name) for name in scenario.engines()):
            wanted = Settings(rocksdb=("system",))
        else:
            wanted = settings
        published = scenario.source.rocksdb if scenario.source else ""
        of_scenario: list[Pin] = []
        for text in wanted.rocksdb or _release_of_options(scenario, wanted) or scenario.rocksdb:
            pin = resolve_once(text, settings.rocksdb_repo, published)
            of_scenario += variations(pin, wanted.allocator, values.names(wanted.compiler), wanted.cxxflags)
        pins[scenario.name] = tuple(of_scenario)
    return pins


def _release_of_options(scenario: Scenario, settings: Settings) -> tuple[str, ...]:
    """The lab knows the last patch release of each series, and needs no network for that one."""
    engine = engine_named(scenario.engine)
    if not (isinstance(engine, RecordsOptions) and (version := engine.release_named(settings))):
        return ()
    series = ".".join(version.split(".")[:2])
    return (next(filter(known_release, (version, series)), version),)
