"""From raw files to measurements. Nothing here is stored as truth, so a better reader improves old runs."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, takewhile

from rockslab.diagnosis.diagnose import Diagnosed
from rockslab.engines import engine_named
from rockslab.engines.raw import RawStep, Reading
from rockslab.findings.deviations import Deviation
from rockslab.plan.model import Series
from rockslab.plan.request import BASELINE
from rockslab.results.attempts import Judged, RawFolders, judge_series
from rockslab.results.decisions import left_out_by, open_trials, read_decisions
from rockslab.results.diagnoses import Diagnoser
from rockslab.results.folders import refuse_links
from rockslab.results.model import HostResults, Measurement, Results
from rockslab.results.provenance import is_own
from rockslab.results.raw_files import check_raw_files
from rockslab.results.store import HostFolder, Run, RunFolder
from rockslab.results.stored_results import StoredResults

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
    by_step: dict[str, list[Measurement]] = {}
    left: list[str] = []
    to_redo: list[str] = []
    diagnoser = Diagnoser(host.name, record, run, began_here) if record and run else None
    decisions, trials = read_decisions(folders), list[Measurement]()
    left_out = left_out_by(decisions)
    record = record and record.but(plan=record.plan.as_decided(left_out))
    undecided = open_trials(record.plan, decisions) if record else set()
    for series in record.plan.series if record else ():
        if series.trial or series.name in left_out:
            judged_steps = _series_despite_damage(series, folders, files.faults)
            trials += _trials(host, series, judged_steps)
            left += [] if series.name in left_out else [step for step in series.steps if step not in judged_steps]
            if series.name in undecided:
                to_redo += [step for step, judged in judged_steps.items() if judged.is_spoilt_by_host]
            continue
        for step, judged in _series_despite_damage(series, folders, files.faults).items():
            shown = [reading for reading in judged.readings if series.steps[step].timed or reading.problems]
            by_step[step] = [_measurement(host, series, step, judged.raw, reading, diagnoser) for reading in shown]
            to_redo += [step] if judged.is_spoilt_by_host else []
        left += [step for step in series.steps if step not in by_step]
    if record and record.plan.rules:
        decisions = [found.but(subject=record.plan.subject(found.work, found.build)) for found in decisions]
        in_force = tuple(series for series in record.plan.series if not (series.trial or series.name in left_out))
        profiled = tuple(series for series in record.plan.profiled if series.name not in left_out)
        record = record.but(plan=record.plan.but(series=in_force, profiled=profiled))
    damage, measurements = files.damage, list(chain(*by_step.values()))
    may_have_lost = (damage or left or not record) and not files.were_edited
    kept = (stored or StoredResults(host.path.parent)).of_host(host.name) if may_have_lost else None
    damage = damage or (_lost_since(kept, host, folders) if kept else [])
    if kept and damage:
        later = (by_step.get(step, ()) for step in kept.steps_left)
        measurements = list(chain(kept.baselines, kept.measurements, *later))
        left = [step for step in kept.steps_left if step not in by_step]
    return HostResults(
        name=host.name,
        status=kept.status if kept and damage and not record else host.status(),
        record=record,
        steps_left=tuple(left),
        steps_to_redo=tuple(to_redo),
        measurements=tuple(found for found in measurements if found.scenario != BASELINE),
        baselines=tuple(found for found in measurements if found.scenario == BASELINE),
        trials=tuple(trials),
        decisions=tuple(decisions),
        damage=tuple(damage),
        from_stored=bool(kept and damage),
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
    used = {found.raw for found in (*kept.baselines, *kept.measurements) if found.raw}
    return [f"{raw} is not in hashes.json" for raw in sorted(used - listed)]


def _series_despite_damage(series: Series, folders: RawFolders, faults: dict[str, list[str]]) -> dict[str, Judged]:
    """A damaged step is invalid. So are the later ones of its attempt, whose checks read its files."""
    unusable: dict[tuple[str, int], str] = {}
    for attempt in {attempt for _, attempt in folders} if faults else ():
        found: list[str] = []
        for step in (step for step in series.steps if (step, attempt) in folders):
            if found := found or faults.get(folders[step, attempt].name, []):
                unusable[step, attempt] = f"Its raw files cannot be trusted: {found[0]}."
    if not unusable:
        return judge_series(series, folders)
    by_step = judge_series(series, {key: folder for key, folder in folders.items() if key not in unusable})
    shown: dict[str, list[Reading]] = {}
    with suppress(Exception):  # A damaged file may hold anything. Only the problems that it shows are taken from it.
        shown = {step: judged.readings for step, judged in judge_series(series, folders).items()}
    for (step, _), problem in unusable.items():
        problems = (problem, *dict.fromkeys(text for reading in shown.get(step, ()) for text in reading.problems))
        by_step.setdefault(step, Judged(None, [Reading(benchmark=series.steps[step].step, problems=problems)]))
    return by_step


def _deviations(series: Series, shown_steps: set[str]) -> Iterable[Deviation]:
    """A step's deviation is named `flag (step)`. In a long series, the other steps give one example of each kind."""
    others = {f"{command.step})" for command in series.steps.values() if command.step not in shown_steps}
    kept: dict[object, Deviation] = {}
    for found in series.deviations:
        flag, _, step = found.what.partition(" (")
        is_example = len(series.steps) > _MOST_STEPS_IN_FULL and step in others
        kept.setdefault((flag, found.effect) if is_example else found, found)
    return kept.values()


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
    deviations = (*_deviations(series, {found.step for found in (*shown, command)}), *reading.deviations)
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
        threads=engine_named(series.engine).threads(command.flags),
        valid=valid,
        problems=reading.problems,
        warnings=reading.warnings,
        metrics=reading.metrics | {name: cost for name, cost in costs.items() if name not in reading.metrics},
        limited_by=diagnosis.limited_by,
        diagnosis=diagnosis,
        published=published,
        comparable=valid and bool(published) and all(found.effect != "major" for found in deviations),
        deviations=deviations,
        timelines=reading.timelines,
        details=reading.details,
        note=command.note,
        commands=tuple(found.whole_argv for found in (*shown, command)),
        commands_left_out=len(earlier) - len(shown),
        raw=str(raw.folder.relative_to(host.path.parent)) if raw else "",
    )
