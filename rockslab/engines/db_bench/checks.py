"""The ways in which db_bench exits 0 with a number that means nothing. Each check gives a problem, or None."""

from math import sqrt

from rockslab.engines.db_bench.contents import Share, expected_hit_rate
from rockslab.engines.db_bench.result import BenchmarkResult
from rockslab.engines.db_bench.workload import Workload
from rockslab.engines.raw import RawStep
from rockslab.engines.rocksdb import drain, log, tree
from rockslab.findings import Finding
from rockslab.findings.clauses import Clause
from rockslab.findings.problems import Problem

_OF_THE_HOST = ("No space left", "IO error")
_ERRORS = (
    *(*_OF_THE_HOST, "Corruption:", "ackground error", "Waiting after background"),
    *("unknown benchmark", "skipped (--use_existing_db", "et returned an error"),
    *("Get error", "get error", "Put error", "put error"),
    *("Verify FAILED", "Replay failed", "replay failed", "compression failure)", "snappy failure)"),
)
_NOT_ERRORS = (
    "No such file",  # Opening a new database first fails to read it.
    "Options.",  # The name of an option.
    "Database shutdown",  # Before 3.10, closing the database during a compaction is logged as an error.
)


def of_result(result: BenchmarkResult) -> list[Finding]:
    checks = (_empty_database, _hit_rate, _other_keys, _ended_early, _missing_flag, _unpaced, _trace_missed)
    return [problem for check in checks if (problem := check(result))]


def of_step(raw: RawStep, stored: int | None) -> tuple[list[Finding], bool]:
    """The problems that all results of a step share, and whether the host caused any of them."""
    lost, logged, too_few_files = _lost_writes(raw, stored), logged_error(raw), _too_few_files(raw)
    is_io_error = logged and any(sign in str(logged.values["output"]) for sign in _OF_THE_HOST)
    problems = [problem for problem in (lost, logged, too_few_files) if problem] + drain.problems(raw)
    if raw.drain and not problems:
        problems += [*tree.left_unsettled(raw.drain), *filter(None, [logged_error(raw.drain)])]
    return problems, bool(is_io_error or too_few_files)


def _given_hit_rate(result: BenchmarkResult) -> Share | None:
    expect = result.raw.command.expect
    return Share(*expect["hit_rate"]) if expect.get("hit_rate_given") else None


def starts_empty(result: BenchmarkResult) -> bool:
    """A scenario that expects no hits means to read an empty database."""
    given = _given_hit_rate(result)
    return result.benchmark.needs == "data" and not result.start.most and not (given and given.most < 1)


def _empty_database(result: BenchmarkResult) -> Finding | None:
    """A benchmark that fills the database as it goes only gets a warning, unless it was meant to read a load."""
    if result.benchmark.needs == "memtable" and not result.follows_writes:
        return Problem.EMPTY_MEMTABLE()
    if not starts_empty(result) or (result.end.most and not (result.erased_step and result.benchmark.hits != "-")):
        return None
    if result.erased_step or not (result.follows_writes or result.load.number("use_existing_db")):
        return Problem.LOAD_DELETED()
    return Problem.EMPTY_DATABASE()


def _hit_rate(result: BenchmarkResult) -> Finding | None:
    expected = _given_hit_rate(result) or expected_hit_rate(result.benchmark, result.load, result.start, result.end)
    if result.found is None or expected is None or _empty_database(result):
        return None
    if not result.lookups:
        only_writes = result.lookups == 0 and result.load.changes_keys(result.benchmark)
        is_right = result.found or only_writes or not expected.most
        return None if is_right else Problem.NO_KEY_FOUND(advice=Clause.CHECK_THE_LOAD())
    return _against(expected, result.found / result.lookups, min(result.lookups, result.load.number("num")))


