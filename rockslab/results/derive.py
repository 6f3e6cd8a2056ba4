"""From raw files to measurements. Nothing here is stored as truth, so a better reader improves old runs."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, takewhile
from typing import Any

from rockslab.diagnosis.diagnose import Diagnosed
from rockslab.engines import engine_named
from rockslab.engines.abilities import demand_of
from rockslab.engines.raw import Command, RawStep, Reading
from rockslab.findings.deviations import Deviation
from rockslab.findings.problems import Problem
from rockslab.plan.model import Plan, Series
from rockslab.request.model import BASELINE
from rockslab.results.attempts import Judged, RawFolders, judge_series
from rockslab.results.decisions import Decided, left_out_by, open_trials, read_decisions
from rockslab.results.diagnoses import Diagnoser
from rockslab.results.folders import refuse_links
from rockslab.results.model import HostResults, Measurement, Results
from rockslab.results.raw_files import check_raw_files
from rockslab.results.store import HostFolder, Run, RunFolder, is_own
from rockslab.results.stored_results import StoredResults
from rockslab.results.wear import Wear

_MOST_STEPS_IN_FULL = 16
"""In a longer series, a measurement does not repeat what belongs to other steps: results would grow as a square."""


def derive(folder: RunFolder) -> Results:
    refuse_links(folder.path)
    run, stored = folder.run(), StoredResults(folder.path)
    began_here = is_own(folder)
    hosts = tuple(derive_host(folder.host(name), stored, run, began_here) for name in run.hosts)
    return Results(run=run, hosts=hosts, path=folder.path)


def derive_host(
    host: HostFolder, stored: StoredResults | None = None, run: Run | None = None, began_here: bool = False
) -> HostResults:
    """If raw files were lost, the stored results replace them. Without the run, no measurement is diagnosed."""
    record, folders, files = host.record(), host.raw_folders(), check_raw_files(host)
    decisions = read_decisions(folders)
    steps = _Steps()
    if record:
        diagnoser = Diagnoser(host.name, record, run, began_here) if run else None
        plan = record.plan.as_decided(left_out_by(decisions))
        wear = Wear(record.facts)

        def judge(series: Series) -> dict[str, Judged]:
            return wear.added_to(series, _series_despite_damage(series, folders, files.faults))

        steps = _judge_steps(host, plan, decisions, judge, diagnoser)
        decisions = [decision.but(subject=plan.subject(decision.work, decision.build)) for decision in decisions]
        record = record.but(plan=_in_force(plan, left_out_by(decisions)))
    measurements = list(chain(*steps.measurements.values()))
    results = HostResults(
        name=host.name,
        status=host.status(),
        record=record,
        steps_left=tuple(steps.left),
        steps_to_redo=tuple(steps.to_redo),
        trials=tuple(steps.trials),
        decisions=tuple(decisions),
        damage=tuple(files.damage),
        **_split(measurements),
    )
    may_have_lost = (files.damage or steps.left or not record) and not files.were_edited
    if may_have_lost and (kept := (stored or StoredResults(host.path.parent)).of_host(host.name)):
        return _falling_back(results, kept, steps, files.damage or _lost_since(kept, host, folders))
    return results


@dataclass
class _Steps:
    """What became of the steps of a host's plan."""

    measurements: dict[str, list[Measurement]] = field(default_factory=dict)
    """By step, for each that has ended."""
    trials: list[Measurement] = field(default_factory=list)
    left: list[str] = field(default_factory=list)
    to_redo: list[str] = field(default_factory=list)


def _judge_steps(
    host: HostFolder,
    plan: Plan,
    decisions: list[Decided],
    judge: Callable[[Series], dict[str, Judged]],
    diagnoser: Diagnoser | None,
) -> _Steps:
    steps = _Steps()
    left_out, undecided = left_out_by(decisions), open_trials(plan, decisions)
    for series in plan.series:
        by_step = judge(series)
        counts = not series.trial and series.name not in left_out
        if series.name not in left_out:
            steps.left += [step for step in series.steps if step not in by_step]
        if counts or series.name in undecided:
            steps.to_redo += [step for step, judged in by_step.items() if judged.is_spoilt_by_host]
        if not counts:
            steps.trials += _trials(host, series, by_step)
            continue
        for step, judged in by_step.items():
            shown = [reading for reading in judged.readings if series.steps[step].timed or reading.problems]
            steps.measurements[step] = [_measurement(host, series, step, judged.raw, one, diagnoser) for one in shown]
    return steps


def _in_force(plan: Plan, left_out: set[str]) -> Plan:
    """Without the trials, and without what the rules left out."""
    return plan.but(
        series=tuple(series for series in plan.series if not series.trial and series.name not in left_out),
        profiled=tuple(series for series in plan.profiled if series.name not in left_out),
    )


def _split(measurements: list[Measurement]) -> dict[str, Any]:
    return {
        "measurements": tuple(measurement for measurement in measurements if measurement.scenario != BASELINE),
        "baselines": tuple(measurement for measurement in measurements if measurement.scenario == BASELINE),
    }


def _falling_back(results: HostResults, kept: HostResults, steps: _Steps, damage: list[str]) -> HostResults:
    """The stored results, and whatever has been measured since they were stored."""
    if not damage:
        return results
    measurements = [*kept.baselines, *kept.measurements]
    for step in kept.steps_left:
        measurements += steps.measurements.get(step, ())
    return results.but(
        status=results.status if results.record else kept.status,
        steps_left=tuple(step for step in kept.steps_left if step not in steps.measurements),
        damage=tuple(damage),
        from_stored=True,
        **_split(measurements),
    )


