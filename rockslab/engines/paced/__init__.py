"""The lab's own paced, verified mix of requests: drivers/paced."""

import re
from collections.abc import Iterable
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rockslab.build.pin import Pin, known_release
from rockslab.build.recipe import Recipe, rocksdb_recipe
from rockslab.build.releases import Version, version_of
from rockslab.engines.abilities import (
    CachesData,
    Copies,
    Copy,
    Demand,
    Diagnosable,
    Drains,
    Footprint,
    Parses,
    Progress,
    Scales,
    SearchesForRates,
    SharesLoads,
    ShowsProgress,
    VetsWork,
)
from rockslab.engines.engine import Needs, Placement, RatePatterns, Work
from rockslab.engines.paced import commands, measure, sizes
from rockslab.engines.paced.flags import SUSTAINED, Flags, PacedVariables, normalise, only_loads, timing
from rockslab.engines.paced.step import OF_THE_WORKLOAD, paced_steps, with_variables
from rockslab.engines.raw import Command, RawStep, Reading
from rockslab.engines.rocksdb.engine import RocksDbEngine
from rockslab.errors import LabError, Unsupported
from rockslab.findings.deviations import Deviation
from rockslab.request.settings import Settings

if TYPE_CHECKING:
    from rockslab.engines.rocksdb.log_summary.model import ColumnFamily, LogSummary

_WITH_THE_SYSTEMS_ROCKSDB = ("g++", "awk", "librocksdb", "gflags", "jemalloc", "zlib")
_NO_STALLS = (
    ";level0_slowdown_writes_trigger=1000;level0_stop_writes_trigger=1000;max_write_buffer_number=16;"
    "soft_pending_compaction_bytes_limit=0;hard_pending_compaction_bytes_limit=0"
)


class Paced(
    RocksDbEngine,
    VetsWork,
    Scales,
    SharesLoads,
    Drains,
    CachesData,
    SearchesForRates,
    ShowsProgress,
    Diagnosable,
    Parses,
    Copies,
):
    keys_flag = "keys"
    duration_flag = "duration"
    threads_flag = "threads"
    unswept_flags = re.compile("options.*|mix")
    variables = PacedVariables
    immutable_files = (".sst", ".blob")
    signs = ("record",)
    oldest_release = "6.0"

    def recipe(self, pin: Pin, settings: Settings) -> Recipe:
        """The driver is linked with the RocksDB build that db_bench comes from."""
        if pin.kind == "binary":
            raise LabError(
                f"rocksdb={pin.path} is a db_bench, but the paced driver needs a library to link with. "
                "Give a release, a commit or `system`."
            )
        if (release := known_release(pin.commit)) and release.version < version_of(self.oldest_release):
            raise Unsupported(
                f"The paced driver needs RocksDB {self.oldest_release} or later, not {pin.label}. "
                "Give a release such as 7.8.3."
            )
        recipe = Recipe(name="paced", title=f"paced driver with RocksDB {pin.label}", files=("drivers/paced",))
        if pin.kind == "system":
            return recipe.but(requires=_WITH_THE_SYSTEMS_ROCKSDB)
        return recipe.but(needs=(rocksdb_recipe(pin),))

    def normalise(self, flags: dict[str, str]) -> dict[str, str]:
        return normalise(flags)

    def is_load(self, flags: dict[str, str]) -> bool:
        return only_loads(flags)

    def needs(self, work: Work) -> Needs:
        return sizes.needs(work)

    def commands(self, work: Work, placement: Placement) -> tuple[list[Command], list[Deviation]]:
        return commands.plan(work, placement)

    def rate_patterns(self, flags: dict[str, str]) -> RatePatterns | None:
        """A step that reaches a target is compared by its p99, because every host that keeps up has the same rate."""
        if only_loads(flags):
            return None
        if timing(flags).searches:
            return RatePatterns(result=r'\{"record": "sustained", "ops_per_sec": (?P<rate>[\d.e+]+)')
        latency = r'(?:, "reached": true.*"response_p99_ns": (?P<latency>\d+))?'
        return RatePatterns(
            result=r'\{"record": "finished", "ops_per_sec": (?P<rate>[\d.e+]+)' + latency,
            progress=r"second (?P<seconds>\d+): (?P<rate>\d+) ops/s",
        )

    def measure(self, raw: RawStep, earlier: list[RawStep]) -> list[Reading]:
        return measure.readings(raw)

    # The abilities.

    def rescale(self, steps: list[dict[str, str]], scale: float) -> list[dict[str, str]]:
        """Sizes in `options` shrink later, when the user's options are known."""
        return [
            {"requests": str(ceil(int(flags["requests"]) * scale))} if "requests" in flags else {} for flags in steps
        ]

    def refuse_to_run(self, work: Work) -> None:
        if work.settings.until_steady and self.has_search(work):
            raise LabError(
                f"{work.scenario.name} searches for a rate, and waits for a steady state by itself. "
                "Give `duration` the time of a trial in place of `auto`."
            )

    def flags_that_shape_data(self, flags: dict[str, str]) -> dict[str, str] | None:
        """An untimed step with a workload also warms the caches, so it is not shared."""
        return (
            {name: text for name, text in flags.items() if name not in OF_THE_WORKLOAD} if only_loads(flags) else None
        )

    def writes(self, flags: dict[str, str], settings: Settings) -> bool:
        given = with_variables(flags, settings.of(PacedVariables).flags())
        if only_loads(flags) or given.get("rate") == SUSTAINED:
            return False
        mix = {name: given[name] for name in ("mix", "write_percent") if name in given}
        return Flags.read(mix, "The paced driver's flags").written_share > 0

    def has_search(self, work: Work) -> bool:
        variables = work.settings.of(PacedVariables).flags()
        return any(timing(step.flags | variables).searches for step in work.steps.values())

    def usual_seconds(self, flags: dict[str, str]) -> float:
        return sizes.clock_seconds(timing(flags))

    def without_search(self, flags: dict[str, str]) -> dict[str, str]:
        return flags | {"search": "0"}

    def footprint(self, work: Work, step: str) -> Footprint:
        return sizes.footprint(paced_steps(work)[step])

    def direct_reads(self, work: Work, step: str, cache_bytes: int, pins: Iterable[Pin]) -> dict[str, str] | None:
        return sizes.direct_reads(work, paced_steps(work)[step], cache_bytes)

    def only_sets_options(self, flag: str) -> bool:
        return flag == "options_file"

    def progress(self, command: Command, seconds: float, stdout: str, stderr: str) -> Progress:
        return measure.progress(command, stderr)

    def demand(self, flags: dict[str, str], benchmark: str = "") -> Demand:
        known = {name: flags[name] for name in flags.keys() & Flags.model_fields}
        step = Flags.read(known, "The paced driver's flags")
        writes, rate = step.written_share > 0, step.target_ops_per_sec
        return Demand(
            threads=step.threads,
            writes=writes,
            has_background_work=writes,
            syncs=writes and step.sync_percent > 0,
            rate_limit=f"rate={rate}" if rate else "",
            asked_ops_per_sec=rate or None,
            remedies={
                "rate-limit": {"rate": "0"},
                "write-stall": {"rate": "0", "rocksdb_options": _NO_STALLS},
                "sync": {"flags": {"sync_percent": "0"}},
            },
        )

    def parse(self, path: Path) -> list[dict[str, Any]]:
        return measure.parse(path)

    def copy_of(self, log: "LogSummary", family: "ColumnFamily", version: Version) -> Copy:
        from rockslab.engines.paced import copying  # Most commands import the engines, and must start quickly.

        return copying.copy_of(log, family, version)


ENGINE = Paced()
