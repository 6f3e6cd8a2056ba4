"""What a reader must know before trusting the tables, said once however many measurements it concerns."""

from typing import NamedTuple

from rockslab.report.figures import namer
from rockslab.results.model import Results

_MOST_NAMES = 4


class Remark(NamedTuple):
    kind: str
    """`host`, `invalid`, `warning` or `not comparable`."""
    subject: str
    text: str


def remarks(results: Results) -> list[Remark]:
    measurements = results.measurements
    name = namer(measurements, "scenario")
    subjects: dict[tuple[str, str], list[str]] = {}
    for host in results.hosts:
        if host.trouble:
            subjects.setdefault(("host", host.trouble), []).append(host.name)
    for one in measurements:
        for problem in one.problems:
            subjects.setdefault(("invalid", problem), []).append(name(one))
    for one in measurements:
        for warning in one.warnings if one.valid else ():
            subjects.setdefault(("warning", warning), []).append(name(one))
    for one in measurements:
        if one.valid and one.published and not one.comparable:
            major = [found for found in one.deviations if found.effect == "major"]
            causes = [found.what for found in major if found.reason != "scaled with the data"]
            text = f"It differs from the published run in: {', '.join(dict.fromkeys(causes))}."
            subjects.setdefault(("not comparable", text), []).append(name(one))
    return [Remark(kind, _listed(names, kind), text) for (kind, text), names in subjects.items()]


def _listed(names: list[str], kind: str) -> str:
    names = list(dict.fromkeys(names))
    if len(names) <= _MOST_NAMES or kind == "host":
        return ", ".join(names)
    return f"{', '.join(names[: _MOST_NAMES - 1])} and {len(names) - _MOST_NAMES + 1} more"
