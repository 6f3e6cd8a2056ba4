"""A host's plan as plain text."""

from collections.abc import Callable, Iterator, Sequence

from rockslab.findings.deviations import Because
from rockslab.phrases import show_bytes, show_pairs, show_seconds
from rockslab.plan import estimates
from rockslab.plan.estimates import Paces
from rockslab.plan.model import BudgetRule, Plan, Series
from rockslab.plan.rules import rules_in_words
from rockslab.report.table import Row, Table, show_table
from rockslab.results.repeats import grouped

_URGENT = (Because.WRONG_STORAGE, Because.DISK_DOES_NOT_SPIN, Because.SHARED_TMPFS, Because.TUNED)
_Courses = tuple[list[Series], list[Series]]
"""The least and the most that may run."""


def show_plan(plan: Plan, in_full: bool, paces: Paces | None = None, with_commands: bool = True) -> str:
    """`in_full` is for check mode: it adds a table of scenarios, the deviations, and perhaps commands and seeds."""
    paces = paces or {}
    courses = _courses(plan, paces)
    lines = [_heading(courses, paces)]
    if in_full:
        lines += [f"  {line}" for line in show_table(_table(courses, paces)).splitlines()]
    lines += [f"  {text}" for text in _space(plan)]
    lines += [f"  {caution}" for caution in plan.cautions]
    lines += [f"  {text}" for text in rules_in_words(plan)]
    lines += _deviations(plan, in_full, with_commands)
    if in_full:
        lines += _commands(plan) if with_commands else ["Add -v to see the commands."]
    return "\n".join(lines)


def _heading(courses: _Courses, paces: Paces) -> str:
    steps = [sum(len(series.steps) for series in course) for course in courses]
    times = [sum(estimates.seconds_by_scenario(course, paces).values()) for course in courses]
    return f"plan: {_span(steps, str)} steps, roughly {_span(times, _roughly)}, builds aside"


def _space(plan: Plan) -> Iterator[str]:
    places = {(role, place.path): place for series in plan.series for role, place in series.places.items()}
    for (role, path), place in places.items():
        most = max(series.places[role].space_bytes for series in plan.series if role in series.places)
        where = "a private tmpfs" if place.tmpfs_bytes else f"{path.rpartition('/')[0] or '/'} ({place.fstype})"
        yield f"{role}: up to {show_bytes(most)} on {where}"


def _deviations(plan: Plan, in_full: bool, with_commands: bool) -> list[str]:
    shown = estimates.first_repeat(plan) if plan.rules else plan.series
    deviations = dict.fromkeys(
        deviation.but(ours="chosen during the run")
        if deviation.is_because(Because.BEST_THREADS, Because.UNTIL_STEADY)
        else deviation
        for series in shown
        for deviation in series.deviations
        if with_commands or not deviation.is_because(Because.SEED)
    )
    if not in_full:
        return [f"  {deviation}" for deviation in deviations if deviation.is_because(*_URGENT)]
    return ["deviations", *(f"  {deviation}" for deviation in deviations)]


def _courses(plan: Plan, paces: Paces) -> _Courses:
    least, most = estimates.shortest_course(plan), estimates.longest_course(plan)
    for rule in plan.rules:
        if isinstance(rule, BudgetRule):
            least, most = (estimates.within(course, paces, rule.seconds) for course in (least, most))
    profiled = estimates.shortest_course(plan.but(series=plan.profiled))
    return [*least, *profiled], [*most, *profiled]


def _span(ends: Sequence[float], show: Callable[[float], str]) -> str:
    """Within a budget, the course with the longer steps has fewer of them."""
    return " to ".join(dict.fromkeys(map(show, sorted(ends))))


def _roughly(seconds: float) -> str:
    return show_seconds(max(1, round(seconds)) if seconds < 90 else round(seconds / 60) * 60)


def _table(courses: _Courses, paces: Paces) -> Table:
    times = [estimates.seconds_by_scenario(course, paces) for course in courses]
    least, most = (grouped(course, lambda series: series.scenario) for course in courses)
    rows = [
        Row(
            [
                scenario,
                _span([max(series.repeat for series in course[scenario]) for course in (least, most)], str),
                _span([seconds[scenario] for seconds in times], _roughly),
                show_bytes(max(sum(place.space_bytes for place in series.places.values()) for series in of_scenario)),
                show_bytes(max(series.memory_bytes for series in of_scenario)),
                "an earlier run" if scenario in paces else "a guess",
            ]
        )
        for scenario, of_scenario in most.items()
    ]
    shares = any(series.shared_load and not series.choice for series in courses[0])
    note = "A shared load counts for the first scenario that needs it." if shares and len(rows) > 1 else ""
    return Table("", ["scenario", "repeats", "time", "space", "memory", "time from"], rows, note)


def _commands(plan: Plan) -> Iterator[str]:
    for series in plan.series:
        if series.repeat == 1:
            role = "trial" if series.trial else "candidate"
            choice = f", {role} with {show_pairs(series.choice)}" if series.choice else ""
            yield f"{series.scenario} on {series.build}{choice}"
            yield from (f"  {command.step}: {command.shell_line}" for command in series.steps.values())
