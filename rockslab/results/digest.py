"""A run's digest: what a comparison needs of it, small enough to read for a thousand hosts and many runs."""

import json
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator, TypeAdapter

from rockslab.build.pin import known_release
from rockslab.build.recipe import Build
from rockslab.command_lines import command_line
from rockslab.engines import engine_named
from rockslab.engines.abilities import RecordsOptions
from rockslab.engines.metrics import main_metric
from rockslab.findings import Finding, of_kind
from rockslab.findings.analysis import Compared, first_of
from rockslab.host.runner.instances import output_folders
from rockslab.model import STORED
from rockslab.plan.looks import significance_level
from rockslab.plan.model import Series
from rockslab.plan.request import Request
from rockslab.plan.variables import all_variables, variables_of
from rockslab.request.variables import Aspect
from rockslab.results import older_formats
from rockslab.results.derive import derive
from rockslab.results.host_facts import Fact, flat_facts
from rockslab.results.model import HostResults, Measurement, Results
from rockslab.results.residence import DATA_SEEN
from rockslab.results.store import HostRecord, Run, RunFolder
from rockslab.results.work import (
    FILE,
    WorkDone,
    asked_of,
    fingerprint,
    flag_and_step,
    open_threads,
    with_choices,
    work_of,
)

KEY = "digest_10"
"""Its key in results.json. Raise the number when a digest's form or meaning changes: older runs are derived again."""
_REAL_BUDGET_SECONDS = 1800
_OF_THE_SIZE = ("size", "keys", "duration")
_Problem = Annotated[Finding, BeforeValidator(partial(older_formats.finding, "problem"))]
_Warning = Annotated[Finding, BeforeValidator(partial(older_formats.finding, "warning"))]


class Case(NamedTuple):
    """What was measured."""

    scenario: str
    step: str
    engine: str
    benchmark: str
    parameters: tuple[tuple[str, str], ...]


class Entry(NamedTuple):
    """A measurement. `case` and `work` point into the digest's tables."""

    case: int
    work: str
    repeat: int
    metrics: dict[str, float]
    problems: tuple[_Problem, ...]
    warnings: tuple[_Warning, ...]
    """With the thresholds that it misses."""
    comparable: bool
    threads: int = 0
    """0 where the engine has no such flag."""
    own_threads: bool = False
    """The host chose that number, by `cores` or `best`."""
    storage: str = ""
    """The kind of storage under the data."""
    limited_by: str = ""
    tree: tuple[int, ...] = ()
    """The files in each level of the LSM tree before the step."""
    main_metric: str = ""
    """It is stored so that a comparison need not import the engine."""
    data_seen: str = ""
    """Where its data was. It is empty for a step without lookups, and where that is not known."""


class HostDigest(NamedTuple):
    facts: dict[str, Fact]
    trouble: Annotated[Finding | None, BeforeValidator(partial(older_formats.finding, "problem"))]
    entries: list[Entry]


class Digest(NamedTuple):
    run: str
    cases: list[tuple[Case, dict[str, float]]]
    """Each with its published figures."""
    works: dict[str, WorkDone]
    hosts: dict[str, HostDigest]
    options: dict[str, dict[str, str]]
    """Those in force, by work."""
    notes: tuple[_Problem, ...] = ()
    """On raw files that are damaged or gone."""
    axes: tuple[str, ...] = ()
    """The parameters of the cases that are swept flags or axes of variants."""
    precision: float | None = None
    alpha: float | None = None
    """The error rate of each look at the data. It is below 5% where the run could stop early."""
    configurations: dict[str, str] = {}
    """By work, where its options are known: a fingerprint that is equal for works which really ran alike."""
    larger_run: str = ""
    """For a run at size=quick, the command that runs it at a real size."""
    has_real_budget: bool = False
    """The lab sized it for a budget that is long enough for a verdict."""


def digest_of(results: Results) -> Digest:
    request = results.run.request
    shared = {name: asked_of(request, name) for name in request.scenarios}
    damage = [host.damage_note for host in results.hosts if host.damage_note]
    digest = Digest(results.run.id, [], {}, {}, {}, tuple(first_of(damage, 10)), configurations={})
    cases: dict[Case, int] = {}
    for host in results.hosts:
        digest.hosts[host.name] = HostDigest(flat_facts(host.record) if host.record else {}, host.trouble, [])
        asked = {name: asked_of(request.for_host(host.name), name) for name in shared} if request.by_host else shared
        for measurement, work, series, threads in _with_work(host, asked, results.run):
            case = Case(
                measurement.scenario,
                measurement.step,
                measurement.engine,
                measurement.benchmark,
                tuple(measurement.parameters.items()),
            )
            if case not in cases:
                cases[case] = len(cases)
                digest.cases.append((case, measurement.published))
            digest.works[name := fingerprint(work)] = work
            if measurement.valid and results.path and host.record and not host.damage and name not in digest.options:
                digest.options[name] = _options(measurement, work, host.record, results.path)
                digest.configurations[name] = _configuration(measurement, work, digest.options[name])
            digest.hosts[host.name].entries.append(_entry(measurement, cases[case], name, series, threads))
    axes = dict.fromkeys(axis for measurement in results.measurements for axis in measurement.point)
    settings = [request.settings, *(group.settings for group in request.by_host)]
    alpha = min(map(significance_level, settings))
    return digest._replace(
        axes=tuple(axes),
        precision=request.settings.precision,
        alpha=alpha,
        larger_run=_larger_run(request),
        has_real_budget=request.settings.size_is_open and (request.settings.budget or 0) >= _REAL_BUDGET_SECONDS,
    )


