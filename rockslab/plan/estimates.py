"""How long a plan takes: the engines' guesses, corrected by what earlier runs on the host took."""

from collections.abc import Iterable, Mapping

from rockslab.engines import engine_named
from rockslab.engines.abilities import clock_seconds
from rockslab.plan.model import Plan, PrecisionRule, Series

Paces = Mapping[str, float]
"""By scenario: the time that its loads and other counted work took, as a multiple of the engine's guess."""
# Opening the database, and the inspections after a step.
_SECONDS_AROUND_A_STEP = 0.3


def timed_seconds(series: Series) -> float:
    """The part of a series that ends by the clock, and so takes equally long on every host."""
    steps = (command.flags for command in series.steps.values())
    return min(series.guessed_seconds, clock_seconds(engine_named(series.engine), steps))


def seconds_by_scenario(planned: Iterable[Series], paces: Paces) -> dict[str, float]:
    """A shared load counts for the first scenario that needs it."""
    seconds: dict[str, float] = {}
    loaded = set()
    for series in planned:
        timed = timed_seconds(series)
        counted, steps = series.guessed_seconds - timed, len(series.steps)
        if load := series.shared_load:
            if load.name in loaded:
                counted, steps = max(0, counted - load.guessed_seconds), steps - load.steps
            loaded.add(load.name)
        of_series = timed + counted * paces.get(series.scenario, 1) + steps * _SECONDS_AROUND_A_STEP
        seconds[series.scenario] = seconds.get(series.scenario, 0) + of_series
    return seconds


def shortest_course(plan: Plan) -> list[Series]:
    """The series that run if each rule is satisfied at once. A budget is not applied."""
    first_looks = {rule.work: rule.looks[0] for rule in plan.rules if isinstance(rule, PrecisionRule)}
    early = [series for series in plan.series if series.repeat <= first_looks.get(series.work, series.repeat)]
    return _one_candidate(early, longest=False)


def first_repeat(plan: Plan) -> list[Series]:
    """The candidates of a rule differ only in what the rule chooses, so the first of them stands for all."""
    return [series for series in shortest_course(plan) if series.repeat == 1 and not series.trial]


def longest_course(plan: Plan) -> list[Series]:
    return _one_candidate(plan.series, longest=True)


def _one_candidate(planned: Iterable[Series], longest: bool) -> list[Series]:
    """Every count of threads takes equally long, so the first count stands for the one that is chosen."""
    course = []
    kept: dict[tuple[int, str], Series] = {}
    for series in planned:
        earlier = kept.get((series.work, series.build))
        if series.is_candidate:
            if earlier and not (longest and series.choice.get("threads") == earlier.choice.get("threads")):
                continue
            kept[series.work, series.build] = series
        elif series.modelled_on and earlier:
            series = earlier.but(repeat=series.repeat, shared_load=series.shared_load)
        course.append(series)
    return course


def within(planned: list[Series], paces: Paces, seconds: float) -> list[Series]:
    """The whole repeats that fit into this time, and at least the first."""
    by_repeat: dict[int, list[Series]] = {}
    for series in planned:
        by_repeat.setdefault(series.repeat, []).append(series)
    kept: list[Series] = []
    for repeat, members in by_repeat.items():
        seconds -= sum(seconds_by_scenario(members, paces).values())
        if seconds < 0 and repeat > 1:
            break
        kept += members
    return kept
