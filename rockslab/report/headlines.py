"""The main figure of each result, and what limited it."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from rockslab.analysis.comparison.metrics import headline
from rockslab.analysis.comparison.model import Comparison
from rockslab.diagnosis.model import PHRASES
from rockslab.diagnosis.wording import of_repeats
from rockslab.report.cells import number
from rockslab.report.figures import namer
from rockslab.results.model import Measurement
from rockslab.results.repeats import grouped, repeats, typical

_UNITS = {
    "ops_per_sec": "ops/s",
    "iops": "IOPS",
    "mb_per_sec": "MB/s",
    "seconds": "s",
    "operations_done": "operations by the time limit",
    "highest_ops_per_sec_within_limit": "ops/s within the p99 limit",
    "read_response_p99_us": "µs read p99",
    "write_response_p99_us": "µs write p99",
}


class Headline(NamedTuple):
    name: str
    metric: str
    value: float
    limited_by: str = ""
    """A phrase, or empty if the limiter is not known."""
    evidence: str = ""
    of_published: float | None = None
    """The ratio to the published figure, if the two are comparable."""

    @property
    def figure(self) -> str:
        return f"{number(self.value)} {unit_of(self.metric)}"


def unit_of(metric: str) -> str:
    return _UNITS.get(metric, metric)


def limiter_phrase(limiter: str) -> str:
    return next((phrase for name, phrase in PHRASES.items() if name == limiter != "unknown"), "")


def result_names(groups: Sequence[Sequence[Measurement]]) -> list[str]:
    """A name for each group of repeats. Results of one step also get the parameters that differ between them."""
    firsts = [group[0] for group in groups]
    names = list(map(namer(firsts, "scenario"), firsts))
    alike = grouped(range(len(firsts)), names.__getitem__)
    for name, places in alike.items():
        for place in places:
            others = [firsts[other].parameters for other in places]
            own = firsts[place].parameters.items()
            differing = [f"{key}={value}" for key, value in own if any(found.get(key) != value for found in others)]
            names[place] = " · ".join([name, *differing])
    return names


def of_measurements(measurements: Sequence[Measurement]) -> list[Headline]:
    """Each figure is the median of the valid repeats, as in the views' tables."""
    groups = repeats(measurement for measurement in measurements if measurement.valid)
    found = []
    for name, group in zip(result_names(groups), groups, strict=True):
        if (metric := headline(group[0].metrics)) and (value := typical(group, metric)) is not None:
            diagnosis = of_repeats(measurement.diagnosis for measurement in group)
            evidence = "".join(diagnosis.evidence[:1])
            published = group[0].published.get(metric) if all(repeat.comparable for repeat in group) else None
            ratio = value / published if published else None
            found.append(Headline(name, metric, value, limiter_phrase(diagnosis.limited_by), evidence, ratio))
    return found


def of_rankings(comparison: Comparison) -> list[Headline]:
    """For a comparison without an answer, in which each ranking has a single group."""
    return [
        Headline(ranking.title, ranking.metric, group.estimate or group.median, limiter_phrase(group.limited_by))
        for ranking in comparison.rankings
        for group in ranking.groups[:1]
    ]


def in_words(headlines: Sequence[Headline]) -> list[str]:
    if len(headlines) == 1:
        (only,) = headlines
        limited = f", limited by {only.limited_by}" if only.limited_by else ""
        return list(filter(None, [f"{only.name} gave {only.figure}{limited}.", only.evidence, _published(headlines)]))
    return list(filter(None, [_figures(headlines), _limiters(headlines), _published(headlines)])) if headlines else []


def _published(headlines: Sequence[Headline]) -> str:
    ratios = sorted(found.of_published for found in headlines if found.of_published)
    if not ratios:
        return ""
    if len(ratios) == 1:
        return (
            f"{next(found.name for found in headlines if found.of_published)} is {ratios[0]:.2f}× the published figure."
        )
    return f"The {len(ratios):,} comparable results are {ratios[0]:.2f}× to {ratios[-1]:.2f}× the published figures."


def _figures(headlines: Sequence[Headline]) -> str:
    alike = max(grouped(headlines, lambda found: found.metric).values(), key=len)
    if len(headlines) == 2 or len(alike) == 1:
        return ", and ".join(f"{found.name} gave {found.figure}" for found in headlines[:2]) + "."
    low, *_, high = sorted(alike, key=lambda found: found.value)
    subject = f"The {len(alike):,}" if len(alike) == len(headlines) else f"{len(alike):,} of the {len(headlines):,}"
    return f"{subject} results range from {low.figure} ({low.name}) to {high.figure} ({high.name})."


def _limiters(headlines: Sequence[Headline]) -> str:
    counts = Counter(found.limited_by for found in headlines if found.limited_by).most_common()
    if not counts:
        return ""
    if counts[0][1] == len(headlines):
        return f"{'Both' if len(headlines) == 2 else 'All'} are limited by {counts[0][0]}."

    def where(phrase: str, count: int) -> str:
        only = next(found.name for found in headlines if found.limited_by == phrase)
        return f"{phrase or 'unknown'} in {only if count == 1 else f'{count:,} results'}"

    unknown = sum(not found.limited_by for found in headlines)
    *most, last = [where(*pair) for pair in [*counts, ("", unknown)] if pair[1]]
    return f"The limiter is {', '.join(most)}, and {last}."
