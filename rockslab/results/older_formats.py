"""Everything that is needed only to open what earlier releases stored. Each function brings a document up to date.

Stored plans also hold the module names of rockslab/host/conditions/ and rockslab/host/rules/, and stored digests
depend on the order of the fields of `Entry` and `Digest`. So those stay as they are. Raw files are never
upgraded: whatever reads one takes each form that it has had.
"""

import re
from collections.abc import Iterable
from typing import Any

from rockslab.engines import engine_named
from rockslab.engines.abilities import SetsFlags
from rockslab.engines.engine import Work
from rockslab.findings import Finding, FindingKind
from rockslab.findings.deviations import Because, Deviation
from rockslab.host.probe.machine import ARM_CORES

Json = dict[str, Any]

# The reasons of deviations that code decides by, in the words with which they were stored before they had codes.
_REASONS = (
    (Because.YOU_SET_IT, "you set it"),
    (Because.YOUR_SCENARIO, "your scenario"),
    (Because.SWEPT, "swept"),
    (Because.TUNED, "asked for(?P<remarks>.*)"),
    (Because.SIZE, r"size=(?P<size>\w+)"),
    (Because.SIZE_CPUS, r"size=(?P<size>\w+): at most one for each CPU(?P<whose>.*)"),
    (Because.SCALED, "scaled with the data"),
    (Because.BUDGET, "chosen for the budget"),
    (Because.BEST_THREADS, "threads=best"),
    (Because.UNTIL_STEADY, "duration=auto"),
    (Because.SEED, "a recorded seed .*"),
    (Because.OTHER_HARDWARE, "other hardware"),
    (Because.OTHER_RELEASE, "another release, .*"),
    (Because.WRONG_STORAGE, "the wrong kind of storage.*"),
    (Because.DISK_DOES_NOT_SPIN, "the disk does not spin.*"),
    (Because.SHARED_TMPFS, "the lab may not mount a tmpfs .*"),
    (Because.ASSERTIONS, "this RocksDB checks assertions.*"),
)


def run(document: Json) -> Json:
    """Of run.json."""
    request = document.get("request", {})
    for scenario in request.get("scenarios", {}).values():
        _add_codes(scenario.get("changes", ()))
    for holder in (request, *request.get("by_host", ()), *document.get("works", ())):
        # `baseline` was one of fio's variables.
        if "baseline" in holder["settings"].get("engine_variables", ()):
            holder["settings"]["baseline"] = holder["settings"]["engine_variables"].pop("baseline")
    for work in document.get("works", ()):
        _add_codes(work.get("deviations", ()))
        _add_codes(work.get("scenario", {}).get("changes", ()))
        _add_findings(work, notes="note")
    return document


def labelled_work(work: Work) -> Work:
    """Release 0.1.0 stored a work with the lists of its run, and without its engine's overrides and its labels."""
    if work.step_points:
        return work
    swept = {name: value for name, value in work.point.items() if name in work.settings.flags}
    settings = work.settings.but(flags=work.settings.flags | swept, thread_counts=())
    engine = engine_named(work.engine)
    overrides = engine.overrides(settings.without(["value_size"])) if isinstance(engine, SetsFlags) else {}
    variants = work.scenario.variants if work.engine == work.scenario.engine else ()
    steps, labels, deviations = {}, {}, list(work.deviations)
    for name, step in work.steps.items():
        steps[name] = step.but(flags=step.flags | overrides)
        labels[name] = {
            axis: value for axis, value in work.point.items() if axis in variants or step.flags.get(axis) == value
        }
        for flag, value in overrides.items():
            if step.flags.get(flag) != value:
                deviations.append(Deviation.of(flag, step.flags.get(flag, "unset"), value, Because.YOU_SET_IT()))
    return work.but(settings=settings, steps=steps, deviations=tuple(deviations), step_points=labels)


def host_record(document: Json) -> Json:
    """Of facts.json, builds.json and plan.json, each under its name."""
    for (_, part), core in ARM_CORES.items():
        # Naming an Arm core that was stored by its number keeps the host the same machine.
        if document["facts"].get("cpu_model") == f"CPU part {part}":
            document["facts"]["cpu_model"] = core
    if sentence := document["facts"].get("no_baseline"):
        document["facts"]["without_baseline"] = finding("warning", sentence)
    _add_codes(document["facts"].get("tuning", {}).get("deviations", ()))
    plan = document["plan"]
    if "findings" in plan:
        return document
    _add_findings(plan, notes="note")
    for series in (*plan.get("series", ()), *plan.get("profiled", ())):
        _add_codes(series.get("deviations", ()))
        for command in series.get("steps", {}).values():
            _add_findings(command, warnings="warning")
    return document


def results(document: Json) -> Json:
    """Of results.json."""
    for measurement in (*document.get("measurements", ()), *document.get("baselines", ())):
        _add_codes(measurement.get("deviations", ()))
        rename_metrics(measurement.get("engine", ""), [measurement.get(key, {}) for key in ("metrics", "published")])
        for point in measurement.get("details", {}).get("curve", {}).get("points", ()):
            # A point of a load curve held only the worse of reads and writes.
            point.setdefault("by_operation", {"worst": dict(point)})
        if "findings" not in measurement:
            missed = measurement.get("details", {}).get("missed", ())
            measurement["misses"] = [f"{measurement['step']} fails: {text}" for text in missed]
            _add_findings(measurement, problems="problem", warnings="warning", misses="miss")
    return document


def rename_metrics(engine: str, tables: Iterable[dict[str, float]]) -> None:
    """In results.json and in its digest, figures were stored under the names that their program has for them."""
    from rockslab.engines.metrics import aliases_of  # Most commands read no stored results.

    for table in tables:
        for alias, metric in aliases_of(engine).items():
            if alias in table:
                table[metric.name] = table.pop(alias)


def finding(kind: FindingKind, stored: object) -> object:
    """Of a finding in a digest, where an empty text stood for none."""
    if isinstance(stored, str):
        return Finding.uncoded(kind, stored) if stored else None
    return stored


def _add_findings(record: Json, **kinds: FindingKind) -> None:
    """Each keyword is a key under which sentences of that kind were stored."""
    if "findings" not in record:
        record["findings"] = [
            Finding.uncoded(kind, text) for key, kind in kinds.items() for text in record.get(key, ())
        ]


def _add_codes(deviations: list[Json]) -> None:
    for deviation in deviations:
        if "code" in deviation:
            continue
        name, _, step = deviation["what"].partition(" (")
        deviation |= {"name": name, "step": step.removesuffix(")")}
        for because, words in _REASONS:
            if match := re.fullmatch(words, deviation["reason"]):
                deviation |= {"code": because.code, "values": match.groupdict()}
                break
