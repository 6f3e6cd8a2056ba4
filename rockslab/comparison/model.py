"""A question about some runs, and its answer. `rockslab compare --json` prints these fields by name."""

from typing import NamedTuple

from rockslab.comparison.statistics import Interval
from rockslab.results.host_facts import Fact


class Question(NamedTuple):
    by: tuple[str, ...] = ()
    metrics: tuple[str, ...] = ()
    baseline: str = ""
    only: tuple[str, ...] = ()
    """Each is `FACT=VALUE[,VALUE]`."""


class HostFigures(NamedTuple):
    median: float
    values: list[float]
    per_core: float | None
    per_price: float | None


class Contrast(NamedTuple):
    """A group against the baseline."""

    ratio: float | None
    interval: Interval | None
    verdict: str
    basis: str
    """What was compared, or why nothing could be."""


class Group(NamedTuple):
    name: str
    samples: int
    unit: str
    """What the median and its interval are taken over: `host`, `run` or `repeat`."""
    median: float
    interval: Interval | None
    within_hosts: float | None
    between_hosts: float | None
    per_core: float | None
    per_price: float | None
    contrast: Contrast | None
    hosts: dict[str, HostFigures]


class Difference(NamedTuple):
    fact: str
    value: str
    peers: str


class Outlier(NamedTuple):
    host: str
    median: float
    peers: int
    peer_median: float
    ratio: float
    verdict: str
    differences: list[Difference]
    warnings: list[str]


class Ranking(NamedTuple):
    """The groups that did one piece of work, best first."""

    title: str
    scenario: str
    step: str
    benchmark: str
    parameters: dict[str, str]
    metric: str
    better: str
    baseline: str
    published: float | None
    comparable: bool
    groups: list[Group]
    outliers: list[Outlier]
    options: dict[str, dict[str, str | None]]
    """Those in force that differ, by name and then by group. None where a release has no such option."""


class Host(NamedTuple):
    facts: dict[str, Fact]
    """As its latest run recorded them."""
    troubles: list[str]
    """Why results of it are missing or invalid."""
    warnings: dict[str, str]
    """Each with a scenario in which it was given."""


class Comparison(NamedTuple):
    runs: list[str]
    by: tuple[str, ...]
    comparisons: int
    """The number of tests that the ratios' intervals are corrected for."""
    notes: list[str]
    rankings: list[Ranking]
    hosts: dict[str, Host]
