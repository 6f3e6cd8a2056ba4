"""The step that replays a user's trace, on the scenario's load or on a copy of the user's database."""

from rockslab.engines.db_bench import trace
from rockslab.engines.db_bench.variables import REPLAY, DbBenchVariables
from rockslab.engines.db_bench.workload import Workload
from rockslab.engines.engine import Placement, Work
from rockslab.engines.raw import LENGTH_SET_BY, Command
from rockslab.engines.rocksdb.options_file import GIVEN_FILE
from rockslab.errors import LabError
from rockslab.findings.warnings import Warn
from rockslab.request.model import Step
from rockslab.request.settings import Settings
from rockslab.request.variables import DURATION, KEYS, THREADS, Feature


def _replays(flags: dict[str, str]) -> bool:
    return "replay" in Workload(flags).measured


def database_in(settings: Settings) -> str:
    return settings.of(DbBenchVariables).trace_db


def with_replay(features: set[Feature], steps: list[dict[str, str]], settings: Settings) -> set[Feature]:
    """A replay has one thread and ends with its trace. On a user's database, it has no load either."""
    benchmarks = [(flags | settings.flags).get("benchmarks", "").replace(" ", "") for flags in steps]
    workloads = [Workload({"benchmarks": text}) for text in benchmarks]
    if not any(_replays(workload.flags) for workload in workloads):
        return features
    if all(workload.is_load or workload.measured == ["replay"] for workload in workloads):
        features = features - {THREADS, DURATION}
    if database_in(settings):
        features = features - {KEYS}
    return features | {REPLAY}


def refuse_missing_trace(work: Work) -> None:
    replays = any(_replays(step.flags) for step in work.steps.values())
    if replays and not trace.path_in(work.settings):
        raise LabError(f"{work.scenario.name} replays a trace. Name the file with -e trace=FILE.")


def _refuse_mistakes(load: Workload, held: trace.Trace, has_own_database: bool) -> None:
    for flag in ("sync", "disable_wal"):
        if load.is_set(flag):
            raise LabError(
                f"RocksDB replays every write unsynced and with the WAL, whatever {flag} says. Leave it out."
            )
    # With a prefix, db_bench's keys have another form.
    is_judged = held.gets and not (has_own_database or load.is_set("keys_per_prefix"))
    if is_judged and not held.reads_keys_of(load.number("key_size"), load.number("num")):
        raise LabError(
            f"None of the trace's {held.gets:,} Gets asks for a key of the load, so they would read nothing. "
            "Give the database that it was recorded on as `trace_db`, or set the load's key_size in `flags`."
        )


def steps_to_run(work: Work) -> dict[str, Step]:
    """The user's database takes the place of the steps before the replay."""
    names = list(work.steps)
    first = next((index for index, name in enumerate(names) if _replays(work.steps[name].flags)), 0)
    database = database_in(work.settings)
    if database and not database.startswith("/"):
        raise LabError(f"trace_db={database} is a relative path. Give the absolute path on the hosts.")
    return {name: work.steps[name] for name in names[first if database else 0 :]}


def flags_for(work: Work, flags: dict[str, str], placement: Placement) -> dict[str, str]:
    """db_bench gives the replayer its column families only if it has opened at least two."""
    if not (_replays(flags) and (path := trace.path_in(work.settings))):
        return {}
    families = max(2, trace.summary(path).column_families, Workload(flags).column_families)
    return {"trace_file": placement.inputs[0], "num_column_families": str(families), "threads": "1"}


def completed(command: Command, work: Work) -> Command:
    if not (_replays(command.flags) and (path := trace.path_in(work.settings))):
        return command
    held, database = trace.summary(path), database_in(work.settings)
    _refuse_mistakes(Workload(command.flags), held, bool(database))
    # A comparison goes by what the trace holds, not by where it is kept.
    meant = command.expect.get("meant", {}) | {"trace_file": held.sha256[:12], "trace_db": database}
    findings = command.findings
    if held.column_families > 1 and not database:
        findings += (Warn.TRACE_FAMILIES_EMPTY(families=held.column_families),)
    if held.seeks:
        findings += (Warn.SCANS_REPLAYED_AS_SEEKS(share=round(held.seeks / held.requests, 3)),)
    expect = {"requests": held.requests, "meant": meant, "asked": ["trace_file", "trace_db"], LENGTH_SET_BY: "trace"}
    return command.but(
        inspections={},
        files={name: text for name, text in command.files.items() if name == GIVEN_FILE},
        conditions={"copied_database": {"path": database}} if database else {},
        expect=command.expect | expect,
        findings=findings,
    )
