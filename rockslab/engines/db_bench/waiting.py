"""The db_bench command that waits for compaction: after a load, so that the tree settles, and after a timed write.

db_bench's own `waitforcompaction` is missing before 6.19, and sleeps for 5 to 15 s. So this command only opens the
database and looks up at most one key, and the runner keeps it from ending until it is idle.
"""

from rockslab.engines.db_bench.given_options import in_effect
from rockslab.engines.db_bench.option_flags import Flags
from rockslab.engines.db_bench.workload import WAITING, Workload
from rockslab.engines.engine import Work
from rockslab.engines.rocksdb.drain import paying_trigger
from rockslab.engines.rocksdb.user_options import user_options

_TRIGGER, _AUTOMATIC_OFF = "level0_file_num_compaction_trigger", "disable_auto_compactions"
COMPACTING = (_TRIGGER, _AUTOMATIC_OFF)
"""The flags of a waiting command that win over the user's options."""
OFF_WHEN_REOPENING = ("num_hot_column_families", "avoid_flush_during_recovery", "use_existing_keys")
"""With any of these on, a reopening would fail, leave the WAL out of the count, or read every key."""
# These decide which compactions are due.
_OF_THE_TREE = (
    *("compaction_style", "num_levels", "max_bytes_for_level_", "level_compaction_", "level0_", "universal_", "fifo_"),
    *("ttl_seconds", "periodic_compaction_seconds", _AUTOMATIC_OFF),
)
_OF_THE_RUN = ("writes", "deletes", "seed", "benchmark_write_rate_limit", "report_interval_seconds")
# In 7.8.3, readrandom aborts at its first lookup in a database that one of these wraps.
_WRAPPERS = ("transaction_db", "use_blob_db")
_LEVELLED = 0


def _waiting(flags: Flags) -> Flags:
    kept = {flag: value for flag, value in flags.items() if flag not in _OF_THE_RUN}
    is_wrapped = any(Workload(flags).number(flag) for flag in _WRAPPERS)
    reads = {"reads": "0" if is_wrapped else "1"}
    return kept | reads | WAITING | {flag: "0" for flag in OFF_WHEN_REOPENING if flag in flags}


def draining(work: Work, flags: Flags) -> Flags:
    """A step that has switched compaction off, or put it off, still owes it."""
    load = Workload(in_effect(work, flags))
    return _waiting(flags) | {_AUTOMATIC_OFF: "0", _TRIGGER: str(paying_trigger(load.number(_TRIGGER)))}


def settling(work: Work, loaded: Flags, following: Flags) -> Flags | None:
    """The files are written as the load wrote them, into the tree that the next step wants. Level 0 ends empty."""
    measured = Workload(in_effect(work, following))
    if measured.number(_AUTOMATIC_OFF) and not measured.writes:
        return None
    flags = {flag: value for flag, value in loaded.items() if not flag.startswith(_OF_THE_TREE)}
    flags |= {flag: value for flag, value in following.items() if flag.startswith(_OF_THE_TREE)}
    is_asked_for = _TRIGGER in work.settings.flags | work.point | user_options(work, following).typed
    if is_asked_for and not measured.writes:
        trigger = measured.number(_TRIGGER)
    elif measured.number("compaction_style") == _LEVELLED:
        trigger = 1
    else:
        trigger = paying_trigger(measured.number(_TRIGGER))
    return _waiting(flags) | {_AUTOMATIC_OFF: "0", _TRIGGER: str(trigger)}


def overwriting(waiting: Flags, share: float) -> Flags:
    writes = max(1, round(Workload(waiting).number("num") * share))
    kept = {flag: value for flag, value in waiting.items() if flag not in ("reads", _TRIGGER)}
    return kept | {"benchmarks": "overwrite", "writes": str(writes), "sync": "0"}
