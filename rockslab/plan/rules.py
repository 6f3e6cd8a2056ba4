"""Which rules a plan needs, and their figures."""

from collections.abc import Iterator, Sequence

from rockslab.engines import engine_named
from rockslab.engines.engine import Work
from rockslab.host.statistics import t_quantile
from rockslab.plan import candidates, estimates, looks
from rockslab.plan.facts import Facts
from rockslab.plan.model import BudgetRule, PeakRule, Plan, PrecisionRule, Rule, Series, SteadyRule
from rockslab.request.settings import Settings

# For collecting and reporting, which take longer after more steps. `seconds_around` adds what depends on the fleet.
_RESERVED_SECONDS = 6
_RESERVED_SHARE = 0.02
# The rest is a margin: a longer step that the budget cuts off would leave its work without a result.
_SHARE_FOR_FIRST_REPEATS = 0.8


def seconds_for_steps(budget: int) -> float:
    return budget * (1 - _RESERVED_SHARE) - _RESERVED_SECONDS


def seconds_around(survey_seconds: float) -> float:
    """The playbook's time around the runner. The tasks before and after it take about as long again as the survey."""
    return 2.5 * survey_seconds


def rules_for(settings: Settings, works: Sequence[Work], series: list[Series], facts: Facts) -> Iterator[Rule]:
    """The runner applies the rules in this order."""
    builds: dict[int, dict[str, None]] = {}
    for planned in series:
        builds.setdefault(planned.work, {})[planned.build] = None
    trials = {(planned.work, planned.build): planned for planned in series if planned.trial}
    deadlines = _deadlines_of_first_repeats(settings.budget, series) if settings.budget else {}
    for number, titles in builds.items():
        for title in titles:
            if steps := _steps_of_trials(works[number], trials.get((number, title))):
                yield PeakRule(work=number, build=title, steps=steps, tries_at_least=2 * facts.usable_threads)
            if candidates.steps_until_steady(works[number]):
                yield SteadyRule(work=number, build=title, seconds=deadlines.get((number, title)))
    if settings.precision:
        yield from _precision_rules(settings, works, {number: len(titles) for number, titles in builds.items()})
    if settings.budget:
        yield BudgetRule(seconds=seconds_for_steps(settings.budget))


def _precision_rules(settings: Settings, works: Sequence[Work], builds: dict[int, int]) -> Iterator[Rule]:
    """`builds` has the number of builds of each work, by the work's position."""
    governed = []
    for number in builds:
        precision = works[number].settings.precision  # The disk baseline has none.
        if precision and candidates.steps_with_rates(works[number]):
            governed.append((number, precision))
    comparisons = sum(_results(works[number]) * (builds[number] - 1) for number, _ in governed)
    for number, precision in governed:
        repeats = works[number].repeats
        level = looks.significance_level(settings) / (comparisons if builds[number] > 1 else 1)
        critical = tuple(t_quantile(freedom, level / 2) for freedom in range(1, 2 * repeats + 1))
        yield PrecisionRule(work=number, precision=precision, looks=looks.looks(repeats), critical=critical)


def _steps_of_trials(work: Work, trial: Series | None) -> tuple[str, ...]:
    """Those whose rates choose the threads, by the names of their commands."""
    at_best, commands = candidates.steps_at_best(work), trial.steps.values() if trial else ()
    return tuple(command.step for command in commands if command.step_among(work.steps) in at_best)


def _deadlines_of_first_repeats(budget: int, planned: list[Series]) -> dict[tuple[int, str], float]:
    """By work and build. Each gets a share of the budget, so that duration=auto leaves time for those after it."""
    ends, seconds = {}, 0.0
    for series in estimates.shortest_course(Plan(series=tuple(series for series in planned if series.repeat == 1))):
        seconds += series.guessed_seconds
        ends[series.work, series.build] = seconds
    return {key: _SHARE_FOR_FIRST_REPEATS * seconds_for_steps(budget) * end / seconds for key, end in ends.items()}


def rules_in_words(plan: Plan) -> list[str]:
    """What the runner will decide. A budget has a note of its own."""

    def tried(rule: Rule, variable: str) -> str:
        values = {series.choice.get(variable) for series in plan.series if series.work == rule.work}
        return ", ".join(map(str, sorted(filter(None, values))))

    lines = []
    for rule in plan.rules:
        if isinstance(rule, PeakRule):
            lines.append(f"threads=best tries {tried(rule, 'threads')} threads until the rate has passed its peak.")
        elif isinstance(rule, SteadyRule):
            lines.append(f"duration=auto tries {tried(rule, 'duration')} seconds until the rate is steady.")
        elif isinstance(rule, PrecisionRule):
            counts = ", ".join(map(str, rule.looks))
            lines.append(f"precision={100 * rule.precision:g}% can stop after {counts} repeats.")
    return list(dict.fromkeys(lines))


def _results(work: Work) -> int:
    """The number of measurements in one repeat."""
    count = 0
    for step in work.steps.values():
        if step.timed:
            patterns = engine_named(work.engine).rate_patterns(step.flags)
            count += patterns.results if patterns else 1
    return count
