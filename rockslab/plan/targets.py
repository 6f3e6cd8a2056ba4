"""Which works a host does. A work that measures storage is done once for each of the host's targets."""

from collections.abc import Iterable, Iterator

from rockslab.engines.abilities import TargetedWork
from rockslab.engines.engine import Work
from rockslab.plan.cores import on_cores_of
from rockslab.plan.facts import Facts
from rockslab.plan.model import Series
from rockslab.plan.request import BASELINE
from rockslab.plan.storage import Choice


def spread(works: Iterable[Work], facts: Facts) -> Iterator[tuple[Work, Facts]]:
    """Each work that this host does, with facts that offer it the right volume first."""
    for work in (on_cores_of(work, facts) for work in works if not work.hosts or facts.name in work.hosts):
        if facts.own_database_bytes:
            work = work.but(own_database_bytes=facts.own_database_bytes)
        targets = [target for target in facts.targets if target.scenario == work.scenario.name]
        if work.engine != work.scenario.engine or (not targets and work.scenario.name != BASELINE):
            yield work, facts
            continue
        for target in targets:
            aimed = TargetedWork(**dict(work), target=target)
            if target.drive:
                yield aimed, facts
                continue
            volume = next(volume for volume in facts.volumes if volume.path == target.path)
            scenario = work.scenario.but(storage={"data": volume.promised_kind or Choice(volume).kind})
            yield aimed.but(scenario=scenario), facts.but(volumes=(volume.but(offer="data_dir"), *facts.volumes))


def on_drives_as_now(series: Series, facts: Facts) -> Series:
    """A stored series, with what the guard has seen of its raw drive today, and with today's confirmations."""
    drives = {target.drive["device"]: target.drive for target in facts.targets if target.drive}
    steps = {}
    for name, command in series.steps.items():
        if then := command.conditions.get("raw_drive"):
            command = command.but(conditions=command.conditions | {"raw_drive": drives[then["device"]]})
        steps[name] = command
    return series.but(steps=steps)
