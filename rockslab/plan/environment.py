"""A stored run holds no secret of a step's `env`. To resume or repeat the run, they are read from its scenarios."""

from collections.abc import Iterable

from rockslab import redaction
from rockslab.engines.engine import Work
from rockslab.errors import LabError
from rockslab.plan.model import Series
from rockslab.plan.request import Request
from rockslab.request.catalog import select

HiddenValues = dict[str, dict[str, dict[str, str]]]
"""By scenario, step and the variable's name."""


def hidden_values(request: Request, works: Iterable[Work]) -> HiddenValues:
    """It refuses a run whose scenario files no longer have them."""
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
