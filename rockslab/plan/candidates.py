"""`threads=best` and `duration=auto`: a work becomes several candidates, and the runner keeps one of them."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from rockslab.engines import engine_named
from rockslab.engines.abilities import SearchesForRates
from rockslab.engines.engine import Work
from rockslab.errors import LabError
from rockslab.findings import Finding
from rockslab.findings.deviations import Because, Deviation
from rockslab.findings.notes import Note
from rockslab.plan.facts import Facts
from rockslab.plan.instances import needs_of
from rockslab.plan.looks import most_repeats
from rockslab.plan.model import UNTIL_STEADY, Series
from rockslab.plan.on_host import on_cores_of
from rockslab.plan.sizing import shortages_for
from rockslab.request.model import Step, fraction
from rockslab.values import BEST

# Reads that wait for a disk gain from many more threads than the host has CPUs.
_LEAST_TOP_THREADS = 64
_THREADS_PER_CPU = 4
_TRIAL_SHARE = 0.1
_SHORTEST_TRIAL_SECONDS, _LONGEST_TRIAL_SECONDS = 2, 30
# With a factor of 3, the durations that were too short take at most half the time of the one that is kept.
_QUICK_DURATIONS = (20, 60, 180, 540)
_DURATIONS = (60, 180, 540, 1620, 4860)
_PROGRESS_LINES = 60


class CandidateWork(NamedTuple):
    work: Work
    number: int
    """The position of the original work in the host's list."""
    choice: dict[str, int]
    """`threads` and `duration`, where a rule chooses them."""
    is_trial: bool = False
    space_bytes: int = 0


def steps_with_rates(work: Work) -> list[str]:
    engine = engine_named(work.engine)
    return [name for name, step in work.steps.items() if step.timed and engine.rate_patterns(step.flags)]


def steps_at_best(work: Work) -> list[str]:
    flag = engine_named(work.engine).threads_flag or ""
    return [name for name in steps_with_rates(work) if work.steps[name].flags.get(flag) == BEST]


def _asks_for_best(work: Work) -> list[str]:
    flag = engine_named(work.engine).threads_flag or ""
    return [name for name, step in work.steps.items() if step.timed and step.flags.get(flag) == BEST]


def steps_until_steady(work: Work) -> list[str]:
    if not work.settings.until_steady:
        return []
    engine = engine_named(work.engine)
    names = []
    for name, step in work.steps.items():
        patterns = engine.rate_patterns(step.flags) if step.timed else None
        if patterns and patterns.progress and not engine.is_load(step.flags):
            names.append(name)
    return names


def with_most_repeats(work: Work) -> Work:
    """A budget has set its own limit already."""
    if work.settings.precision and not work.settings.budget and steps_with_rates(work):
        return work.but(repeats=most_repeats(work.settings))
    return work


