"""The lab's own paced, verified mix of requests: drivers/paced."""

from pathlib import Path
from typing import Any

from rockslab.build.pin import Pin
from rockslab.build.recipe import Build, Recipe
from rockslab.engines.db_bench import program
from rockslab.engines.demand import Demand
from rockslab.engines.engine import Engine, Needs, Placement, Progress, Work
from rockslab.engines.paced import commands, demand, measure, progress, rates, recipe, sizes
from rockslab.engines.paced.flags import PacedVariables, normalise
from rockslab.engines.rates import RatePatterns
from rockslab.engines.raw import Command, RawStep, Reading
from rockslab.findings.deviations import Deviation
from rockslab.request.settings import Settings


class Paced(Engine):
    keys_flag = "keys"
    duration_flag = "duration"
    threads_flag = "threads"
    variables = PacedVariables
    reads_extra = True
    signs = ("record",)

    def recipe(self, pin: Pin, settings: Settings) -> Recipe:
        return recipe.driver_recipe(pin)

    def vet(self, build: Build) -> None:
        for rocksdb in build.needs:
            program.vet(rocksdb)

    def normalise(self, flags: dict[str, str]) -> dict[str, str]:
        return normalise(flags)

    def sweeps(self, flag: str) -> bool:
        return not flag.startswith("options") and flag != "mix"

    def is_load(self, flags: dict[str, str]) -> bool:
        return False

    def demand(self, flags: dict[str, str], benchmark: str = "") -> Demand:
        return demand.of_flags(flags)

    def rate_patterns(self, flags: dict[str, str]) -> RatePatterns:
        return rates.patterns(flags)

    def refuse_to_run(self, work: Work) -> None:
        rates.refuse_rules_on_a_curve(work)

    def needs(self, work: Work) -> Needs:
        return sizes.needs(work)

    def commands(self, work: Work, placement: Placement) -> tuple[list[Command], list[Deviation]]:
        return commands.plan(work, placement)

    def progress(self, command: Command, seconds: float, stdout: str, stderr: str) -> Progress:
        return progress.progress(command, stderr)

    def measure(self, raw: RawStep, earlier: list[RawStep]) -> list[Reading]:
        return measure.readings(raw)

    def parse(self, path: Path) -> list[dict[str, Any]]:
        return measure.parse(path)


ENGINE = Paced()
