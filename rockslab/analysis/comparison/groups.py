"""A group's figures, and its contrast with the baseline. This module decides what counts as an independent unit."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence
from functools import cached_property
from math import exp
from statistics import median
from typing import NamedTuple

from rockslab.analysis.comparison import statistics
from rockslab.analysis.comparison.metrics import Sense, sense_of, usable_cores
from rockslab.analysis.comparison.model import Contrast, Group, HostFigures
from rockslab.analysis.comparison.samples import Sample
from rockslab.analysis.comparison.statistics import ALPHA, Level
from rockslab.phrases import counted
from rockslab.results.repeats import grouped

CANNOT_TELL = "cannot tell"
ONE_SAMPLE, ONE_AGAINST_SEVERAL, PAIRED = "one sample", "one host against several", "paired hosts"
_FEWEST_RUNS = 3
_MOST_MORE_UNITS = 100
_AGREEING_SHARE = 0.8


class Members:
    """The valid samples of one group, by host."""

    def __init__(self, name: str, samples: Sequence[Sample], metric: str) -> None:
        self.name, self._metric = name, metric
        self.samples = grouped(samples, lambda sample: sample.host)
        is_rate = sense_of(metric).is_rate
        self.hosts = {host: self._figures(found, is_rate) for host, found in self.samples.items()}
        self.count_only(self.hosts)

    def count_only(self, hosts: Collection[str]) -> None:
        """Leave the other hosts out of the group's figure."""
        self.counted = [host for host in self.hosts if host in hosts]
        self.unit, self._units = self._find_units()
        self.units = [median(values) for values in self._units.values()]
        self.level = statistics.level(self._units)

    def _figures(self, samples: list[Sample], is_rate: bool) -> HostFigures:
        values = [sample.entry.metrics[self._metric] for sample in samples]

        def per(divisors: Iterable[float | None]) -> float | None:
            shares = [value / divisor for value, divisor in zip(values, divisors, strict=True) if divisor]
            return median(shares) if shares else None

        if not is_rate:
            return HostFigures(median(values), values, None, None)
        return HostFigures(median(values), values, per(map(_usable_cores, samples)), per(map(_price, samples)))

    def _find_units(self) -> tuple[str, dict[Hashable, list[float]]]:
        """Repeats on one host are more alike than hosts are, and the repeats of one run are more alike than runs.

        A host has the same key in every group, which pairs it with itself. Runs and repeats are never paired.
        """
        if len(self.counted) > 1:
            return "host", {host: self.hosts[host].values for host in self.counted}
        runs = grouped(self.samples[self.counted[0]], lambda sample: sample.run)
        values = {run: [sample.entry.metrics[self._metric] for sample in found] for run, found in runs.items()}
        if len(runs) >= _FEWEST_RUNS:
            return "run", {(self.name, run): found for run, found in values.items()}
        return "repeat", {
            (self.name, run, place): [value] for run, found in values.items() for place, value in enumerate(found)
        }

    @property
    def estimate(self) -> float:
        """Values of zero have no geometric mean, so their median stands in."""
        return exp(self.level.centre) if self.level else median(self.units)

    @cached_property
    def all_samples(self) -> list[Sample]:
        return [sample for found in self.samples.values() for sample in found]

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

    def group(self, contrast: Contrast | None, alpha: float = ALPHA) -> Group:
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
            per_core=_median_of_known(figures.per_core for figures in hosts),
            per_price=_median_of_known(figures.per_price for figures in hosts),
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


def _usable_cores(sample: Sample) -> float | None:
    cores = sample.facts.get("cores")
    if not isinstance(cores, int | float):
        return None
    return usable_cores(cores, sample.entry.threads, sample.entry.metrics.get("cpus_used"))


def _price(sample: Sample) -> float | None:
    price = sample.facts.get("price")
    return price if isinstance(price, int | float) else None


def _median_of_known(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return median(known) if known else None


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
    basis: str
    levels: tuple[Level, Level] | None = None
    """Ours and the baseline's."""

    def contrast(self, comparisons: float, sense: Sense, precision: float | None = None) -> Contrast:
        if not self.estimate:
            return Contrast(self.ratio, None, CANNOT_TELL, self.basis)
        interval = self.estimate.interval(comparisons)
        verdict = {1: sense.above, 0: CANNOT_TELL, -1: sense.below}[statistics.side_of_one(interval)]
        if verdict == CANNOT_TELL and precision and statistics.is_within(interval, precision):
            verdict = f"equal within {100 * precision:g}%"
        return Contrast(self.estimate.ratio, interval, verdict, self.basis)

    def to_settle(self, comparisons: float, precision: float | None) -> str:
        """What would probably turn "cannot tell" into a verdict."""
        if not (self.estimate and self.levels):
            return "at least 2 more repeats" if self.basis == ONE_SAMPLE else ""
        if self.basis == ONE_AGAINST_SEVERAL:
            return "more hosts of each kind"
        unit = "host" if "hosts" in self.basis else "repeat" if "repeats" in self.basis else "run"
        units = min(len(level.parts) for level in self.levels)
        more = statistics.more_units(self.estimate, units, comparisons, precision, _MOST_MORE_UNITS)
        return f"about {counted(more, f'more {unit}')}" if more else f"over {_MOST_MORE_UNITS} more {unit}s"


def trial(ours: Members, theirs: Members, by_host: bool = False) -> Trial:
    """`by_host` has no effect. Programs that were written for release 0.1.0 pass it."""
    ratio = ours.estimate / theirs.estimate if theirs.estimate > 0 else None
    if not (ours.level and theirs.level):
        return Trial(ratio, None, "a value of zero")
    if ours.unit == theirs.unit == "host":
        levels, basis = (ours.level, theirs.level), PAIRED if _are_paired(ours.counted, theirs.counted) else "hosts"
    elif ours.unit == "host":
        levels, basis = (ours.level, theirs.level.varying_like(ours.level)), ONE_AGAINST_SEVERAL
    elif theirs.unit == "host":
        levels, basis = (ours.level.varying_like(theirs.level), theirs.level), ONE_AGAINST_SEVERAL
    else:
        levels, basis = (ours.level, theirs.level), " and ".join(sorted({f"{ours.unit}s", f"{theirs.unit}s"}))
    if not all(level.freedom for level in levels):
        return Trial(ratio, None, ONE_SAMPLE)
    return Trial(ratio, statistics.difference(*levels), basis, levels)
