"""Commands that db_bench would start, and get no meaningful result from. They are refused before anything changes."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from rockslab.build.pin import Pin
from rockslab.build.releases import Version
from rockslab.engines.db_bench.workload import EVERY_KEY_ONCE, Workload
from rockslab.errors import LabError
from rockslab.findings import Finding
from rockslab.findings.warnings import Warn

HIDING = ("undefok", "flagfile", "fromenv", "tryfromenv")
PLACES = (
    *("backup_dir", "restore_dir", "secondary_path", "leader_path", "read_cache_path", "truth_db", "report_file"),
    *("trace_file", "block_cache_trace_file", "simulate_hybrid_fs_file", "flashcache_dev", "hdfs"),
)
PLUG_INS = ("env_uri", "fs_uri")
_DIRECT = ("use_direct_reads", "use_direct_writes", "use_direct_io_for_flush_and_compaction")


class Guard(NamedTuple):
    trips: Callable[[Workload], object]
    message: str
    since: Version = (0,)


def _syncs_a_fill(load: Workload) -> bool:
    fills = [turn.benchmark.benchmark for turn in load.turns if turn.benchmark.writes in ("each", "random", "few")]
    return "fillsync" in fills or bool(fills and load.number("sync"))


GUARDS = (
    Guard(lambda load: load.number("duration") < 0, "With a negative duration it would never end. Give 0 or more."),
    Guard(
        lambda load: (
            min(load.number(flag) for flag in ("num", "threads", "key_size", "write_buffer_size")) < 1
            or (load.operations_per_thread == 0 and not load.settles)
            or (load.number("writes") == 0 and any(turn.benchmark.writes in ("each", "random") for turn in load.turns))
        ),
        "It would do nothing. Set num, threads, key_size, write_buffer_size, reads and writes above 0, "
        "and write at least one whole batch.",
    ),
    Guard(
        lambda load: (
            not re.fullmatch(r"(\w*(\[(-?[XW]\d{1,6})+-?\])?,)*", load.flags["benchmarks"] + ",")
            or not all(turn.repeats for turn in load.turns)
        ),
        "A benchmark's repeats and warm-ups cannot be read. Write them as readrandom[X3], [W1] or [X3-W1].",
    ),
    Guard(
        lambda load: load.number("duration") and load.measured and set(load.measured) <= set(EVERY_KEY_ONCE),
        "This load ignores `duration`: it ends with its keys. Move `duration` to the step that reads.",
    ),
    Guard(
        lambda load: load.number("use_existing_db") and any(turn.benchmark.needs == "erases" for turn in load.turns),
        "With use_existing_db=1, db_bench skips every fill. Set it to 0 for this step, or use `overwrite`.",
    ),
    Guard(
        lambda load: (
            load.flags.get("memtablerep") in ("prefix_hash", "hash_linkedlist")
            and 8 * load.number("hash_bucket_count") > load.number("write_buffer_size") / 2
        ),
        "The memtable's buckets (8 bytes each) would fill over half of the write buffer before the first write. "
        "Lower hash_bucket_count, or raise write_buffer_size.",
    ),
    Guard(
        lambda load: (
            load.number("use_plain_table") and load.number("seek_nexts") and not load.number("prefix_same_as_start")
        ),
        "A scan would run past its prefix, which PlainTable leaves undefined. Add prefix_same_as_start=1.",
    ),
    Guard(
        lambda load: load.number("keys_per_prefix") > load.number("num"),
        "It has fewer keys than keys_per_prefix. Raise `keys`.",
    ),
    Guard(
        lambda load: load.number("disable_wal") and _syncs_a_fill(load),
        "It has disable_wal=1, and RocksDB rejects a synced write without a WAL. Add disable_wal=0.",
        since=(5, 9),
    ),
)


class Ignored(NamedTuple):
    """Flags that releases from `since` accept and do not use."""

    prefix: str
    since: Version
    unless: Callable[[Workload], object]
    advice: str


IGNORED = (
    Ignored(
        "keyrange_",
        (6, 11),
        lambda load: load.is_set("key_dist_a") and load.is_set("key_dist_b"),
        "so its keys are uniform. Set both key_dist_a and key_dist_b",
    ),
    Ignored(
        "sine_",
        (6, 26),
        lambda load: load.is_set("sine_mix_rate") or load.is_set("sine_write_rate"),
        "so it runs at full speed. Set sine_mix_rate=1 to pace it",
    ),
    Ignored("mix_accesses", (0,), lambda _: False, "and follows `reads` or `duration`"),
)


def ignored_flags(load: Workload, version: Version) -> Iterator[Finding]:
    if "mixgraph" not in load.measured:
        return
    for rule in IGNORED:
        flags = [flag for flag in load.flags if flag.startswith(rule.prefix)]
        if flags and version >= rule.since and not rule.unless(load):
            yield Warn.FLAGS_IGNORED(flags=flags, consequence=rule.advice)


def refuse_plug_ins(load: Workload, pin: Pin) -> None:
    """A plug-in writes wherever its address says. The lab's own builds have none."""
    for flag in PLUG_INS:
        if flag in load.flags and pin.kind != "binary":
            raise LabError(f"--{flag} needs a db_bench with that plug-in. Name it with rocksdb=/path/to/db_bench.")


def refuse_mistakes(load: Workload, data_kind: str, timed: bool, version: Version) -> None:
    if not (load.measured or load.waits if timed else load.benchmarks):
        raise LabError("It names no benchmark that measures anything. Set `benchmarks`.")
    for flag in load.flags:
        if flag in HIDING:
            raise LabError(f"--{flag} hides what a run really did. Give the flags themselves.")
        if flag in PLACES:
            raise LabError(f"--{flag} reaches outside the storage that the lab manages. Leave it out.")
        if flag in _DIRECT and load.number(flag) and data_kind == "tmpfs":
            raise LabError(f"--{flag} on a tmpfs fails or measures memory. Put the data on a disk, or leave it out.")
    for guard in GUARDS:
        if version >= guard.since and guard.trips(load):
            raise LabError(guard.message)
