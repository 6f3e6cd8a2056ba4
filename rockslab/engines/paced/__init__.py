"""The lab's own paced, verified mix of requests: drivers/paced."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from rockslab.build.pin import Pin, known_release
from rockslab.build.recipe import Recipe, rocksdb_recipe
from rockslab.engines.abilities import (
    CachesData,
    Demand,
    Diagnosable,
    Drains,
    Footprint,
    Parses,
    Progress,
    ShowsProgress,
    VetsWork,
)
from rockslab.engines.engine import Needs, Placement, RatePatterns, Work
from rockslab.engines.paced import commands, measure, sizes
from rockslab.engines.paced.flags import Flags, PacedVariables, normalise
from rockslab.engines.paced.step import paced_steps, with_variables
from rockslab.engines.raw import Command, RawStep, Reading
from rockslab.engines.rocksdb.engine import RocksDbEngine
from rockslab.errors import LabError, Unsupported
from rockslab.findings.deviations import Deviation
from rockslab.request.settings import Settings
from rockslab.values import BEST

_OLDEST = (6, 0)
_WITH_THE_SYSTEMS_ROCKSDB = ("g++", "awk", "librocksdb", "gflags", "jemalloc", "zlib")
_NO_STALLS = (
    ";level0_slowdown_writes_trigger=1000;level0_stop_writes_trigger=1000;max_write_buffer_number=16;"
    "soft_pending_compaction_bytes_limit=0;hard_pending_compaction_bytes_limit=0"
)


class Paced(RocksDbEngine, VetsWork, Drains, CachesData, ShowsProgress, Diagnosable, Parses):
    keys_flag = "keys"
    duration_flag = "duration"
    threads_flag = "threads"
    unswept_flags = re.compile("options.*|mix")
    variables = PacedVariables
    signs = ("record",)

    def recipe(self, pin: Pin, settings: Settings) -> Recipe:
        """The driver is linked with the RocksDB build that db_bench comes from."""
        if pin.kind == "binary":
            raise LabError(
                f"rocksdb={pin.path} is a db_bench, but the paced driver needs a library to link with. "
                "Give a release, a commit or `system`."
            )
        if (release := known_release(pin.commit)) and release.version < _OLDEST:
            raise Unsupported(
                f"The paced driver needs RocksDB 6.0 or later, not {pin.label}. Give a release such as 7.8.3."
            )
        recipe = Recipe(name="paced", title=f"paced driver with RocksDB {pin.label}", files=("drivers/paced",))
        if pin.kind == "system":
            return recipe.but(requires=_WITH_THE_SYSTEMS_ROCKSDB)
        return recipe.but(needs=(rocksdb_recipe(pin),))

    def normalise(self, flags: dict[str, str]) -> dict[str, str]:
        return normalise(flags)

    def is_load(self, flags: dict[str, str]) -> bool:
        return False

    def needs(self, work: Work) -> Needs:
        return sizes.needs(work)

    def commands(self, work: Work, placement: Placement) -> tuple[list[Command], list[Deviation]]:
        return commands.plan(work, placement)

    def rate_patterns(self, flags: dict[str, str]) -> RatePatterns:
        """A step that reaches a target is compared by its p99, because every host that keeps up has the same rate."""
        latency = r'(?:, "reached": true.*"response_p99_ns": (?P<latency>\d+))?'
        return RatePatterns(
            result=r'\{"record": "finished", "ops_per_sec": (?P<rate>[\d.e+]+)' + latency,
            progress=r"second (?P<seconds>\d+): (?P<rate>\d+) ops/s",
        )

    def measure(self, raw: RawStep, earlier: list[RawStep]) -> list[Reading]:
        return measure.readings(raw)

    # The abilities.

    def refuse_to_run(self, work: Work) -> None:
        settings = work.settings
        for step in work.steps.values():
            limit = (step.flags | settings.of(PacedVariables).flags()).get("p99_limit", 0)
            has_rule = settings.precision or settings.until_steady or step.flags.get("threads") == BEST
            if has_rule and Flags.read({"p99_limit": limit}, "Variables").p99_limit:
                raise LabError(
                    f"{work.scenario.name}: a load curve is a search of its own, which `precision`, duration=auto and "
                    "threads=best cannot follow. Leave out either those or `p99_limit`."
                )

    def writes(self, flags: dict[str, str], settings: Settings) -> bool:
        given = with_variables(flags, settings.of(PacedVariables).flags())
        mix = {name: given[name] for name in ("mix", "write_percent") if name in given}
        return Flags.read(mix, "The paced driver's flags").written_share > 0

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
        writes = step.written_share > 0
        return Demand(
            threads=step.threads,
            writes=writes,
            has_background_work=writes,
            rate_limit=f"rate={step.rate}" if step.rate else "",
            asked_ops_per_sec=step.rate or None,
            remedies={"rate-limit": {"rate": "0"}, "write-stall": {"rocksdb_options": _NO_STALLS}},
        )

    def parse(self, path: Path) -> list[dict[str, Any]]:
        return measure.parse(path)


ENGINE = Paced()
