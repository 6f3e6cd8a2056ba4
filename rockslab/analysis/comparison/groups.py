"""A group's figures, and its contrast with the baseline. This module decides what counts as an independent unit."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence
from functools import cached_property
from statistics import median
from typing import NamedTuple

from rockslab.analysis.comparison import statistics
from rockslab.analysis.comparison.model import Basis, Contrast, Group, HostFigures, VerdictKind
from rockslab.analysis.comparison.samples import Sample
from rockslab.analysis.comparison.statistics import Level
from rockslab.engines.metrics import metric_named
from rockslab.metrics import SPEED, Direction
from rockslab.phrases import counted
from rockslab.results.repeats import grouped, summary

_FEWEST_RUNS = 3
_MOST_MORE_UNITS = 100
_UNIT_TO_ADD = {
    Basis.HOSTS: "host",
    Basis.PAIRED_HOSTS: "host",
    Basis.RUNS: "run",
    Basis.REPEATS: "repeat",
    Basis.REPEATS_AND_RUNS: "repeat",
}
_AGREEING_SHARE = 0.8


class Members:
    """The valid samples of one group, by host."""

    def __init__(self, name: str, samples: Sequence[Sample], metric: str) -> None:
        self.name, self._metric = name, metric
        self.samples = grouped(samples, lambda sample: sample.host)
        is_rate = metric_named(metric).direction == SPEED
        self.hosts = {host: self._figures(of_host, is_rate) for host, of_host in self.samples.items()}
        self.count_only(self.hosts)

    def count_only(self, hosts: Collection[str]) -> None:
        """Leave the other hosts out of the group's figure."""
        self.counted = [host for host in self.hosts if host in hosts]
        self.unit, self._units = self._find_units()
        self.units = [summary(values) for values in self._units.values()]
        self.estimate = summary(self.units)
        self.level = statistics.level(self._units)

    def _figures(self, samples: list[Sample], is_rate: bool) -> HostFigures:
        values = [sample.entry.metrics[self._metric] for sample in samples]

        def divided_by(divisors: Iterable[float | None]) -> float | None:
            shares = [value / divisor for value, divisor in zip(values, divisors, strict=True) if divisor]
            return summary(shares) if shares else None

        per_core = divided_by(map(_usable_cores, samples)) if is_rate else None
        per_price = divided_by(map(_price, samples)) if is_rate else None
        return HostFigures(summary(values), median(values), values, per_core, per_price)

    def _find_units(self) -> tuple[str, dict[Hashable, list[float]]]:
        """Repeats on one host are more alike than hosts are, and the repeats of one run are more alike than runs.

        A host has the same key in every group, which pairs it with itself. Runs and repeats are never paired.
        """
        if len(self.counted) > 1:
            return "host", {host: self.hosts[host].values for host in self.counted}
        (host,) = self.counted
        runs: dict[Hashable, list[float]] = {}
        for sample in self.samples[host]:
            runs.setdefault((self.name, sample.run), []).append(sample.entry.metrics[self._metric])
        if len(runs) >= _FEWEST_RUNS:
            return "run", runs
        return "repeat", {(self.name, place): [value] for place, value in enumerate(self.hosts[host].values)}

    @cached_property
    def all_samples(self) -> list[Sample]:
        return [sample for of_host in self.samples.values() for sample in of_host]

    def per_price(self) -> "Members | None":
        """The same group, with each value divided by its host's price. None unless every host has a price."""
        divided = []
        for sample in self.all_samples:
            if not (price := _price(sample)):
                return None
            entry = sample.entry._replace(metrics={self._metric: sample.entry.metrics[self._metric] / price})
            divided.append(Sample(sample.host, sample.run, sample.case, entry, {}))
        members = Members(self.name, divided, self._metric)
        members.count_only(set(self.counted))
        return members

    def group(self, contrast: Contrast | None, alpha: float) -> Group:
        hosts = [self.hosts[host] for host in self.counted]
        within, between = statistics.variation([figures.values for figures in hosts])
        return Group(
            name=self.name,
            samples=sum(len(figures.values) for figures in hosts),
            unit=self.unit,
            median=median(self.units),
            interval=self.level.interval(alpha) if self.level else None,
            within_hosts=within,
            between_hosts=between,
            per_core=_summary_of_known(figures.per_core for figures in hosts),
            per_price=_summary_of_known(figures.per_price for figures in hosts),
            contrast=contrast,
            hosts=self.hosts,
            estimate=self.estimate,
            threads=chosen_threads([self]),
            limited_by=usual_limiter([self]),
        )


def chosen_threads(groups: Iterable[Members]) -> tuple[int, ...]:
    entries = (sample.entry for group in groups for sample in group.all_samples)
    return tuple(sorted({entry.threads for entry in entries if entry.own_threads and entry.threads}))


def usual_limiter(groups: Iterable[Members]) -> str:
    """Empty if most measurements have no known limiter, or if those that have one disagree."""
    limiters = [sample.entry.limited_by for group in groups for sample in group.all_samples]
    known = Counter(limiter for limiter in limiters if limiter not in ("", "unknown"))
    for limiter, count in known.most_common(1):
        if 2 * count >= len(limiters) and count >= _AGREEING_SHARE * known.total():
            return limiter
    return ""


