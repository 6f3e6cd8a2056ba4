"""Carrying flags from one release to another, with their meaning and a record of each change."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from rockslab.build.releases import Version
from rockslab.engines.db_bench import perf_level
from rockslab.engines.db_bench.benchmark import Benchmark
from rockslab.engines.db_bench.program import Program, span
from rockslab.engines.db_bench.workload import Workload
from rockslab.errors import LabError, unknown
from rockslab.findings import Finding
from rockslab.findings.deviations import Because, Deviation, Effect


class StepOnRelease(NamedTuple):
    """What the rules below decide by."""

    load: Workload
    program: Program
    written_for: Version | None
    """The release whose behaviour the flags assume, if the scenario says."""
    perf_level_of: Version
    """The release in whose numbers perf_level is written."""


class Absent(NamedTuple):
    """What to do when a release lacks a flag: leave it out, and perhaps set others."""

    flag: str
    reason: str
    effect: Effect = "none"
    instead: Callable[[StepOnRelease], dict[str, int]] = lambda _: {}


class Adjusted(NamedTuple):
    """A value that a release needs, for the command to mean what it meant. `to` gives None where it needs none."""

    flag: str
    to: Callable[[StepOnRelease], object]
    reason: str
    effect: Effect = "none"


def _compaction_bytes(case: StepOnRelease) -> dict[str, int]:
    # 25 files was the fixed limit on growing a compaction's input, and is the default of the new flag.
    files = max(25, *map(case.load.number, ("max_grandparent_overlap_factor", "source_compaction_factor")))
    return {"max_compaction_bytes": min(2**62, files * case.load.number("target_file_size_base"))}


def _bytes_per_second(case: StepOnRelease) -> dict[str, int]:
    """The old flag limits only a background writer. The new one limits loads and updates too."""
    load = case.load
    if not (load.has_background_writer and load.number("writes_per_second")):
        return {}
    if also := [turn.benchmark.benchmark for turn in load.turns if _obeys_the_byte_limit(turn.benchmark, load)]:
        raise LabError(
            f"writes_per_second limits only the background writer, but on {case.program.name} the flag that took its "
            f"place would also limit {also[0]}. Give {also[0]} a step of its own."
        )
    # These releases charge the writer a whole batch for each write.
    charged = load.number("batch_size") if case.program.version < (6, 8) else 1
    return {"benchmark_write_rate_limit": load.number("writes_per_second") * load.entry_bytes * charged}


def _obeys_the_byte_limit(benchmark: Benchmark, load: Workload) -> bool:
    named = benchmark.benchmark in ("overwrite", "updaterandom", "mixgraph") or benchmark.needs == "erases"
    return named and load.changes_keys(benchmark)


def _writes_per_second(case: StepOnRelease) -> int | None:
    load = case.load
    limits_writer = load.has_background_writer and load.number("benchmark_write_rate_limit")
    return max(1, round(load.writes_asked_per_sec or 0)) if limits_writer else None


def _perf_level(case: StepOnRelease) -> int | None:
    if "perf_level" not in case.load.flags:
        return None
    if not (wanted := perf_level.meaning(case.load.number("perf_level"), case.perf_level_of)):
        highest = perf_level.number(perf_level.MEANINGS[-1], case.perf_level_of)
        raise LabError(f"perf_level={case.load.flags['perf_level']} is no level. Give 0 for off, or at most {highest}.")
    return perf_level.number(wanted, case.program.version)


def _compresses_only_lower_levels(load: Workload) -> bool:
    return load.number("min_level_to_compress") > 0 and load.flags.get("compression_type") != "none"


def _uncompressed_load(case: StepOnRelease) -> str | None:
    assumes_moves = case.written_for and case.written_for < (3, 11) <= case.program.version
    is_sequential = case.load.measured == ["fillseq"] and _compresses_only_lower_levels(case.load)
    return "none" if assumes_moves and is_sequential else None


_ONE_LIMIT = "one limit in bytes took its place, which is near but not the same"
ABSENT = (
    Absent("writes_per_second", "the background writer's limit counts bytes, not writes", instead=_bytes_per_second),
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
    Absent("use_plain_table", "it is off, and this release has only block-based tables"),
    Absent("keys_per_prefix", "it is off, and this release cannot group keys by prefix"),
    Absent("wal_dir", "this release keeps its WAL with the data", "major"),
    Absent(
        "prefix_same_as_start",
        "this release cannot end a scan at its prefix, so the step only seeks",
        "major",
        lambda case: {"seek_nexts": 0} if case.load.number("prefix_same_as_start") else {},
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
        lambda case: (
            "1.0" if case.program.version >= (3, 3) and float(case.load.flags.get("compression_ratio", 0)) > 1 else None
        ),
        "above 1 is refused; both give incompressible values",
    ),
    Adjusted(
        "bloom_bits",
        lambda case: (
            -1
            if case.program.version < (7,)
            and case.load.flags.get("bloom_bits") == "0"
            and not case.load.number("use_plain_table")
            else None
        ),
        "older releases make a filter even of 0 bits",
    ),
    Adjusted("perf_level", _perf_level, "this release has another number for the same counters"),
    Adjusted(
        "allow_concurrent_memtable_write",
        lambda case: (
            0
            if case.program.version >= (5, 7)
            and case.load.flags.get("memtablerep", "skip_list") != "skip_list"
            and "allow_concurrent_memtable_write" not in case.load.flags
            else None
        ),
        "only the skip list takes concurrent writes",
    ),
    Adjusted("writes_per_second", _writes_per_second, "before 4.4, only this flag limits the background writer"),
    Adjusted(
        "compression_type",
        _uncompressed_load,
        "the published load moved its files down uncompressed; from 3.11 it would compress them all",
        "minor",
    ),
    Adjusted(
        "delete_obsolete_files_period_micros",
        lambda case: 0 if case.program.version == (2, 6) else None,
        "2.6 deletes obsolete files only once in this period, which would inflate the database's size",
        "minor",
    ),
)


def _show(flags: dict[str, str]) -> str:
    return " ".join(f"--{name}={value}" for name, value in flags.items())


def translate(
    flags: dict[str, str], program: Program, written_for: Version | None = None, perf_level_of: Version | None = None
) -> tuple[dict[str, str], list[Deviation]]:
    """For a step that the program can run: see support.py."""
    case = StepOnRelease(Workload(flags), program, written_for, perf_level_of or program.version)
    ours, deviations = dict(flags), list(_of_behaviour(case))

    def record(flag: str, now: str, because: Finding, effect: Effect) -> None:
        deviations.append(Deviation.of(flag, flags.get(flag, "unset"), now, because, effect))

    for absent in ABSENT:
        if absent.flag in flags and absent.flag not in program.flags:
            instead = {name: str(value) for name, value in absent.instead(case).items() if name in program.flags}
            ours.pop(absent.flag, None)
            ours |= instead
            record(absent.flag, _show(instead) or "left out", Because.FLAG_ABSENT(why=absent.reason), absent.effect)
    for adjusted in ADJUSTED:
        value = adjusted.to(case) if adjusted.flag in program.flags else None
        if value is not None and str(value) != flags.get(adjusted.flag):
            ours[adjusted.flag] = str(value)
            record(adjusted.flag, str(value), Because.FLAG_ADJUSTED(why=adjusted.reason), adjusted.effect)
    _refuse_unknown_names(Workload(ours), program)
    return ours, deviations


def _of_behaviour(case: StepOnRelease) -> Iterator[Deviation]:
    """What a release does differently, and no flag can change."""
    load, version = case.load, case.program.version
    if version == (2, 6) and load.writes and _compresses_only_lower_levels(load):
        yield Deviation.of("flushes", "not compressed", "compressed", Because.FLUSHES_COMPRESSED())
    if case.program.lacks_io_uring and version >= (6, 7) and load.is_set("multiread_batched"):
        yield Deviation.of("MultiGet", "reads its blocks at once", "one block at a time", Because.NO_IO_URING())
    if "perf_level" in case.program.flags and (level := _perf_level(case)) is not None:
        asked = perf_level.meaning(load.number("perf_level"), case.perf_level_of)
        if (ours := perf_level.meaning(level, version)) != asked:
            yield Deviation.of("perf counters", str(asked), str(ours), Because.NO_SUCH_PERF_LEVEL())


def _refuse_unknown_names(load: Workload, program: Program) -> None:
    for flag in load.flags if program.certain else ():
        if flag not in program.flags:
            raise unknown("db_bench flag", flag, program.flags | {rule.flag for rule in ABSENT})
    for name in load.benchmarks:
        if not span("benchmark", name):
            raise unknown("db_bench benchmark", name, program.benchmarks)
