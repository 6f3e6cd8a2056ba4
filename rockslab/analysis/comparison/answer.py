"""One answer from all the rankings, in which each scenario counts with its weight."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase

from rockslab.analysis.comparison import exercised, sentences
from rockslab.analysis.comparison.confounders import by_side
from rockslab.analysis.comparison.groups import chosen_threads, usual_limiter
from rockslab.analysis.comparison.model import RELATIVE, Answer, Basis, Side
from rockslab.analysis.comparison.overall import Part, Rules, Scoreboard
from rockslab.analysis.comparison.sample_sets import SampleSet
from rockslab.engines.metrics import metric_named
from rockslab.errors import LabError, unknown
from rockslab.findings import Finding
from rockslab.findings.analysis import Caveat, Detail
from rockslab.metrics import SPEED
from rockslab.phrases import listed
from rockslab.results.repeats import grouped

_LARGEST_WEIGHT = 1e9


def scenario_weights(typed: Sequence[str], scenarios: Collection[str]) -> dict[str, float]:
    """A scenario that is not named has the weight 1. Where several patterns match a scenario, the last one counts."""
    weights = dict.fromkeys(scenarios, 1.0)
    for text in typed:
        pattern, _, number = (part.strip() for part in text.rpartition("="))
        try:
            weight = float(number.removesuffix("%"))
        except ValueError:
            weight = -1
        if not (pattern and 0 <= weight <= _LARGEST_WEIGHT):
            raise LabError(
                f"--weight {text!r} is not SCENARIO=NUMBER with a number of 0 or more. "
                "Write it as in `--weight 'inmem-point-*=2'`."
            )
        matches = [name for name in scenarios if name == pattern or fnmatchcase(name.lower(), pattern.lower())]
        if not matches:
            raise unknown("scenario", pattern, scenarios)
        weights |= dict.fromkeys(matches, weight)
    if weights and not any(weights.values()):
        raise LabError("Every scenario has the weight 0. Give at least one scenario a weight above 0.")
    return weights


def _parts(sample_sets: Sequence[SampleSet], sides: Collection[str], weights: Mapping[str, float]) -> list[Part]:
    """A scenario's rankings divide its weight, so a long sweep counts no more than a single step."""
    counts = Counter(sample_set.case.scenario for sample_set in sample_sets)
    total = sum(weights[scenario] for scenario in counts)
    parts = []
    for title, case, metric, groups in sample_sets:
        share = weights[case.scenario] / counts[case.scenario] / total
        parts.append(Part(title, metric, share, {group.name: group for group in groups if group.name in sides}))
    return parts


_MOST_SIDES_TO_LIST = 8


def answer(
    sample_sets: Sequence[SampleSet],
    baselines: Sequence[str],
    weights: Mapping[str, float],
    rules: Rules,
    label: str,
) -> Answer | None:
    """`baselines` has a name for each set. `label` is put before a side's name if that name is a bare number."""
    candidates = [place for place, sample_set in enumerate(sample_sets) if weights[sample_set.case.scenario]]
    widest = max(candidates, key=lambda place: len(sample_sets[place].groups), default=None)
    if widest is None or len(sample_sets[widest].groups) < 2:
        return None
    names = dict.fromkeys(group.name for group in sample_sets[widest].groups)
    left_out = {}
    for sample_set in sample_sets:
        if why := _why_left_out(sample_set, names, weights):
            left_out[sample_set.title] = why
    counted = [sample_set for sample_set in sample_sets if sample_set.title not in left_out]
    left_out |= _without_a_rate(counted, names, weights, baselines[widest], rules)
    counted = [sample_set for sample_set in counted if sample_set.title not in left_out]
    parts = _parts(counted, names, weights)
    board = Scoreboard(parts, baselines[widest], rules)
    are_drives_unused = exercised.drives_went_unused(counted)
    priced = None if are_drives_unused else board.per_price()

    speaker = sentences.Speaker(label)
    said = [Caveat.DRIVES_UNUSED().text] if are_drives_unused else []
    said.append(speaker.result(board, sentences.scope(counted)))
    if reason := sentences.reason(board, speaker.name):
        said.append(reason)
    if priced:
        said.append(speaker.price(priced, board))
    sides = [_side(name, board, priced) for name in board.ranked]
    return Answer(
        kind=board.kind,
        sentences=said,
        asides=list(dict.fromkeys(speaker.asides)),
        findings=[*_sides_left_out(sample_sets, set(names)), *_caveats(board, priced, sides, left_out)],
        sides=sides,
        baseline=board.baseline,
        winner=board.winner,
        unit=board.metric if len(parts) == 1 else RELATIVE,
        better=board.direction.better,
        weights={part.title: part.share for part in parts},
        left_out=left_out,
        drives_unused=are_drives_unused,
    )


