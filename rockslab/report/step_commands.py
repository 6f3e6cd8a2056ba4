"""The commands that led to a measurement, as the page lists them."""

from typing import NamedTuple

from rockslab.findings.deviations import Deviation
from rockslab.results.model import Measurement, Results

_MOST_EARLIER_STEPS = 8


class Lead(NamedTuple):
    """What led to a measurement."""

    commands: list[tuple[str, ...]]
    deviations: list[Deviation]
    named_steps: list[str]
    """In a long series, the earlier timed steps. The page lists their commands under their own names."""


def lead_of(results: Results, measurement: Measurement) -> Lead:
    record = next(host.record for host in results.hosts if host.name == measurement.host)
    if not record:
        return Lead(list(measurement.commands), list(measurement.deviations), [])
    series = next(
        each for each in record.plan.series if measurement.commands[-1] in (s.whole_argv for s in each.steps.values())
    )
    steps = list(series.steps.values())
    position = len(measurement.commands) + measurement.commands_left_out
    earlier = steps[: position - 1]
    named = [command.step for command in earlier if command.timed and len(earlier) > _MOST_EARLIER_STEPS]
    shown = [command.whole_argv for command in earlier if not (named and command.timed)]
    # The run deleted its database directories, so the commands start by creating them again.
    folders = [f"{place.path}/db" for place in series.places.values()]
    commands = [*([("mkdir", "-p", *folders)] if folders else []), *shown, measurement.commands[-1]]
    elsewhere = {f"{step})" for step in named} | {f"{later.step})" for later in steps[position:]}
    deviations = [
        found
        for found in measurement.deviations
        if found.effect != "none" or found.what.partition(" (")[2] not in elsewhere
    ]
    return Lead(commands, deviations, named)
