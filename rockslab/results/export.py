"""Results as JSON and as CSV."""

import csv
import io
from typing import Any

from rockslab.engines import engine_named
from rockslab.results.folders import FORMAT_VERSION
from rockslab.results.host_facts import own_groups
from rockslab.results.model import HostResults, Measurement, Results
from rockslab.results.residence import DATA_SEEN
from rockslab.results.store import HostRecord

_IDENTITY = ("host", "scenario", "step", "benchmark", "engine", "rocksdb", "repeat", "valid", "comparable")


def as_json(results: Results) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "run": results.run.id,
        "size": results.run.request.settings.size,
        "state": results.state,
        "hosts": {host.name: _host_as_json(host) for host in results.hosts},
        "measurements": [measurement.plain() for measurement in results.measurements],
        "trials": [trial.plain() for host in results.hosts for trial in host.trials],
        "decisions": [
            {"host": host.name}
            | decision.model_dump(include={"subject", "kind", "reason", "code", "values", "falls_short"})
            for host in results.hosts
            for decision in host.decisions
        ],
        "skipped": [skip.plain() for skip in results.skipped],
        "baselines": [baseline.plain() for baseline in results.baselines],
    }


def _host_as_json(host: HostResults) -> dict[str, Any]:
    progress = host.status.plain() | host.model_dump(include={"steps_left", "damage", "from_stored"})
    return progress | {"findings": [finding.plain() for finding in host.findings]}


def as_text(text: str) -> str:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return as_text(value) if isinstance(value, str) else value


def rows_as_csv(rows: list[dict[str, Any]], first: tuple[str, ...] = ()) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys([*first, *(name for row in rows for name in row)])))
    writer.writerow({name: _cell(name) for name in writer.fieldnames})
    writer.writerows({name: _cell(value) for name, value in row.items()} for row in rows)
    return text.getvalue()


def as_csv(*runs: Results) -> str:
    rows = []
    for results in runs:
        of_run = {"run": results.run.id, "size": results.run.request.settings.size}
        for host in results.hosts:
            planned = _planned(host.record) if host.record else {}
            for measurement in host.measurements:
                rows.append(of_run | planned.get(measurement.planned_step, {}) | _row(measurement))
    return rows_as_csv(rows, first=("run", *_IDENTITY, "problems", "warnings", "group", "drive", "size", "keys"))


def _planned(record: HostRecord) -> dict[str, dict[str, Any]]:
    """For each step of a host's plan: the inventory's groups, the model of the drive under its data, and its keys."""
    group, known = " ".join(own_groups(record)), record.facts.drives
    steps = {}
    for series in record.plan.series:
        names = series.places["data"].drives if "data" in series.places else ()
        models = [known.get(name, {}).get("model") or name for name in names]
        keys_flag = engine_named(series.engine).keys_flag or ""
        for step, command in series.steps.items():
            steps[step] = {"group": group, "drive": " + ".join(models), "keys": command.flags.get(keys_flag)}
    return steps


def _row(measurement: Measurement) -> dict[str, Any]:
    """An invalid measurement keeps its row and loses its figures, so that no column's average takes them in."""
    diagnosis = measurement.diagnosis
    row = {name: getattr(measurement, name) for name in _IDENTITY}
    row |= {"problems": " ".join(measurement.problems), "warnings": " ".join(measurement.warnings)}
    row |= {"limited_by": measurement.limited_by, "runner_up": diagnosis.runner_up}
    row |= {DATA_SEEN: measurement.details.get(DATA_SEEN)}
    row |= {"evidence": " ".join(diagnosis.evidence), "experiment": diagnosis.experiment}
    row |= measurement.parameters
    if measurement.valid:
        row |= measurement.metrics
    return row | {f"published_{name}": value for name, value in measurement.published.items()}
