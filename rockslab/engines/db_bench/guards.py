"""Commands that db_bench would run, exit 0 from, and mean nothing by. They are refused before anything changes."""

import re
from collections.abc import Callable
from typing import NamedTuple

from rockslab.engines.db_bench.workload import EVERY_KEY_ONCE, Workload
from rockslab.errors import LabError

HIDING = ("undefok", "flagfile", "fromenv", "tryfromenv", "options_file")
PLACES = (
    *("backup_dir", "restore_dir", "secondary_path", "leader_path", "read_cache_path", "truth_db", "report_file"),
    *("trace_file", "block_cache_trace_file", "simulate_hybrid_fs_file", "flashcache_dev", "hdfs", "env_uri", "fs_uri"),
)
_DIRECT = ("use_direct_reads", "use_direct_writes", "use_direct_io_for_flush_and_compaction")


class Guard(NamedTuple):
    trips: Callable[[Workload], object]
    message: str


GUARDS = (
    Guard(lambda load: load.number("duration") < 0, "With a negative duration it would never end. Give 0 or more."),
    Guard(
        lambda load: (
            min(load.number(flag) for flag in ("num", "threads", "key_size", "write_buffer_size")) < 1
            or load.operations_per_thread == 0
            or (load.number("writes") == 0 and any(turn.benchmark.writes in ("each", "random") for turn in load.turns))
        ),
        "It would do nothing. Set num, threads, key_size, write_buffer_size, reads and writes above 0, "
        "and write at least one whole batch.",
    ),
    Guard(
        lambda load: (
            not re.fullmatch(r"(\w*(\[([XW]\d{1,6}-?)+\])?,)*", load.flags["benchmarks"] + ",")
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
)


def refuse_mistakes(load: Workload, data_kind: str, timed: bool) -> None:
    if not (load.measured if timed else load.benchmarks):
        raise LabError("It names no benchmark that measures anything. Set `benchmarks`.")
    for flag in load.flags:
        if flag in HIDING:
            raise LabError(f"--{flag} hides what a run really did. Give the flags themselves.")
        if flag in PLACES:
            raise LabError(f"--{flag} reaches outside the storage that the lab manages. Leave it out.")
        if flag in _DIRECT and load.number(flag) and data_kind == "tmpfs":
            raise LabError(f"--{flag} on a tmpfs fails or measures memory. Put the data on a disk, or leave it out.")
    for guard in GUARDS:
        if guard.trips(load):
            raise LabError(guard.message)
