"""`settle`: an untimed step between the load and the measurement, so that reads do not time the load's compactions."""

from itertools import takewhile

from rockslab import values
from rockslab.engines import engine_named
from rockslab.engines.abilities import Settles, own_database_of
from rockslab.errors import LabError
from rockslab.findings.deviations import Because, Deviation
from rockslab.request.model import Scenario, Step, read_settle
from rockslab.request.settings import Settings

SETTLE = "settle"
_NEEDS = "a db_bench scenario with a load and then a measurement, and no step of that name"


def _loads(scenario: Scenario) -> list[str]:
    """The loads at the start of the scenario's own engine. Empty if the step cannot follow them."""
    engine, steps = engine_named(scenario.engine), scenario.steps_of(scenario.engine)
    loads = list(takewhile(lambda name: not steps[name].timed or engine.is_load(steps[name].flags), steps))
    is_possible = isinstance(engine, Settles) and len(loads) < len(steps) and SETTLE not in scenario.steps
    return loads if is_possible else []


def can_settle(scenario: Scenario, settings: Settings) -> bool:
    """A user's own database takes the place of the load."""
    return bool(_loads(scenario)) and not own_database_of(engine_named(scenario.engine), settings)


def with_settling(scenario: Scenario, settings: Settings) -> Scenario:
    asked = read_settle(settings.settle) if settings.settle else scenario.settle
    engine, steps, loads = engine_named(scenario.engine), scenario.steps_of(scenario.engine), _loads(scenario)
    if asked is not None and scenario.settle is not None and not loads:
        raise LabError(f"`settle` needs {_NEEDS}. Leave `settle` out for this one.")
    if asked is None or not loads or not isinstance(engine, Settles):
        return scenario
    keys = max(values.count(steps[name].flags.get(engine.keys_flag or "", 1_000_000)) for name in loads)
    flags = engine.settling(keys, asked)
    # It writes the load's keys, and compacts with the options of the measurement.
    following = steps[list(steps)[len(loads)]].flags
    entry = {name: value for name, value in steps[loads[-1]].flags.items() if name in (engine.keys_flag, "key_size")}
    of_data = {
        name: value
        for name, value in following.items()
        if name not in scenario.flags and name in steps[loads[-1]].flags
    }
    pairs = list(scenario.steps.items())
    pairs.insert(list(scenario.steps).index(loads[-1]) + 1, (SETTLE, Step(timed=False, flags=of_data | entry | flags)))
    changes = list(scenario.changes)
    if asked != scenario.settle:
        changes.append(Deviation.of(SETTLE, "no", settings.settle, Because.YOU_SET_IT()))
    return scenario.but(steps=dict(pairs), changes=tuple(changes))
