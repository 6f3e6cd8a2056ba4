"""Results as JSON and as CSV."""

import csv
import io
from typing import Any

from rockslab.results.folders import FORMAT_VERSION
from rockslab.results.model import HostResults, Results
from rockslab.results.residence import DATA_SEEN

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


def as_csv(results: Results) -> str:
    """An invalid measurement keeps its row and loses its figures, so that no column's average takes them in."""
    rows = [
        {"run": results.run.id}
        | {name: getattr(measurement, name) for name in _IDENTITY}
        | {"problems": " ".join(measurement.problems), "warnings": " ".join(measurement.warnings)}
        | {"limited_by": measurement.limited_by, "runner_up": measurement.diagnosis.runner_up}
        | {DATA_SEEN: measurement.details.get(DATA_SEEN)}
        | {"evidence": " ".join(measurement.diagnosis.evidence), "experiment": measurement.diagnosis.experiment}
        | measurement.parameters
        | (measurement.metrics if measurement.valid else {})
        | {f"published_{name}": value for name, value in measurement.published.items()}
        for measurement in results.measurements
    ]
    return rows_as_csv(rows, first=("run", *_IDENTITY))
