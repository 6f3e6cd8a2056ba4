"""What a reader must know before trusting the figures. Each remark appears once, and the most serious comes first."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from rockslab.analysis.comparison.model import Comparison
from rockslab.analysis.comparison.outliers import FIGURE, wording
from rockslab.analysis.comparison.reproduction import ranked
from rockslab.phrases import clipped, listed
from rockslab.report.figures import namer
from rockslab.report.overview import is_fleet
from rockslab.results.model import Measurement, Results

_MOST_WORDINGS = 2
_KINDS = ("host", "damaged", "failed", "invalid", "left out", "skipped", "warning", "note", "changed", "not comparable")
"""From the most serious to the least."""
_WARNING_RANKS = (
    ("swapped|was busy|hypervisor|throttl|quota", 0),  # Something else changed the figure.
    ("not steady|steady state", 1),  # The figure depends on the step's length.
    ("leave out queueing", 3),  # This is true of every run of the engine.
)
_USUAL_WARNING_RANK = 2


class Remark(NamedTuple):
    kind: str
    subject: str
    text: str


def _by_seriousness(found: Iterable[Remark]) -> list[Remark]:
    def rank(remark: Remark) -> tuple[int, int]:
        ranks = (rank for words, rank in _WARNING_RANKS if remark.kind == "warning" and re.search(words, remark.text))
        return _KINDS.index(remark.kind), next(ranks, _USUAL_WARNING_RANK)

    return sorted(dict.fromkeys(found), key=rank)


def _notes(comparison: Comparison | None) -> list[Remark]:
    return [Remark("note", "", note) for note in (comparison.notes if comparison else ())]


def remarks(results: Results, comparison: Comparison | None = None) -> list[Remark]:
    measurements = results.measurements
    name = namer(measurements, "scenario")
    valid = [measurement for measurement in measurements if measurement.valid]
    surveyed = [(host.name, host.record.facts) for host in results.hosts if host.record]
    plans = [(host.name, host.record.plan) for host in results.hosts if host.record]
    unlike = [
        (
            measurement.scenario if len(results.hosts) > 1 else name(measurement),
            f"It differs from the published run in: {causes}.",
        )
        for measurement in valid
        if measurement.published and not measurement.comparable
        for causes in [
            ", ".join({found.what: None for found in ranked(measurement.deviations) if found.effect == "major"})
        ]
    ]
    scenarios = {measurement.scenario for measurement in valid}
    wholes = {frozenset(map(name, valid)): "all results", frozenset(scenarios): "all scenarios"}
    found = [
        *_gathered("host", ((host.name, host.trouble) for host in results.hosts if host.trouble)),
        *_gathered("damaged", ((host.name, host.damage_note) for host in results.hosts if host.damage)),
        *_gathered(
            "failed",
            ((measurement.host, text) for measurement in valid for text in measurement.misses if is_fleet(results)),
        ),
        *_gathered(
            "invalid",
            ((name(measurement), problem) for measurement in measurements for problem in measurement.problems),
        ),
        *_gathered("skipped", ((f"{skip.scenario} · {skip.step}", skip.reason) for skip in results.skipped)),
        *_gathered(
            "warning", ((name(measurement), text) for measurement in valid for text in measurement.warnings), wholes
        ),
        *_gathered("warning", ((name, facts.no_baseline) for name, facts in surveyed if facts.no_baseline)),
        *_gathered("warning", (shortfall for host in results.hosts for shortfall in host.shortfalls)),
        *_gathered("note", ((name, note) for name, plan in plans for note in plan.notes)),
        *_gathered(
            "changed",
            dict.fromkeys(
                (measurement.scenario, text) for measurement in valid if (text := _changed_by_size(measurement))
            ),
            wholes,
        ),
        *_gathered("not comparable", unlike, wholes),
    ]
    return _by_seriousness([*_notes(comparison), *found])


def _changed_by_size(measurement: Measurement) -> str:
    """The values of a scenario that the lab changed by itself. The page lists them all, with the scaled values."""
    changes: dict[str, list[str]] = {}
    for found in measurement.deviations:
        if found.reason.startswith("size="):
            size, _, why = found.reason.partition(": ")
            change = f"{found.what} {_short(found.published)} → {_short(found.ours)}" + (f" ({why})" if why else "")
            changes.setdefault(size, []).append(change)
    scaled = any(found.reason == "scaled with the data" for found in measurement.deviations)
    ending = ", and scaled buffers and files with the data." if scaled else "."
    return " ".join(f"{size} set {listed(found, 8)}{ending}" for size, found in changes.items())


def _short(value: str) -> str:
    return f"{int(value):,}" if value.isdigit() else clipped(value)


def comparison_remarks(comparison: Comparison) -> list[Remark]:
    hosts = comparison.hosts.items()
    found = [
        *_gathered("left out", ((name, text) for name, host in hosts for text in host.troubles)),
        *_gathered(
            "warning",
            ((f"{scenario} · {name}", text) for name, host in hosts for text, scenario in host.warnings.items()),
        ),
    ]
    return _by_seriousness([*_notes(comparison), *found])


def _gathered(
    kind: str, said: Iterable[tuple[str, str]], wholes: Mapping[frozenset[str], str] = {}
) -> Iterator[Remark]:
    """Many messages that differ only in their figures are one remark. A host that failed is always named.

    `wholes` has a short name for some complete sets of subjects.
    """
    alike: dict[str, dict[str, list[str]]] = {}
    for subject, text in said:
        alike.setdefault(wording(text), {}).setdefault(text, []).append(subject)
    for texts in alike.values():
        if kind == "warning":
            texts = {_with_ranges(list(texts)): [subject for subjects in texts.values() for subject in subjects]}
        elif len(texts) > _MOST_WORDINGS and kind not in ("skipped", "note", "changed"):
            example = f"{next(iter(texts))} (The first of {len(texts):,} such messages.)"
            texts = {example: [subject for subjects in texts.values() for subject in subjects]}
        for text, subjects in texts.items():
            most = len(subjects) if kind in ("host", "failed", "skipped", "left out") else 4
            whole = wholes.get(frozenset(subjects)) if len(set(subjects)) > 2 else None
            yield Remark(kind, whole or listed(subjects, most), text)


def _with_ranges(texts: list[str]) -> str:
    """One text that stands for all the texts. Each figure that differs between them becomes a range."""

    def size(figure: re.Match[str]) -> tuple[int, float]:
        return " KMGT".index(figure[2] or " "), float(figure[1].replace(",", ""))

    columns = zip(*map(FIGURE.finditer, texts), strict=False)
    ranges = ("–".join(dict.fromkeys([min(found, key=size)[0], max(found, key=size)[0]])) for found in columns)
    return FIGURE.sub(lambda figure: next(ranges, figure[0]), texts[0])
