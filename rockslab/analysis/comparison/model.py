"""A question about some runs, and its answer. `rockslab compare --json` prints these fields by name."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from rockslab.analysis.comparison.statistics import Interval
from rockslab.findings import Finding, texts
from rockslab.results.host_facts import Fact


class Question(NamedTuple):
    by: tuple[str, ...] = ()
    metrics: tuple[str, ...] = ()
    baseline: str = ""
    only: tuple[str, ...] = ()
    """Each is `FACT=VALUE[,VALUE]`."""
    weights: tuple[str, ...] = ()
    """Each is `SCENARIO=NUMBER`."""
    precision: float | None = None
    """Sides that differ by less than this share count as equal. The default is the run's `precision`."""


class VerdictKind(StrEnum):
    """What a verdict says of a side's figure against the baseline's. Its words also depend on the metric."""

    BASELINE = "baseline"
    ABOVE = "above"
    BELOW = "below"
    EQUAL = "equal"
    CANNOT_TELL = "cannot tell"

    @property
    def differs(self) -> bool:
        return self in (VerdictKind.ABOVE, VerdictKind.BELOW)


class Basis(StrEnum):
    """What a contrast compared, or why it could compare nothing."""

    HOSTS = "hosts"
    PAIRED_HOSTS = "paired hosts"
    ONE_HOST_AGAINST_SEVERAL = "one host against several"
    RUNS = "runs"
    REPEATS = "repeats"
    REPEATS_AND_RUNS = "repeats and runs"
    ONE_SAMPLE = "one sample"
    ZERO = "a value of zero"


class AnswerKind(StrEnum):
    WINNER = "winner"
    DIFFERENCE = "difference"
    """The sides surely differ in a metric of which neither more nor less is better."""
    EQUAL = "equal"
    CANNOT_TELL = "cannot tell"
    ONE_SAMPLE = "one sample"


class HostFigures(NamedTuple):
    estimate: float
    """The summary of its values."""
    median: float
    values: list[float]
    per_core: float | None
    per_price: float | None


class Contrast(NamedTuple):
    """A group against the baseline."""

    ratio: float | None
    interval: Interval | None
    verdict: str
    kind: VerdictKind
    basis: Basis


class Group(NamedTuple):
    name: str
    samples: int
    unit: str
    """What the estimate and its interval are taken over: `host`, `run` or `repeat`."""
    median: float
    interval: Interval | None
    within_hosts: float | None
    between_hosts: float | None
    per_core: float | None
    per_price: float | None
    contrast: Contrast | None
    hosts: dict[str, HostFigures]
    estimate: float
    """The figure to show: the summary of the units. `interval` and the contrast's ratio belong to it."""
    threads: tuple[int, ...]
    """The thread counts, where each host chose its own by `cores` or `best`."""
    limited_by: str
    """The limiter of most of its measurements. Empty if that is not known."""
    to_settle: str = ""
    """What would turn "cannot tell" into a verdict, such as `about 4 more repeats`."""
    why: tuple[str, ...] = ()
    """Where it surely differs from the baseline: sentences on the costs of an operation, the largest change first."""


class Difference(NamedTuple):
    fact: str
    value: str
    peers: str


class Outlier(NamedTuple):
    host: str
    estimate: float
    median: float
    peers: int
    peer_median: float
    """The median of the peers' estimates. `ratio` is the host's estimate divided by it."""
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
    """The options in force that differ, by name and then by group. None where a release has no such option."""


class Host(NamedTuple):
    facts: dict[str, Fact]
    """As its latest run recorded them."""
    troubles: list[Finding]
    """Why some of its results are missing or invalid."""
    warnings: dict[Finding, str]
    """Each with a scenario in which it was given."""


class Standing(NamedTuple):
    """A side against the baseline, over all the rankings that the answer counts."""

    ratio: float | None
    interval: Interval | None
    verdict: str
    """`baseline`, `faster`, `slower`, `higher`, `lower`, `equal within 2%` or `cannot tell`."""
    kind: VerdictKind
    wins: int = 0
    losses: int = 0
    """The rankings in which the side is surely better than the baseline, and surely worse."""


class Side(NamedTuple):
    """A machine, kind of machine, build or setting: one row of the answer's chart."""

    name: str
    estimate: float
    interval: Interval | None
    """Both are in the answer's `unit`."""
    standing: Standing
    per_price: Standing | None
    limited_by: str
    threads: tuple[int, ...]


class Effect(NamedTuple):
    """One value of a grid's factor against its first value, over all settings of the other factors."""

    factor: str
    value: str
    reference: str
    result: Contrast
    p99: Contrast | None
    space: Contrast | None
    by_setting: dict[str, Contrast]
    """Where the effect surely depends on another factor: the effect at each `name=value` of that one."""


class GridPoint(NamedTuple):
    ranking: str
    values: dict[str, str]
    estimate: float
    p99_us: float | None
    size_bytes: float | None
    is_unbeaten: bool
    """No other point of its ranking is as good in all of these figures, and better in one."""


class Grid(NamedTuple):
    """A sweep of several factors."""

    metric: str
    effects: list[Effect]
    points: list[GridPoint]


class Purchase(NamedTuple):
    """A kind of machine, with its results in the hardware suite."""

    name: str
    rates: dict[str, float]
    """By scenario."""
    life_years: float | None
    """At its sustained rate of writes."""
    price: float | None
    hosts: tuple[str, ...]
    p99_limit_us: float | None
    """Of the mix."""


class Answer(NamedTuple):
    """Which side wins, by how much, and why."""

    kind: AnswerKind
    sentences: list[str]
    """The winner and the margin, the reason, and the winner for the price. For a grid, what each factor does."""
    asides: list[str]
    """The parts of the sentences that give an interval. The page sets them in small type."""
    findings: list[Finding]
    """To show directly below: what else differs, what was left out. `Comparison.findings` has none of them."""
    sides: list[Side]
    """Best first."""
    baseline: str
    winner: str
    """Empty unless one side is surely better than each of the others."""
    unit: str
    """A metric. For several rankings it is `RELATIVE`: each estimate is then a ratio to the baseline."""
    better: str
    weights: dict[str, float]
    """The share of each ranking that counts, by title."""
    left_out: dict[str, Finding]
    """The reason for each ranking that does not count, by title."""
    drives_unused: bool = False
    """The sides differ in their drives, and all read from memory. The first sentence says so, and none is on price."""
    grid: Grid | None = None

    @property
    def caveats(self) -> tuple[str, ...]:
        return texts(self.findings)


RELATIVE = "relative to the baseline"


class Comparison(NamedTuple):
    runs: list[str]
    by: tuple[str, ...]
    comparisons: int
    """The number of tests that the ratios' intervals are corrected for."""
    findings: list[Finding]
    rankings: list[Ranking]
    hosts: dict[str, Host]
    answer: Answer | None
    """None where no ranking has two sides."""
    alpha: float
    """The error rate that the intervals use. It is below 5% for a run that could stop after any of several looks."""
    purchases: Sequence[Purchase] = ()
    """For the hardware suite. The best comes first."""

    @property
    def notes(self) -> tuple[str, ...]:
        return texts(self.findings)

    def with_notes(self, first: Sequence[Finding]) -> "Comparison":
        return self._replace(findings=[*first, *self.findings])

    def with_caveat(self, first: Finding) -> "Comparison":
        if not self.answer:
            return self
        return self._replace(answer=self.answer._replace(findings=[first, *self.answer.findings]))
