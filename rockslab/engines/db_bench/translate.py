"""Carrying flags from one release to another, with their meaning and a record of each change."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from rockslab.engines.db_bench.program import Program, span
from rockslab.engines.db_bench.workload import Workload
from rockslab.errors import LabError, unknown
from rockslab.scenario.deviation import Deviation

Effect = Literal["none", "minor", "major"]


class Absent(NamedTuple):
    """What to do when a release lacks a flag: leave it out, and perhaps set others."""

    flag: str
    reason: str
    effect: Effect = "none"
    instead: Callable[[Workload], dict[str, int]] = lambda _: {}


class Adjusted(NamedTuple):
    """A value that a release needs, for the command to mean what it meant."""

    flag: str
    to: str
    when: Callable[[Workload, Program], bool]
    reason: str
    effect: Effect = "none"


def _compaction_bytes(load: Workload) -> dict[str, int]:
    # 25 files was the fixed limit on growing a compaction's input, and is the default of the new flag.
    overlap, source = load.number("max_grandparent_overlap_factor"), load.number("source_compaction_factor")
    return {"max_compaction_bytes": min(2**62, max(25, overlap, source) * load.number("target_file_size_base"))}


def _bytes_per_second(load: Workload) -> dict[str, int]:
    return {"benchmark_write_rate_limit": load.number("writes_per_second") * load.entry_bytes}


_ONE_LIMIT = "one limit in bytes took its place, which is near but not the same"
ABSENT = (
    Absent("writes_per_second", "the limit counts bytes, not writes", instead=_bytes_per_second),
    Absent("max_grandparent_overlap_factor", _ONE_LIMIT, "minor", _compaction_bytes),
    Absent("source_compaction_factor", _ONE_LIMIT, "minor", _compaction_bytes),
    Absent("disable_data_sync", "data files are always synced", "minor"),
    Absent("hard_rate_limit", "removed; it had long been ignored"),
    Absent("soft_rate_limit", "removed; it had long been ignored"),
    Absent("rate_limit_delay_max_milliseconds", "removed; it had long been ignored"),
    Absent("disable_seek_compaction", "there is no seek compaction"),
    Absent("max_background_flushes", "flushes share the compaction threads, as they do at 0"),
    Absent("perf_level", "this release has no perf counters to turn off"),
    Absent("bloom_locality", "this release has no cache-local filters", "minor"),
    Absent("hash_bucket_count", "this release has a fixed number of buckets", "minor"),
    Absent("use_plain_table", "this release has only block-based tables", "major"),
    Absent("keys_per_prefix", "this release cannot group keys by prefix", "major"),
    Absent("wal_dir", "this release keeps its WAL with the data", "major"),
    Absent(
        "prefix_same_as_start",
        "this release cannot end a scan at its prefix, so the step only seeks",
        "major",
        lambda load: {"seek_nexts": 0} if load.number("prefix_same_as_start") else {},
    ),
    Absent("seek_nexts", "this release only seeks", "major"),
    Absent("prepopulate_block_cache", "this release does not cache the blocks that it flushes", "minor"),
    Absent("blob_file_starting_level", "this release writes blobs from the first level, as at 0", "minor"),
    *(
        Absent(flag, "this release has no cache for blobs", "minor")
        for flag in (
            *("use_blob_cache", "use_shared_block_and_blob_cache", "prepopulate_blob_cache"),
            *("blob_cache_size", "blob_cache_numshardbits"),
        )
    ),
)
ADJUSTED = (
    Adjusted(
        "compression_ratio",
        "1.0",
        lambda load, program: program.version >= (3, 3) and float(load.flags.get("compression_ratio", 0)) > 1,
        "above 1 is refused; both give incompressible values",
    ),
    Adjusted(
        "perf_level",
        "1",
        lambda load, program: program.version >= (4, 11) and load.flags.get("perf_level") == "0",
        "1 is now off, and 0 aborts",
    ),
    Adjusted(
        "allow_concurrent_memtable_write",
        "0",
        lambda load, program: (
            program.version >= (5, 7)
            and load.flags.get("memtablerep", "skip_list") != "skip_list"
            and "allow_concurrent_memtable_write" not in load.flags
        ),
        "only the skip list takes concurrent writes",
    ),
)
_STAND_INS = {"seekrandomwhilewriting": "seekrandom"}


def _show(flags: dict[str, str]) -> str:
    return " ".join(f"--{name}={value}" for name, value in flags.items())


def translate(flags: dict[str, str], program: Program) -> tuple[dict[str, str], list[Deviation]]:
    load, ours, deviations = Workload(flags), dict(flags), []

    def record(flag: str, now: str, reason: str, effect: Effect) -> None:
        deviations.append(
            Deviation(what=flag, published=flags.get(flag, "unset"), ours=now, reason=reason, effect=effect)
        )

    for absent in ABSENT:
        if absent.flag in flags and absent.flag not in program.flags:
            instead = {name: str(value) for name, value in absent.instead(load).items() if name in program.flags}
            ours.pop(absent.flag, None)
            ours |= instead
            record(absent.flag, _show(instead) or "left out", absent.reason, absent.effect)
    for adjusted in ADJUSTED:
        if adjusted.flag in program.flags and adjusted.when(load, program):
            ours[adjusted.flag] = adjusted.to
            record(adjusted.flag, adjusted.to, adjusted.reason, adjusted.effect)
    if flags["benchmarks"] in _STAND_INS and flags["benchmarks"] not in program.benchmarks:
        ours["benchmarks"] = _STAND_INS[flags["benchmarks"]]
        record("benchmarks", ours["benchmarks"], "this release cannot write while it seeks", "major")
    if program.certain:
        for flag in ours:
            _require("flag", flag, program.flags, program)
    for benchmark in Workload(ours).benchmarks:
        if program.certain or not span("benchmark", benchmark):
            _require("benchmark", benchmark, program.benchmarks, program)
    return ours, deviations


def _require(kind: str, name: str, accepted: frozenset[str], program: Program) -> None:
    if name in accepted:
        return
    if releases := span(kind, name):
        raise LabError(
            f"{program.name} has no {kind} {name!r}; releases {releases} have it. Leave it out, or choose one of those."
        )
    raise unknown(f"db_bench {kind}", name, accepted | {rule.flag for rule in ABSENT if kind == "flag"})