def _against(expected: Share, hit_rate: float, sample_size: int) -> Finding | None:
    nearest = min(max(hit_rate, expected.least), expected.most)
    # Five standard errors, of the draw of the keys and of the draw of the lookups.
    margin = 5 * sqrt(nearest * (1 - nearest) / sample_size) + (0.01 if 0 < nearest < 1 else 0)
    if abs(hit_rate - nearest) <= margin and (hit_rate or not expected.most):
        return None
    advice = Clause.CHECK_THE_LOAD()
    if hit_rate > nearest:
        return Problem.TOO_MANY_HITS(hit_rate=hit_rate, expected=nearest, advice=advice)
    if hit_rate < nearest:
        return Problem.TOO_FEW_HITS(hit_rate=hit_rate, expected=nearest, advice=advice)
    return Problem.NO_HITS(advice=advice)


def _other_keys(result: BenchmarkResult) -> Finding | None:
    """A mixed benchmark finds the keys that it wrote itself, so its hit rate may hide that it never met the load."""
    loaded_bytes, key_bytes = result.loaded_key_size, result.load.number("key_size")
    reads_the_load = result.load.number("use_existing_db") and result.benchmark.looks_up
    if not reads_the_load or loaded_bytes is None or loaded_bytes == key_bytes or _given_hit_rate(result):
        return None
    return Problem.OTHER_KEY_SIZE(key_bytes=key_bytes, loaded_key_bytes=loaded_bytes)


def _ended_early(result: BenchmarkResult) -> Finding | None:
    asked_seconds = result.load.seconds_of(result.benchmark)
    if result.seconds >= 0.9 * asked_seconds:
        return None
    return Problem.ENDED_EARLY(seconds=result.seconds, asked_seconds=asked_seconds)


def _missing_flag(result: BenchmarkResult) -> Finding | None:
    flag = result.benchmark.requires
    if flag == "-" or result.load.flags.get(flag):
        return None
    return Problem.FLAG_MISSING(flag=flag, benchmark=result.benchmark.benchmark, why=result.benchmark.reason)


def _unpaced(result: BenchmarkResult) -> Finding | None:
    """mixgraph runs at full speed until its first interval has passed."""
    load = result.load
    if result.benchmark.benchmark != "mixgraph" or not load.is_set("sine_mix_rate"):
        return None
    wave = float(load.flags.get("sine_d", 1)) + abs(float(load.flags.get("sine_a", 1)))
    highest = wave * (1 + float(load.flags.get("sine_mix_rate_noise", 0)))
    return Problem.PACE_EXCEEDED(rate=result.ops_per_sec, asked=highest) if result.ops_per_sec > 1.2 * highest else None


def _trace_missed(result: BenchmarkResult) -> Finding | None:
    """A trace finds its own writes in the memtable, whatever database it is replayed on."""
    found_in_memtable = result.printed.get("statistics", {}).get("rocksdb.memtable.hit")
    if result.benchmark.benchmark != "replay" or not (result.found and result.lookups):
        return None
    return Problem.TRACE_MISSED_DATA() if found_in_memtable == result.found < result.lookups else None


def _lost_writes(raw: RawStep, stored: int | None) -> Finding | None:
    """`stored` is the count of the step's writes that a reopening of the database found, warm-ups included."""
    load = Workload(raw.command.flags)
    if "count" not in raw.command.inspections or raw.data_is_elsewhere:
        return None
    if stored is None:
        return Problem.REOPENING_FAILED(output="".join(raw.lines("count/stderr"))[-300:].strip())
    if load.has_background_writer and not stored:
        return Problem.WRITER_IDLE()
    if stored >= load.least_writes:
        return None
    return Problem.WRITES_LOST(stored=stored, writes=load.least_writes)


def logged_error(raw: RawStep) -> Finding | None:
    for name in ("stderr", "stdout", *log.names(raw)):
        for line in raw.lines_with(name, _ERRORS):
            if not any(harmless in line for harmless in _NOT_ERRORS):
                return Problem.ERROR_LOGGED(program="RocksDB", file=name, output=line.strip()[:300])
    return None


def _too_few_files(raw: RawStep) -> Finding | None:
    asked, limit = Workload(raw.command.flags).number("open_files"), raw.outcome["open_files_limit"]
    tables = raw.outcome["stored"]["data"].get("sst", {}).get("files", 0)
    if limit >= min(asked, tables):
        return None
    return Problem.TOO_FEW_OPEN_FILES(asked=asked, limit=limit, tables=tables)
