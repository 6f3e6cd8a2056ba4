"""`settle`: an untimed step between the load and the measurement, so that reads do not time the load's compactions."""

from itertools import takewhile

from rockslab import values
from rockslab.engines import engine_named
from rockslab.errors import LabError
from rockslab.scenario.deviation import Deviation
from rockslab.scenario.model import Scenario, Step, read_settle
from rockslab.scenario.settings import Settings

SETTLE = "settle"


def with_settling(scenario: Scenario, settings: Settings) -> Scenario:
    """The step follows the loads at the start of the scenario's own engine."""
    asked = read_settle(settings.settle) if settings.settle else scenario.settle
    engine, steps = engine_named(scenario.engine), scenario.steps_of(scenario.engine)
    if asked is None:
        return scenario
    loads = list(takewhile(lambda name: not steps[name].timed or engine.is_load(steps[name].flags), steps))
    keys = max((values.count(steps[name].flags.get(engine.keys_flag or "", 1_000_000)) for name in loads), default=0)
    flags = engine.settling(keys, asked)
    if not (flags and loads and len(loads) < len(steps)) or SETTLE in scenario.steps:
        raise LabError(
            "`settle` needs a db_bench scenario with a load and then a measurement, and no step of that name. "
            "Leave `settle` out for this one."
        )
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
        changes.append(Deviation(what=SETTLE, published="no", ours=settings.settle, reason="you set it"))
    return scenario.but(steps=dict(pairs), changes=tuple(changes))
