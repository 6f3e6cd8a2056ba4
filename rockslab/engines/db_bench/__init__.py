"""RocksDB's db_bench, from release 2.6 on."""

from pathlib import Path
from typing import Any

from rockslab.build.pin import Pin
from rockslab.build.recipe import Build, Recipe, rocksdb_recipe
from rockslab.engines.db_bench import commands, measure, output, program, sizes, workload
from rockslab.engines.engine import Engine, Needs, Progress, Setting, Work
from rockslab.engines.pasted import clean_lines
from rockslab.engines.raw import Command, RawStep, Reading
from rockslab.scenario.deviation import Deviation
from rockslab.scenario.settings import Settings


class DbBench(Engine):
    keys_flag = "num"
    duration_flag = "duration"
    threads_flag = "threads"

    def recipe(self, pin: Pin, settings: Settings) -> Recipe:
        return rocksdb_recipe(pin)

    def vet(self, build: Build) -> None:
        program.vet(build)

    def normalise(self, flags: dict[str, str]) -> dict[str, str]:
        return program.normalise(flags)

    def rescale(self, flags: dict[str, str], scale: float) -> dict[str, str]:
        return sizes.rescale(flags, scale)

    def is_load(self, flags: dict[str, str]) -> bool:
        return workload.Workload(flags).is_load

    def needs(self, work: Work) -> Needs:
        return sizes.needs(work)

    def commands(self, work: Work, setting: Setting) -> tuple[list[Command], list[Deviation]]:
        return commands.plan(work, setting)

    def progress(self, command: Command, seconds: float, stdout: str, stderr: str) -> Progress:
        return measure.progress(command, seconds, stderr)

    def measure(self, raw: RawStep, earlier: list[RawStep]) -> list[Reading]:
        return measure.readings(raw, earlier)

    def parse(self, path: Path) -> list[dict[str, Any]]:
        return list(output.results(clean_lines(path)))


ENGINE = DbBench()
