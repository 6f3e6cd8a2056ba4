"""RocksDB's db_bench, from release 2.6 on."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from rockslab.build.pin import Pin
from rockslab.build.recipe import Build, Recipe, rocksdb_recipe
from rockslab.engines.db_bench import (
    commands,
    demand,
    guards,
    measure,
    output,
    program,
    replay,
    report_tsv,
    sizes,
    support,
    trace,
    workload,
)
from rockslab.engines.db_bench.rates import patterns
from rockslab.engines.db_bench.timeline import clock_start, reported
from rockslab.engines.db_bench.variables import DbBenchVariables
from rockslab.engines.demand import Demand
from rockslab.engines.engine import DataUse, Engine, Needs, Placement, Progress, Work
from rockslab.engines.pasted import clean_blocks, clean_lines
from rockslab.engines.rates import RatePatterns
from rockslab.engines.raw import Command, RawStep, Reading, Timeline
from rockslab.findings.deviations import Deviation
from rockslab.request.settings import Settings
from rockslab.request.variables import Feature


class DbBench(Engine):
    keys_flag = "num"
    duration_flag = "duration"
    threads_flag = "threads"
    variables = DbBenchVariables
    immutable_files = (".sst", ".blob")
    signs = ("micros/op", "ops_sec", "ops/sec", "ops sec")

    def recipe(self, pin: Pin, settings: Settings) -> Recipe:
        return rocksdb_recipe(pin)

    def features(self, steps: list[dict[str, str]], settings: Settings) -> set[Feature]:
        return replay.with_replay(super().features(steps, settings), steps, settings)

    def inputs(self, settings: Settings) -> list[Recipe]:
        return [trace.recipe(path)] if (path := trace.path_in(settings)) else []

    def own_database(self, settings: Settings) -> str:
        return replay.database_in(settings)

    def vet(self, build: Build) -> None:
        program.vet(build)

    def normalise(self, flags: dict[str, str]) -> dict[str, str]:
        return program.normalise(flags)

    def sweeps(self, flag: str) -> bool:
        return flag not in workload.LISTS and not flag.endswith("_uri")

    def flags_that_shape_data(self, flags: dict[str, str]) -> dict[str, str] | None:
        """A plug-in may keep the database where the lab cannot copy it."""
        if flags.keys() & guards.PLUG_INS:
            return None
        return {name: value for name, value in flags.items() if name not in workload.OF_READING}

    def rescale(self, flags: dict[str, str], scale: float) -> dict[str, str]:
        return sizes.rescale(flags, scale)

    def is_load(self, flags: dict[str, str]) -> bool:
        return workload.Workload(flags).is_load

    def data_use(self, flags: dict[str, str]) -> DataUse:
        load = workload.Workload(flags)
        if not load.number("use_existing_db"):
            return "replaces"
        return "changes" if any(load.writes_of(turn.benchmark) != "-" for turn in load.turns) else "reads"

    def demand(self, flags: dict[str, str], benchmark: str = "") -> Demand | None:
        return demand.of_flags(flags, benchmark)

    def rate_patterns(self, flags: dict[str, str]) -> RatePatterns | None:
        return patterns(workload.Workload(flags))

    def why_unable(self, flags: dict[str, str], pin: Pin, build: Build) -> str | None:
        return support.why_unable(workload.Workload(flags), program.program_of(pin, build))

    def needs(self, work: Work) -> Needs:
        return sizes.needs(work)

    def commands(self, work: Work, placement: Placement) -> tuple[list[Command], list[Deviation]]:
        return commands.plan(work, placement)

    def unwritten_options(self, flags: dict[str, str], build: Build) -> dict[str, str]:
        described = (line.split() for line in build.facts.get("flag", "").splitlines())
        drifted = program.drifted_defaults() - flags.keys()
        return {words[0]: words[2] for words in described if len(words) == 3 and words[0] in drifted}

    def refuse_to_run(self, work: Work) -> None:
        replay.refuse_missing_trace(work)

    def settling(self, keys: int, overwrite: float) -> dict[str, str]:
        writes = {"writes": str(max(1, round(keys * overwrite)))} if overwrite else {}
        benchmarks = f"{'overwrite,' if overwrite else ''}flush,waitforcompaction"
        return {"benchmarks": benchmarks, "use_existing_db": "1", "threads": "1", "duration": "0", "sync": "0"} | writes

    def progress(self, command: Command, seconds: float, stdout: str, stderr: str) -> Progress:
        return measure.progress(command, seconds, stderr)

    def measure(self, raw: RawStep, earlier: list[RawStep]) -> list[Reading]:
        return measure.readings(raw, earlier)

    def throughput_over_time(self, raw: RawStep, timeline: Timeline) -> tuple[float, Timeline]:
        return clock_start(raw), reported(raw) or timeline

    def parse(self, path: Path) -> Iterator[dict[str, Any]]:
        """What benchmark.sh prints has each result twice, and its table says less."""
        found = output.results(output.pieces(clean_blocks(path)))
        first = next(found, None)
        return chain([first], found) if first else report_tsv.results(clean_lines(path, keep_tabs=True))


ENGINE = DbBench()
