"""`budget=2h`: choosing the size, the keys and the duration with which enough repeats fit into the time.

This is only a first estimate. The runner times each repeat, and goes on for as long as another repeat fits.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress
from math import ceil
from typing import NamedTuple

from rockslab.engines import engine_named
from rockslab.engines.abilities import SearchesForRates
from rockslab.engines.engine import Work
from rockslab.errors import LabError
from rockslab.findings import Finding
from rockslab.findings.deviations import Because
from rockslab.findings.notes import Note
from rockslab.phrases import counted, listed, show_seconds
from rockslab.plan import estimates
from rockslab.plan.estimates import Paces
from rockslab.plan.facts import Facts
from rockslab.plan.looks import most_repeats
from rockslab.plan.model import Series
from rockslab.plan.on_host import spread
from rockslab.plan.planner import make_plan
from rockslab.plan.request import Request
from rockslab.plan.rules import seconds_for_steps
from rockslab.plan.sizing import shortages, size_request
from rockslab.request.settings import Settings

# With 8 repeats an interval is useful, and the time that is left after the last repeat is a small part of the budget.
_WANTED_REPEATS = 8
_WANTED_REPEATS_FOR_PRECISION = 16
_MOST_REPEATS = 200
_MOST_STEPS = 4000
_SHARE_FOR_LOADS = 0.5
# A search makes many trials in each repeat.
_WANTED_REPEATS_OF_A_SEARCH = 5
_SHARE_FOR_BASELINE = 0.15
# The engines' guesses are rough, so the plan lists enough repeats for a host that is this many times faster.
_FASTEST_HOST = 8
_KEY_FACTORS = tuple(2.0**power for power in range(12, -4, -1))
_FEWEST_KEYS = 50_000


class _Shape(NamedTuple):
    size: str
    key_factor: float = 1
    duration: int | None = None
    """None leaves the durations as the size has them."""


class _Cost(NamedTuple):
    first: float
    """The seconds of the first repeat, with its trials."""
    further: float
    steps: int
    """The steps that each further repeat adds to the plan."""

    def of(self, repeats: int) -> float:
        return self.first + (repeats - 1) * self.further

    def repeats_in(self, seconds: float) -> float:
        return 1 + (seconds - self.first) / self.further


def sized(
    request: Request, hosts: Sequence[Facts], paces: Paces, spent: float = 0, stored: Sequence[Work] = ()
) -> tuple[Request, list[Work]]:
    """Like `size_request`, but a budget chooses whichever of `size`, `keys` and `duration` the user left open.

    `paces` are those of the slowest host, and `spent` is the playbook's time around the runner.
    """
    settings, sizer = request.settings, _BudgetSizer(request, hosts, paces)
    if not settings.budget or settings.rerun:
        return request, size_request(request, hosts, stored)
    seconds = seconds_for_steps(settings.budget) - spent
    wanted = settings.repeats or sizer.wanted_repeats()
    shape = sizer.largest_shape(wanted, seconds)
    baseline, baseline_seconds = sizer.baseline(shape.size)
    given_up = []
    if baseline_seconds > _SHARE_FOR_BASELINE * settings.budget and not request.preconditions:
        baseline, baseline_seconds, given_up = [], 0, ["the disk baseline"]
    seconds -= baseline_seconds
    shape = sizer.with_duration(shape, wanted, seconds)
    works = sizer.works(shape)
    cost, fastest = sizer.cost(works), sizer.cost(works, speed=_FASTEST_HOST)
    if fastest.first > seconds:
        raise LabError(
            f"budget={show_seconds(settings.budget)} is too short: one repeat takes about {show_seconds(cost.first)}, "
            f"and starting and collecting a run take {show_seconds(settings.budget - seconds)}. Nothing was changed.\n"
            "Raise `budget`, name fewer scenarios, or leave `size`, `keys` and `duration` to the lab."
        )
    limit = most_repeats(settings) if settings.precision or settings.repeats else _MOST_REPEATS
    most = min(limit, max(2, min(ceil(fastest.repeats_in(seconds)), _MOST_STEPS // cost.steps)))
    expected = min(most, max(1, int(cost.repeats_in(seconds))))
    notes = [_note_on_shape(request, shape, works, expected, is_known=all(name in paces for name in request.scenarios))]
    if given_up := [*_given_up(settings, shape, works, expected), *given_up]:
        notes.append(Note.BUDGET_GAVE_UP(given_up=", and ".join(given_up)))
    works = [
        work.but(repeats=min(most, work.settings.repeats or most), findings=(*work.findings, *notes)) for work in works
    ]
    return _with_settings(request, size=shape.size), [*baseline, *works]


def _with_settings(request: Request, **changes: object) -> Request:
    def changed(settings: Settings) -> Settings:
        return settings.but(**changes)

    by_host = tuple(group.but(settings=changed(group.settings)) for group in request.by_host)
    return request.but(settings=changed(request.settings), by_host=by_host)


def _largest(works: Sequence[Work], attribute: str) -> int:
    """Of the flag that this attribute of an engine names."""
    texts = (
        step.flags.get(getattr(engine_named(work.engine), attribute) or "", "")
        for work in works
        for step in work.steps.values()
    )
    return max((int(text) for text in texts if text.isdigit()), default=0)


def _is_open(works: Sequence[Work], variable: str) -> bool:
    """Whether the works have `keys` or `duration`, and nobody has set or swept it."""
    return bool(_largest(works, f"{variable}_flag")) and not any(
        getattr(work.settings, variable)
        or (variable == "duration" and work.settings.until_steady)
        or getattr(engine_named(work.engine), f"{variable}_flag") in work.settings.flags | work.point
        for work in works
    )


def _seconds_of_repeat(course: list[Series], repeat: int, paces: Paces) -> float:
    of_repeat = [series for series in course if series.repeat == repeat]
    return sum(estimates.seconds_by_scenario(of_repeat, paces).values())


class _BudgetSizer:
    def __init__(self, request: Request, hosts: Sequence[Facts], paces: Paces) -> None:
        self._request, self._hosts, self._paces = request, hosts, paces
        self._usual: dict[tuple[str, str], list[Work]] = {}

    def _sized(self, scenario: str, **changes: object) -> list[Work]:
        alone = self._request.but(scenarios={scenario: self._request.scenarios[scenario]}, baseline=None)
        return size_request(_with_settings(alone, **changes), self._hosts)

    def _usual_works(self, scenario: str, size: str) -> list[Work]:
        if (scenario, size) not in self._usual:
            self._usual[scenario, size] = self._sized(scenario, size=size)
        return self._usual[scenario, size]

    def works(self, shape: _Shape) -> list[Work]:
        return [work for scenario in self._request.scenarios for work in self._of_scenario(scenario, shape)]

    def _of_scenario(self, scenario: str, shape: _Shape) -> Iterator[Work]:
        """Neither the keys nor the duration grow beyond those of size=fit."""
        usual, changes = self._usual_works(scenario, shape.size), {}
        if shape.key_factor != 1 and _is_open(usual, "keys"):
            keys, most = _largest(usual, "keys_flag"), _largest(self._usual_works(scenario, "fit"), "keys_flag")
            changes["keys"] = max(min(keys, _FEWEST_KEYS), min(round(keys * shape.key_factor), max(keys, most)))
        if shape.duration and _is_open(usual, "duration"):
            changes["duration"] = min(shape.duration, _largest(self._usual_works(scenario, "fit"), "duration_flag"))
        for work in self._sized(scenario, size=shape.size, **changes) if changes else usual:
            chosen = [getattr(engine_named(work.engine), f"{variable}_flag") for variable in changes]
            deviations = [
                deviation.because(Because.BUDGET()) if deviation.what in chosen else deviation
                for deviation in work.deviations
            ]
            yield work.but(deviations=tuple(deviations))

    def cost(self, works: list[Work], speed: float = 1) -> _Cost:
        """Hosts that have the same settings have much the same plan, so the first of them stands for all."""
        paces = {name: self._paces.get(name, 1) / speed for name in self._request.scenarios}
        twice = [work.but(repeats=2) for work in works]
        by_settings = {self._request.for_host(host.name).settings.model_dump_json(): host for host in self._hosts}
        costs = []
        for host in by_settings.values():
            plan = make_plan("run", self._request, twice, host, builds={}, is_estimate=True)
            course = estimates.shortest_course(plan)
            steps = sum(len(series.steps) for series in plan.series if series.repeat == 2)
            costs.append(_Cost(_seconds_of_repeat(course, 1, paces), _seconds_of_repeat(course, 2, paces), steps))
        return max(costs)

    def baseline(self, size: str) -> tuple[list[Work], float]:
        works = size_request(_with_settings(self._request.but(scenarios={}), size=size), self._hosts)
        seconds = (
            sum(engine_named(work.engine).needs(work).seconds for work, _ in spread(works, host))
            for host in self._hosts
        )
        return works, max(seconds)

    def largest_shape(self, repeats: int, seconds: float) -> _Shape:
        """The largest whose loads leave half of the time for the timed steps. Failing that, the smallest."""
        settings = self._request.settings
        if not settings.size_is_open:
            return _Shape(settings.size)
        shapes = [_Shape("fit"), *(_Shape("quick", factor) for factor in _KEY_FACTORS)]
        allowed = seconds * (_SHARE_FOR_LOADS if self._chooses_duration() else 1)

        def fits(shape: _Shape) -> bool:
            with suppress(LabError):
                works = self.works(shape._replace(duration=1))
                return self.cost(works).of(repeats) <= allowed and self._has_room(works)
            return False

        if fits(shapes[0]):
            return shapes[0]
        return shapes[bisect_left(shapes, True, lo=1, hi=len(shapes) - 1, key=fits)]

    def wanted_repeats(self) -> int:
        if self._request.settings.precision:
            return _WANTED_REPEATS_FOR_PRECISION
        return _WANTED_REPEATS_OF_A_SEARCH if self._searches() else _WANTED_REPEATS

    def _searches(self) -> bool:
        for name in self._request.scenarios:
            for work in self._usual_works(name, "quick"):
                if isinstance(engine := engine_named(work.engine), SearchesForRates) and engine.has_search(work):
                    return True
        return False

    def _chooses_duration(self) -> bool:
        return any(_is_open(self._usual_works(name, "quick"), "duration") for name in self._request.scenarios)

    def _has_room(self, works: list[Work]) -> bool:
        return not any(shortages(work, host) for work in works for host in self._hosts)

    def with_duration(self, shape: _Shape, repeats: int, seconds: float) -> _Shape:
        """The longest duration with which the repeats fit, and with which a step that adds data has room for it."""
        if not self._chooses_duration():
            return shape

        def is_too_long(duration: int, repeats: int) -> bool:
            works = self.works(shape._replace(duration=duration))
            return self.cost(works).of(repeats) > seconds or not self._has_room(works)

        usual = [work for name in self._request.scenarios for work in self._usual_works(name, shape.size)]
        full = [work for name in self._request.scenarios for work in self._usual_works(name, "fit")]
        durations = range(2, _largest(full, "duration_flag") + 1)

        def longest(repeats: int) -> int:
            return 1 + bisect_left(durations, True, key=lambda duration: is_too_long(duration, repeats))

        duration = longest(repeats)
        # `precision` can end a run early, and short steps let it look sooner.
        if self._request.settings.precision and duration > (most := _largest(usual, "duration_flag")):
            duration = max(most, longest(min(4 * repeats, most_repeats(self._request.settings))))
        return shape._replace(duration=duration)


def _chosen(variable: str, settings: Settings, works: list[Work]) -> list[int]:
    """The values that the budget gave `keys` or `duration`."""
    if getattr(settings, variable):
        return []
    return list(dict.fromkeys(filter(None, (getattr(work.settings, variable) for work in works))))


def _note_on_shape(request: Request, shape: _Shape, works: list[Work], repeats: int, is_known: bool) -> Finding:
    settings = request.settings
    chosen = []
    if settings.size_is_open:
        chosen.append(f"size={shape.size}")
    if key_counts := _chosen("keys", settings, works):
        chosen.append(f"{listed((f'{keys:,}' for keys in key_counts), joint=' or ')} keys")
    if durations := _chosen("duration", settings, works):
        chosen.append(f"steps of {listed(map(show_seconds, durations))}")
    chosen.append(f"{'up to ' if settings.precision else ''}about {counted(repeats, 'repeat')}")
    source = "earlier runs on these hosts" if is_known else "a guess"
    return Note.BUDGET_SHAPE(budget_seconds=settings.budget or 0, chosen=chosen, source=source)


def _given_up(settings: Settings, shape: _Shape, works: list[Work], repeats: int) -> Iterator[str]:
    if settings.size_is_open and shape.size != "fit":
        yield "the data size of size=fit"
    written_seconds = []
    for work in works:
        for deviation in work.deviations:
            if deviation.what == engine_named(work.engine).duration_flag and deviation.published.isdigit():
                written_seconds.append(int(deviation.published))
    if written_seconds and _chosen("duration", settings, works):
        yield f"the scenario's duration of {show_seconds(max(written_seconds))}"
    if repeats < (settings.repeats or 0):
        yield f"some of the {settings.repeats} repeats"
