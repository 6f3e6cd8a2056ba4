"""The extra repeat that `profile=cpu` adds. A plan keeps it apart from the measured series."""

from collections.abc import Sequence

from rockslab.engines import measures_storage
from rockslab.engines.raw import Command
from rockslab.errors import LabError
from rockslab.plan.facts import Facts
from rockslab.plan.model import Series

PROFILE = "cpu_profile"
# A sample takes about 200 bytes on the host, and this many tell apart shares of 0.1%.
_WANTED_SAMPLES = 200_000
_LOWEST_HZ, _HIGHEST_HZ = 9, 999


def profiled_repeat(measured: Sequence[Series], facts: Facts) -> tuple[Series, ...]:
    """The first repeat again, with the same seeds, and with each timed step under perf."""
    chosen = [
        series for series in measured if series.repeat == 1 and not series.trial and not measures_storage(series.engine)
    ]
    if not chosen:
        raise LabError("profile=cpu profiles a database, but these scenarios measure only storage. Leave it out.")
    return tuple(_profiled(series, facts) for series in chosen)


def _profiled(series: Series, facts: Facts) -> Series:
    steps = {
        f"profile-{name}": _under_perf(command, series, facts) if command.timed else command
        for name, command in series.steps.items()
    }
    load = series.shared_load and series.shared_load.but(name=f"profile-{series.shared_load.name}")
    return series.but(steps=steps, shared_load=load)


def _under_perf(command: Command, series: Series, facts: Facts) -> Command:
    """A long step on a large host is sampled less often, so that its recording stays small."""
    seconds = series.guessed_seconds / sum(step.timed for step in series.steps.values())
    frequency_hz = int(_WANTED_SAMPLES / max(1, seconds * facts.usable_threads))
    # An odd frequency does not keep step with a timer of the program.
    arguments = {"frequency_hz": min(_HIGHEST_HZ, max(_LOWEST_HZ, frequency_hz)) | 1}
    return command.but(conditions=command.conditions | {PROFILE: arguments})
