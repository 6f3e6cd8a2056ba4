"""`precondition` in a run of RocksDB: the disk baseline fills the volume, and writes until the drive is steady."""

from collections.abc import Sequence

from rockslab.engines.abilities import TargetedWork
from rockslab.engines.engine import Work
from rockslab.engines.preconditioning import PreconditionVariables
from rockslab.errors import LabError
from rockslab.plan.facts import Facts
from rockslab.plan.on_host import spread
from rockslab.request.model import BASELINE
from rockslab.request.settings import Settings


def preconditions(settings: Settings) -> bool:
    return settings.of(PreconditionVariables).precondition


def baseline_settings(settings: Settings) -> Settings:
    """No other variable changes it."""
    return Settings(size=settings.size, engine_variables={"precondition": True} if preconditions(settings) else {})


def refuse_unfit_volumes(works: Sequence[Work], facts: Facts) -> None:
    baselines = [work for work in works if work.scenario.name == BASELINE and preconditions(work.settings)]
    for work, _ in spread(baselines, facts):
        assert isinstance(work, TargetedWork)
        volume = next(volume for volume in facts.volumes if volume.path == work.target.path)
        if not work.target.dedicated:
            raise LabError(
                f"`precondition` fills the whole volume, and the lab did not make {volume.path}. Nothing was changed.\n"
                "Name its drives in `storage`, or leave `precondition` out."
            )
        if volume.path in facts.tuning.trimmed or "discard" in volume.options.split(","):
            raise LabError(
                f"{volume.path} is trimmed, which would undo `precondition`. Nothing was changed.\n"
                "Take out `trim` in `tuning` and the mount option `discard`, or leave `precondition` out."
            )
