"""Which rules a plan needs, and their figures."""

from collections.abc import Iterator, Sequence

from rockslab.engines import engine_named
from rockslab.engines.engine import Work
from rockslab.plan import candidates, looks
from rockslab.plan.facts import Facts
from rockslab.plan.model import Plan, Series
from rockslab.plan.rule_types import BudgetRule, PeakRule, PrecisionRule, Rule, SteadyRule
from rockslab.scenario.settings import Settings

# For collecting and reporting, which take longer after more steps. `seconds_around` adds what depends on the fleet.
_RESERVED_SECONDS = 6
_RESERVED_SHARE = 0.02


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
    for number, titles in builds.items():
        for title in titles:
            if steps := candidates.steps_at_best(works[number]):
                yield PeakRule(work=number, build=title, steps=tuple(steps), tries_at_least=2 * facts.usable_threads)
            if candidates.steps_until_steady(works[number]):
                yield SteadyRule(work=number, build=title)
    measured = [number for number in builds if candidates.steps_with_rates(works[number])]
    if settings.precision and measured:
        comparisons = sum(_results(works[number]) * (len(builds[number]) - 1) for number in measured)
        for number in measured:
            repeats = works[number].repeats
            level = looks.significance_level(settings) / (comparisons if len(builds[number]) > 1 else 1)
            critical = _critical_values(level, 2 * repeats)
            yield PrecisionRule(
                work=number, precision=settings.precision, looks=looks.looks(repeats), critical=critical
            )
    if settings.budget:
        yield BudgetRule(seconds=seconds_for_steps(settings.budget))


def rules_in_words(plan: Plan) -> list[str]:
    """What the runner will decide. A budget has a note of its own."""

    def tried(rule: Rule, variable: str) -> str:
        values = {series.choice.get(variable) for series in plan.series if series.work == rule.work}
        return ", ".join(map(str, sorted(filter(None, values))))

    found = []
    for rule in plan.rules:
        if isinstance(rule, PeakRule):
            found.append(f"threads=best tries {tried(rule, 'threads')} threads until the rate has passed its peak.")
        elif isinstance(rule, SteadyRule):
            found.append(f"duration=auto tries {tried(rule, 'duration')} seconds until the rate is steady.")
        elif isinstance(rule, PrecisionRule):
            counts = ", ".join(map(str, rule.looks))
            found.append(f"precision={100 * rule.precision:g}% can stop after {counts} repeats.")
    return list(dict.fromkeys(found))


def _results(work: Work) -> int:
    found = (engine_named(work.engine).rate_patterns(step.flags) for step in work.steps.values() if step.timed)
    return sum(patterns.results if patterns else 1 for patterns in found)


def _critical_values(level: float, most_freedom: int) -> tuple[float, ...]:
    from scipy.special import stdtrit  # Only a run with `precision` pays for the import.

    return tuple(-float(value) for value in stdtrit(range(1, most_freedom + 1), level / 2))
