"""What a reader must know before trusting the figures. Each remark appears once, and the most serious comes first."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from rockslab.analysis.comparison.model import Comparison
from rockslab.analysis.comparison.reproduction import ranked
from rockslab.findings import FIGURE, Finding, declared, of_kind, with_ranges, without_figures
from rockslab.findings.deviations import Because, Deviation
from rockslab.findings.notes import Note
from rockslab.phrases import clipped, listed
from rockslab.report.figures import namer
from rockslab.report.overview import is_fleet
from rockslab.report.table import wrapped
from rockslab.results.model import Measurement, Results

_MOST_WORDINGS = 2
_MOST_SUBJECTS = 3

Said = list[tuple[str, Finding]]
"""Findings, each after its subject."""


class Remark(NamedTuple):
    kind: str
    subject: str
    text: str
    details: Sequence[str] = ()

    @property
    def heading(self) -> str:
        return self.kind[0].upper() + self.kind[1:] + (f" ({self.subject})" if self.subject else "")


class _Heading(NamedTuple):
    """How the remarks of one kind are gathered."""

    names_every_subject: bool = False
    gives_every_wording: bool = False
    gives_ranges: bool = False


_HEADINGS = {
    "host": _Heading(names_every_subject=True),
    "damaged": _Heading(),
    "failed": _Heading(names_every_subject=True),
    "invalid": _Heading(),
    "left out": _Heading(names_every_subject=True),
    "skipped": _Heading(names_every_subject=True, gives_every_wording=True),
    "warning": _Heading(gives_ranges=True),
    "note": _Heading(gives_every_wording=True),
    "changed": _Heading(gives_every_wording=True),
    "not comparable": _Heading(),
    "method": _Heading(),
}
"""From the most serious to the least."""


def remarks(results: Results, comparison: Comparison | None = None) -> list[Remark]:
    said: dict[str, Said] = {heading: [] for heading in _HEADINGS}
    name = namer(results.measurements, "scenario")
    said["note"] += _notes_of(comparison) if comparison else []
    for measurement in results.measurements:
        for heading, subject, finding in _of_measurement(measurement, results, name):
            said[heading].append((subject, finding))
    for heading, subject, finding in _of_hosts(results):
        said[heading].append((subject, finding))
    valid = [measurement for measurement in results.measurements if measurement.valid]
    wholes = {
        frozenset(map(name, valid)): "all results",
        frozenset(measurement.scenario for measurement in valid): "all scenarios",
    }
    return _gathered(said, wholes)


def comparison_remarks(comparison: Comparison) -> list[Remark]:
    said: dict[str, Said] = {"left out": [], "warning": [], "note": _notes_of(comparison)}
    for name, host in comparison.hosts.items():
        said["left out"] += [(name, trouble) for trouble in host.troubles]
        said["warning"] += [(f"{scenario} · {name}", warning) for warning, scenario in host.warnings.items()]
    return _gathered(said, wholes={})


def show_remarks(gathered: Iterable[Remark]) -> str:
    lines = []
    for remark in gathered:
        lines.append(wrapped(f"{remark.heading}: {remark.text}"))
        lines += [wrapped(f"  - {detail}", "    ") for detail in remark.details]
    return "\n".join(lines)


def _notes_of(comparison: Comparison) -> Said:
    return [("", note) for note in comparison.findings]


def _of_hosts(results: Results) -> Iterator[tuple[str, str, Finding]]:
    """Each finding after its heading and its subject."""
    for host in results.hosts:
        if host.trouble:
            yield "host", host.name, host.trouble
        if host.damage_note:
            yield "damaged", host.name, host.damage_note
        for subject, warning in host.shortfalls:
            yield "warning", subject, warning
        for finding in (*host.record.facts.findings, *host.record.plan.findings) if host.record else ():
            yield finding.kind, host.name, finding
    for skip in results.skipped:
        yield "skipped", f"{skip.scenario} · {skip.step}", skip.as_finding("skip")


def _of_measurement(
    measurement: Measurement, results: Results, name: Callable[[Measurement], str]
) -> Iterator[tuple[str, str, Finding]]:
    for problem in of_kind("problem", measurement.findings):
        yield "invalid", name(measurement), problem
    if not measurement.valid:
        return
    for warning in of_kind("warning", measurement.findings):
        yield "warning", name(measurement), warning
    for note in of_kind("note", measurement.findings):
        yield "method", name(measurement), note
    for miss in measurement.misses if is_fleet(results) else ():
        yield "failed", measurement.host, miss
    if changed := _changed_by_size(measurement):
        yield "changed", measurement.scenario, changed
    if measurement.published and not measurement.comparable:
        causes = dict.fromkeys(cause.what for cause in ranked(measurement.deviations) if cause.effect == "major")
        subject = measurement.scenario if len(results.hosts) > 1 else name(measurement)
        yield "not comparable", subject, Note.UNLIKE_PUBLISHED(causes=list(causes))


def _set_by_size(measurement: Measurement) -> list[Deviation]:
    return [deviation for deviation in measurement.deviations if deviation.is_because(Because.SIZE, Because.SIZE_CPUS)]


def _changed_by_size(measurement: Measurement) -> Finding | None:
    """The values of a scenario that the lab changed by itself. The page lists them all, with the scaled values."""
    changes, size = [], ""
    for deviation in _set_by_size(measurement):
        size = str(deviation.values["size"])
        change = f"{deviation.what} {_short(deviation.published)} → {_short(deviation.ours)}"
        if deviation.is_because(Because.SIZE_CPUS):
            change += f" (at most one for each CPU{deviation.values['whose']})"
        changes.append(change)
    if not changes:
        return None
    if any(deviation.is_because(Because.SCALED) for deviation in measurement.deviations):
        return Note.SIZE_SCALED(size=size, changes=listed(changes, 8))
    return Note.SIZE_SET(size=size, changes=listed(changes, 8))


def changes_in_brief(results: Results) -> Remark:
    """One remark for scenarios that the size changed in different ways."""
    flags: dict[str, None] = {}
    for measurement in results.measurements:
        for deviation in _set_by_size(measurement):
            flags[deviation.what] = None
    return Remark("changed", "", Note.SIZE_CHANGED(size=results.run.request.settings.size, flags=list(flags)).text)


def _short(value: str) -> str:
    return f"{int(value):,}" if value.isdigit() else clipped(value)


def _gathered(said: Mapping[str, Said], wholes: Mapping[frozenset[str], str]) -> list[Remark]:
    """`wholes` has a short name for some complete sets of subjects."""
    gathered = []
    for kind, heading in _HEADINGS.items():
        for alike in _alike(said.get(kind, ()), heading):
            for text, subjects in _by_text(alike, heading).items():
                if heading.names_every_subject:
                    subject = listed(subjects, len(subjects))
                elif kind in ("warning", "changed", "not comparable", "method") and len(set(subjects)) > 2:
                    subject = wholes.get(frozenset(subjects)) or listed(subjects, _MOST_SUBJECTS)
                else:
                    subject = listed(subjects, _MOST_SUBJECTS)
                gathered.append(Remark(kind, subject, text))
    return list(dict.fromkeys(gathered))


def _alike(said: Iterable[tuple[str, Finding]], heading: _Heading) -> list[Said]:
    """Groups of findings that differ only in their figures. Warnings come in the order of their declaration."""
    groups: dict[object, Said] = {}
    for subject, finding in said:
        key = without_figures(finding)
        groups.setdefault(key if heading.gives_ranges else FIGURE.sub("", repr(key)), []).append((subject, finding))
    if len(groups) < 2 or not heading.gives_ranges:
        return list(groups.values())
    places = {code: place for place, code in enumerate(declared())}
    return sorted(groups.values(), key=lambda group: places.get(group[0][1].code, len(places)))


def _by_text(alike: Said, heading: _Heading) -> dict[str, list[str]]:
    """The texts to show for a group, each with its subjects."""
    every_subject = [subject for subject, _ in alike]
    if heading.gives_ranges:
        return {with_ranges([finding for _, finding in alike]): every_subject}
    subjects: dict[str, list[str]] = {}
    for subject, finding in alike:
        subjects.setdefault(finding.text, []).append(subject)
    if len(subjects) <= _MOST_WORDINGS or heading.gives_every_wording:
        return subjects
    return {f"{next(iter(subjects))} (The first of {len(subjects):,} such messages.)": every_subject}