def candidates(number: int, work: Work, facts: Facts, only_first: bool = False) -> list[CandidateWork]:
    """Those for which the host has room, in the order of running. A work without a rule is its only candidate.

    `only_first` gives all trials and then one candidate, which is enough to estimate a run's time and least room.
    """
    axes: dict[str, tuple[int, ...]] = {}
    if steps_at_best(work):
        axes["threads"] = _thread_counts(facts)
    if steps_until_steady(work):
        axes["duration"] = _durations(work)
    choices = [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
    if not axes:
        return [CandidateWork(work, number, {})]
    fitting: list[CandidateWork] = []
    for choice in choices[:1] if only_first else choices:
        chosen = _with_choice(work, choice)
        needs = needs_of(on_cores_of(chosen, facts))
        # More threads or a longer step can write more. The first candidate stays, so that its shortage is reported.
        if not (fitting and shortages_for(needs, chosen, facts)):
            fitting.append(CandidateWork(chosen, number, choice, space_bytes=sum(needs.space_bytes.values())))
    counts = axes.get("threads", ())
    if counts and not only_first:
        counts = tuple(dict.fromkeys(candidate.choice["threads"] for candidate in fitting))
    trials = [
        CandidateWork(_shortened(_with_choice(work, {"threads": count})), number, {"threads": count}, is_trial=True)
        for count in counts
    ]
    return [*trials, *fitting]


def _durations(work: Work) -> tuple[int, ...]:
    """db_bench's threads report at most once in 1,000 operations, which is seldom if many of them wait for a drive."""
    if work.settings.size != "quick":
        return _DURATIONS
    return _QUICK_DURATIONS[1:] if fraction(work.memory_share) else _QUICK_DURATIONS


def of_repeat(every: list[CandidateWork], repeat: int) -> list[CandidateWork]:
    """A later repeat is planned only with each work's largest candidate, so that it has room for any of them."""
    if repeat == 1:
        return every
    largest: dict[int, CandidateWork] = {}
    for candidate in every:
        if candidate.is_trial or repeat > candidate.work.repeats:
            continue
        if candidate.space_bytes >= largest.get(candidate.number, candidate).space_bytes:
            largest[candidate.number] = candidate
    return list(largest.values())


def labelled(series: Series, candidate: CandidateWork) -> Series:
    """Steps that each ran until they were steady did the same work, however long they took."""
    steps, engine = dict(series.steps), engine_named(series.engine)
    steady = steps_until_steady(candidate.work) if "duration" in candidate.choice else ()
    for name, command in series.steps.items():
        if command.step in steady and (patterns := engine.rate_patterns(command.flags)):
            automatic = filter(None, (engine.duration_flag, patterns.progress_flag))
            meant = command.expect.get("meant", {}) | dict.fromkeys(automatic, "auto")
            steps[name] = command.but(expect=command.expect | {"meant": meant, UNTIL_STEADY: True})
    return series.but(steps=steps, work=candidate.number, choice=candidate.choice, trial=candidate.is_trial)


def with_open_choices(planned: list[Series]) -> list[Series]:
    """Take the choice from each later repeat, and point it to the candidate that it was planned with."""
    candidates = {}
    opened = []
    for series in planned:
        key = (series.work, series.build, *series.choice.values())
        if series.is_candidate:
            candidates[key] = series.name
        elif series.choice and not series.trial:
            series = series.but(choice={}, modelled_on=candidates[key])
        opened.append(series)
    return opened


def refuse_unreadable(works: list[Work]) -> None:
    """A rule needs a rate that the runner can read."""
    for work in works:
        if work.settings.precision and work.settings.repeats == 1:
            raise LabError(
                "`precision` needs at least 2 repeats, and `repeats` is its upper limit. Leave `repeats` out."
            )
        if work.settings.until_steady and engine_named(work.engine).duration_flag in work.settings.flags:
            raise LabError("duration=auto and a duration in `flags` disagree. Give only one of them.")
    if any(map(_wants_best, works)) and not any(map(steps_at_best, works)):
        raise LabError(
            "threads=best needs a rate that the lab can read during the run, and these scenarios have none. "
            "Sweep the threads instead: threads=1,2,4,8."
        )
    precise = [work for work in works if work.settings.precision]
    if precise and not any(map(steps_with_rates, precise)):
        raise LabError(
            "`precision` needs a rate that the lab can read during the run, and these scenarios have none. "
            "Set `repeats` or `budget` instead."
        )
    if any(work.settings.until_steady for work in works) and not any(map(steps_until_steady, works)):
        raise LabError(
            "duration=auto needs a step that runs for a time and reports its progress, and these scenarios have "
            "none. Give `duration` a time, or leave it out."
        )


def notes_on(work: Work) -> Iterator[Finding]:
    """The parts of a run that a rule cannot govern."""
    engine, scenario = engine_named(work.engine), work.scenario.name
    if work.settings.precision and not steps_with_rates(work):
        yield Note.NO_RATE_FOR_PRECISION(scenario=scenario)
    if set(_asks_for_best(work)) - set(steps_at_best(work)):
        yield Note.NO_RATE_FOR_THREADS(scenario=scenario)
    lasting = [name for name, step in work.steps.items() if step.timed and not engine.is_load(step.flags)]
    if work.settings.until_steady and set(lasting) - set(steps_until_steady(work)):
        yield Note.NO_PROGRESS_FOR_DURATION(scenario=scenario)


def _wants_best(work: Work) -> bool:
    if engine_named(work.engine).threads_flag:
        return bool(_asks_for_best(work))
    return work.settings.threads == BEST


def _thread_counts(facts: Facts) -> tuple[int, ...]:
    top = max(_LEAST_TOP_THREADS, _THREADS_PER_CPU * facts.usable_threads)
    powers = (2**power for power in range(top.bit_length()))
    return tuple(sorted({*powers, facts.usable_cores, facts.usable_threads}))


def _with_flags(step: Step, flags: dict[str, int]) -> Step:
    return step.but(flags=step.flags | {flag: str(value) for flag, value in flags.items()})


def _with_choice(work: Work, choice: dict[str, int]) -> Work:
    if steps_at_best(work):
        work = _with_threads(work, choice["threads"])
    if "duration" in choice:
        work = _with_duration(work, choice["duration"])
    return work


def _with_threads(work: Work, threads: int) -> Work:
    flag, steps = str(engine_named(work.engine).threads_flag), dict(work.steps)
    for name in steps_at_best(work):
        steps[name] = _with_flags(steps[name], {flag: threads})
    deviations = []
    for deviation in work.deviations:
        if deviation.ours == BEST:
            deviation = deviation.but(ours=str(threads)).because(Because.BEST_THREADS())
        deviations.append(deviation)
    return work.but(steps=steps, deviations=tuple(deviations))


def _with_duration(work: Work, seconds: int) -> Work:
    engine, steps, names = engine_named(work.engine), dict(work.steps), steps_until_steady(work)
    flag = str(engine.duration_flag)
    for name in names:
        flags = {flag: seconds}
        if (patterns := engine.rate_patterns(steps[name].flags)) and patterns.progress_flag:
            flags[patterns.progress_flag] = max(1, seconds // _PROGRESS_LINES)
        steps[name] = _with_flags(steps[name], flags)
    sized = [deviation.published for deviation in work.deviations if deviation.what == flag]
    published = sized[0] if sized else work.steps[names[0]].flags.get(flag, "unset")
    others = [deviation for deviation in work.deviations if deviation.what != flag]
    chosen = Deviation.of(flag, published, str(seconds), Because.UNTIL_STEADY())
    return work.but(steps=steps, deviations=(*others, chosen))


def _shortened(work: Work) -> Work:
    """A step that ends after a count of operations keeps its length."""
    engine, steps = engine_named(work.engine), dict(work.steps)
    flag = engine.duration_flag or ""
    for name, step in work.steps.items():
        if step.timed and (seconds := int(step.flags.get(flag, 0))):
            short = min(max(round(seconds * _TRIAL_SHARE), _SHORTEST_TRIAL_SECONDS), _LONGEST_TRIAL_SECONDS, seconds)
            flags = step.flags | {flag: str(short)}
            steps[name] = step.but(
                flags=engine.without_search(flags) if isinstance(engine, SearchesForRates) else flags
            )
    return work.but(steps=steps)