def usable_cores(cores: float, threads: int, cpus_used: float | None) -> float:
    """A step cannot use more cores than it has threads. Background threads count as far as they kept CPUs busy."""
    return min(cores, max(threads or cores, cpus_used or 0))


def _usable_cores(sample: Sample) -> float | None:
    cores = sample.facts.get("cores")
    if not isinstance(cores, int | float):
        return None
    return usable_cores(cores, sample.entry.threads, sample.entry.metrics.get("cpus_used"))


def _price(sample: Sample) -> float | None:
    price = sample.facts.get("price")
    return price if isinstance(price, int | float) else None


def _summary_of_known(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return summary(known) if known else None


def count_paired_hosts(groups: Sequence[Members], baseline: Members) -> list[str]:
    """Where most hosts are on both sides, leave out the hosts that are on only one side, and return their names.

    Such a host would move the figure of its side by its own speed, which says nothing about the sides.
    """
    unpaired: set[str] = set()
    for group in groups:
        if _are_paired(group.hosts, baseline.hosts):
            unpaired |= group.hosts.keys() ^ baseline.hosts.keys()
    kept = {group: group.hosts.keys() - unpaired for group in groups if unpaired & group.hosts.keys()}
    if any(len(hosts) < 2 for hosts in kept.values()):
        return []
    for group, hosts in kept.items():
        group.count_only(hosts)
    return sorted(unpaired)


def _are_paired(ours: Collection[str], theirs: Collection[str]) -> bool:
    return len(set(ours) & set(theirs)) >= max(2, min(len(ours), len(theirs)) / 2)


class Trial(NamedTuple):
    """A contrast whose interval is still open, because it depends on the number of comparisons."""

    ratio: float | None
    estimate: statistics.LogRatio | None
    basis: Basis
    levels: tuple[Level, Level] | None = None
    """Ours and the baseline's."""
    gap: statistics.Gap | None = None
    """It stands in for `estimate` where a side has a zero."""

    def side(self, comparisons: float) -> int:
        """1 if our figure is surely above the baseline's, -1 if it is surely below, and 0 otherwise."""
        if self.gap:
            return self.gap.side_of_zero(comparisons)
        return statistics.side_of_one(self.estimate.interval(comparisons)) if self.estimate else 0

    def contrast(self, comparisons: float, direction: Direction, precision: float | None) -> Contrast:
        interval, side = self.estimate and self.estimate.interval(comparisons), self.side(comparisons)
        if side > 0:
            verdict, kind = direction.above, VerdictKind.ABOVE
        elif side < 0:
            verdict, kind = direction.below, VerdictKind.BELOW
        elif self.gap and not (self.gap.centre or self.gap.error):
            verdict, kind = "equal", VerdictKind.EQUAL
        elif precision and interval and statistics.is_within(interval, precision):
            verdict, kind = f"equal within {100 * precision:g}%", VerdictKind.EQUAL
        else:
            verdict, kind = "cannot tell", VerdictKind.CANNOT_TELL
        return Contrast(self.estimate.ratio if self.estimate else self.ratio, interval, verdict, kind, self.basis)

    def to_settle(self, comparisons: float, precision: float | None) -> str:
        """What would probably turn "cannot tell" into a verdict."""
        if not (self.estimate and self.levels):
            return "at least 2 more repeats" if self.basis is Basis.ONE_SAMPLE else ""
        if self.basis is Basis.ONE_HOST_AGAINST_SEVERAL:
            return "more hosts of each kind"
        unit = _UNIT_TO_ADD[self.basis]
        units = min(len(level.parts) for level in self.levels)
        more = statistics.more_units(self.estimate, units, comparisons, precision, _MOST_MORE_UNITS)
        return f"about {counted(more, f'more {unit}')}" if more else f"over {_MOST_MORE_UNITS} more {unit}s"


def trial(ours: Members, theirs: Members) -> Trial:
    ratio = ours.estimate / theirs.estimate if theirs.estimate > 0 else None
    if not (ours.level and theirs.level):
        if min(len(ours.units), len(theirs.units)) < 2:
            return Trial(ratio, None, Basis.ONE_SAMPLE)
        return Trial(ratio, None, Basis.ZERO, gap=statistics.gap_between(ours.units, theirs.units))
    levels = ours.level, theirs.level
    match ours.unit, theirs.unit:
        case "host", "host":
            basis = Basis.PAIRED_HOSTS if _are_paired(ours.counted, theirs.counted) else Basis.HOSTS
        case "host", _:
            basis = Basis.ONE_HOST_AGAINST_SEVERAL
            levels = ours.level, theirs.level.varying_like(ours.level)
        case _, "host":
            basis = Basis.ONE_HOST_AGAINST_SEVERAL
            levels = ours.level.varying_like(theirs.level), theirs.level
        case "run", "run":
            basis = Basis.RUNS
        case "repeat", "repeat":
            basis = Basis.REPEATS
        case _:
            basis = Basis.REPEATS_AND_RUNS
    if not all(level.freedom for level in levels):
        return Trial(ratio, None, Basis.ONE_SAMPLE)
    return Trial(ratio, statistics.difference(*levels), basis, levels)
