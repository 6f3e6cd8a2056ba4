"""LevelDB's own db_bench, for the loads and overwrites that RocksDB was first compared with."""

import re
from contextlib import suppress

from rockslab.build.pin import Pin
from rockslab.build.recipe import Build, Recipe
from rockslab.engines import abilities
from rockslab.engines.abilities import Footprint, Progress
from rockslab.engines.engine import DataUse, Engine, Needs, Placement, RatePatterns, Work
from rockslab.engines.leveldb import commands, measure, program, sizes, workload
from rockslab.engines.leveldb.variables import LevelDbVariables
from rockslab.engines.raw import Command, RawStep, Reading
from rockslab.errors import LabError
from rockslab.findings.deviations import Deviation
from rockslab.request.settings import Settings


class LevelDb(
    Engine,
    abilities.VetsBuilds,
    abilities.VetsWork,
    abilities.Scales,
    abilities.SetsFlags,
    abilities.Settles,
    abilities.CachesData,
    abilities.ShowsProgress,
    abilities.Imports,
):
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

    def rescale(self, steps: list[dict[str, str]], scale: float) -> list[dict[str, str]]:
        return sizes.rescale(steps, scale)

    def writes(self, flags: dict[str, str], settings: Settings) -> bool:
        """Beside readers, the writer's rate is not printed, so nothing would count the wait after it."""
        return flags.get("benchmarks") not in workload.READS

    def settling(self, work: Work, loaded: dict[str, str], following: dict[str, str]) -> dict[str, str]:
        return loaded | workload.WAITING

    def footprint(self, work: Work, step: str) -> Footprint:
        return sizes.footprint(work, step)

    def is_load(self, flags: dict[str, str]) -> bool:
        return flags.get("benchmarks", "").startswith("fill")

    def data_use(self, flags: dict[str, str]) -> DataUse:
        if flags.get("use_existing_db") != "1":
            return "replaces"
        only_reads = flags.get("benchmarks") == "readrandom" and not workload.Workload(flags).settles
        return "reads" if only_reads else "changes"

    def rate_patterns(self, flags: dict[str, str]) -> RatePatterns:
        """micros/op is the mean time of one thread. Before a host has chosen the count, `threads` can be a word."""
        threads = flags.get("threads", "")
        per_time = 1e6 * (int(threads) if threads.isdigit() else 1)
        result = r"(?:fill|overwrite)\w* *: *(?P<time>[\d.]+) micros/op"
        return RatePatterns(result=result, per_time=per_time, pays_for_drain=True)

    def needs(self, work: Work) -> Needs:
        return sizes.needs(work)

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