def _why_left_out(sample_set: SampleSet, sides: Collection[str], weights: Mapping[str, float]) -> Finding | None:
    present = {group.name for group in sample_set.groups}
    if not weights[sample_set.case.scenario]:
        return Detail.WEIGHT_IS_ZERO()
    if present.isdisjoint(sides):
        return Detail.SIDES_NOT_MEASURED()
    missing = [name for name in sides if name not in present]
    return Detail.SIDES_INVALID(sides=missing) if missing else None


def _without_a_rate(
    counted: Sequence[SampleSet], sides: Collection[str], weights: Mapping[str, float], baseline: str, rules: Rules
) -> dict[str, Finding]:
    """A search that found no rate gives no ratio, so the margin comes from the other rankings.

    A side cannot win that way if it found no rate itself, unless no side did.
    """
    lacking = {}
    for sample_set in counted:
        without = [group.name for group in sample_set.groups if group.name in sides and not group.level]
        if without and metric_named(sample_set.metric).direction == SPEED:
            lacking[sample_set.title] = without
    others = [sample_set for sample_set in counted if sample_set.title not in lacking]
    if not (lacking and others):
        return {}
    leader = Scoreboard(_parts(others, sides, weights), baseline, rules).ranked[0]
    for sample_set in counted:
        rates = {group.name: group.estimate for group in sample_set.groups}
        if sample_set.title in lacking and not rates[leader] and any(rates.values()):
            return {}
    return {title: Detail.NO_RATE_FOUND(sides=without) for title, without in lacking.items()}


def _sides_left_out(sample_sets: Sequence[SampleSet], sides: set[str]) -> Iterator[Finding]:
    """Where each ranking lacks another side, no ranking has them all."""
    rankings = [[group.name for group in sample_set.groups] for sample_set in sample_sets]
    if absent := [name for names in rankings if not sides.isdisjoint(names) for name in names if name not in sides]:
        yield Caveat.SIDES_LEFT_OUT(sides=list(dict.fromkeys(absent)))


def _side(name: str, board: Scoreboard, priced: Scoreboard | None) -> Side:
    groups, standing = [part.sides[name] for part in board.parts], board.standings[name]
    if len(groups) == 1:
        estimate, interval = groups[0].estimate, groups[0].level and groups[0].level.interval(board.rules.alpha)
    else:
        estimate, interval = standing.ratio or 0.0, standing.interval
    per_price = priced.standings.get(name) if priced else None
    return Side(name, estimate, interval, standing, per_price, usual_limiter(groups), chosen_threads(groups))


def _caveats(
    board: Scoreboard, priced: Scoreboard | None, sides: Sequence[Side], left_out: Mapping[str, Finding]
) -> Iterator[Finding]:
    for why, titles in grouped(left_out, left_out.__getitem__).items():
        yield Caveat.RANKINGS_LEFT_OUT(rankings=listed(titles, 8), why=why)
    if priced and (unpriced := [side.name for side in sides if not side.per_price]):
        yield Caveat.SIDES_WITHOUT_PRICE(sides=unpriced)
    if len(sides) <= _MOST_SIDES_TO_LIST and any(side.threads for side in sides):
        counts = by_side({side.name: sentences.thread_counts(side.threads) for side in sides if side.threads})
        yield Caveat.THREADS_DIFFER(counts=counts)
    hosts = [members.counted for members in board.parts[0].sides.values()]
    if Basis.ONE_HOST_AGAINST_SEVERAL in board.bases:
        yield Caveat.ONE_HOST_AGAINST_SEVERAL()
    if max(map(len, hosts)) == 1 and len({host for (host,) in hosts}) > 1:
        yield Caveat.ONE_MACHINE_EACH()
