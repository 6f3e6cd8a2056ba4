"""Hosts that are much slower or faster than similar hosts, and what else sets them apart."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from math import log
from statistics import median
from typing import NamedTuple

from rockslab.analysis.comparison import statistics
from rockslab.analysis.comparison.facts import HARDWARE, differences, usual_facts
from rockslab.analysis.comparison.model import HostFigures, Outlier
from rockslab.analysis.comparison.samples import Sample
from rockslab.findings import without_figures
from rockslab.metrics import DRIVE_HEALTH, THROTTLED_US_PER_OP, Direction
from rockslab.results.host_facts import Fact

# A host that has lost memory is a likely outlier, so memory does not separate peers.
_OF_A_KIND = tuple(fact for fact in HARDWARE if fact != "memory_gib")
_ALPHA = 0.01
_FEWEST_HOSTS = 3
_SMALLEST_GAP = log(1.05)
_GROSS_GAP = log(1.5)
_GROSS_RANGES = 3
_OBSERVED = {metric.name for metric in (*DRIVE_HEALTH, THROTTLED_US_PER_OP)}


class Candidate(NamedTuple):
    host: str
    group: str
    """Its group, as far as that says what kind of host it is."""
    work: str
    figures: HostFigures
    samples: list[Sample]

    @property
    def latest(self) -> Sample:
        return max(self.samples, key=lambda sample: sample.run)


def outliers(candidates: Sequence[Candidate], direction: Direction, groups_are_kinds: bool) -> list[Outlier]:
    """The worst first. A host is judged within its group or, if that is small, among all hosts with its hardware.

    Where the groups are kinds of host, a difference between them is the result, and makes no host an outlier.
    """
    families: dict[Hashable, dict[str, list[Candidate]]] = {}
    for candidate in candidates:
        facts = candidate.latest.facts
        kind = (candidate.work, groups_are_kinds and candidate.group, *(str(facts.get(fact)) for fact in _OF_A_KIND))
        families.setdefault(kind, {}).setdefault(candidate.group, []).append(candidate)
    odd: list[Outlier] = []
    for family in families.values():
        for peers in family.values():
            odd += _among(peers, direction)
        odd += _in_small_groups(list(family.values()), direction)
    return sorted(odd, key=lambda outlier: -outlier.ratio if direction.better == "lower" else outlier.ratio)


def _in_small_groups(groups: Sequence[Sequence[Candidate]], direction: Direction) -> Iterator[Outlier]:
    small = [peers for peers in groups if len(peers) < _FEWEST_HOSTS]
    if len(groups) < 2 or not small:
        return
    everyone = {candidate.host: candidate for peers in groups for candidate in peers}
    odd = {outlier.host: outlier for outlier in _among(list(everyone.values()), direction)}
    for peers in small:
        in_group = [odd[candidate.host] for candidate in peers if candidate.host in odd]
        # Two hosts that agree with each other show how fast their group is.
        if len(in_group) == 1:
            yield in_group[0]


def odd_places(values: Sequence[float]) -> list[int]:
    middle = median(values)
    if len(values) < _FEWEST_HOSTS or middle <= 0:
        return []
    logs = [log(max(value / middle, 1e-6)) for value in values]
    return [place for place in statistics.extremes(logs, _ALPHA) or _gross(logs) if abs(logs[place]) > _SMALLEST_GAP]


def _gross(logs: list[float]) -> list[int]:
    """A test has little power among three or four hosts, but a host at half the speed is still obvious."""
    farthest = max(range(len(logs)), key=lambda place: abs(logs[place]))
    others = logs[:farthest] + logs[farthest + 1 :]
    gap = min(abs(logs[farthest] - other) for other in others)
    return [farthest] if gap > max(_GROSS_GAP, _GROSS_RANGES * (max(others) - min(others))) else []


def _among(hosts: Sequence[Candidate], direction: Direction) -> Iterator[Outlier]:
    odd = set(odd_places([candidate.figures.estimate for candidate in hosts]))
    if not odd:
        return
    peers = [candidate for place, candidate in enumerate(hosts) if place not in odd]
    middle, tables = (
        median(candidate.figures.estimate for candidate in peers),
        [_facts(candidate) for candidate in peers],
    )
    suspects = [(hosts[place], _facts(hosts[place])) for place in sorted(odd)]
    usual = usual_facts(tables, list(dict.fromkeys([*tables[0], *(name for _, facts in suspects for name in facts)])))
    shared = Counter(kind for candidate in peers for kind in _warnings(candidate))
    for candidate, facts in suspects:
        ratio = candidate.figures.estimate / middle
        warnings = [warning for kind, warning in _warnings(candidate).items() if 2 * shared[kind] <= len(peers)]
        verdict = direction.above if ratio > 1 else direction.below
        yield Outlier(
            host=candidate.host,
            estimate=candidate.figures.estimate,
            median=candidate.figures.median,
            peers=len(peers),
            peer_median=middle,
            ratio=ratio,
            verdict=verdict,
            differences=differences(facts, usual),
            warnings=warnings,
        )


def _facts(candidate: Candidate) -> dict[str, Fact]:
    """With what was seen of the hardware while it worked."""
    latest = candidate.latest
    return latest.facts | {name: value for name, value in latest.entry.metrics.items() if name in _OBSERVED}


def _warnings(candidate: Candidate) -> dict[object, str]:
    return {without_figures(warning): warning.text for sample in candidate.samples for warning in sample.entry.warnings}
