"""A group's figures, and its contrast with the baseline: what counts as one independent sample is decided here."""

from collections.abc import Iterable, Sequence
from statistics import median
from typing import NamedTuple

from rockslab.comparison import statistics
from rockslab.comparison.metrics import Sense, sense_of
from rockslab.comparison.model import Contrast, Group, HostFigures
from rockslab.comparison.samples import Sample
from rockslab.results.repeats import grouped

CANNOT_TELL = "cannot tell"
_FEWEST_RUNS = 3


class Members:
    """The valid samples of one group, by host."""

    def __init__(self, name: str, samples: Sequence[Sample], metric: str) -> None:
        self.name, self._metric = name, metric
        self.samples = grouped(samples, lambda sample: sample.host)
        is_rate = sense_of(metric).is_rate
        self.hosts = {host: self._figures(found, is_rate) for host, found in self.samples.items()}
        self.unit, self.units = self._units()

    def _figures(self, samples: list[Sample], is_rate: bool) -> HostFigures:
        values = [sample.entry.metrics[self._metric] for sample in samples]

        def per(fact: str) -> float | None:
            shares = [
                value / divisor
                for value, sample in zip(values, samples, strict=True)
                if isinstance(divisor := sample.facts.get(fact), int | float) and divisor
            ]
            return median(shares) if shares and is_rate else None

        return HostFigures(median(values), values, per("cores"), per("price"))

    def _units(self) -> tuple[str, list[float]]:
        """Repeats on one host are more alike than hosts are, and those of one run more alike than runs."""
        if len(self.hosts) > 1:
            return "host", [figures.median for figures in self.hosts.values()]
        runs: dict[str, list[float]] = {}
        for sample in next(iter(self.samples.values())):
            runs.setdefault(sample.run, []).append(sample.entry.metrics[self._metric])
        if len(runs) >= _FEWEST_RUNS:
            return "run", [median(values) for values in runs.values()]
        return "repeat", [value for values in runs.values() for value in values]

    def group(self, contrast: Contrast | None) -> Group:
        hosts = self.hosts.values()
        within, between = statistics.variation([figures.values for figures in hosts])
        return Group(
            name=self.name,
            samples=sum(len(figures.values) for figures in hosts),
            unit=self.unit,
            median=median(self.units),
            interval=statistics.median_interval(self.units),
            within_hosts=within,
            between_hosts=between,
            per_core=_median_of_known(figures.per_core for figures in hosts),
            per_price=_median_of_known(figures.per_price for figures in hosts),
            contrast=contrast,
            hosts=self.hosts,
        )


def _median_of_known(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return median(known) if known else None


class Trial(NamedTuple):
    """A contrast that waits for the number of comparisons."""

    ratio: float | None
    estimate: statistics.LogRatio | None
    basis: str

    def contrast(self, comparisons: int, sense: Sense) -> Contrast:
        if not self.estimate:
            return Contrast(self.ratio, None, CANNOT_TELL, self.basis)
        interval = self.estimate.interval(comparisons)
        verdict = {1: sense.above, 0: CANNOT_TELL, -1: sense.below}[statistics.side_of_one(interval)]
        return Contrast(self.estimate.ratio, interval, verdict, self.basis)


def trial(ours: Members, theirs: Members, by_host: bool) -> Trial:
    """`by_host`: the question is about these very hosts, and not about their kinds."""
    plain_ratio = median(ours.units) / middle if (middle := median(theirs.units)) > 0 else None
    shared = [host for host in ours.hosts if host in theirs.hosts]
    test = statistics.independent
    if len(ours.hosts) == len(theirs.hosts) == 1 and (shared or by_host):
        sides, basis = [ours.units, theirs.units], " and ".join(sorted({f"{ours.unit}s", f"{theirs.unit}s"}))
        lack = "one sample"
    elif len(shared) >= max(2, min(len(ours.hosts), len(theirs.hosts)) / 2):
        sides = [[side.hosts[host].median for host in shared] for side in (ours, theirs)]
        test, basis, lack = statistics.paired, "paired hosts", ""
    else:
        sides = [
            [figures.median for host, figures in side.hosts.items() if host not in shared] for side in (ours, theirs)
        ]
        basis, lack = "hosts", "one host"
    if min(map(len, sides)) < 2:
        return Trial(plain_ratio, None, lack)
    if min(map(min, sides)) <= 0:
        return Trial(plain_ratio, None, "a value of zero")
    return Trial(plain_ratio, test(*sides), basis)
