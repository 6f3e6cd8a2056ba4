"""The verdict on each step of a series, over the attempts that `resume` made at it."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from rockslab.engines import engine_named
from rockslab.engines.raw import RawStep, Reading
from rockslab.findings.problems import Problem
from rockslab.findings.warnings import Warn
from rockslab.host.runner.step import was_killed
from rockslab.plan.model import Series
from rockslab.results import instances, residence, steadiness
from rockslab.results.usage import Usage

RawFolders = dict[tuple[str, int], Path]
"""By step and attempt."""
_INTERRUPTED = ("stopped", "lost")


class Judged(NamedTuple):
    raw: RawStep | None
    """None for a step that did not run, because the data that it needed was spoilt."""
    readings: list[Reading]

    @property
    def is_spoilt_by_host(self) -> bool:
        return any(reading.host_fault for reading in self.readings)


def judge_series(series: Series, folders: RawFolders) -> dict[str, Judged]:
    """For each step, use the first attempt that was neither interrupted nor made invalid by a fault of the host."""
    by_step: dict[str, Judged] = {}
    for attempt in sorted({attempt for step, attempt in folders if step in series.steps}):
        for step, judged in _judge_attempt(series, folders, attempt):
            if step not in by_step:
                by_step[step] = judged
            elif by_step[step].is_spoilt_by_host:
                problems = [problem for reading in by_step[step].readings for problem in reading.problems]
                warning = Warn.RUN_AGAIN(problem=problems[0])
                by_step[step] = Judged(judged.raw, [reading.with_findings([warning]) for reading in judged.readings])
    return by_step


def _judge_attempt(series: Series, folders: RawFolders, attempt: int) -> Iterator[tuple[str, Judged]]:
    """A step that goes wrong spoils only the data that it changes, until a later step replaces that data."""
    engine, earlier = engine_named(series.engine), list[RawStep]()
    spoiler: Judged | None = None
    for step, command in series.steps.items():
        use = engine.data_use(command.flags)
        spoiler = None if use == "replaces" else spoiler
        if (step, attempt) in folders:
            raw = RawStep(command, folders[step, attempt])
            if raw.status in _INTERRUPTED:
                return
            judged = Judged(raw, _readings(series, raw, earlier))
            earlier.append(raw)
        elif spoiler:
            judged = Judged(None, [Reading(benchmark=command.step)])
        else:
            return
        if spoiler and spoiler.raw:
            if not judged.raw and all(raw.status == "finished" for raw in earlier):
                return  # The runner had no reason to leave this step out, so it was interrupted before it.
            problem = Problem.EARLIER_STEP_FAILED(step=spoiler.raw.command.step)
            by_host = spoiler.is_spoilt_by_host or judged.is_spoilt_by_host
            spoilt = [reading.with_findings([problem]).but(host_fault=by_host) for reading in judged.readings]
            judged = Judged(judged.raw, spoilt)
        elif use != "reads" and (raw.status != "finished" or any(reading.problems for reading in judged.readings)):
            spoiler = judged
        yield step, judged


def _readings(series: Series, raw: RawStep, earlier: list[RawStep]) -> list[Reading]:
    nothing = Reading(benchmark=raw.command.step, findings=(Problem.NO_RESULT(),) if raw.status == "finished" else ())
    data_kind = series.places["data"].kind if "data" in series.places else ""
    readings = []
    for reading in instances.readings(engine_named(series.engine), raw, list(earlier)) or [nothing]:
        usage = Usage(raw, reading.window)
        reading = steadiness.judged(series, raw, reading)
        reading = residence.judged(raw, reading, is_on_tmpfs=data_kind == "tmpfs")
        sampled = {name: value for name, value in usage.metrics().items() if name not in reading.metrics}
        readings.append(
            reading.but(
                metrics=reading.metrics | sampled,
                findings=(*usage.problems(), *raw.command.findings, *reading.findings, *usage.warnings()),
                host_fault=reading.host_fault or _was_ended_by_host(raw) or bool(usage.faults_of_host()),
                details=reading.details | usage.details(),
            )
        )
    return readings


def _was_ended_by_host(raw: RawStep) -> bool:
    signs = ("No space left", "Input/output error", "Cannot allocate memory")
    return was_killed(raw.outcome) or (raw.status == "failed" and any(raw.telling_instance.lines_with("stderr", signs)))
