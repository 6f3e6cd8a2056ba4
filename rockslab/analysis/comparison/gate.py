"""A comparison as a pass or a fail, for CI."""

from typing import NamedTuple

from rockslab.analysis.comparison.model import Comparison, Group, Ranking, VerdictKind
from rockslab.engines.metrics import metric_named
from rockslab.errors import LabError
from rockslab.metrics import Direction


class Gate(NamedTuple):
    threshold: float
    regressions: list[str]
    """Worse by more than the threshold, and surely worse; or invalid, or on a host that failed."""
    doubts: list[str]
    """The interval leaves room for a regression, or only one side has a result."""
    notes: list[str]
    """They do not keep it from passing."""

    @property
    def exit_status(self) -> int:
        return 1 if self.regressions else 3 if self.doubts else 0


def judge(comparison: Comparison, threshold: float) -> Gate:
    """A gate that could not fail is refused, and so is never mistaken for a pass."""
    troubles = [f"{name}: {text}" for name, host in comparison.hosts.items() for text in host.troubles]
    gate = Gate(threshold, troubles, [], [])
    names = list(dict.fromkeys(group.name for ranking in comparison.rankings for group in ranking.groups))
    judged = [(ranking, group) for ranking in comparison.rankings for group in ranking.groups if group.contrast]
    if not (judged or gate.regressions):
        raise LabError("--threshold needs two sides that did the same work. Run with -e rocksdb=A,B, or name two runs.")
    for ranking, group in judged:
        _judge_one(ranking, group, gate)
    gate.doubts.extend(
        f"{ranking.title}: only {ranking.baseline} has a result."
        for ranking in comparison.rankings
        if len(ranking.groups) == 1 < len(names)
    )
    return gate


def _judge_one(ranking: Ranking, group: Group, gate: Gate) -> None:
    contrast = group.contrast
    if not ranking.better:
        raise LabError(f"More {ranking.metric} is neither better nor worse, so it has no regression. Set --metric.")
    direction, subject = metric_named(ranking.metric).direction, f"{ranking.title}: {group.name}"
    if not (contrast and contrast.interval and contrast.ratio):
        _judge_without_interval(ranking, group, direction, gate)
        return
    least, most = sorted(map(direction.loss, contrast.interval))
    loss = direction.loss(contrast.ratio)
    if loss > gate.threshold and least > 0:
        gate.regressions.append(f"{subject} is {loss:.1%} worse than {ranking.baseline} in {ranking.metric}.")
    elif most > gate.threshold:
        gate.doubts.append(f"{subject} may be up to {most:.1%} worse in {ranking.metric}. More repeats would tell.")


def _judge_without_interval(ranking: Ranking, group: Group, direction: Direction, gate: Gate) -> None:
    """A side has a zero, or a single sample."""
    contrast, subject = group.contrast, f"{ranking.title}: {group.name}"
    worse = VerdictKind.BELOW if direction.better == "higher" else VerdictKind.ABOVE
    if not contrast or contrast.kind is VerdictKind.CANNOT_TELL:
        gate.doubts.append(f"{subject} has no verdict in {ranking.metric}. More repeats would tell: -e repeats=5.")
    elif contrast.kind is worse and (contrast.ratio is None or direction.loss(contrast.ratio) > gate.threshold):
        gate.regressions.append(f"{subject} is surely worse than {ranking.baseline} in {ranking.metric}.")
