"""What a reader must know before trusting the tables, said once however many measurements it concerns."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rockslab.comparison.model import Comparison
from rockslab.comparison.outliers import FIGURE, wording
from rockslab.comparison.reproduction import ranked
from rockslab.phrases import listed
from rockslab.report.figures import namer
from rockslab.report.overview import is_fleet
from rockslab.results.model import Results

_MOST_WORDINGS = 2


class Remark(NamedTuple):
    kind: str
    """`host`, `damaged`, `failed`, `invalid`, `skipped`, `left out`, `warning` or `not comparable`."""
    subject: str
    text: str


def remarks(results: Results) -> list[Remark]:
    measurements = results.measurements
    name = namer(measurements, "scenario")
    valid = [one for one in measurements if one.valid]
    surveyed = [(host.name, host.record.facts) for host in results.hosts if host.record]
    unlike = [
        (one.scenario if len(results.hosts) > 1 else name(one), f"It differs from the published run in: {causes}.")
        for one in valid
        if one.published and not one.comparable
        for causes in [", ".join({found.what: None for found in ranked(one.deviations) if found.effect == "major"})]
    ]
    return [
        *_gathered("host", ((host.name, host.trouble) for host in results.hosts if host.trouble)),
        *_gathered("damaged", ((host.name, host.damage_note) for host in results.hosts if host.damage)),
        *_gathered("failed", ((one.host, text) for one in valid for text in one.misses if is_fleet(results))),
        *_gathered("invalid", ((name(one), problem) for one in measurements for problem in one.problems)),
        *_gathered("skipped", ((f"{skip.scenario} · {skip.step}", skip.reason) for skip in results.skipped)),
        *_gathered("warning", ((name(one), warning) for one in valid for warning in one.warnings)),
        *_gathered("warning", ((name, facts.no_baseline) for name, facts in surveyed if facts.no_baseline)),
        *_gathered("not comparable", unlike),
    ]


def comparison_remarks(comparison: Comparison) -> list[Remark]:
    hosts = comparison.hosts.items()
    return [
        *_gathered("left out", ((name, text) for name, host in hosts for text in host.troubles)),
        *_gathered(
            "warning",
            ((f"{scenario} · {name}", text) for name, host in hosts for text, scenario in host.warnings.items()),
        ),
    ]


def _gathered(kind: str, said: Iterable[tuple[str, str]]) -> Iterator[Remark]:
    """Many messages that differ only in their figures are one remark. A host that failed is always named."""
    alike: dict[str, dict[str, list[str]]] = {}
    for subject, text in said:
        alike.setdefault(wording(text), {}).setdefault(text, []).append(subject)
    for texts in alike.values():
        if kind == "warning":
            texts = {_with_ranges(list(texts)): [subject for subjects in texts.values() for subject in subjects]}
        elif len(texts) > _MOST_WORDINGS and kind != "skipped":
            example = f"{next(iter(texts))} (The first of {len(texts):,} such messages.)"
            texts = {example: [subject for subjects in texts.values() for subject in subjects]}
        for text, subjects in texts.items():
            yield Remark(
                kind, listed(subjects, len(subjects) if kind in ("host", "failed", "skipped", "left out") else 4), text
            )


def _with_ranges(texts: list[str]) -> str:
    """One text for all, with the lowest and the highest of each figure in which they differ."""

    def size(figure: re.Match[str]) -> tuple[int, float]:
        return " KMGT".index(figure[2] or " "), float(figure[1].replace(",", ""))

    columns = zip(*map(FIGURE.finditer, texts), strict=False)
    ranges = ("–".join(dict.fromkeys([min(found, key=size)[0], max(found, key=size)[0]])) for found in columns)
    return FIGURE.sub(lambda figure: next(ranges, figure[0]), texts[0])
