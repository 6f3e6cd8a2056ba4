"""Reading the profiles of a run from the raw files of its profiled repeat."""

import re
from typing import NamedTuple

from rockslab.analysis.profiles.stacks import Profile, read_stacks
from rockslab.command_lines import extra_variables
from rockslab.engines.raw import Command, Reading
from rockslab.findings import Finding
from rockslab.findings.analysis import Profiled
from rockslab.host.conditions.cpu_profile import STACKS_FILE
from rockslab.phrases import show_pairs
from rockslab.plan.conditions import PROFILE
from rockslab.plan.model import Plan, Series
from rockslab.results.attempts import Judged, judge_series
from rockslab.results.model import Results
from rockslab.results.store import HostFolder, RunFolder

_MOST_UNNAMED = 0.2
_FEWEST_SAMPLES = 500


class Recorded(NamedTuple):
    profiles: list[Profile]
    warnings: list[tuple[str, Finding]]
    """Each with its subject."""


def series_left(host: HostFolder, plan: Plan) -> list[Series]:
    """The profiled series that have not run to their end."""
    folders = host.raw_folders()
    return [series for series in plan.profiled if len(judge_series(series, folders)) < len(series.steps)]


def recorded_in(results: Results) -> Recorded:
    recorded = Recorded([], [])
    for host in results.hosts:
        if not (results.path and host.record and host.record.plan.profiled) or host.trouble:
            continue
        if host.damage:
            recorded.warnings.append((host.name, Profiled.PROFILES_DAMAGED()))
            continue
        folder = RunFolder(results.path).host(host.name)
        for series in host.record.plan.profiled:
            _read_series(folder, series, recorded)
    return recorded


def _read_series(host: HostFolder, series: Series, recorded: Recorded) -> None:
    by_step = judge_series(series, host.raw_folders())
    for name, command in series.steps.items():
        if PROFILE not in command.conditions:
            continue
        title = " · ".join(filter(None, [series.scenario, command.step, show_pairs(command.point)]))
        subject, judged = f"{host.name} · {title} · {series.build}", by_step.get(name)
        if fault := _fault(judged, host.path.parent.name):
            recorded.warnings.append((subject, fault))
            continue
        assert judged
        assert judged.raw
        record = judged.raw.outcome["conditions"][PROFILE]
        unit, has_kernel = read_event(next(iter(record["samples"])))
        profile = Profile(
            host=host.name,
            title=title,
            build=series.build,
            step=command.step,
            weights=read_stacks(judged.raw.lines(STACKS_FILE)),
            unit=unit,
            samples=sum(record["samples"].values()),
            operations=_operations(judged.readings),
            has_kernel=has_kernel,
            file=str((judged.raw.folder / STACKS_FILE).relative_to(host.path.parent)),
        )
        recorded.profiles.append(profile)
        recorded.warnings.extend((subject, doubt) for doubt in _doubts(profile, command, record["said"]))


def read_event(event: str) -> tuple[str, bool]:
    """The unit of an event such as `cpu-clock:u` or `cpu_core/cycles/Pu`, and whether it covers the kernel."""
    return "ns" if "clock" in event else "cycles", not re.search(r"[:/][a-zA-Z]*u[a-zA-Z]*$", event)


def _fault(judged: Judged | None, run: str) -> Finding | None:
    if not judged:
        return Profiled.PROFILE_UNFINISHED(resume=extra_variables(resume=run))
    if problems := [problem for reading in judged.readings for problem in reading.problems]:
        return Profiled.PROFILED_STEP_INVALID(problem=problems[0])
    record = judged.raw.outcome["conditions"].get(PROFILE, {}) if judged.raw else {}
    if record.get("exit_code") or not record.get("samples"):
        return Profiled.PROFILE_EMPTY(said=record.get("said", ""))
    return None


def _operations(readings: list[Reading]) -> float | None:
    counts = [reading.metrics.get("ops_per_sec", 0) * reading.metrics.get("seconds", 0) for reading in readings]
    return sum(counts) if all(counts) else None


def _doubts(profile: Profile, command: Command, perf_said: str) -> list[Finding]:
    doubts = []
    if profile.samples < _FEWEST_SAMPLES:
        advice = command.how_to_lengthen(_FEWEST_SAMPLES / max(1, profile.samples))
        doubts.append(Profiled.PROFILE_SHORT(samples=profile.samples, advice=advice))
    if profile.unnamed_share > _MOST_UNNAMED:
        doubts.append(Profiled.PROFILE_WITHOUT_SYMBOLS(share=profile.unnamed_share))
    if not profile.has_kernel:
        doubts.append(Profiled.PROFILE_WITHOUT_KERNEL())
    if "lost" in perf_said:
        said = " ".join(perf_said.removeprefix("Warning:").split())
        doubts.append(Profiled.PROFILE_LOST_SAMPLES(said=said[:200]))
    return doubts
