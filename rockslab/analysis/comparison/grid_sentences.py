"""A grid in words: a sentence for each factor that did something, and one for those that did nothing."""

from math import log

from rockslab.analysis.comparison.grid import NEGLIGIBLE
from rockslab.analysis.comparison.model import Contrast, Effect, Grid, VerdictKind
from rockslab.analysis.comparison.sentences import show_gap
from rockslab.engines.metrics import metric_named
from rockslab.metrics import SPEED, Metric
from rockslab.phrases import is_factor, joined, show_change_interval, show_factor
from rockslab.results.repeats import grouped


def grid_in_words(grid: Grid) -> tuple[list[str], list[str]]:
    """The sentences, with the largest effect first, and the intervals in them."""
    metric = metric_named(grid.metric)
    by_factor = grouped(grid.effects, lambda effect: effect.factor)
    said, asides, idle, unclear = [], [], [], []
    for effects in sorted(by_factor.values(), key=lambda effects: -max(map(_size, effects))):
        if telling := [effect for effect in effects if _matters(effect.result) or effect.by_setting]:
            sentence, aside = _of_effect(max(telling, key=_size), metric)
            said.append(sentence)
            asides.append(aside)
        elif all(map(_is_negligible, effects)):
            idle.append(effects)
        else:
            unclear.append(effects)
    if idle:
        said.append(f"{joined([effects[0].factor for effects in idle])} made no difference to the {_noun(metric)}.")
    if unclear:
        names = joined([effects[0].factor for effects in unclear])
        said.append(f"The lab cannot tell whether {names} changed the {_noun(metric)}. Run with more `repeats`.")
    for effects in (*idle, *unclear):
        effect = max(effects, key=lambda effect: len(_side_effects(effect, False)))
        if others := _side_effects(effect, is_turned=False):
            said.append(f"Against {effect.reference}, {effect.factor}={effect.value} {joined(others)}.")
    return said, list(filter(None, asides))


def _noun(metric: Metric) -> str:
    return "throughput" if metric.direction == SPEED else metric.name


def _size(effect: Effect) -> float:
    return max(abs(log(contrast.ratio or 1)) for contrast in (effect.result, *effect.by_setting.values()))


def _is_small(contrast: Contrast) -> bool:
    return bool(contrast.interval and all(abs(log(end)) < log(1 + NEGLIGIBLE) for end in contrast.interval))


def _matters(contrast: Contrast | None) -> bool:
    return bool(contrast and contrast.kind.differs and not _is_small(contrast))


def _is_negligible(effect: Effect) -> bool:
    return effect.result.kind is VerdictKind.EQUAL or _is_small(effect.result)


def _ratio(contrast: Contrast, is_turned: bool) -> float:
    return float((contrast.ratio or 1) ** (-1 if is_turned else 1))


def _of_effect(effect: Effect, metric: Metric) -> tuple[str, str]:
    """The better value is the subject."""
    is_turned = metric.direction.loss(effect.result.ratio or 1) > 0
    better, worse = (effect.reference, effect.value) if is_turned else (effect.value, effect.reference)
    ratio, aside = _ratio(effect.result, is_turned), ""
    if interval := effect.result.interval:
        interval = (1 / interval[1], 1 / interval[0]) if is_turned else interval
        aside = f"(95% interval: {show_change_interval(interval, ratio)})"
    gap = show_gap(ratio, metric.direction, metric.name)
    verb = "is" if metric.direction == SPEED else "has"
    claim = " ".join(filter(None, [f"{effect.factor}={better} {verb} {gap} {worse}", aside]))
    others = _side_effects(effect, is_turned)
    joint = ". It" if is_factor(ratio) else ", and"  # The side effects are percentages.
    sentence = f"{claim}{joint} {joined(others)}." if others else f"{claim}."
    if effect.by_setting:
        parts = [f"{show_factor(_ratio(own, is_turned))} with {name}" for name, own in effect.by_setting.items()]
        sentence += f" That is a mean: the ratio is {joined(parts)}."
    return sentence, aside


def _side_effects(effect: Effect, is_turned: bool) -> list[str]:
    clauses = []
    if effect.p99 and _matters(effect.p99):
        ratio = _ratio(effect.p99, is_turned)
        clauses.append(f"has a {abs(ratio - 1):.0%} {'higher' if ratio > 1 else 'lower'} p99")
    if effect.space and _matters(effect.space):
        ratio = _ratio(effect.space, is_turned)
        clauses.append(f"takes {abs(ratio - 1):.0%} {'more' if ratio > 1 else 'less'} space")
    return clauses
