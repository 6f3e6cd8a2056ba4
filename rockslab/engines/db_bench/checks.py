"""The ways in which db_bench exits 0 with a number that means nothing. Each check gives the reason, or None."""

import re
from math import sqrt

from rockslab.engines.db_bench.workload import Workload
from rockslab.engines.raw import RawStep

_ERRORS = (
    *("No space left", "IO error", "Corruption:", "ackground error", "Waiting after background"),
    *("unknown benchmark", "skipped (--use_existing_db", "et returned an error"),
    *("Get error", "get error", "Put error", "put error"),
)


def hit_rate(raw: RawStep, benchmark: str, metrics: dict[str, float]) -> str | None:
    if "hit_rate" not in metrics:
        return None
    least, most = raw.command.expect["hit_rate"]
    if benchmark == "readmissing" and not raw.command.expect["hit_rate_given"]:
        least = most = 0.0
    found, lookups = metrics["hit_rate"], metrics["lookups_per_thread"]
    expected = min(max(found, least), most)
    # Five standard errors, of the draw of the keys and of the draw of the lookups.
    sample = min(lookups, Workload(raw.command.flags).number("num"))
    margin = 5 * sqrt(expected * (1 - expected) / sample) + (0.01 if 0 < expected < 1 else 0)
    if abs(found - expected) <= margin and (found or not most):
        return None
    seen = "the reads replay the load" if found > most else "the database is empty, or is not the one loaded"
    wanted = f", not {expected:.1%}" if expected != found else ""
    return (
        f"{found:.2%} of lookups found their key{wanted}: {seen}. "
        "Check use_existing_db, and that key_size, num and the seed fit the load."
    )


def empty_database(raw: RawStep, benchmark: str, metrics: dict[str, float]) -> str | None:
    """For the reads that print no hit rate, and those that a writer fills the database under."""
    load = Workload(raw.command.flags)
    reads = re.match("read|seek|multiread|newiterator|compact", benchmark)
    loaded_here = any(Workload({"benchmarks": name}).writes for name in load.measured[: load.measured.index(benchmark)])
    if not reads or loaded_here or raw.command.expect["hit_rate_given"]:
        return None
    if not load.number("use_existing_db"):
        return "It read an empty database: without use_existing_db=1, db_bench starts by deleting what was loaded."
    return None


def ended_early(raw: RawStep, benchmark: str, metrics: dict[str, float]) -> str | None:
    duration = Workload(raw.command.flags).number("duration")
    if len(Workload(raw.command.flags).measured) > 1 or metrics["seconds"] >= 0.9 * duration:
        return None
    return f"It ran for {metrics['seconds']:.1f} s of the {duration} s asked for: {benchmark} ignores `duration`."


def lost_writes(raw: RawStep, benchmark: str, metrics: dict[str, float]) -> str | None:
    load = Workload(raw.command.flags)
    if "count" not in raw.command.inspections:
        return None
    if "writes_stored" not in metrics:
        return "The database did not open again after the step. " + "".join(raw.lines("count/stderr"))[-300:].strip()
    if load.has_background_writer:
        return None if metrics["writes_stored"] else "The writer wrote nothing, so this is a read-only figure."
    if benchmark not in ("fillseq", "fillrandom", "filluniquerandom", "overwrite") or load.number("duration"):
        return None
    made = load.operations_per_thread * load.number("threads")
    if metrics["writes_stored"] >= made:
        return None
    return f"Only {metrics['writes_stored']:,.0f} of {made:,} writes were stored. Was the disk full?"


def logged_error(raw: RawStep, benchmark: str, metrics: dict[str, float]) -> str | None:
    for name in ("stderr", "stdout", "LOG"):
        for line in raw.lines_with(name, _ERRORS):
            # Opening a new database first fails to read it, and says so.
            if "No such file" not in line and "Options." not in line:
                return f"RocksDB reported an error in {name}: {line.strip()[:300]}"
    return None


def too_few_files(raw: RawStep, benchmark: str, metrics: dict[str, float]) -> str | None:
    asked, limit = Workload(raw.command.flags).number("open_files"), raw.outcome["open_files_limit"]
    tables = raw.outcome["stored"]["data"].get("sst", {}).get("files", 0)
    if not limit < min(asked, tables):
        return None
    return (
        f"open_files={asked} was cut to the process's limit of {limit}, and the database has {tables} table files. "
        "Raise the hard `nofile` limit."
    )


CHECKS = (empty_database, hit_rate, ended_early, lost_writes, logged_error, too_few_files)