def _trials(host: HostFolder, series: Series, judged_steps: dict[str, Judged]) -> list[Measurement]:
    """The short trials of threads, and the first repeats that were too short to be steady."""
    tried = {name: str(value) for name, value in series.choice.items()}
    return [
        _measurement(host, series, step, judged.raw, reading.but(parameters=reading.parameters | tried), None)
        for step, judged in judged_steps.items()
        for reading in judged.readings
        if series.steps[step].timed and (series.trial or (series.repeat == 1 and "duration" in tried))
    ]


def _lost_since(kept: HostResults, host: HostFolder, folders: RawFolders) -> list[str]:
    """Files that went missing together with their hashes. Only the stored results show that they existed."""
    for path in (host.path, host.path / "raw", host.path / "plan.json"):
        if not path.exists():
            return [f"{path.relative_to(host.path.parent)} is missing"]
    listed = {f"{host.path.name}/raw/{folder.name}" for folder in folders.values()}
    used = {measurement.raw for measurement in (*kept.baselines, *kept.measurements) if measurement.raw}
    return [f"{raw} is not in hashes.json" for raw in sorted(used - listed)]


def _series_despite_damage(series: Series, folders: RawFolders, faults: dict[str, list[str]]) -> dict[str, Judged]:
    """A damaged step is invalid. So are the later ones of its attempt, whose checks read its files."""
    unusable = _unusable(series, folders, faults) if faults else {}
    if not unusable:
        return judge_series(series, folders)
    by_step = judge_series(series, {key: folder for key, folder in folders.items() if key not in unusable})
    shown: dict[str, list[Reading]] = {}
    with suppress(Exception):  # A damaged file may hold anything. Only the problems that it shows are taken from it.
        shown = {step: judged.readings for step, judged in judge_series(series, folders).items()}
    for (step, _), fault in unusable.items():
        problems = dict.fromkeys(problem for reading in shown.get(step, ()) for problem in reading.problems)
        findings = (Problem.RAW_FILES_DAMAGED(fault=fault), *problems)
        by_step.setdefault(step, Judged(None, [Reading(benchmark=series.steps[step].step, findings=findings)]))
    return by_step


def _unusable(series: Series, folders: RawFolders, faults: dict[str, list[str]]) -> dict[tuple[str, int], str]:
    """By step and attempt: the first fault in its own files or in those of a step before it."""
    unusable = {}
    for attempt in {attempt for _, attempt in folders}:
        so_far: list[str] = []
        for step in series.steps:
            if (step, attempt) in folders:
                so_far += faults.get(folders[step, attempt].name, [])
                if so_far:
                    unusable[step, attempt] = so_far[0]
    return unusable


def _deviations(series: Series, shown_steps: set[str]) -> Iterable[Deviation]:
    """In a long series, the other steps give one example of each kind."""
    if len(series.steps) <= _MOST_STEPS_IN_FULL:
        return dict.fromkeys(series.deviations)
    other_steps = {command.step for command in series.steps.values()} - shown_steps
    kept: dict[object, Deviation] = {}
    for deviation in series.deviations:
        kept.setdefault((deviation.name, deviation.effect) if deviation.step in other_steps else deviation, deviation)
    return kept.values()


def _threads(series: Series, command: Command) -> int:
    """Those that the step ran with. 0 if its engine has no such flag."""
    engine = engine_named(series.engine)
    if not engine.threads_flag:
        return 0
    if (given := command.flags.get(engine.threads_flag, "")).isdigit():
        return int(given)
    demand = demand_of(engine, command.flags)
    return demand.threads if demand else 1


def _measurement(
    host: HostFolder, series: Series, step: str, raw: RawStep | None, reading: Reading, diagnoser: Diagnoser | None
) -> Measurement:
    command, commands = series.steps[step], list(series.steps.values())
    earlier = commands[: list(series.steps).index(step)]
    load = [*earlier[:1], *takewhile(lambda following: not following.timed, earlier[1:4])]
    shown = earlier if len(commands) <= _MOST_STEPS_IN_FULL else load
    # A step of several benchmarks names a figure as `readrandom.ops_per_sec`.
    figures = {name.removeprefix(f"{reading.benchmark}."): value for name, value in command.published.items()}
    published = reading.published or {name: value for name, value in figures.items() if "." not in name}
    valid = not reading.problems
    deviations = (*_deviations(series, {listed.step for listed in (*shown, command)}), *reading.deviations)
    diagnosis, costs = diagnoser(series, raw, reading) if diagnoser else Diagnosed()
    return Measurement(
        host=host.name,
        scenario=series.scenario,
        step=command.step,
        engine=series.engine,
        rocksdb=series.rocksdb,
        build=series.build,
        repeat=series.repeat,
        benchmark=reading.benchmark,
        parameters=command.point | reading.parameters,
        point=command.point,
        threads=_threads(series, command),
        valid=valid,
        findings=reading.findings,
        metrics=reading.metrics | {name: cost for name, cost in costs.items() if name not in reading.metrics},
        limited_by=diagnosis.limited_by,
        diagnosis=diagnosis,
        published=published,
        comparable=valid and bool(published) and all(deviation.effect != "major" for deviation in deviations),
        deviations=deviations,
        timelines=reading.timelines,
        details=reading.details,
        note=command.note,
        commands=tuple(listed.whole_argv for listed in (*shown, command)),
        commands_left_out=len(earlier) - len(shown),
        raw=str(raw.folder.relative_to(host.path.parent)) if raw else "",
    )
