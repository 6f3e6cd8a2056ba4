"""`instances=8`: each step as several commands that run at once, each on a database of its own."""

from rockslab.engines import engine_named
from rockslab.engines.abilities import CachesData, clock_seconds, own_database_of
from rockslab.engines.engine import Needs, Placement, Work
from rockslab.engines.raw import Command, Instance
from rockslab.findings.deviations import Because, Deviation
from rockslab.host.runner.instances import PREFIX
from rockslab.request.model import Scenario
from rockslab.request.settings import Settings

_SEED_SPACING = 10_007


def can_run_instances(scenario: Scenario, settings: Settings) -> bool:
    engines = map(engine_named, scenario.engines())
    return all(isinstance(engine, CachesData) and not own_database_of(engine, settings) for engine in engines)


def needs_of(work: Work) -> Needs:
    """Of all instances together. They share the host, so the work that does not end by the clock takes longer."""
    engine = engine_named(work.engine)
    one, count = engine.needs(work), work.instances
    if count == 1:
        return one
    by_the_clock = min(one.seconds, clock_seconds(engine, (step.flags for step in work.steps.values())))
    space = {role: count * size for role, size in one.space_bytes.items()}
    return Needs(count * one.memory_bytes, space, by_the_clock + count * (one.seconds - by_the_clock))


def commands_of(work: Work, placement: Placement) -> tuple[list[Command], list[Deviation]]:
    engine = engine_named(work.engine)
    if not work.settings.instances:
        return engine.commands(work, placement)
    planned = {}
    for index in range(work.instances):
        name = f"{PREFIX}{index + 1}"
        folders = {role: f"{folder}/{name}" for role, folder in placement.folders.items()}
        own = placement._replace(folders=folders, seed=placement.seed + index * _SEED_SPACING)
        planned[name] = engine.commands(work, own)
    of_first, deviations = next(iter(planned.values()))
    commands = []
    for place, command in enumerate(of_first):
        instances = {name: _own_part(steps[place]) for name, (steps, _) in planned.items()}
        commands.append(command.but(instances=instances).meaning("instances", str(work.instances)))
    if work.instances > 1:
        deviations.append(Deviation.of("instances", "1", str(work.instances), Because.YOU_SET_IT()))
    return commands, deviations


def _own_part(command: Command) -> Instance:
    return Instance(**{field: getattr(command, field) for field in Instance.model_fields})
