"""RocksDB's db_bench, from release 2.6 on."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from rockslab.build.pin import Pin
from rockslab.build.recipe import Build, Recipe, rocksdb_recipe
from rockslab.engines import abilities
from rockslab.engines.abilities import Demand, Footprint, Progress
from rockslab.engines.db_bench import (
    caching,
    commands,
    guards,
    measure,
    option_flags,
    output,
    program,
    replay,
    report_tsv,
    sizes,
    support,
    trace,
    waiting,
    watching,
    workload,
)
from rockslab.engines.db_bench.variables import DbBenchVariables
from rockslab.engines.db_bench.workload import Workload
from rockslab.engines.engine import DataUse, Needs, Placement, RatePatterns, Work
from rockslab.engines.pasted import clean_blocks, clean_lines
from rockslab.engines.raw import Command, RawStep, Reading, Timeline
from rockslab.engines.rocksdb import value_size
from rockslab.engines.rocksdb.engine import RocksDbEngine
from rockslab.findings import Finding
from rockslab.findings.deviations import Deviation
from rockslab.request.settings import Settings
from rockslab.request.variables import COMPILING, Feature


class DbBench(
    RocksDbEngine,
    abilities.VetsWork,
    abilities.SkipsSteps,
    abilities.Scales,
    abilities.SetsFlags,
    abilities.SharesLoads,
    abilities.Settles,
    abilities.CachesData,
    abilities.Replays,
    abilities.ShowsProgress,
    abilities.Diagnosable,
    abilities.HasOwnClock,
    abilities.Parses,
):
    keys_flag = "num"
    duration_flag = "duration"
    threads_flag = "threads"
    unswept_flags = re.compile("|".join([*workload.LISTS, ".*_uri"]))
    pacing_flags = ("benchmark_write_rate_limit", "sine_write_rate")
    variables = DbBenchVariables
    immutable_files = (".sst", ".blob")
    signs = ("micros/op", "ops_sec", "ops/sec", "ops sec")

    def recipe(self, pin: Pin, settings: Settings) -> Recipe:
        return rocksdb_recipe(pin)

    def features(self, steps: list[dict[str, str]], settings: Settings) -> set[Feature]:
        features = super().features(steps, settings)
        if [name.lower() for name in settings.rocksdb] == ["system"]:
            features.discard(COMPILING)
        return replay.with_replay(features, steps, settings)

    def normalise(self, flags: dict[str, str]) -> dict[str, str]:
        return program.normalise(flags)

    def is_load(self, flags: dict[str, str]) -> bool:
        return Workload(flags).is_load

    def data_use(self, flags: dict[str, str]) -> DataUse:
        load = Workload(flags)
        if not load.number("use_existing_db"):
            return "replaces"
        if load.settles:
            return "changes"
        return "changes" if any(load.writes_of(turn.benchmark) != "-" for turn in load.turns) else "reads"

    def needs(self, work: Work) -> Needs:
        return sizes.needs(work)

    def commands(self, work: Work, placement: Placement) -> tuple[list[Command], list[Deviation]]:
        return commands.plan(work, placement)

    def rate_patterns(self, flags: dict[str, str]) -> RatePatterns | None:
        return watching.rate_patterns(Workload(flags))

    def measure(self, raw: RawStep, earlier: list[RawStep]) -> list[Reading]:
        return measure.readings(raw, earlier)

    # The abilities.

    def refuse_to_run(self, work: Work) -> None:
        replay.refuse_missing_trace(work)

    def why_unable(self, flags: dict[str, str], pin: Pin, build: Build) -> Finding | None:
        return support.why_unable(Workload(flags), program.program_of(pin, build))

    def rescale(self, steps: list[dict[str, str]], scale: float) -> list[dict[str, str]]:
        return sizes.rescale(steps, scale)

    def overrides(self, settings: Settings) -> dict[str, str]:
        return program.normalise(value_size.as_flag(settings))

    def flags_that_shape_data(self, flags: dict[str, str]) -> dict[str, str] | None:
        """A plug-in may keep the database where the lab cannot copy it."""
        if flags.keys() & guards.PLUG_INS:
            return None
        return {name: value for name, value in flags.items() if name not in workload.OF_READING}

    def writes(self, flags: dict[str, str], settings: Settings) -> bool:
        """The time of a replay is that of one long operation, which db_bench does not divide into reads and writes."""
        load = Workload(flags)
        return load.writes and "replay" not in load.measured

    def settling(self, work: Work, loaded: dict[str, str], following: dict[str, str]) -> dict[str, str] | None:
        return waiting.settling(work, loaded, following)

    def overwriting(self, settling: dict[str, str], share: float) -> dict[str, str]:
        return waiting.overwriting(settling, share)

    def footprint(self, work: Work, step: str) -> Footprint:
        return caching.footprint(work, step)

    def direct_reads(self, work: Work, step: str, cache_bytes: int, pins: Iterable[Pin]) -> dict[str, str] | None:
        return caching.direct_reads(work, step, cache_bytes, pins)

    def buffered_reads(self, work: Work, step: str) -> dict[str, str] | None:
        return caching.buffered_reads(work, step)

    def inputs(self, settings: Settings) -> list[Recipe]:
        return [trace.recipe(path)] if (path := trace.path_in(settings)) else []

    def own_database(self, settings: Settings) -> str:
        return replay.database_in(settings)

    def progress(self, command: Command, seconds: float, stdout: str, stderr: str) -> Progress:
        return watching.progress(Workload(command.flags), seconds, stderr)

    def demand(self, flags: dict[str, str], benchmark: str = "") -> Demand | None:
        return watching.demand(Workload(flags), benchmark)

    def throughput_over_time(self, raw: RawStep, timeline: Timeline) -> tuple[float, Timeline]:
        return watching.clock_start(raw), watching.reported_rates(raw) or timeline

    def stalls_over_time(self, raw: RawStep) -> dict[str, Timeline]:
        return watching.counted_stalls(raw)

    def options_in_force(self, raw_folder: Path, flags: dict[str, str], build: Build) -> dict[str, str]:
        """RocksDB's file leaves some out, such as the block cache. Those whose default has drifted are added."""
        if not (raw_folder / "OPTIONS").is_file():
            return {}
        options = dict(super().options_in_force(raw_folder, flags, build))
        known = flags.keys() | {name.rpartition(".")[2] for name in options}
        for flag, default in program.drifted_defaults(build).items():
            if flag not in known:
                options[f"--{flag}"] = default
        return options

    def only_sets_options(self, flag: str) -> bool:
        return flag == "options_file" or (bool(option_flags.option_of(flag)) and flag not in option_flags.UNRECORDED)

    def parse(self, path: Path) -> Iterator[dict[str, Any]]:
        """What benchmark.sh prints has each result twice, and its table says less."""
        results = output.results(output.pieces(clean_blocks(path)))
        first = next(results, None)
        return chain([first], results) if first else report_tsv.results(clean_lines(path, keep_tabs=True))


ENGINE = DbBench()
