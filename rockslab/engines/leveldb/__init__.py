"""LevelDB's own db_bench, for the loads and overwrites that RocksDB was first compared with."""

import re
from contextlib import suppress

from rockslab.build.pin import Pin
from rockslab.build.recipe import Build, Recipe
from rockslab.engines.abilities import Imports, Progress, Scales, SetsFlags, ShowsProgress, VetsBuilds, VetsWork
from rockslab.engines.engine import DataUse, Engine, Needs, Placement, RatePatterns, Work
from rockslab.engines.leveldb import commands, measure, program, workload
from rockslab.engines.leveldb.variables import LevelDbVariables
from rockslab.engines.raw import Command, RawStep, Reading
from rockslab.errors import LabError
from rockslab.findings.deviations import Deviation
from rockslab.request.settings import Settings


class LevelDb(Engine, VetsBuilds, VetsWork, Scales, SetsFlags, ShowsProgress, Imports):
    """It has no `parse`, since the db_bench engine's reads LevelDB's output too."""

    keys_flag = "num"
    threads_flag = "threads"
    unswept_flags = re.compile("benchmarks")
    variables = LevelDbVariables
    measures_rocksdb = False

    def recipe(self, pin: Pin, settings: Settings) -> Recipe:
        return program.recipe(settings)

    def vet(self, build: Build) -> None:
        program.vet(build)

    def normalise(self, flags: dict[str, str]) -> dict[str, str]:
        return workload.normalise(flags)

    def overrides(self, settings: Settings) -> dict[str, str]:
        return workload.overrides(settings)

    def rescale(self, flags: dict[str, str], scale: float) -> dict[str, str]:
        return commands.rescale(flags, scale)

    def is_load(self, flags: dict[str, str]) -> bool:
        return flags.get("benchmarks", "").startswith("fill")

    def data_use(self, flags: dict[str, str]) -> DataUse:
        if flags.get("use_existing_db") != "1":
            return "replaces"
        return "reads" if flags.get("benchmarks") == "readrandom" else "changes"

    def rate_patterns(self, flags: dict[str, str]) -> RatePatterns:
        """micros/op is the mean time of one thread. Before a host has chosen the count, `threads` can be a word."""
        threads = flags.get("threads", "")
        per_time = 1e6 * (int(threads) if threads.isdigit() else 1)
        return RatePatterns(result=r"(?:fill|overwrite)\w* *: *(?P<time>[\d.]+) micros/op", per_time=per_time)

    def needs(self, work: Work) -> Needs:
        return commands.needs(work)

    def commands(self, work: Work, placement: Placement) -> tuple[list[Command], list[Deviation]]:
        return commands.plan(work, placement)

    def refuse_to_run(self, work: Work) -> None:
        commands.refuse_missing_load(work)

    def recognises(self, version: str | None, names: list[str], steps: list[dict[str, str]]) -> bool:
        if version:
            return version.startswith("1.")  # RocksDB 2 and 3 also called themselves LevelDB.
        with suppress(LabError):
            return any("leveldb" in name.lower() for name in names) and all(self.normalise(flags) for flags in steps)
        return False

    def progress(self, command: Command, seconds: float, stdout: str, stderr: str) -> Progress:
        return measure.progress(command, seconds, stderr)

    def measure(self, raw: RawStep, earlier: list[RawStep]) -> list[Reading]:
        return measure.readings(raw)


ENGINE = LevelDb()
