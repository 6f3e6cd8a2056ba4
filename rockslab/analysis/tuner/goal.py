"""What a search improves, and what it may not spoil on the way."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rockslab.engines.metrics import metric_named, worst_p99_us
from rockslab.errors import LabError, unknown
from rockslab.metrics import (
    DATABASE_BYTES,
    DRAIN_SECONDS,
    DRAINED_OPS_PER_SEC,
    OPS_PER_SEC,
    RATES,
    SPACE_AMP,
    WARM_OPS_PER_SEC,
    Metric,
)
from rockslab.results.model import Measurement
from rockslab.results.repeats import main_metric_of

THROUGHPUT, SUSTAINED, P99, SPACE = GOAL_WORDS = ("throughput", "sustained", "p99", "space")
_SUSTAINED_METRIC = "sustained_ops_per_sec"
_MOST_LOST_RATE = 0.1
_MOST_ADDED_DRAIN = 0.1
"""As a share of the step."""

Figures = Mapping[str, float]


def space_of(figures: Figures) -> float | None:
    """For each live byte where that is known, since a faster side stores more keys in the same time."""
    return figures.get(SPACE_AMP.name) or figures.get(DATABASE_BYTES.name)


class Goal(NamedTuple):
    word: str
    """One of `GOAL_WORDS`, or a metric's name."""
    metric: Metric
    most_added_space: float

    @classmethod
    def of(cls, word: str, first: Sequence[Measurement], most_added_space: float) -> "Goal":
        """Without a word, it is the figure that stands for the step. `first` is the original's first trial."""
        figures = first[0].metrics
        if not word and (main := main_metric_of(first)):
            word = THROUGHPUT if main in RATES else P99 if main.name.endswith("p99_us") else main.name
        names = {
            THROUGHPUT: [rate.name for rate in RATES],
            SUSTAINED: [_SUSTAINED_METRIC],
            P99: [
                name for name, value in figures.items() if name.endswith("p99_us") and value == worst_p99_us(figures)
            ],
            SPACE: [SPACE_AMP.name, DATABASE_BYTES.name],
            OPS_PER_SEC.name: [DRAINED_OPS_PER_SEC.name, OPS_PER_SEC.name],
        }.get(word, [word])
        name = next((name for name in names if name in figures), "")
        if not name and word == P99:
            raise LabError("The step measures no p99. Add -e flags=histogram=1, or choose another --metric.")
        if not name:
            raise unknown("metric of this step called", word, [*GOAL_WORDS, *figures])
        if not (metric := metric_named(name)).direction.better:
            raise LabError(f"Neither more nor less of {name} is better. Choose one of {', '.join(GOAL_WORDS)}.")
        return cls(SUSTAINED if name == _SUSTAINED_METRIC else word, metric, most_added_space)

    @property
    def is_lower_better(self) -> bool:
        return self.metric.direction.better == "lower"

    def value(self, figures: Figures) -> float:
        """The p99 is that of the slowest kind of operation, so that none gains at the cost of another."""
        if self.word == P99:
            return worst_p99_us(figures) or 0
        # A side that is fast enough ends before its warm-up can be told.
        stand_in = figures.get(OPS_PER_SEC.name, 0) if self.metric is WARM_OPS_PER_SEC else 0
        return figures.get(self.metric.name, stand_in)

    def score(self, figures: Figures) -> float:
        """Higher is better, and 0 is no result."""
        value = self.value(figures)
        return 1 / value if self.is_lower_better and value else value

    def what_is_spoilt(self, original: Figures, changed: Figures, may_cost_space: bool) -> str:
        """Empty if the changed side is acceptable. The size of a tree swings with its compactions in any case."""
        space, original_space = space_of(changed), space_of(original)
        if may_cost_space and space and original_space and space > (1 + self.most_added_space) * original_space:
            return f"takes {space / original_space - 1:.0%} more space"
        if self.metric is DRAINED_OPS_PER_SEC or self.word == SUSTAINED:
            return ""
        added_drain = changed.get(DRAIN_SECONDS.name, 0) - original.get(DRAIN_SECONDS.name, 0)
        if added_drain > max(1.0, _MOST_ADDED_DRAIN * original.get("seconds", 0)):
            return "leaves more compaction for later"
        rate, original_rate = (figures.get(OPS_PER_SEC.name, 0) for figures in (changed, original))
        if self.is_lower_better and rate < (1 - _MOST_LOST_RATE) * original_rate:
            return f"loses {1 - rate / original_rate:.0%} of the throughput"
        return ""
