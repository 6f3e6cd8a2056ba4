"""A comparison as a pass or a fail, for CI."""

from typing import NamedTuple

from rockslab.analysis.comparison.model import Comparison, Group, Ranking
from rockslab.engines.metrics import metric_named
from rockslab.errors import LabError


class Gate(NamedTuple):
    threshold: float
    regressions: list[str]
    """Worse by more than the threshold, and surely worse; or invalid, or on a host that failed."""
    doubts: list[str]
    """The interval leaves room for a regression, or only one side has a result."""


def judge(comparison: Comparison, threshold: float) -> Gate:
    """A gate that could not fail is refused, and so is never mistaken for a pass."""
    gate = Gate(threshold, [f"{name}: {text}" for name, host in comparison.hosts.items() for text in host.troubles], [])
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
    if not (contrast and contrast.interval and contrast.ratio):
        if gate.regressions:
            return
        raise LabError(
            f"{ranking.title} has no verdict for {group.name} ({contrast and contrast.basis}), "
            "so --threshold cannot judge it. Run with -e repeats=5."
        )
    direction = metric_named(ranking.metric).direction
    least, most = sorted(map(direction.loss, contrast.interval))
    loss, subject = direction.loss(contrast.ratio), f"{ranking.title}: {group.name}"
    if loss > gate.threshold and least > 0:
        gate.regressions.append(f"{subject} is {loss:.1%} worse than {ranking.baseline} in {ranking.metric}.")
    elif most > gate.threshold:
        gate.doubts.append(f"{subject} may be up to {most:.1%} worse in {ranking.metric}. More repeats would tell.")
