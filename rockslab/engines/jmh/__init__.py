"""RocksJava's ways of reading, timed by the JMH suite in drivers/jmh."""

import re
from pathlib import Path
from typing import Any

from rockslab.build.pin import Pin, known_release
from rockslab.build.recipe import Build, Recipe
from rockslab.engines.abilities import Parses, Progress, ShowsProgress, SkipsSteps
from rockslab.engines.engine import DataUse, Engine, Needs, Placement, RatePatterns, Work
from rockslab.engines.jmh import commands, measure, output
from rockslab.engines.jmh.matrix import Matrix, normalise
from rockslab.engines.jmh.recipes import JmhVariables, joined_recipe
from rockslab.engines.raw import Command, RawStep, Reading
from rockslab.findings import Finding
from rockslab.findings.deviations import Deviation
from rockslab.request.settings import Settings
from rockslab.request.variables import COMPILING, KEYS, Feature


class Jmh(Engine, SkipsSteps, ShowsProgress, Parses):
    duration_flag = "duration"
    threads_flag = "threads"
    variables = JmhVariables
    reads_extra = True
    unswept_flags = re.compile("(?!threads$).*")  # JMH multiplies out all other lists by itself.
    wants_baseline = False  # It reads a few cached keys.
    compares_builds = True
    signs = ("score", " thrpt ", " avgt ", " sample ", " ss ", '"benchmark"', '"jmhversion"')

    def recipe(self, pin: Pin, settings: Settings) -> Recipe:
        return joined_recipe(pin, settings.of(JmhVariables).rocksdbjni)

    def features(self, steps: list[dict[str, str]], settings: Settings) -> set[Feature]:
        features = super().features(steps, settings) | {KEYS}
        are_releases = all(name == "published" or ("." in name and known_release(name)) for name in settings.rocksdb)
        origin = settings.of(JmhVariables).rocksdbjni
        takes_released_jars = origin == "release" or (not origin and are_releases and not settings.rocksdb_repo)
        return features - {COMPILING} if takes_released_jars else features

    def normalise(self, flags: dict[str, str]) -> dict[str, str]:
        return normalise(flags)

    def is_load(self, flags: dict[str, str]) -> bool:
        return False

    def data_use(self, flags: dict[str, str]) -> DataUse:
        return "replaces"

    def why_unable(self, flags: dict[str, str], pin: Pin, build: Build) -> Finding | None:
        return commands.why_unable(flags, pin, build)

    def rate_patterns(self, flags: dict[str, str]) -> RatePatterns:
        """Each benchmark ends with its score, and with the error of that if it had several iterations."""
        matrix = Matrix.read(flags | {"threads": "1"}, "flags")
        results = sum(len(matrix.benchmarks(data)) for data in matrix.data_sets())
        return RatePatterns(result=r"  (?P<rate>\d+\.\d+) (?:\S+ \S+ )?ops/s", results=results)

    def needs(self, work: Work) -> Needs:
        return commands.needs(work)

    def commands(self, work: Work, placement: Placement) -> tuple[list[Command], list[Deviation]]:
        return commands.plan(work, placement)

    def progress(self, command: Command, seconds: float, stdout: str, stderr: str) -> Progress:
        return measure.progress(stdout)

    def measure(self, raw: RawStep, earlier: list[RawStep]) -> list[Reading]:
        return measure.readings(raw)

    def parse(self, path: Path) -> list[dict[str, Any]]:
        return [score.plain() for score in output.read_file(path)]


ENGINE = Jmh()
