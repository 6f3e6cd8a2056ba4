"""From raw files to measurements. Nothing here is stored as truth, so a better reader improves old runs."""

from collections.abc import Iterable
from itertools import chain, takewhile
from pathlib import Path

from rockslab.engines import engine_named
from rockslab.engines.raw import RawStep, Reading
from rockslab.plan.model import Series
from rockslab.plan.request import BASELINE
from rockslab.results import steadiness
from rockslab.results.folders import refuse_links
from rockslab.results.model import HostResults, Measurement, Results
from rockslab.results.raw_files import check_raw_files
from rockslab.results.store import HostFolder, RunFolder
from rockslab.results.stored_results import StoredResults
from rockslab.results.usage import Usage
from rockslab.scenario.deviation import Deviation

_INTERRUPTED = ("stopped", "lost")
_MOST_STEPS_IN_FULL = 16
"""In a longer series, a measurement does not repeat what belongs to other steps: results would grow as a square."""
RawFolders = dict[tuple[str, int], Path]


def derive(folder: RunFolder) -> Results:
    refuse_links(folder.path)
    run, stored = folder.run(), StoredResults(folder.path)
    hosts = tuple(derive_host(folder.host(name), stored) for name in run.hosts)
    return Results(run=run, hosts=hosts, path=folder.path)


def derive_host(host: HostFolder, stored: StoredResults | None = None) -> HostResults:
    """If raw files are damaged or gone, the stored results stand in for the steps that they cover."""
    record, folders, files = host.record(), host.raw_folders(), check_raw_files(host)
    by_step: dict[str, list[Measurement]] = {}
    left: list[str] = []
    for series in record.plan.series if record else ():
        by_step |= _series_despite_damage(host, series, folders, files.faults)
        left += [step for step in series.steps if step not in by_step]
    damage, measurements = files.damage, list(chain(*by_step.values()))
    kept = (stored or StoredResults(host.path.parent)).of_host(host.name) if damage or left or not record else None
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
        measurements=tuple(found for found in measurements if found.scenario != BASELINE),
        baselines=tuple(found for found in measurements if found.scenario == BASELINE),
        damage=tuple(damage),
        from_stored=bool(kept and damage),
    )


def _lost_since(kept: HostResults, host: HostFolder, folders: RawFolders) -> list[str]:
    """What went missing together with its hashes. Only the stored results tell that it was there."""
    for path in (host.path, host.path / "raw", host.path / "plan.json"):
        if not path.exists():
            return [f"{path.relative_to(host.path.parent)} is missing"]
    listed = {f"{host.path.name}/raw/{folder.name}" for folder in folders.values()}
    used = {found.raw for found in (*kept.baselines, *kept.measurements) if found.raw}
    return [f"{raw} is not in hashes.json" for raw in sorted(used - listed)]


def _series_despite_damage(
    host: HostFolder, series: Series, folders: RawFolders, faults: dict[str, list[str]]
) -> dict[str, list[Measurement]]:
    """A damaged step is invalid. So are the later ones of its attempt, whose checks read its files."""
    unusable: dict[tuple[str, int], str] = {}
    for attempt in {attempt for _, attempt in folders} if faults else ():
        found: list[str] = []
        for step in (step for step in series.steps if (step, attempt) in folders):
            if found := found or faults.get(folders[step, attempt].name, []):
                unusable[step, attempt] = f"Its raw files cannot be trusted: {found[0]}."
    usable = {key: folder for key, folder in folders.items() if key not in unusable} if unusable else folders
    by_step = _series(host, series, usable)
    for (step, _), problem in unusable.items():
        reading = Reading(benchmark=series.steps[step].step, problems=(problem,))
        by_step.setdefault(step, [_measurement(host, series, step, None, reading)])
    return by_step


def _series(host: HostFolder, series: Series, folders: RawFolders) -> dict[str, list[Measurement]]:
    """A resumed series starts again from its load. Of each step, the first attempt that ended by itself counts."""
    by_step: dict[str, list[Measurement]] = {}
    for attempt in sorted({attempt for step, attempt in folders if step in series.steps}):
        earlier: list[RawStep] = []
        spoilt = None
        for step, command in series.steps.items():
            raw = RawStep(command, folders[step, attempt]) if (step, attempt) in folders else None
            if raw and raw.status not in _INTERRUPTED:
                readings = _readings(series, raw, earlier)
                earlier.append(raw)
            elif earlier and earlier[-1].status not in ("finished", *_INTERRUPTED):
                readings, raw = [Reading(benchmark=command.step)], None
            else:
                break
            if spoilt:
                readings = [reading.but(problems=(*reading.problems, spoilt)) for reading in readings]
            elif raw and (raw.status != "finished" or any(reading.problems for reading in readings)):
                spoilt = f"It depends on step {command.step}, which did not end well."
            shown = [reading for reading in readings if command.timed or reading.problems]
            by_step.setdefault(step, [_measurement(host, series, step, raw, reading) for reading in shown])
    return by_step


def _readings(series: Series, raw: RawStep, earlier: list[RawStep]) -> list[Reading]:
    nothing = Reading(benchmark=raw.command.step, problems=("It printed no result.",) * (raw.status == "finished"))
    readings = []
    for reading in engine_named(series.engine).measure(raw, list(earlier)) or [nothing]:
        usage = Usage(raw, reading.window)
        readings.append(
            reading.but(
                metrics=reading.metrics | {k: v for k, v in usage.metrics().items() if k not in reading.metrics},
                problems=(*usage.problems(), *reading.problems),
                warnings=(*reading.warnings, *steadiness.warnings(raw.command, reading), *usage.warnings()),
                details=reading.details | usage.details(),
            )
        )
    return readings


def _deviations(series: Series, shown_steps: set[str]) -> Iterable[Deviation]:
    """A step's own read `flag (step)`. Of a long series' other steps, one example of each kind is kept."""
    others = {f"{command.step})" for command in series.steps.values() if command.step not in shown_steps}
    kept: dict[object, Deviation] = {}
    for found in series.deviations:
        flag, _, step = found.what.partition(" (")
        is_example = len(series.steps) > _MOST_STEPS_IN_FULL and step in others
        kept.setdefault((flag, found.effect) if is_example else found, found)
    return kept.values()


def _measurement(host: HostFolder, series: Series, step: str, raw: RawStep | None, reading: Reading) -> Measurement:
    command, commands = series.steps[step], list(series.steps.values())
    earlier = commands[: list(series.steps).index(step)]
    load = [*earlier[:1], *takewhile(lambda following: not following.timed, earlier[1:4])]
    shown = earlier if len(commands) <= _MOST_STEPS_IN_FULL else load
    # A step of several benchmarks names a figure as `readrandom.ops_per_sec`.
    figures = {name.removeprefix(f"{reading.benchmark}."): value for name, value in command.published.items()}
    published = reading.published or {name: value for name, value in figures.items() if "." not in name}
    valid = not reading.problems
    deviations = (*_deviations(series, {found.step for found in (*shown, command)}), *reading.deviations)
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
        valid=valid,
        problems=reading.problems,
        warnings=reading.warnings,
        metrics=reading.metrics,
        published=published,
        comparable=valid and bool(published) and all(found.effect != "major" for found in deviations),
        deviations=deviations,
        timelines=reading.timelines,
        details=reading.details,
        note=command.note,
        commands=tuple(found.argv for found in (*shown, command)),
        commands_left_out=len(earlier) - len(shown),
        raw=str(raw.folder.relative_to(host.path.parent)) if raw else "",
    )
