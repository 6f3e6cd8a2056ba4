"""What makes a paced run invalid, and what a reader of a valid one must know."""

from collections.abc import Iterator

from rockslab.engines.paced.records import Output, Start, Workload
from rockslab.findings import Finding
from rockslab.findings.clauses import Clause
from rockslab.findings.notes import Note
from rockslab.findings.problems import Problem
from rockslab.findings.warnings import Warn

FAULTS = {"misses": Problem.REQUESTS_MISSED, "failures": Problem.REQUESTS_FAILED, "corrupt": Problem.VALUES_CORRUPT}


def problems(output: Output) -> Iterator[Finding]:
    counted = [problem(count=round(output.total(name))) for name, problem in FAULTS.items() if output.total(name)]
    yield from counted
    if output.faults:
        yield Problem.FIRST_FAULT(fault=output.faults[0])
    if output.error and not counted:
        yield Problem.DRIVER_GAVE_UP(error=output.error)
    elif not output.ended and not output.error:
        yield Problem.DRIVER_CUT_OFF()
    if output.ended and output.damaged_lines:
        yield Problem.RECORD_DAMAGED(line=output.damaged_lines[0])
    only_loads = output.start and not output.start.has_workload
    if output.ended and not only_loads and not any(workload.ops_per_sec for workload in output.workloads):
        yield Problem.NO_REQUEST_SENT()


def warnings(start: Start, workload: Workload) -> Iterator[Finding]:
    if not start.sustained:
        yield from _of_the_pace(workload, has_curve=bool(start.p99_limit_ns))
    if start.traced:
        yield Warn.TRACED()
    if not start.verify:
        yield Warn.UNVERIFIED()


def _of_the_pace(workload: Workload, has_curve: bool) -> Iterator[Finding]:
    finished = workload.finished
    if not workload.begun.target_ops_per_sec:
        yield Note.UNPACED(advice=Clause.CURVE_HAS_QUEUEING() if has_curve else Clause.SET_A_RATE())
    elif finished and not finished.reached and finished.unsent:
        yield Warn.TARGET_MISSED(advice=Clause.READ_THE_CURVE() if has_curve else Clause.SET_A_LIMIT())
    elif finished and not finished.reached:
        yield Warn.ANSWERED_LATE()
