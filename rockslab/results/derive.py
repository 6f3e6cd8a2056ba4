"""From raw files to measurements. Nothing here is stored as truth, so a better reader improves old runs."""

from pathlib import Path

from rockslab.engines import engine_named
from rockslab.engines.raw import RawStep, Reading
from rockslab.plan.model import Series
from rockslab.plan.request import BASELINE
from rockslab.results import steadiness
from rockslab.results.folders import refuse_links
from rockslab.results.model import HostResults, Measurement, Results
from rockslab.results.store import HostFolder, RunFolder
from rockslab.results.usage import Usage

_INTERRUPTED = ("stopped", "lost")
RawFolders = dict[tuple[str, int], Path]


def derive(folder: RunFolder) -> Results:
    refuse_links(folder.path)
    run = folder.run()
    return Results(run=run, hosts=tuple(derive_host(folder.host(name)) for name in run.hosts), path=folder.path)


def derive_host(host: HostFolder) -> HostResults:
    record, folders = host.record(), host.raw_folders()
    measurements: list[Measurement] = []
    left: list[str] = []
    for series in record.plan.series if record else ():
        by_step = _series(host, series, folders)
        measurements += [measurement for found in by_step.values() for measurement in found]
        left += [step for step in series.steps if step not in by_step]
    return HostResults(
        name=host.name,
        status=host.status(),
        record=record,
        steps_left=tuple(left),
        measurements=tuple(one for one in measurements if one.scenario != BASELINE),
        baselines=tuple(one for one in measurements if one.scenario == BASELINE),
    )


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


def _measurement(host: HostFolder, series: Series, step: str, raw: RawStep | None, reading: Reading) -> Measurement:
    command, steps = series.steps[step], list(series.steps)
    # A step of several benchmarks names a figure as `readrandom.ops_per_sec`.
    figures = {name.removeprefix(f"{reading.benchmark}."): value for name, value in command.published.items()}
    published = reading.published or {name: value for name, value in figures.items() if "." not in name}
    valid = not reading.problems
    deviations = (*series.deviations, *reading.deviations)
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
        commands=tuple(series.steps[name].argv for name in steps[: steps.index(step) + 1]),
        raw=str(raw.folder.relative_to(host.path.parent)) if raw else "",
    )