def _options(measurement: Measurement, work: WorkDone, record: HostRecord, run_path: Path) -> dict[str, str]:
    if not isinstance(engine := engine_named(measurement.engine), RecordsOptions):
        return {}
    build = record.builds.get(measurement.build, Build(title=measurement.build))
    return engine.options_in_force(Path(output_folders(str(run_path / measurement.raw))[0]), work.flags, build)


def _configuration(measurement: Measurement, work: WorkDone, options: dict[str, str]) -> str:
    """The options in force stand for the flags and files that set them. A load may have had other values."""
    if not (options and isinstance(engine := engine_named(measurement.engine), RecordsOptions)):
        return ""
    others = {}
    for key, value in work.flags.items():
        flag, _ = flag_and_step(key)
        if not (flag.startswith(FILE) or (engine.only_sets_options(flag) and value == work.flags.get(flag))):
            others[key] = value
    return fingerprint([options, others, work.build])


def _larger_run(request: Request) -> str:
    """Only releases are named, since a run from elsewhere must not choose what is built."""
    settings = request.settings
    if settings.size != "quick":
        return ""
    # Where hosts have variables of their own, the inventory holds them.
    of_work = {} if request.by_host else variables_of(settings, Aspect.WORK)
    variables = {name: value for name, value in of_work.items() if name in all_variables() and name not in _OF_THE_SIZE}
    releases = [name for name in settings.rocksdb if name == "system" or known_release(name)]
    has_own_budget = any(scenario.budget for scenario in request.scenarios.values())
    real_size = {} if has_own_budget else {"size": "fit", "repeats": 5}
    variables = {"scenarios": list(settings.scenarios), "rocksdb": releases, **variables, **real_size}
    return command_line(["ansible-playbook", "rockslab.lab.bench"], variables)


def _entry(measurement: Measurement, case: int, work: str, series: Series, own_threads: bool) -> Entry:
    main = main_metric(measurement.engine, measurement.metrics)
    return Entry(
        case=case,
        work=work,
        repeat=measurement.repeat,
        metrics=measurement.metrics if measurement.valid else {},
        problems=of_kind("problem", measurement.findings),
        warnings=(*measurement.misses, *of_kind("warning", measurement.findings)),
        comparable=measurement.comparable,
        threads=measurement.threads,
        own_threads=own_threads,
        storage=series.places["data"].kind if "data" in series.places else "",
        limited_by=measurement.limited_by,
        tree=tuple(level["files"] for level in measurement.details.get("tree_before", ())),
        main_metric=main.name if main else "",
        data_seen=measurement.details.get(DATA_SEEN) or "",
    )


def _with_work(
    host: HostResults, asked: dict[str, dict[str, str]], run: Run
) -> Iterator[tuple[Measurement, WorkDone, Series, bool]]:
    """Each measurement with its work, its series, and whether the host chose the number of threads."""
    if record := host.record:
        plan = {
            (series.scenario, series.engine, series.build, series.repeat, command.step, *command.point.values()): series
            for series in record.plan.series
            for command in series.steps.values()
        }
        for measurement in host.measurements:
            series = plan[
                measurement.scenario,
                measurement.engine,
                measurement.build,
                measurement.repeat,
                measurement.step,
                *measurement.point.values(),
            ]
            build = record.builds.get(measurement.build, Build(title=measurement.build))
            threads = open_threads(run.works, host.name, series)
            work = work_of(asked[measurement.scenario] | measurement.point, series, measurement.step, build, threads)
            yield measurement, with_choices(work, run.request, series), series, measurement.step in threads


@cache
def _digest_reader() -> TypeAdapter[Digest]:
    return TypeAdapter(Digest)


def read_digest(folder: RunFolder) -> Digest:
    """From results.json, unless that is missing, damaged, or older than the reader or than what has been collected."""
    path = folder.path / "results.json"
    with suppress(OSError, ValueError), path.open("rb") as file:
        file.readline()
        key, _, text = file.readline().partition(b": ")
        digest = _digest_reader().validate_json(text.rstrip(b",\r\n"), context=STORED)
        measured = [name for name, host in digest.hosts.items() if host.entries]
        bare = [name for name in measured if not any(folder.host(name).path.glob("raw/*"))]
        is_stale = digest.notes or _collected_since(folder, digest, path.stat().st_mtime)
        is_current = key == f'"{KEY}"'.encode()
        if not is_stale and (bare or is_current):
            if not is_current:
                _rename_metrics(digest)
            return digest._replace(notes=(Compared.RAW_FILES_GONE(hosts=bare),) if bare else ())
    return digest_of(derive(folder))


def _rename_metrics(digest: Digest) -> None:
    for host in digest.hosts.values():
        for entry in host.entries:
            case, published = digest.cases[entry.case]
            older_formats.rename_metrics(case.engine, [entry.metrics, published])


def results_json(document: dict[str, Any], digest: Digest) -> str:
    """The digest has the file's second line to itself, so that a comparison reads no further."""
    dumps = partial(json.dumps, ensure_ascii=False, default=Finding.plain)
    lines = [
        f'"{key}": ' + ("[\n" + ",\n".join(map(dumps, value)) + "\n]" if isinstance(value, list) else dumps(value))
        for key, value in ({KEY: digest} | document).items()
    ]
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _collected_since(folder: RunFolder, digest: Digest, written: float) -> bool:
    """Only a host that had not finished can have more to tell."""
    unfinished = [folder.host(name).path for name, host in digest.hosts.items() if host.trouble]
    return any(part.stat().st_mtime > written for path in unfinished for part in path.glob("*"))
