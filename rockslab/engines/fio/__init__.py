"""fio: what the storage gives with no database on it. docs/hardware.md is the guide."""

from pathlib import Path
from typing import Any

from rockslab.build.pin import Pin
from rockslab.build.recipe import Build, Recipe
from rockslab.engines.abilities import MeasuresStorage, Parses, Progress, ShowsProgress, Target, VetsBuilds
from rockslab.engines.engine import Engine, Needs, Placement, RatePatterns, Work
from rockslab.engines.fio import commands, measure, options, output, text_output
from rockslab.engines.fio.thresholds import read_thresholds
from rockslab.engines.pasted import clean_lines
from rockslab.engines.preconditioning import PreconditionVariables
from rockslab.engines.raw import Command, RawStep, Reading
from rockslab.errors import LabError
from rockslab.findings.deviations import Deviation
from rockslab.request.settings import Settings
from rockslab.request.variables import COMPILING, QUALIFYING, THREADS, Feature


class Fio(Engine, VetsBuilds, MeasuresStorage, ShowsProgress, Parses):
    duration_flag = "runtime"
    variables = PreconditionVariables
    measures_rocksdb = wants_baseline = False
    signs = ("fio", "groupid=")

    def recipe(self, pin: Pin, settings: Settings) -> Recipe:
        return Recipe(name="fio", title="fio", requires=("fio", "fio-libaio"))

    def features(self, steps: list[dict[str, str]], settings: Settings) -> set[Feature]:
        """`threads` sets the jobs of the random steps."""
        is_random = any((flags | settings.flags).get("rw", "").startswith("rand") for flags in steps)
        features = (super().features(steps, settings) - {COMPILING}) | {QUALIFYING}
        return features | {THREADS} if is_random else features

    def vet(self, build: Build) -> None:
        major, minor = map(int, build.facts["version"].split(".")[:2])
        if (major, minor) < (3, 5):
            raise LabError(f"fio {build.facts['version']} does not time fsync. Install fio 3.5 or later.")

    def normalise(self, flags: dict[str, str]) -> dict[str, str]:
        return options.normalise(flags)

    def with_thresholds(self, targets: list[Target], given: object, steps: list[str]) -> list[Target]:
        limits = read_thresholds(given, targets, steps)
        return [target.but(thresholds=limit) for target, limit in zip(targets, limits, strict=True)]

    def rate_patterns(self, flags: dict[str, str]) -> RatePatterns:
        """A direction in which fio did nothing has a rate of 0, which the runner leaves out."""
        return RatePatterns(result=r' +"iops" : (?P<rate>[\d.]+)')

    def needs(self, work: Work) -> Needs:
        return commands.needs(work)

    def commands(self, work: Work, placement: Placement) -> tuple[list[Command], list[Deviation]]:
        return commands.plan(work, placement)

    def progress(self, command: Command, seconds: float, stdout: str, stderr: str) -> Progress:
        if "runtime" not in command.flags or "steady_state" in command.conditions:
            return Progress()
        return Progress(seconds / (int(command.flags["runtime"]) + int(command.flags.get("ramp_time", 0))))

    def measure(self, raw: RawStep, earlier: list[RawStep]) -> list[Reading]:
        return [measure.reading(raw, earlier)]

    def parse(self, path: Path) -> list[dict[str, Any]]:
        return output.results(clean_lines(path)) or text_output.results(clean_lines(path))


ENGINE = Fio()
